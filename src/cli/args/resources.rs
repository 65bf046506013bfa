//! The options that limit memory, threads and line length. A command can override an option's help with `mut_arg`.

use std::path::PathBuf;

use clap::Args;

use super::values::{budget, size};
use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::format::SourceOptions;
use crate::sort::Resources;
use crate::sort::budget::{DEFAULT_BUDGET, TASK_BUDGET};

/// The default memory for a report. It is small, since a report keeps only counts and samples.
const REPORT_BUDGET: usize = 64 << 20;

#[derive(Args, Clone, Copy, Default)]
pub(in crate::cli) struct BudgetArgs {
    /// The most memory for records and keys [default: 256M, or 64M in a task]
    #[arg(long, value_name = "SIZE", value_parser = budget, help_heading = "Memory")]
    pub memory: Option<usize>,
}

impl BudgetArgs {
    pub fn for_a_report(self) -> usize {
        self.memory.unwrap_or(REPORT_BUDGET)
    }
}

#[derive(Args, Clone, Default)]
pub(in crate::cli) struct SpillArgs {
    /// Where to spill what does not fit in memory [default: $TMPDIR, or /tmp]
    ///
    /// The files have no names, so none is ever left behind.
    #[arg(long, value_name = "DIR", help_heading = "Memory", hide_short_help = true)]
    pub temp_dir: Option<PathBuf>,
}

#[derive(Args, Default)]
pub(in crate::cli) struct MemoryArgs {
    #[command(flatten)]
    pub budget: BudgetArgs,

    #[command(flatten)]
    pub spill: SpillArgs,
}

impl MemoryArgs {
    /// The memory, threads and temporary folder for a shuffle. The folder defaults to `TMPDIR`, which Streaming sets to
    /// the task's own folder on a cluster.
    pub fn resources(&self, context: &Context) -> Resources {
        if let Some(bytes @ ..=1024) = self.budget.memory {
            context.console.caution(&format!("--memory {bytes} counts bytes, and will be slow; {bytes}M is megabytes"));
        }
        let memory = self.budget.memory.unwrap_or(if context.task.is_some() { TASK_BUDGET } else { DEFAULT_BUDGET });
        let temp_dir = self.spill.temp_dir.clone().unwrap_or_else(std::env::temp_dir);
        Resources { memory, temp_dir, threads: 1, isa: context.isa }
    }
}

#[derive(Args, Clone, Copy, Default)]
pub(in crate::cli) struct ThreadArgs {
    /// The most threads, or tasks of a job, to run at once [default: the cores, or a task's vcores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..), hide_short_help = true)]
    threads: Option<u16>,
}

impl ThreadArgs {
    pub fn given(self) -> Option<usize> {
        self.threads.map(usize::from)
    }
}

#[derive(Args, Clone, Copy, Default)]
pub(in crate::cli) struct LineLimitArgs {
    /// Refuse longer lines; at most 1G [default: 64M]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Records", hide_short_help = true)]
    pub max_line: Option<usize>,
}

impl LineLimitArgs {
    pub fn bytes(self) -> Result<usize> {
        match self.max_line.unwrap_or(SourceOptions::DEFAULT_MAX_LINE) {
            bytes @ ..=SourceOptions::LARGEST_MAX_LINE => Ok(bytes),
            _ => Err(Error::usage("--max-line can be at most 1G")),
        }
    }
}

//! The options that describe a job.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::{Bytes, ColumnArgs, ExecutableArgs, KeyArgs, OperationArgs, PlacingArgs, budget, bytes};
use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::launch::{Additions, Description, Operations, Placing, Reading};

#[derive(Clone, Copy, Eq, PartialEq, ValueEnum)]
enum Combining {
    /// In the mapper, before Hadoop sorts: by far the fastest
    InMapper,
    /// As Hadoop's -combiner
    Hadoop,
    /// In both places
    Both,
    /// Only in the reducer
    None,
}

#[derive(Args)]
pub(in crate::cli) struct JobArgs {
    /// The job's input; repeatable
    #[arg(short, long, value_name = "PATH", required = true)]
    input: Vec<String>,

    /// The folder that the job creates
    #[arg(short, long, value_name = "PATH")]
    output: String,

    /// A shell command that prints the records [default: the input's lines are the records]
    #[arg(short, long, value_name = "COMMAND")]
    mapper: Option<String>,

    /// A shell command that gets each partition in order, after --op if that is given
    #[arg(long, value_name = "COMMAND")]
    reducer: Option<String>,

    /// Where --op combines; a command of your own goes after --, as -combiner COMMAND [default: in-mapper]
    #[arg(long, value_name = "WHERE", requires = "ops")]
    combiner: Option<Combining>,

    /// As for reduce: cut each key at DELIM, and move the rest to the front of the result
    #[arg(long, value_name = "DELIM", value_parser = bytes(), allow_hyphen_values = true, requires = "ops")]
    rekey: Option<Bytes>,

    /// The memory of each combine and reduce [default: 64M], and under run of the shuffle [default: 256M]
    #[arg(long, value_name = "SIZE", value_parser = budget)]
    pub memory: Option<usize>,

    /// Another file to ship to each task, such as the mapper's script; repeatable
    #[arg(long = "file", visible_alias = "files", value_name = "PATH", value_delimiter = ',')]
    files: Vec<PathBuf>,

    #[command(flatten)]
    pub executable: ExecutableArgs,

    /// Another setting for the job; repeatable
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    properties: Vec<String>,

    /// More options for Hadoop Streaming, such as -lazyOutput
    #[arg(last = true, value_name = "STREAMING_OPTION")]
    extra: Vec<String>,

    #[command(flatten)]
    placing: PlacingArgs,

    #[command(flatten)]
    operations: OperationArgs,

    #[command(flatten)]
    key: KeyArgs,

    /// Take each file's first line for column names; a map then gets a whole file
    #[arg(long, help_heading = "Columns")]
    header: bool,

    #[command(flatten)]
    columns: ColumnArgs,
}

impl JobArgs {
    pub fn has_operations(&self) -> bool {
        !self.operations.ops.is_empty()
    }

    pub fn description(&self, context: &Context) -> Result<Description> {
        if self.operations.skip_invalid && !self.has_operations() {
            return Err(Error::usage("--skip-invalid needs --op"));
        }
        let rule = self.key.rule_for(&self.columns, context)?;
        let placer = self.placing.placer(context, None, &rule, &self.columns)?;
        let placing = Placing {
            partitions: placer.partitioner.partitions(),
            choice: self.placing.partitioner.choice(None)?,
            prefix: self.placing.selector.prefix()?,
            strips_brackets: self.placing.selector.brackets,
            has_hadoops_own_file: !placer.partitioner.reads_lines() && self.placing.partitioner.has_hadoops_own_file(),
        };
        Ok(Description {
            inputs: self.input.clone(),
            output: self.output.clone(),
            executable: self.executable.path()?,
            files: self.files.clone(),
            mapper: self.mapper.clone(),
            reducer: self.reducer.clone(),
            order: self.placing.order.sort_keys(&rule)?,
            reading: Reading {
                rule,
                selection: self.columns.selection(&self.key)?,
                is_csv: self.columns.csv,
                has_header: self.header,
                skip_lines: self.columns.skip_lines.unwrap_or(0),
            },
            placing,
            operations: self.has_operations().then(|| self.operations()).transpose()?,
            additions: Additions::new(&self.properties, &self.extra)?,
        })
    }

    fn operations(&self) -> Result<Operations> {
        let combining = self.combiner.unwrap_or(Combining::InMapper);
        Ok(Operations {
            recipe: self.operations.combiner(self.rekey.as_deref())?.recipe,
            memory: self.memory,
            in_mapper: matches!(combining, Combining::InMapper | Combining::Both),
            as_combiner: matches!(combining, Combining::Hadoop | Combining::Both),
        })
    }
}

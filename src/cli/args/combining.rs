//! The options for combining, and for spilling.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{Bytes, budget, bytes, push_option};
use crate::cli::context::Context;
use crate::combine::Op;
use crate::error::{Error, Result};
use crate::record::Delimiter;
use crate::sort::budget::{DEFAULT_BUDGET, TASK_BUDGET};
use crate::stage::Combiner;

#[derive(Args)]
#[command(next_help_heading = "Operations")]
pub(in crate::cli) struct OperationArgs {
    /// What to compute for each key; a list reads one value column, or one column each
    #[arg(long = "op", value_name = "OP", value_delimiter = ',', value_parser = op())]
    pub ops: Vec<Op>,

    /// What concat puts between values [default: ,]
    #[arg(long, value_name = "TEXT", value_parser = bytes(), allow_hyphen_values = true)]
    join: Option<Bytes>,

    /// Drop a record whose value is not a number, and say how many there were
    #[arg(long)]
    pub skip_invalid: bool,
}

fn op() -> impl TypedValueParser<Value = Op> {
    let find =
        |typed: String| Op::NAMES.into_iter().find(|(name, _)| *name == typed).map(|(_, op)| op).ok_or("unknown");
    PossibleValuesParser::new(Op::NAMES.map(|(name, _)| name)).try_map(find)
}

impl OperationArgs {
    /// Without `--op`, it sums.
    pub fn combiner(&self, rekey: Option<&[u8]>) -> Result<Combiner> {
        let mut combiner =
            Combiner::new(if self.ops.is_empty() { &[Op::Sum] } else { &self.ops }).skip_invalid(self.skip_invalid);
        combiner.plan.rekey = rekey.map(|rekey| Delimiter::new(rekey, "--rekey")).transpose()?;
        match &self.join {
            None => Ok(combiner),
            Some(join) if self.ops.contains(&Op::Concat) => Ok(combiner.join(join)),
            Some(_) => Err(Error::usage("only concat uses --join; add --op concat")),
        }
    }

    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        push_option(&mut words, "--op", self.ops.iter().map(Op::to_string).collect::<Vec<_>>().join(","));
        self.join.iter().for_each(|join| push_option(&mut words, "--join", join));
        words.extend(self.skip_invalid.then(|| "--skip-invalid".to_owned()));
        words
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Memory")]
pub(in crate::cli) struct MemoryArgs {
    /// The most memory for keys and their values [default: 256M, or 64M in a task]
    #[arg(long, value_name = "SIZE", value_parser = budget)]
    pub memory: Option<usize>,

    /// Where to spill what does not fit [default: $TMPDIR, or /tmp]
    #[arg(long, value_name = "DIR")]
    pub temp_dir: Option<PathBuf>,
}

impl MemoryArgs {
    pub fn budget(&self, context: &Context) -> usize {
        if let Some(bytes @ ..=1024) = self.memory {
            context.console.caution(&format!("--memory {bytes} counts bytes, and will be slow; {bytes}M is megabytes"));
        }
        self.memory.unwrap_or(if context.task.is_some() { TASK_BUDGET } else { DEFAULT_BUDGET })
    }

    /// A task's own folder is on the disks that the cluster sets aside for this, and /tmp is not.
    pub fn temp_dir(&self, context: &Context) -> PathBuf {
        let in_task = context.task.is_some() && std::env::var_os("TMPDIR").is_none();
        self.temp_dir.clone().unwrap_or_else(|| if in_task { ".".into() } else { std::env::temp_dir() })
    }
}

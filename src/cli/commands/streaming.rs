//! `partcomb streaming`.

use clap::{Args as _, FromArgMatches};

use crate::cli::args::{LocalArgs, MemoryArgs, usage_error};
use crate::cli::context::Context;
use crate::error::Result;
use crate::io::Monitor;
use crate::launch::submission;

const EXAMPLES: &str = "\
Streaming's options:
  -input PATH, -output DIR, -mapper CMD, -combiner CMD, -reducer CMD, -numReduceTasks N,
  -partitioner CLASS, -inputformat CLASS, -outputformat CLASS, -io FRAMING, -file FILE,
  -cmdenv NAME=VALUE, -lazyOutput
and before those:
  -D NAME=VALUE, -conf FILE, -files LIST, -archives LIST

Examples:
  partcomb streaming -input in -output out -mapper ./map.py -reducer ./sum.py
  partcomb streaming --check -files map.py -input books -output counts \\
      -mapper map.py -reducer aggregate -numReduceTasks 4";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// The arguments of mapred streaming
    #[arg(value_name = "ARG", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,

    #[command(flatten)]
    local: LocalArgs,

    #[command(flatten)]
    memory: MemoryArgs,
}

pub(in crate::cli) fn run(args: Args, context: &Context) -> Result<()> {
    // Our own options may also stand among Hadoop's, where clap has stopped looking for them.
    let command = MemoryArgs::augment_args(LocalArgs::augment_args(clap::Command::new("partcomb streaming")));
    let mut own = Vec::new();
    let mut for_hadoop = Vec::new();
    let mut words = args.words.into_iter();
    while let Some(word) = words.next() {
        let name = word.strip_prefix("--").and_then(|rest| rest.split('=').next());
        match command.get_arguments().find(|option| name.is_some() && option.get_long() == name) {
            Some(option) => {
                let value = (option.get_action().takes_values() && !word.contains('=')).then(|| words.next());
                own.extend([word].into_iter().chain(value.flatten()));
            }
            None => for_hadoop.push(word),
        }
    }
    let late = command.no_binary_name(true).try_get_matches_from(own).map_err(usage_error)?;
    let mut local = args.local;
    let mut memory = args.memory;
    let was_checked = local.check;
    local.update_from_arg_matches(&late).and_then(|()| memory.update_from_arg_matches(&late)).map_err(usage_error)?;
    local.check |= was_checked;
    let settings = submission::settings_of(&for_hadoop, Default::default(), |warning| context.console.warn(warning))?;
    local.run(&settings.into(), &memory, context)
}

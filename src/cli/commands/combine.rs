//! `partcomb combine` and `partcomb reduce`.

use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use clap::ValueEnum;

use crate::cli::args::{Bytes, MemoryArgs, OperationArgs, ReadingArgs, budget, bytes};
use crate::cli::context::Context;
use crate::cli::inputs::InputFile;
use crate::cli::process::Stdout;
use crate::combine::Stage;
use crate::error::show::counted;
use crate::error::{Error, Result};
use crate::job::property;
use crate::job::task::Task;
use crate::partition::route::{self, Routing};
use crate::record::KeyRule;
use crate::stage::{Combiner, Group};

const COMBINE_EXAMPLES: &str = "\
Without --op it sums. The output is valid input to combine and to reduce.

Examples:
  partcomb combine sorted.tsv
  ./mapper.py | partcomb combine --group all --op count,mean";

const REDUCE_EXAMPLES: &str = "\
Without --op it sums. Numbers are exact decimals.

Examples:
  partcomb reduce data.tsv
  partcomb reduce --op count words.txt            like sort | uniq -c
  partcomb reduce -t , --header --op min,mean,max sales.csv
  partcomb reduce --rekey : counts.tsv | partcomb reduce --op concat";

#[derive(Clone, Copy, ValueEnum)]
enum GroupName {
    /// Collapse neighbours, in constant memory
    Adjacent,
    /// Take any order, within --memory, and print keys in Hadoop's order
    All,
}

#[derive(clap::Args)]
#[command(after_help = COMBINE_EXAMPLES)]
pub(in crate::cli) struct CombineArgs {
    /// The inputs; none, or -, is stdin
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Which records to collapse [default: adjacent]
    #[arg(long)]
    group: Option<GroupName>,

    /// When keys take this much, print them and go on [default: 256M, or 64M in a task]
    #[arg(long, value_name = "SIZE", value_parser = budget)]
    memory: Option<usize>,

    #[command(flatten)]
    operations: OperationArgs,

    #[command(flatten)]
    reading: ReadingArgs,
}

#[derive(clap::Args)]
#[command(after_help = REDUCE_EXAMPLES)]
pub(in crate::cli) struct ReduceArgs {
    /// The inputs; none, or -, is stdin
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Which records to collapse [default: all, or adjacent as a job's whole -reducer]
    #[arg(long)]
    group: Option<GroupName>,

    /// Drop the tokens of partition --route
    #[arg(long)]
    unroute: bool,

    /// Cut each key at DELIM, and move the rest to the front of the result
    #[arg(long, value_name = "DELIM", value_parser = bytes(), allow_hyphen_values = true)]
    rekey: Option<Bytes>,

    #[command(flatten)]
    operations: OperationArgs,

    #[command(flatten)]
    memory: MemoryArgs,

    #[command(flatten)]
    reading: ReadingArgs,
}

impl From<CombineArgs> for ReduceArgs {
    fn from(CombineArgs { files, group, memory, operations, reading }: CombineArgs) -> Self {
        Self {
            files,
            group,
            unroute: false,
            rekey: None,
            operations,
            memory: MemoryArgs { memory, temp_dir: None },
            reading,
        }
    }
}

pub(in crate::cli) fn run(stage: Stage, args: &ReduceArgs, context: &Context) -> Result<()> {
    let rule = args.reading.key.rule(context)?;
    let mut combiner = args
        .operations
        .combiner(args.rekey.as_deref())?
        .memory(args.memory.budget(context))
        .temp_dir(args.memory.temp_dir(context));
    combiner.group = args.group.map(|group| match group {
        GroupName::Adjacent => Group::Adjacent,
        GroupName::All => Group::All,
    });
    if args.unroute {
        route::check_separator(&rule)?;
        combiner.routing = Some(Routing::Drop);
    }
    let files = InputFile::check_all(&args.files)?;
    if let Some(task) = context.task.filter(|_| files.iter().all(InputFile::is_stdin)) {
        fit_to_job(task, stage, args, &rule, &mut combiner)?;
    }

    let mut pipeline = args.reading.pipeline(context, &files, rule)?;
    // A number that is missing gets an error of its own, which says more.
    pipeline.source.options.warn_of_csv &=
        args.operations.skip_invalid || !combiner.plan.ops.iter().any(|op| op.is_numeric());
    let totals = combiner.run(stage, &mut pipeline, &mut Stdout::default())?;
    if totals.skipped > 0 {
        context.console.say(&format!("skipped {} whose value is not a number", counted(totals.skipped, "record")));
    }
    context.console.count(if stage == Stage::Final { "reduce" } else { "combine" }, totals);
    Ok(())
}

fn fit_to_job(task: Task, stage: Stage, args: &ReduceArgs, rule: &KeyRule, combiner: &mut Combiner) -> Result<()> {
    let has_separator = args.reading.key.separator.is_some();
    let arguments: Vec<u8> = std::env::args_os().skip(1).flat_map(OsStringExt::into_vec).collect();
    let is_combiner = task.combiner_has(&arguments);
    if task.may_have_combiner()? && (stage == Stage::Partial || is_combiner) {
        if !has_separator {
            task.check_one_separator()?;
        }
        task.check_combiner_keeps_keys()?;
    }
    let is_repeatable =
        !args.unroute && args.rekey.is_none() && combiner.plan.ops.iter().all(|op| op.has_plain_partial());
    if is_combiner && stage == Stage::Final && !is_repeatable {
        return Err(Error::usage(
            "this is the job's -combiner, which may run any number of times, but its output is final; use partcomb combine there",
        ));
    }
    if is_combiner && task.missing_router_flags()?.is_empty() {
        combiner.routing = Some(Routing::Keep);
        combiner.plan.options.may_be_routed = true;
    }
    // Hadoop has grouped only by its own key, and only what it hands over itself.
    let (jobs_rule, command) = (task.key_rule(None, None)?, [env!("CARGO_PKG_NAME").as_bytes(), &arguments].concat());
    let has_jobs_key = (rule.separator.bytes(), rule.fields) == (jobs_rule.separator.bytes(), jobs_rule.fields);
    if has_jobs_key && task.feeds_sorted_records_to(&command) {
        combiner.group.get_or_insert(Group::Adjacent);
    }
    if task.is_reduce() {
        combiner.after_key = (!has_separator).then(|| task.reduce_output_separator());
    }
    let limit = task.number::<i64>(property::UNIQUE_LIMIT)?;
    combiner.plan.options.unique_limit = limit.filter(|&limit| limit > 0).map(|limit| limit as usize);
    Ok(())
}

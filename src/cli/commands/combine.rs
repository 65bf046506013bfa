//! `partcomb combine` and `partcomb reduce`.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::cli::args::{BudgetArgs, Bytes, MemoryArgs, OperationArgs, ReadingArgs, UnusedOptions, Without, bytes};
use crate::cli::context::Context;
use crate::cli::inputs::InputFile;
use crate::cli::process::Stdout;
use crate::combine::Form;
use crate::error::show::counted;
use crate::error::{Error, Result};
use crate::partition::route::{self, Routing};
use crate::record::Key;
use crate::sort::Resources;
use crate::stage::{self, Group};

const COMBINE_EXAMPLES: &str = "\
Without --op it sums. The output is valid input to combine and to reduce.

Examples:
  partcomb combine sorted.tsv
  ./mapper.py | partcomb combine --group all --op count,mean";

const REDUCE_EXAMPLES: &str = "\
Without --op it sums. Numbers are exact decimals.

Examples:
  partcomb reduce data.tsv
  partcomb reduce --whole-line --op count log.txt       like sort | uniq -c
  partcomb reduce --by 3,1 --op count,sum:4 orders.tsv
  partcomb reduce --csv --header --by city --op median:price,top3:price orders.csv
  partcomb reduce --rekey : counts.tsv | partcomb reduce --op concat";

const MEMORY_HELP: &str =
    "Once the groups take this much memory, print them and start afresh [default: 256M, or 64M in a task]";

#[derive(Clone, Copy, ValueEnum)]
enum GroupName {
    /// Collapse neighbours, in constant memory
    Adjacent,
    /// Take any order, within --memory, and print keys in Hadoop's order
    All,
}

#[derive(clap::Args)]
#[command(after_help = COMBINE_EXAMPLES)]
#[command(mut_arg("memory", |arg| arg.help(MEMORY_HELP)))]
pub(in crate::cli) struct CombineArgs {
    /// The input files or folders; - means stdin [default: -]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Which records to collapse [default: adjacent]
    #[arg(long)]
    group: Option<GroupName>,

    #[command(flatten)]
    budget: BudgetArgs,

    #[command(flatten)]
    operations: OperationArgs,

    #[command(flatten)]
    reading: Without<ReadingArgs, ReduceArgs>,
}

#[derive(clap::Args)]
#[command(after_help = REDUCE_EXAMPLES)]
pub(in crate::cli) struct ReduceArgs {
    /// The input files or folders; - means stdin [default: -]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Which records to collapse [default: all, or adjacent as a job's whole -reducer]
    #[arg(long)]
    group: Option<GroupName>,

    /// Drop the tokens of partition --route
    #[arg(long)]
    unroute: bool,

    /// Cut each key at DELIM, and move the rest to the front of the result
    ///
    /// With a colon, the key word:file with the result 3 becomes the key word with the result file:3.
    #[arg(long, value_name = "DELIM", value_parser = bytes(), allow_hyphen_values = true)]
    rekey: Option<Bytes>,

    #[command(flatten)]
    operations: OperationArgs,

    #[command(flatten)]
    memory: MemoryArgs,

    #[command(flatten)]
    reading: Without<ReadingArgs, ReduceArgs>,
}

impl UnusedOptions for ReduceArgs {
    const NAMES: &[&str] = &["field"];
}

impl From<CombineArgs> for ReduceArgs {
    fn from(CombineArgs { files, group, budget, operations, reading }: CombineArgs) -> Self {
        Self {
            files,
            group,
            unroute: false,
            rekey: None,
            operations,
            memory: MemoryArgs { budget, ..MemoryArgs::default() },
            reading,
        }
    }
}

pub(in crate::cli) fn run(form: Form, args: &ReduceArgs, context: &Context) -> Result<()> {
    let rule = args.reading.rule(context)?;
    let Resources { memory, temp_dir, .. } = args.memory.resources(context);
    let mut combiner = args.operations.combiner(args.rekey.as_deref())?.memory(memory).temp_dir(temp_dir);
    combiner.group = args.group.map(|group| match group {
        GroupName::Adjacent => Group::Adjacent,
        GroupName::All => Group::All,
    });
    if args.unroute {
        route::check_separator(&rule)?;
        combiner.routing = Some(Routing::Drop);
    }
    let columns = &args.reading.columns;
    let chooses_key = columns.selection(&args.reading.key)?.partition_key != Key::Leading;
    if chooses_key && args.reading.key.key_fields.is_some() {
        return Err(Error::usage("the key is chosen twice; drop --key-fields"));
    }
    let files = InputFile::check_all(&args.files)?;
    if let Some(task) = context.task.filter(|_| files.iter().all(InputFile::is_stdin)) {
        let chooses_columns = columns.by.is_some() || !combiner.recipe.read.is_empty();
        if chooses_columns && task.runs_us_as_combiner() {
            return Err(Error::usage(
                "this is the job's -combiner, which reads its own output and may not change a key, so it cannot \
                 choose columns; choose them in the mapper, as partcomb job does",
            ));
        }
        // Hadoop sorted the lines by their leading bytes. That does not bring together a key from other columns, or one
        // that CSV may quote.
        if form == Form::Final && (chooses_key || columns.csv) {
            combiner.group.get_or_insert(Group::All);
        }
        task.fit(&mut combiner, form, &rule, args.reading.key.separator.is_some())?;
        if form == Form::Partial {
            task.check_partials_are_read(&combiner, columns.csv || args.reading.header || !columns.nulls.is_empty())?;
        }
    }

    combiner.needs_a_valid_record = form == Form::Final && context.task.is_none();
    let source = args.reading.source(context, &files, rule)?;
    let totals = stage::group(&combiner, form, source, &mut Stdout::default())?;
    if totals.skipped > 0 {
        context.console.say(&format!("skipped {} whose value is not a number", counted(totals.skipped, "record")));
    }
    context.console.count(if form == Form::Final { "reduce" } else { "combine" }, totals);
    Ok(())
}

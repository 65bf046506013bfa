//! `partcomb skew`.

mod chart;
mod findings;

use std::path::PathBuf;

use self::findings::{Findings, Spread};
use crate::analysis::{HotKeys, Load};
use crate::cli::args::{Chosen, PartitionerArgs, PlacingArgs, ReadingArgs, SelectorArgs, budget, partition_count};
use crate::cli::context::Context;
use crate::cli::inputs::InputFile;
use crate::error::{Error, Result};
use crate::partition::{Partitioner, Placer, Scheme};
use crate::simd::slices::SliceList;

const EXAMPLES: &str = "\
Examples:
  partcomb skew -n 32 data.tsv
  partcomb skew -n 16,31,32 data.tsv              compare counts in one pass
  partcomb skew -n 12 -p kafka --top 3 --json keys.txt";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// The inputs; none, or -, is stdin
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// How many hot keys to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: u16,

    /// The most memory for counting keys; beyond it, counts may be approximate
    #[arg(long, value_name = "SIZE", value_parser = budget, default_value = "64M")]
    memory: usize,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,

    /// The number of partitions, or several to compare [default: 1, or the job's reducers in a task]
    #[arg(short = 'n', long, value_name = "N", value_delimiter = ',', value_parser = partition_count(), help_heading = "Partitioning")]
    partitions: Vec<u32>,

    #[command(flatten)]
    partitioner: PartitionerArgs,

    #[command(flatten)]
    selector: SelectorArgs,

    #[command(flatten)]
    reading: ReadingArgs,
}

pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<()> {
    let rule = args.reading.rule(context)?;
    let counts =
        if args.partitions.is_empty() { vec![PlacingArgs::count(None, context)?] } else { args.partitions.clone() };
    Load::check_size(&counts)?;
    let choice = Chosen::read(context, args.partitioner.choice(), context.task, counts[0], None)?;
    let first = choice.placer(context, &rule, &args.selector, counts[0])?;
    let mut runs = Vec::new();
    for &count in &counts {
        let placer = Placer::new(first.selector.clone(), choice.partitioner(count)?);
        runs.push((placer, Spread { records: Load::new(count), bytes: Load::new(count), hot_partitions: Vec::new() }));
    }

    // Keys that differ only in bytes that are not hashed cannot be parted, so they count as one.
    let partial_scheme = first
        .partitioner
        .hashes_a_part()
        .then(|| if choice.scheme.name() == "binary" { Scheme::Text } else { Scheme::HiveV1 });
    let (mut keys, mut hashed) = (HotKeys::new(context.isa, args.memory), SliceList::default());
    let files = InputFile::check_all(&args.files)?;
    args.reading.pipeline(context, &files, rule)?.serial(|batch, _, _| {
        runs.iter_mut().enumerate().try_for_each(|(index, (placer, spread))| {
            let placed = placer.place(batch);
            spread.records.add_records(&placed);
            spread.bytes.add_bytes(&placed);
            if index == 0 && partial_scheme.is_some() {
                hashed.clear();
                placed.selected.iter().for_each(|key| hashed.push(&first.partitioner.hashed_bytes(key.bytes())));
                keys.add(hashed.slices());
            } else if index == 0 {
                keys.add(placed.selected);
            }
            placed.fault
        })
    })?;

    let hot: Vec<_> = keys.ranked().take(usize::from(args.top).max(1)).collect();
    let with_hot_keys = |(placer, spread): (Placer, Spread)| {
        let count = placer.partitioner.partitions();
        let partitioner =
            partial_scheme.clone().map_or(Ok(placer.partitioner), |scheme| Partitioner::new(scheme, count))?;
        Ok::<_, Error>(Spread {
            hot_partitions: hot.iter().map(|hot| partitioner.partition(hot.key)).collect::<Result<_>>()?,
            ..spread
        })
    };
    let spreads = runs.into_iter().map(with_hot_keys).collect::<Result<_>>()?;
    let distinct_keys = keys.is_exact().then(|| keys.len() as u64);
    let findings = Findings { partitioner: choice.scheme.name(), spreads, hot, shown: args.top.into(), distinct_keys };
    if args.partitions.is_empty() && context.task.is_none() {
        context.console.say("with one partition every key goes to 0; pass -n");
    }
    context.print(if args.json { findings.json() } else { findings.text() })
}

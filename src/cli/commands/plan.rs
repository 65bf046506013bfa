//! `partcomb plan`.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::analysis::{HotKeys, Load, Sample, plan_ranges, plan_table};
use crate::cli::args::{ReadingArgs, SelectorArgs, budget, partition_count};
use crate::cli::context::Context;
use crate::cli::inputs::InputFile;
use crate::cli::report::clipped;
use crate::error::show::{counted, grouped};
use crate::error::{Error, Result};
use crate::job::words::shell_words;
use crate::partition::{Partitioner, Placer, Scheme};
use crate::simd::slices::Slices;
use crate::stage::side_files;

const EXAMPLES: &str = "\
The same input gives the same plan. The load before and after goes to stderr.

Examples:
  partcomb plan table -n 32 data.tsv > table.tsv
  partcomb skew -n 32 -p table --table table.tsv --unlisted hash data.tsv
  partcomb plan range -n 8 data.tsv > points.txt";

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// Give the hot keys partitions of their own choosing, for --table with --unlisted hash
    Table,
    /// Cut the keys into even ranges, for --split-points
    Range,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// What to plan
    kind: Kind,

    /// The inputs; none, or -, is stdin
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The most memory for counting or sampling keys
    #[arg(long, value_name = "SIZE", value_parser = budget, default_value = "64M")]
    memory: usize,

    /// The number of partitions
    #[arg(short = 'n', long, value_name = "N", value_parser = partition_count(), help_heading = "Partitioning")]
    partitions: u32,

    #[command(flatten)]
    selector: SelectorArgs,

    #[command(flatten)]
    reading: ReadingArgs,
}

pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<()> {
    Load::check_size(&[args.partitions])?;
    let hash = Partitioner::new(Scheme::Text, args.partitions)?;
    let (before, after, options) = match args.kind {
        Kind::Table => {
            let mut keys = HotKeys::new(context.isa, args.memory);
            let before = read(args, context, &hash, |selected| keys.add(selected))?;
            (describe(&before, ""), table(context, &keys, &hash, &before)?, "-p table --table FILE --unlisted hash")
        }
        Kind::Range => {
            let mut sample = Sample::new(args.memory);
            let before =
                read(args, context, &hash, |selected| selected.iter().for_each(|key| sample.offer(key.bytes(), 0)))?;
            (describe(&before, ""), ranges(context, &sample, args.partitions)?, "-p range --split-points FILE")
        }
    };
    let key_options = shell_words(&[args.reading.key.words(), args.selector.words()].concat());
    let usage = format!("use it with -n {} {options} {key_options}", args.partitions);
    for line in [format!("before: {before}")].into_iter().chain(after).chain([usage]) {
        context.console.say(line.trim_end());
    }
    Ok(())
}

/// Shows `each` the keys, and returns their load under the default hash.
fn read(args: &Args, context: &Context, hash: &Partitioner, mut each: impl FnMut(Slices)) -> Result<Load> {
    let (rule, files) = (args.reading.rule(context)?, InputFile::check_all(&args.files)?);
    let (mut placer, mut load) =
        (Placer::new(args.selector.selector(&rule)?, hash.clone()), Load::new(args.partitions));
    args.reading.pipeline(context, &files, rule)?.serial(|batch, _, _| {
        let placed = placer.place(batch);
        load.add_records(&placed);
        each(placed.selected);
        placed.fault
    })?;
    if load.total() == 0 {
        Err(Error::data("there is no record to plan for; name files that hold some"))
    } else {
        Ok(load)
    }
}

/// Prints the table, and returns what to say about it.
fn table(context: &Context, keys: &HotKeys, hash: &Partitioner, before: &Load) -> Result<Vec<String>> {
    let plan = plan_table(keys, hash, before)?;
    context.print(side_files::to_file(
        plan.entries.iter().map(|(key, partition)| [key, format!("\t{partition}").as_bytes()].concat()),
    )?)?;
    let mut lines = vec![format!("after:  {}", describe(&plan.load, if keys.is_exact() { "" } else { "about " }))];
    let (best, listed) = (grouped(plan.best_possible), counted(plan.entries.len() as u64, "key"));
    lines.push(match plan.entries.first().filter(|_| before.over_mean(plan.best_possible - 1) >= 1.0) {
        Some((key, _)) => format!("{listed} listed; no plan gets below the {best} of {}", clipped(key, 20)),
        None => format!("{listed} listed; no plan gets below {best}"),
    });
    if !keys.is_exact() && plan.load.most() as f64 > 1.05 * plan.best_possible as f64 {
        lines.push("rare keys were forgotten; more --memory may give a better plan".to_owned());
    }
    Ok(lines)
}

/// Prints the split points, and returns what to say about them.
fn ranges(context: &Context, sample: &Sample, partitions: u32) -> Result<Vec<String>> {
    let (points, mut load) = plan_ranges(sample, partitions)?;
    context.print(side_files::to_file(points.into_iter().map(Vec::from))?)?;
    let scale = sample.seen() as f64 / sample.len() as f64;
    load.0.iter_mut().for_each(|records| *records = (*records as f64 * scale) as u64);
    Ok(vec![format!("after:  {}", describe(&load, if scale > 1.0 { "about " } else { "" }))])
}

fn describe(load: &Load, about: &str) -> String {
    let (most, empty) = (counted(load.most(), "record"), grouped(load.empty()));
    format!("fullest {about}{most}, {:.2} x mean; {empty} empty", load.over_mean(load.most()))
}

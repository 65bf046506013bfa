//! `partcomb plan`.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::analysis::{Balance, BalancePlan, Load, plan_ranges, plan_table};
use crate::cli::args::{BudgetArgs, ReadingArgs, SelectorArgs, SortKeyArgs, UnusedOptions, Without, partition_count};
use crate::cli::context::Context;
use crate::cli::inputs::InputFile;
use crate::cli::report::clipped;
use crate::error::show::shell_words;
use crate::error::show::{counted, grouped};
use crate::error::{Error, Result};
use crate::partition::{Partitioner, Scheme};

const EXAMPLES: &str = "\
The same input gives the same plan. The load before and after goes to stderr.

Examples:
  partcomb plan table -n 32 data.tsv > table.tsv
  partcomb skew -n 32 -p table --table table.tsv --unlisted hash data.tsv
  partcomb plan range -n 8 data.tsv > points.txt
  partcomb plan range -n 8 --sort-key 2,2nr data.tsv > points.txt";

const MEMORY_HELP: &str = "The most memory for counting or sampling keys [default: 64M]";

#[derive(Clone, Copy, ValueEnum)]
enum PlanKind {
    /// Assign the hot keys to partitions so that the load is even, for --table with --unlisted hash
    Table,
    /// Cut the keys into even ranges, for --split-points
    Range,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("memory", |arg| arg.help(MEMORY_HELP)))]
pub(in crate::cli) struct Args {
    /// What to plan
    kind: PlanKind,

    /// The input files or folders; - means stdin [default: -]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    budget: BudgetArgs,

    /// The number of partitions
    #[arg(short = 'n', long, value_name = "N", value_parser = partition_count(), help_heading = "Partitioning")]
    partitions: u32,

    #[command(flatten)]
    selector: SelectorArgs,

    #[command(flatten)]
    order: SortKeyArgs,

    #[command(flatten)]
    reading: Without<ReadingArgs, Args>,
}

impl UnusedOptions for Args {
    const NAMES: &[&str] = &["no-key"];
}

pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<()> {
    Load::check_size(&[args.partitions])?;
    let reading = &args.reading;
    let hash = Partitioner::new(Scheme::Text, args.partitions)?;
    let rule = reading.rule(context)?;
    let selector = args.selector.selector(&reading.columns)?;
    let order = args.order.range_order(context, &rule, &reading.columns)?;
    if selector.check(&hash).is_err() {
        return Err(Error::usage(
            "a plan goes by the keys' text; drop the types, and use --sort-key for numeric ranges",
        ));
    } else if order.is_some() && (matches!(args.kind, PlanKind::Table) || selector.prefix.is_some()) {
        return Err(Error::usage("--sort-key is for plan range, which then goes by the sort keys alone"));
    }
    let files = InputFile::check_all(&args.files)?;
    let source = reading.source(context, &files, rule)?;
    let (plan, options) = match args.kind {
        PlanKind::Table => {
            (plan_table(source, selector, hash, args.budget.for_a_report())?, "table --table FILE --unlisted hash")
        }
        PlanKind::Range => {
            (plan_ranges(source, selector, hash, order, args.budget.for_a_report())?, "range --split-points FILE")
        }
    };
    context.print(&plan.file)?;

    let header = reading.header.then(|| "--header".to_owned()).into_iter().collect();
    let words = [reading.key.words(), header, reading.columns.words(), args.selector.words(), args.order.words()];
    let usage = format!("use it with -n {} -p {options} {}", args.partitions, shell_words(&words.concat()));
    remarks(&plan).into_iter().chain([usage]).for_each(|line| context.console.say(line.trim_end()));
    Ok(())
}

fn remarks(plan: &BalancePlan) -> Vec<String> {
    let mut lines = vec![
        format!("before: {}", describe(&plan.before, "")),
        format!("after:  {}", describe(&plan.after, if plan.is_exact { "" } else { "about " })),
    ];
    let Some(table) = &plan.table else { return lines };
    let best = grouped(table.best_possible);
    let listed = counted(table.keys, "key");
    lines.push(match &table.bounding_key {
        Some(key) => format!("{listed} listed; no plan gets below the {best} of {}", clipped(key, 20)),
        None => format!("{listed} listed; no plan gets below {best}"),
    });
    if !plan.is_exact && plan.after.most as f64 > 1.05 * table.best_possible as f64 {
        lines.push("rare keys were forgotten; more --memory may give a better plan".to_owned());
    }
    lines
}

fn describe(Balance { most, over_mean, empty }: &Balance, about: &str) -> String {
    format!("fullest {about}{}, {over_mean:.2} x mean; {} empty", counted(*most, "record"), grouped(*empty))
}

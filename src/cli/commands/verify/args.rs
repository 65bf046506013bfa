//! The options of `partcomb verify`.

use std::path::PathBuf;

use crate::cli::args::{BudgetArgs, PartitionerArgs, ReadingArgs, SelectorArgs, SortKeyArgs, partition_count};

const EXAMPLES: &str = "\
It exits with 1 if a check fails. It needs a reducer that kept its keys.

Examples:
  partcomb verify --sorted output/
  partcomb verify --detect warehouse/sales/
  partcomb verify -p spark-sql --by user,day warehouse/sales/
  partcomb verify --tagged -n 12 -p kafka partitions-and-keys.tsv";

const MEMORY_HELP: &str =
    "The most memory for checking the order of tagged lines; the rest waits in $TMPDIR [default: 64M]";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("memory", |arg| arg.help(MEMORY_HELP)))]
pub(in crate::cli) struct Args {
    /// A job's folders or part files; with --tagged, any files, or stdin
    #[arg(value_name = "PATH", required_unless_present_any = ["tagged", "detect"])]
    pub(super) paths: Vec<PathBuf>,

    /// Read lines of a partition, a tab and a key, instead of going by the files' names
    #[arg(long)]
    pub(super) tagged: bool,

    /// Check too that each part is in key order; --sort-key names another order
    #[arg(long)]
    pub(super) sorted: bool,

    /// Find the partitioners, columns, types and N that explain the data
    #[arg(long, conflicts_with_all = ["PartitionerArgs", "SelectorArgs"])]
    pub(super) detect: bool,

    /// How many records to show of each kind of fault
    #[arg(long, value_name = "N", default_value_t = 5)]
    pub(super) show: u16,

    #[command(flatten)]
    pub(super) budget: BudgetArgs,

    /// Print the report as JSON
    #[arg(long)]
    pub(super) json: bool,

    /// The number of partitions [default: the highest partition found, plus one]
    #[arg(short = 'n', long, value_name = "N", value_parser = partition_count(), help_heading = "Partitioning")]
    pub(super) partitions: Option<u32>,

    #[command(flatten)]
    pub(super) partitioner: PartitionerArgs,

    #[command(flatten)]
    pub(super) selector: SelectorArgs,

    #[command(flatten)]
    pub(super) order: SortKeyArgs,

    #[command(flatten)]
    pub(super) reading: ReadingArgs,
}

//! Remedies for partitioners and checks.

use crate::analysis::Obstacle;
use crate::error::Error;
use crate::error::show::escape;
use crate::partition::{Reason, Thrown};

pub(super) fn remedy(error: &Error) -> Option<String> {
    error.reason().map(|&obstacle| analysis(obstacle).to_owned()).or_else(|| partitioner(error.reason()?))
}

fn analysis(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::NoPartFile => "name a job's output folder",
        Obstacle::NoRecord => "name files that hold some",
        Obstacle::UnnamedPart => "leave the file out, or use --tagged if each line starts with its partition",
        Obstacle::NotTagged => "check --separator, or use --header if it names the columns",
        Obstacle::NoRoom => "TMPDIR names another folder, and more --memory needs less of it",
        Obstacle::TooManyPartitions | Obstacle::TooFewKeys { is_sampled: false } => "lower -n",
        Obstacle::TooFewKeys { is_sampled: true } => "lower -n, or raise --memory",
    }
}

fn partitioner(reason: &Reason) -> Option<String> {
    let remedy = match *reason {
        Reason::JavaThrows(Thrown::NotAnInt) => {
            "-p int needs a 32-bit integer: try -p long, or --header if this line names the columns"
        }
        Reason::JavaThrows(Thrown::NotALong) => {
            "-p long needs a 64-bit integer: use --header if this line names the columns"
        }
        Reason::JavaThrows(Thrown::EmptyKey) => "BinaryPartitioner needs empty keys filtered out",
        Reason::JavaThrows(Thrown::KeyTooShort) => "it is too short for --left-offset",
        Reason::JavaThrows(Thrown::PositionOverflows) => "a byte position of -k overflows an int",
        Reason::JavaThrows(Thrown::NullKey) => "filter such records out",
        Reason::NeedsPartitions(count) => return Some(format!("use -n {count}")),
        Reason::NeedsPartition(partition) => return Some(format!("use -n {} or more", u64::from(partition) + 1)),
        Reason::UnlistedNeedsPartition(partition) => {
            return Some(format!("lower --unlisted, or use -n {} or more", u64::from(partition) + 1));
        }
        Reason::Unlisted => "list it, or use --unlisted hash or --unlisted PARTITION",
        Reason::UnsortedPoints => "sort the file with LC_ALL=C sort -u",
        Reason::LacksType => "give the column one of those in --by, or name the engine that wrote the data with -p",
        Reason::LacksColumns => "name fewer columns with --by",
        Reason::NotOfType { is_empty: true } => "use --null '' if an empty cell is missing",
        Reason::NotOfType { is_empty: false } => {
            "use --header if this line names the columns, --null if the text means missing, or another type"
        }
        Reason::UnknownZone => "write each time with that zone's offset, as in 2024-01-01 10:00:00+01:00",
        Reason::SeveralSpecs => "write each with its own -k, as in -k 2,2 -k 1,1",
        Reason::SpecOrders(spec) => return Some(format!("for an order, use --sort-key {spec} in place of -k {spec}")),
        Reason::SpecPastKey { has_columns: true, .. } => "let -k count among the columns that were chosen",
        Reason::SpecPastKey { field, .. } => return Some(format!("use --key-fields {field}")),
        Reason::SpecCountsTabs(ref separator) => {
            return Some(format!("use --key-field-separator '{}'", escape(separator)));
        }
        Reason::NoToken => "drop --unroute, or add partition --route",
        Reason::UnknownClass => "name one that equals it with -p",
        Reason::RemoteSplitPoints => "ship them with -files, and pass --split-points",
        Reason::RangesByComparator => "state the ranges with -p range --split-points FILE --sort-key SPEC, as job does",
        Reason::TooFewKeyGroups => "raise --max-parallelism, or lower -n",
    };
    Some(remedy.to_owned())
}

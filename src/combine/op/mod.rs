//! The list of operations.

mod aggregate;
mod bound;
mod concat;
mod count;
mod distinct;
mod extreme;
mod kept;
mod leaders;
mod mark;
mod number;
mod number_list;
mod pick;
mod ranks;
mod spread;
mod sum;
#[cfg(test)]
mod tests;

use std::fmt;
use std::str::FromStr;

pub(super) use aggregate::id as aggregate_id;
pub(super) use concat::LONGEST_JOIN;
pub(crate) use mark::MARK;
pub(super) use mark::{is_marked, write as write_mark};

use self::leaders::Leaders;
use self::ranks::{MILLION, Ranks};
use self::spread::Spread;
use super::column::{StateColumn, column};
use super::list_column::list_column;
use crate::error::cause::OpFault;
use crate::error::show::{grouped, quote};
use crate::error::suggest::choices;
use crate::error::{Error, Result};
use crate::number::Digits;

/// The most numbers that a top or a bottom may list.
const MOST_LISTED: u32 = 10_000;

/// What to compute for each key. It parses from its name on the command line, and prints as that.
///
/// ```
/// use partcomb::Op;
///
/// assert_eq!("count-distinct".parse::<Op>()?, Op::CountDistinct);
/// assert_eq!("p99.9".parse::<Op>()?, Op::Percentile(999_000));
/// assert_eq!(Op::Top(3).to_string(), "top3");
/// # Ok::<(), partcomb::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Op {
    /// The exact sum.
    Sum,
    /// The smallest number.
    Min,
    /// The largest number.
    Max,
    /// The exact mean, rounded to a double.
    Mean,
    /// The number of records.
    Count,
    /// The first value.
    First,
    /// The last value.
    Last,
    /// All the values, joined.
    Concat,
    /// The number of different values.
    CountDistinct,
    /// Hadoop's aggregate package, where a key such as `LongValueSum:id` names its operation.
    Aggregate,
    /// The exact variance of a sample, rounded to a double.
    Var,
    /// The exact standard deviation of a sample, rounded to a double.
    Stddev,
    /// The exact variance of a population, rounded to a double.
    Pvar,
    /// The exact standard deviation of a population, rounded to a double.
    Pstddev,
    /// The exact median.
    Median,
    /// The exact number so many millionths of the way from the smallest to the largest, linear between ranks.
    Percentile(u32),
    /// So many of the largest numbers, the largest first, joined.
    Top(u32),
    /// So many of the smallest numbers, the smallest first, joined.
    Bottom(u32),
    /// The different values, sorted and joined.
    Distinct,
    /// The value that is smallest by its bytes, such as the earliest ISO date.
    Least,
    /// The value that is largest by its bytes.
    Greatest,
}

/// The options that some operations take.
#[derive(Clone, Debug)]
pub(crate) struct OpOptions {
    pub join: Vec<u8>,
    /// A job's `aggregate.max.num.unique.values`.
    pub unique_limit: Option<usize>,
    /// Whether a key may start with a routing token.
    pub may_be_routed: bool,
}

impl Op {
    /// The operations whose names hold no number.
    pub(crate) const NAMES: [(&str, Self); 18] = [
        ("sum", Self::Sum),
        ("min", Self::Min),
        ("max", Self::Max),
        ("mean", Self::Mean),
        ("count", Self::Count),
        ("first", Self::First),
        ("last", Self::Last),
        ("least", Self::Least),
        ("greatest", Self::Greatest),
        ("concat", Self::Concat),
        ("count-distinct", Self::CountDistinct),
        ("distinct", Self::Distinct),
        ("median", Self::Median),
        ("var", Self::Var),
        ("stddev", Self::Stddev),
        ("pvar", Self::Pvar),
        ("pstddev", Self::Pstddev),
        ("aggregate", Self::Aggregate),
    ];

    pub(super) fn column(self, options: &OpOptions) -> Box<dyn StateColumn> {
        let join = || options.join.clone();
        let ranked = |ranks: Ranks| match ranks.needed() {
            ..=3 => column(Leaders::<3>(ranks)),
            4..=10 => column(Leaders::<10>(ranks)),
            _ => list_column(ranks),
        };
        match self {
            Self::Sum => column(sum::Total),
            Self::Min => column(extreme::MIN),
            Self::Max => column(extreme::MAX),
            Self::Mean => column(sum::Mean),
            Self::Count => column(count::Count),
            Self::First => column(pick::FIRST),
            Self::Last => column(pick::LAST),
            Self::Least => column(bound::LEAST),
            Self::Greatest => column(bound::GREATEST),
            Self::Concat => list_column(concat::Concat { join: join() }),
            Self::CountDistinct => list_column(distinct::Distinct { join: None }),
            Self::Distinct => list_column(distinct::Distinct { join: Some(join()) }),
            Self::Aggregate => column(aggregate::Aggregate {
                longs: Vec::new(),
                unique_limit: options.unique_limit,
                may_be_routed: options.may_be_routed,
            }),
            Self::Var => column(Spread { is_of_sample: true, takes_root: false }),
            Self::Stddev => column(Spread { is_of_sample: true, takes_root: true }),
            Self::Pvar => column(Spread { is_of_sample: false, takes_root: false }),
            Self::Pstddev => column(Spread { is_of_sample: false, takes_root: true }),
            Self::Median => ranked(Ranks::percentile(MILLION / 2)),
            Self::Percentile(millionths) => ranked(Ranks::percentile(millionths)),
            Self::Top(count) => ranked(Ranks::top(count, join())),
            Self::Bottom(count) => ranked(Ranks::bottom(count, join())),
        }
    }

    /// Refuses a number that is out of range.
    pub(super) fn check(self) -> Result<Self> {
        match self {
            Self::Percentile(millionths) if millionths > MILLION => Err(percentile_out_of_range()),
            Self::Top(count) | Self::Bottom(count) if !(1..=MOST_LISTED).contains(&count) => {
                Err(Error::usage(format!("{self} must list from 1 to {} numbers", grouped(MOST_LISTED.into()))))
            }
            _ => Ok(self),
        }
    }

    /// The match names every operation, so that a new one cannot be forgotten here.
    fn traits(self) -> Traits {
        let text = Traits {
            is_numeric: false,
            has_plain_partial: false,
            joins: false,
            picks_by_position: false,
            holds: Holds::Summary,
        };
        let numeric = Traits { is_numeric: true, ..text };
        match self {
            Self::Sum | Self::Min | Self::Max => Traits { has_plain_partial: true, ..numeric },
            Self::Mean | Self::Var | Self::Stddev | Self::Pvar | Self::Pstddev => numeric,
            Self::Median | Self::Percentile(_) => Traits { holds: Holds::SortedValues, ..numeric },
            Self::Top(_) | Self::Bottom(_) => Traits { joins: true, holds: Holds::Values, ..numeric },
            Self::Count => text,
            Self::First | Self::Last => Traits { has_plain_partial: true, picks_by_position: true, ..text },
            Self::Least | Self::Greatest => Traits { has_plain_partial: true, ..text },
            Self::Concat => Traits { has_plain_partial: true, joins: true, holds: Holds::ValuesInOrder, ..text },
            Self::CountDistinct => Traits { holds: Holds::SortedValues, ..text },
            Self::Distinct => Traits { joins: true, holds: Holds::SortedValues, ..text },
            Self::Aggregate => Traits { holds: Holds::Values, ..text },
        }
    }

    /// Whether every cell must be a number.
    pub(crate) fn is_numeric(self) -> bool {
        self.traits().is_numeric
    }

    /// Whether the result is itself a valid partial.
    pub(crate) fn has_plain_partial(self) -> bool {
        self.traits().has_plain_partial
    }

    /// Whether the result is a list, with a text between its items.
    pub(crate) fn joins(self) -> bool {
        self.traits().joins
    }

    /// Whether a key's state grows with its values.
    pub(crate) fn collects(self) -> bool {
        self.traits().holds != Holds::Summary
    }

    /// Whether a giant key's state goes to disk.
    pub(crate) fn may_spill(self) -> bool {
        self.traits().holds == Holds::SortedValues
    }

    /// Whether the result is one of the values as it came, chosen by its place in the input.
    pub(crate) fn picks_by_position(self) -> bool {
        self.traits().picks_by_position
    }

    /// Whether the result can change with the order of a key's values.
    pub(crate) fn depends_on_order(self) -> bool {
        self.picks_by_position() || self.needs_input_order()
    }

    /// Whether states must be merged in the input's order.
    pub(crate) fn needs_input_order(self) -> bool {
        self.traits().holds == Holds::ValuesInOrder
    }
}

#[derive(Clone, Copy)]
struct Traits {
    is_numeric: bool,
    has_plain_partial: bool,
    joins: bool,
    picks_by_position: bool,
    holds: Holds,
}

/// What a key's state is.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Holds {
    Summary,
    Values,
    ValuesInOrder,
    SortedValues,
}

fn percentile_out_of_range() -> Error {
    Error::usage("a percentile lies from p0 to p100, and has at most four decimals")
}

impl FromStr for Op {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let count = |prefix| name.strip_prefix(prefix).and_then(|digits| digits.parse().ok());
        let percent = name.strip_prefix('p').and_then(|digits| Digits::parse_plain(digits.as_bytes()));
        if let Some((_, op)) = Self::NAMES.into_iter().find(|(known, _)| *known == name) {
            Ok(op)
        } else if let Some(op) = count("top").map(Self::Top).or_else(|| count("bottom").map(Self::Bottom)) {
            op.check()
        } else if let Some(percent) = percent {
            let millionths =
                percent.to_units(7, 4).and_then(|(units, scale)| (units * 10i128.pow(4 - scale)).try_into().ok());
            Self::Percentile(millionths.ok_or_else(percentile_out_of_range)?).check()
        } else {
            let choices =
                choices(name, Self::NAMES.map(|(name, _)| name).into_iter().chain(["p95", "top3", "bottom3"]));
            let message = format!("{} is no operation; {choices}", quote(name.as_bytes()));
            Err(Error::usage(message).because(OpFault::UnknownName))
        }
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Percentile(millionths) => write!(f, "p{}", f64::from(*millionths) / 10_000.0),
            Self::Top(count) => write!(f, "top{count}"),
            Self::Bottom(count) => write!(f, "bottom{count}"),
            _ => f.write_str(Self::NAMES.iter().find(|(_, op)| op == self).map_or("", |(name, _)| name)),
        }
    }
}

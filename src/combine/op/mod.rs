//! The operations, and what each must provide.

mod aggregate;
mod count;
mod distinct;
mod mark;
mod numeric;
mod text;

use std::fmt;

pub(super) use aggregate::id as aggregate_id;
pub(super) use mark::is_marked;
pub(super) use text::LONGEST_JOIN;

use super::columns::{Column, column};
use crate::error::Result;
use crate::number::NumberError;
use crate::simd::slices::Piece;

/// What to compute for each key.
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
}

/// The options that some operations take.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub join: Vec<u8>,
    /// A job's `aggregate.max.num.unique.values`.
    pub unique_limit: Option<usize>,
    /// Whether a key may start with a routing token.
    pub may_be_routed: bool,
}

impl Op {
    pub(crate) const NAMES: [(&str, Self); 10] = [
        ("sum", Self::Sum),
        ("min", Self::Min),
        ("max", Self::Max),
        ("mean", Self::Mean),
        ("count", Self::Count),
        ("first", Self::First),
        ("last", Self::Last),
        ("concat", Self::Concat),
        ("count-distinct", Self::CountDistinct),
        ("aggregate", Self::Aggregate),
    ];

    pub(super) fn column(self, options: &Options) -> Box<dyn Column> {
        match self {
            Self::Sum => column(numeric::Sum),
            Self::Min => column(numeric::MIN),
            Self::Max => column(numeric::MAX),
            Self::Mean => column(numeric::Mean),
            Self::Count => column(count::Count),
            Self::First => column(text::First),
            Self::Last => column(text::Last),
            Self::Concat => column(text::Concat { join: options.join.clone() }),
            Self::CountDistinct => column(distinct::Distinct),
            Self::Aggregate => column(aggregate::Aggregate(options.clone())),
        }
    }

    pub(crate) fn is_numeric(self) -> bool {
        matches!(self, Self::Sum | Self::Min | Self::Max | Self::Mean)
    }

    /// Whether the result is itself a valid partial.
    pub(crate) fn has_plain_partial(self) -> bool {
        matches!(self, Self::Sum | Self::Min | Self::Max | Self::First | Self::Last | Self::Concat)
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES.iter().find(|(_, op)| op == self).map_or("", |(name, _)| name))
    }
}

/// What a state is printed as.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Stage {
    /// Input for the same operation. Several lines stand for several records.
    Partial,
    /// For `count-distinct`, its values in order, one a line. For the others, a partial.
    Members,
    Final,
}

/// Why a cell cannot be read.
#[derive(Clone, Copy, Debug)]
pub(super) enum Invalid {
    Number(NumberError),
    /// A partial of another operation, or a damaged one.
    Mark,
    /// Not a number to Java, which names the method here.
    JavaNumber(&'static str),
    AggregateType,
}

/// An upper bound on the heap that adding one cell can take.
#[derive(Clone, Copy, Default)]
pub(super) struct Growth {
    pub per_cell: usize,
    pub per_byte: usize,
}

/// The values that [`Operation::add_block`] takes at once.
pub(super) const BLOCK: usize = 16;

/// One operation. It holds the options; each key has only a `State`.
///
/// Adding the printed partial of some cells must equal adding those cells.
pub(super) trait Operation: Send + 'static {
    /// What `parse` gets out of a cell.
    type Value: Copy + Default + Send;
    type State: Default + Send;

    const GROWTH: Growth = Growth { per_cell: 0, per_byte: 0 };
    /// Whether a state grows without bound as cells are added.
    const COLLECTS: bool = false;

    fn parse(&self, key: Piece, cell: Piece) -> Result<Self::Value, Invalid>;

    fn add(&self, state: &mut Self::State, value: Self::Value, cell: Piece);

    /// A short cut to `add`, for values that leave the state's heap as it is. False if it was not taken.
    #[inline(always)]
    fn add_in_place(&self, _state: &mut Self::State, _value: Self::Value) -> bool {
        false
    }

    /// The same short cut for many values of one key. It takes all of them or none.
    #[inline(always)]
    fn add_block(&self, _state: &mut Self::State, _values: &[Self::Value; BLOCK]) -> bool {
        false
    }

    fn write(&self, state: &Self::State, stage: Stage, out: &mut Vec<u8>) -> Result<()>;

    /// It may depend only on the cells added, since it decides where `combine` cuts its output.
    fn heap_size(_state: &Self::State) -> usize {
        0
    }
}

/// What the allocator takes for a block of `len` bytes.
const fn allocation(len: usize) -> usize {
    len + 32
}

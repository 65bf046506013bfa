//! The options of `combine` and `reduce`.

use std::path::PathBuf;

use crate::combine::{Op, Recipe};
use crate::partition::route::Routing;
use crate::simd::Isa;
use crate::sort::budget::{DEFAULT_BUDGET, LARGEST_BUDGET};
use crate::sort::{Resources, SortKeys};

/// Which records are collapsed.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Group {
    /// Neighbours with the same key, in constant memory.
    Adjacent,
    /// All records with the same key. The output is in Hadoop's key order.
    All,
}

/// The options of [`combine`](crate::combine()) and [`reduce`](crate::reduce).
#[derive(Clone, Debug)]
pub struct Combiner {
    pub(crate) recipe: Recipe,
    pub(crate) group: Option<Group>,
    pub(crate) memory: usize,
    pub(crate) temp_dir: Option<PathBuf>,
    pub(crate) routing: Option<Routing>,
    /// The order of the output, if it is not the byte order of the keys. Keys that tie under it are in byte order.
    pub(crate) order: Option<SortKeys>,
    /// Whether `combine` must print one sorted sequence. If so, it spills when memory is full. Otherwise it prints what
    /// it has and starts again.
    pub(crate) never_cuts: bool,
    /// Under [`Group::Adjacent`]: whether each record is a group of its own, even beside one with the same key.
    pub(crate) keeps_records_apart: bool,
    /// Whether it is an error if every record is dropped as invalid. A task leaves this off, since it sees only part of
    /// the data.
    pub(crate) needs_a_valid_record: bool,
    /// What to print between a key and its result, if not the input's separator.
    pub(crate) after_key: Option<Vec<u8>>,
}

impl Combiner {
    /// Computes `ops` for each key. A single numeric operation applies to each value column, and any other single
    /// operation to the whole value. Several operations all read the one value column, or one column each.
    pub fn new(ops: &[Op]) -> Self {
        Self {
            recipe: Recipe::new(ops),
            group: None,
            memory: DEFAULT_BUDGET,
            temp_dir: None,
            routing: None,
            order: None,
            never_cuts: false,
            keeps_records_apart: false,
            needs_a_valid_record: false,
            after_key: None,
        }
    }

    /// Sets which records are collapsed. The default is [`Group::Adjacent`] for `combine`, and [`Group::All`] for
    /// `reduce`.
    #[must_use]
    pub fn group(mut self, group: Group) -> Self {
        self.group = Some(group);
        self
    }

    /// Sets how many bytes of memory the groups may take. The default is 256 MiB.
    #[must_use]
    pub fn memory(mut self, bytes: usize) -> Self {
        self.memory = bytes.min(LARGEST_BUDGET);
        self
    }

    /// Sets the folder for temporary files. The default is [`std::env::temp_dir`].
    #[must_use]
    pub fn temp_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.temp_dir = Some(folder.into());
        self
    }

    /// Sets what goes between the items of a list, such as the result of [`Op::Concat`]. The default is a comma.
    #[must_use]
    pub fn join(mut self, join: &[u8]) -> Self {
        self.recipe.options.join = join.to_vec();
        self
    }

    /// If true, a record whose value is not a number is dropped and counted. By default it is an error.
    #[must_use]
    pub fn skip_invalid(mut self, skip: bool) -> Self {
        self.recipe.skip_invalid = skip;
        self
    }

    /// The resources for a shuffle that gets `memory` bytes of our budget.
    pub(super) fn resources(&self, memory: usize, threads: usize, isa: Isa) -> Resources {
        Resources { memory, temp_dir: self.temp_dir.clone().unwrap_or_else(std::env::temp_dir), threads, isa }
    }
}

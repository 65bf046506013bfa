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
    /// The order of the output, if it is not that of the keys' bytes. Equal places go by those.
    pub(crate) order: Option<SortKeys>,
    /// Whether the output must be in order from end to end, so that a full memory spills and does not cut it.
    pub(crate) never_cuts: bool,
    /// Whether it is an error if every record is dropped as invalid. That cannot be judged from a share of the data.
    pub(crate) needs_a_valid_record: bool,
    /// What follows a key in the output, if not the separator.
    pub(crate) after_key: Option<Vec<u8>>,
}

impl Combiner {
    /// One numeric operation applies to each value column, and any other to the whole value.
    /// Several read one value column, or one column each.
    pub fn new(ops: &[Op]) -> Self {
        Self {
            recipe: Recipe::new(ops),
            group: None,
            memory: DEFAULT_BUDGET,
            temp_dir: None,
            routing: None,
            order: None,
            never_cuts: false,
            needs_a_valid_record: false,
            after_key: None,
        }
    }

    /// By default, combining collapses neighbours and reducing collapses all.
    #[must_use]
    pub fn group(mut self, group: Group) -> Self {
        self.group = Some(group);
        self
    }

    /// The bytes that groups may take; 256 MiB by default.
    #[must_use]
    pub fn memory(mut self, bytes: usize) -> Self {
        self.memory = bytes.min(LARGEST_BUDGET);
        self
    }

    /// Where reducing spills; by default, [`std::env::temp_dir`].
    #[must_use]
    pub fn temp_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.temp_dir = Some(folder.into());
        self
    }

    /// What goes between the items of a list, as of [`Op::Concat`]; a comma by default.
    #[must_use]
    pub fn join(mut self, join: &[u8]) -> Self {
        self.recipe.options.join = join.to_vec();
        self
    }

    /// Whether a record whose value is not a number is dropped and counted, or is an error.
    #[must_use]
    pub fn skip_invalid(mut self, skip: bool) -> Self {
        self.recipe.skip_invalid = skip;
        self
    }

    /// For a shuffle that may have so much of the memory.
    pub(super) fn resources(&self, memory: usize, threads: usize, isa: Isa) -> Resources {
        Resources { memory, temp_dir: self.temp_dir.clone().unwrap_or_else(std::env::temp_dir), threads, isa }
    }
}

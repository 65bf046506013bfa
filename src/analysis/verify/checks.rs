//! What `verify` checks besides each record's partition, and the resources that it may use.

use std::path::PathBuf;

use super::gaps::Coverage;
use crate::sort::LineOrder;

pub(crate) struct Checks {
    /// Whether each partition's records must be in order.
    pub is_sorted: bool,
    /// The sort keys that define that order. None means the order of the keys.
    pub order: Option<LineOrder>,
    pub coverage: Coverage,
    /// How many faults of each kind to keep as examples.
    pub shown: usize,
    pub memory: usize,
    pub temp_dir: PathBuf,
}

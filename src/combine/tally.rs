//! What reading noticed, to be reported at the end.

use std::ops::AddAssign;

#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    /// The rows dropped as invalid.
    pub skipped: u64,
    /// Whether a row had one value for a whole list of operations.
    pub(super) has_shared_value: bool,
    /// Whether a row had a value for each, and was not marked as a partial.
    pub(super) has_value_each: bool,
}

impl Tally {
    /// Plain partials among raw records look just like a table with cells missing.
    pub fn mixes_forms(self) -> bool {
        self.has_shared_value && self.has_value_each
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.skipped += other.skipped;
        self.has_shared_value |= other.has_shared_value;
        self.has_value_each |= other.has_value_each;
    }
}

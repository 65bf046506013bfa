//! The parsed cells of one column of a batch.

use super::operation::Invalid;
use crate::number::{Short, ShortReader};
use crate::simd::Isa;
use crate::simd::slices::Slices;

#[derive(Default)]
pub(super) struct Staged<V> {
    pub values: Vec<V>,
    reader: ShortReader,
}

impl<V: Default> Staged<V> {
    /// Sets a value for each cell, and returns whether all are valid. With `from_number`, the cells that are plain
    /// numbers are read at once, and `parse` sees only the other rows.
    #[inline(always)]
    pub fn set(
        &mut self,
        isa: Isa,
        cells: Slices,
        from_number: Option<fn(Short) -> V>,
        parse: impl Fn(usize) -> Result<V, Invalid>,
    ) -> bool {
        let mut all_valid = true;
        let parse = |row| parse(row).inspect_err(|_| all_valid = false).unwrap_or_default();
        self.values.clear();
        match from_number {
            Some(convert) => self.reader.read(isa, cells, &mut self.values, convert, parse),
            None => self.values.extend((0..cells.len()).map(parse)),
        }
        all_valid
    }
}

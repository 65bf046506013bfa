//! The parsed cells of one column of a batch.

use super::operation::Invalid;
use crate::number::{Short, ShortReader};
use crate::simd::Isa;
use crate::simd::slices::{Piece, Slices};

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
        keys: Slices,
        cells: Slices,
        from_number: Option<fn(Short) -> V>,
        parse: impl Fn(Piece, Piece) -> Result<V, Invalid>,
    ) -> bool {
        let mut all_valid = true;
        self.values.clear();
        if let Some(convert) = from_number {
            let other =
                |row| parse(keys.get(row), cells.get(row)).inspect_err(|_| all_valid = false).unwrap_or_default();
            self.reader.read(isa, cells, &mut self.values, convert, other);
            return all_valid;
        }
        self.values.extend(keys.iter().zip(cells.iter()).map(
            #[inline(always)]
            |(key, cell)| parse(key, cell).inspect_err(|_| all_valid = false).unwrap_or_default(),
        ));
        all_valid
    }
}

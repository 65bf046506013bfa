//! Where the keys and cells of some rows are.

use crate::simd::slices::{Slices, Spans};

/// The positions of some rows in a buffer.
#[derive(Default)]
pub(in crate::combine) struct RowSpans {
    pub keys: Spans,
    pub cells: Vec<Spans>,
    /// For each column, which of its cells are missing. It may be empty if none is.
    pub missing: Vec<Vec<bool>>,
    /// False if each row's key and cells lie in order in the buffer, and before those of the next row.
    pub is_scattered: bool,
}

impl RowSpans {
    pub fn len(&self) -> usize {
        self.keys.starts.len()
    }

    pub fn clear(&mut self, width: usize) {
        self.keys.clear();
        self.cells.resize_with(width, Spans::default);
        self.cells.iter_mut().for_each(Spans::clear);
        self.missing.resize_with(width, Vec::new);
        self.missing.iter_mut().for_each(Vec::clear);
    }

    /// An upper bound on the bytes in any one column of some rows, or in their keys.
    pub fn bytes(&self, first: usize, last: usize) -> usize {
        if self.is_scattered {
            let bytes = |spans: &Spans| {
                let positions = spans.starts[first..=last].iter().zip(&spans.ends[first..=last]);
                positions.map(|(start, end)| (end - start) as usize).sum()
            };
            return self.cells.iter().map(bytes).fold(bytes(&self.keys), usize::max);
        }
        (self.cells.last().unwrap_or(&self.keys).ends[last] - self.keys.starts[first]) as usize
    }

    pub fn columns<'a>(&'a self, data: &'a [u8]) -> impl Iterator<Item = Slices<'a>> {
        self.cells.iter().map(|cells| cells.of(data))
    }
}

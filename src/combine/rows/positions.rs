//! Where the keys and cells of some rows are.

use crate::simd::slices::{Slices, Spans};

/// The positions of some rows in a buffer, in rising order.
#[derive(Default)]
pub(in crate::combine) struct Rows {
    pub keys: Spans,
    pub cells: Vec<Spans>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.keys.starts.len()
    }

    pub fn clear(&mut self, width: usize) {
        self.keys.clear();
        self.cells.resize_with(width, Spans::default);
        self.cells.iter_mut().for_each(Spans::clear);
    }

    /// An upper bound on the bytes in any one column of some rows, or in their keys.
    pub fn bytes(&self, first: usize, last: usize) -> usize {
        (self.cells.last().unwrap_or(&self.keys).ends[last] - self.keys.starts[first]) as usize
    }

    pub fn columns<'a>(&'a self, data: &'a [u8]) -> impl Iterator<Item = Slices<'a>> {
        self.cells.iter().map(|cells| cells.of(data))
    }
}

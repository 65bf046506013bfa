//! Rows: a key, and one cell for each column of the result.

use crate::simd::slices::{PADDING, Slices, Spans};

/// The positions of some rows in a buffer, in rising order.
#[derive(Default)]
pub(super) struct Rows {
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

/// Partial results on their way from one grouping to another: between threads, or back from disk.
///
/// Line feeds separate their cells, so that no choice of separator can garble them.
#[derive(Default)]
pub(crate) struct Partials {
    pub(super) data: Vec<u8>,
    pub(super) rows: Rows,
}

impl Partials {
    /// With a `width` of one, each line of `cells` is a row of its own.
    pub fn push(&mut self, key: &[u8], cells: &[u8], width: usize) {
        self.rows.cells.resize_with(width, Spans::default);
        let key_start = self.data.len().saturating_sub(PADDING);
        self.data.truncate(key_start);
        self.data.extend_from_slice(key);
        let mut start = self.data.len();
        for (cell, column) in cells.split(|&byte| byte == b'\n').zip((0..width).cycle()) {
            if column == 0 {
                self.rows.keys.push(key_start, key_start + key.len());
            }
            self.rows.cells[column].push(start, start + cell.len());
            start += cell.len() + 1;
        }
        self.data.extend_from_slice(cells);
        self.data.extend_from_slice(&[0; PADDING]);
    }

    pub fn is_empty(&self) -> bool {
        self.data.is_empty()
    }

    /// Whether there are enough to make a batch.
    pub fn is_full(&self) -> bool {
        self.data.len() >= 8 << 10
    }

    pub fn clear(&mut self) {
        self.data.clear();
        self.rows.clear(self.rows.cells.len());
    }
}

//! Holds the records that a scanner has decoded from a binary file.

use crate::error::Result;
use crate::io::Chunk;
use crate::record::{Batch, Selected};
use crate::simd::Isa;
use crate::simd::slices::{PADDING, Spans};

const BATCH: usize = 512;

/// A whole chunk's records, which are handed out a batch at a time.
#[derive(Default)]
pub(super) struct Decoded {
    pub lines: Spans,
    pub selected: Selected,
    next_row: usize,
    /// The error of the record after the last good one. It is kept until the last batch has been returned.
    ending: Option<Result<()>>,
}

impl Decoded {
    /// Whether `chunk` is new and must be decoded. If so, this clears the previous chunk's records.
    pub fn starts(&mut self, chunk: &Chunk) -> bool {
        let is_new = self.ending.is_none() && !chunk.records.is_empty();
        if is_new {
            let Selected { keys, partition_keys, key_columns, value_columns, .. } = &mut self.selected;
            [&mut self.lines, keys, partition_keys].into_iter().for_each(Spans::clear);
            for cells in key_columns.iter_mut().chain(value_columns) {
                cells.spans.clear();
                cells.nulls.clear();
            }
        }
        is_new
    }

    /// Call this once all the decoded records have been written to the chunk's buffer. `ending` is the result of
    /// decoding.
    pub fn finish(&mut self, chunk: &mut Chunk, ending: Result<()>) {
        chunk.data.extend_from_slice(&[0; PADDING]);
        (self.next_row, self.ending) = (0, Some(ending));
    }

    pub fn next<'a>(&'a mut self, isa: Isa, chunk: &'a mut Chunk) -> Option<(Batch<'a>, Result<()>)> {
        self.ending.as_ref()?;
        let rows = self.next_row..self.lines.starts.len().min(self.next_row + BATCH);
        self.next_row = rows.end;
        let mut fault = Ok(());
        if rows.end == self.lines.starts.len() {
            chunk.records.start = chunk.records.end;
            fault = self.ending.take()?.map_err(|error| error.at_record(rows.len()));
        }
        Some((Batch::of_selected(isa, self.lines.of(&chunk.data), &self.selected).range(rows), fault))
    }
}

/// Calls `write` to append to `data`, and adds the range that it wrote to `spans`.
#[inline(always)]
pub(super) fn push_with(spans: &mut Spans, data: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = data.len();
    write(data);
    spans.push(start, data.len());
}

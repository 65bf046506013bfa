//! Records that a scanner has turned from a file's own form into cells and text.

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
    /// What is wrong with the record after the last, until that has been handed out.
    ending: Option<Result<()>>,
}

impl Decoded {
    /// Whether the chunk at hand is a new one. If so, it forgets the last.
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

    /// Called once all that the spans point to is in the chunk's buffer.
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

/// Appends what `write` writes, and notes where that lies.
#[inline(always)]
pub(super) fn push_with(spans: &mut Spans, data: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = data.len();
    write(data);
    spans.push(start, data.len());
}

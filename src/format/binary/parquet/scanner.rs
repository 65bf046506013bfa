//! Finds the cells of a chunk, and makes keys of them.

use std::ops::Range;

use super::types::Leaf;
use crate::error::{Error, Result};
use crate::format::binary::decoded::{Decoded, push_with};
use crate::format::{KeyForm, Scanner};
use crate::io::Chunk;
use crate::record::{Batch, CellSpans, ColumnType, Selected, TypedValue};
use crate::simd::Isa;

/// One column of the key.
#[derive(Clone, Copy)]
pub(super) struct KeyCells {
    leaf: Option<Leaf>,
    /// None if `--by` asks for another type than the file's. The cells are then printed and parsed again.
    native: Option<ColumnType>,
}

impl KeyCells {
    pub fn new(leaf: Option<Leaf>, asked: Option<ColumnType>) -> Self {
        let own = leaf.map_or(ColumnType::String, |leaf| leaf.kind);
        let kind = asked.unwrap_or(own);
        Self { leaf, native: (kind == own || kind.is_text() && own.is_text()).then_some(kind) }
    }

    fn value<'a>(self, cells: &CellSpans, data: &'a [u8], row: usize) -> TypedValue<'a> {
        let leaf = self.leaf.filter(|_| cells.nulls.get(row) != Some(&true));
        leaf.and_then(|leaf| leaf.kind.decode(&data[span(cells, row)])).unwrap_or(TypedValue::Null)
    }

    /// Finds this column's cells, which start at `at`, and moves `at` past them.
    fn find(self, data: &[u8], at: &mut usize, rows: usize, CellSpans { spans, nulls, .. }: &mut CellSpans) {
        let Some(leaf) = self.leaf else {
            (0..rows).for_each(|_| spans.push(0, 0));
            return nulls.resize(rows, true);
        };
        let flags = &data[*at..][..rows];
        if flags.contains(&1) {
            nulls.extend(flags.iter().map(|&flag| flag == 1));
        }
        let mut start = (*at + rows) as u32;
        if let Some(width) = leaf.width() {
            spans.ends.extend((1..rows as u32 + 1).map(|row| start + row * width as u32));
        } else {
            let ends = &data[start as usize..].as_chunks().0[..rows];
            start += size_of_val(ends) as u32;
            spans.ends.extend(ends.iter().map(|&end| start + u32::from_le_bytes(end)));
        }
        spans.starts.push(start);
        spans.starts.extend_from_slice(&spans.ends[..rows - 1]);
        *at = spans.ends[rows - 1] as usize;
    }
}

fn span(cells: &CellSpans, row: usize) -> Range<usize> {
    cells.spans.starts[row] as usize..cells.spans.ends[row] as usize
}

pub(super) struct ParquetScanner {
    isa: Isa,
    columns: Vec<KeyCells>,
    separator: Vec<u8>,
    form: KeyForm,
    decoded: Decoded,
    /// The keys as text or in ordered form. They are appended to the chunk once all rows are done.
    made: Vec<u8>,
}

impl ParquetScanner {
    pub fn new(isa: Isa, columns: Vec<KeyCells>, separator: Vec<u8>, form: KeyForm) -> Self {
        let mut decoded = Decoded::default();
        let cells = columns.iter().map(|column| CellSpans { native: column.native, ..CellSpans::default() });
        decoded.selected.key_columns = cells.collect();
        Self { isa, columns, separator, form, decoded, made: Vec::new() }
    }

    fn decode(&mut self, data: &mut Vec<u8>) -> Result<()> {
        let Decoded { lines, selected: Selected { keys, partition_keys, key_columns, .. }, .. } = &mut self.decoded;
        let rows = data.first_chunk().map_or(0, |&rows| u32::from_le_bytes(rows) as usize);
        let mut at = size_of::<u32>();
        self.columns.iter().zip(&mut *key_columns).for_each(|(column, cells)| column.find(data, &mut at, rows, cells));

        let is_native = self.columns.iter().all(|column| column.native.is_some());
        if let (KeyForm::Unused, true, Some(first)) = (self.form, is_native, key_columns.first()) {
            [lines, keys, partition_keys].into_iter().for_each(|spans| spans.set(first.spans.of(data)));
            return Ok(());
        }
        let made = &mut self.made;
        let base = data.len();
        made.clear();
        for row in 0..rows {
            if self.form == KeyForm::Ordered {
                let values =
                    self.columns.iter().zip(&*key_columns).map(|(column, cells)| column.value(cells, data, row));
                push_with(keys, made, |out| values.for_each(|value| value.write_ordered_cell(out)));
            }
            let start = made.len();
            for (index, (column, cells)) in self.columns.iter().zip(&mut *key_columns).enumerate() {
                made.extend_from_slice(if index == 0 { b"" } else { &self.separator });
                let cell_start = made.len();
                column.value(cells, data, row).write(made);
                if column.native.is_none() {
                    cells.spans.starts[row] = (base + cell_start) as u32;
                    cells.spans.ends[row] = (base + made.len()) as u32;
                }
            }
            if base + made.len() > i32::MAX as usize {
                return Err(Error::data("the keys are longer than 2G as text"));
            }
            lines.push(base + start, base + made.len());
            if self.form == KeyForm::Ordered {
                keys.starts[row] += base as u32;
                keys.ends[row] += base as u32;
            } else {
                keys.push(base + start, base + made.len());
            }
            partition_keys.push(base + start, base + made.len());
        }
        data.extend_from_slice(made);
        Ok(())
    }
}

impl Scanner for ParquetScanner {
    fn next<'a>(&'a mut self, chunk: &'a mut Chunk) -> Option<(Batch<'a>, Result<()>)> {
        if self.decoded.starts(chunk) {
            let ending = self.decode(&mut chunk.data);
            self.decoded.finish(chunk, ending);
        }
        self.decoded.next(self.isa, chunk)
    }
}

//! Records that a scanner has turned from a file's own form into cells and text.

use crate::error::Result;
use crate::io::Chunk;
use crate::record::{Batch, Selected, TypedValue};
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

/// Appends bytes that compare as values of one type do. Those of a string are its own.
#[inline(always)]
pub(crate) fn write_ordered(value: TypedValue, out: &mut Vec<u8>) {
    let long = |number: i64| (number ^ i64::MIN).to_be_bytes();
    // As `Double.compare` has it: -0.0 is below 0.0, and any NaN above all else.
    let real = |number: f64| {
        let bits = if number.is_nan() { i64::MAX } else { number.to_bits() as i64 };
        long(if bits < 0 { bits ^ i64::MAX } else { bits })
    };
    match value {
        TypedValue::Null => {}
        TypedValue::String(bytes) | TypedValue::Varchar(bytes) => out.extend_from_slice(bytes),
        TypedValue::Boolean(truth) => out.push(truth.into()),
        TypedValue::TinyInt(number) => out.extend(long(number.into())),
        TypedValue::SmallInt(number) => out.extend(long(number.into())),
        TypedValue::Int(number) | TypedValue::Date(number) => out.extend((number ^ i32::MIN).to_be_bytes()),
        TypedValue::BigInt(number) => out.extend(long(number)),
        TypedValue::Float(number) => out.extend(real(number.into())),
        TypedValue::Double(number) => out.extend(real(number)),
        TypedValue::Decimal { unscaled: wide, .. } | TypedValue::Timestamp { nanos: wide, .. } => {
            out.extend((wide ^ i128::MIN).to_be_bytes());
        }
        TypedValue::Uuid(bits) => out.extend(bits.to_be_bytes()),
    }
}

/// As SQL sorts: nulls come first, both zeros tie, and a string ends before any byte of a longer one.
pub(crate) fn write_ordered_cell(value: TypedValue, out: &mut Vec<u8>) {
    out.push((value != TypedValue::Null).into());
    match value {
        TypedValue::String(text) | TypedValue::Varchar(text) => {
            for &byte in text {
                out.push(byte);
                out.extend((byte == 0).then_some(1));
            }
            out.extend([0, 0]);
        }
        TypedValue::Float(number) => write_ordered(TypedValue::Float(number + 0.0), out),
        TypedValue::Double(number) => write_ordered(TypedValue::Double(number + 0.0), out),
        _ => write_ordered(value, out),
    }
}

/// Appends what `write` writes, and notes where that lies.
#[inline(always)]
pub(super) fn push_with(spans: &mut Spans, data: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = data.len();
    write(data);
    spans.push(start, data.len());
}

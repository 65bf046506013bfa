//! Reads one column of a row group into native cells.

use std::sync::Arc;

use jiff::tz::TimeZone;
use parquet::column::reader::{self, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{DataType, Int96};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::serialized_reader::SerializedPageReader;

use super::calendar;
use super::file::GuardedFile;
use super::types::Leaf;
use crate::record::ColumnType;

const JULIAN_DAY_OF_1970: i128 = 2_440_588;
const NANOS_PER_DAY: i128 = 86_400_000_000_000;

pub(super) struct ColumnReader {
    reader: reader::ColumnReader,
    cells: CellWriter,
    zone: Option<TimeZone>,
    has_hybrid_dates: bool,
}

impl ColumnReader {
    pub fn new(
        file: &Arc<GuardedFile>,
        group: &RowGroupMetaData,
        leaf: Leaf,
        zone: Option<TimeZone>,
        is_hybrid: bool,
    ) -> Result<Self> {
        let stored = group.columns().get(leaf.index).ok_or_else(|| damaged("a column is missing"))?;
        let pages = SerializedPageReader::new(file.clone(), stored, group.num_rows().try_into()?, None)?;
        let reader = get_column_reader(stored.column_descr_ptr(), Box::new(pages));
        Ok(Self {
            reader,
            cells: CellWriter { leaf, levels: Vec::new() },
            zone,
            has_hybrid_dates: is_hybrid && leaf.kind == ColumnType::Date,
        })
    }

    /// Appends this column's share of a chunk. False if the chunk would pass `limit`.
    pub fn read(&mut self, rows: usize, limit: usize, out: &mut Vec<u8>) -> Result<bool> {
        use reader::ColumnReader::*;
        let Leaf { is_unsigned, factor, .. } = self.cells.leaf;
        let cells = &mut self.cells;
        let is_wide = cells.leaf.width() == Some(16);
        match &mut self.reader {
            BoolColumnReader(reader) => cells.fixed(reader, rows, out, |&truth| i64::from(truth).to_le_bytes()),
            FloatColumnReader(reader) => cells.fixed(reader, rows, out, |number| number.to_le_bytes()),
            DoubleColumnReader(reader) => cells.fixed(reader, rows, out, |number| number.to_le_bytes()),
            Int32ColumnReader(reader) if is_wide => cells.fixed(reader, rows, out, |&n| i128::from(n).to_le_bytes()),
            Int32ColumnReader(reader) if self.has_hybrid_dates => {
                cells.fixed(reader, rows, out, |&day| i64::from(calendar::gregorian_day(day)).to_le_bytes())
            }
            Int32ColumnReader(reader) if is_unsigned => {
                cells.fixed(reader, rows, out, |&n| i64::from(n as u32).to_le_bytes())
            }
            Int32ColumnReader(reader) => cells.fixed(reader, rows, out, |&n| i64::from(n).to_le_bytes()),
            Int64ColumnReader(reader) if is_unsigned => {
                cells.fixed(reader, rows, out, |&n| i128::from(n as u64).to_le_bytes())
            }
            Int64ColumnReader(reader) if cells.leaf.kind == ColumnType::Timestamp => {
                cells.fixed(reader, rows, out, |&n| ColumnType::native_time(i128::from(n) * factor, 0))
            }
            Int64ColumnReader(reader) if is_wide => cells.fixed(reader, rows, out, |&n| i128::from(n).to_le_bytes()),
            Int64ColumnReader(reader) => cells.fixed(reader, rows, out, |number| number.to_le_bytes()),
            Int96ColumnReader(reader) => cells.fixed(reader, rows, out, |time| {
                let nanos = nanos(time);
                ColumnType::native_time(nanos, self.zone.as_ref().map_or(0, |zone| calendar::offset_at(zone, nanos)))
            }),
            ByteArrayColumnReader(reader) => return cells.bytes(reader, rows, limit, out, |cell| cell.data()),
            FixedLenByteArrayColumnReader(reader) => return cells.bytes(reader, rows, limit, out, |cell| cell.data()),
        }?;
        Ok(true)
    }
}

struct CellWriter {
    leaf: Leaf,
    /// For each row, 0 if it is null. Empty for a column that never is.
    levels: Vec<i16>,
}

impl CellWriter {
    /// Appends the null flags, and gives the values of the other rows.
    fn values<T: DataType>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
        out: &mut Vec<u8>,
    ) -> Result<Vec<T::T>> {
        let mut values = Vec::with_capacity(rows);
        self.levels.clear();
        if reader.read_records(rows, Some(&mut self.levels), None, &mut values)?.0 != rows {
            return Err(damaged("a column has too few rows"));
        }
        match values.len() == rows {
            true => out.resize(out.len() + rows, 0),
            false => out.extend(self.levels.iter().map(|&level| u8::from(level != 1))),
        }
        Ok(values)
    }

    /// Each row's value, or None for a null. `values` has only those that are not null.
    fn spread<'v, V>(&self, values: &'v [V], rows: usize) -> impl Iterator<Item = Option<&'v V>> {
        let mut values = values.iter();
        (0..rows)
            .map(move |row| if self.levels.get(row).is_none_or(|&level| level == 1) { values.next() } else { None })
    }

    fn fixed<T: DataType, const WIDTH: usize>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
        out: &mut Vec<u8>,
        native: impl Fn(&T::T) -> [u8; WIDTH],
    ) -> Result<()> {
        let values = self.values(reader, rows, out)?;
        match values.len() == rows {
            true => out.extend(values.iter().flat_map(native)),
            false => out.extend(self.spread(&values, rows).flat_map(|value| value.map_or([0; WIDTH], &native))),
        }
        Ok(())
    }

    fn bytes<T: DataType>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
        limit: usize,
        out: &mut Vec<u8>,
        data: impl Fn(&T::T) -> &[u8],
    ) -> Result<bool> {
        let values = self.values(reader, rows, out)?;
        let cells = || self.spread(&values, rows).map(|value| value.map_or(&[][..], &data));
        if self.leaf.kind.is_text() {
            let mut end = 0;
            out.extend(cells().flat_map(|cell| {
                end += cell.len();
                (end as u32).to_le_bytes()
            }));
            if out.len() + end > limit {
                return Ok(false);
            }
            out.reserve_exact(end);
            values.iter().for_each(|value| out.extend_from_slice(data(value)));
            return Ok(true);
        }
        // A decimal's digits are a big-endian number of any length. A UUID stays as it is.
        for cell in cells() {
            let sign = cell.first().map_or(0, |&first| i128::from(first as i8 >> 7));
            let number = cell.iter().fold(sign, |number, &byte| number << 8 | i128::from(byte));
            out.extend(if self.leaf.kind == ColumnType::Uuid { number.to_be_bytes() } else { number.to_le_bytes() });
        }
        Ok(true)
    }
}

/// INT96 is the nanoseconds in the day, and then the Julian day.
fn nanos(time: &Int96) -> i128 {
    let [low, high, day] = [0, 1, 2].map(|word| time.data()[word]);
    (i128::from(day as i32) - JULIAN_DAY_OF_1970) * NANOS_PER_DAY + i128::from(i64::from(high) << 32 | i64::from(low))
}

fn damaged(what: &str) -> ParquetError {
    ParquetError::General(what.into())
}

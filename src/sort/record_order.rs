//! Sort keys, applied to batches of records.

use super::collation::{self, MISSING};
use super::keys::{SortKeys, flip_if};
use super::separator_check::SeparatorCheck;
use crate::error::{Error, Result};
use crate::format::{Format, SourceOptions};
use crate::number::{write_ordered_decimal, write_ordered_short};
use crate::record::key_spec::{Collation, KeySpec};
use crate::record::{Batch, Cells, Column, ValueCells};
use crate::simd::Decimal;
use crate::simd::slices::{Slices, Spans};

/// Sort keys, with a plan for finding each one's part in a record. [`RecordOrder::of`] applies them to a batch.
#[derive(Clone)]
pub(crate) struct RecordOrder {
    keys: SortKeys,
    /// How to find each spec's part, in the order of the specs.
    sources: Vec<PartSource>,
    nulls: Vec<Vec<u8>>,
    /// For each spec, the cells of the batch at hand as numbers.
    decimals: Vec<Vec<Decimal>>,
}

/// How one spec's part of a record is found.
#[derive(Clone)]
enum PartSource {
    /// The reader cuts it as a cell, since only the reader understands quotes and column names.
    Cell,
    /// It is exactly this field, counted from 0, which is found for a whole batch at once.
    Field(usize, Spans),
    /// The part starts in this field. If the field is a short number, that is enough. Otherwise the line is cut.
    FirstField(usize, Spans),
    /// It is cut from each line separately.
    Line,
}

/// A [`RecordOrder`] applied to one batch, ready to encode its records.
pub(crate) struct BatchOrder<'a> {
    keys: &'a SortKeys,
    lines: Slices<'a>,
    /// The parts that were found for each spec, in the order of the specs.
    parts: Vec<FoundParts<'a>>,
}

/// What a [`PartSource`] has found in a batch.
#[derive(Clone, Copy)]
struct FoundParts<'a> {
    cells: Cells<'a>,
    /// Whether the part must still be cut from the line, because `cells` holds only its first field or the whole line.
    needs_cutting: bool,
    /// Whether a cell that holds a short number can be encoded directly, as the whole part.
    may_be_numbers: bool,
    /// The cells as numbers, if some are too long for [`write_ordered_short`]. Otherwise empty.
    decimals: &'a [Decimal],
    /// The texts that mean a missing value. Empty if the reader has already flagged such cells.
    nulls: &'a [Vec<u8>],
}

impl RecordOrder {
    /// Refuses a format to which sort keys cannot apply.
    pub fn check_format(format: &Format) -> Result<()> {
        if let Format::Framed(_) = format {
            return Err(Error::usage("binary records have no fields, so they can only be sorted by their whole keys"));
        }
        Ok(())
    }

    pub fn new(mut keys: SortKeys, options: &SourceOptions) -> Result<Self> {
        Self::check_format(&options.format)?;
        if matches!(options.format, Format::Csv | Format::Blanks) && !keys.is_hadoops {
            keys.specs = keys.specs.iter().map(by_cells).collect::<Result<Vec<_>>>()?.concat();
        }
        // A number cannot continue past its first field, unless the separator is a byte that numbers contain.
        let ends_numbers = !b"+-.0123456789EeXx".contains(&keys.separator.bytes()[0]);
        let source = |spec: &KeySpec| match spec.whole_fields() {
            _ if spec.column.is_some() => PartSource::Cell,
            Some((first, last)) if last == Some(first) => PartSource::Field(first, Spans::default()),
            Some((first, _)) if spec.collation.is_numeric() && ends_numbers => {
                PartSource::FirstField(first, Spans::default())
            }
            _ => PartSource::Line,
        };
        let sources = keys.specs.iter().map(source).collect();
        let decimals = vec![Vec::new(); keys.specs.len()];
        Ok(Self { sources, keys, nulls: options.selection.nulls.clone(), decimals })
    }

    /// The cells that the reader must cut for this order.
    pub fn values(&self) -> ValueCells {
        let columns: Vec<_> = self.keys.specs.iter().map(|spec| spec.column.clone()).filter(Option::is_some).collect();
        if columns.is_empty() { ValueCells::Uncut } else { ValueCells::Columns(columns) }
    }

    /// See [`SeparatorCheck::new`].
    pub fn separator_check(&self, may_mean_blanks: bool) -> Option<SeparatorCheck> {
        SeparatorCheck::new(&self.keys, may_mean_blanks)
    }

    pub fn of<'a>(&'a mut self, batch: Batch<'a>) -> BatchOrder<'a> {
        let Self { keys, sources, nulls, decimals } = self;
        let mut cells = batch.value_columns();
        let unmarked = |slices| Cells { slices, nulls: &[], native: None };
        let find = |((spec, source), decimals): ((&KeySpec, &'a mut PartSource), &'a mut Vec<Decimal>)| {
            let needs_cutting = matches!(source, PartSource::FirstField(..) | PartSource::Line);
            let is_number = matches!(spec.collation, Collation::Number | Collation::General);
            let (cells, may_be_numbers, nulls) = match source {
                PartSource::Cell => (cells.next().unwrap_or(unmarked(batch.lines)), is_number, &[][..]),
                PartSource::Field(field, found) | PartSource::FirstField(field, found) => {
                    keys.separator.select(batch.isa, batch.lines, *field, found);
                    (unmarked(found.of(batch.lines.data)), is_number, &nulls[..])
                }
                PartSource::Line => (unmarked(batch.lines), false, &nulls[..]),
            };
            if may_be_numbers && cells.slices.iter().fold(0, |longest, cell| cell.len().max(longest)) > 16 {
                batch.isa.read_decimals(cells.slices, decimals);
            } else {
                decimals.clear();
            }
            FoundParts { cells, needs_cutting, may_be_numbers, decimals, nulls }
        };
        let parts = keys.specs.iter().zip(sources).zip(decimals).map(find).collect();
        BatchOrder { keys, lines: batch.lines, parts }
    }
}

/// Turns a spec that covers several fields into one spec for each cell. It is an error if the spec has byte positions,
/// or is text without an end.
fn by_cells(spec: &KeySpec) -> Result<Vec<KeySpec>> {
    const MOST_CELLS: usize = 1 << 16;
    let fields = match spec.whole_fields() {
        _ if spec.column.is_some() => return Ok(vec![spec.clone()]),
        Some((first, _)) if spec.collation.is_numeric() => first..=first,
        Some((first, Some(last @ ..MOST_CELLS))) => first..=last,
        _ => {
            let one = KeySpec { first_byte: 1, last_field: spec.first_field, last_byte: 0, ..spec.clone() };
            return Err(Error::usage(format!(
                "in CSV or between blanks, a sort key is made of whole cells; write {one}, not {spec}"
            )));
        }
    };
    Ok(fields.map(|field| KeySpec { column: Some(Column::Number(field)), ..spec.clone() }).collect())
}

impl BatchOrder<'_> {
    /// Appends the encoded sort keys of the record at `row`. The result is as for [`SortKeys::encode`].
    #[inline(always)]
    pub fn encode(&self, row: usize, out: &mut Vec<u8>) -> Result<bool> {
        let SortKeys { specs, separator, is_hadoops } = self.keys;
        if *is_hadoops {
            return self.keys.encode(self.lines.get(row).bytes(), out);
        }
        for (spec, found) in specs.iter().zip(&self.parts) {
            let cell = found.cells.slices.get(row);
            let start = out.len();
            let is_null = |text: &[u8]| found.nulls.iter().any(|null| null == text);
            let flip = if spec.reverse { u8::MAX } else { 0 };
            if found.cells.is_null(row) || (found.may_be_numbers || !found.needs_cutting) && is_null(cell.bytes()) {
                out.extend(MISSING);
            } else if found.decimals.get(row).is_some_and(|&decimal| write_ordered_decimal(decimal, flip, out))
                || found.may_be_numbers && write_ordered_short(cell, flip, out)
            {
                continue;
            } else if !found.needs_cutting {
                collation::write(spec, cell.bytes(), separator, out)?;
            } else {
                match spec.cut(self.lines.get(row).bytes(), separator).unwrap_or_default() {
                    part if is_null(part) => out.extend(MISSING),
                    part => collation::write(spec, part, separator, out)?,
                }
            }
            flip_if(spec.reverse, &mut out[start..]);
        }
        Ok(false)
    }
}

/// Appends an encoding of `key` that sorts in descending byte order.
#[inline(always)]
pub(crate) fn write_reversed(key: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    collation::write_text(key, out);
    flip_if(true, &mut out[start..]);
}

//! Sort keys, applied to batches of records.

use super::keys::{Part, SortKeys};
use crate::error::{Error, Result};
use crate::format::{Format, SourceOptions};
use crate::number::write_ordered_integer;
use crate::record::key_spec::KeySpec;
use crate::record::{Batch, Cells, Column, Values};
use crate::simd::slices::{Slices, Spans};

#[derive(Clone)]
pub(crate) struct RecordOrder {
    keys: SortKeys,
    /// Whether the reader cuts a cell for each spec. Only it knows quotes and missing cells.
    reads_cells: bool,
    /// Otherwise: for each spec that is one whole field, where that is in the batch at hand.
    fields: Vec<Spans>,
}

/// A [`RecordOrder`] and a batch.
pub(crate) struct BatchOrder<'a> {
    keys: &'a SortKeys,
    lines: Slices<'a>,
    /// For each spec, its field, unless it must be located line by line.
    fields: Vec<Option<Cells<'a>>>,
    reads_cells: bool,
}

/// The field of a spec that is one whole field, from 0.
fn single_field(spec: &KeySpec) -> Option<usize> {
    spec.whole_fields().and_then(|(first, last)| last.filter(|&last| last == first))
}

impl RecordOrder {
    /// Refuses a format to which sort keys cannot apply.
    pub fn check_format(format: &Format) -> Result<()> {
        if let Format::Framed(_) = format {
            return Err(Error::usage("binary records have no fields, so they can only be sorted by their whole keys"));
        }
        Ok(())
    }

    /// It asks the reader for the cells that it needs.
    pub fn new(keys: SortKeys, options: &mut SourceOptions) -> Result<Self> {
        Self::check_format(&options.format)?;
        let reads_cells = matches!(options.format, Format::Csv) || !options.selection.nulls.is_empty();
        if reads_cells {
            let column = |spec: &KeySpec| {
                let field = single_field(spec).ok_or_else(|| {
                    let one = KeySpec { first_byte: 1, last_field: spec.first_field, last_byte: 0, ..*spec };
                    Error::usage(format!(
                        "where cells may be quoted or missing, a sort key is one whole field; write {one}, not {spec}"
                    ))
                });
                field.map(|field| Some(Column::Number(field)))
            };
            options.selection.values = Values::Columns(keys.specs.iter().map(column).collect::<Result<_>>()?);
        }
        Ok(Self { fields: vec![Spans::default(); keys.specs.len()], keys, reads_cells })
    }

    pub fn of<'a>(&'a mut self, batch: Batch<'a>) -> BatchOrder<'a> {
        let Self { keys, reads_cells, fields } = self;
        let find = |(spec, found): (&KeySpec, &'a mut Spans)| {
            // A longer separator misaligns Hadoop's fields.
            let field = single_field(spec).filter(|_| keys.separator.len() == 1)?;
            keys.separator.select(batch.isa, batch.lines, field, found);
            Some(Cells { slices: found.of(batch.lines.data), nulls: &[], native: None })
        };
        let fields = if *reads_cells {
            batch.value_columns().map(Some).collect()
        } else {
            keys.specs.iter().zip(fields).map(find).collect()
        };
        BatchOrder { keys, lines: batch.lines, fields, reads_cells: *reads_cells }
    }
}

impl BatchOrder<'_> {
    /// As [`SortKeys::encode`] on a record's line.
    #[inline(always)]
    pub fn encode(&self, row: usize, out: &mut Vec<u8>) -> Result<()> {
        for (spec, cells) in self.keys.specs.iter().zip(&self.fields) {
            let number = cells.as_ref().filter(|cells| spec.numeric && !cells.is_null(row));
            let flip = if spec.reverse { u8::MAX } else { 0 };
            if !number.is_some_and(|cells| write_ordered_integer(cells.slices.get(row), flip, out)) {
                self.part(spec, *cells, row).encode(spec, self.lines.get(row).bytes(), out)?;
            }
        }
        Ok(())
    }

    /// Drops the specs whose field one of the first `rows` records has.
    pub fn drop_found(&self, rows: usize, specs: &mut Vec<usize>) {
        let is_missing =
            |spec: usize, row| matches!(self.part(&self.keys.specs[spec], self.fields[spec], row), Part::Missing);
        specs.retain(|&spec| (0..rows).all(|row| is_missing(spec, row)));
    }

    #[inline(always)]
    fn part<'a>(&'a self, spec: &KeySpec, cells: Option<Cells<'a>>, row: usize) -> Part<'a> {
        let line = self.lines.get(row);
        match cells.map(|cells| (cells.slices.get(row), cells.is_null(row))) {
            None => self.keys.locate(spec, line.bytes()),
            Some((_, true)) => Part::Missing,
            // To Hadoop, only a last field is missing when it is empty.
            Some((cell, _)) if cell.len() == 0 && (self.reads_cells || cell.start == line.end) => Part::Missing,
            Some((cell, _)) => Part::Bytes(cell.bytes()),
        }
    }
}

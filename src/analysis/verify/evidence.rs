//! A sample of the records, each with the partition in which it was found.

use std::collections::BTreeMap;

use super::found::{Found, Parts};
use super::set_up::quiet;
use crate::analysis::sample::Sample;
use crate::error::{Error, Result};
use crate::format::{KeyForm, Needs, SourceOptions};
use crate::partition::TypedCells;
use crate::record::{Batch, CellSpans, ColumnType, Header, Key, Selected};
use crate::simd::slices::{PADDING, SliceList, Spans};

/// Room for a few thousand records, which is plenty to tell set-ups apart.
const SAMPLE_BYTES: usize = 512 << 10;
/// The length that marks a stored cell as null.
const NULL: u32 = u32::MAX;

/// What one pass over the records collects: a sample, their number, and whether every input starts with the same line.
pub(super) struct Survey {
    sample: Sample,
    /// The types of the key columns, if the file stores them in binary. The sample then holds those cells, and not
    /// lines.
    stored_types: Option<Vec<ColumnType>>,
    pub records: u64,
    pub had_offsets: bool,
    /// The first line of the first input seen, and how many inputs started with the same line.
    first_line: Option<(Vec<u8>, usize)>,
    first_lines_differ: bool,
    input: Option<usize>,
}

impl Default for Survey {
    fn default() -> Self {
        Self {
            sample: Sample::new(SAMPLE_BYTES),
            stored_types: None,
            records: 0,
            had_offsets: false,
            first_line: None,
            first_lines_differ: false,
            input: None,
        }
    }
}

impl Survey {
    pub fn take(parts: &Parts, options: &SourceOptions) -> Result<Self> {
        let needs = Needs { key_form: KeyForm::Unused, ..Needs::KEYS };
        let (surveys, _) = parts.read(quiet(options.clone()), needs, Self::default, |survey, found| {
            survey.add(found);
            Ok(())
        })?;
        Ok(Self::merge(surveys).unwrap_or_default())
    }

    pub fn add(&mut self, found: Found) {
        let batch = found.batch;
        let first_index = ((found.input as u64) << 40) + found.first_line - 1;
        if batch.len() == 0 {
            return;
        }
        let stored_types =
            batch.key_columns().map(|cells| cells.native.or(found.is_framed.then_some(ColumnType::String)));
        let is_stored = stored_types.clone().all(|kind| kind.is_some());
        if self.input.replace(found.input) != Some(found.input) {
            self.note_first_line((batch.lines.get(0).bytes().to_vec(), 1));
            self.stored_types = stored_types.collect();
        }
        (self.records, self.had_offsets) = (self.records + batch.len() as u64, self.had_offsets | found.had_offsets);
        for (row, &partition) in found.partitions.iter().enumerate() {
            self.sample.offer(first_index + row as u64, |out| {
                match is_stored {
                    true => write_cells(batch, row, out),
                    false => out.extend_from_slice(batch.lines.get(row).bytes()),
                }
                partition
            });
        }
    }

    fn note_first_line(&mut self, (line, inputs): (Vec<u8>, usize)) {
        match &mut self.first_line {
            Some((first, count)) if *first == line => *count += inputs,
            Some(_) => self.first_lines_differ = true,
            None => self.first_line = Some((line, inputs)),
        }
    }

    pub fn merge(surveys: impl IntoIterator<Item = Self>) -> Option<Self> {
        surveys.into_iter().reduce(|mut all, other| {
            all.sample.merge(&other.sample);
            all.stored_types = all.stored_types.take().or(other.stored_types);
            all.records += other.records;
            all.had_offsets |= other.had_offsets;
            all.first_lines_differ |= other.first_lines_differ;
            other.first_line.into_iter().for_each(|first| all.note_first_line(first));
            all
        })
    }

    /// The line that every input starts with, if there are several inputs and they agree. It may be a header.
    pub fn common_first_line(&self) -> Option<&[u8]> {
        let (line, inputs) = self.first_line.as_ref()?;
        (*inputs > 1 && !self.first_lines_differ && self.stored_types.is_none()).then_some(line)
    }
}

/// The column names, if the input stores its columns in binary, as Parquet does. None for text.
pub(super) fn stored_names(parts: &Parts, options: &SourceOptions) -> Result<Option<Header>> {
    let mut options = quiet(options.clone());
    options.selection.set_key(Key::WholeLine);
    let mut pipeline = parts.start(options, Needs::KEYS)?;
    let mut is_stored = false;
    // The first batch is enough to tell, so return an error to stop the pass. A later pass will meet any real error
    // again.
    let _ = pipeline.serial(|batch, _, _| {
        is_stored = batch.key_columns().all(|cells| cells.native.is_some());
        Err(Error::data("the first batch has been seen"))
    });
    if is_stored { Ok(pipeline.header()?.cloned()) } else { Ok(None) }
}

fn write_cells(batch: Batch, row: usize, out: &mut Vec<u8>) {
    for cells in batch.key_columns() {
        let cell = if cells.is_null(row) { None } else { Some(cells.slices.get(row).bytes()) };
        out.extend(cell.map_or(NULL, |cell| cell.len() as u32).to_le_bytes());
        out.extend_from_slice(cell.unwrap_or_default());
    }
}

/// The sampled records in pseudo-random order, and the partition in which each was found.
pub(super) struct Evidence {
    pub records: SampledRecords,
    pub partitions: Vec<u32>,
    pub header: Option<Header>,
}

pub(super) enum SampledRecords {
    Lines(SliceList),
    Stored(StoredTable),
}

/// Sampled records from a binary file, column by column.
pub(super) struct StoredTable {
    data: Vec<u8>,
    /// Each column's binary cells, and the same cells printed as text.
    pub columns: Vec<(CellSpans, Spans)>,
}

impl Evidence {
    pub fn new(survey: &Survey, header: Option<Header>) -> Self {
        let (items, partitions): (Vec<_>, _) = survey.sample.shuffled().unzip();
        let records = match &survey.stored_types {
            Some(types) => SampledRecords::Stored(StoredTable::new(types, items)),
            None => SampledRecords::Lines(items.into_iter().collect()),
        };
        Self { records, partitions, header }
    }

    pub fn lines(&self) -> impl Iterator<Item = &[u8]> + Clone {
        let lines = match &self.records {
            SampledRecords::Lines(lines) => Some(lines.slices().iter()),
            SampledRecords::Stored(_) => None,
        };
        lines.into_iter().flatten().map(|line| line.bytes())
    }

    /// Adds a record to the evidence, and returns whether it was new. Evidence from a binary file cannot take one,
    /// since only the record's key was read.
    pub fn push(&mut self, line: &[u8], partition: u32) -> bool {
        let is_known = self.lines().zip(&self.partitions).any(|known| known == (line, &partition))
            || self.header.as_ref().is_some_and(|header| header.line == line);
        let (SampledRecords::Lines(lines), false) = (&mut self.records, is_known) else { return false };
        lines.push(line);
        self.partitions.push(partition);
        true
    }

    /// Cuts the sampled records as `options` say, and calls `each` with them as one batch. None if those options refuse
    /// any record.
    pub fn cut<T>(&self, options: &SourceOptions, each: impl FnOnce(Batch) -> T) -> Option<T> {
        match &self.records {
            SampledRecords::Lines(lines) => {
                let mut recutter = super::found::recutter(options, self.header.as_ref()).ok()?;
                let (batch, fault) = recutter.cut(lines.slices());
                (fault.is_ok() && batch.len() == self.partitions.len()).then(|| each(batch))
            }
            SampledRecords::Stored(table) => {
                let header = self.header.clone().unwrap_or_default();
                let mut selected = Selected::default();
                let chosen = options.selection.key_columns().iter().map(|key| header.find(&key.column).ok());
                let columns: Vec<_> = chosen.collect::<Option<_>>()?;
                for &column in if columns.is_empty() { &[0] } else { &columns[..] } {
                    let (cells, texts) = table.columns.get(column)?;
                    selected.key_columns.push(cells.clone());
                    selected.keys.clone_from(texts);
                    selected.partition_keys.clone_from(texts);
                }
                Some(each(Batch::of_selected(options.isa, selected.keys.of(&table.data), &selected)))
            }
        }
    }

    /// Whether each partition's keys all sort below the next partition's, which suggests a range partitioner.
    pub fn is_in_ranges(&self, options: &SourceOptions) -> bool {
        let in_ranges = |batch: Batch| {
            let mut ranges = BTreeMap::new();
            for (key, partition) in batch.partition_keys().iter().map(|key| key.bytes()).zip(&self.partitions) {
                let (low, high) = ranges.entry(partition).or_insert((key, key));
                (*low, *high) = (key.min(low), key.max(high));
            }
            ranges.len() > 1 && ranges.values().zip(ranges.values().skip(1)).all(|(below, above)| below.1 < above.0)
        };
        self.cut(options, in_ranges) == Some(true)
    }
}

impl StoredTable {
    fn new(types: &[ColumnType], mut rows: Vec<&[u8]>) -> Self {
        let mut data = Vec::new();
        let mut columns = Vec::new();
        let mut text = Vec::new();
        for &kind in types {
            let mut column = CellSpans { native: Some(kind), ..CellSpans::default() };
            let mut texts = Spans::default();
            for row in &mut rows {
                // A row ends early if its file has fewer columns. The rest then count as null.
                let len = row.split_off(..4).and_then(|len| len.try_into().ok()).map_or(NULL, u32::from_le_bytes);
                let cell = row.split_off(..len as usize).filter(|_| len != NULL);
                column.nulls.push(cell.is_none());
                column.spans.push(data.len(), data.len() + cell.map_or(0, <[u8]>::len));
                data.extend_from_slice(cell.unwrap_or_default());
            }
            if !column.nulls.contains(&true) {
                column.nulls.clear();
            }
            text.clear();
            for row in 0..rows.len() {
                let start = data.len() + text.len();
                let cells = column.of(&data);
                TypedCells { cells, kind }.write(row, &mut text);
                texts.push(start, data.len() + text.len());
            }
            data.extend_from_slice(&text);
            columns.push((column, texts));
        }
        data.extend_from_slice(&[0; PADDING]);
        Self { data, columns }
    }
}

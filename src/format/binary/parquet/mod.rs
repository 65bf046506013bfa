//! Reads the key's columns of a Parquet file. [`rows`] builds on that to read all columns as lines.
//!
//! A chunk starts with the number of its rows. Then come three arrays for each column: a null flag for each row,
//! the end of each cell (only for text), and the cells in their native form.

mod calendar;
mod column;
mod file;
pub(crate) mod rows;
mod scanner;
mod types;

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use jiff::tz::TimeZone;
use parquet::file::metadata::{
    ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader, ParquetStatisticsPolicy,
};

use self::calendar::Calendar;
use self::column::ColumnReader;
use self::file::GuardedFile;
use self::scanner::{KeyCells, ParquetScanner};
use self::types::Leaf;
use crate::error::cause::FileFault;
use crate::error::show::{counted, quote};
use crate::error::{Error, Result};
use crate::format::{Chunks, KeyForm, ReadPlan, Scanner};
use crate::io::{Chunk, carried, read_error};
use crate::record::{ColumnType, Header, Key};
use crate::simd::Isa;

const ROWS: usize = 2048;

struct ParquetChunks<'a> {
    file: Arc<GuardedFile>,
    metadata: ParquetMetaData,
    header: Header,
    /// None for a column that cannot be read. It counts as null when a search for the key asks for all columns.
    leaves: Vec<Option<Leaf>>,
    cells: Vec<KeyCells>,
    /// The writer's time zone, if the file names it and the key has a timestamp.
    zone: Option<TimeZone>,
    has_hybrid_dates: bool,
    separator: Vec<u8>,
    form: KeyForm,
    next_group: usize,
    readers: Vec<ColumnReader>,
    rows_left: usize,
    bytes_read: &'a AtomicU64,
}

/// `bytes_read` gains the size of each row group as it is begun.
pub(crate) fn open<'a>(
    name: &str,
    file: std::fs::File,
    plan: &ReadPlan,
    bytes_read: &'a AtomicU64,
) -> io::Result<Box<dyn Chunks + 'a>> {
    let options = plan.options();
    let file = Arc::new(GuardedFile::new(name, file, options.max_line)?);
    let skip = || ParquetStatisticsPolicy::SkipAll;
    let sparing = ParquetMetaDataOptions::new().with_column_stats_policy(skip()).with_size_stats_policy(skip());
    let metadata =
        file.guard(|| ParquetMetaDataReader::new().with_metadata_options(Some(sparing)).parse_and_finish(&*file))?;
    let schema = metadata.file_metadata().schema_descr();
    let names: Vec<Vec<u8>> = schema.root_schema().get_fields().iter().map(|field| field.name().into()).collect();
    let separator = options.rule.separator.bytes().to_vec();
    let header = Header { line: names.join(&separator[..]), names };

    let leaf = |index: usize| match header.names.get(index) {
        Some(name) => Leaf::of(schema, index).map_err(|(what, fault)| {
            Error::usage(format!("the column {} is {what}, which partcomb cannot read", quote(name))).because(fault)
        }),
        None => Err(Error::usage(format!("the file has only {}", counted(header.names.len() as u64, "column")))),
    };
    let asked: Result<Vec<_>> = match &options.selection.partition_key {
        Key::Leading => (0..options.rule.fields).map(|index| Ok((Some(leaf(index)?), None))).collect(),
        Key::Columns(keys) => keys.iter().map(|key| Ok((Some(leaf(header.find(&key.column)?)?), key.kind))).collect(),
        Key::WholeLine => Ok((0..header.names.len()).map(|index| (leaf(index).ok(), None)).collect()),
        Key::None => Ok(Vec::new()),
    };
    let (leaves, cells): (Vec<_>, _) =
        asked.map_err(carried)?.into_iter().map(|(leaf, kind)| (leaf, KeyCells::new(leaf, kind))).unzip();
    if leaves.iter().all(Option::is_none) {
        let unreadable = leaves.first().and_then(|_| leaf(0).err());
        let no_key = || Error::usage("no column of the file is in the key").because(FileFault::NoKeyColumn);
        return Err(carried(unreadable.unwrap_or_else(no_key)));
    }
    let calendar = Calendar::of(metadata.file_metadata());
    let has_times = leaves.iter().flatten().any(|leaf| leaf.kind == ColumnType::Timestamp);
    Ok(Box::new(ParquetChunks {
        zone: if has_times { calendar.zone().map_err(carried)? } else { None },
        has_hybrid_dates: calendar.is_hybrid,
        file,
        metadata,
        header,
        leaves,
        cells,
        separator,
        form: plan.needs().key_form,
        next_group: 0,
        readers: Vec::new(),
        rows_left: 0,
        bytes_read,
    }))
}

impl ParquetChunks<'_> {
    fn read(&mut self, out: &mut Vec<u8>) -> io::Result<bool> {
        while self.rows_left == 0 {
            let Some(group) = self.metadata.row_groups().get(self.next_group) else { return Ok(false) };
            self.next_group += 1;
            self.readers.clear();
            self.file.guard(|| {
                self.rows_left = group.num_rows().try_into()?;
                self.bytes_read.fetch_add(group.compressed_size() as u64, std::sync::atomic::Ordering::Relaxed);
                self.leaves.iter().flatten().try_for_each(|&leaf| {
                    ColumnReader::new(&self.file, group, leaf, self.zone.clone(), self.has_hybrid_dates)
                        .map(|reader| self.readers.push(reader))
                })
            })?;
        }
        let rows = self.rows_left.min(ROWS);
        let limit = self.file.limit;
        self.rows_left -= rows;
        out.extend((rows as u32).to_le_bytes());
        for reader in &mut self.readers {
            if !self.file.guard(|| reader.read(rows, limit, out))? {
                return Err(carried(self.file.too_long()));
            }
        }
        Ok(true)
    }
}

impl Chunks for ParquetChunks<'_> {
    fn fill(&mut self, chunk: &mut Chunk, _: &ReadPlan) -> Result<bool> {
        chunk.data.clear();
        let has_rows = self.read(&mut chunk.data).map_err(|error| read_error(&self.file.name, error))?;
        chunk.records = 0..chunk.data.len();
        Ok(has_rows)
    }

    fn scanner(&self, isa: Isa) -> Box<dyn Scanner> {
        Box::new(ParquetScanner::new(isa, self.cells.clone(), self.separator.clone(), self.form))
    }

    fn header(&self) -> Option<&Header> {
        Some(&self.header)
    }
}

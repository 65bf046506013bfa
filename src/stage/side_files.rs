//! Reads and writes table files and split-point files. Users store them, so their formats are fixed.

use std::io::Read;

use bstr::ByteSlice;

use crate::error::show::{grouped, quote, size};
use crate::error::{Error, Result};
use crate::format::binary::sequence_file;
use crate::format::{Content, Input, Needs, SourceOptions};
use crate::io::{Lookahead, Silent, byte_order_mark, read_error};
use crate::partition::{SplitPoints, Table, TypedCells};
use crate::pipeline::Source;
use crate::record::{KeyRule, TypedValue};

/// The limits on either kind of file, which every task holds in memory.
const MAX_ENTRIES: u64 = 10_000_000;
const MAX_BYTES: usize = 256 << 20;

impl Table {
    /// Reads a table file, in which each line is a key, a tab and a partition. Blank lines are skipped.
    ///
    /// # Errors
    /// If reading fails, a line has another form, or a key has two partitions.
    pub fn read(reader: impl Read + Send) -> Result<Self> {
        read_table(Input::from_reader("table", reader), u32::MAX)
    }
}

impl SplitPoints {
    /// Reads a split-point file, which has one key on each line. Empty lines are skipped.
    ///
    /// # Errors
    /// If reading fails, or the keys are not in strictly increasing order.
    pub fn read(reader: impl Read + Send) -> Result<Self> {
        read_split_points(Input::from_reader("split points", reader), Self::default())
    }
}

/// Reads a table file. It is an error if a line names a partition that is not below `partitions`.
pub(crate) fn read_table(input: Input, partitions: u32) -> Result<Table> {
    let mut table = Table::default();
    let rule = KeyRule::default();
    for_each_record(input, Needs::RECORDS, |line, _| {
        if rule.is_blank(line) {
            return Ok(());
        }
        // Cut at the last tab, because a key of several fields contains tabs itself.
        let Some((key, number)) = line.trim_end_with(|last| last == ' ' || last == '\t').rsplit_once_str("\t") else {
            let remedy = match rule.csv_separator(line) {
                Some(_) => "save the table with tabs, not commas or semicolons",
                None => "complete it, or remove it if it is a title",
            };
            return Err(Error::data(format!("{} is not a key, a tab and a partition; {remedy}", quote(line))));
        };
        let partition = number.trim_ascii().to_str().ok().and_then(|digits| digits.parse().ok()).ok_or_else(|| {
            Error::data(format!(
                "{} is not a partition, which is a whole number from 0; a table has no header row",
                quote(number)
            ))
        })?;
        Table::check_partition(partition, partitions)?;
        table.insert(key, partition)
    })?;
    Ok(table)
}

/// Adds the lines of a text file, or the keys of a SequenceFile, to `points`. They must ascend in the order that
/// `points` has.
pub(crate) fn read_split_points(input: Input, mut points: SplitPoints) -> Result<SplitPoints> {
    for_each_record(input, Needs::KEYS, |line, key| match key {
        None if line.is_empty() => Ok(()),
        None => points.push(line),
        Some(TypedValue::String(key)) => points.push(key),
        Some(_) => Err(Error::data("split points in a SequenceFile must be of the class Text or BytesWritable")),
    })?;
    Ok(points)
}

/// Like [`read_split_points`], but accepts only a SequenceFile, as `TotalOrderPartitioner` does.
pub(crate) fn read_hadoop_split_points(Input { name, open, .. }: Input, points: SplitPoints) -> Result<SplitPoints> {
    let mut input = Input::from_reader(&name, std::io::empty());
    input.open = Box::new(move |plan, cancellation| match open(plan, cancellation)? {
        Content::Stream(reader) => {
            sequence_file::open(&name, Lookahead::new(reader), plan).map_err(|error| read_error(&name, error))
        }
        chunks => Ok(chunks),
    });
    read_split_points(input, points)
}

/// Joins lines into the contents of a table or split-point file. If they start with the bytes of a byte-order mark, a
/// blank line goes first, so that the reader does not strip them.
pub(crate) fn to_file(lines: impl Iterator<Item = Vec<u8>>) -> Result<Vec<u8>> {
    let mut count = 0;
    let mut file: Vec<u8> = lines.inspect(|_| count += 1).flat_map(|line| line.into_iter().chain([b'\n'])).collect();
    if byte_order_mark::starts(&file) {
        file.insert(0, b'\n');
    }
    if count >= MAX_ENTRIES || file.len() > MAX_BYTES { Err(too_large()) } else { Ok(file) }
}

/// Calls `each` with every line. For a SequenceFile, it also passes the typed key.
fn for_each_record(
    input: Input,
    needs: Needs,
    mut each: impl FnMut(&[u8], Option<TypedValue>) -> Result<()>,
) -> Result<()> {
    let mut bytes = 0;
    Source::new(vec![input], SourceOptions::default(), &Silent).read(needs).serial(|batch, position, _| {
        let stored = batch.key_columns().find_map(|cells| Some(TypedCells { cells, kind: cells.native? }));
        batch.lines.iter().enumerate().try_for_each(|(index, line)| {
            bytes += line.len() + 1;
            let result = if position.records + index as u64 >= MAX_ENTRIES || bytes > MAX_BYTES {
                Err(too_large())
            } else {
                stored.map(|keys| keys.value(index)).transpose().and_then(|key| each(line.bytes(), key))
            };
            result.map_err(|error| error.at_record(index))
        })
    })
}

fn too_large() -> Error {
    let lines = grouped(MAX_ENTRIES);
    let bytes = size(MAX_BYTES);
    Error::data(format!("a table or split-point file may have at most {lines} lines and {bytes}; list fewer keys"))
}

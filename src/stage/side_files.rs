//! Table and split-point files. Users store them, so their formats are fixed.

use std::io::Read;

use bstr::ByteSlice;

use crate::error::show::{grouped, quote, size};
use crate::error::{Error, Result};
use crate::format::{Input, SourceOptions};
use crate::io::{Silent, byte_order_mark};
use crate::partition::{SplitPoints, Table};
use crate::pipeline::Pipeline;
use crate::record::KeyRule;

/// Both are held in memory by every task.
const MAX_ENTRIES: u64 = 10_000_000;
const MAX_BYTES: usize = 256 << 20;

impl Table {
    /// Reads lines of a key, a tab and a partition. Blank lines are passed over.
    ///
    /// # Errors
    /// If reading fails, a line has another form, or a key has two partitions.
    pub fn read(reader: impl Read + Send) -> Result<Self> {
        read_table(Input::from_reader("table", reader), u32::MAX)
    }
}

impl SplitPoints {
    /// Reads one key a line. Empty lines are passed over.
    ///
    /// # Errors
    /// If reading fails, or the keys are not in strictly increasing order.
    pub fn read(reader: impl Read + Send) -> Result<Self> {
        read_split_points(Input::from_reader("split points", reader), Self::default())
    }
}

pub(crate) fn read_table(input: Input, partitions: u32) -> Result<Table> {
    let (mut table, rule) = (Table::default(), KeyRule::default());
    for_each_line(input, |line| {
        if rule.is_blank(line) {
            return Ok(());
        }
        // The last tab, because a key of several fields holds tabs itself.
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

/// Adds them to `points`, which knows their order.
pub(crate) fn read_split_points(input: Input, mut points: SplitPoints) -> Result<SplitPoints> {
    for_each_line(input, |line| if line.is_empty() { Ok(()) } else { points.push(line) })?;
    Ok(points)
}

/// Reads the SequenceFile that `TotalOrderPartitioner` itself reads.
pub(crate) fn read_hadoop_split_points(
    Input { name, open, .. }: Input,
    mut points: SplitPoints,
) -> Result<SplitPoints> {
    use crate::format::Content;
    use crate::io::{Cancellation, Lookahead, read_error};

    let mut bytes = 0;
    let push = |key: &[u8]| {
        bytes += key.len() + 1;
        if bytes > MAX_BYTES { Err(too_large()) } else { points.push(key) }
    };
    if let Content::Stream(reader) = open(&SourceOptions::default(), &Cancellation::default())? {
        let read = crate::format::binary::sequence_file::read_keys(Lookahead::new(reader), MAX_BYTES, push);
        read.map_err(|error| read_error(&name, error))?;
    }
    Ok(points)
}

/// Lines as a file that reads back the same, even if the first starts like a byte-order mark.
pub(crate) fn to_file(lines: impl Iterator<Item = Vec<u8>>) -> Result<Vec<u8>> {
    let mut count = 0;
    let mut file: Vec<u8> = lines.inspect(|_| count += 1).flat_map(|line| line.into_iter().chain([b'\n'])).collect();
    if byte_order_mark::starts(&file) {
        file.insert(0, b'\n');
    }
    if count >= MAX_ENTRIES || file.len() > MAX_BYTES { Err(too_large()) } else { Ok(file) }
}

fn for_each_line(input: Input, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut bytes = 0;
    Pipeline::new(vec![input], SourceOptions::default(), &Silent).serial(|batch, position, _| {
        batch.lines.iter().enumerate().try_for_each(|(index, line)| {
            bytes += line.len() + 1;
            let result = if position.records + index as u64 >= MAX_ENTRIES || bytes > MAX_BYTES {
                Err(too_large())
            } else {
                each(line.bytes())
            };
            result.map_err(|error| error.at_record(index))
        })
    })
}

fn too_large() -> Error {
    let (lines, bytes) = (grouped(MAX_ENTRIES), size(MAX_BYTES));
    Error::data(format!("a table or split-point file may have at most {lines} lines and {bytes}; list fewer keys"))
}

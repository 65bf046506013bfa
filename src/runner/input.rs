//! Hadoop's input formats: how files are cut into splits, and a split into records.

use std::io::{self, BufReader};
use std::path::Path;

use super::lines::OffsetLines;
use super::paths::JobFile;
use super::sequence_input::{self, Sequence};
use super::split::Split;
use crate::error::show::{counted, grouped, path_name};
use crate::error::{Error, Result};
use crate::format::binary::Writable;
use crate::io::{Codec, read_error};
use crate::java::unicode;
use crate::job::property::*;
use crate::job::settings::{Framing, Settings};
use crate::task::boosted::adapter::BlockKind;
use crate::task::class::{Classes, hold_long, value_of, write_for_command};
use crate::task::refusal::{only_in_hadoop, unknown_class};
use crate::task::stream::{Emit, InputWriter};
use crate::task::text_format::BYTE_ORDER_MARK;

/// The last split of a file may be this much longer than the others.
const SLOP: f64 = 1.1;
const LINES: Classes = Classes { key: Writable::Long, value: Writable::Text };

#[derive(Clone, Copy, Eq, PartialEq)]
enum Kind {
    /// The key is the line's offset.
    Text,
    /// The key ends at this byte.
    KeyValue(u8),
    /// As `Text`, with this many lines in each split.
    NLine(u64),
    /// The Java adapter's format, which `boost` names. Here each line is a block of its own.
    Blocks,
    Sequence(Sequence),
    /// Each file is a SequenceFile or text, as its first bytes say. Lines are handed on in the same form as records.
    Auto(Sequence),
}

#[derive(Clone)]
pub(super) struct InputFormat {
    kind: Kind,
    /// Whether a mapper is given no keys, unless the job asks for them.
    pub drops_keys: bool,
    /// Where a map reads several files, the size at which it takes no more.
    combined_size: Option<u64>,
    smallest_split: u64,
    block_size: u64,
    /// What ends a record, if not a line end.
    delimiter: Option<Vec<u8>>,
    /// Lines of this size or more, with their end, are dropped.
    too_long: u64,
}

impl InputFormat {
    /// `command` is the framing of the mapper's stdin, if the mapper is a command.
    pub fn new(settings: &Settings, command: Option<Framing>, files: &[JobFile]) -> Result<Self> {
        let class = settings.word(INPUT_FORMAT).unwrap_or_default();
        let name = class.strip_prefix("org.apache.hadoop.mapred.");
        let sequence = || command.map_or_else(|| Sequence::objects(files), |framing| Ok(Sequence::ForCommand(framing)));
        let kind = match name {
            Some("TextInputFormat" | "lib.CombineTextInputFormat") => Kind::Text,
            Some("KeyValueTextInputFormat") => {
                // Java keeps the low byte of the first character.
                let first = unicode::decode(&settings.separator(KEY_VALUE_SEPARATOR)).encode_utf16().next();
                Kind::KeyValue(first.map_or(b'\t', |unit| unit as u8))
            }
            Some("lib.NLineInputFormat") => Kind::NLine(settings.number_or_default(LINES_PER_MAP)?),
            Some("SequenceFileInputFormat" | "lib.CombineSequenceFileInputFormat") => Kind::Sequence(sequence()?),
            Some("SequenceFileAsTextInputFormat") => Kind::Sequence(Sequence::AsText),
            Some("SequenceFileAsBinaryInputFormat") => Kind::Sequence(Sequence::AsBinary),
            _ if class == BLOCK_INPUT_FORMAT => Kind::Blocks,
            _ if class == AUTO_FORMAT => Kind::Auto(match files.first() {
                Some(first) if command.is_none() && !Sequence::is_in(Split::whole(first))? => Sequence::Objects(LINES),
                _ => sequence()?,
            }),
            _ => return Err(unknown_class("input format", &class)),
        };
        let smallest_split = if let Kind::Sequence(_) = kind { sequence_input::SMALLEST_SPLIT } else { 1 };
        let most = || settings.number(MAX_SPLIT_SIZE);
        let combined_size = name.is_some_and(|name| name.starts_with("lib.Combine")).then(most).transpose()?;
        Ok(Self {
            kind,
            drops_keys: name == Some("TextInputFormat"),
            combined_size: combined_size.map(|most| most.filter(|&most| most > 0).unwrap_or(u64::MAX)),
            smallest_split: settings.number(MIN_SPLIT_SIZE)?.unwrap_or(1).max(smallest_split),
            block_size: settings.number_or_default(LOCAL_BLOCK_SIZE)?,
            delimiter: settings
                .get(RECORD_DELIMITER)
                .filter(|_| matches!(kind, Kind::Text | Kind::Blocks | Kind::Auto(_))),
            too_long: settings.number(MAX_LINE_LENGTH)?.unwrap_or(u64::MAX),
        })
    }

    pub fn with_block_size(&self, block_size: u64) -> Self {
        Self { block_size, ..self.clone() }
    }

    /// The classes of the records that it emits.
    pub fn classes(&self) -> Classes {
        match self.kind {
            Kind::Text | Kind::NLine(_) => LINES,
            Kind::KeyValue(_) => Classes::TEXT,
            Kind::Blocks => Classes { key: Writable::Bytes, value: Writable::Bytes },
            Kind::Sequence(form) | Kind::Auto(form) => form.classes(),
        }
    }

    /// What each map reads, in the order of the input. If `wanted` is given, it takes a file's size and returns the
    /// size of its splits, in place of the block size. The job's smallest split size still holds.
    pub fn splits<'a>(&self, files: &'a [JobFile], wanted: Option<&dyn Fn(u64) -> u64>) -> Result<Vec<Vec<Split<'a>>>> {
        let mut splits = Vec::new();
        let combined_size = self.combined_size.filter(|_| wanted.is_none());
        for whole @ Split { path, len, .. } in files.iter().map(Split::whole) {
            let is_whole = Codec::of_path(path).is_some() && !matches!(self.kind, Kind::Sequence(_));
            if let Kind::NLine(lines) = self.kind {
                if is_whole {
                    let name = path_name(path);
                    return Err(Error::usage(format!(
                        "NLineInputFormat cannot count the lines of {name}; decompress it"
                    )));
                }
                split_by_lines(whole, lines, &mut splits).map_err(|error| read_error(&path_name(path), error))?;
                continue;
            }
            let size = wanted.map_or(self.block_size, |wanted| wanted(len)).max(self.smallest_split);
            let mut start = 0;
            loop {
                let left = len - start;
                let taken = match combined_size {
                    _ if is_whole => left,
                    Some(most) if left > most => most.min(left / 2),
                    None if left as f64 / size as f64 > SLOP => size,
                    _ => left,
                };
                splits.push(Split { start, len: taken, ..whole });
                start += taken;
                if start == len {
                    break;
                }
            }
        }
        Ok(match combined_size {
            Some(most) => combine(splits, most),
            None => splits.into_iter().map(|split| vec![split]).collect(),
        })
    }

    /// Whether a command that gets its stdin from `writer` gets exactly what [`Split::write_lines`] writes.
    pub fn gives_just_lines(&self, writer: &InputWriter) -> bool {
        let reads_all_lines = self.kind == Kind::Text && self.delimiter.is_none() && self.too_long == u64::MAX;
        reads_all_lines && writer.framing == Framing::Text && writer.drops_keys
    }

    /// Emits each record of a split.
    pub fn read(&self, split: Split, emit: &mut Emit) -> Result<()> {
        match self.kind {
            Kind::Sequence(form) => form.read(split, emit),
            Kind::Auto(form) if Sequence::is_in(split)? => form.read(split, emit),
            Kind::Auto(Sequence::ForCommand(framing)) => {
                let mut record = Vec::new();
                self.read_lines(split, &mut |offset, line| {
                    record.clear();
                    write_for_command(framing, LINES.key, value_of(LINES.key, offset), &mut record);
                    let key_end = record.len();
                    write_for_command(framing, LINES.value, value_of(LINES.value, line), &mut record);
                    emit(&record[..key_end], &record[key_end..])
                })
            }
            Kind::Auto(form) if form.classes() != LINES => Err(only_in_hadoop(format!(
                "{} is text, unlike the first input, and no command maps it",
                path_name(split.path)
            ))),
            _ => self.read_lines(split, emit),
        }
    }

    /// Words for what a map reads. Unless it `counts_lines`, this reads no file.
    pub fn describe(&self, splits: &[Split], counts_lines: bool) -> String {
        let one = |split @ Split { path, start, len, size }| {
            let lines = counts_lines.then(|| Some((self.first_line(split)?, split.count_lines()?))).flatten();
            let part = match lines {
                Some((first, 1)) => format!("line {} of ", grouped(first)),
                Some((first, count @ 2..)) => format!("lines {} to {} of ", grouped(first), grouped(first + count - 1)),
                _ if len < size => format!("bytes {} to {} of ", grouped(start), grouped(start + len)),
                _ => String::new(),
            };
            part + &path_name(path)
        };
        match *splits {
            [] => String::new(),
            [only] => one(only),
            [first, last] => format!("{} and {}", one(first), one(last)),
            [first, .., last] => {
                format!("{}, from {} to {}", counted(splits.len() as u64, "piece"), one(first), one(last))
            }
        }
    }

    /// Finds the file and the number of a line that a mapper was `given`, after at least `before` other lines.
    pub fn locate<'a>(&self, splits: &[Split<'a>], mut before: u64, given: &[u8]) -> Option<(&'a Path, u64)> {
        let with_every_line = Self { too_long: u64::MAX, ..self.clone() };
        splits.iter().find_map(|&split| {
            let mut number = self.first_line(split)?;
            let mut found = None;
            let read = with_every_line.read_lines(split, &mut |_, line| {
                found = found.or((before == 0 && given.ends_with(line)).then_some(number));
                number += 1;
                before = before.saturating_sub(1);
                Ok(())
            });
            Some((split.path, read.ok().and(found)?))
        })
    }

    /// The number of a split's first line in its file. None unless the file is read as lines.
    fn first_line(&self, split: Split) -> Option<u64> {
        match self.kind {
            Kind::Sequence(_) => None,
            Kind::Auto(_) if Sequence::is_in(split).ok()? => None,
            _ if self.delimiter.is_some() => None,
            _ if split.start == 0 => Some(1),
            _ => Some(Split { start: 0, len: split.start, ..split }.count_lines()? + 1),
        }
    }

    fn read_lines(&self, split: Split, emit: &mut Emit) -> Result<()> {
        let failed = |error| read_error(&path_name(split.path), error);
        // The next split cannot see a delimiter that begins in this one.
        let delimiter_len = self.delimiter.as_ref().map_or(1, Vec::len) as u64;
        let end = if split.codec().is_some() { u64::MAX } else { split.start + split.len + delimiter_len };
        let reader = BufReader::with_capacity(64 << 10, split.decompressed(split.start).map_err(failed)?);
        let mut lines = OffsetLines::new(reader, self.delimiter.as_deref(), split.start);
        if split.start > 0 {
            lines.advance().map_err(failed)?;
        }
        loop {
            let offset = lines.offset;
            if offset >= end || !lines.advance().map_err(failed)? {
                return Ok(());
            }
            let mut line = &lines.line[..];
            let mut size = lines.offset - offset;
            if offset == 0 && line.starts_with(BYTE_ORDER_MARK) {
                line = &line[BYTE_ORDER_MARK.len()..];
                size -= BYTE_ORDER_MARK.len() as u64;
            }
            match self.kind {
                _ if size == 0 || size >= self.too_long => {}
                Kind::KeyValue(separator) => match memchr::memchr(separator, line) {
                    Some(at) => emit(&line[..at], &line[at + 1..])?,
                    None => emit(line, &[])?,
                },
                Kind::Blocks => emit(&[BlockKind::Line as u8], line)?,
                _ => emit(&hold_long(offset as i64), line)?,
            }
        }
    }
}

/// Gives each map splits until it has `most` bytes or more, as `CombineFileInputFormat` does.
/// Empty files go to a last map, with whatever is left.
fn combine(splits: Vec<Split>, most: u64) -> Vec<Vec<Split>> {
    let mut maps = Vec::new();
    let mut rest = Vec::new();
    let mut size = 0;
    let mut first_open = 0;
    for split in splits {
        size += split.len;
        rest.push(split);
        if size >= most {
            maps.push(rest.extract_if(first_open.., |split| split.len > 0).collect());
            first_open = rest.len();
            size = 0;
        }
    }
    maps.extend(Some(rest).filter(|rest| !rest.is_empty()));
    maps
}

fn split_by_lines<'a>(whole: Split<'a>, per_split: u64, splits: &mut Vec<Split<'a>>) -> io::Result<()> {
    let mut lines = OffsetLines::new(BufReader::new(whole.open(0)?), None, 0);
    loop {
        let first = lines.offset;
        let mut count = 0;
        while (count < per_split || per_split == 0) && lines.advance()? {
            count += 1;
        }
        if count == 0 {
            return Ok(());
        }
        // A split starts on the last byte before its first line, and ends just before the next split's first line.
        let start = first.saturating_sub(1);
        splits.push(Split { start, len: lines.offset - 1 - start, ..whole });
    }
}

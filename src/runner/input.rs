//! Hadoop's input formats: how files are cut into splits, and a split into records.

use std::fs::File;
use std::io::{self, BufReader, Seek, SeekFrom};
use std::path::Path;

use bstr::ByteSlice;

use super::lines::OffsetLines;
use super::paths::JobFile;
use super::sequence_input::{self, Sequence};
use crate::error::show::{counted, grouped, path_name};
use crate::error::{Error, Result};
use crate::format::binary::Writable;
use crate::io::{Codec, Lookahead, Reader, WholeFile, read_error};
use crate::java::unicode;
use crate::job::property::{AUTO_FORMAT, INPUT_FORMAT, KEY_VALUE_SEPARATOR, LEAST_SPLIT};
use crate::job::settings::{Framing, Settings};
use crate::task::class::{Classes, hold_long, value_of, write_for_command};
use crate::task::refusal::{only_in_hadoop, unknown_class};
use crate::task::stream::{Emit, LONGEST_LINE};

const LOCAL_BLOCK_SIZE: u64 = 32 << 20;
/// The last split of a file may be this much longer than the others.
const SLOP: f64 = 1.1;
const LINES: Classes = Classes { key: Writable::Long, value: Writable::Text };
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Copy, Eq, PartialEq)]
enum Kind {
    /// The key is the line's offset.
    Text,
    /// The key ends at this byte.
    KeyValue(u8),
    /// As text, with so many lines in each split.
    NLine(u64),
    Sequence(Sequence),
    /// A SequenceFile or text, as each file starts. Lines go on in the same form as records.
    Auto(Sequence),
}

#[derive(Clone)]
pub(super) struct InputFormat {
    kind: Kind,
    /// Whether a mapper is given no keys, unless the job asks for them.
    pub drops_keys: bool,
    /// Where a map reads several files, the size at which it takes no more.
    combined_size: Option<u64>,
    least_split: u64,
    block_size: u64,
    /// In place of line ends.
    delimiter: Option<Vec<u8>>,
    /// Lines of this size, with their end, are dropped.
    too_long: u64,
    /// Whether the mapper is given just the lines, so that many may pass for one record.
    pub may_join_lines: bool,
}

/// A stretch of a file: the lines that begin after `start`, up to and at `start + len`.
#[derive(Clone, Copy)]
pub(super) struct Split<'a> {
    pub path: &'a Path,
    pub start: u64,
    pub len: u64,
    /// Of the whole file, when the job began.
    size: u64,
}

impl<'a> Split<'a> {
    pub fn whole(file: &'a JobFile) -> Self {
        Self { path: &file.path, start: 0, len: file.len, size: file.len }
    }

    pub fn open(self, at: u64) -> io::Result<WholeFile> {
        let mut file = File::open(self.path)?;
        file.seek(SeekFrom::Start(at))?;
        Ok(WholeFile { file, size: self.size })
    }
}

impl InputFormat {
    /// `command` is how the mapper reads, if it is a command.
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
            Some("lib.NLineInputFormat") => {
                Kind::NLine(settings.number("mapreduce.input.lineinputformat.linespermap")?.unwrap_or(1))
            }
            Some("SequenceFileInputFormat" | "lib.CombineSequenceFileInputFormat") => Kind::Sequence(sequence()?),
            Some("SequenceFileAsTextInputFormat") => Kind::Sequence(Sequence::AsText),
            Some("SequenceFileAsBinaryInputFormat") => Kind::Sequence(Sequence::AsBinary),
            _ if class == AUTO_FORMAT => Kind::Auto(match files.first() {
                Some(first) if command.is_none() && !Sequence::is_in(Split::whole(first))? => Sequence::Objects(LINES),
                _ => sequence()?,
            }),
            _ => return Err(unknown_class("input format", &class)),
        };
        let least_split = if let Kind::Sequence(_) = kind { sequence_input::LEAST_SPLIT } else { 1 };
        let most = || settings.number("mapreduce.input.fileinputformat.split.maxsize");
        let combined_size = name.is_some_and(|name| name.starts_with("lib.Combine")).then(most).transpose()?;
        Ok(Self {
            kind,
            drops_keys: name == Some("TextInputFormat"),
            combined_size: combined_size.map(|most| most.filter(|&most| most > 0).unwrap_or(u64::MAX)),
            least_split: settings.number(LEAST_SPLIT)?.unwrap_or(1).max(least_split),
            block_size: settings.number("fs.local.block.size")?.unwrap_or(LOCAL_BLOCK_SIZE),
            delimiter: settings
                .get("textinputformat.record.delimiter")
                .filter(|_| matches!(kind, Kind::Text | Kind::Auto(_))),
            too_long: settings.number("mapreduce.input.linerecordreader.line.maxlength")?.unwrap_or(u64::MAX),
            may_join_lines: false,
        })
    }

    pub fn classes(&self) -> Classes {
        match self.kind {
            Kind::Text | Kind::NLine(_) => LINES,
            Kind::KeyValue(_) => Classes::TEXT,
            Kind::Sequence(form) | Kind::Auto(form) => form.classes(),
        }
    }

    /// What each map reads, in the order of the input. `wanted` gives each file's split size
    /// in place of the block size, within what the job allows.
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
            let size = wanted.map_or(self.block_size, |wanted| wanted(len)).max(self.least_split);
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

    /// Gives how many more records there were than calls of `emit`.
    pub fn read(&self, split: Split, emit: &mut Emit) -> Result<u64> {
        match self.kind {
            Kind::Sequence(form) => form.read(split, emit).map(|()| 0),
            Kind::Auto(form) if Sequence::is_in(split)? => form.read(split, emit).map(|()| 0),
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

    /// For a message. Unless it `counts_lines`, it reads nothing.
    pub fn describe(&self, splits: &[Split], counts_lines: bool) -> String {
        let one = |split @ Split { path, start, len, size }| {
            let lines = counts_lines.then(|| Some((self.first_line(split)?, self.plain().count(split)?))).flatten();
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

    /// The file and the number of the line that a mapper was given as `given`, after at least so many others.
    pub fn locate<'a>(&self, splits: &[Split<'a>], mut before: u64, given: &[u8]) -> Option<(&'a Path, u64)> {
        splits.iter().find_map(|&split| {
            let mut number = self.first_line(split)?;
            let mut found = None;
            let read = self.plain().read_lines(split, &mut |_, lines| {
                for line in lines.split_str("\n") {
                    found = found.or((before == 0 && given.ends_with(line)).then_some(number));
                    (number, before) = (number + 1, before.saturating_sub(1));
                }
                Ok(())
            });
            Some((split.path, read.ok().and(found)?))
        })
    }

    /// The format with no line left out.
    fn plain(&self) -> Self {
        Self { too_long: u64::MAX, may_join_lines: true, ..self.clone() }
    }

    /// None unless the file is read as lines.
    fn first_line(&self, split: Split) -> Option<u64> {
        match self.kind {
            Kind::Sequence(_) => None,
            Kind::Auto(_) if Sequence::is_in(split).ok()? => None,
            _ if self.delimiter.is_some() => None,
            _ if split.start == 0 => Some(1),
            _ => Some(self.plain().count(Split { start: 0, len: split.start, ..split })? + 1),
        }
    }

    fn count(&self, split: Split) -> Option<u64> {
        let mut calls = 0;
        let joined = self
            .read_lines(split, &mut |_, _| {
                calls += 1;
                Ok(())
            })
            .ok()?;
        Some(calls + joined)
    }

    fn read_lines(&self, split: Split, emit: &mut Emit) -> Result<u64> {
        let failed = |error| read_error(&path_name(split.path), error);
        let file = split.open(split.start).map_err(failed)?;
        // Of all codecs, only Hadoop's bzip2 takes an empty file.
        let codec = Codec::of_path(split.path).filter(|&codec| codec != Codec::Bzip2 || split.size > 0);
        let (reader, end): (Reader, _) = match codec {
            Some(codec) => (codec.reader(Lookahead::new(Box::new(file)), LONGEST_LINE).map_err(failed)?, u64::MAX),
            // The next split cannot see a delimiter that begins in this one.
            None => (Box::new(file), split.start + split.len + self.delimiter.as_ref().map_or(1, Vec::len) as u64),
        };
        let mut lines =
            OffsetLines::new(BufReader::with_capacity(64 << 10, reader), self.delimiter.as_deref(), split.start);
        if split.start > 0 {
            lines.advance().map_err(failed)?;
        }
        let joins =
            self.may_join_lines && self.kind == Kind::Text && self.delimiter.is_none() && self.too_long == u64::MAX;
        let mut joined = 0;
        loop {
            let offset = lines.offset;
            let emit_all = |text: &[u8]| {
                joined += memchr::memchr_iter(b'\n', text).count() as u64;
                emit(&hold_long(offset as i64), text)
            };
            // The first line may start with a byte-order mark.
            if joins
                && (1..end).contains(&offset)
                && let Some(emitted) = lines.pass_on(end - offset, emit_all).map_err(failed)?
            {
                emitted?;
                continue;
            }
            if offset >= end || !lines.advance().map_err(failed)? {
                return Ok(joined);
            }
            let mut line = &lines.line[..];
            let mut size = lines.offset - offset;
            if offset == 0 && line.starts_with(BYTE_ORDER_MARK) {
                (line, size) = (&line[BYTE_ORDER_MARK.len()..], size - BYTE_ORDER_MARK.len() as u64);
            }
            match self.kind {
                _ if size == 0 || size >= self.too_long => {}
                Kind::KeyValue(separator) => match memchr::memchr(separator, line) {
                    Some(at) => emit(&line[..at], &line[at + 1..])?,
                    None => emit(line, &[])?,
                },
                _ => emit(&hold_long(offset as i64), line)?,
            }
        }
    }
}

/// Gives each map splits until it has the `most` bytes or more. Empty files go to a last map, with whatever is left.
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
            (first_open, size) = (rest.len(), 0);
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
        // A split starts in the end of the line before its first, and stops short of the next.
        let start = first.saturating_sub(1);
        splits.push(Split { start, len: lines.offset - 1 - start, ..whole });
    }
}

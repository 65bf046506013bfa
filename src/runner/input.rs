//! Hadoop's input formats: how files are cut into splits, and a split into records.

use std::fs::File;
use std::io::{BufReader, Seek, SeekFrom};
use std::path::Path;

use super::lines::Lines;
use super::paths::InputFile;
use super::sequence_input::{self, Sequence};
use crate::error::show::path_name;
use crate::error::{Error, Result};
use crate::format::binary::Writable;
use crate::io::{Codec, Lookahead, Reader, read_error};
use crate::job::property::{INPUT_FORMAT, LEAST_SPLIT};
use crate::job::settings::{Framing, Settings};
use crate::task::class::{Classes, hold_long};
use crate::task::refusal::unknown_class;
use crate::task::stream::{Emit, LONGEST_LINE};

const LOCAL_BLOCK_SIZE: u64 = 32 << 20;
/// The last split of a file may be this much longer than the others.
const SLOP: f64 = 1.1;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Kind {
    /// The key is the line's offset.
    Text,
    /// The key ends at this byte.
    KeyValue(u8),
    /// As text, with so many lines in each split.
    NLine(u64),
    Sequence(Sequence),
}

pub(super) struct InputFormat {
    pub kind: Kind,
    least_split: u64,
    block_size: u64,
    /// In place of line ends.
    delimiter: Option<Vec<u8>>,
    /// Lines of this size, with their end, are dropped.
    too_long: u64,
    /// Whether the mapper is given just the lines, so that many may pass for one record.
    pub may_join_lines: bool,
}

/// A map's share of the input: the lines that begin after `start`, up to and at `start + len`.
#[derive(Clone, Copy)]
pub(super) struct Split<'a> {
    pub path: &'a Path,
    pub start: u64,
    pub len: u64,
}

impl InputFormat {
    /// `command` is how the mapper reads, if it is a command.
    pub fn new(settings: &Settings, command: Option<Framing>, files: &[InputFile]) -> Result<Self> {
        let class = settings.word(INPUT_FORMAT).unwrap_or_default();
        let kind = match class.strip_prefix("org.apache.hadoop.mapred.") {
            Some("TextInputFormat") => Kind::Text,
            Some("KeyValueTextInputFormat") => {
                Kind::KeyValue(settings.separator("mapreduce.input.keyvaluelinerecordreader.key.value.separator")[0])
            }
            Some("lib.NLineInputFormat") => {
                Kind::NLine(settings.number("mapreduce.input.lineinputformat.linespermap")?.unwrap_or(1))
            }
            Some("SequenceFileInputFormat") => Kind::Sequence(match command {
                Some(framing) => Sequence::ForCommand(framing),
                None => Sequence::objects(files)?,
            }),
            Some("SequenceFileAsTextInputFormat") => Kind::Sequence(Sequence::AsText),
            Some("SequenceFileAsBinaryInputFormat") => Kind::Sequence(Sequence::AsBinary),
            _ => return Err(unknown_class("input format", &class)),
        };
        let least_split = if let Kind::Sequence(_) = kind { sequence_input::LEAST_SPLIT } else { 1 };
        Ok(Self {
            kind,
            least_split: settings.number(LEAST_SPLIT)?.unwrap_or(1).max(least_split),
            block_size: settings.number("fs.local.block.size")?.unwrap_or(LOCAL_BLOCK_SIZE),
            delimiter: settings.get("textinputformat.record.delimiter").filter(|_| kind == Kind::Text),
            too_long: settings.number("mapreduce.input.linerecordreader.line.maxlength")?.unwrap_or(u64::MAX),
            may_join_lines: false,
        })
    }

    pub fn classes(&self) -> Classes {
        match self.kind {
            Kind::Text | Kind::NLine(_) => Classes { key: Writable::Long, value: Writable::Text },
            Kind::KeyValue(_) => Classes::TEXT,
            Kind::Sequence(form) => form.classes(),
        }
    }

    /// In the order of the input. `wanted` gives each file's split size
    /// in place of the block size, within what the job allows.
    pub fn splits<'a>(&self, files: &'a [InputFile], wanted: Option<&dyn Fn(u64) -> u64>) -> Result<Vec<Split<'a>>> {
        let mut splits = Vec::new();
        for &InputFile { ref path, len } in files {
            let is_whole = Codec::of_path(path).is_some() && !matches!(self.kind, Kind::Sequence(_));
            if let Kind::NLine(lines) = self.kind {
                if is_whole {
                    let name = path_name(path);
                    return Err(Error::usage(format!(
                        "NLineInputFormat cannot count the lines of {name}; decompress it"
                    )));
                }
                split_by_lines(path, lines, &mut splits).map_err(|error| read_error(&path_name(path), error))?;
                continue;
            }
            let size = wanted.map_or(self.block_size, |wanted| wanted(len)).max(self.least_split);
            let mut start = 0;
            while !is_whole && (len - start) as f64 / size as f64 > SLOP {
                splits.push(Split { path, start, len: size });
                start += size;
            }
            splits.push(Split { path, start, len: len - start });
        }
        Ok(splits)
    }

    /// Gives how many more records there were than calls of `emit`.
    pub fn read(&self, split: Split, emit: &mut Emit) -> Result<u64> {
        if let Kind::Sequence(form) = self.kind {
            return form.read(split.path, split.start..split.start + split.len, emit).map(|()| 0);
        }
        let failed = |error| read_error(&path_name(split.path), error);
        let mut file = File::open(split.path).map_err(failed)?;
        file.seek(SeekFrom::Start(split.start)).map_err(failed)?;
        let (reader, end): (Reader, _) = match Codec::of_path(split.path) {
            Some(codec) => (codec.reader(Lookahead::new(Box::new(file)), LONGEST_LINE).map_err(failed)?, u64::MAX),
            // The next split cannot see a delimiter that begins in this one.
            None => (Box::new(file), split.start + split.len + self.delimiter.as_ref().map_or(1, Vec::len) as u64),
        };
        let mut lines = Lines::new(BufReader::with_capacity(64 << 10, reader), self.delimiter.as_deref(), split.start);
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

fn split_by_lines<'a>(path: &'a Path, per_split: u64, splits: &mut Vec<Split<'a>>) -> std::io::Result<()> {
    let mut lines = Lines::new(BufReader::new(File::open(path)?), None, 0);
    loop {
        let (first, mut count) = (lines.offset, 0);
        while (count < per_split || per_split == 0) && lines.advance()? {
            count += 1;
        }
        if count == 0 {
            return Ok(());
        }
        // A split starts in the end of the line before its first, and stops short of the next.
        let start = first.saturating_sub(1);
        splits.push(Split { path, start, len: lines.offset - 1 - start });
    }
}

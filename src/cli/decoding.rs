//! Chooses how to decode a file, by its name, its first bytes and the options.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::console::Console;
use crate::error::cause::{FileFault, JobFault};
use crate::error::{Error, Result};
#[cfg(feature = "parquet")]
use crate::format::binary::parquet;
use crate::format::binary::{Framing, sequence_file};
use crate::format::{Content, Format, ReadPlan, SourceOptions};
use crate::io::detect::{Contents, Detector};
use crate::io::{Codec, Lookahead, Reader, carried};
use crate::job::Task;
use crate::job::property::{COMBINER, STREAMS};

/// Reads the name of a codec.
pub(super) fn codec() -> impl TypedValueParser<Value = Codec> {
    let value = |codec: Codec| {
        let aliases: &[_] = match codec {
            Codec::Gzip => &["gzip"],
            Codec::Bzip2 => &["bzip2"],
            Codec::Zstd => &["zstd"],
            Codec::Deflate => &["zlib"],
            Codec::Snappy | Codec::Lz4 => &[],
        };
        PossibleValue::new(codec.extension()).aliases(aliases)
    };
    PossibleValuesParser::new(Codec::ALL.map(value))
        .try_map(move |name| Codec::ALL.into_iter().find(|&codec| value(codec).matches(&name, true)).ok_or("no codec"))
}

/// Reads the value of `--io`.
pub(super) fn framing() -> impl TypedValueParser<Value = Option<Framing>> {
    PossibleValuesParser::new(["text", "rawbytes", "typedbytes"]).map(Framing::named)
}

/// The binary format that a task's commands read and write, or None for text. All their streams must agree.
pub(super) fn task_framing(task: Task) -> Result<Option<Framing>> {
    let binary = |stream: &str| Framing::named(task.word(stream)?);
    // A map task may be running the combiner, which uses the reducer's streams.
    let has_combiner = task.get(COMBINER).is_some();
    let streams = &STREAMS[if task.is_reduce() { 2..4 } else { 0..if has_combiner { 4 } else { 2 } }];
    let Some(other) = streams.iter().find(|stream| binary(stream) != binary(streams[0])) else {
        return Ok(binary(streams[0]));
    };
    let [first, second] = [streams[0], other].map(|stream| binary(stream).map_or("text", Framing::name));
    Err(Error::usage(format!(
        "the job's {} is {first}, but its {other} is {second}; say with --io what this command reads and writes",
        streams[0]
    )))
}

/// How many of a file's first bytes are enough to tell its format.
pub(super) const TELLING_BYTES: u64 = 8 << 10;

/// Whether a file with these first bytes needs no decoding, so that Hadoop's `TextInputFormat` reads what we read.
pub(super) fn is_plain_text(path: &Path, start: &[u8], options: &SourceOptions) -> bool {
    let detector = Detector { path, codec: None, limit: options.max_line, is_framed: false };
    let Ok((contents, mut input)) = detector.open(Box::new(start)) else { return false };
    let mut decoded = Vec::new();
    let is_text =
        matches!(contents, Contents::Text) || matches!(contents, Contents::Doubtful) && !options.separator_is_open;
    is_text
        && !has_utf16_mark(start)
        && input.by_ref().take(start.len() as u64 + 1).read_to_end(&mut decoded).is_ok()
        && decoded == start
}

fn has_utf16_mark(start: &[u8]) -> bool {
    start.starts_with(b"\xff\xfe") || start.starts_with(b"\xfe\xff")
}

/// The error for a file that is not [plain text](is_plain_text), but that Hadoop's input format is to read.
pub(super) fn no_text_for_hadoop(name: &str) -> Error {
    Error::data(format!("Hadoop reads {name} as lines of UTF-8, which it is not")).because(JobFault::InputIsNoText)
}

/// An input that has been opened, and what is known of it.
pub(super) struct Stored<'a> {
    pub reader: Reader<'a>,
    pub path: &'a Path,
    pub name: &'a str,
    /// The codec, if the options name one.
    pub codec: Option<Codec>,
    /// Whether all of a Parquet file is read, as lines.
    pub reads_rows: bool,
}

impl<'a> Stored<'a> {
    /// The bytes as they are, decompressed only if `--decompress` says so.
    pub fn raw(self, options: &SourceOptions) -> io::Result<Content<'a>> {
        let Some(codec) = self.codec else { return Ok(Content::Stream(self.reader)) };
        options.check_is_not_replaced(self.name, "decompress it").map_err(carried)?;
        codec.reader(Lookahead::new(self.reader), options.max_line).map(Content::Stream)
    }

    /// The contents, by the format that is detected. `reopen` gives the input as a seekable file, or None for a pipe.
    pub fn decoded(
        self,
        plan: &ReadPlan,
        console: &'a Console,
        reopen: impl FnOnce() -> Option<io::Result<File>>,
    ) -> io::Result<Content<'a>> {
        let Self { reader, path, name, codec, reads_rows } = self;
        let options = plan.options();
        let is_framed = matches!(options.format, Format::Framed(_));
        let (contents, mut input) = Detector { path, codec, limit: options.max_line, is_framed }.open(reader)?;
        if options.replaced_input.is_some() {
            let change = match contents {
                Contents::SequenceFile => Some("turn a SequenceFile into plain records"),
                _ if codec.or_else(|| Codec::of_path(path)).is_some() => Some("decompress it"),
                _ if !is_framed && has_utf16_mark(input.peek(2)?) => Some("turn UTF-16 into UTF-8"),
                _ => None,
            };
            change.map_or(Ok(()), |change| options.check_is_not_replaced(name, change)).map_err(carried)?;
        }
        match contents {
            Contents::SequenceFile => return sequence_file::open(name, input, plan),
            Contents::Parquet => {
                if plan.reads_values() && !reads_rows {
                    let message = "this is a Parquet file, which only cat, diff, verify, skew and plan read";
                    return Err(FileFault::ParquetRecords.io_error(message));
                }
                super::ending::blame_inputs_for_panics();
                let in_pipe = || FileFault::ParquetStream.io_error("a Parquet file cannot be read from a pipe");
                return open_parquet(name, reopen().ok_or_else(in_pipe)??, reads_rows, plan, console);
            }
            Contents::Utf16 if !options.rule.separator.bytes().contains(&0) => {
                return Err(FileFault::Binary.io_error("this looks like UTF-16 without a byte-order mark"));
            }
            Contents::Doubtful if options.separator_is_open => {
                return Err(FileFault::Binary.io_error("this looks binary, and not like lines of text"));
            }
            Contents::Utf16 | Contents::Doubtful | Contents::Text => {}
        }
        Ok(Content::Stream(Box::new(input)))
    }
}

#[cfg(feature = "parquet")]
fn open_parquet<'a>(
    name: &str,
    file: File,
    reads_rows: bool,
    plan: &ReadPlan,
    console: &'a Console,
) -> io::Result<Content<'a>> {
    match reads_rows {
        true => parquet::rows::read(name, file, plan.options(), &console.bytes_read).map(Content::Stream),
        false => parquet::open(name, file, plan, &console.bytes_read).map(Content::Chunks),
    }
}

#[cfg(not(feature = "parquet"))]
fn open_parquet<'a>(_: &str, _: File, _: bool, _: &ReadPlan, _: &Console) -> io::Result<Content<'a>> {
    Err(FileFault::ParquetNested.io_error("this is a Parquet file, and this build lacks the parquet feature"))
}

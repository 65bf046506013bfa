//! Tells what a file holds.
//!
//! A key may be any bytes, so a magic number alone proves nothing: a format is named only when what
//! follows its magic fits too.

use std::io::{self, Read};
use std::path::Path;

use bstr::ByteSlice;

use super::codec::has_extension;
use super::signatures::{self, SAMPLE, START, is_parquet, is_sequence_file};
use super::{Codec, Lookahead, Reader};
use crate::error::cause::{Cause, FileFault};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Contents {
    Text,
    /// No format that we know, but unlike text.
    Doubtful,
    /// Seemingly UTF-16 without a byte-order mark, so that decoding it would be a guess.
    Utf16,
    SequenceFile,
    Parquet,
}

/// How to read a file.
#[derive(Clone, Copy)]
pub(crate) struct Detector<'a> {
    pub path: &'a Path,
    /// A codec that overrides the file's extension.
    pub codec: Option<Codec>,
    /// The most memory that a length in the data may claim.
    pub limit: usize,
    /// Whether the bytes are known to be a stream of binary records, which can look like anything.
    pub is_framed: bool,
}

impl Detector<'_> {
    /// What `stored` holds, and its bytes from the start, decompressed.
    pub fn open<'r>(self, stored: Reader<'r>) -> io::Result<(Contents, Lookahead<'r>)> {
        signatures::check_name(self.path)?;
        let mut input = Lookahead::new(stored);
        if let Some(codec) = self.codec.or_else(|| Codec::of_path(self.path)) {
            let start = input.peek(START)?;
            // Some tools name a SequenceFile after the codec inside it.
            if is_sequence_file(start) {
                return Ok((Contents::SequenceFile, input));
            } else if !codec.can_start(start) {
                return Err(self.misnamed(codec, input));
            }
            input = Lookahead::new(codec.reader(input, self.limit)?);
        }
        match self.contents(&mut input)? {
            Contents::Parquet if self.codec.or_else(|| Codec::of_path(self.path)).is_some() => {
                Err(FileFault::ParquetStream.io_error("this is a Parquet file inside a compressed one"))
            }
            Contents::Text | Contents::Doubtful | Contents::Utf16 if has_extension(self.path, "parquet") => {
                Err(FileFault::Misnamed.io_error("in spite of its name, this is no Parquet file"))
            }
            contents => Ok((contents, input)),
        }
    }

    fn contents(self, input: &mut Lookahead) -> io::Result<Contents> {
        if self.is_framed {
            // Read as a record, a SequenceFile's start would claim more than a gigabyte.
            let is_file = input.peek(1)?.starts_with(b"S") && is_sequence_file(input.peek(START)?);
            return Ok(if is_file { Contents::SequenceFile } else { Contents::Text });
        }
        // Nothing can be done before the first line has come, so waiting for it holds nobody up.
        let mut len = 0;
        while len < START && input.buffered().find_byteset("\r\n").is_none() && input.peek(len + 1)?.len() > len {
            len = input.buffered().len();
        }
        let start = &input.buffered()[..input.buffered().len().min(START)];
        if is_plain(start) {
            return Ok(Contents::Text);
        }
        let may_be_compressed = |codec: Codec| codec.can_start(start) && !start[0].is_ascii_whitespace();
        let has_magic = signatures::has_magic(start) || Codec::ALL.into_iter().any(may_be_compressed);
        let sample = if has_magic { input.peek(SAMPLE)? } else { input.buffered() };
        if is_sequence_file(sample) {
            return Ok(Contents::SequenceFile);
        } else if is_parquet(sample) {
            return Ok(Contents::Parquet);
        }
        signatures::check_contents(sample)?;
        if let Some(codec) = Codec::ALL.into_iter().find(|&codec| decodes(codec, sample)) {
            let title = codec.title();
            let extension = codec.extension();
            let message = format!("this is {title} data without the extension .{extension}");
            return Err(FileFault::Compressed { extension, title }.io_error(message));
        }
        let start = &sample[..sample.len().min(START)];
        if looks_like_utf16(start) {
            return Ok(Contents::Utf16);
        }
        Ok(if looks_binary(start) { Contents::Doubtful } else { Contents::Text })
    }

    /// The error for a file that is not what its extension says. It names the real format, if we know it.
    fn misnamed(self, codec: Codec, mut input: Lookahead) -> io::Error {
        let promise = format!("this is not {} data", codec.title());
        match self.contents(&mut input).map_err(io::Error::downcast::<crate::Error>) {
            Ok(_) => FileFault::Misnamed.io_error(promise),
            Err(Ok(found)) => match found.cause() {
                Some(&Cause::File(real @ FileFault::Compressed { title, .. })) => {
                    real.io_error(format!("{promise}, but {title} data"))
                }
                _ => super::carried(found),
            },
            Err(Err(failure)) => failure,
        }
    }
}

/// Whether Hadoop's optional LZO codecs would decompress this file. `open` is called only if the name suggests it.
pub(crate) fn is_lzo_file<R: Read>(path: &Path, open: impl FnOnce() -> io::Result<R>) -> io::Result<bool> {
    let is_headerless = has_extension(path, "lzo_deflate");
    if !is_headerless && !has_extension(path, "lzo") {
        return Ok(false);
    }
    let mut start = Vec::new();
    open()?.take(START as u64).read_to_end(&mut start)?;
    Ok(start.starts_with(signatures::LZOP_MAGIC) || is_headerless && !is_plain(&start) && !is_sequence_file(&start))
}

/// UTF-8 without control characters. Its last character may be cut off.
fn is_plain(start: &[u8]) -> bool {
    let has_controls = start.iter().fold(false, |found, &byte| found | is_control(byte));
    !has_controls && str::from_utf8(start).err().is_none_or(|error| error.error_len().is_none())
}

fn is_control(byte: u8) -> bool {
    matches!(byte, ..b'\t' | 0x0e..b' ')
}

/// In Latin script every other byte is a NUL, and no byte between them is one.
fn looks_like_utf16(start: &[u8]) -> bool {
    let units = start.as_chunks::<2>().0;
    let is_latin = |low: usize| units.iter().all(|unit| unit[1 - low] == 0 && !is_control(unit[low]));
    units.len() >= 4 && (is_latin(0) || is_latin(1))
}

/// Text may hold a stray NUL, or a few kinds of control byte as separators.
fn looks_binary(start: &[u8]) -> bool {
    let is_utf16 = matches!(start, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let kinds = start.iter().filter(|&&byte| is_control(byte)).fold(0u32, |kinds, byte| kinds | 1 << byte);
    !is_utf16 && (start.find_iter(b"\0").count() >= 4 || kinds.count_ones() >= 8)
}

/// Whether the codec decodes all of the sample, or more of it than it could by chance.
fn decodes(codec: Codec, sample: &[u8]) -> bool {
    if !codec.can_start(sample) {
        return false;
    }
    let reader = codec.reader(Lookahead::new(Box::new(sample)), SAMPLE);
    let decoded = reader.and_then(|reader| io::copy(&mut reader.take(START as u64), &mut io::sink()));
    // Snappy and LZ4 would read a run of zeros as empty blocks.
    decoded.is_ok_and(|len| len > 0 || !matches!(codec, Codec::Snappy | Codec::Lz4))
}

//! A split: the part of a file that one map reads.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::lines::OffsetLines;
use super::paths::JobFile;
use crate::error::Result;
use crate::error::show::path_name;
use crate::io::{Codec, Lookahead, Reader, WholeFile, read_error};
use crate::task::host::WRITE_SIZE;
use crate::task::stream::LONGEST_LINE;
use crate::task::text_format::LineNormalizer;

/// A split has the lines that begin after `start`, up to and at `start + len`. A file's first split has its first line too.
#[derive(Clone, Copy)]
pub(super) struct Split<'a> {
    pub path: &'a Path,
    pub start: u64,
    pub len: u64,
    /// The size of the whole file when the job began.
    pub size: u64,
}

impl<'a> Split<'a> {
    pub fn whole(file: &'a JobFile) -> Self {
        Self { path: &file.path, start: 0, len: file.len, size: file.len }
    }

    /// The file's stored bytes from an offset on.
    pub fn open(self, at: u64) -> io::Result<WholeFile> {
        let mut file = File::open(self.path)?;
        file.seek(SeekFrom::Start(at))?;
        Ok(WholeFile { file, size: self.size })
    }

    /// The codec that a text format reads the file with. Of Hadoop's codecs, only bzip2 accepts an empty file.
    pub fn codec(self) -> Option<Codec> {
        Codec::of_path(self.path).filter(|&codec| codec != Codec::Bzip2 || self.size > 0)
    }

    /// As [`Split::open`], through the file's codec. A compressed file is never split, so `at` is then 0.
    pub fn decompressed(self, at: u64) -> io::Result<Reader<'static>> {
        let file = Box::new(self.open(at)?);
        match self.codec() {
            Some(codec) => codec.reader(Lookahead::new(file), LONGEST_LINE),
            None => Ok(file),
        }
    }

    /// Writes the split's lines as a mapper gets them from `TextInputFormat`, and returns their number.
    pub fn write_lines(self, out: &mut (dyn Write + Send)) -> Result<u64> {
        let failed = |error| read_error(&path_name(self.path), error);
        let start = if self.start == 0 { 0 } else { self.line_start_after(self.start).map_err(failed)? };
        let end = match self.codec() {
            Some(_) => u64::MAX,
            None => self.line_start_after(self.start + self.len).map_err(failed)?,
        };
        let mut bytes = self.decompressed(start).map_err(failed)?.take(end.saturating_sub(start));
        let mut block = vec![0; bytes.limit().min(WRITE_SIZE as u64) as usize];
        let mut normalizer = LineNormalizer::default();
        let mut starts_file = self.start == 0;
        loop {
            match read_fully(&mut bytes, &mut block).map_err(failed)? {
                0 => return normalizer.finish(out),
                len => normalizer.write(&block[..len], std::mem::take(&mut starts_file), out)?,
            }
        }
    }

    pub fn count_lines(self) -> Option<u64> {
        self.write_lines(&mut io::sink()).ok()
    }

    /// The offset of the first line that begins after `offset`, or of the file's end.
    fn line_start_after(self, offset: u64) -> io::Result<u64> {
        let mut lines = OffsetLines::new(BufReader::new(self.open(offset)?), None, offset);
        lines.advance().map(|_| lines.offset)
    }
}

/// Fills the buffer unless the input ends first, and returns the number of bytes read.
fn read_fully(input: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut len = 0;
    while len < buffer.len() {
        match input.read(&mut buffer[len..])? {
            0 => break,
            count => len += count,
        }
    }
    Ok(len)
}

//! What Hadoop's `TextInputFormat` and `TextOutputFormat` do to lines, for many lines at once.
//! The local runner and boosted tasks share this.

use std::io::Write;

use super::class::{Classes, value_of};
use super::host::not_passed_on;
use crate::error::Result;
use crate::format::binary::Writable;
use crate::record::Batch;
use crate::simd::slices::Slices;

pub(crate) const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Turns the raw bytes of a split into a mapper's stdin, in which every line ends in one LF.
#[derive(Default)]
pub(crate) struct LineNormalizer {
    /// The last byte of the latest block, if there was one.
    last_byte: Option<u8>,
    lines: u64,
    converted: Vec<u8>,
}

impl LineNormalizer {
    /// Blocks may be cut anywhere, but one that `starts_file` must hold all of the file's byte-order mark.
    pub fn write<'a>(&'a mut self, mut block: &'a [u8], starts_file: bool, out: &mut (dyn Write + Send)) -> Result<()> {
        if starts_file {
            block = block.strip_prefix(BYTE_ORDER_MARK).unwrap_or(block);
        }
        let Some(&last_byte) = block.last() else { return Ok(()) };
        if self.last_byte.replace(last_byte) == Some(b'\r') {
            block = block.strip_prefix(b"\n").unwrap_or(block);
        }
        if memchr::memchr(b'\r', block).is_some() {
            self.converted.clear();
            while let Some(at) = memchr::memchr(b'\r', block) {
                self.converted.extend_from_slice(&block[..at]);
                self.converted.push(b'\n');
                block = block[at + 1..].strip_prefix(b"\n").unwrap_or(&block[at + 1..]);
            }
            self.converted.extend_from_slice(block);
            block = &self.converted;
        }
        self.lines += memchr::memchr_iter(b'\n', block).count() as u64;
        out.write_all(block).map_err(not_passed_on)
    }

    /// Ends a last line that has no line end, and returns the number of lines.
    pub fn finish(mut self, out: &mut (dyn Write + Send)) -> Result<u64> {
        if self.last_byte.is_some_and(|byte| byte != b'\n' && byte != b'\r') {
            self.write(b"\n", false, out)?;
        }
        Ok(self.lines)
    }
}

/// How records become the lines of a part file.
#[derive(Clone)]
pub(crate) struct LineFormat {
    pub classes: Classes,
    pub separator: Vec<u8>,
}

impl LineFormat {
    /// Appends a record's line without its line end, and returns where in `out` the key ends.
    #[inline]
    pub fn append_unended(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) -> usize {
        let Classes { key: key_class, value: value_class } = self.classes;
        if key_class != Writable::Null {
            key_class.write_text(value_of(key_class, key), out);
        }
        let key_end = out.len();
        if value_class != Writable::Null {
            out.extend_from_slice(if key_class == Writable::Null { b"" } else { &self.separator });
            value_class.write_text(value_of(value_class, value), out);
        }
        key_end
    }

    /// Appends a record's line. Hadoop writes none for a record that has neither a key nor a value.
    #[inline]
    pub fn append(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) {
        if self.classes.key != Writable::Null || self.classes.value != Writable::Null {
            self.append_unended(key, value, out);
            out.push(b'\n');
        }
    }

    /// As [`LineFormat::append`], for the text lines that a command has printed.
    pub fn append_lines(&self, batch: Batch, values: Slices, out: &mut Vec<u8>) {
        if self.are_unchanged(batch, values) {
            out.extend_from_slice(batch.lines.extent());
            return out.push(b'\n');
        }
        for (key, value) in batch.keys().iter().zip(values.iter()) {
            key.append_to(out);
            match self.separator[..] {
                [byte] => out.push(byte),
                _ => out.extend_from_slice(&self.separator),
            }
            value.append_to(out);
            out.push(b'\n');
        }
    }

    /// Whether each line already has this separator after its key, and a single LF at its end.
    fn are_unchanged(&self, batch: Batch, values: Slices) -> bool {
        let key_ends = batch.keys().ends;
        let len = self.separator.len() as u32;
        // The lines were all cut at one separator, so the first line shows which that was.
        batch.len() > 0
            && key_ends.iter().zip(values.starts).fold(true, |all, (key_end, value)| all & (value - key_end == len))
            && values.data[key_ends[0] as usize..].starts_with(&self.separator)
            && memchr::memchr(b'\r', batch.lines.extent()).is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lines_do_not_depend_on_where_blocks_are_cut() {
        let file = b"\xef\xbb\xbfa\r\nb\r\r\n\n\xef\xbb\xbfc\rd";
        for first in BYTE_ORDER_MARK.len()..=file.len() {
            for second in first..=file.len() {
                let mut out = Vec::new();
                let mut normalizer = LineNormalizer::default();
                normalizer.write(&file[..first], true, &mut out).unwrap();
                normalizer.write(&file[first..second], false, &mut out).unwrap();
                normalizer.write(&file[second..], false, &mut out).unwrap();
                assert_eq!(normalizer.finish(&mut out).unwrap(), 6);
                assert_eq!(out, b"a\nb\n\n\n\xef\xbb\xbfc\nd\n");
            }
        }
    }
}

//! How a table's cells are separated, quoted and marked as missing.

use std::borrow::Cow;

use bstr::ByteSlice;
use csv_core::quote;

use crate::format::Format;
use crate::record::{Delimiter, is_spaces};
use crate::simd::slices::{Piece, append_short, copy_short};

#[derive(Clone, Debug)]
pub(crate) struct Dialect {
    pub separator: Delimiter,
    /// Whether cells may be quoted. The separator is then one byte.
    pub is_csv: bool,
    /// Whether runs of spaces and tabs separate the cells. `separator` is then a tab, and is used only for output.
    pub has_blanks: bool,
    pub nulls: Vec<Vec<u8>>,
}

impl Dialect {
    pub fn format(&self) -> Format {
        match (self.is_csv, self.has_blanks) {
            (true, _) => Format::Csv,
            (_, true) => Format::Blanks,
            _ => Format::Lines,
        }
    }

    /// If blanks separate the cells, returns the line with exactly one tab between them. Otherwise returns it
    /// unchanged.
    pub fn without_padding<'a>(&self, line: &'a [u8], buffer: &'a mut Vec<u8>) -> &'a [u8] {
        if !self.has_blanks {
            return line;
        }
        buffer.clear();
        for cell in line.split(|byte| b" \t".contains(byte)).filter(|cell| !cell.is_empty()) {
            buffer.extend(cell.iter().chain(b"\t"));
        }
        &buffer[..buffer.len().saturating_sub(1)]
    }

    pub fn without_nulls(&self) -> Self {
        Self { nulls: Vec::new(), ..self.clone() }
    }

    /// Whether a cell stands for a missing value. `written` still has its quotes, and a quoted cell is never missing.
    pub fn is_null(&self, written: &[u8]) -> bool {
        self.nulls.iter().any(|null| null == written) && !self.is_quoted(written)
    }

    pub fn is_quoted(&self, written: &[u8]) -> bool {
        self.is_csv && written.starts_with(b"\"")
    }

    /// Whether a record has nothing but spaces and separators. A quoted empty cell, `""`, does not count as blank.
    pub fn is_blank(&self, record: &[u8]) -> bool {
        self.separator.split(record).all(is_spaces)
    }

    /// A faster [`Dialect::is_blank`]. For most records, the first byte settles it.
    #[inline]
    pub fn is_blank_line(&self, record: Piece) -> bool {
        let [first] = *record.head();
        (first <= b' ') | (first == self.separator.bytes()[0]) && self.is_blank(record.bytes())
    }

    /// Appends a cell's content, with any CSV quoting removed.
    pub fn read_cell(&self, written: &[u8], content: &mut Vec<u8>) {
        match written {
            [b'"', inner @ .., b'"'] if self.is_csv => {
                let mut parts = inner.split_str("\"\"");
                content.extend_from_slice(parts.next().unwrap_or_default());
                parts.for_each(|part| content.extend(b"\"".iter().chain(part)));
            }
            _ => content.extend_from_slice(written),
        }
    }

    /// Appends a cell that is not missing. In CSV it is quoted only if it would otherwise be read back differently.
    pub fn write_cell(&self, content: &[u8], out: &mut Vec<u8>) {
        if !self.is_csv || self.count_special(content) == 0 && !self.is_null(content) {
            return append_short(content, out);
        }
        out.push(b'"');
        Self::write_within_quotes(content, out);
        out.push(b'"');
    }

    /// How many bytes are quotes, line ends or separators.
    #[inline(always)]
    fn count_special(&self, content: &[u8]) -> usize {
        let separator = self.separator.bytes()[0];
        let is_special = |byte: u8| (byte == b'"') | (byte == b'\r') | (byte == b'\n') | (byte == separator);
        // The compiler turns a count over a fixed size into a few vector instructions.
        let count_in = |chunk: &[u8]| {
            let mut padded = [if separator == 0 { 1 } else { 0 }; 32];
            copy_short(chunk, &mut padded[..chunk.len()]);
            usize::from(padded.iter().fold(0, |count, &byte| count + u8::from(is_special(byte))))
        };
        content.chunks(32).map(count_in).sum()
    }

    /// Appends text that goes between a cell's quotes, with each quote doubled.
    pub fn write_within_quotes(content: &[u8], out: &mut Vec<u8>) {
        let start = out.len();
        out.resize(start + 2 * content.len(), 0);
        let (_, _, len) = quote(content, &mut out[start..], b'"', b'\\', true);
        out.truncate(start + len);
    }

    /// Makes a header line from the columns' names.
    pub fn join_names(&self, names: &[Vec<u8>]) -> Vec<u8> {
        let dialect = self.without_nulls();
        let mut line = Vec::new();
        for (index, name) in names.iter().enumerate() {
            line.extend_from_slice(if index > 0 { self.separator.bytes() } else { b"" });
            dialect.write_cell(name, &mut line);
        }
        line
    }

    /// Checks whether a CSV key's cells contain the separator, so that the joined text has more separators than `cells
    /// - 1`. If so, returns the position after the first extra one. [`write_key_tail`] encodes the key from there on.
    pub(super) fn key_tail(&self, joined: &[u8], cells: usize) -> Option<usize> {
        let separator = self.separator.bytes()[0];
        joined.iter().enumerate().filter(|(_, byte)| **byte == separator).nth(cells - 1).map(|(at, _)| at + 1)
    }

    /// Appends a key of `cells` columns as output cells. For CSV, this undoes [`write_key_tail`] and quotes each cell
    /// as needed.
    pub fn write_key(&self, key: &[u8], cells: usize, out: &mut Vec<u8>) {
        if !self.is_csv || cells == 1 {
            return self.write_cell(key, out);
        }
        // Most keys have only the separators between their cells.
        if self.nulls.is_empty() && self.count_special(key) == cells - 1 {
            return append_short(key, out);
        }
        let (joined, lengths): (_, Vec<usize>) = match self.key_tail(key, cells) {
            Some(tail) => {
                let (text, lengths) = key.split_at(key.len() - 4 * cells);
                let joined = [&text[..tail], &text[tail..text.len() - 2].replace(ESCAPED_ZERO, [0])].concat();
                (joined.into(), lengths.as_chunks().0.iter().map(|&len| u32::from_be_bytes(len) as usize).collect())
            }
            None => (Cow::Borrowed(key), self.separator.split(key).map(<[u8]>::len).collect()),
        };
        let mut start = 0;
        for len in lengths {
            if start > 0 {
                out.extend_from_slice(self.separator.bytes());
            }
            self.write_cell(&joined[start..start + len], out);
            start += len + 1;
        }
    }
}

const ESCAPED_ZERO: [u8; 2] = [0, 1];

/// Encodes the end of a CSV key whose cells contain the separator. Joined, `"a,b",c` and `a,"b,c"` look the same, so
/// the cells' lengths are appended to tell them apart.
///
/// Two zero bytes come before the lengths, and zeros in the text are escaped. So the key still sorts where its plain
/// text would.
pub(super) fn write_key_tail(tail: &[u8], lengths: impl Iterator<Item = usize>) -> Vec<u8> {
    let lengths = lengths.flat_map(|len| (len as u32).to_be_bytes());
    tail.replace([0], ESCAPED_ZERO).into_iter().chain([0, 0]).chain(lengths).collect()
}

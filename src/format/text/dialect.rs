//! How a table's cells are written.

use bstr::ByteSlice;
use csv_core::quote;

use crate::record::{Delimiter, is_spaces};
use crate::simd::slices::Piece;

#[derive(Clone, Debug)]
pub(crate) struct Dialect {
    pub separator: Delimiter,
    /// Whether cells may be quoted. The separator is then one byte.
    pub is_csv: bool,
    pub nulls: Vec<Vec<u8>>,
}

impl Dialect {
    pub fn without_nulls(&self) -> Self {
        Self { nulls: Vec::new(), ..self.clone() }
    }

    /// Whether a cell, as it is written, stands for a missing one.
    pub fn is_null(&self, written: &[u8]) -> bool {
        self.nulls.iter().any(|null| null == written) && !self.is_quoted(written)
    }

    pub fn is_quoted(&self, written: &[u8]) -> bool {
        self.is_csv && written.starts_with(b"\"")
    }

    /// Whether a record has nothing but spaces and separators. A lone `""` is an empty text, and not blank.
    pub fn is_blank(&self, record: &[u8]) -> bool {
        let is_empty = |cell: &[u8]| is_spaces(cell) || self.is_csv && cell == b"\"\"" && record != cell;
        self.separator.split(record).all(is_empty)
    }

    /// [`Dialect::is_blank`], which most records' first bytes rule out.
    #[inline]
    pub fn is_blank_line(&self, record: Piece) -> bool {
        let [first, second] = *record.head();
        let may_be = (first <= b' ') | (first == self.separator.bytes()[0]) | (first == b'"') & (second == b'"');
        may_be && self.is_blank(record.bytes())
    }

    /// Appends what a cell holds.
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

    /// Appends a cell that is not missing, in quotes only if it would not read back without them.
    pub fn write_cell(&self, content: &[u8], out: &mut Vec<u8>) {
        let is_special = |byte: &u8| [b'"', b'\r', b'\n', self.separator.bytes()[0]].contains(byte);
        if !self.is_csv || !content.iter().any(is_special) && !self.is_null(content) {
            return out.extend_from_slice(content);
        }
        out.push(b'"');
        Self::write_within_quotes(content, out);
        out.push(b'"');
    }

    /// Appends all or a part of a quoted cell's content.
    pub fn write_within_quotes(content: &[u8], out: &mut Vec<u8>) {
        let start = out.len();
        out.resize(start + 2 * content.len(), 0);
        let (_, _, len) = quote(content, &mut out[start..], b'"', b'\\', true);
        out.truncate(start + len);
    }

    /// Whether the joined cells of a CSV key hold a separator of their own, and so need a [`key_suffix`].
    pub(super) fn needs_suffix(&self, joined: &[u8], cells: usize) -> bool {
        cells > 1 && joined.iter().filter(|&&byte| byte == self.separator.bytes()[0]).count() >= cells
    }

    /// Appends the cells of a key that was made of `cells` columns.
    pub fn write_key(&self, key: &[u8], cells: usize, out: &mut Vec<u8>) {
        if !self.is_csv || cells == 1 {
            return self.write_cell(key, out);
        }
        let lengths: Vec<usize> = if self.needs_suffix(key, cells) {
            let lengths = key[key.len() - 4 * cells..].as_chunks::<4>().0;
            lengths.iter().map(|&len| u32::from_be_bytes(len) as usize).collect()
        } else {
            self.separator.split(key).map(<[u8]>::len).collect()
        };
        let mut start = 0;
        for len in lengths {
            if start > 0 {
                out.extend_from_slice(self.separator.bytes());
            }
            self.write_cell(&key[start..start + len], out);
            start += len + 1;
        }
    }
}

/// Tells `"a,b",c` from `a,"b,c"`. It starts with a zero, so the key sorts where it would without it.
pub(super) fn key_suffix(lengths: impl Iterator<Item = usize>) -> Vec<u8> {
    [0].into_iter().chain(lengths.flat_map(|len| (len as u32).to_be_bytes())).collect()
}

//! How entries lie in a block or a run, in memory and on disk alike.
//!
//! ```text
//! short entry   key length, body length, body                  one byte each, below PAGE
//! long entry    LONG, key length, body length, LONG, body      four bytes each
//! page header   PAGE, the page's length, its entries           four bytes, and two
//! ```
//!
//! The body starts with the key. A run is sorted entries in pages, so that a merge can step over
//! them a page at a time. None of this outlives the process.

use std::ops::Range;

use crate::error::{Error, Result};

const PAGE: u8 = 0xfe;
const LONG: u8 = 0xff;
pub(super) const SHORT_HEADER: usize = 2;
const LONG_HEADER: usize = 10;
/// Positions in a block have 32 bits.
const LONGEST_BODY: usize = 3 << 30;
pub(super) const PAGE_HEADER: usize = 7;
/// A page ends once it has this many bytes. A longer entry has a page to itself.
pub(super) const PAGE_SIZE: usize = 1 << 10;

/// What the entries of one shuffle hold.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct EntryLayout {
    /// Where in the body the payload starts, if not after the key. A line that starts with its key
    /// is then held once.
    pub payload_start: Option<usize>,
    /// Whether only the first entry of each key matters. If not, the payloads of equal keys may be
    /// joined end to end.
    pub keeps_only_first: bool,
}

#[inline(always)]
pub(super) fn write_header(key_len: usize, body_len: usize, out: &mut Vec<u8>) {
    if body_len < usize::from(PAGE) {
        out.extend_from_slice(&[key_len as u8, body_len as u8]);
    } else {
        out.extend_from_slice(&long_header(key_len, body_len));
    }
}

/// Fills in the [`SHORT_HEADER`] bytes before a body that ends `out`. Returns where the body is then.
#[inline(always)]
pub(super) fn complete_header(start: usize, key_len: usize, out: &mut Vec<u8>) -> Result<usize> {
    let body_len = out.len() - start;
    if body_len < usize::from(PAGE) {
        out[start - SHORT_HEADER..start].copy_from_slice(&[key_len as u8, body_len as u8]);
        return Ok(start);
    }
    if body_len > LONGEST_BODY {
        return Err(Error::data("a record and its sort keys take more than 3G together; use fewer sort keys"));
    }
    out.splice(start - SHORT_HEADER..start, long_header(key_len, body_len));
    Ok(start + LONG_HEADER - SHORT_HEADER)
}

fn long_header(key_len: usize, body_len: usize) -> [u8; LONG_HEADER] {
    let mut header = [LONG; LONG_HEADER];
    header[1..5].copy_from_slice(&(key_len as u32).to_le_bytes());
    header[5..9].copy_from_slice(&(body_len as u32).to_le_bytes());
    header
}

fn length_at(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..at + 4].try_into().expect("the range is four long")) as usize
}

/// The lengths of an entry's parts.
#[derive(Clone, Copy)]
pub(super) struct Lengths {
    pub header: usize,
    pub key: usize,
    pub body: usize,
}

/// Of the entry whose body is at `start`.
#[inline(always)]
pub(super) fn lengths(bytes: &[u8], start: usize) -> Lengths {
    match bytes[start - SHORT_HEADER..start] {
        [key, body] if body != LONG => Lengths { header: SHORT_HEADER, key: key.into(), body: body.into() },
        _ => Lengths { header: LONG_HEADER, key: length_at(bytes, start - 9), body: length_at(bytes, start - 5) },
    }
}

/// The key of the entry at `at`, and where the entry ends. It passes over a page header.
#[inline(always)]
pub(super) fn read(bytes: &[u8], mut at: usize) -> (Range<usize>, usize) {
    if bytes[at] == PAGE {
        at += PAGE_HEADER;
    }
    let (start, key_len, body_len) = match bytes[at] {
        LONG => (at + LONG_HEADER, length_at(bytes, at + 1), length_at(bytes, at + 5)),
        key_len => (at + SHORT_HEADER, key_len.into(), bytes[at + 1].into()),
    };
    (start..start + key_len, start + body_len)
}

/// The length of the page at `at`, with its header, and the number of its entries.
pub(super) fn read_page(bytes: &[u8], at: usize) -> (usize, usize) {
    (length_at(bytes, at + 1), u16::from_le_bytes([bytes[at + 5], bytes[at + 6]]).into())
}

/// Cuts entries into pages as they are appended.
pub(super) struct Pager {
    start: usize,
    entries: u16,
    /// The length of the longest page.
    pub longest: usize,
}

impl Pager {
    pub fn new() -> Self {
        Self { start: 0, entries: 0, longest: 0 }
    }

    /// Call it before each entry, with about its length.
    #[inline(always)]
    pub fn admit(&mut self, len: usize, out: &mut Vec<u8>) {
        if self.entries == 0 || out.len() + len > self.start + PAGE_SIZE {
            self.close(out);
            self.start = out.len();
            out.extend_from_slice(&[PAGE; PAGE_HEADER]);
        }
        self.entries += 1;
    }

    pub fn close(&mut self, out: &mut [u8]) {
        if self.entries > 0 {
            let page = &mut out[self.start..];
            let len = page.len();
            page[1..5].copy_from_slice(&(len as u32).to_le_bytes());
            page[5..7].copy_from_slice(&std::mem::take(&mut self.entries).to_le_bytes());
            self.longest = self.longest.max(len);
        }
    }
}

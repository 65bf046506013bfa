//! The layout of entries in a block or a run. It is the same in memory and on disk.
//!
//! ```text
//! short entry   key length, body length, body                  one byte each, below PAGE
//! long entry    LONG, key length, body length, LONG, body      four bytes each
//! page header   PAGE, the page's length, its entries           four bytes, and two
//! ```
//!
//! The body starts with the key. A run is a sequence of sorted entries, grouped into pages so that a merge can skip a
//! page at a time. This format is never stored beyond the process, so it may change.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::simd::prefetch;
use crate::simd::slices::{PADDING, Piece};

const PAGE: u8 = 0xfe;
const LONG: u8 = 0xff;
pub(super) const SHORT_HEADER: usize = 2;
pub(super) const LONG_HEADER: usize = 10;
/// The limit on one entry. Positions in a block have 32 bits.
const LONGEST_BODY: usize = 3 << 30;
pub(super) const PAGE_HEADER: usize = 7;
/// A page is ended before it would exceed this many bytes. A longer entry gets a page to itself.
pub(super) const PAGE_SIZE: usize = 1 << 10;
/// Payloads of the same key are joined into one entry only until the page is this long. A merge cannot split an entry,
/// so it must not grow without bound.
const LONGEST_JOINED: usize = 2 * PAGE_SIZE;

/// How the entries of one shuffle are laid out, and what happens to repeated keys.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct EntryLayout {
    /// The offset of the payload within the body. None means that it follows the key. An offset lets the payload
    /// overlap the key, so a line that starts with its key is stored only once.
    pub payload_start: Option<usize>,
    pub repeats: Repeats,
}

/// What happens to an entry that has the same key as an earlier one.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) enum Repeats {
    /// It is kept. Its payload may be appended to that of the entry before it.
    #[default]
    Keep,
    Drop,
    /// It is dropped if its payload equals the first one's. If it differs, that is an error.
    DropIdentical,
}

pub(super) fn check_len(len: usize) -> Result<()> {
    if len > LONGEST_BODY {
        return Err(Error::data("a record and its sort keys take more than 3G together; use fewer sort keys"));
    }
    Ok(())
}

/// Writes an entry's header at `at`, and returns the position for its body.
#[inline(always)]
pub(super) fn put_header(key_len: usize, body_len: usize, out: &mut [u8], at: usize) -> usize {
    if body_len < usize::from(PAGE) {
        out[at..at + SHORT_HEADER].copy_from_slice(&[key_len as u8, body_len as u8]);
        return at + SHORT_HEADER;
    }
    out[at..at + LONG_HEADER].copy_from_slice(&long_header(key_len, body_len));
    at + LONG_HEADER
}

/// Writes the header of the body at `out[start..]`, for which [`SHORT_HEADER`] bytes were reserved. A long body is
/// moved to make room for a long header. Returns where the body now starts.
#[inline(always)]
pub(super) fn complete_header(start: usize, key_len: usize, out: &mut Vec<u8>) -> Result<usize> {
    let body_len = out.len() - start;
    if body_len < usize::from(PAGE) {
        out[start - SHORT_HEADER..start].copy_from_slice(&[key_len as u8, body_len as u8]);
        return Ok(start);
    }
    check_len(body_len)?;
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

/// Reads the header of the entry whose body is at `start`.
#[inline(always)]
pub(super) fn lengths(bytes: &[u8], start: usize) -> Lengths {
    // The cast tells the compiler that the position fits 32 bits, which saves an overflow check.
    let at = (start as u32).wrapping_sub(SHORT_HEADER as u32) as usize;
    match bytes[at..at + SHORT_HEADER] {
        [key, body] if body != LONG => Lengths { header: SHORT_HEADER, key: key.into(), body: body.into() },
        _ => {
            std::hint::cold_path();
            Lengths { header: LONG_HEADER, key: length_at(bytes, start - 9), body: length_at(bytes, start - 5) }
        }
    }
}

/// Reads the entry whose header is at `at`, skipping a page header if one comes first. Returns the range of its key,
/// and where the entry ends.
#[inline(always)]
pub(super) fn read(bytes: &[u8], mut at: usize) -> (Range<usize>, usize) {
    if let key_len @ ..PAGE = bytes[at] {
        let start = at + SHORT_HEADER;
        return (start..start + usize::from(key_len), start + usize::from(bytes[at + 1]));
    }
    std::hint::cold_path();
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

/// The total length that a [`Pager`] has written, and the length of its longest page.
#[derive(Clone, Copy, Default)]
pub(super) struct Pages {
    pub len: usize,
    pub longest: usize,
}

/// Writes entries, and cuts them into pages.
pub(super) struct Pager<'a> {
    out: &'a mut [u8],
    written: Pages,
    /// Where the current page starts. `entries` is how many entries it has.
    page: usize,
    entries: u16,
    /// Where the body of the last entry starts. `key_len` is the length of its key.
    body: usize,
    key_len: usize,
}

impl<'a> Pager<'a> {
    /// A buffer size that is always enough for `len` bytes of entries. Page headers add at most 1/64, and the longer
    /// headers of joined entries at most 1/32.
    pub fn room_for(len: usize) -> usize {
        len + len / 16 + 2 * PAGE_HEADER + PADDING
    }

    pub fn new(out: &'a mut [u8]) -> Self {
        Self { out, written: Pages { len: PAGE_HEADER, longest: 0 }, page: 0, entries: 0, body: 0, key_len: 0 }
    }

    /// Copies the entry whose body is at `start`.
    #[inline(always)]
    pub fn push(&mut self, data: &[u8], start: usize) {
        prefetch(self.out, self.written.len + PAGE_SIZE);
        let Lengths { header, key, body } = lengths(data, start);
        if self.written.len + header + body > self.page + PAGE_SIZE && self.entries > 0 {
            self.end_page();
            self.page = self.written.len;
            self.written.len += PAGE_HEADER;
        }
        (self.body, self.key_len) = (self.written.len + header, key);
        self.written.len = Piece { data, start: start - header, end: start + body }.copy_to(self.out, self.written.len);
        self.entries += 1;
    }

    /// Appends a payload to the last entry. Returns false, and does nothing, if the page would get too long.
    #[inline(always)]
    pub fn join(&mut self, payload: Piece) -> bool {
        prefetch(self.out, self.written.len + PAGE_SIZE);
        let end = &mut self.written.len;
        if *end + payload.len() > self.page + LONGEST_JOINED + 2 * self.key_len {
            return false;
        }
        let before = *end - self.body;
        let after = *end - self.body + payload.len();
        if after < usize::from(PAGE) {
            self.out[self.body - 1] = after as u8;
        } else if before < usize::from(PAGE) {
            let header = self.body - SHORT_HEADER;
            self.out.copy_within(self.body..*end, header + LONG_HEADER);
            self.body = put_header(self.key_len, after, self.out, header);
            *end = self.body + before;
        } else {
            self.out[self.body - 5..self.body - 1].copy_from_slice(&(after as u32).to_le_bytes());
        }
        *end = payload.copy_to(self.out, *end);
        true
    }

    #[inline(always)]
    fn end_page(&mut self) {
        let page = &mut self.out[self.page..self.written.len];
        let len = page.len();
        page[0] = PAGE;
        page[1..5].copy_from_slice(&(len as u32).to_le_bytes());
        page[5..7].copy_from_slice(&std::mem::take(&mut self.entries).to_le_bytes());
        self.written.longest = self.written.longest.max(len);
    }

    /// Ends the last page. At least one entry must have been pushed.
    #[inline(always)]
    pub fn finish(mut self) -> Pages {
        self.end_page();
        self.written
    }
}

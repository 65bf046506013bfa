//! A sorted run, and a merge's place in it.

use std::ops::Range;

use super::block::BYTES_PER_ENTRY;
use super::entry::{self, PAGE_HEADER, PAGE_SIZE};
use super::run_memory::MappedRun;
use super::spill::Spill;
use crate::error::Result;
use crate::simd::{CACHE_LINE, prefetch};

/// The least that is read from the disk at once.
const SMALLEST_READ: usize = 12 << 10;

/// Pages of sorted entries, in memory or on disk.
#[derive(Default)]
pub(super) struct Run {
    pub in_memory: Option<MappedRun>,
    pub on_disk: Range<u64>,
    pub longest_page: usize,
}

impl Run {
    pub fn size(&self) -> u64 {
        self.in_memory.as_ref().map_or(self.on_disk.end - self.on_disk.start, |run| run.bytes().len() as u64)
    }

    /// The least memory with which it can be merged, beside what it holds already.
    pub fn buffer_size(&self) -> usize {
        // A page may be held while the next is looked at, whose first key is copied.
        if self.on_disk.is_empty() { 0 } else { SMALLEST_READ + 3 * self.longest_page }
    }
}

pub(super) struct RunCursor {
    in_memory: Option<MappedRun>,
    /// Otherwise, what has been read from the disk.
    buffer: Vec<u8>,
    unread: Range<u64>,
    read_size: usize,
    /// In those bytes: the first entry that was not taken, the last page entered, and the next page.
    taken: usize,
    page: usize,
    next_page: usize,
    /// The next page's length and entries. By the time it is entered, its header has left the cache.
    peeked: (usize, usize),
}

impl RunCursor {
    pub fn next_page_len(&self) -> usize {
        self.peeked.0
    }

    /// The run that it reads, as long as nothing has been taken from it.
    pub fn untouched_run(&self) -> Run {
        let on_disk = self.unread.start - self.buffer.len() as u64..self.unread.end;
        Run { in_memory: self.in_memory.clone(), on_disk, longest_page: self.peeked.0 }
    }

    /// `spare` is the memory that it may use to read more at once.
    pub fn new(run: Run, spare: usize) -> Self {
        let read_size = SMALLEST_READ + spare.min(256 << 10);
        let Run { in_memory, on_disk, .. } = run;
        Self {
            in_memory,
            buffer: Vec::new(),
            unread: on_disk,
            read_size,
            taken: 0,
            page: 0,
            next_page: 0,
            peeked: (0, 0),
        }
    }

    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        self.in_memory.as_ref().map_or(&self.buffer, MappedRun::bytes)
    }

    /// The first key of the next page, if there is one.
    pub fn peek(&mut self, spill: &Spill) -> Result<Option<&[u8]>> {
        if self.next_page == self.bytes().len() && self.unread.is_empty() {
            return Ok(None);
        }
        self.load(PAGE_HEADER, spill)?;
        self.peeked = entry::read_page(self.bytes(), self.next_page);
        let (len, _) = self.peeked;
        self.load(len, spill)?;
        // A merge hops among too many runs for the processor to foresee.
        prefetch(self.bytes(), self.next_page + len);
        Ok(Some(&self.bytes()[entry::read(self.bytes(), self.next_page).0]))
    }

    /// Makes sure of `len` bytes from the next page on.
    fn load(&mut self, len: usize, spill: &Spill) -> Result<()> {
        if self.next_page + len <= self.bytes().len() {
            return Ok(());
        }
        self.forget_taken();
        let held = self.buffer.len();
        let needed = self.next_page + len;
        // Thousands of buffers that change their size with each read would leave the heap full of holes.
        let wanted =
            if needed <= self.read_size / 2 { self.read_size - held } else { (needed - held).max(self.read_size) };
        let wanted = (self.unread.end - self.unread.start).min(wanted as u64);
        // Only a run that gives much to one block grows, and doubling keeps that cheap.
        if self.next_page < self.read_size {
            self.buffer.reserve_exact(wanted as usize);
        }
        self.buffer.resize(held + wanted as usize, 0);
        spill.read(self.unread.start, &mut self.buffer[held..])?;
        self.unread.start += wanted;
        Ok(())
    }

    fn forget_taken(&mut self) {
        self.buffer.drain(..self.taken);
        (self.page, self.next_page) = (self.page.saturating_sub(self.taken), self.next_page - self.taken);
        self.taken = 0;
    }

    /// Enters the page that [`RunCursor::peek`] saw, and returns what it will take in a block.
    pub fn enter_page(&mut self) -> usize {
        let (len, entries) = self.peeked;
        (self.page, self.next_page) = (self.next_page, self.next_page + len);
        len + entries * BYTES_PER_ENTRY
    }

    /// Starts loading what [`RunCursor::take`] will search.
    #[inline]
    pub fn prefetch(&self) {
        let searched = (self.page.max(self.taken)..self.next_page).step_by(CACHE_LINE);
        let bytes = self.bytes();
        searched.take(PAGE_SIZE / CACHE_LINE).for_each(|at| prefetch(bytes, at));
    }

    /// Moves the entries of the pages entered to `out`, up to the first that is not `wanted`. That
    /// one must be in the last of them.
    #[inline]
    pub fn take(&mut self, wanted: impl Fn(&[u8]) -> bool, out: &mut Vec<u8>) {
        let bytes = self.bytes();
        let mut cut = self.page.max(self.taken);
        while cut < self.next_page {
            let (key, end) = entry::read(bytes, cut);
            if !wanted(&bytes[key]) {
                break;
            }
            cut = end;
        }
        out.extend_from_slice(&bytes[self.taken..cut]);
        let is_spent = self.unread.is_empty() && cut == bytes.len();
        self.taken = cut;

        if is_spent {
            *self = Self::new(Run::default(), 0);
        } else if !self.unread.is_empty() && cut > 2 * self.read_size {
            // It had grown to give much to one block.
            self.forget_taken();
            self.buffer.shrink_to_fit();
        }
    }
}

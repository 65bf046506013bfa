//! A sorted run, and the cursor with which a merge reads it.

use std::ops::Range;

use super::block::BYTES_PER_ENTRY;
use super::entry::{self, PAGE_HEADER, PAGE_SIZE};
use super::run_memory::MappedRun;
use super::spill::Spill;
use crate::error::Result;
use crate::simd::{CACHE_LINE, prefetch};

/// The smallest read from disk.
const SMALLEST_READ: usize = 12 << 10;

/// Pages of sorted entries, in memory or on disk.
#[derive(Clone, Default)]
pub(super) struct Run {
    pub in_memory: Option<MappedRun>,
    pub on_disk: Range<u64>,
    pub longest_page: usize,
}

impl Run {
    pub fn size(&self) -> u64 {
        self.in_memory.as_ref().map_or(self.on_disk.end - self.on_disk.start, |run| run.bytes().len() as u64)
    }

    /// The least buffer memory that merging this run needs. A run in memory needs none.
    pub fn buffer_size(&self) -> usize {
        // The merge holds the current page, the next page, and a copy of that page's first key.
        if self.on_disk.is_empty() { 0 } else { SMALLEST_READ + 3 * self.longest_page }
    }
}

/// Reads a run for a merge. The merge peeks at the next page, enters it, and then takes entries from the pages entered.
pub(super) struct RunCursor {
    in_memory: Option<MappedRun>,
    /// For a run on disk, the part that has been read and not yet discarded.
    buffer: Vec<u8>,
    unread: Range<u64>,
    read_size: usize,
    /// An offset into the run's bytes or the buffer: the first entry not yet taken. `page` is the last page entered,
    /// and `next_page` the one after it.
    taken: usize,
    page: usize,
    next_page: usize,
    /// The next page's length and number of entries. They are saved here, since its header has left the cache by the
    /// time it is entered.
    peeked: (usize, usize),
}

impl RunCursor {
    pub fn next_page_len(&self) -> usize {
        self.peeked.0
    }

    /// The run that this cursor reads. It is valid only while nothing has been taken.
    pub fn untouched_run(&self) -> Run {
        let on_disk = self.unread.start - self.buffer.len() as u64..self.unread.end;
        Run { in_memory: self.in_memory.clone(), on_disk, longest_page: self.peeked.0 }
    }

    /// `spare` is extra memory that the cursor may use to read more from disk at once.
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
        // A merge alternates between too many runs for the hardware prefetcher to follow.
        prefetch(self.bytes(), self.next_page + len);
        Ok(Some(&self.bytes()[entry::read(self.bytes(), self.next_page).0]))
    }

    /// Reads from disk if need be, so that `len` bytes from the start of the next page are in memory.
    fn load(&mut self, len: usize, spill: &Spill) -> Result<()> {
        if self.next_page + len <= self.bytes().len() {
            return Ok(());
        }
        self.forget_taken();
        let held = self.buffer.len();
        let needed = self.next_page + len;
        // Keep the buffer at a constant size. Thousands of buffers that resize on each read would fragment the heap.
        let wanted =
            if needed <= self.read_size / 2 { self.read_size - held } else { (needed - held).max(self.read_size) };
        let wanted = (self.unread.end - self.unread.start).min(wanted as u64);
        // Normally allocate exactly. If one block takes much of this run, let the buffer double instead, which keeps
        // its growth cheap.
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

    /// Advances into the page that [`RunCursor::peek`] looked at. Returns the memory that its entries will take in a
    /// block.
    pub fn enter_page(&mut self) -> usize {
        let (len, entries) = self.peeked;
        (self.page, self.next_page) = (self.next_page, self.next_page + len);
        len + entries * BYTES_PER_ENTRY
    }

    /// Prefetches the bytes that [`RunCursor::take`] will search.
    #[inline]
    pub fn prefetch(&self) {
        let searched = (self.page.max(self.taken)..self.next_page).step_by(CACHE_LINE);
        let bytes = self.bytes();
        searched.take(PAGE_SIZE / CACHE_LINE).for_each(|at| prefetch(bytes, at));
    }

    /// Moves entries from the entered pages to `out`, and stops before the first whose key is not `wanted`. Only the
    /// last entered page is searched, so all entries of earlier pages must be wanted.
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
            // The buffer grew because one block took much of this run. Shrink it again.
            self.forget_taken();
            self.buffer.shrink_to_fit();
        }
    }
}

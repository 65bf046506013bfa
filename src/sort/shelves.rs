//! The memory in which runs are kept.
//!
//! Runs lie side by side in large mappings, for which the system can use huge pages. Faulting small
//! pages in one by one would take a good part of a sort's time.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use memmap2::MmapMut;

use crate::sync::lock;

const LARGEST_SHELF: usize = 64 << 20;

pub(super) struct Shelves {
    threads: usize,
    stock: Mutex<Stock>,
}

struct Stock {
    /// Those that no thread is writing to.
    open: Vec<Shelf>,
    mapped: usize,
    limit: usize,
}

pub(super) struct Shelf {
    map: MmapMut,
    used: usize,
    /// Where the mapping goes when the shelf is closed, and its runs find it.
    closed: Arc<OnceLock<MmapMut>>,
}

/// A run's bytes. The mapping lasts as long as any run in it.
pub(super) struct Shelved {
    map: Arc<OnceLock<MmapMut>>,
    range: Range<usize>,
}

impl Shelved {
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.map.get().expect("shelves are closed before a merge")[self.range.clone()]
    }
}

impl Shelf {
    pub fn room(&mut self) -> &mut [u8] {
        &mut self.map[self.used..]
    }

    fn close(self) {
        self.closed.get_or_init(|| self.map);
    }
}

impl Shelves {
    pub fn new(limit: usize, threads: usize) -> Self {
        Self { threads, stock: Mutex::new(Stock { open: Vec::new(), mapped: 0, limit }) }
    }

    /// One with room for `len` bytes, unless the memory is spent.
    pub fn take(&self, len: usize) -> Option<Shelf> {
        let Stock { open, mapped, limit } = &mut *lock(&self.stock);
        if let Some(at) = open.iter().position(|shelf| shelf.map.len() - shelf.used >= len) {
            return Some(open.swap_remove(at));
        }
        // They grow with the job, and no thread takes the room that the others will need.
        let left = Some(*limit - *mapped).filter(|&left| left >= len)?;
        let size = (*mapped).min(left / self.threads).min(LARGEST_SHELF).max(4 * len).min(left);
        let map = MmapMut::map_anon(size).ok()?;
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        *mapped += size;
        if open.len() > self.threads {
            open.remove(0).close();
        }
        Some(Shelf { map, used: 0, closed: Arc::default() })
    }

    /// Keeps the first `len` bytes of its room.
    pub fn put_back(&self, mut shelf: Shelf, len: usize) -> Shelved {
        let shelved = Shelved { map: shelf.closed.clone(), range: shelf.used..shelf.used + len };
        shelf.used += len;
        lock(&self.stock).open.push(shelf);
        shelved
    }

    /// From now on the runs can be read.
    pub fn close(&self) {
        lock(&self.stock).open.drain(..).for_each(Shelf::close);
    }
}

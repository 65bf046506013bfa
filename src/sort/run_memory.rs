//! The memory in which runs are kept.
//!
//! Runs are stored end to end in large anonymous mappings, for which the kernel can use huge pages. Faulting in small
//! pages one by one would take a good part of a sort's time.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use memmap2::MmapMut;

use super::budget::HUGE_PAGE;
use crate::sync::lock;

const LARGEST_MAPPING: usize = 64 << 20;

pub(super) struct RunMemory {
    threads: usize,
    mappings: Mutex<Mappings>,
}

struct Mappings {
    /// The mappings that have room left, and that no thread is writing to.
    open: Vec<RunMapping>,
    mapped: usize,
    limit: usize,
}

pub(super) struct RunMapping {
    map: MmapMut,
    used: usize,
    /// The mapping moves here when it is closed. Its runs share this cell, and read their bytes through it.
    closed: Arc<OnceLock<MmapMut>>,
}

/// A run's bytes within a mapping. The mapping is freed once all its runs are dropped.
#[derive(Clone)]
pub(super) struct MappedRun {
    map: Arc<OnceLock<MmapMut>>,
    range: Range<usize>,
}

impl MappedRun {
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.map.get().expect("mappings are closed before a merge")[self.range.clone()]
    }
}

impl RunMapping {
    pub fn room(&mut self) -> &mut [u8] {
        &mut self.map[self.used..]
    }

    fn close(self) {
        self.closed.get_or_init(|| self.map);
    }
}

impl RunMemory {
    pub fn new(limit: usize, threads: usize) -> Self {
        Self { threads, mappings: Mutex::new(Mappings { open: Vec::new(), mapped: 0, limit }) }
    }

    /// Lends out a mapping with room for `len` more bytes. None if the memory for runs is used up.
    pub fn take(&self, len: usize) -> Option<RunMapping> {
        let Mappings { open, mapped, limit } = &mut *lock(&self.mappings);
        if let Some(at) = open.iter().position(|mapping| mapping.map.len() - mapping.used >= len) {
            return Some(open.swap_remove(at));
        }
        // Each new mapping is about as large as all earlier ones together, but takes only this thread's share of what
        // is left.
        let left = Some(*limit - *mapped).filter(|&left| left >= len)?;
        let size = (*mapped).min(left / self.threads).min(LARGEST_MAPPING).max(4 * len);
        // One huge page costs less than a few dozen small ones.
        let size = if len >= HUGE_PAGE / 64 { size.next_multiple_of(HUGE_PAGE) } else { size }.min(left);
        let map = MmapMut::map_anon(size).ok()?;
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        *mapped += size;
        if open.len() > self.threads {
            open.remove(0).close();
        }
        Some(RunMapping { map, used: 0, closed: Arc::default() })
    }

    /// Takes back a lent mapping. The `len` bytes that were just written to it become a run.
    pub fn put_back(&self, mut mapping: RunMapping, len: usize) -> MappedRun {
        let run = MappedRun { map: mapping.closed.clone(), range: mapping.used..mapping.used + len };
        mapping.used += len;
        lock(&self.mappings).open.push(mapping);
        run
    }

    /// Closes all mappings. Runs can be read only after this.
    pub fn close(&self) {
        lock(&self.mappings).open.drain(..).for_each(RunMapping::close);
    }
}

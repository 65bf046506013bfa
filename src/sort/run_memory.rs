//! The memory in which runs are kept.
//!
//! Runs lie side by side in large mappings, for which the system can use huge pages. Faulting small
//! pages in one by one would take a good part of a sort's time.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use memmap2::MmapMut;

use crate::sync::lock;

const LARGEST_MAPPING: usize = 64 << 20;

pub(super) struct RunMemory {
    threads: usize,
    mappings: Mutex<Mappings>,
}

struct Mappings {
    /// The mappings that have room, and that no thread is writing to.
    open: Vec<RunMapping>,
    mapped: usize,
    limit: usize,
}

pub(super) struct RunMapping {
    map: MmapMut,
    used: usize,
    /// Where the bytes go once no more is written, so that its runs can read them.
    closed: Arc<OnceLock<MmapMut>>,
}

/// A run's bytes. The mapping lasts as long as any run in it.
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

    /// A mapping with room for `len` bytes, unless the memory is spent.
    pub fn take(&self, len: usize) -> Option<RunMapping> {
        let Mappings { open, mapped, limit } = &mut *lock(&self.mappings);
        if let Some(at) = open.iter().position(|mapping| mapping.map.len() - mapping.used >= len) {
            return Some(open.swap_remove(at));
        }
        // Mappings grow with the job, and no thread takes the room that the others will need.
        let left = Some(*limit - *mapped).filter(|&left| left >= len)?;
        let size = (*mapped).min(left / self.threads).min(LARGEST_MAPPING).max(4 * len).min(left);
        let map = MmapMut::map_anon(size).ok()?;
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        *mapped += size;
        if open.len() > self.threads {
            open.remove(0).close();
        }
        Some(RunMapping { map, used: 0, closed: Arc::default() })
    }

    /// Keeps the first `len` bytes of the mapping's room as a run.
    pub fn put_back(&self, mut mapping: RunMapping, len: usize) -> MappedRun {
        let run = MappedRun { map: mapping.closed.clone(), range: mapping.used..mapping.used + len };
        mapping.used += len;
        lock(&self.mappings).open.push(mapping);
        run
    }

    /// From now on the runs can be read.
    pub fn close(&self) {
        lock(&self.mappings).open.drain(..).for_each(RunMapping::close);
    }
}

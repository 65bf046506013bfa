//! Blocks of bytes, in memory while a budget lasts and then in a temporary file.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::combine::storage::Buffer;
use crate::error::Result;
use crate::sort::{Resources, Spill};

pub(super) struct Store {
    file: Spill,
    /// The memory that blocks may still take.
    room: AtomicUsize,
}

pub(super) enum Stored {
    InMemory(Buffer),
    OnDisk(Range<u64>),
}

impl Stored {
    pub fn len(&self) -> usize {
        match self {
            Self::InMemory(bytes) => bytes.len(),
            Self::OnDisk(range) => (range.end - range.start) as usize,
        }
    }
}

impl Store {
    /// It takes half of the memory, and leaves the other half for reading the blocks back.
    pub fn new(resources: &Resources) -> Self {
        Self { file: Spill::new(resources.temp_dir.clone()), room: AtomicUsize::new(resources.memory / 2) }
    }

    pub fn put(&self, bytes: &[u8]) -> Result<Stored> {
        if self.room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |room| room.checked_sub(bytes.len())).is_err() {
            return self.file.append(bytes).map(Stored::OnDisk);
        }
        let mut copy = Buffer::default();
        copy.extend(bytes.len()).copy_from_slice(bytes);
        Ok(Stored::InMemory(copy))
    }

    /// Fills `out` from a block, starting at its byte `start`.
    pub fn read(&self, block: &Stored, start: usize, out: &mut [u8]) -> Result<()> {
        match block {
            Stored::InMemory(bytes) => out.copy_from_slice(&bytes[start..][..out.len()]),
            Stored::OnDisk(range) => self.file.read(range.start + start as u64, out)?,
        }
        Ok(())
    }
}

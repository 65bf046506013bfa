//! Memory budgets, and how a shuffle shares one out.

use std::path::PathBuf;

use crate::simd::Isa;

pub(crate) const DEFAULT_BUDGET: usize = 256 << 20;
/// A task shares its container with the JVM.
pub(crate) const TASK_BUDGET: usize = 64 << 20;
/// Below this, the keys that fit in a budget can be numbered in 30 bits. More is not used.
pub(crate) const LARGEST_BUDGET: usize = 32 << 30;

/// A larger block would leave the cache, and a smaller one would make needlessly many runs.
const LARGEST_BLOCK: usize = 4 << 20;
const SMALLEST_BLOCK: usize = 128 << 10;
/// With less than this for each thread, fewer threads are quicker.
const SMALLEST_SHARED_BLOCK: usize = 512 << 10;

/// What a shuffle may use.
#[derive(Clone, Debug)]
pub(crate) struct Resources {
    pub memory: usize,
    pub temp_dir: PathBuf,
    pub threads: usize,
    pub isa: Isa,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Shares {
    pub isa: Isa,
    pub threads: usize,
    /// What each thread sorts at once. Its input or output takes as much again.
    pub block: usize,
    /// For reading runs back from the disk.
    pub buffers: usize,
    /// For runs that stay in memory.
    pub runs: usize,
}

impl Shares {
    pub fn new(&Resources { memory, threads, isa, .. }: &Resources) -> Self {
        let threads = threads.min(memory / (8 * SMALLEST_SHARED_BLOCK)).max(1);
        let block = (memory / (8 * threads)).clamp(SMALLEST_BLOCK, LARGEST_BLOCK);
        let buffers = (memory / 4).min(64 << 20);
        let runs = memory.saturating_sub(2 * block * threads + buffers).max(memory / 4);
        Self { isa, threads, block, buffers: buffers.max(1 << 20), runs }
    }
}

/// Empties a vector and gives its pages back. Freeing it would teach glibc to keep the next one
/// of that size on the heap, where growing means copying.
pub(crate) fn release<T>(vector: &mut Vec<T>) {
    vector.clear();
    vector.shrink_to(1);
}

/// For a vector that is about to be dropped, and is usually small.
#[inline(always)]
pub(crate) fn release_if_large<T>(vector: &mut Vec<T>) {
    const SMALLEST_MAPPED: usize = 128 << 10;
    if vector.capacity() * size_of::<T>() >= SMALLEST_MAPPED {
        release(vector);
    }
}

//! Memory budgets, and how a shuffle divides its budget.

use std::path::PathBuf;

use crate::simd::Isa;

pub(crate) const DEFAULT_BUDGET: usize = 256 << 20;
/// The default inside a task, which is smaller because the task shares its container with the JVM.
pub(crate) const TASK_BUDGET: usize = 64 << 20;
/// A larger budget counts as this much. The keys that fit in it can still be numbered in 30 bits.
pub(crate) const LARGEST_BUDGET: usize = 32 << 30;
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// The limits on a block's size. A larger block would not fit the cache, and a smaller one would make too many runs.
const LARGEST_BLOCK: usize = 4 << 20;
const SMALLEST_BLOCK: usize = 128 << 10;
/// If each thread's block would be smaller than this, it is faster to use fewer threads.
const SMALLEST_SHARED_BLOCK: usize = 512 << 10;

/// The memory, temporary folder, threads and instruction set that a shuffle may use.
#[derive(Clone, Debug)]
pub(crate) struct Resources {
    pub memory: usize,
    pub temp_dir: PathBuf,
    pub threads: usize,
    pub isa: Isa,
}

/// How a shuffle's memory is divided among its uses.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shares {
    pub isa: Isa,
    pub threads: usize,
    /// The size of the block that each thread sorts at once. The thread's input or output takes as much again.
    pub block: usize,
    /// The memory for the buffers that read runs back from disk.
    pub buffers: usize,
    /// The memory for runs that are not spilled.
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

/// Empties a vector and returns its memory to the system. It shrinks and does not free. Freeing a large block raises
/// glibc's mmap threshold, which would put the next such vector on the heap, where growing it means copying.
pub(crate) fn release<T>(vector: &mut Vec<T>) {
    vector.clear();
    vector.shrink_to(1);
}

/// Calls [`release`] if the vector is large enough for glibc to have mapped it. Use it before dropping a vector that is
/// usually small.
#[inline(always)]
pub(crate) fn release_if_large<T>(vector: &mut Vec<T>) {
    const SMALLEST_MAPPED: usize = 128 << 10;
    if vector.capacity() * size_of::<T>() >= SMALLEST_MAPPED {
        release(vector);
    }
}

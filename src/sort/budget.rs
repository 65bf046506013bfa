//! Memory budgets.

pub(crate) const DEFAULT_BUDGET: usize = 256 << 20;
/// A task shares its container with the JVM.
pub(crate) const TASK_BUDGET: usize = 64 << 20;
/// Below this, the keys that fit in a budget can be numbered in 30 bits. More is not used.
pub(crate) const LARGEST_BUDGET: usize = 32 << 30;

/// Empties a vector and gives its pages back. Freeing it would teach glibc to keep the next one
/// of that size on the heap, where growing means copying.
pub(crate) fn release<T>(vector: &mut Vec<T>) {
    vector.clear();
    vector.shrink_to(1);
}

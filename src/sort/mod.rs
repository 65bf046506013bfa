//! Sorting, in memory and through the disk.

pub(crate) mod budget;
mod keys;
pub(crate) mod order;
mod sorter;
mod spill;

pub(crate) use keys::{NotPlainDecimal, SortKeys};
pub(crate) use sorter::Sorter;
pub(crate) use spill::Spill;

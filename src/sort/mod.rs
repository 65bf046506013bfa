//! Sorting, in memory and through the disk.

pub(crate) mod budget;
pub(crate) mod order;
mod sorter;
mod spill;

pub(crate) use sorter::Sorter;
pub(crate) use spill::Spill;

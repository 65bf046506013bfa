//! A Streaming job as data: its arguments, its settings and Hadoop's names for them. Nothing here reads a file.

pub(crate) mod arguments;
mod class_names;
#[cfg(feature = "cli")]
pub(crate) mod globs;
#[cfg(feature = "cli")]
mod partitioner;
pub(crate) mod property;
pub(crate) mod setting_table;
pub(crate) mod settings;
mod task;
pub(crate) mod words;

pub(crate) use task::Task;

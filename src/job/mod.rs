//! A Streaming job as data: its arguments, its settings and Hadoop's names for them. Nothing here reads a file.

#[cfg(feature = "cli")]
pub(crate) mod arguments;
#[cfg(feature = "cli")]
pub(crate) mod globs;
#[cfg(feature = "cli")]
mod partitioner;
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub(crate) mod property;
pub(crate) mod settings;
#[cfg(feature = "cli")]
pub(crate) mod words;

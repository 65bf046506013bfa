//! Streaming jobs.
//!
//! A `description` becomes a command, which is printed or run. Running starts with its `arguments`,
//! of which `submission` makes `settings` for the `local` runner. Inside a `task`, the same settings
//! come from the environment.

#[cfg(feature = "cli")]
mod arguments;
#[cfg(feature = "cli")]
mod description;
#[cfg(feature = "cli")]
mod fit;
#[cfg(feature = "cli")]
mod limits;
#[cfg(feature = "cli")]
pub(crate) mod local;
#[cfg(feature = "cli")]
mod partitioner;
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub(crate) mod property;
#[cfg(feature = "cli")]
pub(crate) mod reporter;
#[cfg(feature = "cli")]
mod role;
pub(crate) mod settings;
#[cfg(feature = "cli")]
mod submission;
pub(crate) mod task;
#[cfg(feature = "cli")]
pub(crate) mod words;

#[cfg(feature = "cli")]
pub(crate) use description::{Additions, Description, Operations, Placing, Reading};

//! Streaming jobs.
//!
//! A `description` becomes a command, which is printed or run. Running starts with its `arguments`,
//! of which `submission` makes `settings` for the `local` runner. Inside a `task`, the same settings
//! come from the environment.

mod arguments;
mod conflict;
mod description;
mod fit;
pub(crate) mod local;
mod partitioner;
pub(crate) mod property;
pub(crate) mod reporter;
mod role;
pub(crate) mod settings;
mod submission;
pub(crate) mod task;
pub(crate) mod words;

pub(crate) use conflict::Conflict;
pub(crate) use description::{Additions, Description, Operations, Placing, Reading};

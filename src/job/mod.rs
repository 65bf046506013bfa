//! Life inside a Streaming job: its settings and its counters.

pub(crate) mod command;
pub(crate) mod property;
pub(crate) mod reporter;
pub(crate) mod task;

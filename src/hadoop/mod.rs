//! Life inside a Streaming job: its settings, its counters, and routing.

#[cfg(feature = "cli")]
pub(crate) mod command;
#[cfg(feature = "cli")]
pub(crate) mod property;
#[cfg(feature = "cli")]
pub(crate) mod reporter;
pub(crate) mod route;
#[cfg(feature = "cli")]
pub(crate) mod task;

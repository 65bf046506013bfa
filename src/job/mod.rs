//! Streaming jobs: their settings, life inside a task, and the command that submits one.

pub(crate) mod command;
mod fit;
pub(crate) mod property;
pub(crate) mod reporter;
mod role;
pub(crate) mod settings;
pub(crate) mod task;
pub(crate) mod words;

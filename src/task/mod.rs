//! One task of a job.
//!
//! [`Task`] is what a command learns from the environment when Hadoop runs it. The rest does a task's work:
//! `steps` reads the settings into a mapper, a combiner and a reducer, `sides` drives them, and a `host`
//! starts their commands.

mod environment;

#[cfg(feature = "cli")]
pub(crate) mod boosted;
#[cfg(feature = "cli")]
pub(crate) mod children;
#[cfg(feature = "cli")]
pub(crate) mod class;
#[cfg(feature = "cli")]
pub(crate) mod exchange;
#[cfg(feature = "cli")]
mod field_selection;
#[cfg(feature = "cli")]
mod fit;
#[cfg(feature = "cli")]
pub(crate) mod host;
#[cfg(feature = "cli")]
mod limits;
#[cfg(feature = "cli")]
pub(crate) mod program;
#[cfg(feature = "cli")]
pub(crate) mod record_job;
#[cfg(feature = "cli")]
pub(crate) mod refusal;
#[cfg(feature = "cli")]
pub(crate) mod reporter;
#[cfg(feature = "cli")]
mod role;
#[cfg(feature = "cli")]
pub(crate) mod sides;
#[cfg(feature = "cli")]
pub(crate) mod step;
#[cfg(feature = "cli")]
pub(crate) mod steps;
#[cfg(feature = "cli")]
pub(crate) mod stream;
#[cfg(feature = "cli")]
mod watch;

pub(crate) use environment::Task;

//! One task of a job.
//!
//! [`Task`] is what a command learns from the environment when Hadoop runs it. The rest does a task's work:
//! `steps` reads the settings into a mapper, a combiner and a reducer, `sides` drives them, and a `host`
//! starts their commands.

pub(crate) mod boosted;
pub(crate) mod children;
pub(crate) mod class;
pub(crate) mod exchange;
mod field_selection;
mod fit;
pub(crate) mod host;
mod limits;
pub(crate) mod program;
pub(crate) mod record_job;
pub(crate) mod refusal;
pub(crate) mod reporter;
mod role;
pub(crate) mod sides;
pub(crate) mod step;
pub(crate) mod steps;
pub(crate) mod stream;
mod watch;

//! One task of a job, whether the local runner or Hadoop runs it.
//!
//! ```text
//! map      input → mapper → partitioner → combiner → exchange
//! reduce   exchange → inbox → reducer → output
//! ```
//!
//! A [`JobKind`](kind::JobKind) does that work: `streaming_job` or `record_job`. A [`Host`](host::Host) starts the
//! user's commands for it, through `command`. `boosted` is the host inside Hadoop.
//!
//! `fit`, `limits` and `process_role` serve another case: a job that runs a command such as `combine` as its own step.

pub(crate) mod boosted;
pub(crate) mod children;
pub(crate) mod class;
mod combiner_watch;
pub(crate) mod command;
pub(crate) mod counter;
pub(crate) mod cpu;
pub(crate) mod exchange;
mod field_selection;
mod fit;
pub(crate) mod host;
pub(crate) mod inbox;
pub(crate) mod kind;
mod limits;
pub(crate) mod load;
mod pacer;
mod pipe;
mod prefixed;
mod process_role;
pub(crate) mod program;
pub(crate) mod record_job;
pub(crate) mod refusal;
pub(crate) mod reporter;
pub(crate) mod role;
pub(crate) mod step;
pub(crate) mod steps;
pub(crate) mod stream;
pub(crate) mod streaming_job;
pub(crate) mod text_format;

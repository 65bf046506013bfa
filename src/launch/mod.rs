//! What starts a job: Hadoop's client, the command that `job` prints, and a script's calls of Hadoop's launchers.
//!
//! ```text
//! script → bash → hook ─┬ boost: job_call → the real launcher, with rewritten arguments
//!                       └ local: stand_ins
//! ```
//!
//! Each call is a process of its own. It leaves an entry in a `journal`, from which `boost` gives its `account`.

pub(crate) mod account;
pub(crate) mod boost;
mod client_run;
mod compare;
pub(crate) mod configuration;
pub(crate) mod description;
pub(crate) mod hook;
pub(crate) mod job_call;
mod job_record;
pub(crate) mod journal;
pub(crate) mod launchers;
pub(crate) mod private_folder;
pub(crate) mod stand_ins;
pub(crate) mod submission;
pub(crate) mod supervisor;

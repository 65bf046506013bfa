//! One task of a job.

mod environment;

#[cfg(feature = "cli")]
pub(crate) mod children;
#[cfg(feature = "cli")]
pub(crate) mod class;
#[cfg(feature = "cli")]
pub(crate) mod exchange;
#[cfg(feature = "cli")]
mod fit;
#[cfg(feature = "cli")]
mod limits;
#[cfg(feature = "cli")]
pub(crate) mod refusal;
#[cfg(feature = "cli")]
pub(crate) mod reporter;
#[cfg(feature = "cli")]
mod role;
#[cfg(feature = "cli")]
pub(crate) mod stream;
#[cfg(feature = "cli")]
pub(crate) mod watch;

pub(crate) use environment::Task;

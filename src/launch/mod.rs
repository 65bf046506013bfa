//! What starts a job: Hadoop's client, the command that `job` prints, launchers, and the stand-ins behind them.

pub(crate) mod boost;
pub(crate) mod description;
pub(crate) mod launchers;
pub(crate) mod private_folder;
pub(crate) mod stand_ins;
pub(crate) mod submission;

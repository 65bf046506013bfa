//! One module for each command. None imports another.

pub(super) mod boost;
pub(super) mod cat;
pub(super) mod combine;
pub(super) mod diff;
pub(super) mod explain;
pub(super) mod generate;
pub(super) mod job;
pub(super) mod local;
pub(super) mod partition;
pub(super) mod plan;
pub(super) mod run;
pub(super) mod skew;
pub(super) mod sort;
pub(super) mod split;
pub(super) mod streaming;
pub(super) mod task;
pub(super) mod verify;

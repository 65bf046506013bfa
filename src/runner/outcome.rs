//! What a local job that has succeeded has to tell.

use std::time::Duration;

use super::counters::Counters;
use crate::error::Error;
use crate::task::load::Load;

#[derive(Default)]
pub(crate) struct JobOutcome {
    pub counters: Counters,
    pub maps: usize,
    /// The wall time of all maps, and of all reduces.
    pub map_time: Duration,
    pub reduce_time: Duration,
    /// The attempts that failed, and whose tasks were tried again.
    pub failed_attempts: u64,
    /// One for each partition, in order.
    pub reducers: Vec<ReducerLoad>,
    /// Ways to make the job faster, each as a sentence.
    pub advice: Vec<String>,
    /// What `--check` has found, if it was told to keep the output in spite of that.
    pub findings: Vec<String>,
    /// Set if the combiner changed keys or their order.
    pub(super) combiner_warning: Option<Error>,
    /// A sum of the hashes of the output's lines, if the run was asked for it. No order of the lines changes it.
    pub(super) fingerprint: u64,
}

pub(crate) struct ReducerLoad {
    pub partition: usize,
    pub load: Load,
    pub time: Duration,
}

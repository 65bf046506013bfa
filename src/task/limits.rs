//! What a task allows a command of ours: its cores, the time between heartbeats, and its share of the input.

use std::time::Duration;

use super::process_role::ProcessRole;
use crate::error::Result;
use crate::job::Task;
use crate::job::property::*;

impl Task {
    pub fn vcores(self) -> Result<usize> {
        let property = if self.is_reduce() { REDUCE_CORES } else { MAP_CORES };
        Ok(self.number(property)?.unwrap_or(1))
    }

    /// How often to send a heartbeat: ten times within the job's timeout, and at least every ten seconds.
    pub fn status_interval(self) -> Duration {
        let timeout = self.number(TIMEOUT).ok().flatten().filter(|&millis| millis > 0);
        Duration::from_millis(timeout.map_or(10_000, |millis: u64| (millis / 10).min(10_000)))
    }

    /// Whether this process is sure to be given a file from its first line, and is not the combiner.
    pub fn reads_a_whole_file(self) -> Result<bool> {
        Ok(!self.is_reduce()
            && self.number(MIN_SPLIT_SIZE)? == Some(WHOLE_FILES)
            && self.word(INPUT_FORMAT).is_none_or(|class| class.ends_with("TextInputFormat"))
            && !ProcessRole::of_this_process(self).may_be_combiner)
    }
}

//! This process as a part of a task, whose settings Streaming hands over in the environment.

use std::ops::Deref;

use crate::error::cause::JobFault;
use crate::error::{Error, Result};
use crate::job::property::*;
use crate::job::settings::Settings;
use crate::record::KeyRule;

/// Proof that this process runs inside a task.
#[derive(Clone, Copy)]
pub(crate) struct Task(());

impl Deref for Task {
    type Target = Settings;

    fn deref(&self) -> &Settings {
        &Settings::Environment
    }
}

impl Task {
    pub fn from_environment() -> Option<Self> {
        let always_set = [TASK_ID, IS_MAP, TASK_INDEX, REDUCES];
        always_set.iter().any(|name| Settings::Environment.get(name).is_some()).then_some(Self(()))
    }

    /// True also for a combiner that a reduce task runs.
    pub fn is_reduce(self) -> bool {
        self.is_false(IS_MAP)
    }

    /// Whether this is a map, each of whose lines Hadoop takes for a key and places by all of its bytes.
    pub fn places_whole_lines(self) -> Result<bool> {
        Ok(!self.is_reduce() && self.is_key_only(MAP_OUTPUT) && self.reducers()? > 0 && !self.is_routed()?)
    }

    /// The rule for the lines that this task's commands read. A flag beats the job's setting.
    pub fn key_rule(self, separator: Option<&[u8]>, key_fields: Option<usize>) -> Result<KeyRule> {
        let in_key = self.separator(MAP_OUTPUT_SEPARATOR);
        let after_key = if self.is_reduce() { self.separator(REDUCE_INPUT_SEPARATOR) } else { in_key.clone() };
        let separator = separator.unwrap_or(&after_key);
        let fields = if self.is_reduce() && separator != in_key {
            // The fields of a key keep the mapper's separator, so to another one the key is one field.
            1
        } else {
            self.key_fields(MAP_KEY_FIELDS)?
        };
        KeyRule::new(separator, key_fields.unwrap_or(fields))
    }

    /// Refuses to print tokens that would not bring records to their reducers.
    pub fn check_routing(self, partitions: u32) -> Result<()> {
        if self.is_reduce() {
            return Err(Error::usage("nothing partitions a reducer's output").because(JobFault::RoutedInReducer));
        }
        // A single reducer gets every record, whatever the partitioner.
        let mut missing = if partitions == 1 { Vec::new() } else { self.missing_router_flags()? };
        let reducers = self.reducers()?;
        if reducers != partitions {
            missing.push(format!("-numReduceTasks {partitions} (it has {reducers})"));
        }
        if missing.is_empty() {
            return Ok(());
        }
        let problem = format!("the job would not honour routing tokens; it needs {}", missing.join(" "));
        Err(Error::usage(problem).because(JobFault::Unrouted))
    }
}

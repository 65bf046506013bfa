//! This process as a part of a task, whose settings Streaming hands over in the environment.

use std::ops::Deref;
use std::time::Duration;

use super::conflict::Conflict;
use super::property::*;
use super::role::Role;
use super::settings::{Framing, Settings};
use crate::error::{Error, Result};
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

    pub fn vcores(self) -> Result<usize> {
        let property = if self.is_reduce() { "mapreduce.reduce.cpu.vcores" } else { "mapreduce.map.cpu.vcores" };
        Ok(self.number(property)?.unwrap_or(1))
    }

    /// How often to show a sign of life: well within the job's timeout.
    pub fn status_interval(self) -> Duration {
        let timeout = self.number("mapreduce.task.timeout").ok().flatten().filter(|&millis| millis > 0);
        Duration::from_millis(timeout.map_or(10_000, |millis: u64| (millis / 10).min(10_000)))
    }

    /// Whether this process is sure to be given a file from its first line, and is not the combiner.
    pub fn reads_a_whole_file(self) -> Result<bool> {
        Ok(!self.is_reduce()
            && self.number(LEAST_SPLIT)? == Some(WHOLE_FILES)
            && self.word(INPUT_FORMAT).is_none_or(|class| class.ends_with("TextInputFormat"))
            && !Role::of_this_process(self).may_be_combiner)
    }

    /// Whether Hadoop takes each of the mapper's lines for a key, and places it by all of its bytes.
    pub(super) fn places_whole_lines(self) -> Result<bool> {
        Ok(self.framing(MAP_OUTPUT) == Framing::KeyOnly && self.reducers()? > 0 && !self.is_routed()?)
    }

    /// The rule for the lines that this task's commands read. A flag beats the job's setting.
    pub fn key_rule(self, separator: Option<&[u8]>, key_fields: Option<usize>) -> Result<KeyRule> {
        let in_key = self.separator(MAP_OUTPUT_SEPARATOR);
        let after_key = if self.is_reduce() { self.separator(REDUCE_INPUT_SEPARATOR) } else { in_key.clone() };
        let separator = separator.unwrap_or(&after_key);
        let fields = if !self.is_reduce() && self.places_whole_lines()? {
            // More than any line has.
            i32::MAX as usize
        } else if self.is_reduce() && separator != in_key {
            // The fields of a key keep the mapper's separator, so to another one the key is one field.
            1
        } else {
            self.key_fields(MAP_KEY_FIELDS)?
        };
        KeyRule::new(separator, key_fields.unwrap_or(fields))
    }

    /// Refuses to print tokens that would not bring records to their reducers.
    pub fn check_routing(self, partitions: u32, is_ordered: bool) -> Result<()> {
        if self.is_reduce() {
            return Err(Error::usage("nothing partitions a reducer's output").because(Conflict::RoutedInReducer));
        }
        let is_placed = partitions == 1 || !is_ordered && self.is_routed()?;
        let mut missing = if is_placed { Vec::new() } else { self.missing_router_flags(is_ordered)? };
        let reducers = self.reducers()?;
        if reducers != partitions {
            missing.push(format!("-numReduceTasks {partitions} (it has {reducers})"));
        }
        if missing.is_empty() {
            return Ok(());
        }
        let problem = format!("the job would not honour routing tokens; it needs {}", missing.join(" "));
        Err(Error::usage(problem).because(Conflict::Unrouted))
    }
}

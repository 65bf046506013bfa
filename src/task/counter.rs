//! The counters that a task keeps itself, as opposed to those that the user's commands report.

use super::role::Role;

/// The group of the counters that Hadoop does not have.
pub(crate) const OWN_GROUP: &str = "partcomb";
/// The name under which Hadoop's client prints the group of its record counts.
pub(crate) const FRAMEWORK_GROUP: &str = "Map-Reduce Framework";
/// The name by which a `reporter:counter` line reaches that group.
pub(crate) const FRAMEWORK_CLASS: &str = "org.apache.hadoop.mapreduce.TaskCounter";

/// Hadoop fails a job that has over 120 counters, so no name may depend on the data.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Counter {
    MapInputRecords,
    MapOutputRecords,
    CombineInputRecords,
    CombineOutputRecords,
    ReduceInputGroups,
    ReduceInputRecords,
    ReduceOutputRecords,
    /// Milliseconds of processor time in a user's command, and in the processes that it waited for.
    CommandCpu(Role),
    /// Milliseconds of processor time in partcomb.
    OwnCpu,
    /// Keys that have text where the comparator expects a number.
    TextsAsNumbers,
    StageInput(StageName),
    StageOutput(StageName),
    /// Records that `--skip-invalid` dropped.
    StageSkipped(StageName),
}

/// A stage of a record job, which counts under the name of the command that does the same work.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum StageName {
    Combine,
    Reduce,
    Sort,
}

/// Hadoop's own record counts, each with its constant in the enum [`FRAMEWORK_CLASS`].
const FRAMEWORK: [(Counter, &str); 7] = [
    (Counter::MapInputRecords, "MAP_INPUT_RECORDS"),
    (Counter::MapOutputRecords, "MAP_OUTPUT_RECORDS"),
    (Counter::CombineInputRecords, "COMBINE_INPUT_RECORDS"),
    (Counter::CombineOutputRecords, "COMBINE_OUTPUT_RECORDS"),
    (Counter::ReduceInputGroups, "REDUCE_INPUT_GROUPS"),
    (Counter::ReduceInputRecords, "REDUCE_INPUT_RECORDS"),
    (Counter::ReduceOutputRecords, "REDUCE_OUTPUT_RECORDS"),
];

impl Counter {
    /// The name that a job's log shows.
    pub fn name(self) -> String {
        let name = match self {
            Self::MapInputRecords => "Map input records",
            Self::MapOutputRecords => "Map output records",
            Self::CombineInputRecords => "Combine input records",
            Self::CombineOutputRecords => "Combine output records",
            Self::ReduceInputGroups => "Reduce input groups",
            Self::ReduceInputRecords => "Reduce input records",
            Self::ReduceOutputRecords => "Reduce output records",
            Self::CommandCpu(Role::Mapper) => "Mapper CPU ms",
            Self::CommandCpu(Role::Combiner) => "Combiner CPU ms",
            Self::CommandCpu(Role::Reducer) => "Reducer CPU ms",
            Self::OwnCpu => "Own CPU ms",
            Self::TextsAsNumbers => "Keys with text under a numeric sort key",
            Self::StageInput(stage) => return format!("{} records in", stage.command()),
            Self::StageOutput(stage) => return format!("{} records out", stage.command()),
            Self::StageSkipped(stage) => return format!("{} records skipped", stage.command()),
        };
        name.to_owned()
    }

    /// The group that a job's log shows.
    pub fn group(self) -> &'static str {
        if self.framework_constant().is_some() { FRAMEWORK_GROUP } else { OWN_GROUP }
    }

    /// None unless Hadoop has this counter too.
    pub fn framework_constant(self) -> Option<&'static str> {
        FRAMEWORK.iter().find(|(counter, _)| *counter == self).map(|(_, constant)| *constant)
    }

    pub fn of_framework_constant(name: &str) -> Option<Self> {
        FRAMEWORK.iter().find(|(_, constant)| *constant == name).map(|(counter, _)| *counter)
    }
}

impl StageName {
    fn command(self) -> &'static str {
        match self {
            Self::Combine => "combine",
            Self::Reduce => "reduce",
            Self::Sort => "sort",
        }
    }
}

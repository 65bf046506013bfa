//! The names that Hadoop gives a job's settings and classes. Other modules import all of them from here.

pub(crate) use super::class_names::*;
pub(crate) use super::setting_table::names::*;

/// The settings that say how records are framed on each of a task's streams. A combiner uses the reducer's.
pub(crate) const STREAMS: [&str; 4] = [MAP_INPUT, MAP_OUTPUT, REDUCE_INPUT, REDUCE_OUTPUT];

/// The value of [`MIN_SPLIT_SIZE`] that gives each map a whole file.
pub(crate) const WHOLE_FILES: i64 = i64::MAX;

/// The file in the task's folder from which `TotalOrderPartitioner` reads its split points by default.
pub(crate) const DEFAULT_SPLIT_POINTS: &str = "_partition.lst";

/// With [`KEY_FIELD_CLASS`], these settings make Hadoop hash a routing token and nothing else.
pub(crate) const ROUTER: [(&str, &str); 2] = [(KEY_SPEC_SEPARATOR, ":"), (KEY_SPECS, "-k1,1")];

/// Each old name and the one that replaced it, as tests/java's `OldNames` prints them.
fn renamings() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("old_names.txt").lines().filter_map(|line| line.split_once(' '))
}

/// The name under which Hadoop keeps a setting.
pub(crate) fn current_name(name: &str) -> &str {
    renamings().find(|(old, _)| *old == name).map_or(name, |(_, current)| current)
}

pub(crate) fn old_names(name: &str) -> impl Iterator<Item = &str> {
    renamings().filter(move |(_, current)| *current == name).map(|(old, _)| old)
}

/// The name of the environment variable that holds a setting in a task.
pub(crate) fn variable(name: &str) -> String {
    name.replace(|character: char| !character.is_ascii_alphanumeric(), "_")
}

/// The class through which Hadoop runs a command.
pub(crate) fn pipe_class(class_setting: &str) -> &'static str {
    match class_setting {
        MAPPER_CLASS => "org.apache.hadoop.streaming.PipeMapper",
        COMBINER_CLASS => "org.apache.hadoop.streaming.PipeCombiner",
        _ => "org.apache.hadoop.streaming.PipeReducer",
    }
}

//! Which of the job's commands this process belongs to, and what those commands are known to be.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use crate::job::Task;
use crate::job::property::{COMBINER, COUNTS_MAP_RECORDS, MAPPER, READS_PARTIALS, REDUCER, REDUCER_CLASS};
use crate::job::words::split_as_hadoop;

/// The words with which a shell is started on a pipeline.
const SHELL_WORDS: [&str; 8] = ["bash", "sh", "-o", "pipefail", "-c", "eval", "exec", "$"];

pub(super) struct ProcessRole {
    /// This process is sure to be the job's `-combiner`, or a part of it.
    pub is_combiner: bool,
    /// Nothing rules out that this process is the combiner.
    pub may_be_combiner: bool,
    /// Hadoop's sorted records come straight to this process, with no pipe or script between.
    pub is_fed_by_hadoop: bool,
}

impl ProcessRole {
    pub fn of_this_process(task: Task) -> Self {
        let argv: Vec<OsString> = std::env::args_os().collect();
        let combiner = task.command(COMBINER);
        let other = task.command(if task.is_reduce() { REDUCER } else { MAPPER });
        let is_us = |command: &String| {
            split_as_hadoop(command).into_iter().skip(1).eq(argv.iter().skip(1).map(OsString::as_os_str))
        };
        let holds_us = |command: &String| {
            let is_our_stage = |stage: &Vec<&str>| stage.iter().skip(1).map(OsStr::new).eq(argv.iter().skip(1));
            stages(command).iter().any(is_our_stage)
        };
        // In a map task, one setting differs between the mapper and the combiner. A reduce task has no such setting,
        // but a combiner that must be refused has already been refused in the maps.
        let by_setting =
            task.flag(COUNTS_MAP_RECORDS).filter(|_| !task.is_reduce() && other.is_some()).map(|counts| !counts);
        let is_named = combiner.as_ref().is_some_and(holds_us);
        let is_other = other.as_ref().is_some_and(holds_us);
        let has_only_a_combiner = !task.is_reduce() && other.is_none();

        // Hadoop starts a bare `partcomb ...` itself. Any other command could run us behind a pipe.
        let is_bare =
            |command: &String| split_as_hadoop(command).first().is_some_and(|program| is_this_program(program));
        let commands: Vec<_> = other.iter().chain(&combiner).cloned().collect();
        Self {
            is_combiner: combiner.is_some() && by_setting.unwrap_or(is_named || has_only_a_combiner),
            may_be_combiner: combiner.is_some() && by_setting.unwrap_or(is_named || !is_other),
            is_fed_by_hadoop: task.is_reduce()
                && commands.iter().all(is_bare)
                && (commands.is_empty() || commands.iter().any(is_us)),
        }
    }
}

impl Task {
    /// Whether the partial results of a map's `combine` reach only a command that understands them, or a part file.
    pub(super) fn reducer_reads_partials(self) -> bool {
        let reads = |stage: &[&str]| matches!(stage, [program, "reduce" | "combine", ..] if is_this_program(program));
        let passes_on = |stage: &[&str]| match stage {
            ["cat"] | ["cut", "-d:", "-f2-"] => true,
            [program, "sort", ..] => is_this_program(program),
            _ => false,
        };
        let finishes = |stage: &Vec<&str>| reads(stage) && stage[1] == "reduce";
        let is_finished_in_mapper = !ProcessRole::of_this_process(self).may_be_combiner
            && self.command(MAPPER).is_some_and(|command| stages(&command).iter().any(finishes));
        let is_known = match self.command(REDUCER) {
            Some(command) => stages(&command).iter().find(|stage| !passes_on(stage)).is_none_or(|stage| reads(stage)),
            None => self.word(REDUCER_CLASS).is_none_or(|class| class.ends_with(".IdentityReducer")),
        };
        is_known || is_finished_in_mapper || self.flag(READS_PARTIALS) == Some(true)
    }
}

/// The words of each stage of a command's pipeline, without quotes and without the shell that runs it.
fn stages(command: &str) -> Vec<Vec<&str>> {
    fn words(stage: &str) -> Vec<&str> {
        let words = stage.split([' ', '"', '\'']).filter(|word| !word.is_empty());
        words.skip_while(|word| SHELL_WORDS.contains(&word.rsplit('/').next().unwrap_or(word))).collect()
    }
    command.split(" | ").map(words).collect()
}

fn is_this_program(program: &str) -> bool {
    let own = std::env::args_os().next().unwrap_or_default();
    Path::new(program).file_name() == Path::new(&own).file_name()
}

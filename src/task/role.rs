//! Which of the job's commands this process belongs to. No variable says, so it is told from their text.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use bstr::ByteSlice;

use super::Task;
use crate::job::property::{COMBINER, MAPPER, REDUCER};
use crate::job::words::split_as_hadoop;

pub(super) struct Role {
    /// The job's `-combiner` holds our arguments.
    pub is_combiner: bool,
    /// It may also be a script that runs us.
    pub may_be_combiner: bool,
    /// Hadoop's sorted records come straight to this process, with no pipe or script between.
    pub is_fed_by_hadoop: bool,
}

impl Role {
    pub fn of_this_process(task: Task) -> Self {
        let argv: Vec<OsString> = std::env::args_os().collect();
        let arguments: Vec<u8> = argv.iter().skip(1).cloned().flat_map(OsStringExt::into_vec).collect();
        let holds_us = |command: &String| letters(command.as_bytes()).contains_str(letters(&arguments));
        let combiner = task.command(COMBINER);
        let other = task.command(if task.is_reduce() { REDUCER } else { MAPPER });

        let is_combiner = combiner.as_ref().is_some_and(holds_us);
        // Hadoop starts a bare `partcomb ...` itself. Any other command could run us behind a pipe.
        let is_bare = |command: &String| {
            let words = split_as_hadoop(command);
            words.first().map(|program| Path::new(program).file_name())
                == argv.first().map(|program| Path::new(program).file_name())
        };
        let is_us = |command: &String| {
            split_as_hadoop(command).into_iter().skip(1).eq(argv.iter().skip(1).map(OsString::as_os_str))
        };
        let commands: Vec<_> = other.iter().chain(&combiner).cloned().collect();
        Self {
            is_combiner,
            may_be_combiner: is_combiner || combiner.is_some() && !other.as_ref().is_some_and(holds_us),
            is_fed_by_hadoop: task.is_reduce()
                && commands.iter().all(is_bare)
                && (commands.is_empty() || commands.iter().any(is_us)),
        }
    }
}

/// What is left of a command whatever quoted it.
fn letters(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(u8::is_ascii_alphanumeric).collect()
}

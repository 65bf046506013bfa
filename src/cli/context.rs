//! The state that every command gets: the surrounding task, the console and the instruction set.

use std::io::Write;
use std::sync::OnceLock;

use super::console::Console;
use super::process::Stdout;
use crate::error::{Error, Result};
use crate::job::Task;
use crate::simd::Isa;

pub(super) struct Context {
    pub task: Option<Task>,
    pub console: Console,
    pub isa: Isa,
    /// The device and inode of the table or split-point file, once it has been read. If it is a pipe it is now empty,
    /// so it must not also be used as an input.
    pub side_file: OnceLock<(u64, u64)>,
}

impl Context {
    pub fn from_environment() -> Self {
        let task = Task::from_environment();
        let is_set = |name| std::env::var_os(name).is_some_and(|value| value == "1");
        let isa = match (is_set("PARTCOMB_PORTABLE"), is_set("PARTCOMB_NO_AVX512")) {
            (true, _) => Isa::Portable,
            (false, true) => Isa::best().without_avx512(),
            (false, false) => Isa::best(),
        };
        Self { task, console: Console::new(task), isa, side_file: OnceLock::new() }
    }

    /// A context that ignores the surrounding Streaming task, for options that must not take their defaults from it.
    pub fn outside_task(&self) -> Self {
        Self { task: None, console: Console::new(None), isa: self.isa, side_file: OnceLock::new() }
    }

    /// Writes a command's whole output.
    pub fn print(&self, output: impl AsRef<[u8]>) -> Result<()> {
        self.console.clear();
        Stdout::default().write_all(output.as_ref()).map_err(Error::output)
    }
}

//! What every command has at hand.

use std::io::Write;

use super::console::Console;
use super::process::Stdout;
use crate::error::{Error, Result};
use crate::hadoop::task::Task;
use crate::simd::Isa;

pub(super) struct Context {
    pub task: Option<Task>,
    pub console: Console,
    pub isa: Isa,
}

impl Context {
    pub fn from_environment() -> Self {
        let task = Task::from_environment();
        let portable = std::env::var_os("PARTCOMB_PORTABLE").is_some_and(|value| value == "1");
        Self { task, console: Console::new(task), isa: if portable { Isa::Portable } else { Isa::best() } }
    }

    /// Writes a command's whole output.
    pub fn print(&self, output: impl AsRef<[u8]>) -> Result<()> {
        self.console.clear();
        Stdout::default().write_all(output.as_ref()).map_err(Error::output)
    }
}

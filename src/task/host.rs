//! What a task's steps need from whoever runs them: the local runner, or Hadoop.

use std::fmt;
use std::io::{self, Read, Write};

use super::counter::Counter;
use super::load::Load;
use super::role::Role;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::io::Monitor;
use crate::job::settings::Settings;
use crate::sort::Resources;

/// Streams are copied in writes of up to this size.
pub(crate) const WRITE_SIZE: usize = 128 << 10;

/// Writes a whole stream.
pub(crate) type Producer<'a> = Box<dyn FnOnce(&mut (dyn Write + Send)) -> Result<()> + Send + 'a>;
/// Reads a whole stream.
pub(crate) type Consumer<'a> = Box<dyn FnOnce(&mut (dyn Read + Send)) -> Result<()> + Send + 'a>;

/// How the text of a command becomes a process.
#[derive(Clone, Copy)]
pub(crate) enum Syntax {
    /// It is split into words by Hadoop's rules, with no shell.
    Hadoop,
    /// It is a bash script, which fails if any command of a pipeline does.
    Shell,
}

/// One start of a user's command.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub role: Role,
    pub command: &'a str,
    pub syntax: Syntax,
    /// Whether the command gets no records. Hadoop then drops its counters.
    pub is_idle: bool,
}

/// The subject of a message, such as `the mapper "./map.py"`.
impl fmt::Display for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} {}", self.role, quote(self.command.as_bytes()))
    }
}

/// One attempt at a task. As a [`Monitor`], it is told of the progress of partcomb's own stages.
pub(crate) trait Host: Monitor {
    /// The settings of the job as its user wrote it, also where `boost` has changed them.
    fn settings(&self) -> &Settings;

    /// The memory and threads of this task alone.
    fn resources(&self) -> Resources;

    /// Whether a single map reads all of the job's input, so that it may judge the input as a whole.
    fn has_one_map(&self) -> bool;

    /// Runs a command to its end, in the task's folder and with the task's environment.
    /// It fails wherever Hadoop would fail the task.
    fn run_command(&self, call: Call, stdin: Producer, stdout: Consumer) -> Result<()>;

    fn count(&self, counter: Counter, amount: u64);

    /// A reduce task calls this once, when it has read its partition.
    fn report_load(&self, load: Load);

    /// Must be called often while the task makes progress. It fails if the task's result is no longer wanted.
    fn heartbeat(&self) -> Result<()>;
}

/// Passes a stream on unchanged.
pub(crate) fn copy(from: &mut (dyn Read + Send), to: &mut (dyn Write + Send)) -> Result<()> {
    let mut from = io::BufReader::with_capacity(WRITE_SIZE, from);
    io::copy(&mut from, to).map(drop).map_err(not_passed_on)
}

/// The error for a failed read or write between two steps.
pub(crate) fn not_passed_on(error: io::Error) -> Error {
    Error::io("pass records on", error)
}

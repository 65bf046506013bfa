//! What a task's steps need from whoever runs them: the local runner, or Hadoop.

use std::fmt;
use std::io::{self, Read, Write};

use crate::error::{Error, Result};
use crate::job::settings::Settings;
use crate::sort::Resources;

/// Hadoop buffers this much for a command, and so never notices if less is left unread.
const UNNOTICED: u64 = 128 << 10;

/// Writes a whole stream.
pub(crate) type Producer<'a> = Box<dyn FnOnce(&mut (dyn Write + Send)) -> Result<()> + Send + 'a>;
/// Reads a whole stream.
pub(crate) type Consumer<'a> = Box<dyn FnOnce(&mut (dyn Read + Send)) -> Result<()> + Send + 'a>;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Role {
    Mapper,
    Combiner,
    Reducer,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Mapper => "mapper",
            Self::Combiner => "combiner",
            Self::Reducer => "reducer",
        })
    }
}

/// One start of a user's command.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub role: Role,
    /// As Hadoop takes it, with no shell.
    pub command: &'a str,
    /// Whether it gets no records of the job's, so that its counters do not count.
    pub is_idle: bool,
}

pub(crate) trait Host: Sync {
    /// Those of the job as its user wrote it.
    fn settings(&self) -> &Settings;

    /// What one task may use.
    fn resources(&self) -> Resources;

    /// Runs a command to its end, in the task's folder and with its environment.
    fn pipe(&self, call: Call, stdin: Producer, stdout: Consumer) -> Result<()>;

    /// Adds to one of the task's record counts.
    fn count(&self, name: &str, amount: u64);

    /// Is called often while the task makes progress. It fails if the job has ended.
    fn go_on(&self) -> Result<()>;
}

/// Writes a command's stdin. Gives false if the command left more unread than Hadoop overlooks.
pub(crate) fn feed(stdin: impl Write + Send, producer: Producer) -> Result<bool> {
    struct Lenient<W> {
        stdin: W,
        total: u64,
        was_refused: bool,
    }

    impl<W: Write> Write for Lenient<W> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.total += bytes.len() as u64;
            match self.stdin.write_all(bytes) {
                Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
                Err(error) if self.total > UNNOTICED => {
                    self.was_refused = true;
                    Err(error)
                }
                _ => Ok(bytes.len()),
            }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut stdin = Lenient { stdin, total: 0, was_refused: false };
    let written = producer(&mut stdin);
    if stdin.was_refused { Ok(false) } else { written.map(|()| true) }
}

/// [`crate::sync::connect`] for boxed stages.
pub(crate) fn connect(producer: Producer, consumer: Consumer) -> Result<()> {
    crate::sync::connect(producer, consumer)
}

/// Passes a stream on as it is.
pub(crate) fn copy(from: &mut (dyn Read + Send), to: &mut (dyn Write + Send)) -> Result<()> {
    let mut from = io::BufReader::with_capacity(64 << 10, from);
    io::copy(&mut from, to).map(drop).map_err(|error| Error::io("pass records on", error))
}

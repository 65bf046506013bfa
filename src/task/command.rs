//! Runs a user's command and judges its end as Hadoop does. Both hosts use this.
//!
//! Each of the command's three pipes has a thread, so none can block another. The command is over when it has exited
//! and nothing holds its stdout or its stderr. Hadoop waits for both, so a helper in the background can finish.

use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::Duration;

use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, waitid};

use super::children::Children;
use super::counter::Counter;
use super::cpu;
use super::host::{Call, Consumer, Host, Producer};
use super::pipe::{Activity, Pipe, TICK, enlarge};
use crate::error::cause::RunFault;
use crate::error::{Error, Result};
use crate::job::property::EXIT_IS_FAILURE;

/// Hadoop writes a command's stdin through a buffer of this size, and ignores an error from the last flush.
const HADOOPS_BUFFER: u64 = 128 << 10;
/// The pipe that Hadoop gives a command holds this much.
const HADOOPS_PIPE: u64 = 64 << 10;
/// A longer line of stderr is handed over in pieces.
const LONGEST_STDERR_LINE: usize = 1 << 20;

/// What a host does while a command runs.
///
/// An error from either method kills the command. If its cause is [`RunFault::Command`], the command is blamed, and
/// the message must continue the words `the mapper "..."`.
pub(crate) trait Supervisor: Sync {
    /// Takes a line of stderr with its line end, which to Hadoop may be a CR.
    fn stderr_line(&self, line: &[u8]) -> Result<()>;

    /// Is called about twenty times a second.
    fn tick(&self, progress: Progress) -> Result<()>;
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    /// Whether the command has read or printed since the last tick.
    pub has_moved: bool,
    /// How long we have waited for the command to read or to print.
    pub silence: Duration,
    /// Whether the command has exited, and so only a process that it left behind holds its pipes.
    pub has_exited: bool,
}

pub(crate) enum Failure {
    /// The command is at fault. It has a status if that is what failed it.
    Command(Error, Option<ExitStatus>),
    /// The producer or the consumer has failed, or the task was cancelled.
    Other(Error),
}

/// A user's command, ready to run.
pub(crate) struct UserCommand<'a> {
    pub host: &'a dyn Host,
    pub children: &'a Children,
    pub supervisor: &'a dyn Supervisor,
    pub call: Call<'a>,
}

/// What the threads that served a command have found.
struct Served {
    /// An error from the supervisor, or from waiting for the command.
    supervision: Result<()>,
    fed: Result<()>,
    consumed: Result<()>,
    has_read_all_stdout: bool,
    left_too_much_unread: bool,
}

impl UserCommand<'_> {
    /// `command` is an error if the program could not be found.
    pub fn run(&self, command: io::Result<Command>, stdin: Producer, stdout: Consumer) -> Result<(), Failure> {
        let started = command.and_then(|command| self.start(command));
        let (mut child, pipe) = started.map_err(|error| self.blame(format!("cannot be started: {error}"), None))?;
        let served = self.serve(&mut child, pipe, stdin, stdout);
        self.host.count(Counter::CommandCpu(self.call.role), cpu::child_millis(Pid::from_child(&child)));
        let status = self.children.reap(child).map_err(|error| Error::io("wait for a command", error));
        self.judge(served.map_err(Failure::Other)?, status.map_err(Failure::Other)?)
    }

    fn start(&self, mut command: Command) -> io::Result<(Child, (PipeReader, io::PipeWriter))> {
        let (read_end, write_end) = io::pipe()?;
        rustix::io::ioctl_fionbio(&write_end, true)?;
        enlarge(&write_end);
        command.stdin(read_end.try_clone()?).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok((self.children.start(&mut command)?, (read_end, write_end)))
    }

    /// Returns when the command is over. By then it has exited or has been killed.
    fn serve(
        &self,
        child: &mut Child,
        (read_end, write_end): (PipeReader, io::PipeWriter),
        producer: Producer,
        consumer: Consumer,
    ) -> Result<Served> {
        let pid = Pid::from_child(child);
        let stdout = child.stdout.take().expect("stdout is piped");
        let stderr = child.stderr.take().expect("stderr is piped");
        enlarge(&stdout);
        let activity = &Activity::default();
        let mut stdin = Stdin { pipe: Some(Pipe::new(write_end, activity)), read_end, offered: 0, written: 0 };
        let mut stdout = Pipe::new(stdout, activity);
        let stderr = Pipe::new(stderr, activity);
        let mut has_read_all_stdout = false;
        let kill = &|| {
            self.children.kill(pid);
            activity.end();
        };
        // The channel closes when the command has exited and its stdout and stderr have ended.
        let (exited, events) = mpsc::channel();
        let holds_stdout = exited.clone();
        let holds_stderr = exited.clone();
        let (supervision, fed, consumed) = thread::scope(|scope| {
            let feeder = spawn(scope, kill, || stdin.feed(producer))?;
            let collector = spawn(scope, kill, || {
                let consumed = consumer(&mut stdout);
                has_read_all_stdout = stdout.has_reached_end;
                drop((stdout, holds_stdout));
                consumed
            })?;
            let listener = spawn(scope, kill, move || {
                let _held = holds_stderr;
                for_each_line(stderr, |line| self.supervisor.stderr_line(line))
            })?;
            let waiter = spawn(scope, kill, move || {
                if !wait_for_success(pid)? && !self.may_fail() {
                    kill();
                }
                let _ = exited.send(());
                Ok(())
            })?;
            let ticked = self.tick_until_over(&events, activity);
            kill();
            let [waited, listened, fed, consumed] = [waiter, listener, feeder, collector].map(join);
            Ok((ticked.and(waited).and(listened), fed, consumed))
        })?;
        Ok(Served { supervision, fed, consumed, has_read_all_stdout, left_too_much_unread: stdin.fails_in_hadoop() })
    }

    fn tick_until_over(&self, events: &Receiver<()>, activity: &Activity) -> Result<()> {
        let mut progress = Progress::default();
        loop {
            match events.recv_timeout(TICK) {
                Ok(()) => progress.has_exited = true,
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                Err(RecvTimeoutError::Timeout) => {
                    progress.has_moved = activity.take_movement();
                    let is_silent = !progress.has_moved && activity.waits_for_command();
                    progress.silence = if is_silent { progress.silence + TICK } else { Duration::ZERO };
                    self.supervisor.tick(progress)?;
                }
            }
        }
    }

    /// One failure causes others, since it kills the command. This picks the one that came first.
    fn judge(&self, served: Served, status: ExitStatus) -> Result<(), Failure> {
        served.supervision.map_err(|error| match error.is_due_to(RunFault::Command) {
            true => self.blame(error.to_string(), None),
            false => Failure::Other(error),
        })?;
        served.fed.map_err(Failure::Other)?;
        let has_failed = !status.success() && !self.may_fail();
        // A command that exits with an error may leave half a record, which is then not the cause.
        if !(has_failed && status.code().is_some() && served.has_read_all_stdout) {
            served.consumed.map_err(Failure::Other)?;
        }
        if has_failed {
            let ending = match status.code() {
                Some(code) => format!("exited with status {code}"),
                None => format!("was ended by signal {}", status.signal().unwrap_or_default()),
            };
            return Err(self.blame(ending, Some(status)));
        }
        if served.left_too_much_unread {
            return Err(self.blame("ended without reading its input, which fails a task in Hadoop".to_owned(), None));
        }
        Ok(())
    }

    fn may_fail(&self) -> bool {
        self.host.settings().is_false(EXIT_IS_FAILURE)
    }

    fn blame(&self, what: String, status: Option<ExitStatus>) -> Failure {
        Failure::Command(Error::data(format!("{} {what}", self.call)).because(RunFault::Command), status)
    }
}

/// A command's stdin. It goes on taking bytes after the command has exited, for as long as Hadoop would.
struct Stdin<'a> {
    /// None once it is closed.
    pipe: Option<Pipe<'a>>,
    /// We keep the command's end open too, to see how much it has left in the pipe.
    read_end: PipeReader,
    /// The bytes that the producer has given us, and those of them that went into the pipe.
    offered: u64,
    written: u64,
}

impl Stdin<'_> {
    /// A producer that fails only because the command stopped reading is not at fault.
    fn feed(&mut self, producer: Producer) -> Result<()> {
        let produced = producer(self);
        let is_refused = self.written < self.offered && self.fails_in_hadoop();
        // After a failure the pipe stays open, so that the command cannot take half of its input for all of it.
        if produced.is_ok() {
            self.pipe = None;
        }
        if is_refused { Ok(()) } else { produced }
    }

    /// Whether Hadoop would fail the task for the input that the command has left unread.
    fn fails_in_hadoop(&self) -> bool {
        let in_pipe = rustix::io::ioctl_fionread(&self.read_end).unwrap_or(0);
        leaves_too_much(self.offered, self.written.saturating_sub(in_pipe))
    }
}

/// Hadoop fails a task if a full buffer finds the command gone. That cannot be avoided if the full buffers are more
/// than the command has read and the pipe holds.
fn leaves_too_much(total: u64, read: u64) -> bool {
    let in_full_buffers = total.saturating_sub(1) / HADOOPS_BUFFER * HADOOPS_BUFFER;
    in_full_buffers > read + HADOOPS_PIPE
}

impl Write for Stdin<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.pipe.as_mut().map_or(Ok(0), |pipe| pipe.write(bytes))?;
        self.written += written as u64;
        if written > 0 {
            self.offered += written as u64;
            return Ok(written);
        }
        self.offered += bytes.len() as u64;
        if !bytes.is_empty() && self.fails_in_hadoop() {
            Err(io::ErrorKind::BrokenPipe.into())
        } else {
            Ok(bytes.len())
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Waits until a command exits, and returns whether its status is 0. It is not reaped, so its pid stays reserved.
fn wait_for_success(pid: Pid) -> Result<bool> {
    let wait = |options| retry_on_intr(|| waitid(WaitId::Pid(pid), options)).ok().flatten();
    loop {
        let status = wait(WaitIdOptions::EXITED | WaitIdOptions::STOPPED | WaitIdOptions::NOWAIT);
        match status.as_ref().and_then(|status| status.stopping_signal()).and_then(Signal::from_named_raw) {
            // The system stops a process group in the background as soon as it uses the terminal.
            Some(Signal::TTIN | Signal::TTOU) => {
                let problem = "tried to use the terminal, which no task on a cluster has";
                return Err(Error::data(problem).because(RunFault::Command));
            }
            Some(_) => _ = wait(WaitIdOptions::STOPPED | WaitIdOptions::NOHANG),
            None => return Ok(status.is_some_and(|status| status.exit_status() == Some(0))),
        }
    }
}

/// Hands over each line with its end, which is LF, CR or CRLF.
fn for_each_line(stderr: impl Read, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut stderr = BufReader::new(stderr);
    let mut line = Vec::new();
    loop {
        let buffer = stderr.fill_buf().map_err(|error| Error::io("read a command's stderr", error))?;
        if buffer.is_empty() {
            return if line.is_empty() { Ok(()) } else { take(&line) };
        }
        let terminator_len = |at: usize| if buffer[at..].starts_with(b"\r\n") { 2 } else { 1 };
        let end = memchr::memchr2(b'\n', b'\r', buffer).map(|at| at + terminator_len(at));
        let taken = end.unwrap_or(buffer.len());
        line.extend_from_slice(&buffer[..taken]);
        stderr.consume(taken);
        if end.is_some() || line.len() > LONGEST_STDERR_LINE {
            take(&line)?;
            line.clear();
        }
    }
}

/// Starts a thread that serves the command. If it fails or cannot start, `kill` is called, which ends the others.
fn spawn<'scope>(
    scope: &'scope Scope<'scope, '_>,
    kill: &'scope (impl Fn() + Sync),
    work: impl FnOnce() -> Result<()> + Send + 'scope,
) -> Result<ScopedJoinHandle<'scope, Result<()>>> {
    let spawned = thread::Builder::new().spawn_scoped(scope, move || work().inspect_err(|_| kill()));
    spawned.map_err(|error| Error::io("start a thread", error)).inspect_err(|_| kill())
}

fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stderr_is_cut_at_each_kind_of_line_end() {
        let mut lines = Vec::new();
        let keep = |line: &[u8]| {
            lines.push(String::from_utf8_lossy(line).into_owned());
            Ok(())
        };
        for_each_line(&b"a\n10%\r20%\r\n\nlast"[..], keep).unwrap();
        assert_eq!(lines, ["a\n", "10%\r", "20%\r\n", "\n", "last"]);
    }
}

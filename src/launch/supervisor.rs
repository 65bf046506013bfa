//! Runs other programs one at a time, and passes on to them the signals that would end this process.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::AsFd;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGINT, SIGQUIT};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::error::show::quote;
use crate::error::{Error, Result};

/// The `si_code` of a signal that the kernel has sent, as it does for a key typed on a terminal.
const FROM_KERNEL: i32 = 0x80;

/// While it exists, the signals that it watches do not end this process.
pub(crate) struct Supervisor {
    signals: SignalsInfo<WithRawSiginfo>,
    last_signal: Option<i32>,
}

impl Supervisor {
    pub fn watching(signals: &[i32]) -> Result<Self> {
        let signals = SignalsInfo::new(signals.iter().chain(&[SIGCHLD]));
        Ok(Self { signals: signals.map_err(|error| Error::io("watch for signals", error))?, last_signal: None })
    }

    /// The last watched signal that has arrived. A signal that no child was running to receive is only recorded.
    pub fn interruption(&mut self) -> Option<i32> {
        let pending = self.signals.pending().map(|info| info.si_signo).filter(|&signal| signal != SIGCHLD);
        self.last_signal = pending.last().or(self.last_signal);
        self.last_signal
    }

    /// Runs the user's command with some more environment variables, and waits for its end.
    pub fn run_script(
        &mut self,
        program: &OsStr,
        arguments: &[OsString],
        variables: &[(&str, OsString)],
    ) -> Result<ExitStatus> {
        let start = |command: &mut Command| command.args(arguments).envs(variables.iter().cloned()).spawn();
        let child = match start(&mut Command::new(program)) {
            // A shell takes a file without `#!` for a shell script.
            Err(error) if Errno::from_io_error(&error) == Some(Errno::NOEXEC) => {
                start(Command::new("/bin/sh").arg(program))
            }
            started => started,
        };
        let status = child.and_then(|mut child| self.wait(&mut child));
        status.map_err(|error| Error::io(format_args!("run {}", quote(program.as_encoded_bytes())), error))
    }

    /// Runs a command to its end. What it writes to a piped stdout or stderr goes to that stream's function.
    pub fn run(
        &mut self,
        command: &mut Command,
        on_stdout: &mut (dyn FnMut(&[u8]) + Send),
        on_stderr: &mut (dyn FnMut(&[u8]) + Send),
    ) -> io::Result<ExitStatus> {
        let mut child = command.spawn()?;
        let has_ended = &AtomicBool::new(false);
        std::thread::scope(|scope| {
            let readers = [
                child.stdout.take().map(|pipe| scope.spawn(move || drain(pipe, has_ended, on_stdout))),
                child.stderr.take().map(|pipe| scope.spawn(move || drain(pipe, has_ended, on_stderr))),
            ];
            let status = self.wait(&mut child);
            has_ended.store(true, Ordering::Release);
            for reader in readers.into_iter().flatten() {
                reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            }
            status
        })
    }

    fn wait(&mut self, child: &mut Child) -> io::Result<ExitStatus> {
        // Only this loop reaps the child, so its process id cannot belong to another process when a signal is sent.
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            for info in self.signals.wait().filter(|info| info.si_signo != SIGCHLD) {
                self.last_signal = Some(info.si_signo);
                // A terminal sends these two to the child as well.
                let is_typed = matches!(info.si_signo, SIGINT | SIGQUIT) && info.si_code == FROM_KERNEL;
                if let Some(signal) = Signal::from_named_raw(info.si_signo).filter(|_| !is_typed) {
                    let _ = kill_process(Pid::from_child(child), signal);
                }
            }
        }
    }
}

/// Reads a child's pipe to its end. A daemon that the child has started may keep the pipe open for ever, so reading
/// also stops when the child has ended and the pipe is empty.
fn drain(pipe: impl AsFd, has_ended: &AtomicBool, take: &mut dyn FnMut(&[u8])) -> io::Result<()> {
    const INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };
    let mut buffer = vec![0; 64 << 10];
    loop {
        let had_ended = has_ended.load(Ordering::Acquire);
        let read = match poll(&mut [PollFd::new(&pipe, PollFlags::IN)], Some(&INTERVAL)) {
            Ok(0) if had_ended => return Ok(()),
            Ok(0) => continue,
            Ok(_) => rustix::io::read(&pipe, &mut buffer[..]),
            Err(error) => Err(error),
        };
        match read {
            Ok(0) => return Ok(()),
            Ok(count) => take(&buffer[..count]),
            Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}

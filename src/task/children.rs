//! Runs a task's command, and sees to it that nothing outlives the job.
//!
//! Each of a command's three pipes has a thread of its own, so none can block another. Each command
//! leads a process group, so that whatever it starts can be ended with it.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard};
use std::thread;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use crate::error::{Error, Result};
use crate::sync;

#[derive(Default)]
pub(crate) struct Children(Mutex<Groups>);

#[derive(Default)]
struct Groups {
    live: Vec<Pid>,
    is_stopped: bool,
}

/// What serves a command's pipes.
pub(crate) struct Pipes<F, C, L> {
    pub feed: F,
    pub collect: C,
    pub listen: L,
}

impl Children {
    fn groups(&self) -> MutexGuard<'_, Groups> {
        sync::lock(&self.0)
    }

    /// Kills every command, and lets no other start.
    pub fn stop(&self) {
        let mut groups = self.groups();
        groups.is_stopped = true;
        groups.live.iter().copied().for_each(kill);
    }

    pub(crate) fn are_stopped(&self) -> bool {
        self.groups().is_stopped
    }

    pub(crate) fn start(&self, command: &mut Command) -> io::Result<Child> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let mut groups = self.groups();
        if groups.is_stopped {
            return Err(io::Error::other("the job has ended"));
        }
        let child = command.spawn()?;
        groups.live.push(Pid::from_child(&child));
        Ok(child)
    }

    /// Serves a child until it ends. Unless it `may_fail`, failing ends the rest of its group at once.
    pub(crate) fn finish<F, C, L>(&self, mut child: Child, may_fail: bool, pipes: Pipes<F, C, L>) -> Result<ExitStatus>
    where
        F: FnOnce(ChildStdin) -> Result<()> + Send,
        C: FnOnce(ChildStdout) -> Result<()> + Send,
        L: FnOnce(ChildStderr) -> Result<()> + Send,
    {
        let (group, Pipes { feed, collect, listen }) = (Pid::from_child(&child), pipes);
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else { unreachable!("all three are piped") };
        let served = thread::scope(|scope| {
            let feeder = serve(scope, group, || feed(stdin))?;
            let collector = serve(scope, group, || collect(stdout))?;
            let listener = serve(scope, group, || listen(stderr))?;
            // The leader stays a zombie, so that its number is not given to a stranger's group.
            let ended =
                rustix::io::retry_on_intr(|| waitid(WaitId::Pid(group), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT));
            if !may_fail && ended.ok().flatten().is_none_or(|status| status.exit_status() != Some(0)) {
                kill(group);
            }
            // What the command has left running may still have records to print.
            let collected = joined(collector);
            kill(group);
            joined(feeder).and(collected).and(joined(listener))
        });
        self.groups().live.retain(|&live| live != group);
        let status = child.wait().map_err(|error| Error::io("wait for a command", error));
        served.and(status)
    }
}

/// A failure to serve a pipe ends the command, and with it the threads of the other two.
fn serve<'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    group: Pid,
    work: impl FnOnce() -> Result<()> + Send + 'scope,
) -> Result<thread::ScopedJoinHandle<'scope, Result<()>>> {
    start(scope, move || work().inspect_err(|_| kill(group))).inspect_err(|_| kill(group))
}

pub(crate) fn start<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Result<thread::ScopedJoinHandle<'scope, T>> {
    thread::Builder::new().spawn_scoped(scope, work).map_err(|error| Error::io("start a thread", error))
}

pub(crate) fn joined<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// It fails only if the group is already gone.
fn kill(group: Pid) {
    let _ = kill_process_group(group, Signal::KILL);
}

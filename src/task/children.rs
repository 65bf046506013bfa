//! The processes that tasks have started, so that none outlives the job.
//!
//! On this machine each command leads a process group, so that whatever it starts can be killed with it. A small shell,
//! the keeper, is told of those groups, and kills them if this process is itself killed by SIGKILL.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::sync::lock;

/// Each line of the keeper's stdin lists the live groups. That stream ends when this process does, however it ends.
const KEEPER: &str = "while read -r line; do live=$line; done; for group in $live; do kill -9 -$group; done";

#[derive(Default)]
pub(crate) struct Children {
    /// Whether commands stay in the process group of this process.
    shares_group: bool,
    is_stopped: AtomicBool,
    live: Mutex<LiveChildren>,
}

#[derive(Default)]
struct LiveChildren {
    pids: Vec<Pid>,
    keeper: Option<Child>,
}

impl Children {
    /// For a task inside Hadoop. YARN cleans up a container by its process group, so commands must stay in that.
    pub fn in_this_group() -> Self {
        Self { shares_group: true, is_stopped: AtomicBool::new(false), live: Mutex::default() }
    }

    /// Kills every command, and lets no other start.
    pub fn stop(&self) {
        let mut live = lock(&self.live);
        self.is_stopped.store(true, SeqCst);
        live.pids.iter().for_each(|&pid| self.kill(pid));
        if let Some(mut keeper) = live.keeper.take() {
            let _ = keeper.kill().and_then(|()| keeper.wait());
        }
    }

    pub fn are_stopped(&self) -> bool {
        self.is_stopped.load(SeqCst)
    }

    /// The child must be given to [`Children::reap`] in the end.
    pub(super) fn start(&self, command: &mut Command) -> io::Result<Child> {
        let mut live = lock(&self.live);
        if self.are_stopped() {
            return Err(io::Error::other("the job has ended"));
        }
        if !self.shares_group {
            command.process_group(0);
            // A job can do without a keeper, as on a system with no shell.
            live.keeper = live.keeper.take().or_else(|| start_keeper().ok());
        }
        let child = spawn(command)?;
        live.pids.push(Pid::from_child(&child));
        live.tell_keeper();
        Ok(child)
    }

    /// Kills a child that has not been reaped, and its process group if it has its own.
    pub(super) fn kill(&self, pid: Pid) {
        // Either call fails only if there is nothing left to kill.
        let _ = if self.shares_group { kill_process(pid, Signal::KILL) } else { kill_process_group(pid, Signal::KILL) };
    }

    /// Forgets the child before it is reaped, since its pid may then be given to an unrelated process.
    pub(super) fn reap(&self, mut child: Child) -> io::Result<ExitStatus> {
        let mut live = lock(&self.live);
        live.pids.retain(|&pid| pid != Pid::from_child(&child));
        live.tell_keeper();
        drop(live);
        child.wait()
    }
}

impl Drop for Children {
    fn drop(&mut self) {
        self.stop();
    }
}

impl LiveChildren {
    fn tell_keeper(&mut self) {
        if let Some(stdin) = self.keeper.as_mut().and_then(|keeper| keeper.stdin.as_mut()) {
            let groups: String = self.pids.iter().map(|pid| format!("{} ", pid.as_raw_nonzero())).collect();
            let _ = stdin.write_all((groups + "\n").as_bytes());
        }
    }
}

/// Linux does not run a file that is open for writing. A program that we copied just now may still be open in
/// another child, between its fork and its exec, so that error is retried.
fn spawn(command: &mut Command) -> io::Result<Child> {
    for _ in 0..200 {
        match command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => thread::sleep(Duration::from_millis(5)),
            started => return started,
        }
    }
    command.spawn()
}

/// The keeper gets a process group of its own, so that it survives a signal to ours.
fn start_keeper() -> io::Result<Child> {
    let mut keeper = Command::new("/bin/sh");
    keeper.args(["-c", KEEPER]).env_clear().current_dir("/").process_group(0);
    keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

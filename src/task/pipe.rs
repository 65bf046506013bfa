//! Our ends of a command's stdin, stdout and stderr.
//!
//! A read or a write waits only for as long as the command may still answer. The pipes also record whether the
//! command makes progress, which decides a task's timeout.

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};

use super::pacer::Pacer;

/// How often a waiting thread looks up from its wait.
pub(super) const TICK: Duration = Duration::from_millis(50);
/// A larger pipe means fewer switches between processes. Linux allows each user 64 MB of pipes in all.
const PIPE_SIZE: usize = 256 << 10;
/// No pipe holds more than this, even if the command has enlarged it.
const LARGEST_PIPE: usize = 1 << 20;

/// The state that the three pipes of one command share.
#[derive(Default)]
pub(super) struct Activity {
    has_moved: AtomicBool,
    /// The number of open pipes on which we are not waiting.
    busy: AtomicUsize,
    is_over: AtomicBool,
}

impl Activity {
    /// Whether the command has read or printed since the last call.
    pub fn take_movement(&self) -> bool {
        self.has_moved.swap(false, SeqCst)
    }

    /// Whether we are waiting on every open pipe. If not, the command may be waiting for us.
    pub fn waits_for_command(&self) -> bool {
        self.busy.load(SeqCst) == 0
    }

    /// Ends all waits. What a pipe already holds can still be read.
    pub fn end(&self) {
        self.is_over.store(true, SeqCst);
    }
}

/// Gives a pipe room for more bytes. If that fails, the pipe is only slower.
pub(super) fn enlarge(pipe: impl AsFd) {
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, PIPE_SIZE);
}

pub(super) struct Pipe<'a> {
    end: OwnedFd,
    activity: &'a Activity,
    /// How much more may be read once the command is over. A process that outlives it could print for ever.
    allowance: usize,
    pacer: Pacer,
    /// Whether a read has found that every writer has closed the pipe.
    pub has_reached_end: bool,
}

impl<'a> Pipe<'a> {
    /// An end for writing must be non-blocking.
    pub fn new(end: impl Into<OwnedFd>, activity: &'a Activity) -> Self {
        activity.busy.fetch_add(1, SeqCst);
        let end = end.into();
        let pacer = Pacer::new(rustix::pipe::fcntl_getpipe_size(&end).unwrap_or(0));
        Self { end, activity, allowance: LARGEST_PIPE, pacer, has_reached_end: false }
    }

    /// Returns false if the command is over and the pipe is still not ready.
    fn wait_until(&self, ready: PollFlags) -> io::Result<bool> {
        self.activity.busy.fetch_sub(1, SeqCst);
        let outcome = loop {
            let is_over = self.activity.is_over.load(SeqCst);
            let timeout = Timespec { tv_sec: 0, tv_nsec: if is_over { 0 } else { TICK.as_nanos() as _ } };
            match retry_on_intr(|| poll(&mut [PollFd::new(&self.end, ready)], Some(&timeout))) {
                Ok(0) if !is_over => {}
                polled => break polled.map(|count| count > 0),
            }
        };
        self.activity.busy.fetch_add(1, SeqCst);
        self.activity.has_moved.store(true, SeqCst);
        Ok(outcome?)
    }
}

impl Read for Pipe<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.pacer.pause();
        if self.allowance == 0 || !self.wait_until(PollFlags::IN)? {
            return Ok(0);
        }
        let count = rustix::io::read(&self.end, &mut *buffer)?;
        self.pacer.record(count, buffer.len());
        self.has_reached_end |= count == 0 && !buffer.is_empty();
        if self.activity.is_over.load(SeqCst) {
            self.allowance = self.allowance.saturating_sub(count);
        }
        Ok(count)
    }
}

impl Write for Pipe<'_> {
    /// Writes nothing and returns 0 once the command is over.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pacer.pause();
        while !self.activity.is_over.load(SeqCst) && self.wait_until(PollFlags::OUT)? {
            match rustix::io::write(&self.end, bytes) {
                Err(Errno::AGAIN | Errno::INTR) => {}
                written => return Ok(written.inspect(|&count| self.pacer.record(count, bytes.len()))?),
            }
        }
        Ok(0)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Pipe<'_> {
    fn drop(&mut self) {
        self.activity.busy.fetch_sub(1, SeqCst);
    }
}

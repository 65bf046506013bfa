//! The process's standard streams.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::stdio::{stdin, stdout};
use signal_hook::consts::SIGPIPE;
use signal_hook::low_level::emulate_default_handler;

use crate::error::Error;

/// If stdin or stdout is closed, puts /dev/null in its place, opened in the wrong direction. Reading or writing then
/// still fails, and no other file can take that descriptor.
pub extern "C" fn keep_closed_streams_failing() {
    for (stream, wrong_way) in [(stdin(), OFlags::WRONLY), (stdout(), OFlags::RDONLY)] {
        if rustix::io::fcntl_getfd(stream).is_err() {
            std::mem::forget(rustix::fs::open(c"/dev/null", wrong_way, Mode::empty()));
        }
    }
}

/// If the error is a broken pipe, ends the process quietly by SIGPIPE, as other Unix tools do.
pub(super) fn end_if_reader_left(error: &Error) {
    if error.is_broken_pipe() {
        let _ = emulate_default_handler(SIGPIPE);
    }
}

/// Enlarges a pipe's buffer once enough data has passed to be worth the system call. A failure only costs speed, so it
/// is ignored.
#[derive(Default)]
struct PipeGrowth {
    bytes: usize,
}

impl PipeGrowth {
    const THRESHOLD: usize = 32 << 10;

    fn count(&mut self, pipe: impl AsFd, bytes: usize) {
        if self.bytes < Self::THRESHOLD && self.bytes + bytes >= Self::THRESHOLD {
            #[cfg(target_os = "linux")]
            let _ = rustix::pipe::fcntl_setpipe_size(&pipe, 1 << 20);
        }
        self.bytes = self.bytes.saturating_add(bytes);
    }
}

/// Unbuffered stdout. The standard library's is line-buffered, and reports success if the stream is closed.
#[derive(Default)]
pub(super) struct Stdout(PipeGrowth);

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.count(stdout(), bytes.len());
        match rustix::io::write(stdout(), bytes) {
            // Another process that shares the stream may have made it non-blocking. Wait, and have the caller retry.
            Err(Errno::AGAIN) => {
                poll(&mut [PollFd::new(&stdout(), PollFlags::OUT)], None)?;
                Err(Errno::INTR.into())
            }
            result => Ok(result?),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Reads a pipe or a terminal. A read that blocks returns `Interrupted` every 200 ms, so that the caller can notice
/// that another thread has failed.
pub(super) struct Stream<F> {
    file: F,
    growth: PipeGrowth,
}

impl<F: AsFd> Stream<F> {
    pub fn new(file: F) -> Self {
        Self { file, growth: PipeGrowth::default() }
    }
}

impl<F: AsFd> Read for Stream<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const PATIENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 200_000_000 };
        if poll(&mut [PollFd::new(&self.file, PollFlags::IN)], Some(&PATIENCE))? == 0 {
            return Err(Errno::INTR.into());
        }
        let count = rustix::io::read(&self.file, buffer)?;
        self.growth.count(&self.file, count);
        Ok(count)
    }
}

/// Stdin, for a task that reads much of it. If the pipe cannot be enlarged, it is only slower.
pub(super) fn enlarged_stdin() -> io::Stdin {
    let _ = rustix::pipe::fcntl_setpipe_size(stdin(), 1 << 20);
    io::stdin()
}

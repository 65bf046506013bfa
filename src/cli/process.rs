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

/// Fills a closed stdin or stdout with a file that is open the wrong way round, so that using it fails.
pub extern "C" fn keep_closed_streams_failing() {
    for (stream, wrong_way) in [(stdin(), OFlags::WRONLY), (stdout(), OFlags::RDONLY)] {
        if rustix::io::fcntl_getfd(stream).is_err() {
            std::mem::forget(rustix::fs::open(c"/dev/null", wrong_way, Mode::empty()));
        }
    }
}

/// Ends the process quietly, as SIGPIPE would have, if the error is that nobody reads the output.
pub(super) fn end_if_reader_left(error: &Error) {
    if error.is_broken_pipe() {
        let _ = emulate_default_handler(SIGPIPE);
    }
}

/// Enlarges a pipe once enough has gone through it to repay the call. Failing costs only speed.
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

/// Stdout without the standard library's line buffer, which also hides a closed stream.
#[derive(Default)]
pub(super) struct Stdout(PipeGrowth);

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.count(stdout(), bytes.len());
        match rustix::io::write(stdout(), bytes) {
            // Whoever shares the stream may have made it non-blocking.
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

/// A pipe or a terminal. A long wait is interrupted now and then, so that a run that has failed on
/// another thread can end.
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

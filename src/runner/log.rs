//! A command's stderr.
//!
//! It is passed on unaltered, but a moment late. So a traceback comes in one piece, and where several
//! tasks fail at once only that of the first is shown.

use std::io::{BufRead, BufReader, Read};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::io::Monitor;

const DELAY: Duration = Duration::from_millis(500);
/// More than this is not held back.
const MOST_HELD: usize = 64 << 10;
/// Of a longer log, at least this much of the end is kept.
const KEPT: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Log {
    pub text: Vec<u8>,
    /// How much of it has been passed on.
    shown: usize,
    held_since: Option<Instant>,
}

impl Log {
    pub fn add(&mut self, line: &[u8], monitor: &dyn Monitor) {
        self.text.extend_from_slice(line);
        self.held_since.get_or_insert_with(Instant::now);
        if self.text.len() - self.shown > MOST_HELD {
            self.show(monitor);
        }
    }

    pub fn show_if_due(&mut self, monitor: &dyn Monitor) {
        if self.held_since.is_some_and(|since| since.elapsed() >= DELAY) {
            self.show(monitor);
        }
    }

    /// Passes on what has been held back.
    pub fn show(&mut self, monitor: &dyn Monitor) {
        if self.held_since.take().is_some() {
            let held = &self.text[self.shown..];
            monitor.log(held.strip_suffix(b"\n").unwrap_or(held));
        }
        if self.text.len() > 2 * KEPT {
            self.text.drain(..self.text.len() - KEPT);
        }
        self.shown = self.text.len();
    }
}

/// Hands over each line with its end, which to Hadoop is a CR as much as an LF. A very long line comes in pieces.
pub(super) fn for_each_line(stderr: impl Read, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut stderr = BufReader::new(stderr);
    let mut line = Vec::new();
    loop {
        let buffer = stderr.fill_buf().map_err(|error| Error::io("read a command's stderr", error))?;
        if buffer.is_empty() {
            return if line.is_empty() { Ok(()) } else { take(&line) };
        }
        let end =
            memchr::memchr2(b'\n', b'\r', buffer).map(|at| at + if buffer[at..].starts_with(b"\r\n") { 2 } else { 1 });
        let taken = end.unwrap_or(buffer.len());
        line.extend_from_slice(&buffer[..taken]);
        stderr.consume(taken);
        if end.is_some() || line.len() > MOST_HELD {
            take(&line)?;
            line.clear();
        }
    }
}

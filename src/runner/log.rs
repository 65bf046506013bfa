//! A command's stderr.
//!
//! It is passed on unaltered, but half a second late. So a traceback comes in one piece, and if several tasks fail at
//! once, only the first one's is shown.

use std::time::{Duration, Instant};

use crate::io::Monitor;

const DELAY: Duration = Duration::from_millis(500);
/// Once this much is waiting, it is passed on at once.
const MOST_HELD: usize = 64 << 10;
/// Of a long log, at least this much of the end is kept for a diagnosis.
const KEPT: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Log {
    pub text: Vec<u8>,
    /// How much of the text has been passed on.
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

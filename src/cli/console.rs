//! Everything that goes to stderr: messages, the progress bar, and a task's counters and status.

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use rustix::termios::tcgetwinsize;
use unicode_width::UnicodeWidthStr;

use crate::error::Error;
use crate::io::{Monitor, Phase};
use crate::job::Task;
use crate::stage::Totals;
use crate::sync;
use crate::task::reporter;

/// The progress bar appears only after this long.
const BAR_DELAY: Duration = Duration::from_secs(1);
const BAR_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct Console {
    task: Option<Task>,
    started: Instant,
    /// How many bytes have been read from the inputs, before decompression.
    pub bytes_read: AtomicU64,
    state: Mutex<ConsoleState>,
}

struct ConsoleState {
    /// The elapsed time at which progress is next shown. None if it is never shown again.
    due: Option<Duration>,
    total_bytes: Option<u64>,
    /// The fraction of the merge that is done. None until reading has finished.
    merged: Option<f32>,
    bar: Option<ProgressBar>,
    has_written: bool,
    warnings: HashSet<String>,
}

impl Console {
    pub fn new(task: Option<Task>) -> Self {
        let state = ConsoleState {
            due: Some(task.map_or(BAR_DELAY, Task::status_interval)),
            total_bytes: None,
            merged: None,
            bar: None,
            has_written: false,
            warnings: HashSet::new(),
        };
        Self { task, started: Instant::now(), bytes_read: AtomicU64::new(0), state: Mutex::new(state) }
    }

    fn state(&self) -> MutexGuard<'_, ConsoleState> {
        sync::lock(&self.state)
    }

    /// Resets the progress for a new pass over the inputs, whose total size is `total` if known.
    pub fn expect_bytes(&self, total: Option<u64>) {
        self.bytes_read.store(0, Ordering::Relaxed);
        self.state().total_bytes = total;
    }

    pub fn clear(&self) {
        self.state().clear();
    }

    pub fn say(&self, message: &str) {
        self.announce("", Style::new(), message);
    }

    /// Prints the error that ended the command, with its remedy.
    pub fn complain(&self, error: &Error) {
        self.announce("", AnsiColor::Red.on_default().bold(), &error.with_remedy());
    }

    pub fn caution(&self, message: &str) {
        // Print each warning only once, since a second pass over the inputs would repeat it.
        if self.state().warnings.insert(message.to_owned()) {
            self.announce(" warning:", AnsiColor::Yellow.on_default().bold(), message);
        }
    }

    /// Prints a message after the prefix `partcomb:`, which keeps Hadoop from taking it for a `reporter:` line. On a
    /// terminal, the first line is wrapped. Later lines are not, since they may be a task's output or a command to
    /// copy.
    fn announce(&self, kind: &str, style: Style, message: &str) {
        self.clear();
        let prefix = format!("partcomb:{kind}");
        let (first, rest) = message.split_at(message.find('\n').unwrap_or(message.len()));
        let width = tcgetwinsize(io::stderr()).map_or(0, |size| size.ws_col.into());
        let first = if width > 0 { wrapped(first, prefix.len(), width) } else { format!(" {first}") };
        // anstream decides by NO_COLOR, CLICOLOR and TERM, just as it does for clap's help.
        let style = if AutoStream::choice(&io::stderr()) == ColorChoice::Never { Style::new() } else { style };
        write_line(&format!("{style}{prefix}{style:#}{first}{rest}"));
    }

    pub fn count(&self, command: &'static str, totals: Totals) {
        if let Some(task) = self.task {
            let counters =
                [("records in", totals.read), ("records out", totals.written), ("records skipped", totals.skipped)];
            write_line(
                &counters
                    .map(|(name, amount)| reporter::counter(&task, &format!("{command} {name}"), amount))
                    .join("\n"),
            );
        }
    }
}

impl ConsoleState {
    fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    fn draw(&mut self, phase: Phase, bytes_read: u64) {
        let (template, position, len) = match (self.merged, self.total_bytes) {
            (Some(share), _) => ("{msg:8} {wide_bar} {percent:>3}%, {elapsed}", (share * 1000.0) as u64, 1000),
            (None, Some(total)) => ("{msg:8} {wide_bar} {bytes}/{total_bytes}", bytes_read, total),
            (None, None) => ("{msg:8} {spinner} {bytes}", bytes_read, 0),
        };
        let bar = self.bar.get_or_insert_with(|| ProgressBar::new(len));
        bar.set_style(bar_style(template));
        bar.update(|state| {
            state.set_len(len);
            state.set_pos(position);
        });
        bar.set_message(phase.name());
    }
}

impl Monitor for Console {
    fn progress(&self, phase: Phase) {
        let mut state = self.state();
        let elapsed = self.started.elapsed();
        // The merge stays at 0% while runs are first merged with each other, since we cannot tell how long that takes.
        state.merged =
            if phase == Phase::Reading { None } else { state.merged.or((phase == Phase::Merging).then_some(0.0)) };
        // Once results are written to the terminal, they show the progress, and a bar would garble them.
        if phase == Phase::Writing && !std::mem::replace(&mut state.has_written, true) && io::stdout().is_terminal() {
            state.clear();
            state.due = None;
        }
        if state.due.is_none_or(|due| elapsed < due) {
            return;
        }
        state.due = if let Some(task) = self.task {
            write_line(&reporter::status(&task, phase, elapsed.as_secs()));
            Some(elapsed + task.status_interval())
        } else if io::stderr().is_terminal() {
            state.draw(phase, self.bytes_read.load(Ordering::Relaxed));
            Some(elapsed + BAR_INTERVAL)
        } else {
            None
        };
    }

    fn merged(&self, share: f32) {
        self.state().merged = Some(share);
        self.progress(Phase::Merging);
    }

    fn warn(&self, warning: Error) {
        self.caution(&warning.with_remedy());
    }

    fn tasks_done(&self, phase: Phase, done: usize, total: usize, share: f64) {
        let mut state = self.state();
        let elapsed = self.started.elapsed();
        if state.due.is_some_and(|due| elapsed >= due) {
            state.due = io::stderr().is_terminal().then(|| {
                // While mapping, the bytes that our own reader has read give finer progress than the finished tasks.
                let total_bytes = state.total_bytes.filter(|_| phase == Phase::Mapping).unwrap_or(u64::MAX);
                let share = share.max((self.bytes_read.load(Ordering::Relaxed) as f64 / total_bytes as f64).min(0.99));
                let style = || bar_style("{msg:9} {wide_bar} {percent:>3}%, {prefix}");
                let bar = state.bar.get_or_insert_with(|| ProgressBar::new(1000).with_style(style()));
                bar.set_position((share * 1000.0) as u64);
                bar.set_message(phase.name());
                bar.set_prefix(format!("{done}/{total} tasks, {} s", elapsed.as_secs()));
                elapsed + BAR_INTERVAL
            });
        }
    }

    fn log(&self, lines: &[u8]) {
        self.clear();
        let _ = io::stderr().write_all(&[lines, b"\n"].concat());
    }
}

fn bar_style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}

/// Wraps text at `width`, where `used` columns of the first line are already taken. Each word gets a space or a line
/// break before it. Quoted text is never broken, since it is the user's data or part of a command.
fn wrapped(mut text: &str, mut used: usize, width: usize) -> String {
    let mut lines = String::new();
    while !text.is_empty() {
        let quoted =
            ['"', '\''].into_iter().find_map(|mark| text.strip_prefix(mark)?.find(mark)).map_or(0, |end| end + 2);
        let (word, rest) = text.split_at(text[quoted..].find(' ').map_or(text.len(), |end| quoted + end));
        let (gap, start) = if used + 1 + word.width() > width { ("\n  ", 2) } else { (" ", used + 1) };
        lines.extend([gap, word]);
        (used, text) = (start + word.width(), rest.strip_prefix(' ').unwrap_or(rest));
    }
    lines
}

/// Turns colour off for a process that answers a launcher's call. mrjob gives its launcher a terminal, and then copies
/// what it reads there into a log.
pub(super) fn never_colour() {
    ColorChoice::Never.write_global();
}

/// Writes a line to stderr in a single write, so that the commands of a pipeline do not interleave their lines. Errors
/// are ignored.
pub(super) fn write_line(line: &str) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

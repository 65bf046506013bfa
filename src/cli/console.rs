//! Everything that goes to stderr: messages, the progress bar, and a task's counters and status.

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::remedies::with_remedy;
use crate::error::Error;
use crate::error::show::escape;
use crate::io::Monitor;
use crate::stage::Totals;
use crate::sync;
use crate::task::Task;
use crate::task::reporter;

/// Shorter work shows no bar.
const BAR_DELAY: Duration = Duration::from_secs(1);
const BAR_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct Console {
    task: Option<Task>,
    started: Instant,
    /// Of the inputs as they are stored.
    pub bytes_read: AtomicU64,
    state: Mutex<State>,
}

struct State {
    /// When progress is next shown, if ever.
    due: Option<Duration>,
    total_bytes: Option<u64>,
    bar: Option<ProgressBar>,
    has_written: bool,
    warnings: HashSet<String>,
}

impl Console {
    pub fn new(task: Option<Task>) -> Self {
        let state = State {
            due: Some(task.map_or(BAR_DELAY, Task::status_interval)),
            total_bytes: None,
            bar: None,
            has_written: false,
            warnings: HashSet::new(),
        };
        Self { task, started: Instant::now(), bytes_read: AtomicU64::new(0), state: Mutex::new(state) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        sync::lock(&self.state)
    }

    /// Starts a pass over inputs of this size, if that is known.
    pub fn expect_bytes(&self, total: Option<u64>) {
        self.bytes_read.store(0, Ordering::Relaxed);
        self.state().total_bytes = total;
    }

    pub fn clear(&self) {
        self.state().clear();
    }

    /// The prefix keeps any message from being taken for a `reporter:` line.
    pub fn say(&self, message: &str) {
        self.clear();
        write_line(&format!("partcomb: {message}"));
    }

    pub fn caution(&self, message: &str) {
        // A second pass over the inputs finds the same things again.
        if self.state().warnings.insert(message.to_owned()) {
            self.say(&format!("warning: {message}"));
        }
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

impl State {
    fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    fn draw(&mut self, activity: &'static str, bytes_read: u64) {
        let bar = self.bar.get_or_insert_with(|| {
            let template = match self.total_bytes {
                Some(_) => "{msg:8} {wide_bar} {bytes}/{total_bytes}",
                None => "{msg:8} {spinner} {bytes}",
            };
            new_bar(template, self.total_bytes.unwrap_or(0))
        });
        bar.set_position(bytes_read);
        bar.set_message(activity);
        bar.tick();
    }
}

impl Monitor for Console {
    fn progress(&self, activity: &'static str) {
        let (mut state, elapsed) = (self.state(), self.started.elapsed());
        // Output on the same terminal shows progress by itself, and a bar would garble it.
        if activity == "writing" && !std::mem::replace(&mut state.has_written, true) && io::stdout().is_terminal() {
            state.clear();
            state.due = None;
        }
        if state.due.is_none_or(|due| elapsed < due) {
            return;
        }
        state.due = if let Some(task) = self.task {
            write_line(&reporter::status(&task, activity, elapsed.as_secs()));
            Some(elapsed + task.status_interval())
        } else if io::stderr().is_terminal() {
            state.draw(activity, self.bytes_read.load(Ordering::Relaxed));
            Some(elapsed + BAR_INTERVAL)
        } else {
            None
        };
    }

    fn warn(&self, warning: Error) {
        self.caution(&with_remedy(&warning));
    }

    fn tasks_done(&self, activity: &'static str, done: usize, total: usize) {
        let (mut state, elapsed) = (self.state(), self.started.elapsed());
        if state.due.is_some_and(|due| elapsed >= due) {
            state.due = io::stderr().is_terminal().then(|| {
                let bar =
                    state.bar.get_or_insert_with(|| new_bar("{msg:8} {wide_bar} {pos}/{len} tasks, {elapsed}", 0));
                bar.set_length(total as u64);
                bar.set_position(done as u64);
                bar.set_message(activity);
                elapsed + BAR_INTERVAL
            });
        }
    }

    fn log(&self, line: &[u8]) {
        self.clear();
        write_line(&line.split(|&byte| byte == b'\t').map(escape).collect::<Vec<_>>().join("\t").replace(r"\\", r"\"));
    }
}

fn new_bar(template: &str, len: u64) -> ProgressBar {
    ProgressBar::new(len).with_style(ProgressStyle::with_template(template).expect("the template is valid"))
}

/// One write, so that the stages of a pipeline do not mix their lines. A closed stderr is no error.
pub(super) fn write_line(line: &str) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

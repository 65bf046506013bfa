//! The Streaming job around this process.

use std::io::{self, Write};

use super::{Lines, Output};
use crate::error::show::{escape, quote};
use crate::error::{Error, Result};
use crate::format::Framing;
use crate::java::unicode;
use crate::job::Task;
use crate::job::property::*;
use crate::job::settings::Settings;
use crate::record::KeyRule;

/// The job that runs this process as a task, in Hadoop Streaming or in `partcomb run`. Outside a job it has Hadoop's
/// default settings, so you can try a task in a shell pipe.
///
/// ```no_run
/// let job = partcomb::Job::from_environment();
/// let mut records = job.input()?.records();
/// job.output()?.write(|out| {
///     while let Some(record) = records.next_record()? {
///         out.emit(record.value, record.key)?;
///     }
///     job.count("swap", "tasks", 1)
/// })
/// # ?; Ok::<(), partcomb::Error>(())
/// ```
#[derive(Clone)]
pub struct Job {
    task: Option<Task>,
}

impl Job {
    /// Finds the job from the environment variables that Streaming sets. The rest of the library never looks at them.
    pub fn from_environment() -> Self {
        Self { task: Task::from_environment() }
    }

    /// The value of a job setting, by its name as given to `-D`. Deprecated names work too. None if it is unset or
    /// empty.
    ///
    /// ```
    /// let job = partcomb::Job::from_environment();
    /// let language = job.setting("wordcount.language").unwrap_or("en".into());
    /// assert_eq!(language, "en");
    /// ```
    pub fn setting(&self, name: &str) -> Option<String> {
        Settings::Environment.get(current_name(name)).map(|value| unicode::decode(&value).into_owned())
    }

    /// Stdin, with the job's separator and number of key fields.
    ///
    /// # Errors
    /// If those settings are malformed, or the task is not given lines of text.
    pub fn input(&self) -> Result<Lines<'static>> {
        let lines = Lines::new(io::stdin()).name("stdin");
        let Some(task) = self.task else { return Ok(lines) };
        check_text(task, if task.is_reduce() { REDUCE_INPUT } else { MAP_INPUT })?;
        // Hadoop has already dropped any real byte-order mark, so bytes that look like one are part of a key.
        Ok(lines.key_rule(task.key_rule(None, None)?).raw(true))
    }

    /// Stdout, with the separator and the number of key fields that the job uses to split this task's output.
    ///
    /// # Errors
    /// If those settings are malformed, or the job does not take lines of text from this task.
    pub fn output(&self) -> Result<Output<'static>> {
        let mut output = Output::new(io::stdout());
        let Some(task) = self.task else { return Ok(output) };
        output.task = Some(task);
        check_text(task, if task.is_reduce() { REDUCE_OUTPUT } else { MAP_OUTPUT })?;
        Ok(output.key_rule(match task.is_reduce() {
            true => KeyRule::new(&task.separator(REDUCE_OUTPUT_SEPARATOR), task.key_fields(REDUCE_KEY_FIELDS)?)?,
            false => task.key_rule(None, None)?,
        }))
    }

    /// Adds `amount` to one of the job's counters. Each call writes a line to stderr, so total your counts first. By
    /// default, Hadoop fails a job that has more than 120 counters.
    ///
    /// ```
    /// partcomb::Job::from_environment().count("words", "too long", 3)?;
    /// # Ok::<(), partcomb::Error>(())
    /// ```
    ///
    /// # Errors
    /// If writing fails, or a name is blank or holds a comma or a control character.
    pub fn count(&self, group: &str, name: &str, amount: i64) -> Result<()> {
        let is_unfit = |text: &&str| text.trim().is_empty() || text.contains(|c: char| c == ',' || c.is_control());
        if let Some(text) = [group, name].into_iter().find(is_unfit) {
            let text = quote(text.as_bytes());
            return Err(Error::usage(format!("{text} cannot name a counter; use printable text without a comma")));
        }
        report(&format!("counter:{group},{name},{amount}"))
    }

    /// Sets the text that Hadoop shows for this task. That also keeps a slow task from being timed out.
    ///
    /// ```
    /// partcomb::Job::from_environment().status("loading the dictionary")?;
    /// # Ok::<(), partcomb::Error>(())
    /// ```
    ///
    /// # Errors
    /// If writing to stderr fails.
    pub fn status(&self, text: &str) -> Result<()> {
        report(&format!("status:{}", escape(text.as_bytes())))
    }
}

fn check_text(task: Task, stream: &str) -> Result<()> {
    let Some(framing) = task.word(stream).and_then(Framing::named) else { return Ok(()) };
    Err(Error::usage(format!("the job's {stream} is {}, but this task handles lines of text", framing.name())))
}

/// Writes a `reporter:` line in a single write, since other commands of the task may share this stderr.
fn report(text: &str) -> Result<()> {
    let line = format!("{}{text}\n", Settings::Environment.reporter_prefix());
    io::stderr().write_all(line.as_bytes()).map_err(|error| Error::io("report to the job", error))
}

impl std::fmt::Debug for Job {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Job").field("is_in_task", &self.task.is_some()).finish()
    }
}

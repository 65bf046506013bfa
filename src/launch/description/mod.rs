//! A job as `job` and `run` describe it, and the Streaming job that does it.
//!
//! Usually partcomb's own tasks handle the records, and Hadoop carries them in blocks. Two kinds of job are
//! ordinary Streaming jobs instead: one whose added settings shape Hadoop's shuffle, and one whose mapper is
//! followed by a `combine` that leaves too few records for blocks to gain anything.

mod additions;
mod command;
mod crossing;
mod ordinary;

use std::path::{Path, PathBuf};

pub(crate) use self::additions::Additions;
pub(crate) use self::command::StreamingCommand;
use self::command::setting;
pub(crate) use self::crossing::crossing;
use crate::combine::Op;
use crate::error::cause::JobFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::job::property::*;
use crate::job::words::{ShellStage, task_command};
use crate::partition::{Choice, Scheme};
use crate::record::Key;
use crate::task::record_job::{Operations, RecordJob};

pub(crate) struct Description {
    pub inputs: Vec<String>,
    pub output: String,
    pub executable: PathBuf,
    pub files: Vec<PathBuf>,
    /// Shell commands.
    pub mapper: Option<String>,
    pub reducer: Option<String>,
    pub records: RecordJob,
    pub choice: Choice,
    /// Whether `TotalOrderPartitioner` can read the split points as they are.
    pub has_hadoops_own_file: bool,
    /// Whether the operations also run as Hadoop's `-combiner`, where the job is an ordinary one.
    pub combines_in_hadoop: bool,
    /// Of each stage in a task, if not the default.
    pub memory: Option<usize>,
    pub additions: Additions,
}

/// Who handles a job's records.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Handler {
    /// Hadoop's shuffle, as the job's settings describe it.
    Hadoop,
    /// The [`RecordJob`].
    Partcomb,
}

impl Description {
    /// Finds now what would otherwise fail in every task, or worse, would not.
    pub fn check(&self) -> Result<()> {
        if [&self.mapper, &self.reducer].into_iter().flatten().any(|command| command.trim().is_empty()) {
            return Err(Error::usage("a mapper or a reducer needs a command"));
        }
        self.additions.check_order(&self.records)?;
        let RecordJob { reading, operations, placer, crossing, .. } = &self.records;
        let Some(Operations { recipe, .. }) = operations else { return Ok(()) };
        recipe.check(Some(&reading.rule).filter(|_| !matches!(reading.format, Format::Csv)))?;
        let hashes_whole_keys = !matches!(
            self.choice.scheme,
            Scheme::KeyField { .. } | Scheme::Binary { .. } | Scheme::Range(_) | Scheme::Table(..)
        ) && !crossing.selection.places_apart()
            && placer.selector.prefix.is_none();
        Err(if recipe.rekey.is_some() && hashes_whole_keys && self.partitions() > 1 {
            Error::usage("rekeying would leave one new key in several part files").because(JobFault::RekeyedApart)
        } else if reading.selection.order_key == Key::WholeLine && recipe.ops != [Op::Count] {
            Error::usage("where the whole line is the key, a job has no values, so it can only count")
        } else {
            return Ok(());
        })
    }

    fn partitions(&self) -> u32 {
        self.records.placer.partitioner.partitions()
    }

    /// Hadoop must handle the records where the added settings speak of its shuffle.
    pub fn handler(&mut self) -> Result<Handler> {
        let Some(setting) = self.additions.shaping_setting()? else { return Ok(Handler::Partcomb) };
        if self.hadoops_placement().is_some() {
            return Ok(Handler::Hadoop);
        }
        if let Some(order) = self.additions.take_order(&self.records)? {
            self.records.crossing.order = Some(order);
        }
        match self.additions.shaping_setting()? {
            None | Some(COMBINER) => Ok(Handler::Partcomb),
            Some(_) => Err(Error::usage(format!(
                "partcomb reads, places and orders this job's records itself, so Hadoop's {setting} would not apply"
            ))
            .because(JobFault::AlreadySet)),
        }
    }

    /// Whether an ordinary job, with no blocks, gives what the record job would and is as fast.
    pub fn gains_nothing_from_blocks(&self) -> bool {
        let RecordJob { reading, operations, .. } = &self.records;
        let takes_any_order = |Operations { recipe, .. }: &Operations| {
            !recipe.skip_invalid && !recipe.ops.iter().any(|op| op.depends_on_order())
        };
        // These separators make a table, whose rules Hadoop does not know.
        let is_table = matches!(reading.rule.separator.bytes(), b"," | b";");
        operations.as_ref().is_some_and(takes_any_order)
            && self.mapper.is_some()
            && self.reducer.is_none()
            && !is_table
            && self.hadoops_placement().is_some()
    }

    /// The job as Streaming's arguments. Where partcomb handles the records, its steps are just the user's commands.
    pub fn command(&self, handler: Handler) -> Result<StreamingCommand> {
        let mut command = StreamingCommand::default();
        command.ship(&self.executable, Some("partcomb"))?;
        for file in self.files.iter().map(PathBuf::as_path).chain(self.unshipped_programs()) {
            command.ship(file, None)?;
        }
        for (option, path) in self.inputs.iter().map(|input| ("input", input)).chain([("output", &self.output)]) {
            command.option(option, path_setting(option, path)?);
        }
        command.option("numReduceTasks", self.partitions().to_string());
        match handler {
            Handler::Hadoop => self.add_ordinary_steps(&mut command)?,
            Handler::Partcomb => self.add_users_steps(&mut command)?,
        }
        let has_only_the_users_commands = self.mapper.is_some() && self.reducer.is_some();
        self.additions.add_to(&mut command, self.records.operations.is_some(), has_only_the_users_commands)?;
        Ok(command)
    }

    /// A command's program that is written as `./NAME` must be in the task's folder.
    fn unshipped_programs(&self) -> impl Iterator<Item = &Path> {
        let commands = [&self.mapper, &self.reducer].into_iter().flatten();
        let programs =
            commands.flat_map(|command| command.split('|')).filter_map(|stage| stage.split_whitespace().next());
        let mut names: Vec<_> = programs.filter_map(|program| program.strip_prefix("./")).map(Path::new).collect();
        names.sort();
        names.dedup();
        names.into_iter().filter(|name| {
            let is_shipped = self.files.iter().any(|file| file.file_name() == name.file_name());
            name.is_file() && !is_shipped && *name != Path::new("partcomb") && name.components().count() == 1
        })
    }

    fn add_users_steps(&self, command: &mut StreamingCommand) -> Result<()> {
        let RecordJob { reading, operations, crossing, .. } = &self.records;
        let separator = reading.rule.separator.bytes();
        let has_plain_keys = matches!(reading.format, Format::Lines)
            && command::can_define(separator)
            && match operations {
                Some(_) => matches!(reading.selection.order_key, Key::Leading | Key::Columns(_)),
                None => reading.selection.order_key == Key::Leading,
            };
        // Hadoop cuts a reducer's lines into a key and a value, and adds a separator to a line that has none.
        let cuts_lines = has_plain_keys
            && (self.additions.shapes_the_output()?
                || self.reducer.is_some() && (operations.is_some() || crossing.order.is_none() && !reading.header));
        self.define_records(command, cuts_lines)?;
        if self.records.needs_whole_files() {
            command.define(LEAST_SPLIT, WHOLE_FILES.to_string())?;
        }
        for (option, step) in [("mapper", &self.mapper), ("reducer", &self.reducer)] {
            command.option(option, task_command(&Vec::from_iter(step.clone().map(ShellStage::Shell))));
        }
        Ok(())
    }
}

fn path_setting<'a>(option: &str, path: &'a str) -> Result<&'a str> {
    if path.starts_with('-') {
        let path = quote(path.as_bytes());
        return Err(Error::usage(format!("Hadoop would take the path {path} for an option; start it with ./")));
    }
    setting(&format!("-{option}"), path)
}

//! A job as `job` and `run` describe it: a record job, and the Streaming job in whose tasks it runs.
//!
//! `job` prints that Streaming job, boosted. `run` gives both to the local runner.

mod additions;
mod command;
mod conversion;
mod shuffled_lines;

use std::path::{Path, PathBuf};

pub(crate) use self::additions::Additions;
pub(crate) use self::command::StreamingCommand;
use self::command::{can_define, checked_setting};
pub(crate) use self::conversion::{GivenOptions, convert_to_options};
pub(crate) use self::shuffled_lines::shuffled_lines;
use crate::combine::Op;
use crate::error::cause::JobFault;
use crate::error::show::{quote, shell_words};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::job::property::*;
use crate::job::words::{partitioner_words, shell_step};
use crate::partition::{Choice, Scheme};
use crate::record::{Column, Key};
use crate::task::record_job::{Operations, RecordJob};

pub(crate) struct Description {
    pub inputs: Vec<String>,
    pub output: String,
    pub executable: PathBuf,
    pub files: Vec<PathBuf>,
    pub records: RecordJob,
    pub choice: Choice,
    pub additions: Additions,
}

impl Description {
    /// Refuses now what would otherwise fail in every task, or would give a wrong result.
    pub fn check(&self) -> Result<()> {
        let RecordJob { mapper, reducer, reading, operations, placer, shuffled, .. } = &self.records;
        if [mapper, reducer].into_iter().flatten().any(|command| command.trim().is_empty()) {
            return Err(Error::usage("a mapper or a reducer needs a command"));
        }
        if let Some(column) = self.first_named_column().filter(|_| mapper.is_some()) {
            let problem = format!("a mapper may move columns, so {column} cannot be found in its output by name");
            return Err(Error::usage(problem).because(JobFault::NameAfterMapper));
        }
        let Some(Operations { recipe, .. }) = operations else { return Ok(()) };
        recipe.check(Some(&reading.rule).filter(|_| !matches!(reading.format, Format::Csv)))?;
        let hashes_whole_keys = !matches!(
            self.choice.scheme,
            Scheme::KeyField { .. } | Scheme::Binary { .. } | Scheme::Range(_) | Scheme::Table(..)
        ) && !shuffled.selection.places_apart()
            && placer.selector.prefix.is_none();
        if recipe.rekey.is_some() && hashes_whole_keys && self.partitions() > 1 {
            Err(Error::usage("rekeying would leave one new key in several part files").because(JobFault::RekeyedApart))
        } else if reading.selection.order_key == Key::WholeLine && recipe.ops != [Op::Count] {
            Err(Error::usage("where the whole line is the key, a job has no values, so it can only count"))
        } else {
            Ok(())
        }
    }

    fn first_named_column(&self) -> Option<&Column> {
        let RecordJob { reading, operations, .. } = &self.records;
        let keys = [&reading.selection.order_key, &reading.selection.partition_key];
        let keys = keys.into_iter().flat_map(Key::columns).map(|key| &key.column);
        let values = operations.iter().flat_map(|operations| operations.recipe.read.iter().flatten());
        keys.chain(values).find(|column| matches!(column, Column::Name(_)))
    }

    fn partitions(&self) -> u32 {
        self.records.placer.partitioner.partitions()
    }

    /// The Streaming job, before it is boosted. Its steps are the user's commands, which the record job will run.
    pub fn command(&self) -> Result<StreamingCommand> {
        let mut command = StreamingCommand::default();
        command.ship(&self.executable, Some("partcomb"))?;
        for file in self.files.iter().map(PathBuf::as_path).chain(self.unshipped_programs()) {
            command.ship(file, None)?;
        }
        for (option, path) in self.inputs.iter().map(|input| ("input", input)).chain([("output", &self.output)]) {
            command.option(option, checked_path(option, path)?);
        }
        command.option("numReduceTasks", self.partitions().to_string());
        command.option("mapper", shell_step(self.records.mapper.as_deref()));
        command.option("reducer", shell_step(self.records.reducer.as_deref()));
        self.define_records(&mut command)?;
        self.define_partitioner(&mut command)?;
        if self.records.needs_whole_files() {
            command.define(MIN_SPLIT_SIZE, WHOLE_FILES.to_string())?;
        }
        self.additions.add_to(&mut command)?;
        Ok(command)
    }

    /// Ships the partitioner's file, if it has one, and returns the partitioner as a task must name it.
    pub fn ship_choice(&self, command: &mut StreamingCommand) -> Result<Choice> {
        let mut choice = self.choice.clone();
        if let Some(path) = &mut choice.file {
            // Hadoop gives a task only one link to a file, however often that is shipped.
            let shipped = command.files.iter().find(|(own, _)| own == path).map(|(_, name)| name.clone());
            *path = PathBuf::from(format!("./{}", shipped.map_or_else(|| command.ship(path, None), Ok)?));
        }
        Ok(choice)
    }

    /// Describes the partitioner for `partcomb partition`, in case the user's commands run that.
    fn define_partitioner(&self, command: &mut StreamingCommand) -> Result<()> {
        let has_commands = self.records.mapper.is_some() || self.records.reducer.is_some();
        if !has_commands || matches!(self.choice.scheme, Scheme::Text) {
            return Ok(());
        }
        // `run` may have read the file from a pipe, which cannot be shipped.
        let can_ship = self.choice.file.as_ref().is_none_or(|file| file.is_file());
        let choice = if can_ship { self.ship_choice(command)? } else { self.choice.clone() };
        command.define(PARTITIONER_OPTIONS, shell_words(&partitioner_words(&choice)))
    }

    /// The programs that the user's commands name as `./NAME`, and that `--file` does not ship.
    fn unshipped_programs(&self) -> impl Iterator<Item = &Path> {
        let commands = [&self.records.mapper, &self.records.reducer].into_iter().flatten();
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

    /// Describes the records in Hadoop's settings. Those decide how the job's last lines are written, and partcomb's
    /// own commands read them if the user's commands run one.
    fn define_records(&self, command: &mut StreamingCommand) -> Result<()> {
        let RecordJob { reading, shuffled, reducer, .. } = &self.records;
        let added = self.additions.settings()?;
        let has_combiner = added.get(COMBINER_CLASS).is_some();
        let unless_added = |name: &&str| added.get(name).is_none();
        let separator = reading.rule.separator.bytes();
        if separator != b"\t" && can_define(separator) {
            let for_output = [REDUCE_OUTPUT_SEPARATOR, PART_FILE_SEPARATOR].into_iter().filter(unless_added);
            let mut names = [MAP_OUTPUT_SEPARATOR, REDUCE_INPUT_SEPARATOR].into_iter().chain(for_output);
            names.try_for_each(|name| command.define(name, separator))?;
        }
        if let fields @ 2.. = shuffled.key_fields {
            command.define(MAP_KEY_FIELDS, fields.to_string())?;
            // This count also cuts a combiner's keys. The user's reducer may print fewer fields.
            if (reducer.is_none() || has_combiner) && unless_added(&REDUCE_KEY_FIELDS) {
                command.define(REDUCE_KEY_FIELDS, fields.to_string())?;
            }
        }
        if !self.writes_keys_and_values()? {
            [REDUCE_INPUT, REDUCE_OUTPUT].iter().try_for_each(|stream| command.define(stream, "keyonlytext"))?;
            // Hadoop wants a mapper's records to have the same classes as its combiner's.
            if has_combiner {
                command.define(MAP_OUTPUT, "keyonlytext")?;
            }
        }
        Ok(())
    }

    /// Whether Hadoop is to cut the job's last lines into a key and a value, as it does in any Streaming job. That adds
    /// a separator to a line which has none. Otherwise the lines are written as they are.
    fn writes_keys_and_values(&self) -> Result<bool> {
        let RecordJob { reading, operations, shuffled, reducer, .. } = &self.records;
        let key_starts_line = match operations {
            Some(_) => matches!(reading.selection.order_key, Key::Leading | Key::Columns(_)),
            None => reading.selection.order_key == Key::Leading,
        };
        let can_be_cut =
            key_starts_line && matches!(reading.format, Format::Lines) && can_define(reading.rule.separator.bytes());
        let has_plain_reducer =
            reducer.is_some() && (operations.is_some() || shuffled.order.is_none() && !reading.header);
        Ok(can_be_cut && (has_plain_reducer || self.additions.shapes_the_output()?))
    }
}

fn checked_path<'a>(option: &str, path: &'a str) -> Result<&'a str> {
    if path.starts_with('-') {
        let path = quote(path.as_bytes());
        return Err(Error::usage(format!("Hadoop would take the path {path} for an option; start it with ./")));
    }
    checked_setting(&format!("-{option}"), path)
}

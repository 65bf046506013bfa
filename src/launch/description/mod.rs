//! A job as `job` and `run` describe it, and the Streaming command that does it.
//!
//! ```text
//! mapper → combine → partition --route → Hadoop's sort → cut → reduce → sort → reducer
//! ```
//!
//! Each stage is there only if the job needs it.

mod additions;
mod command;
mod placing;
mod reading;
mod stages;

use std::path::PathBuf;

pub(crate) use self::additions::Additions;
use self::command::{StreamingCommand, setting};
use self::placing::Placement;
pub(crate) use self::placing::Placing;
pub(crate) use self::reading::Reading;
use self::reading::{Crossing, Keys};
pub(crate) use self::stages::Operations;
use crate::combine::Op;
use crate::error::cause::JobFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::io::Monitor;
use crate::job::property::*;
use crate::sort::SortKeys;

pub(crate) struct Description {
    pub inputs: Vec<String>,
    pub output: String,
    pub executable: PathBuf,
    pub files: Vec<PathBuf>,
    /// Shell commands.
    pub mapper: Option<String>,
    pub reducer: Option<String>,
    pub reading: Reading,
    pub placing: Placing,
    /// By the fields of the mapper's lines.
    pub order: Option<SortKeys>,
    pub operations: Option<Operations>,
    pub additions: Additions,
}

impl Description {
    pub fn command(mut self, monitor: &dyn Monitor) -> Result<StreamingCommand> {
        let mut crossing = self.crossing()?;
        self.check(&crossing)?;
        let placement = self.placing.placement(&crossing)?;
        let is_routed = matches!(placement, Placement::Routed);
        if let Some(order) = self.additions.take_order(&crossing, is_routed, monitor)? {
            crossing.order = Some(order);
        }

        let mut command = StreamingCommand::default();
        self.define_records(&crossing, &mut command)?;
        command.ship(&self.executable, Some("partcomb"))?;
        self.files.iter().try_for_each(|file| command.ship(file, None).map(drop))?;
        for (option, path) in self.inputs.iter().map(|input| ("-input", input)).chain([("-output", &self.output)]) {
            command.option(option, path_setting(option, path)?);
        }
        command.option("-numReduceTasks", self.placing.partitions.to_string());
        let router = self.placing.place(placement, &crossing, &mut command)?;
        self.add_stages(&crossing, router, &mut command)?;

        let has_only_the_users_commands = !is_routed && self.mapper.is_some() && self.reducer.is_some();
        self.additions.add_to(&mut command, self.operations.is_some(), is_routed, has_only_the_users_commands)?;
        Ok(command)
    }

    /// Finds now what would otherwise fail in every task, or worse, would not.
    fn check(&self, crossing: &Crossing) -> Result<()> {
        if [&self.mapper, &self.reducer].into_iter().flatten().any(|command| command.trim().is_empty()) {
            return Err(Error::usage("a mapper or a reducer needs a command"));
        }
        let Some(Operations { recipe, as_combiner, .. }) = &self.operations else { return Ok(()) };
        recipe.check(Some(&crossing.rule).filter(|_| !self.reading.is_csv))?;
        Err(if recipe.rekey.is_some() && self.placing.may_part_prefixes(crossing) {
            Error::usage("rekeying would leave one new key in several part files").because(JobFault::RekeyedApart)
        } else if crossing.keys == Keys::WholeLine && recipe.ops != [Op::Count] {
            Error::usage("where the whole line is the key, a job has no values, so it can only count")
        } else if *as_combiner && crossing.keeps_lines_whole() {
            Error::usage("Hadoop cannot find these keys in a line, so only the mapper can combine them")
                .because(JobFault::OnlyMapperCombines)
        } else {
            return Ok(());
        })
    }

    fn define_records(&self, crossing: &Crossing, command: &mut StreamingCommand) -> Result<()> {
        let separator = crossing.rule.separator.bytes();
        if separator != b"\t" {
            for name in [MAP_OUTPUT_SEPARATOR, REDUCE_INPUT_SEPARATOR, REDUCE_OUTPUT_SEPARATOR, PART_FILE_SEPARATOR] {
                command.define(name, separator)?;
            }
        }
        if let fields @ 2.. = crossing.rule.fields {
            [MAP_KEY_FIELDS, REDUCE_KEY_FIELDS].iter().try_for_each(|name| command.define(name, fields.to_string()))?;
        }
        if crossing.keeps_lines_whole() {
            for name in [MAP_OUTPUT, REDUCE_INPUT, REDUCE_OUTPUT] {
                command.define(name, "keyonlytext")?;
            }
        }
        if self.reading.needs_whole_files() {
            command.define(LEAST_SPLIT, WHOLE_FILES.to_string())?;
        }
        Ok(())
    }
}

fn path_setting<'a>(option: &str, path: &'a str) -> Result<&'a str> {
    if path.starts_with('-') {
        let path = quote(path.as_bytes());
        return Err(Error::usage(format!("Hadoop would take the path {path} for an option; start it with ./")));
    }
    setting(option, path)
}

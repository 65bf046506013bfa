//! The settings and Streaming options that a user adds to a record job, with `-D` and after `--`.

use super::command::{StreamingCommand, checked_setting};
use crate::error::cause::JobFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::job::arguments::Arguments;
use crate::job::property::*;
use crate::job::setting_table::{InRecordJob, SETTINGS, default_of};
use crate::job::settings::{Framing, Settings};
use crate::launch::submission::Submission;

pub(crate) struct Additions(Arguments);

impl Additions {
    /// Each property is `NAME=VALUE`.
    pub fn new(properties: &[String], options: &[String]) -> Result<Self> {
        let mut arguments = Arguments::default();
        for property in properties {
            checked_setting("-D", property)?.split_once('=').ok_or_else(|| Error::usage("-D takes NAME=VALUE"))?;
            arguments.push("D", property.clone());
        }
        options.iter().try_for_each(|word| checked_setting("an option", word).map(drop))?;
        arguments.append(&Arguments::parse(options)?);
        Ok(Self(arguments))
    }

    /// The settings that the additions alone make.
    pub(super) fn settings(&self) -> Result<Settings> {
        Ok(Submission::new(&self.0)?.settings())
    }

    /// Removes settings that have become options. Those from a `-conf` file cannot be removed.
    pub(super) fn remove(&mut self, names: &[&str]) {
        self.0.undefine(names);
        self.0.retain(|option, _| option != "partitioner" || !names.contains(&PARTITIONER));
    }

    /// Whether the input must be read by Hadoop's input format, and not as files of lines.
    pub fn shapes_the_input(&self) -> Result<bool> {
        Ok(self.0.first("inputformat").is_some() || self.sets_any(InRecordJob::ShapesInput)?)
    }

    /// Whether the output is needed as keys and values.
    pub(super) fn shapes_the_output(&self) -> Result<bool> {
        Ok(self.0.first("outputformat").is_some() || self.sets_any(InRecordJob::ShapesOutput)?)
    }

    fn sets_any(&self, kind: InRecordJob) -> Result<bool> {
        let added = self.settings()?;
        Ok(SETTINGS.iter().any(|setting| setting.record_job == kind && added.get(setting.name).is_some()))
    }

    /// Adds these to the job's own command. It refuses any that the job would not follow, or that would undo a part of it.
    pub(super) fn add_to(&self, command: &mut StreamingCommand) -> Result<()> {
        let added = self.settings()?;
        check_are_followed(&added)?;
        let mut taken: Vec<_> = command.arguments.all("D").filter_map(|property| property.split('=').next()).collect();
        taken.push(REDUCES);
        taken.extend(self.0.first("files").map(|_| SHIPPED_FILES));
        if let Some(name) = taken.iter().find(|name| added.get(name).is_some()) {
            return Err(already_set(name));
        }
        command.arguments.append(&self.0);
        command.arguments.repeated().map_or(Ok(()), |option| Err(already_set(&format!("-{option}"))))
    }
}

/// Refuses the settings that only Hadoop's own shuffle would follow.
fn check_are_followed(added: &Settings) -> Result<()> {
    let binary = STREAMS.into_iter().find(|stream| matches!(added.framing(stream), Framing::Binary(_)));
    let binary = binary.map(|stream| (stream, added.word(stream).unwrap_or_default()));
    if let Some((name, value)) = binary.or_else(|| added.first_declined_by_boost()) {
        let problem = format!("job and run cannot follow {name}={}", quote(value.as_bytes()));
        return Err(Error::usage(problem).because(JobFault::NeedsStreaming));
    }
    if added.get(COMPARATOR).is_some() {
        let problem = format!("no --sort-key gives the order of this {COMPARATOR}, so job and run cannot follow it");
        return Err(Error::usage(problem).because(JobFault::NeedsStreaming));
    }
    for setting in SETTINGS {
        let (InRecordJob::Converts(option) | InRecordJob::Rejects(option)) = setting.record_job else { continue };
        if added.get(setting.name).is_some_and(|value| Some(&value[..]) != default_of(setting.name).map(str::as_bytes))
        {
            let name = setting.name;
            return Err(Error::usage(format!(
                "partcomb does this job's shuffle, so {name} would not apply; use {option}"
            )));
        }
    }
    Ok(())
}

pub(super) fn already_set(name: &str) -> Error {
    Error::usage(format!("the job already sets {name}")).because(JobFault::AlreadySet)
}

//! Turns Streaming's arguments into a job's settings, as Hadoop's client does.

use std::collections::BTreeMap;
use std::path::Path;

use super::configuration::Configuration;
use super::stand_ins;
use crate::error::{Error, Result};
use crate::job::arguments::Arguments;
use crate::job::property::*;
use crate::job::settings::{Settings, encode_command};

const MAPRED: &str = "org.apache.hadoop.mapred";
/// The input formats that Streaming knows without their package.
const SHORT_FORMATS: [&str; 4] =
    ["TextInputFormat", "KeyValueTextInputFormat", "SequenceFileInputFormat", "SequenceFileAsTextInputFormat"];

/// Options that do nothing but set one setting.
const PLAIN_OPTIONS: [(&str, &str); 8] = [
    ("fs", FILE_SYSTEM),
    ("dfs", FILE_SYSTEM),
    ("files", SHIPPED_FILES),
    ("archives", SHIPPED_ARCHIVES),
    ("output", OUTPUT),
    ("numReduceTasks", REDUCES),
    ("partitioner", PARTITIONER),
    ("inputreader", RECORD_READER),
];

/// A job's settings under their current names.
#[derive(Default)]
pub(crate) struct Submission(pub BTreeMap<String, String>);

/// The settings of the job that these arguments of `mapred streaming` describe. `defaults` hold where it sets nothing.
pub(crate) fn settings_of(words: &[String], defaults: Configuration, warn: impl FnOnce(Error)) -> Result<Settings> {
    let arguments = Arguments::parse(words)?;
    for required in ["input", "output"] {
        arguments.first(required).ok_or_else(|| Error::usage(format!("a job needs -{required} PATH")))?;
    }
    if let Some(option) = arguments.repeated() {
        warn(Error::usage(format!("-{option} is given twice, and Hadoop takes only the first")));
    }
    Ok(Submission::with_defaults(defaults, &arguments)?.settings())
}

/// Each setting that a job's `-D` and `-jobconf` define: its name as it was typed, and its value.
pub(super) fn definitions(arguments: &Arguments) -> impl Iterator<Item = (&str, &str)> {
    let all = arguments.all("D").chain(arguments.all("jobconf"));
    all.filter_map(|definition| definition.split_once('=')).map(|(name, value)| (name.trim(), value))
}

impl Submission {
    pub fn new(arguments: &Arguments) -> Result<Self> {
        Self::with_defaults(Configuration::default(), arguments)
    }

    /// `configuration` is what the job's arguments add to, such as the settings of the site files.
    pub fn with_defaults(mut configuration: Configuration, arguments: &Arguments) -> Result<Self> {
        for path in arguments.all("conf").chain(arguments.all("additionalconfspec")) {
            configuration.read(path.as_ref())?;
        }
        for definition in arguments.all("D").chain(arguments.all("jobconf")) {
            configuration.define(definition)?;
        }
        let mut job = Self(configuration.values);
        job.0.entry(USER.to_owned()).or_insert_with(stand_ins::user);
        for (option, setting) in PLAIN_OPTIONS {
            arguments.first(option).iter().for_each(|value| job.set(setting, value));
        }
        for (option, setting) in
            [("input", INPUTS), ("file", SHIPPED_FILES), ("cacheFile", CACHED_FILES), ("cacheArchive", CACHED_ARCHIVES)]
        {
            arguments.all(option).for_each(|value| job.add_to_list(setting, value));
        }
        let added: Vec<_> = ["HADOOP_ROOT_LOGGER="].into_iter().chain(arguments.all("cmdenv")).collect();
        job.set(ADDED_ENVIRONMENT, &added.join(" "));
        job.set_formats(arguments);
        job.set_programs(arguments)?;
        Ok(job)
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.0.insert(current_name(name.trim()).to_owned(), value.to_owned());
    }

    pub fn settings(&self) -> Settings {
        Settings::Given(self.0.clone())
    }

    fn add_to_list(&mut self, name: &str, value: &str) {
        let list = self.0.entry(name.to_owned()).or_default();
        list.extend([if list.is_empty() { "" } else { "," }, value]);
    }

    fn set_formats(&mut self, arguments: &Arguments) {
        match arguments.first("inputformat").unwrap_or(SHORT_FORMATS[0]) {
            short if SHORT_FORMATS.contains(&short) => self.set(INPUT_FORMAT, &format!("{MAPRED}.{short}")),
            "AutoInputFormat" => self.set(INPUT_FORMAT, AUTO_FORMAT),
            class => self.set(INPUT_FORMAT, class),
        }
        let format = arguments.first("outputformat").unwrap_or(TEXT_OUTPUT_FORMAT);
        if arguments.first("lazyOutput").is_some() {
            self.set(LAZY_OUTPUT_FORMAT, format);
            self.set(OUTPUT_FORMAT, LAZY_CLASS);
        } else {
            self.set(OUTPUT_FORMAT, format);
        }
        if let Some(framing) = arguments.first("io") {
            STREAMS.iter().for_each(|stream| self.set(stream, framing));
        }
    }

    fn set_programs(&mut self, arguments: &Arguments) -> Result<()> {
        self.set_program(arguments, "mapper", MAPPER, MAPPER_CLASS);
        self.set_program(arguments, "combiner", COMBINER, COMBINER_CLASS);
        match arguments.first("reducer") {
            Some("NONE") => self.set(REDUCES, "0"),
            _ if self.settings().reducers()? == 0 => {}
            Some(reducer) if reducer.eq_ignore_ascii_case("aggregate") => {
                self.set(REDUCER_CLASS, AGGREGATE_REDUCER);
                self.set(COMBINER_CLASS, AGGREGATE_COMBINER);
            }
            _ => self.set_program(arguments, "reducer", REDUCER, REDUCER_CLASS),
        }
        Ok(())
    }

    fn set_program(&mut self, arguments: &Arguments, option: &str, command_setting: &str, class_setting: &str) {
        let Some(command) = arguments.first(option) else { return };
        let is_shipped = self.0.get(SHIPPED_FILES).is_some_and(|files| files.contains(command));
        if looks_like_a_class(command) && !is_shipped && !Path::new(command).exists() {
            return self.set(class_setting, command);
        }
        // A program that -file ships lies in the task's folder, so Hadoop drops the folders from its path.
        let program = command.split(' ').next().unwrap_or(command);
        let is_program = |file: &str| Path::new(file).canonicalize().ok() == Path::new(program).canonicalize().ok();
        let command = match program.rfind('/') {
            Some(slash) if Path::new(program).is_file() && arguments.all("file").any(is_program) => {
                &command[slash + 1..]
            }
            _ => command,
        };
        self.set(command_setting, &encode_command(command));
        self.set(class_setting, pipe_class(class_setting));
    }
}

/// Hadoop tries to load each command as a class. Without Java, we go by the form of the name: `com.example.Mapper`.
fn looks_like_a_class(command: &str) -> bool {
    command.chars().all(|character| character.is_alphanumeric() || "._$".contains(character))
        && command.rsplit_once('.').is_some_and(|(_, last)| last.starts_with(char::is_uppercase))
}

//! What Hadoop's client makes of Streaming's arguments: the job's settings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::error::show::{escape, quote};
use crate::error::{Error, Result};
use crate::job::arguments::Arguments;
use crate::job::property::*;
use crate::job::settings::Settings;

const MAPRED: &str = "org.apache.hadoop.mapred";
/// The input formats that Streaming knows without their package.
const SHORT_FORMATS: [&str; 4] =
    ["TextInputFormat", "KeyValueTextInputFormat", "SequenceFileInputFormat", "SequenceFileAsTextInputFormat"];

/// Options that do nothing but set one setting.
const PLAIN_OPTIONS: [(&str, &str); 8] = [
    ("fs", FILE_SYSTEM),
    ("dfs", FILE_SYSTEM),
    ("files", SHIPPED_FILES),
    ("archives", "tmparchives"),
    ("output", OUTPUT),
    ("numReduceTasks", REDUCES),
    ("partitioner", PARTITIONER),
    ("inputreader", "stream.recordreader.class"),
];

#[derive(Default)]
pub(crate) struct Submission(pub BTreeMap<String, String>);

/// The settings of the job that these arguments of `mapred streaming` describe.
pub(crate) fn settings_of(words: &[String], warn: impl FnOnce(Error)) -> Result<Settings> {
    let arguments = Arguments::parse(words)?;
    for required in ["input", "output"] {
        arguments.first(required).ok_or_else(|| Error::usage(format!("a job needs -{required} PATH")))?;
    }
    if let Some(option) = arguments.repeated() {
        warn(Error::usage(format!("-{option} is given twice, and Hadoop takes only the first")));
    }
    Ok(Submission::new(&arguments)?.settings())
}

impl Submission {
    pub fn new(arguments: &Arguments) -> Result<Self> {
        let mut job = Self::default();
        std::env::var("USER").iter().for_each(|user| job.set("user.name", user));
        let mut finals = BTreeSet::new();
        for path in arguments.all("conf").chain(arguments.all("additionalconfspec")) {
            job.read_xml(path, &mut finals).map_err(|error| error.about(escape(path.as_bytes())))?;
        }
        for definition in arguments.all("D").chain(arguments.all("jobconf")) {
            let (name, value) = definition.split_once('=').ok_or_else(|| {
                Error::usage(format!("{} sets nothing; write NAME=VALUE", quote(definition.as_bytes())))
            })?;
            job.set(name, value);
        }
        for (option, setting) in PLAIN_OPTIONS {
            arguments.first(option).iter().for_each(|value| job.set(setting, value));
        }
        for (option, setting) in [
            ("input", INPUTS),
            ("file", SHIPPED_FILES),
            ("cacheFile", CACHED_FILES),
            ("cacheArchive", "mapreduce.job.cache.archives"),
        ] {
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

    /// A later file cannot change what an earlier one has made final.
    fn read_xml(&mut self, path: &str, finals: &mut BTreeSet<String>) -> Result<()> {
        let text = std::fs::read_to_string(path).map_err(|error| Error::io("read the settings", error))?;
        let document = roxmltree::Document::parse(&text).map_err(|error| Error::data(error.to_string()))?;
        if document.descendants().any(|node| node.has_tag_name("include")) {
            return Err(Error::usage("it includes another file; name each with a -conf of its own"));
        }
        for property in document.descendants().filter(|node| node.has_tag_name("property")) {
            let part = |name| match property.children().find(|child| child.has_tag_name(name)) {
                Some(element) => element.text(),
                None => property.attribute(name),
            };
            if let (Some(name), Some(value)) = (part("name").map(|name| current_name(name.trim())), part("value"))
                && !finals.contains(name)
            {
                self.set(name, value);
                finals.extend((part("final") == Some("true")).then(|| name.to_owned()));
            }
        }
        Ok(())
    }

    fn set_formats(&mut self, arguments: &Arguments) {
        match arguments.first("inputformat").unwrap_or(SHORT_FORMATS[0]) {
            short if SHORT_FORMATS.contains(&short) => self.set(INPUT_FORMAT, &format!("{MAPRED}.{short}")),
            class => self.set(INPUT_FORMAT, class),
        }
        let text = format!("{MAPRED}.TextOutputFormat");
        let format = arguments.first("outputformat").unwrap_or(&text);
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
        // What -file ships lies in the task's own folder, wherever it came from.
        let program = command.split(' ').next().unwrap_or(command);
        let is_program = |file: &str| Path::new(file).canonicalize().ok() == Path::new(program).canonicalize().ok();
        let command = match program.rfind('/') {
            Some(slash) if Path::new(program).is_file() && arguments.all("file").any(is_program) => {
                &command[slash + 1..]
            }
            _ => command,
        };
        self.set(command_setting, &form_urlencoded::byte_serialize(command.as_bytes()).collect::<String>());
        self.set(class_setting, pipe_class(class_setting));
    }
}

/// Hadoop tries to load each command as a class. Here its form has to tell: `com.example.Mapper`.
fn looks_like_a_class(command: &str) -> bool {
    command.chars().all(|character| character.is_alphanumeric() || "._$".contains(character))
        && command.rsplit_once('.').is_some_and(|(_, last)| last.starts_with(char::is_uppercase))
}

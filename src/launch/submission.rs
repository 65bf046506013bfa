//! What Hadoop's client makes of Streaming's arguments: the job's settings.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use bstr::ByteSlice;
use encoding_rs::Encoding;
use roxmltree::{Document, Node, ParsingOptions};

use super::stand_ins;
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
    ("archives", SHIPPED_ARCHIVES),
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
        job.set(USER, &stand_ins::user());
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

    /// A later file cannot change what an earlier one has made final.
    fn read_xml(&mut self, path: &str, finals: &mut BTreeSet<String>) -> Result<()> {
        let bytes = std::fs::read(path).map_err(|error| Error::io("read the settings", error))?;
        let text = decode_xml(&bytes)?;
        let options = ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = Document::parse_with_options(&text, options).map_err(|error| Error::data(error.to_string()))?;
        if document.descendants().any(|node| node.has_tag_name("include")) {
            return Err(Error::usage("it includes another file; name each with a -conf of its own"));
        }
        for property in document.descendants().filter(|node| node.has_tag_name("property")) {
            let part = |name| match property.children().find(|child| child.has_tag_name(name)) {
                // A comment cuts a text in two.
                Some(element) => element.children().filter(Node::is_text).filter_map(|node| node.text()).collect(),
                None => property.attribute(name).unwrap_or_default().to_owned(),
            };
            let (name, value): (String, String) = (part("name"), part("value"));
            let name = current_name(name.trim());
            if !name.is_empty() && !value.is_empty() && !finals.contains(name) {
                self.set(name, &value);
                finals.extend((part("final") == "true").then(|| name.to_owned()));
            }
        }
        Ok(())
    }

    fn set_formats(&mut self, arguments: &Arguments) {
        match arguments.first("inputformat").unwrap_or(SHORT_FORMATS[0]) {
            short if SHORT_FORMATS.contains(&short) => self.set(INPUT_FORMAT, &format!("{MAPRED}.{short}")),
            "AutoInputFormat" => self.set(INPUT_FORMAT, AUTO_FORMAT),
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

/// By its byte-order mark, or else by the encoding that it declares.
fn decode_xml(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let declaration = bytes.strip_prefix(b"<?xml").and_then(|rest| rest.split_str("?>").next()).unwrap_or_default();
    let label =
        declaration.split_once_str("encoding").and_then(|(_, rest)| rest.split(|byte| b"\"'".contains(byte)).nth(1));
    let label = label.unwrap_or(b"UTF-8");
    // To the web's standard, which the crate follows, this name means Windows-1252.
    if label.eq_ignore_ascii_case(b"ISO-8859-1") {
        return Ok(encoding_rs::mem::decode_latin1(bytes));
    }
    let unknown = || Error::data(format!("its encoding, {}, is unknown; save it as UTF-8", quote(label)));
    match Encoding::for_label(label).ok_or_else(unknown)?.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, encoding, true) => Err(Error::data(format!("it is not valid {}; save it as UTF-8", encoding.name()))),
    }
}

/// Hadoop tries to load each command as a class. Here its form has to tell: `com.example.Mapper`.
fn looks_like_a_class(command: &str) -> bool {
    command.chars().all(|character| character.is_alphanumeric() || "._$".contains(character))
        && command.rsplit_once('.').is_some_and(|(_, last)| last.starts_with(char::is_uppercase))
}

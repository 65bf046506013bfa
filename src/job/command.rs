//! Writes a `mapred streaming` command, quoted for the user's shell and for Hadoop.
//!
//! Hadoop gives a mapper no shell. It splits at spaces and groups by quotes, but each quote mark
//! also ends the argument, and nothing can be escaped.

use std::fmt::Write;

use crate::error::show::quote;
use crate::error::{Error, Result};

/// One stage of a task's pipeline.
pub(crate) enum Program {
    /// A program and its arguments.
    Words(Vec<String>),
    /// The user's own shell command.
    Shell(String),
}

#[derive(Default)]
pub(crate) struct StreamingCommand {
    pub properties: Vec<String>,
    pub files: Vec<String>,
    /// Streaming's own options, which must follow the generic ones above.
    pub options: Vec<Vec<String>>,
}

impl StreamingCommand {
    pub fn define(&mut self, property: &str, value: &[u8]) -> Result<()> {
        // A task's JVM turns other characters into question marks if its locale is C.
        let text =
            str::from_utf8(value).ok().filter(|text| text.is_ascii()).ok_or_else(|| cannot_pass(property, value))?;
        self.properties.push(format!("{property}={}", setting(property, text)?));
        Ok(())
    }

    pub fn option(&mut self, name: &str, value: impl Into<String>) {
        self.options.push(vec![name.to_owned(), value.into()]);
    }

    /// Ships a file to each task, and returns its name there.
    pub fn ship(&mut self, path: &str, rename: Option<&str>) -> Result<String> {
        if path.is_empty()
            || !path.chars().all(|character| character.is_alphanumeric() || "/._-+=@~:".contains(character))
        {
            let path = quote(path.as_bytes());
            return Err(Error::usage(format!(
                "-files cannot take the path {path}; copy the file to one of letters, digits and /._-"
            )));
        }
        let own_name = |path: &str| path.rsplit(['/', '#']).next().unwrap_or(path).to_owned();
        let name = rename.map_or_else(|| own_name(path), str::to_owned);
        if self.files.iter().any(|file| own_name(file) == name) {
            return Err(Error::usage(format!("two shipped files would both be called {name} in a task; rename one")));
        }
        self.files.push(if name == own_name(path) { path.to_owned() } else { format!("{path}#{name}") });
        Ok(name)
    }

    pub fn text(&self) -> String {
        let properties = self.properties.iter().map(|property| vec!["-D".to_owned(), property.clone()]);
        let files = (!self.files.is_empty()).then(|| vec!["-files".to_owned(), self.files.join(",")]);
        let lines = properties.chain(files).chain(self.options.iter().cloned()).map(|words| shell_words(&words));
        ["mapred streaming".to_owned()].into_iter().chain(lines).collect::<Vec<_>>().join(" \\\n  ") + "\n"
    }
}

/// Text that goes into the job's XML, where Hadoop also expands `${name}`.
pub(crate) fn setting<'a>(name: &str, text: &'a str) -> Result<&'a str> {
    let is_garbled = text.is_empty()
        || text.contains("${")
        || text.chars().any(|character| character.is_control() && character != '\t');
    if is_garbled { Err(cannot_pass(name, text.as_bytes())) } else { Ok(text) }
}

fn cannot_pass(name: &str, value: &[u8]) -> Error {
    Error::usage(format!(
        "Hadoop cannot be given {} as {name} unchanged; use printable ASCII, without ${{",
        quote(value)
    ))
}

/// The value of `-mapper`, `-combiner` or `-reducer`. Any stage that fails fails the task.
pub(crate) fn task_command(stages: &[Program]) -> String {
    let script = stages.iter().map(|stage| match stage {
        Program::Words(words) => shell_words(words),
        // These could reach past the end of the stage.
        Program::Shell(command) if command.contains([';', '&', '#', '\n', '\\']) || command.contains("||") => {
            format!("eval {}", shell_word(command))
        }
        Program::Shell(command) => command.clone(),
    });
    let script = script.collect::<Vec<_>>().join(" | ");
    match stages {
        [] => "cat".to_owned(),
        [Program::Words(words)] if words.iter().all(|word| !word.is_empty() && !word.contains([' ', '"', '\''])) => {
            words.join(" ")
        }
        _ => format!("bash -o pipefail -c {}", hadoop_word(&script)),
    }
}

/// A script as one argument. Bash decodes the form for which Hadoop has no quoting.
fn hadoop_word(script: &str) -> String {
    let is_printable = |byte: u8| byte.is_ascii_graphic() || byte == b' ';
    match ['"', '\''].into_iter().find(|&mark| !script.contains(mark)) {
        Some(mark) if script.bytes().all(is_printable) => format!("{mark}{script}{mark}"),
        _ => format!(
            "\"eval $'{}'\"",
            hex_escaped(script.as_bytes(), |byte| is_printable(byte) && !b"\"'\\".contains(&byte))
        ),
    }
}

/// The value of one of our own options, in a form that no splitting or locale can touch.
pub(crate) fn option_value(bytes: &[u8]) -> String {
    hex_escaped(bytes, |byte| byte.is_ascii_graphic() && !b"\"'\\".contains(&byte))
}

fn hex_escaped(bytes: &[u8], is_plain: impl Fn(u8) -> bool) -> String {
    let mut text = String::new();
    for &byte in bytes {
        if is_plain(byte) {
            text.push(byte.into());
        } else {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

pub(crate) fn shell_words(words: &[String]) -> String {
    words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
}

fn shell_word(word: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "/._-+=@:,%".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

//! A `mapred streaming` command, as data that can be printed or run.

use std::path::{Path, PathBuf};

use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::job::arguments::Arguments;

#[derive(Default)]
pub(crate) struct StreamingCommand {
    /// Every argument but `-files`.
    pub arguments: Arguments,
    /// Each path, and its name in a task.
    pub files: Vec<(PathBuf, String)>,
}

impl StreamingCommand {
    pub(super) fn define(&mut self, property: &str, value: impl AsRef<[u8]>) -> Result<()> {
        let value = value.as_ref();
        if !can_define(value) {
            return Err(cannot_pass(property, value));
        }
        self.arguments.push("D", format!("{property}={}", String::from_utf8_lossy(value)));
        Ok(())
    }

    pub(super) fn option(&mut self, name: &'static str, value: impl Into<String>) {
        self.arguments.push(name, value.into());
    }

    /// Ships a file to each task, and returns its name there.
    pub fn ship(&mut self, path: &Path, rename: Option<&str>) -> Result<String> {
        let name = rename.unwrap_or(file_name(&path.to_string_lossy())).to_owned();
        if self.files.iter().any(|(_, taken)| *taken == name) {
            let name = quote(name.as_bytes());
            return Err(Error::usage(format!("two shipped files would both be called {name} in a task; rename one")));
        }
        self.files.push((path.to_owned(), name.clone()));
        Ok(name)
    }

    /// The arguments for Hadoop, which is told of the files by their URIs.
    pub fn into_arguments(self) -> Result<Arguments> {
        let entry = |(path, name): &(PathBuf, String)| match path.to_str().filter(|path| is_plain_uri(path)) {
            Some(path) if name == file_name(path) => Ok(path.to_owned()),
            Some(path) => Ok(format!("{path}#{name}")),
            None => Err(Error::usage(format!(
                "-files cannot take the path {}; copy the file to one of letters, digits and /._-",
                quote(path.as_os_str().as_encoded_bytes())
            ))),
        };
        let mut arguments = self.arguments;
        arguments.push("files", self.files.iter().map(entry).collect::<Result<Vec<_>>>()?.join(","));
        Ok(arguments)
    }
}

/// Whether a value reaches a task's commands unchanged. A JVM in the C locale turns other characters than
/// ASCII's into question marks.
pub(super) fn can_define(value: &[u8]) -> bool {
    str::from_utf8(value).is_ok_and(|text| text.is_ascii() && checked_setting("", text).is_ok())
}

fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

/// Whether Hadoop can ship a path. It parses the path as a URI, and then parses the file's name as a URI again.
fn is_plain_uri(path: &str) -> bool {
    let has_false_scheme = path.split('/').next().is_some_and(|first| first.trim_end_matches(':').contains(':'));
    !file_name(path).is_empty()
        && !file_name(path).contains(':')
        && !has_false_scheme
        && path.chars().all(|character| character.is_alphanumeric() || "/._-+=@~:".contains(character))
}

/// Refuses text that would not survive the job's XML, where Hadoop also expands `${name}`. `name` is for the message.
pub(super) fn checked_setting<'a>(name: &str, text: &'a str) -> Result<&'a str> {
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

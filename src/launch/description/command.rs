//! A `mapred streaming` command, as data that can be printed or run.

use std::path::Path;

use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::job::words::shell_words;

#[derive(Default)]
pub(crate) struct StreamingCommand {
    /// Each is `NAME=VALUE`.
    pub(super) properties: Vec<String>,
    /// Each path, and its name in a task.
    files: Vec<(String, String)>,
    /// Streaming's own options, which must follow the generic ones above.
    pub(super) options: Vec<Vec<String>>,
}

impl StreamingCommand {
    pub(super) fn define(&mut self, property: &str, value: impl AsRef<[u8]>) -> Result<()> {
        let value = value.as_ref();
        // A task's JVM turns other characters into question marks if its locale is C.
        let text =
            str::from_utf8(value).ok().filter(|text| text.is_ascii()).ok_or_else(|| cannot_pass(property, value))?;
        self.properties.push(format!("{property}={}", setting(property, text)?));
        Ok(())
    }

    pub(super) fn option(&mut self, name: &str, value: impl Into<String>) {
        self.options.push(vec![name.to_owned(), value.into()]);
    }

    /// Ships a file to each task, and returns its name there.
    pub(super) fn ship(&mut self, path: &Path, rename: Option<&str>) -> Result<String> {
        let path = path.to_string_lossy();
        let name = rename.unwrap_or(file_name(&path)).to_owned();
        if self.files.iter().any(|(_, taken)| *taken == name) {
            let name = quote(name.as_bytes());
            return Err(Error::usage(format!("two shipped files would both be called {name} in a task; rename one")));
        }
        self.files.push((path.into_owned(), name.clone()));
        Ok(name)
    }

    /// Each option with its values.
    fn lines(&self) -> impl Iterator<Item = Vec<String>> {
        let properties = self.properties.iter().map(|property| vec!["-D".to_owned(), property.clone()]);
        let entry = |(path, name): &(String, String)| {
            if name == file_name(path) { path.clone() } else { format!("{path}#{name}") }
        };
        let files = vec!["-files".to_owned(), self.files.iter().map(entry).collect::<Vec<_>>().join(",")];
        properties.chain([files]).chain(self.options.iter().cloned())
    }

    /// The arguments after `mapred streaming`.
    pub fn words(&self) -> Vec<String> {
        self.lines().flatten().collect()
    }

    /// For a shell.
    pub fn text(&self) -> Result<String> {
        if let Some((path, _)) = self.files.iter().find(|(path, _)| !is_plain_uri(path)) {
            let path = quote(path.as_bytes());
            return Err(Error::usage(format!(
                "-files cannot take the path {path}; copy the file to one of letters, digits and /._-"
            )));
        }
        let lines = ["mapred streaming".to_owned()].into_iter().chain(self.lines().map(|words| shell_words(&words)));
        Ok(lines.collect::<Vec<_>>().join(" \\\n  ") + "\n")
    }
}

fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

/// Hadoop reads a shipped path as a URI, and then reads its last part as another.
fn is_plain_uri(path: &str) -> bool {
    let has_false_scheme = path.split('/').next().is_some_and(|first| first.trim_end_matches(':').contains(':'));
    !file_name(path).is_empty()
        && !file_name(path).contains(':')
        && !has_false_scheme
        && path.chars().all(|character| character.is_alphanumeric() || "/._-+=@~:".contains(character))
}

/// Text that goes into the job's XML, where Hadoop also expands `${name}`.
pub(super) fn setting<'a>(name: &str, text: &'a str) -> Result<&'a str> {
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

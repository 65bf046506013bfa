//! A `mapred streaming` command, as data that can be printed or run.

use super::words::shell_words;
use crate::error::show::quote;
use crate::error::{Error, Result};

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

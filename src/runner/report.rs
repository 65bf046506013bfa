//! The file of `--report`, to which each job appends one line of JSON.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use crate::error::show::path_name;
use crate::error::{Error, Result};

pub(crate) struct ReportFile {
    file: File,
    name: String,
}

impl ReportFile {
    /// Creates the file if it is missing. Call this before any job starts, so that a bad path wastes no work.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path_name(path);
        match File::options().append(true).create(true).open(path) {
            Ok(file) => Ok(Self { file, name }),
            Err(error) => Err(Error::io(format_args!("write the report {name}"), error)),
        }
    }

    /// Appends the line in a single write, so that jobs which end at the same time do not mix their lines.
    pub fn append(&self, job: &serde_json::Value) -> Result<()> {
        let written = (&self.file).write_all(format!("{job}\n").as_bytes());
        written.map_err(|error| Error::io(format_args!("write the report {}", self.name), error))
    }
}

//! A temporary file in which a script's launcher calls leave notes for the `boost` or `local` that runs the script.
//!
//! Each note is one line of JSON. An environment variable holds the file's path.

use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde_json::Value;
use tempfile::NamedTempFile;

use super::private_folder;
use crate::error::show::path_name;
use crate::error::{Error, Result};

pub(crate) const OF_BOOST: &str = "PARTCOMB_BOOST_JOURNAL";
pub(crate) const OF_LOCAL: &str = "PARTCOMB_LOCAL_JOURNAL";

/// Dropping it removes the file.
pub(crate) struct Journal(NamedTempFile);

impl Journal {
    pub fn create() -> Result<Self> {
        let folder = private_folder::path()?;
        let file = tempfile::Builder::new().prefix("journal-").tempfile_in(&folder);
        file.map(Self).map_err(|error| Error::io(format_args!("write in {}", path_name(&folder)), error))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Removes the file, and gives its notes in the order in which they were written.
    pub fn finish(self) -> Result<Vec<Value>> {
        let text = fs::read_to_string(self.path());
        let text = text.map_err(|error| Error::io(format_args!("read {}", path_name(self.path())), error))?;
        // A call that is still running may be writing the last line.
        Ok(text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
    }
}

/// A launcher call's handle on the journal.
pub(crate) struct JournalWriter(File);

impl JournalWriter {
    /// None if the variable is unset, or if the command that kept the journal has ended.
    pub fn open(variable: &str) -> Option<Self> {
        File::options().append(true).open(env::var_os(variable)?).ok().map(Self)
    }

    /// Returns whether the note will be read. If not, the caller must tell the user itself.
    pub fn append(&self, note: &Value) -> bool {
        let is_written = (&self.0).write_all(format!("{note}\n").as_bytes()).is_ok();
        is_written && self.0.metadata().is_ok_and(|file| file.nlink() > 0)
    }
}

//! Hadoop's paths on this machine: URIs, lists, patterns, and the files that a job's inputs come to.

mod file_system;
mod pattern;

use std::io::{self, ErrorKind};
use std::path::PathBuf;

pub(crate) use self::file_system::{FileSystem, Place};
pub(crate) use self::pattern::has_wildcard;
use crate::error::show::{escape, quote};
use crate::error::{Error, Result};
use crate::job::globs::list;
use crate::job::property::INPUTS;
use crate::job::settings::Settings;

const RECURSIVE: &str = "mapreduce.input.fileinputformat.input.dir.recursive";
const SKIPS_FOLDERS: &str = "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs";

pub(super) struct JobFile {
    pub path: PathBuf,
    pub len: u64,
}

/// A file that is named twice is read twice.
pub(super) fn input_files(settings: &Settings, file_system: &FileSystem) -> Result<Vec<JobFile>> {
    let mut files = Vec::new();
    let inputs = settings.word(INPUTS).unwrap_or_default();
    for input in list(&inputs) {
        let mut found = file_system.matches(input)?;
        found.retain(|place| !is_dangling(place));
        let is_only_hidden = !found.is_empty();
        found.retain(|place| !is_hidden(place));
        if found.is_empty() {
            let why = if is_only_hidden {
                "Hadoop passes over names that start with _ or ."
            } else {
                "there is no such file"
            };
            let error = io::Error::new(ErrorKind::NotFound, why);
            return Err(Error::io(format_args!("read {}", quote(input.as_bytes())), error));
        }
        found.iter().try_for_each(|place| add(place, 0, settings, &mut files))?;
    }
    Ok(files)
}

/// The files that a job with these inputs would read.
pub(crate) fn files_of(inputs: &[String], file_system: &FileSystem) -> Result<Vec<PathBuf>> {
    let settings = Settings::Given([(INPUTS.to_owned(), inputs.join(","))].into());
    Ok(input_files(&settings, file_system)?.into_iter().map(|file| file.path).collect())
}

fn add(place: &Place, depth: usize, settings: &Settings, files: &mut Vec<JobFile>) -> Result<()> {
    let name = escape(place.shown.as_bytes());
    let failed = |error| Error::io(format_args!("read {name}"), error);
    let metadata = place.metadata().map_err(failed)?;
    if metadata.is_file() {
        files.push(JobFile { path: place.real_path().map_err(failed)?, len: metadata.len() });
    } else if !metadata.is_dir() {
        return Err(Error::usage(format!("{name} cannot be cut into splits; save it as a file first")));
    } else if depth == 0 || settings.flag(RECURSIVE) == Some(true) {
        for child in place.children().map_err(failed)?.iter().filter(|child| !is_hidden(child) && !is_dangling(child)) {
            add(child, depth + 1, settings, files)?;
        }
    } else if settings.flag(SKIPS_FOLDERS) != Some(true) {
        return Err(Error::usage(format!("the input holds the folder {name}; to read it, add -D {RECURSIVE}=true")));
    }
    Ok(())
}

fn is_hidden(place: &Place) -> bool {
    matches!(place.name().as_encoded_bytes(), [b'_' | b'.', ..])
}

/// Hadoop does not see a link that leads nowhere.
fn is_dangling(place: &Place) -> bool {
    place.metadata().is_err_and(|error| is_missing(&error))
}

pub(crate) fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

//! Lists the input files of a job, and those of a command of the shell.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::file_system::FileSystem;
use super::place::Place;
use super::walk::{Entry, Subfolders, Walk};
use crate::error::cause::FileFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::io::detect::is_lzo_file;
use crate::job::globs::list;
use crate::job::property::{INPUTS, RECURSIVE, SKIPS_FOLDERS};
use crate::job::settings::Settings;

/// A regular file that a job reads.
pub(crate) struct JobFile {
    pub path: PathBuf,
    /// Its size when the job began.
    pub len: u64,
}

/// The files that Hadoop's `FileInputFormat` lists for a job. A file that is named twice is listed twice.
pub(crate) fn input_files(settings: &Settings, file_system: &FileSystem) -> Result<Vec<JobFile>> {
    let subfolders = if settings.flag(RECURSIVE) == Some(true) {
        Subfolders::Enter
    } else if settings.flag(SKIPS_FOLDERS) == Some(true) {
        Subfolders::Skip
    } else {
        Subfolders::Refuse
    };
    job_files(&settings.word(INPUTS).unwrap_or_default(), subfolders, file_system)
}

/// The files that a job with these inputs may read, whatever its settings say about subfolders.
pub(crate) fn files_of(inputs: &[String], file_system: &FileSystem) -> Result<Vec<PathBuf>> {
    let files = job_files(&inputs.join(","), Subfolders::Enter, file_system)?;
    Ok(files.into_iter().map(|file| file.path).collect())
}

/// `inputs` is a list of paths and globs, with commas between them.
fn job_files(inputs: &str, subfolders: Subfolders, file_system: &FileSystem) -> Result<Vec<JobFile>> {
    let walk = Walk { skips: &|place| place.is_hidden(), subfolders, ..Walk::EVERYTHING };
    let mut files = Vec::new();
    for input in list(inputs) {
        for place in visible_matches(input, file_system)? {
            for entry in walk.files(Entry::top(place)?)? {
                files.push(job_file(&entry)?);
            }
        }
    }
    Ok(files)
}

/// What one input of a job matches, without hidden names. It is an error if nothing is left.
fn visible_matches<'a>(input: &str, file_system: &'a FileSystem) -> Result<Vec<Place<'a>>> {
    let mut found = file_system.matches(input)?;
    let why_none =
        if found.is_empty() { "there is no such file" } else { "Hadoop passes over names that start with _ or ." };
    found.retain(|place| !place.is_hidden());
    if found.is_empty() {
        let error = io::Error::new(ErrorKind::NotFound, why_none);
        return Err(Error::io(format_args!("read {}", quote(input.as_bytes())), error));
    }
    Ok(found)
}

fn job_file(Entry { place, metadata, .. }: &Entry) -> Result<JobFile> {
    if !metadata.is_file() {
        return Err(Error::usage(format!("{} cannot be cut into splits; save it as a file first", place.label())));
    }
    let failed = |error| place.read_error(error);
    let path = place.real_path().map_err(failed)?;
    // A cluster that has the codec decompresses such a file, so its bytes must not be taken for lines.
    if is_lzo_file(&path, || File::open(&path)).map_err(failed)? {
        let message = format!("{} is an LZO file, not lines of text", place.label());
        return Err(FileFault::LzoInJob.error(message));
    }
    Ok(JobFile { path, len: metadata.len() })
}

/// The files in and below a folder that is named to a command of the shell, without those that
/// [hold no records](holds_no_records).
pub(crate) fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let walk = Walk { skips: &is_bookkeeping, ..Walk::EVERYTHING };
    let files = walk.files(Entry::top(Place::on_machine(folder))?)?;
    files.iter().map(|file| file.place.real_path().map_err(|error| file.place.read_error(error))).collect()
}

/// Whether a path has a name that Hadoop hides, such as `_SUCCESS`, or is the metadata folder of an Iceberg table.
pub(crate) fn holds_no_records(path: &Path) -> bool {
    path.file_name().is_some() && is_bookkeeping(&Place::on_machine(path))
}

fn is_bookkeeping(place: &Place) -> bool {
    place.is_hidden() || is_iceberg_metadata(place)
}

/// Any folder may be named `metadata`. Iceberg's lies beside `data`, and has a JSON file for each version of the table.
fn is_iceberg_metadata(place: &Place) -> bool {
    let is_table_version = |file: &Place| {
        let name = file.name();
        [".metadata.json", ".metadata.json.gz"].iter().any(|end| name.as_encoded_bytes().ends_with(end.as_bytes()))
    };
    place.name() == "metadata"
        && place.parent().child("data").is_folder()
        && place.children().is_ok_and(|files| files.iter().any(is_table_version))
}

//! Finds the part files that `verify` is to check.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use crate::analysis::{names_a_bucket, names_a_part};
use crate::error::cause::CheckFault;
use crate::error::{Error, Result};
use crate::runner::paths::{files_under, holds_no_records};

/// The files among and under `paths`, without those that hold no records, such as `_SUCCESS`.
pub(super) fn find_parts(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        // A glob such as out/* matches `_SUCCESS` too. A path that is named alone is meant, whatever its name.
        if paths.len() > 1 && holds_no_records(path) && path.exists() {
            continue;
        }
        if path.is_dir() {
            files.extend(files_under(path)?);
        } else {
            files.push(path.clone());
        }
    }
    if files.is_empty() && !paths.is_empty() {
        return Err(Error::data("there is no part file to check").because(CheckFault::NoPartFile));
    }
    Ok(files)
}

/// Whether `paths` pick some parts on purpose: one part alone, or several parts that have others beside them.
/// A part is a file, or one of Iceberg's bucket folders.
pub(super) fn are_a_selection(paths: &[PathBuf]) -> bool {
    let is_bucket = |path: &Path| path.file_name().and_then(OsStr::to_str).is_some_and(names_a_bucket);
    if paths.iter().any(|path| path.is_dir() && !holds_no_records(path) && !is_bucket(path)) {
        return false;
    }
    let named: HashSet<_> = paths.iter().map(|path| (path.parent(), path.file_name())).collect();
    let has_other_part = |folder: &Path| {
        let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name()).any(|name| {
            let is_part = names_a_part(&name.to_string_lossy()) && !holds_no_records(Path::new(&name));
            is_part && !named.contains(&(Some(folder), Some(&*name)))
        })
    };
    let folders: HashSet<_> = paths.iter().filter_map(|path| path.parent()).collect();
    paths.len() == 1 || folders.into_iter().any(has_other_part)
}

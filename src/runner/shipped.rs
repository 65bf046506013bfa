//! The files and archives that a job ships to its tasks.

use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::archive::Packing;
use super::paths::FileSystem;
use crate::error::show::{path_name, quote};
use crate::error::{Error, Result};
use crate::job::property::{CACHED_ARCHIVES, CACHED_FILES, SHIPPED_ARCHIVES, SHIPPED_FILES};
use crate::job::settings::Settings;

#[derive(Clone)]
pub(super) struct Shipped {
    pub path: PathBuf,
    /// Its name in the task's folder.
    pub name: OsString,
    /// None unless it is to be unpacked.
    pub packing: Option<Packing>,
}

pub(super) fn shipped_files(settings: &Settings, file_system: &FileSystem) -> Result<Vec<Shipped>> {
    let mut files: Vec<Shipped> = Vec::new();
    let lists = [SHIPPED_FILES, CACHED_FILES, SHIPPED_ARCHIVES, CACHED_ARCHIVES];
    let lists = lists.map(|list| Some((list, settings.word(list)?)));
    for (list, entry) in lists
        .iter()
        .flatten()
        .flat_map(|(list, text)| text.trim_end_matches(',').split(',').map(move |one| (*list, one)))
    {
        let (uri, rename) = entry.split_once('#').map_or((entry, None), |(uri, name)| (uri, Some(name)));
        let is_on_client = matches!(list, SHIPPED_FILES | SHIPPED_ARCHIVES);
        let path = &if is_on_client { file_system.or_machine(uri) } else { file_system }.locate(uri)?;
        path.metadata().map_err(|error| Error::io(format_args!("ship {}", path_name(path)), error))?;
        let name = rename.map_or(path.file_name(), |name| Some(name.as_ref()));
        let name = name
            .filter(|&name| Path::new(name).file_name() == Some(name) && !has_colon(name.as_ref()) && !has_colon(path));
        let name = name.ok_or_else(|| {
            Error::usage(format!("Hadoop cannot ship {}; give it a plain name, with no colon", quote(entry.as_bytes())))
        })?;
        let packing = Packing::of(path).filter(|_| matches!(list, SHIPPED_ARCHIVES | CACHED_ARCHIVES));
        match files.iter().find(|file| file.name == name) {
            Some(first) if is_same_file(&first.path, path) && first.packing.is_some() == packing.is_some() => {}
            Some(_) => {
                let name = path_name(name.as_ref());
                return Err(Error::usage(format!(
                    "two shipped files would both be called {name} in a task; rename one"
                )));
            }
            None => files.push(Shipped { path: path.to_owned(), name: name.to_owned(), packing }),
        }
    }
    Ok(files)
}

/// Hadoop takes what comes before a colon in a file's name for a URI's scheme.
pub(super) fn has_colon(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().contains(&b':'))
}

pub(super) fn is_same_file(left: &Path, right: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()));
    identity(left).is_some_and(|left| Some(left) == identity(right))
}

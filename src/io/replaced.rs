//! A file that is replaced whole or not at all, so that it may also be an input.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

use super::StagedFolder;
use crate::error::show::path_name;
use crate::error::{Error, Result};

const STAGED_NAME: &str = "output";

/// A new file that takes the target's place on [`Self::commit`]. Dropping it before that leaves the target as it was.
pub(crate) struct ReplacedFile {
    name: String,
    file: File,
    /// The hidden folder that holds `file`, and the file's final path. None for a device or a pipe.
    staging: Option<(StagedFolder, PathBuf)>,
}

impl ReplacedFile {
    pub fn create(path: &Path) -> Result<Self> {
        let name = path_name(path);
        let failed = |error| Error::io(format_args!("write {name}"), error);
        // Opening the old file changes nothing, but fails where the user may not write to it.
        let old = match File::options().append(true).open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened.and_then(|file| Ok((file.metadata()?, file))).map_err(failed)?),
        };
        let old = match old {
            Some((metadata, file)) if !metadata.is_file() || names_a_descriptor(path) => {
                return Ok(Self { name, file, staging: None });
            }
            old => old.map(|(metadata, _)| metadata),
        };
        let target = follow_links(path).map_err(failed)?;
        // The folder is never published. It holds the new file so that a signal's clean-up removes that too.
        let folder = StagedFolder::create(&target.with_file_name("partcomb-output"))?;
        let file = File::create(folder.path().join(STAGED_NAME)).map_err(failed)?;
        if let Some(old) = old {
            // Only root may give a file away, but an owner may still choose its group.
            let _ = fchown(&file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&file, None, Some(old.gid())));
            file.set_permissions(old.permissions()).map_err(failed)?;
        }
        Ok(Self { name, file, staging: Some((folder, target)) })
    }

    /// Renames the new file over the target. If the target exists, the new file is synced first.
    pub fn commit(self) -> Result<()> {
        let Some((folder, target)) = &self.staging else { return Ok(()) };
        let synced = if target.exists() { self.file.sync_all() } else { Ok(()) };
        let renamed = synced.and_then(|()| fs::rename(folder.path().join(STAGED_NAME), target));
        renamed.map_err(|error| Error::io(format_args!("write {}", self.name), error))
    }
}

/// The absolute form of a path, and then each path to which a link in its last name leads.
fn link_chain(path: &Path) -> impl Iterator<Item = PathBuf> {
    /// Linux follows no more links than this in one path.
    const MOST_LINKS: usize = 40;
    let follow = |path: &PathBuf| Some(path.with_file_name("").join(fs::read_link(path).ok()?));
    std::iter::successors(std::path::absolute(path).ok(), follow).take(MOST_LINKS + 1)
}

/// Whether a path stands for an open descriptor, as `/dev/stdout` does. The file behind it must never be replaced.
pub(crate) fn names_a_descriptor(path: &Path) -> bool {
    let is_in_descriptor_folder = |path: PathBuf| {
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
        folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd")
    };
    link_chain(path).any(is_in_descriptor_folder)
}

/// The path after following the links in its last name. The file need not exist, but its folder must.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let target = link_chain(path).last().ok_or(io::ErrorKind::NotFound)?;
    if let Some(folder) = target.parent() {
        fs::metadata(folder)?;
    }
    Ok(target)
}

impl Write for ReplacedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! Writes, moves and removes single files, so that nothing else is lost: not through a link, and not in a race.

use std::ffi::OsStr;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io;

use cap_std::fs::{Dir, MetadataExt, OpenOptions};
use cap_tempfile::TempFile;

use super::shell::io_error;
use crate::error::Result;
use crate::io::{names_a_descriptor, rename_if_absent};
use crate::runner::paths::{Place, is_missing};

/// What becomes of a file that already has the name of a new one.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum IfExists {
    Fail,
    Replace,
}

/// Writes a file with `fill`, and gives it the name `target` only once it is complete.
///
/// A link at `target` is replaced itself, and the file to which it leads stays as it is. Only a device, a pipe
/// or an open descriptor such as `/dev/stdout` is written to directly.
pub(super) fn write_file(
    target: &Place,
    if_exists: IfExists,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<()> {
    let write = || {
        target.parent().create_folders()?;
        if if_exists == IfExists::Replace && is_stream(target)? {
            return fill(&mut target.open(OpenOptions::new().append(true))?);
        }
        let (folder, name) = target.folder_and_name()?;
        let hidden = format!("._COPYING_.{:016x}", RandomState::new().hash_one(std::process::id()));
        let written = write_hidden(&folder, &hidden, fill).and_then(|file| match if_exists {
            IfExists::Fail => rename_if_absent(&folder, hidden.as_ref(), &folder, name.as_ref()),
            IfExists::Replace => replace(&folder, &hidden, &file, &name),
        });
        if written.is_ok() {
            remove_checksum(&folder, target);
        } else {
            let _ = folder.remove_file(&hidden);
        }
        written
    };
    write().map_err(|error| io_error(target, error))
}

fn is_stream(target: &Place) -> io::Result<bool> {
    match target.metadata() {
        Ok(metadata) => Ok(!metadata.is_file() || names_a_descriptor(&target.real_path()?)),
        Err(error) if is_missing(&error) => Ok(false),
        Err(error) => Err(error),
    }
}

/// Writes a file under the name `hidden`, which jobs pass over.
///
/// Where the file system allows it, the file has no name until it is complete, so a killed process leaves nothing.
fn write_hidden(folder: &Dir, hidden: &str, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<File> {
    let temporary = TempFile::new(folder)?;
    let is_unnamed = temporary.as_file().metadata()?.nlink() == 0;
    if is_unnamed {
        let mut file = temporary.as_file().try_clone()?.into_std();
        fill(&mut file)?;
        return temporary.replace(hidden).map(|()| file);
    }
    // cap-tempfile has fallen back on a name that is not hidden, and a job would read the unfinished file.
    drop(temporary);
    let mut file = folder.open_with(hidden, OpenOptions::new().write(true).create_new(true))?.into_std();
    fill(&mut file).map(|()| file)
}

/// Renames `hidden` to `name`. If that replaces a file, the new one is synced first.
fn replace(folder: &Dir, hidden: &str, file: &File, name: &OsStr) -> io::Result<()> {
    if folder.symlink_metadata(name).is_ok() {
        file.sync_all()?;
    }
    folder.rename(hidden, folder, name)
}

/// Renames a file or a folder, and fails if `target` exists.
pub(super) fn move_entry(source: &Place, target: &Place) -> io::Result<()> {
    let (folder, name) = source.folder_and_name()?;
    let (new_folder, new_name) = target.folder_and_name()?;
    rename_if_absent(&folder, name.as_ref(), &new_folder, new_name.as_ref())?;
    if folder.rename(source.checksum_name(), &new_folder, target.checksum_name()).is_err() {
        remove_checksum(&new_folder, target);
    }
    Ok(())
}

/// Removes a file, a link, or a folder with all that it holds. It follows no link.
pub(super) fn remove_entry(place: &Place) -> io::Result<()> {
    let (folder, name) = place.folder_and_name()?;
    if folder.symlink_metadata(&name)?.is_dir() {
        return folder.remove_dir_all(name);
    }
    folder.remove_file(name)?;
    remove_checksum(&folder, place);
    Ok(())
}

/// Removes the `.crc` file that real Hadoop may have left beside a file. A stale one would make Hadoop refuse the file.
pub(super) fn remove_checksum(folder: &Dir, file: &Place) {
    let _ = folder.remove_file(file.checksum_name());
}

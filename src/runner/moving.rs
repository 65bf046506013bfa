//! Moves what a task has written, or removes it.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::symlink;
use std::path::Path;

/// Moves all that a folder holds into another, or removes it if there is no other.
/// The folder is then empty, and exists even if a task has removed it.
pub(super) fn empty_into(folder: &Path, to: Option<&Path>) -> io::Result<()> {
    match folder.read_dir() {
        Err(error) if error.kind() == ErrorKind::NotFound => fs::create_dir(folder),
        children => children?.try_for_each(|child| move_into(&child?.path(), to)),
    }
}

/// Moves a file or a folder into `folder`, or removes it if that is None.
/// `folder` may be missing, or on another file system. Folders of one name are merged.
pub(super) fn move_into(path: &Path, folder: Option<&Path>) -> io::Result<()> {
    let kind = path.symlink_metadata()?.file_type();
    if let Some(folder) = folder {
        let target = folder.join(path.file_name().unwrap_or_default());
        fs::create_dir_all(folder)?;
        match fs::rename(path, &target) {
            Ok(()) => return Ok(()),
            Err(_) if kind.is_dir() => fs::create_dir_all(&target).and_then(|()| empty_into(path, Some(&target)))?,
            Err(error) if error.kind() != ErrorKind::CrossesDevices => return Err(error),
            Err(_) if kind.is_symlink() => symlink(path.read_link()?, target)?,
            Err(_) if kind.is_file() => _ = fs::copy(path, target)?,
            // A named pipe or a socket holds nothing.
            Err(_) => {}
        }
    }
    if kind.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

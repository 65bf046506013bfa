//! A folder that appears whole or not at all.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use crate::error::show::path_name;
use crate::error::{Error, Result};
use crate::sync;

/// Every hidden folder of the process, with an open file: removing a folder takes a descriptor, and
/// the lack of one may be why the run failed.
static UNFINISHED: Mutex<Vec<(PathBuf, Option<File>)>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<(PathBuf, Option<File>)>> {
    sync::lock(&UNFINISHED)
}

/// A hidden folder beside its target. Dropping it removes it.
pub(crate) struct StagedFolder {
    target: PathBuf,
    hidden: PathBuf,
    /// Whether it gets a `_SUCCESS` file.
    pub marks_success: bool,
}

impl StagedFolder {
    pub fn create(target: &Path) -> Result<Self> {
        let name = path_name(target);
        if target.symlink_metadata().is_ok() {
            return Err(Error::usage(format!("{name} already exists; remove it or name another folder")));
        }
        let (Some(parent), Some(last)) = (target.parent(), target.file_name()) else {
            return Err(Error::usage(format!("{name} cannot name a new folder")));
        };
        let mut prefix = OsString::from(".");
        prefix.extend([last, ".partial-".as_ref()]);
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix).permissions(Permissions::from_mode(0o777));

        let mut unfinished = unfinished();
        let hidden = fs::create_dir_all(parent).and_then(|()| builder.tempdir_in(parent));
        let hidden = hidden.map_err(|error| Error::io(format_args!("create {name}"), error))?.keep();
        unfinished.push((hidden.clone(), File::open(&hidden).ok()));
        Ok(Self { target: target.to_owned(), hidden, marks_success: true })
    }

    /// Where to write until the folder is published.
    pub fn path(&self) -> &Path {
        &self.hidden
    }

    /// For a failure to write a file of the folder, under the name that it would have had.
    pub fn write_error(&self, file: &str, error: io::Error) -> Error {
        Error::io(format_args!("write {}", path_name(&self.target.join(file))), error)
    }

    /// Gives the folder its name. `_SUCCESS` comes last, so that what a kill leaves has none.
    pub fn publish(self) -> Result<()> {
        let mut unfinished = unfinished();
        self.marks_success
            .then(|| File::create(self.hidden.join("_SUCCESS")))
            .transpose()
            .and_then(|_| rename_if_absent(&self.hidden, &self.target))
            .map_err(|error| Error::io(format_args!("create {}", path_name(&self.target)), error))?;
        unfinished.retain(|(hidden, _)| *hidden != self.hidden);
        Ok(())
    }

    /// Removes every unfinished folder, for a process that is about to end without dropping them.
    /// From then on, whoever creates, publishes or drops one waits for that end.
    pub fn abandon_all() {
        // The caller may itself hold the lock, if that is where it ran out of memory.
        if let Some(mut unfinished) = patiently(|| UNFINISHED.try_lock().ok()) {
            unfinished.drain(..).for_each(remove);
            std::mem::forget(unfinished);
        }
    }
}

impl Drop for StagedFolder {
    fn drop(&mut self) {
        unfinished().extract_if(.., |(hidden, _)| *hidden == self.hidden).for_each(remove);
    }
}

fn remove((hidden, spare): (PathBuf, Option<File>)) {
    // Under another name it gets no new files from threads that are still at work.
    let doomed = hidden.with_added_extension("removing");
    let doomed = if fs::rename(&hidden, &doomed).is_ok() { doomed } else { hidden };
    drop(spare);
    patiently(|| fs::remove_dir(&doomed).or_else(|_| fs::remove_dir_all(&doomed)).ok());
}

/// Tries for a fifth of a second, in which other threads get out of the way.
fn patiently<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    (0..20).find_map(|_| {
        attempt().or_else(|| {
            std::thread::sleep(Duration::from_millis(10));
            None
        })
    })
}

fn rename_if_absent(from: &Path, to: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    use rustix::io::Errno;
    match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
        // NFS and old kernels lack the flag. A plain rename replaces at most an empty folder.
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => fs::rename(from, to),
        result => Ok(result?),
    }
}

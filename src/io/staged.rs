//! A folder that appears whole or not at all.
//!
//! ```text
//! .NAME.partial-XXXXXX/
//!     lock      says who made this, and is locked for as long as that process lives
//!     files/    becomes NAME
//! ```

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use bstr::ByteSlice;
use rustix::fs::{AtFlags, CWD, FlockOperation, RenameFlags, linkat, renameat, renameat_with, unlinkat};
use rustix::io::Errno;

use crate::error::cause::FileFault;
use crate::error::show::path_name;
use crate::error::{Error, Result};
use crate::sync;

const INFIX: &str = ".partial-";
const LOCK: &str = "lock";
const FILES: &str = "files";
/// Files are synced from several threads, because a file system commits concurrent syncs together.
const SYNCING_THREADS: usize = 16;
/// For more files than this it is faster to sync their whole file system.
#[cfg(target_os = "linux")]
const MOST_FILES_SYNCED_ONE_BY_ONE: usize = 1024;

/// The hidden folders of this process that have not been dropped yet.
static UNFINISHED: Mutex<Vec<Unfinished>> = Mutex::new(Vec::new());

struct Unfinished {
    hidden: PathBuf,
    /// Closing it also frees a descriptor for the removal, in case the run failed for lack of one.
    lock: Option<File>,
    /// The parent folders that had to be created, the deepest first.
    made: Vec<PathBuf>,
}

fn unfinished() -> MutexGuard<'static, Vec<Unfinished>> {
    sync::lock(&UNFINISHED)
}

/// A hidden folder beside its target. Dropping it removes it.
pub(crate) struct StagedFolder {
    target: PathBuf,
    hidden: PathBuf,
    files: PathBuf,
    /// Whether it gets a `_SUCCESS` file.
    pub marks_success: bool,
}

impl StagedFolder {
    /// Refuses a target that exists. It also removes the hidden folders that killed runs have left beside the target.
    pub fn create(target: &Path) -> Result<Self> {
        let name = path_name(target);
        if target.as_os_str() == "-" {
            return Err(Error::usage("a folder of parts cannot go to stdout").because(FileFault::DashAsPath));
        }
        if target.symlink_metadata().is_ok() {
            return Err(Error::usage(format!("{name} already exists; remove it or name another folder")));
        }
        let (Some(parent), Some(last)) = (target.parent(), target.file_name()) else {
            return Err(Error::usage(format!("{name} cannot name a new folder")));
        };
        let is_missing = |above: &&Path| !above.as_os_str().is_empty() && above.symlink_metadata().is_err();
        let missing = parent.ancestors().take_while(is_missing).map(Path::to_owned).collect();
        Self::new(parent, last, missing).map_err(|error| Error::io(format_args!("create {name}"), error))
    }

    /// A temporary folder in `parent`. It is never published, and is removed even if a signal ends the process.
    pub fn scratch(parent: &Path) -> io::Result<Self> {
        Self::new(parent, "partcomb".as_ref(), Vec::new())
    }

    fn new(parent: &Path, name: &OsStr, made: Vec<PathBuf>) -> io::Result<Self> {
        remove_abandoned(parent);
        let mut prefix = OsString::from(".");
        prefix.extend([name, INFIX.as_ref()]);
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix).permissions(Permissions::from_mode(0o700));

        let mut unfinished = unfinished();
        let hidden = made.first().map_or(Ok(()), fs::create_dir_all).and_then(|()| builder.tempdir_in(parent));
        let hidden = hidden.inspect_err(|_| remove_if_empty(&made))?.keep();
        let files = hidden.join(FILES);
        match claim(&hidden).and_then(|lock| fs::create_dir(&files).map(|()| lock)) {
            Ok(lock) => unfinished.push(Unfinished { hidden: hidden.clone(), lock: Some(lock), made }),
            Err(error) => {
                Unfinished { hidden, lock: None, made }.remove();
                return Err(error);
            }
        }
        Ok(Self { target: parent.join(name), hidden, files, marks_success: true })
    }

    /// Whether a name is like that of a folder which is still being written.
    pub fn is_hidden_name(name: &OsStr) -> bool {
        name.as_encoded_bytes().starts_with(b".") && name.as_encoded_bytes().contains_str(INFIX)
    }

    /// Where to write until the folder is published. It is absolute.
    pub fn path(&self) -> &Path {
        &self.files
    }

    /// The error for a failed write of `file`. It gives the file's final path, and not the hidden one.
    pub fn write_error(&self, file: &str, error: io::Error) -> Error {
        Error::io(format_args!("write {}", path_name(&self.target.join(file))), error)
    }

    /// Gives the folder its name once its files are on disk, so that no power cut leaves a part short.
    pub fn publish(self) -> Result<()> {
        let failed = |error| Error::io(format_args!("create {}", path_name(&self.target)), error);
        self.marks_success.then(|| File::create(self.files.join("_SUCCESS"))).transpose().map_err(failed)?;
        sync_tree(&self.files).map_err(failed)?;
        let _held = unfinished();
        rename_if_absent(CWD, &self.files, CWD, &self.target).map_err(failed)
    }

    /// Removes every unfinished folder, for a process that is about to end without dropping them.
    /// The list stays locked, so any thread that then creates, publishes or drops a folder blocks until the process ends.
    pub fn abandon_all() {
        // The caller may itself hold the lock, if that is where it ran out of memory.
        if let Some(mut unfinished) = retry(|| UNFINISHED.try_lock().ok()) {
            unfinished.drain(..).rev().for_each(Unfinished::remove);
            std::mem::forget(unfinished);
        }
    }
}

impl Drop for StagedFolder {
    fn drop(&mut self) {
        unfinished().extract_if(.., |own| own.hidden == self.hidden).for_each(Unfinished::remove);
    }
}

impl Unfinished {
    fn remove(self) {
        // Rename it first, so that threads which are still running cannot add files to it.
        let doomed = self.hidden.with_added_extension("removing");
        let doomed = if fs::rename(&self.hidden, &doomed).is_ok() { doomed } else { self.hidden };
        drop(self.lock);
        retry(|| remove_hidden(&doomed).ok());
        remove_if_empty(&self.made);
    }
}

/// The lock goes last, so that a removal which is cut short is taken up by a later run.
fn remove_hidden(hidden: &Path) -> io::Result<()> {
    let unless_gone = |error: io::Error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) };
    let files = hidden.join(FILES);
    fs::remove_dir(&files).or_else(unless_gone).or_else(|_| fs::remove_dir_all(&files))?;
    fs::remove_file(hidden.join(LOCK)).or_else(unless_gone)?;
    fs::remove_dir(hidden).or_else(unless_gone)
}

fn remove_if_empty(folders: &[PathBuf]) {
    folders.iter().for_each(|folder| _ = fs::remove_dir(folder));
}

/// The text of a lock file. It names this machine, since other machines may not see its locks on a shared file system.
fn signature() -> String {
    format!("An unfinished folder of partcomb on {}\n", rustix::system::uname().nodename().to_string_lossy())
}

/// Creates and locks the lock file, and then writes the [`signature`]. On a file system without locks the file stays
/// empty, so that no later run takes the folder for abandoned.
fn claim(hidden: &Path) -> io::Result<File> {
    let mut lock = File::create_new(hidden.join(LOCK))?;
    if rustix::fs::flock(&lock, FlockOperation::LockExclusive).is_ok() {
        lock.write_all(signature().as_bytes())?;
    }
    Ok(lock)
}

/// Removes each hidden folder that this user's partcomb has signed on this machine, and that nobody holds.
fn remove_abandoned(parent: &Path) {
    let children = Path::new(".").join(parent).read_dir().into_iter().flatten().flatten();
    for hidden in children.filter(|child| StagedFolder::is_hidden_name(&child.file_name())).map(|child| child.path()) {
        if let Some(lock) = lock_if_abandoned(&hidden) {
            // Close it first: NFS renames a file that is removed while open, and the folder would not be empty.
            drop(lock);
            let _ = remove_hidden(&hidden);
        }
    }
}

fn lock_if_abandoned(hidden: &Path) -> Option<File> {
    let user = rustix::process::geteuid().as_raw();
    let path = hidden.join(LOCK);
    hidden.symlink_metadata().ok().filter(|folder| folder.is_dir() && folder.uid() == user)?;
    path.symlink_metadata().ok().filter(|file| file.is_file() && file.len() == signature().len() as u64)?;
    let mut lock = File::options().read(true).write(true).open(path).ok()?;
    let mut text = String::new();
    rustix::fs::flock(&lock, FlockOperation::NonBlockingLockExclusive).ok()?;
    lock.read_to_string(&mut text).ok()?;
    (text == signature()).then_some(lock)
}

/// Waits until a folder and all that it holds are on disk.
fn sync_tree(folder: &Path) -> io::Result<()> {
    let mut paths = Vec::new();
    list_unsynced(folder, &mut paths)?;
    #[cfg(target_os = "linux")]
    if paths.len() > MOST_FILES_SYNCED_ONE_BY_ONE {
        return Ok(rustix::fs::syncfs(File::open(folder)?)?);
    }
    let sync = |path: &PathBuf| match File::open(path)?.sync_all() {
        // Some file systems have nothing to sync, or cannot sync a folder.
        Err(error) if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) => Ok(()),
        synced => synced,
    };
    thread::scope(|scope| {
        let shares = paths.chunks(paths.len().div_ceil(SYNCING_THREADS));
        let start =
            |share| (share, thread::Builder::new().spawn_scoped(scope, move || <[_]>::iter(share).try_for_each(sync)));
        shares.map(start).collect::<Vec<_>>().into_iter().try_for_each(|(share, thread)| match thread {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            // If the system has no thread to spare, this one does the work.
            Err(_) => share.iter().try_for_each(sync),
        })
    })
}

/// Lists the folders and the files that hold data. Syncing its folder is enough for an empty file.
fn list_unsynced(folder: &Path, paths: &mut Vec<PathBuf>) -> io::Result<()> {
    paths.push(folder.to_owned());
    for child in folder.read_dir()? {
        let child = child?;
        match child.metadata()? {
            metadata if metadata.is_dir() => list_unsynced(&child.path(), paths)?,
            metadata if metadata.is_file() && metadata.len() > 0 => paths.push(child.path()),
            _ => {}
        }
    }
    Ok(())
}

/// Retries `attempt` for up to a fifth of a second, which gives other threads time to finish.
fn retry<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    (0..20).find_map(|_| {
        attempt().or_else(|| {
            thread::sleep(Duration::from_millis(10));
            None
        })
    })
}

/// Renames a file or a folder, and fails with `AlreadyExists` if the new name is taken, even in a race.
/// Each path is relative to the folder handle before it.
pub(crate) fn rename_if_absent(from_folder: impl AsFd, from: &Path, to_folder: impl AsFd, to: &Path) -> io::Result<()> {
    match renameat_with(&from_folder, from, &to_folder, to, RenameFlags::NOREPLACE) {
        // NFS and old kernels lack the flag.
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
        renamed => return Ok(renamed?),
    }
    match linkat(&from_folder, from, &to_folder, to, AtFlags::empty()) {
        Ok(()) => Ok(unlinkat(&from_folder, from, AtFlags::empty())?),
        Err(Errno::EXIST) => Err(Errno::EXIST.into()),
        // A folder cannot be linked, but renaming one replaces at most an empty folder.
        Err(_) => Ok(renameat(&from_folder, from, &to_folder, to)?),
    }
}

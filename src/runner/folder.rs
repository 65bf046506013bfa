//! The folders in which local tasks run.
//!
//! A folder is made as its [`Layout`] says. After each task it is put back into that state, and serves the next.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps};
use tempfile::TempDir;

use super::archive::Allowance;
use super::layout::{Content, Entry, Layout, PYTHON_CACHE, ShippedSource, Sources, View};
use super::moving::{empty_into, move_into};
use super::shipped::Shipped;
use crate::error::cause::RunFault;
use crate::error::show::path_name;
use crate::error::{Error, Result};
use crate::io::StagedFolder;
use crate::job::settings::Settings;
use crate::sync::lock;
use crate::task::role::Role;

/// The scratch folder of a job, in which it makes the folders of its tasks.
pub(super) struct Workspace {
    root: PathBuf,
    sources: Sources,
    /// One for each [`View`]. A layout is made when a command first needs it.
    layouts: [OnceLock<io::Result<Layout>>; 3],
}

impl Workspace {
    /// `root` must be absolute.
    pub fn new(root: &Path, settings: &Settings, files: &[Shipped]) -> Result<Self> {
        let start = std::env::current_dir().map_err(not_set_up)?;
        let mut shipped = BTreeMap::new();
        let mut allowance = Allowance::new(settings)?;
        for (index, Shipped { path, name, packing }) in files.iter().enumerate() {
            let unpacked = root.join(format!("archive-{index}"));
            let source = match packing {
                Some(packing) => {
                    allowance.unpack(path, *packing, &unpacked).map(|()| ShippedSource::Unpacked(unpacked))?
                }
                None => ShippedSource::Original(start.join(path)),
            };
            shipped.insert(name.clone(), source);
        }
        let commands = Role::ALL.map(|role| settings.command(role.command_setting()).unwrap_or_default()).join(" ");
        Ok(Self { root: root.to_owned(), sources: Sources { start, shipped, commands }, layouts: Default::default() })
    }

    pub fn new_folder(&self, prefix: &str) -> io::Result<PathBuf> {
        new_folder(&self.root, prefix)
    }

    /// The folder that gathers what tasks leave in their working folders. It exists only if they have left something.
    pub fn leftovers(&self) -> PathBuf {
        self.root.join("left")
    }

    fn layout(&self, view: View) -> io::Result<&Layout> {
        let make = || Layout::new(&self.sources, view, &self.new_folder("shipped-")?);
        let layout = self.layouts[view as usize].get_or_init(make);
        layout.as_ref().map_err(|error| io::Error::new(error.kind(), error.to_string()))
    }
}

/// The task folders of one run.
pub(super) struct TaskFolders<'a> {
    workspace: &'a Workspace,
    view: View,
    /// The job's output. None if what tasks write is of no use.
    output: Option<&'a Path>,
    idle: Mutex<Vec<TaskFolder>>,
    has_discarded: AtomicBool,
}

pub(super) struct TaskFolder {
    /// The root of the layout.
    root: PathBuf,
    /// The commands' working folder.
    pub path: PathBuf,
    /// The commands' `TMPDIR`.
    pub temp: PathBuf,
    /// What a command writes here becomes a part of the job's output.
    pub output: PathBuf,
    /// For each entry of the layout, its stamp when it was put in place. None if it is missing.
    stamps: Vec<Option<Stamp>>,
    /// Whether the entries are all in place, and each folder's mtime is 0.
    is_ready: bool,
}

/// Tells a file from another, and from itself after a change. For a folder it tells only its identity.
#[derive(Clone, Copy, Eq, PartialEq)]
struct Stamp([i64; 5]);

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        let [inode, mode] = [metadata.ino() as i64, metadata.mode().into()];
        match metadata.is_dir() {
            true => Self([inode, mode, 0, 0, 0]),
            false => Self([inode, mode, metadata.len() as i64, metadata.mtime(), metadata.mtime_nsec()]),
        }
    }
}

impl<'a> TaskFolders<'a> {
    pub fn new(workspace: &'a Workspace, view: View, output: Option<&'a Path>) -> Self {
        Self { workspace, view, output, idle: Mutex::default(), has_discarded: false.into() }
    }

    fn layout(&self) -> io::Result<&'a Layout> {
        self.workspace.layout(self.view)
    }

    pub fn is_shipped(&self, name: &str) -> bool {
        self.workspace.sources.shipped.contains_key(OsStr::new(name))
    }

    /// Each file that is copied into the working folder: its path from there, and its original.
    pub fn copies(&self) -> impl Iterator<Item = (&Path, &Path)> {
        self.layout().into_iter().flat_map(|layout| {
            let copies = layout.entries.iter().filter(|entry| matches!(entry.content, Content::Copy { .. }));
            copies.filter_map(|entry| Some((entry.path.strip_prefix(&layout.working_folder).ok()?, &*entry.original)))
        })
    }

    /// Gives a folder to an attempt, which must end with [`TaskFolders::commit`] or [`TaskFolders::discard`] for the
    /// folder to be used again.
    pub fn take(&self) -> Result<TaskFolder> {
        let set_up = || {
            let layout = self.layout()?;
            let idle = lock(&self.idle).pop();
            let mut folder = idle.map_or_else(|| self.new_task_folder(layout), Ok)?;
            if !folder.is_ready {
                fill(&mut folder, layout)?;
            }
            Ok(folder)
        };
        set_up().map_err(not_set_up)
    }

    fn new_task_folder(&self, layout: &Layout) -> io::Result<TaskFolder> {
        let root = self.workspace.new_folder("task-")?;
        Ok(TaskFolder {
            path: root.join(&layout.working_folder),
            root,
            temp: self.workspace.new_folder("")?,
            output: new_folder(self.output.unwrap_or(&self.workspace.root), "_temporary-")?,
            stamps: vec![None; layout.entries.len()],
            is_ready: false,
        })
    }

    /// Takes a folder back from an attempt that has succeeded, and keeps the files that it wrote.
    pub fn commit(&self, folder: TaskFolder, task: &str) -> Result<()> {
        let leftovers = self.output.map(|_| self.workspace.leftovers().join(task));
        self.take_back(folder, leftovers.as_deref(), self.output)
    }

    /// Takes a folder back from an attempt that has failed, and removes the files that it wrote.
    pub fn discard(&self, folder: TaskFolder) -> Result<()> {
        self.has_discarded.store(true, Relaxed);
        self.take_back(folder, None, None)
    }

    fn take_back(&self, mut folder: TaskFolder, leftovers: Option<&Path>, output: Option<&Path>) -> Result<()> {
        self.move_leftovers(&mut folder, leftovers).map_err(not_kept)?;
        empty_into(&folder.temp, None).map_err(not_kept)?;
        // The lock also keeps two tasks from merging folders of one name at the same time.
        let mut idle = lock(&self.idle);
        empty_into(&folder.output, output).map_err(not_kept)?;
        idle.push(folder);
        Ok(())
    }

    /// Moves each file that a task has made or changed into `to`, or removes it if that is None.
    pub fn move_leftovers(&self, folder: &mut TaskFolder, to: Option<&Path>) -> io::Result<()> {
        let layout = self.layout()?;
        let metadata = |entry: &Entry| folder.root.join(&entry.path).symlink_metadata().ok();
        let is_untouched = |(entry, stamp): (&Entry, &Option<Stamp>)| match entry.content {
            // Adding, removing or replacing an entry changes its folder's mtime.
            Content::Folder => metadata(entry).is_some_and(|now| now.mtime() == 0),
            Content::Copy { .. } => metadata(entry).map(|now| Stamp::of(&now)) == *stamp,
            Content::Link { .. } => true,
        };
        if layout.entries.iter().zip(&folder.stamps).all(is_untouched) {
            return Ok(());
        }
        folder.is_ready = false;
        let mut intact = HashSet::new();
        for (entry, stamp) in layout.entries.iter().zip(&mut folder.stamps) {
            let has_parent = entry.path.parent().is_none_or(|parent| intact.contains(parent));
            *stamp = stamp.filter(|&stamp| has_parent && metadata(entry).is_some_and(|now| Stamp::of(&now) == stamp));
            intact.extend(stamp.map(|_| &*entry.path));
        }
        let folders = layout.entries.iter().filter(|entry| matches!(entry.content, Content::Folder));
        for Entry { path, .. } in folders.filter(|entry| intact.contains(&*entry.path)) {
            let to = to.map(|to| to.join(path.strip_prefix(&layout.working_folder).unwrap_or("above".as_ref())));
            for child in folder.root.join(path).read_dir()? {
                let child = child?;
                if !intact.contains(&*path.join(child.file_name())) && child.file_name() != PYTHON_CACHE {
                    move_into(&child.path(), to.as_deref())?;
                }
            }
        }
        Ok(())
    }

    /// Fails if tasks have written through a link, since they then shared what each took for its own.
    pub fn finish(&self) -> Result<()> {
        let idle = lock(&self.idle);
        idle.iter().for_each(|folder| _ = fs::remove_dir(&folder.output));
        if idle.is_empty() {
            return Ok(());
        }
        let layout = self.layout().map_err(not_set_up)?;
        // Tasks may write to a folder in turn, as in Hadoop's local runner. A failed attempt's writes must not count.
        let most_users = if self.has_discarded.load(Relaxed) { 0 } else { 1 };
        for Entry { path, original, content } in &layout.entries {
            let Content::Link { target, watched: Some(before) } = content else { continue };
            let has_followed =
                |folder: &&TaskFolder| folder.root.join(path).symlink_metadata().is_ok_and(|link| link.atime() != 0);
            let followers = || idle.iter().filter(has_followed).count();
            let has_changed = || target.metadata().is_ok_and(|now| Stamp::of(&now) != Stamp::of(before));
            let what = if before.is_file() && has_changed() && followers() > 0 {
                "file; if each is to have its own, remove it"
            } else if before.is_dir() && followers() > most_users && has_changed_since(target, layout.made_at) {
                "folder; if each is to have its own files, write them to $TMPDIR"
            } else {
                continue;
            };
            let problem = format!(
                "{} has changed while tasks used it, and they all share that {what}, and if not, name it by its \
                 absolute path",
                path_name(original)
            );
            return Err(Error::data(problem).because(RunFault::Command));
        }
        Ok(())
    }
}

/// Puts the missing entries in place.
fn fill(folder: &mut TaskFolder, layout: &Layout) -> io::Result<()> {
    for (entry, stamp) in layout.entries.iter().zip(&mut folder.stamps).filter(|(_, stamp)| stamp.is_none()) {
        let path = folder.root.join(&entry.path);
        place(&entry.content, &path)?;
        *stamp = Some(Stamp::of(&path.symlink_metadata()?));
    }
    for entry in layout.entries.iter().filter(|entry| matches!(entry.content, Content::Folder)) {
        File::open(folder.root.join(&entry.path))?.set_modified(SystemTime::UNIX_EPOCH)?;
    }
    folder.is_ready = true;
    Ok(())
}

fn place(content: &Content, path: &Path) -> io::Result<()> {
    match content {
        Content::Folder => fs::create_dir_all(path),
        Content::Copy { bytes, mode, modified } => {
            let mut copy = File::create_new(path)?;
            copy.write_all(bytes)?;
            copy.set_permissions(Permissions::from_mode(*mode))?;
            copy.set_modified(*modified)
        }
        // A task may have replaced this link with a cache of its own, which stays.
        Content::Link { .. } if path.ends_with(PYTHON_CACHE) && path.symlink_metadata().is_ok() => Ok(()),
        Content::Link { target, .. } => {
            symlink(target, path)?;
            // Following a link updates its atime, so an atime other than 0 will show that a task has used it.
            let times = Timestamps { last_access: Timespec::default(), last_modification: Timespec::default() };
            let _ = rustix::fs::utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW);
            Ok(())
        }
    }
}

/// Whether a file in or below a folder has been written, or an entry added or removed. It follows no links.
fn has_changed_since(folder: &Path, since: SystemTime) -> bool {
    let is_new = |metadata: Metadata| {
        let changed = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
        SystemTime::UNIX_EPOCH + changed > since
    };
    let mut unlisted = Vec::from_iter((!folder.ends_with(PYTHON_CACHE)).then(|| folder.to_owned()));
    while let Some(folder) = unlisted.pop() {
        // Making a Python cache changes the folder that holds it, and so proves nothing.
        if folder.metadata().is_ok_and(is_new) && !folder.join(PYTHON_CACHE).metadata().is_ok_and(is_new) {
            return true;
        }
        for child in folder.read_dir().into_iter().flatten().flatten() {
            match child.metadata() {
                _ if child.file_name() == PYTHON_CACHE || StagedFolder::is_hidden_name(&child.file_name()) => {}
                Ok(metadata) if metadata.is_dir() => unlisted.push(child.path()),
                Ok(metadata) if is_new(metadata.clone()) => return true,
                _ => {}
            }
        }
    }
    false
}

fn new_folder(parent: &Path, prefix: &str) -> io::Result<PathBuf> {
    Ok(tempfile::Builder::new().prefix(prefix).tempdir_in(parent)?.keep())
}

/// A private folder in `temp_dir`, for files that the user may want after the job. It stays if it is told to `keep`.
pub(super) fn lasting_folder(prefix: &str, temp_dir: &Path) -> Result<TempDir> {
    let folder =
        tempfile::Builder::new().prefix(prefix).permissions(Permissions::from_mode(0o700)).tempdir_in(temp_dir);
    folder.map_err(|error| Error::io(format_args!("write to {}", path_name(temp_dir)), error))
}

pub(super) fn not_kept(error: io::Error) -> Error {
    Error::io("keep the files that a task has left", error)
}

pub(super) fn not_set_up(error: io::Error) -> Error {
    Error::io("set up a task's folder", error)
}

//! The folders in which tasks run.
//!
//! As on a cluster, no two tasks share one. As in Hadoop's local runner, a task also finds the files of the
//! starting folder in it. Small files are copies, so a task that writes to one changes only its own, and the
//! rest are links. A folder is put back in order after each task, and serves the next.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps};

use super::archive::Allowance;
use super::shipped::Shipped;
use crate::error::cause::RunFault;
use crate::error::show::path_name;
use crate::error::{Error, Result};
use crate::io::StagedFolder;
use crate::job::property::{COMBINER, MAPPER, REDUCER};
use crate::job::settings::Settings;
use crate::sync;
use crate::task::program::{is_executable, starts_like_a_program};

const LARGEST_COPY: u64 = 256 << 10;
/// Of the starting folder's files, the smallest are copied until they come to this.
const MOST_COPIED: u64 = 2 << 20;
/// What a copy counts for beside its bytes.
const COPY_OVERHEAD: u64 = 8 << 10;
/// The folder above the starting one is shown if it has no more than so many entries, or if a command climbs to it.
const MOST_SHOWN_ABOVE: usize = 200;
const LOGS: &str = "_logs";
/// What Python leaves here is no result of the task's, and saves the next one time.
const PYTHON_CACHE: &str = "__pycache__";

/// What a task finds in its folder.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum View {
    Usual,
    /// What it would on a cluster.
    OnlyShipped,
    /// As usual, but by links, which show what the user changes later.
    Linked,
}

/// Where a job makes its tasks' folders, and what goes into them.
pub(super) struct Workspace {
    root: PathBuf,
    start: PathBuf,
    /// Each name in a task's folder, and the file or the unpacked archive that it stands for.
    shipped: BTreeMap<OsString, PathBuf>,
    /// How many folders above the starting one the commands may name.
    climbs: usize,
}

impl Workspace {
    /// `root` is absolute.
    pub fn new(root: &Path, settings: &Settings, files: &[Shipped]) -> Result<Self> {
        let start = std::env::current_dir().map_err(not_set_up)?;
        let mut shipped = BTreeMap::new();
        let mut allowance = Allowance::new(settings)?;
        for (index, Shipped { path, name, packing }) in files.iter().enumerate() {
            let unpacked = root.join(format!("archive-{index}"));
            packing.map(|packing| allowance.unpack(path, packing, &unpacked)).transpose()?;
            shipped.insert(name.clone(), if packing.is_some() { unpacked } else { start.join(path) });
        }
        let commands = [MAPPER, COMBINER, REDUCER].map(|role| settings.command(role).unwrap_or_default());
        Ok(Self { root: root.to_owned(), start, shipped, climbs: commands.concat().matches("..").count() })
    }

    pub fn new_folder(&self, prefix: &str) -> io::Result<PathBuf> {
        new_folder(&self.root, prefix)
    }

    fn layout(&self, view: View) -> io::Result<Layout> {
        let mut parent = self.new_folder("run-")?;
        let mut entries = Vec::new();
        for (name, original) in &self.shipped {
            let metadata = original.metadata()?;
            // Shipping makes every file executable. Through a link a script would find modules that are not shipped.
            let is_copied = metadata.is_file()
                && match is_executable(original) {
                    true => view == View::OnlyShipped && metadata.len() <= LARGEST_COPY,
                    false => view != View::Linked && metadata.len() <= LARGEST_COPY || starts_like_a_program(original),
                };
            entries.push(Entry {
                name: name.clone(),
                original: original.clone(),
                metadata,
                is_copied,
                is_shipped: true,
            });
        }
        if view == View::OnlyShipped {
            return Ok(Layout { parent, entries });
        }

        let mut own: Vec<_> = children(&self.start).filter(|(name, _)| !self.shipped.contains_key(name)).collect();
        own.sort_by_cached_key(|(name, metadata)| (metadata.len(), name.clone()));
        let mut copied = 0;
        for (name, metadata) in own {
            let original = self.start.join(&name);
            let is_small = metadata.is_file() && metadata.len() <= LARGEST_COPY && copied < MOST_COPIED;
            // A program may look for its own files by its real path.
            let is_copied =
                view == View::Usual && is_small && !is_executable(&original) && File::open(&original).is_ok();
            copied += if is_copied { metadata.len() + COPY_OVERHEAD } else { 0 };
            entries.push(Entry { name, original, metadata, is_copied, is_shipped: false });
        }

        // So that `../map.py` is found, the folders above are mirrored too.
        let is_small = |above: &Path| above.read_dir().is_ok_and(|mut all| all.nth(MOST_SHOWN_ABOVE).is_none());
        let levels = self.climbs.max(self.start.parent().is_some_and(is_small).into());
        let climbed: Vec<_> = self.start.ancestors().skip(1).take(levels).collect();
        for (level, above) in climbed.iter().enumerate().rev() {
            let below = level.checked_sub(1).and_then(|level| climbed[level].file_name());
            for (name, _) in children(above).filter(|(name, _)| Some(name.as_os_str()) != below) {
                symlink(above.join(&name), parent.join(name))?;
            }
            if let Some(below) = below {
                parent.push(below);
                fs::create_dir(&parent)?;
            }
        }
        Ok(Layout { parent, entries })
    }
}

/// All that can be seen of a folder. A link stands for what it leads to.
fn children(folder: &Path) -> impl Iterator<Item = (OsString, Metadata)> {
    let all = folder.read_dir().into_iter().flatten().flatten();
    let named = all.filter_map(|child| Some((child.file_name(), child.path().metadata().ok()?)));
    named.filter(|(name, _)| !StagedFolder::is_hidden_name(name))
}

struct Layout {
    parent: PathBuf,
    entries: Vec<Entry>,
}

struct Entry {
    name: OsString,
    original: PathBuf,
    /// Of the original, before any task ran.
    metadata: Metadata,
    is_copied: bool,
    is_shipped: bool,
}

impl Entry {
    fn place(&self, path: &Path) -> io::Result<()> {
        if !self.is_copied {
            symlink(&self.original, path)?;
            // Following the link moves its time of access on.
            let never = Timespec::default();
            let times = Timestamps { last_access: never, last_modification: never };
            let _ = rustix::fs::utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW);
            return Ok(());
        }
        let mut copy = File::create_new(path)?;
        io::copy(&mut File::open(&self.original)?, &mut copy)?;
        copy.set_permissions(Permissions::from_mode(
            self.metadata.mode() & 0o777 | if self.is_shipped { 0o500 } else { 0 },
        ))?;
        copy.set_modified(self.metadata.modified()?)
    }
}

/// What tells a file from another, and from itself after a write.
fn stamp(metadata: &Metadata) -> [i64; 4] {
    [metadata.ino() as i64, metadata.len() as i64, metadata.mtime(), metadata.mtime_nsec()]
}

/// The folders of one run of a job. None is made until a command needs it.
pub(super) struct TaskFolders<'a> {
    workspace: &'a Workspace,
    view: View,
    /// The job's output, unless what tasks leave is of no use.
    output: Option<&'a Path>,
    layout: OnceLock<io::Result<Layout>>,
    idle: Mutex<Vec<TaskFolder>>,
}

pub(super) struct TaskFolder {
    pub path: PathBuf,
    /// The commands' `TMPDIR`.
    pub temp: PathBuf,
    /// What a command writes here becomes part of the output.
    pub output: PathBuf,
    /// The stamp of each entry that is in place.
    placed: HashMap<OsString, [i64; 4]>,
}

impl<'a> TaskFolders<'a> {
    pub fn new(workspace: &'a Workspace, view: View, output: Option<&'a Path>) -> Self {
        Self { workspace, view, output, layout: OnceLock::new(), idle: Mutex::default() }
    }

    fn layout(&self) -> io::Result<&Layout> {
        let layout = self.layout.get_or_init(|| self.workspace.layout(self.view));
        layout.as_ref().map_err(|error| io::Error::new(error.kind(), error.to_string()))
    }

    pub fn is_shipped(&self, name: &str) -> bool {
        self.workspace.shipped.contains_key(OsStr::new(name))
    }

    /// The name and the original of each file that is copied.
    pub fn copies(&self) -> impl Iterator<Item = (&OsStr, &Path)> {
        let entries = self.layout().into_iter().flat_map(|layout| &layout.entries);
        entries.filter(|entry| entry.is_copied).map(|entry| (&*entry.name, &*entry.original))
    }

    pub fn take(&self) -> Result<TaskFolder> {
        let set_up = || {
            let layout = self.layout()?;
            let idle = sync::lock(&self.idle).pop();
            let mut folder = match idle {
                Some(folder) => folder,
                None => TaskFolder {
                    path: new_folder(&layout.parent, "task-")?,
                    temp: self.workspace.new_folder("")?,
                    output: new_folder(self.output.unwrap_or(&self.workspace.root), "_temporary-")?,
                    placed: HashMap::new(),
                },
            };
            if folder.placed.len() < layout.entries.len() {
                for entry in &layout.entries {
                    if !folder.placed.contains_key(&entry.name) {
                        let path = folder.path.join(&entry.name);
                        entry.place(&path)?;
                        folder.placed.insert(entry.name.clone(), stamp(&path.symlink_metadata()?));
                    }
                }
            }
            // Whatever adds or removes an entry moves this time on.
            File::open(&folder.path)?.set_modified(SystemTime::UNIX_EPOCH)?;
            Ok(folder)
        };
        set_up().map_err(not_set_up)
    }

    /// Takes a folder back from a task that has succeeded. What that has left goes to the output, under `_logs/TASK`.
    pub fn give_back(&self, mut folder: TaskFolder, task: &str) -> Result<()> {
        let logs = self.output.map(|output| output.join(LOGS).join(task));
        self.move_leftovers(&mut folder, logs.as_deref()).map_err(not_kept)?;
        empty_into(&folder.temp, None).map_err(not_kept)?;
        let mut idle = sync::lock(&self.idle);
        empty_into(&folder.output, self.output).map_err(not_kept)?;
        idle.push(folder);
        Ok(())
    }

    /// Moves each file that a task has made or changed, or removes it if there is no place for it.
    pub fn move_leftovers(&self, folder: &mut TaskFolder, to: Option<&Path>) -> io::Result<()> {
        let is_in_place = |name: &OsStr| {
            folder.path.join(name).symlink_metadata().is_ok_and(|now| folder.placed.get(name) == Some(&stamp(&now)))
        };
        if folder.path.metadata()?.mtime() == 0 && self.copies().all(|(name, _)| is_in_place(name)) {
            return Ok(());
        }
        let mut placed = HashMap::new();
        for child in folder.path.read_dir()? {
            let name = child?.file_name();
            if is_in_place(&name) {
                placed.extend(folder.placed.get(&name).map(|&stamp| (name, stamp)));
            } else if name != PYTHON_CACHE || folder.placed.contains_key(&name) {
                move_into(&folder.path.join(name), to)?;
            }
        }
        folder.placed = placed;
        Ok(())
    }

    /// Fails if a task has written through a link. The tasks then had one file between them, and the user's at that.
    pub fn finish(&self) -> Result<()> {
        let idle = sync::lock(&self.idle);
        idle.iter().for_each(|folder| _ = fs::remove_dir(&folder.output));
        let Some(Ok(layout)) = self.layout.get() else { return Ok(()) };
        if let Some(output) = self.output {
            self.keep_strays(layout, &idle, &output.join(LOGS).join("above")).map_err(not_kept)?;
        }
        for Entry { name, original, metadata, is_copied, .. } in &layout.entries {
            let was_followed =
                |folder: &TaskFolder| folder.path.join(name).symlink_metadata().is_ok_and(|link| link.atime() != 0);
            let has_changed = || original.metadata().is_ok_and(|now| stamp(&now) != stamp(metadata));
            if !is_copied && metadata.is_file() && has_changed() && idle.iter().any(was_followed) {
                let problem = format!(
                    "{} has changed while tasks used it, and they all share that file; if each is to have its own, \
                     remove it, and if not, name it by its absolute path",
                    path_name(original)
                );
                return Err(Error::data(problem).because(RunFault::Command));
            }
        }
        Ok(())
    }

    /// Moves what tasks have made in the mirrors of the folders above theirs.
    fn keep_strays(&self, layout: &Layout, folders: &[TaskFolder], to: &Path) -> io::Result<()> {
        for mirror in layout.parent.ancestors().take_while(|&mirror| mirror != self.workspace.root) {
            for child in mirror.read_dir()? {
                let path = child?.path();
                if !path.is_symlink() && !folders.iter().any(|folder| folder.path.starts_with(&path)) {
                    move_into(&path, Some(to))?;
                }
            }
        }
        Ok(())
    }
}

/// Leaves the folder there and empty, even if a task has removed it.
fn empty_into(folder: &Path, to: Option<&Path>) -> io::Result<()> {
    match folder.read_dir() {
        Err(error) if error.kind() == ErrorKind::NotFound => fs::create_dir(folder),
        children => children?.try_for_each(|child| move_into(&child?.path(), to)),
    }
}

/// Moves a file or a folder into another, which may be missing or on another file system. Folders of one name are merged.
fn move_into(path: &Path, folder: Option<&Path>) -> io::Result<()> {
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

fn new_folder(parent: &Path, prefix: &str) -> io::Result<PathBuf> {
    Ok(tempfile::Builder::new().prefix(prefix).tempdir_in(parent)?.keep())
}

fn not_kept(error: io::Error) -> Error {
    Error::io("keep the files that a task has left", error)
}

pub(super) fn not_set_up(error: io::Error) -> Error {
    Error::io("set up a task's folder", error)
}

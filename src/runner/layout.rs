//! What each local task finds in its working folder.
//!
//! As on a cluster, no two tasks share that folder. As in Hadoop's local runner, it also shows the files of the folder
//! in which the job was started. The rule is: what is small is copied for each task, and the rest is linked.
//! A layout is a snapshot, so every task gets the same copies, whatever happens to the originals.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::shipped::is_same_file;
use crate::io::StagedFolder;
use crate::task::program::{is_executable, starts_like_a_program};

/// A larger file is not copied for each task.
const LARGEST_COPY: u64 = 256 << 10;
/// Each copy takes time to make, and to check after every task. So there is a budget for the starting folder's own
/// files, and another for all that lies in subfolders.
const FOR_FILES: Budget = Budget { entries: 500, bytes: 4 << 20 };
const FOR_SUBFOLDERS: Budget = Budget { entries: 200, bytes: 2 << 20 };
/// The folder above the starting one is shown if it has at most this many entries, or if a command names `..`.
const MOST_SHOWN_ABOVE: usize = 200;
/// Python's bytecode cache is not a task's output, and it speeds up later tasks. So tasks may share it.
pub(super) const PYTHON_CACHE: &str = "__pycache__";

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum View {
    Usual,
    /// Only the shipped files, as on a cluster.
    OnlyShipped,
    /// The same names as usual, but as links, which show what the user changes later.
    Linked,
}

/// What a job's layouts are made from.
pub(super) struct Sources {
    /// The folder in which the job was started.
    pub start: PathBuf,
    pub shipped: BTreeMap<OsString, ShippedSource>,
    /// The text of the job's commands. The files that it names are the first to be copied.
    pub commands: String,
}

pub(super) enum ShippedSource {
    Original(PathBuf),
    /// An archive that was unpacked for this job. All tasks share it, as they do on a cluster's node.
    Unpacked(PathBuf),
}

pub(super) struct Layout {
    /// Each folder comes before its entries. The first entry is the root, with an empty path.
    pub entries: Vec<Entry>,
    /// The path of the task's working folder. The folders above it stand for those above the starting folder.
    pub working_folder: PathBuf,
    pub made_at: SystemTime,
}

pub(super) struct Entry {
    /// Relative to the layout's root.
    pub path: PathBuf,
    pub original: PathBuf,
    pub content: Content,
}

pub(super) enum Content {
    Folder,
    Copy {
        bytes: Vec<u8>,
        mode: u32,
        modified: SystemTime,
    },
    /// A link to `target`. If tasks must not write through it, `watched` is the target's state before they ran.
    Link {
        target: PathBuf,
        watched: Option<Metadata>,
    },
}

#[derive(Clone, Copy)]
struct Budget {
    entries: usize,
    bytes: u64,
}

impl Budget {
    /// Takes one entry of this size. None if it does not fit.
    fn spend(&mut self, bytes: u64) -> Option<()> {
        *self = Self { entries: self.entries.checked_sub(1)?, bytes: self.bytes.checked_sub(bytes)? };
        Some(())
    }
}

impl Layout {
    /// `store` is an empty folder, which gets one copy of each large shipped file.
    pub fn new(sources: &Sources, view: View, store: &Path) -> io::Result<Self> {
        let mut layout = Self { entries: Vec::new(), working_folder: PathBuf::new(), made_at: SystemTime::now() };
        layout.add_folders_above(sources, view);
        let mut for_subfolders = FOR_SUBFOLDERS;
        for (name, source) in &sources.shipped {
            let path = layout.working_folder.join(name);
            match source {
                ShippedSource::Unpacked(folder) => layout.entries.push(link(path, folder, None)),
                ShippedSource::Original(original) => match original.metadata()? {
                    folder if folder.is_dir() => {
                        layout.add_subfolder(path, original, folder, view, &mut for_subfolders)
                    }
                    file => layout.entries.push(shipped_file(path, original, file, view, &store.join(name))?),
                },
            }
        }
        if view == View::OnlyShipped {
            return Ok(layout);
        }
        let is_named = |name: &OsStr| name.to_str().is_some_and(|name| sources.commands.contains(name));
        let mut own: Vec<_> =
            children(&sources.start).filter(|(name, _)| !sources.shipped.contains_key(name)).collect();
        own.sort_by_cached_key(|(name, metadata)| (!is_named(name), metadata.len(), name.clone()));
        let mut for_files = FOR_FILES;
        for (name, metadata) in own {
            let path = layout.working_folder.join(&name);
            let original = sources.start.join(&name);
            let is_hidden = name.as_encoded_bytes().starts_with(b".") && !is_named(&name);
            if metadata.is_dir() && !is_hidden {
                layout.add_subfolder(path, &original, metadata, view, &mut for_subfolders);
            } else if view == View::Usual
                && is_copyable(&original, &metadata)
                && for_files.spend(metadata.len()).is_some()
            {
                layout.entries.push(copy_or_link(path, &original, metadata));
            } else {
                layout.entries.push(link(path, &original, Some(metadata)));
            }
        }
        Ok(layout)
    }

    /// Adds the root and the working folder. So that `../map.py` is found, the folders between them hold links to what
    /// lies above the starting folder.
    fn add_folders_above(&mut self, sources: &Sources, view: View) {
        let is_small = |above: &Path| above.read_dir().is_ok_and(|mut all| all.nth(MOST_SHOWN_ABOVE).is_none());
        let levels = match view {
            View::OnlyShipped => 0,
            _ => sources.commands.matches("..").count().max(sources.start.parent().is_some_and(is_small).into()),
        };
        let folders: Vec<_> = sources.start.ancestors().take(levels + 1).collect();
        // The root is always an extra level, so that what a task writes to `..` is its own too.
        self.entries.push(Entry { path: PathBuf::new(), original: PathBuf::new(), content: Content::Folder });
        for (level, &folder) in folders.iter().enumerate().rev() {
            self.working_folder.push(folder.file_name().unwrap_or("root".as_ref()));
            self.entries.push(Entry {
                path: self.working_folder.clone(),
                original: folder.into(),
                content: Content::Folder,
            });
            let Some(below) = level.checked_sub(1).and_then(|level| folders[level].file_name()) else { continue };
            for (name, metadata) in children(folder).filter(|(name, _)| name != below) {
                self.entries.push(link(self.working_folder.join(&name), &folder.join(name), Some(metadata)));
            }
        }
    }

    /// Copies a folder if all of it fits the budget, and links it otherwise.
    fn add_subfolder(&mut self, path: PathBuf, original: &Path, metadata: Metadata, view: View, budget: &mut Budget) {
        let mut budget_left = *budget;
        let may_copy = view != View::Linked && !path.ends_with(PYTHON_CACHE);
        let Some(tree) = may_copy.then(|| list_tree(original, &mut budget_left)).flatten() else {
            return self.entries.push(link(path, original, Some(metadata)));
        };
        *budget = budget_left;
        self.entries.push(Entry { path: path.clone(), original: original.to_owned(), content: Content::Folder });
        for (relative, treatment) in tree {
            let path = path.join(&relative);
            let original = original.join(relative);
            self.entries.push(match treatment {
                Treatment::Enter => Entry { path, original, content: Content::Folder },
                Treatment::Copy(metadata) => copy_or_link(path, &original, metadata),
                Treatment::Link(metadata) => link(path, &original, Some(metadata)),
            });
        }
    }
}

enum Treatment {
    Enter,
    Copy(Metadata),
    Link(Metadata),
}

/// Lists all that lies in and below a folder, by relative paths. None if that is over the budget, or cannot be read.
fn list_tree(root: &Path, budget: &mut Budget) -> Option<Vec<(PathBuf, Treatment)>> {
    let mut tree = Vec::new();
    let mut unlisted = vec![PathBuf::new()];
    while let Some(folder) = unlisted.pop() {
        if root.join(&folder).read_dir().ok()?.nth(budget.entries).is_some() {
            return None;
        }
        for (name, metadata) in children(&root.join(&folder)) {
            let relative = folder.join(&name);
            let original = root.join(&relative);
            // A link to a folder is not entered, since it may lead in a circle.
            let treatment = if metadata.is_dir() && !original.is_symlink() && name != PYTHON_CACHE {
                unlisted.push(relative.clone());
                Treatment::Enter
            } else if is_copyable(&original, &metadata) {
                Treatment::Copy(metadata)
            } else {
                Treatment::Link(metadata)
            };
            budget.spend(if let Treatment::Copy(metadata) = &treatment { metadata.len() } else { 0 })?;
            tree.push((relative, treatment));
        }
    }
    Some(tree)
}

/// A program is linked, since it may look for its own files by its real path.
fn is_copyable(original: &Path, metadata: &Metadata) -> bool {
    metadata.is_file() && metadata.len() <= LARGEST_COPY && !is_executable(original)
}

/// Every task gets a shipped file as it was when the job began, and executable, as Hadoop makes it.
/// A large one is copied only once, to `stored`.
fn shipped_file(path: PathBuf, original: &Path, metadata: Metadata, view: View, stored: &Path) -> io::Result<Entry> {
    let mode = metadata.mode() & 0o777 | 0o500;
    // Linux lets nobody write to a program while it runs.
    let is_this_program = std::env::current_exe().is_ok_and(|this| is_same_file(&this, original));
    let needs_permission = !is_executable(original) && starts_like_a_program(original);
    if !metadata.is_file() || is_this_program || view == View::Linked && !needs_permission {
        return Ok(link(path, original, Some(metadata)));
    }
    let content = if metadata.len() <= LARGEST_COPY {
        Content::Copy { bytes: fs::read(original)?, mode, modified: metadata.modified()? }
    } else {
        fs::copy(original, stored)?;
        fs::set_permissions(stored, Permissions::from_mode(mode))?;
        Content::Link { target: stored.to_owned(), watched: Some(stored.metadata()?) }
    };
    Ok(Entry { path, original: original.to_owned(), content })
}

/// A file that cannot be read, as one that has just been removed, is linked.
fn copy_or_link(path: PathBuf, original: &Path, metadata: Metadata) -> Entry {
    let (Ok(bytes), Ok(modified)) = (fs::read(original), metadata.modified()) else {
        return link(path, original, Some(metadata));
    };
    Entry {
        path,
        original: original.to_owned(),
        content: Content::Copy { bytes, mode: metadata.mode() & 0o777, modified },
    }
}

fn link(path: PathBuf, original: &Path, watched: Option<Metadata>) -> Entry {
    Entry { path, original: original.to_owned(), content: Content::Link { target: original.to_owned(), watched } }
}

/// What can be seen of a folder, without our own unfinished folders. A link stands for what it leads to.
fn children(folder: &Path) -> impl Iterator<Item = (OsString, Metadata)> + use<> {
    let all = folder.read_dir().into_iter().flatten().flatten();
    let named = all.filter_map(|child| Some((child.file_name(), child.path().metadata().ok()?)));
    named.filter(|(name, _)| !StagedFolder::is_hidden_name(name))
}

//! Hadoop's default file system: this machine's, or a folder that stands in for HDFS.
//!
//! That folder is a wall. Each path in it is resolved by the system, from a handle of the folder, and so
//! no link leads out. Only three methods of [`Place`] differ by side: `metadata`, `open` and `open_folder`.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, Metadata, OpenOptions};

use crate::error::show::{path_name, quote};
use crate::error::{Error, Result};
use crate::job::globs::{split_scheme, split_uri};
use crate::task::refusal::only_in_hadoop;

/// How the root is called in the URIs that tasks see. Nothing listens there.
const ROOT_URI: &str = "hdfs://localhost:9000";

/// The default one is this machine's.
#[derive(Default)]
pub(crate) struct FileSystem(Option<Root>);

struct Root {
    folder: Dir,
    /// Where it lies on this machine.
    path: PathBuf,
    /// Where relative paths start.
    home: PathBuf,
}

/// A file or folder, which need not exist.
#[derive(Clone)]
pub(crate) struct Place<'a> {
    root: Option<&'a Root>,
    /// In a root it is absolute, and has no `..`.
    path: PathBuf,
    /// In the form in which it was asked for: relative, absolute or as a URI.
    pub shown: String,
}

impl FileSystem {
    pub const MACHINE: &'static Self = &Self(None);

    /// Makes a missing root, and gives an empty one the user's home.
    pub fn prepare(root: &Path, user: &str) -> Result<()> {
        let failed = |error| Error::io(format_args!("make the root {}", path_name(root)), error);
        if fs::create_dir_all(root).and_then(|()| root.read_dir()).map_err(failed)?.next().is_none() {
            Self::under(root, user)?.place(".")?.create_folders().map_err(failed)?;
        }
        Ok(())
    }

    pub fn under(root: &Path, user: &str) -> Result<Self> {
        let failed = |error| Error::io(format_args!("open the root {}", path_name(root)), error);
        let path = root.canonicalize().map_err(failed)?;
        let folder = Dir::open_ambient_dir(&path, ambient_authority()).map_err(failed)?;
        Ok(Self(Some(Root { folder, path, home: absolute(&Path::new("/user").join(user)) })))
    }

    pub fn has_root(&self) -> bool {
        self.0.is_some()
    }

    /// The value of `fs.defaultFS`.
    pub fn name(&self) -> &'static str {
        if self.has_root() { ROOT_URI } else { "file:///" }
    }

    /// The file system for paths that are this machine's unless they name HDFS, as those of `-files` are.
    pub fn or_machine(&self, uri: &str) -> &Self {
        if split_scheme(uri).0.is_some() { self } else { Self::MACHINE }
    }

    /// Takes no character for a pattern.
    pub fn place(&self, uri: &str) -> Result<Place<'_>> {
        let (_, path) = split_uri(uri);
        let root = match (split_scheme(uri), &self.0) {
            _ if uri.is_empty() => return Err(Error::usage("a path is empty")),
            ((None, _), root) => root.as_ref(),
            ((Some("hdfs"), rest), Some(root)) if rest.starts_with('/') => Some(root),
            ((Some("file"), rest), _) if rest.starts_with("///") || rest == path && path.starts_with('/') => None,
            _ => return Err(only_in_hadoop(format!("{} is not a local path", quote(uri.as_bytes())))),
        };
        let path = match root {
            None => path.into(),
            Some(root) => plain(&root.home.join(path))
                .ok_or_else(|| Error::usage(format!("{} leads above the root", quote(uri.as_bytes()))))?,
        };
        Ok(Place { root, path, shown: uri.to_owned() })
    }

    /// The path by which this machine reaches a URI.
    pub fn locate(&self, uri: &str) -> Result<PathBuf> {
        self.place(uri)?.real_path().map_err(|error| Error::io(format_args!("reach {}", quote(uri.as_bytes())), error))
    }

    /// A path of this machine as Hadoop would print it, with nothing encoded.
    pub fn uri(&self, path: &Path) -> String {
        let path = absolute(path);
        match self.0.as_ref().and_then(|root| path.strip_prefix(&root.path).ok()) {
            Some(inside) => format!("{ROOT_URI}/{}", inside.display()),
            None => format!("file:{}", path.display()),
        }
    }
}

/// Hadoop takes `..` away by the letter, whatever links there are. None if one is left.
fn plain(absolute: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for component in absolute.components() {
        if component == Component::ParentDir { plain.pop().then_some(())? } else { plain.push(component) }
    }
    Some(plain)
}

fn absolute(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    plain(&path).unwrap_or(path)
}

impl Place<'_> {
    pub fn child(&self, name: impl AsRef<OsStr>) -> Self {
        let (name, text) = (name.as_ref(), name.as_ref().to_string_lossy());
        let shown = match self.shown.as_str() {
            "." => text.into_owned(),
            shown if shown.ends_with('/') => format!("{shown}{text}"),
            shown => format!("{shown}/{text}"),
        };
        Self {
            root: self.root,
            path: if self.path == Path::new(".") { name.into() } else { self.path.join(name) },
            shown,
        }
    }

    /// The top folder is its own parent.
    pub fn parent(&self) -> Self {
        let path = self.absolute();
        let path = path.parent().unwrap_or(&path).to_owned();
        Self { root: self.root, shown: path.display().to_string(), path }
    }

    /// Empty for the top folder.
    pub fn name(&self) -> OsString {
        self.absolute().file_name().unwrap_or_default().to_owned()
    }

    fn absolute(&self) -> PathBuf {
        absolute(&self.path)
    }

    pub fn is_in_root(&self) -> bool {
        self.root.is_some()
    }

    pub fn uri(&self) -> String {
        format!("{}{}", if self.is_in_root() { ROOT_URI } else { "file:" }, self.absolute().display())
    }

    /// The path from the root's handle.
    fn inside(&self) -> PathBuf {
        Path::new(".").join(self.path.strip_prefix("/").unwrap_or(&self.path))
    }

    /// For code that opens files by their paths. As much of the path as exists is first held to the wall.
    pub fn real_path(&self) -> io::Result<PathBuf> {
        let Some(root) = self.root else { return Ok(self.path.clone()) };
        match self.metadata() {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Ok(absolute(&root.path.join(self.inside()))),
        }
    }

    pub fn metadata(&self) -> io::Result<Metadata> {
        match self.root {
            Some(root) => root.folder.metadata(self.inside()).map_err(explained),
            None => fs::metadata(&self.path).map(Metadata::from_just_metadata),
        }
    }

    pub fn open(&self, options: &OpenOptions) -> io::Result<File> {
        match self.root {
            Some(root) => root.folder.open_with(self.inside(), options).map_err(explained),
            None => cap_std::fs::File::open_ambient_with(&self.path, options, ambient_authority()),
        }
        .map(cap_std::fs::File::into_std)
    }

    fn open_folder(&self) -> io::Result<Dir> {
        match self.root {
            Some(root) => root.folder.open_dir(self.inside()).map_err(explained),
            None => Dir::open_ambient_dir(&self.path, ambient_authority()),
        }
    }

    /// The folder that holds it, and its name there. What is done to that name follows no link.
    pub fn entry(&self) -> io::Result<(Dir, OsString)> {
        Ok((self.parent().open_folder()?, self.name()))
    }

    /// Of what it leads to, or else of the link itself.
    pub fn own_metadata(&self) -> io::Result<Metadata> {
        self.metadata()
            .or_else(|error| self.entry().and_then(|(folder, name)| folder.symlink_metadata(name)).or(Err(error)))
    }

    pub fn is_folder(&self) -> bool {
        self.metadata().is_ok_and(|metadata| metadata.is_dir())
    }

    /// In the order of their names.
    pub fn children(&self) -> io::Result<Vec<Self>> {
        let names = self.open_folder()?.entries()?.map(|entry| Ok(entry?.file_name()));
        let mut names = names.collect::<io::Result<Vec<_>>>()?;
        names.sort();
        Ok(names.iter().map(|name| self.child(name)).collect())
    }

    /// Makes it, and all that is missing above it.
    pub fn create_folders(&self) -> io::Result<()> {
        match self.metadata() {
            Ok(metadata) if metadata.is_dir() => Ok(()),
            Ok(_) => Err(ErrorKind::NotADirectory.into()),
            Err(error) if error.kind() == ErrorKind::NotFound && !self.name().is_empty() => {
                self.parent().create_folders()?;
                let (folder, name) = self.entry()?;
                // Another process may be making it too.
                folder.create_dir(name).or_else(|error| if self.is_folder() { Ok(()) } else { Err(error) })
            }
            Err(error) => Err(error),
        }
    }
}

/// The wall's refusal is the one that has no number of the system's.
fn explained(error: io::Error) -> io::Error {
    if error.kind() != ErrorKind::PermissionDenied || error.raw_os_error().is_some() {
        return error;
    }
    io::Error::new(error.kind(), "a link leads out of the root; name its target by a file: URI, or -put a copy")
}

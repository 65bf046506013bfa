//! A path in one of the two file systems, and the operations on it.
//!
//! A path in the root folder is resolved by cap-std, from a handle of that folder. So no link leads out of the root.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, Metadata, OpenOptions, Permissions};

use crate::error::Error;
use crate::error::show::escape;

/// The root folder in the URIs that tasks see. Nothing listens at this address.
pub(super) const ROOT_URI: &str = "hdfs://localhost:9000";

/// The folder that stands in for HDFS.
pub(super) struct Root {
    pub folder: Dir,
    /// Where the folder lies on this machine.
    pub path: PathBuf,
    /// Where relative paths start, as a path in HDFS.
    pub home: PathBuf,
}

/// A file or folder, which need not exist.
#[derive(Clone)]
pub(crate) struct Place<'a> {
    /// None on this machine's file system.
    root: Option<&'a Root>,
    /// In a root, this is the absolute path in HDFS, and it has no `..`.
    path: PathBuf,
    /// The path in the form that the user gave it: relative, absolute or as a URI.
    pub shown: String,
}

impl<'a> Place<'a> {
    pub(super) fn new(root: Option<&'a Root>, path: PathBuf, shown: String) -> Self {
        Self { root, path, shown }
    }

    /// A path as the shell gives it, which is never a URI or a glob.
    pub(super) fn on_machine(path: &Path) -> Self {
        Self::new(None, path.to_owned(), path.to_string_lossy().into_owned())
    }

    pub fn child(&self, name: impl AsRef<OsStr>) -> Self {
        let name = name.as_ref();
        let text = name.to_string_lossy();
        let shown = match self.shown.as_str() {
            "." => text.into_owned(),
            shown if shown.ends_with('/') => format!("{shown}{text}"),
            shown => format!("{shown}/{text}"),
        };
        let path = if self.path == Path::new(".") { name.into() } else { self.path.join(name) };
        Self { root: self.root, path, shown }
    }

    /// The parent of `/` is `/`.
    pub fn parent(&self) -> Self {
        let path = absolute(&self.path);
        let path = path.parent().unwrap_or(&path).to_owned();
        Self { root: self.root, shown: path.display().to_string(), path }
    }

    /// The last name in the path. It is empty for `/`.
    pub fn name(&self) -> OsString {
        match self.path.file_name() {
            Some(name) => name.to_owned(),
            None => absolute(&self.path).file_name().unwrap_or_default().to_owned(),
        }
    }

    /// Whether its name is one that Hadoop's jobs pass over.
    pub fn is_hidden(&self) -> bool {
        matches!(self.name().as_encoded_bytes(), [b'_' | b'.', ..])
    }

    pub fn is_in_root(&self) -> bool {
        self.root.is_some()
    }

    pub fn uri(&self) -> String {
        let scheme = if self.is_in_root() { ROOT_URI } else { "file:" };
        format!("{scheme}{}", absolute(&self.path).display())
    }

    /// The path for a message, with control characters escaped.
    pub fn label(&self) -> String {
        escape(self.shown.as_bytes())
    }

    pub fn read_error(&self, error: io::Error) -> Error {
        Error::io(format_args!("read {}", self.label()), error)
    }

    /// The path relative to the root's handle.
    fn path_in_root(&self) -> PathBuf {
        Path::new(".").join(self.path.strip_prefix("/").unwrap_or(&self.path))
    }

    /// The path on this machine, for code that opens files by path.
    /// It is an error if the part of the path that exists leads out of the root.
    pub fn real_path(&self) -> io::Result<PathBuf> {
        let Some(root) = self.root else {
            // A file that is named `-` must not be taken for stdin.
            return Ok(if self.path == Path::new("-") { "./-".into() } else { self.path.clone() });
        };
        match self.metadata() {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Ok(absolute(&root.path.join(self.path_in_root()))),
        }
    }

    /// Follows a link.
    pub fn metadata(&self) -> io::Result<Metadata> {
        match self.root {
            Some(root) => root.folder.metadata(self.path_in_root()).map_err(explain_escape),
            None => fs::metadata(&self.path).map(Metadata::from_just_metadata),
        }
    }

    /// Does not follow a link in the last name.
    fn link_metadata(&self) -> io::Result<Metadata> {
        match self.root {
            Some(root) => root.folder.symlink_metadata(self.path_in_root()).map_err(explain_escape),
            None => fs::symlink_metadata(&self.path).map(Metadata::from_just_metadata),
        }
    }

    /// Follows a link if its target can be reached, and otherwise describes the link.
    pub fn target_or_link_metadata(&self) -> io::Result<Metadata> {
        self.metadata().or_else(|error| self.link_metadata().or(Err(error)))
    }

    pub fn is_link(&self) -> bool {
        self.link_metadata().is_ok_and(|metadata| metadata.is_symlink())
    }

    pub fn is_folder(&self) -> bool {
        self.metadata().is_ok_and(|metadata| metadata.is_dir())
    }

    pub fn open(&self, options: &OpenOptions) -> io::Result<File> {
        let file = match self.root {
            Some(root) => root.folder.open_with(self.path_in_root(), options).map_err(explain_escape)?,
            None => cap_std::fs::File::open_ambient_with(&self.path, options, ambient_authority())?,
        };
        Ok(file.into_std())
    }

    pub fn set_mode(&self, mode: u32) -> io::Result<()> {
        let permissions = fs::Permissions::from_mode(mode);
        match self.root {
            Some(root) => root
                .folder
                .set_permissions(self.path_in_root(), Permissions::from_std(permissions))
                .map_err(explain_escape),
            None => fs::set_permissions(&self.path, permissions),
        }
    }

    fn open_folder(&self) -> io::Result<Dir> {
        match self.root {
            Some(root) => root.folder.open_dir(self.path_in_root()).map_err(explain_escape),
            None => Dir::open_ambient_dir(&self.path, ambient_authority()),
        }
    }

    /// A handle of the parent folder, and the name in it. Removing or renaming that name acts on a link itself.
    pub fn folder_and_name(&self) -> io::Result<(Dir, OsString)> {
        Ok((self.parent().open_folder()?, self.name()))
    }

    /// What a folder holds, in the order of the names. Like Hadoop, this leaves out Hadoop's own checksum files.
    pub fn children(&self) -> io::Result<Vec<Self>> {
        let names = self.open_folder()?.entries()?.map(|entry| Ok(entry?.file_name()));
        let mut names = names.collect::<io::Result<Vec<_>>>()?;
        names.sort();
        let exists = |name: &[u8]| names.binary_search_by(|other| other.as_encoded_bytes().cmp(name)).is_ok();
        // HDFS would list such a name. In the root it is hidden only beside its file, as `cp -r` of an output leaves it.
        let is_checksum = |name: &OsStr| checksummed_name(name).is_some_and(|file| !self.is_in_root() || exists(file));
        Ok(names.iter().filter(|name| !is_checksum(name)).map(|name| self.child(name)).collect())
    }

    /// The name of the checksum file that Hadoop keeps beside this file on a local disk.
    pub fn checksum_name(&self) -> OsString {
        OsString::from_iter([OsStr::new("."), &self.name(), OsStr::new(".crc")])
    }

    /// Creates this folder, and any that are missing above it.
    pub fn create_folders(&self) -> io::Result<()> {
        match self.metadata() {
            Ok(metadata) if metadata.is_dir() => Ok(()),
            Ok(_) => Err(ErrorKind::NotADirectory.into()),
            Err(error) if error.kind() == ErrorKind::NotFound && !self.name().is_empty() => {
                self.parent().create_folders()?;
                let (folder, name) = self.folder_and_name()?;
                // Another process may be creating it too.
                folder.create_dir(name).or_else(|error| if self.is_folder() { Ok(()) } else { Err(error) })
            }
            Err(error) => Err(error),
        }
    }
}

/// `NAME`, if the name is `.NAME.crc`.
fn checksummed_name(name: &OsStr) -> Option<&[u8]> {
    name.as_encoded_bytes().strip_prefix(b".")?.strip_suffix(b".crc")
}

/// Whether an error means that a path names nothing.
pub(crate) fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Resolves each `..` in an absolute path as Hadoop does, without looking at links. None if one leads above `/`.
pub(super) fn normalize(path: &Path) -> Option<PathBuf> {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        if component != Component::ParentDir {
            normalized.push(component);
        } else if !normalized.pop() {
            return None;
        }
    }
    Some(normalized)
}

/// The absolute and [normalized](normalize) form of a path of this machine.
pub(super) fn absolute(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    normalize(&path).unwrap_or(path)
}

/// cap-std reports a path that escapes the root as "permission denied" with no errno. This gives it a clear message.
fn explain_escape(error: io::Error) -> io::Error {
    if error.kind() != ErrorKind::PermissionDenied || error.raw_os_error().is_some() {
        return error;
    }
    io::Error::new(error.kind(), "a link leads out of the root; name its target by a file: URI, or -put a copy")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_dots_never_lead_above_the_top() {
        assert_eq!(normalize(Path::new("/a/b/../../c/./d")), Some("/c/d".into()));
        assert_eq!(normalize(Path::new("/a/../../b")), None);
    }

    #[test]
    fn a_checksum_file_has_a_dot_in_front_and_crc_behind() {
        assert_eq!(checksummed_name(OsStr::new(".part-00000.crc")), Some(&b"part-00000"[..]));
        assert_eq!(checksummed_name(OsStr::new("sums.crc")), None);
        assert_eq!(checksummed_name(OsStr::new(".crc")), None);
    }
}

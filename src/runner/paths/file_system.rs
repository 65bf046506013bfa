//! Hadoop's default file system: this machine's own, or a root folder that stands in for HDFS.

use std::fs;
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::Dir;

use super::place::{Place, ROOT_URI, Root, absolute, normalize};
use crate::error::cause::FileFault;
use crate::error::show::{path_name, quote};
use crate::error::{Error, Result};
use crate::job::globs::{split_scheme, split_uri};
use crate::task::refusal::only_in_hadoop;

/// Turns Hadoop's URIs into [`Place`]s. The default is this machine's file system, which has no root folder.
#[derive(Default)]
pub(crate) struct FileSystem(Option<Root>);

impl FileSystem {
    pub const MACHINE: &'static Self = &Self(None);

    /// Creates the root folder if it is missing, and the user's home in it if it is empty.
    pub fn prepare(root: &Path, user: &str) -> Result<()> {
        let failed = |error| Error::io(format_args!("make the root {}", path_name(root)), error);
        fs::create_dir_all(root).map_err(failed)?;
        if root.read_dir().map_err(failed)?.next().is_none() {
            Self::under(root, user)?.place(".")?.create_folders().map_err(failed)?;
        }
        Ok(())
    }

    /// The stand-in for HDFS in the existing folder `root`. Relative paths start at `/user/USER` there.
    pub fn under(root: &Path, user: &str) -> Result<Self> {
        let failed = |error| Error::io(format_args!("open the root {}", path_name(root)), error);
        let path = root.canonicalize().map_err(failed)?;
        let folder = Dir::open_ambient_dir(&path, ambient_authority()).map_err(failed)?;
        let home = absolute(&Path::new("/user").join(user));
        Ok(Self(Some(Root { folder, path, home })))
    }

    pub fn has_root(&self) -> bool {
        self.0.is_some()
    }

    /// The value of `fs.defaultFS`.
    pub fn name(&self) -> &'static str {
        if self.has_root() { ROOT_URI } else { "file:///" }
    }

    /// The file system for a path of `-files` and the like, which is on this machine unless it has a scheme.
    pub fn or_machine(&self, uri: &str) -> &Self {
        if split_scheme(uri).0.is_some() { self } else { Self::MACHINE }
    }

    /// The place that a URI or a path names. No character is a wildcard here.
    pub fn place(&self, uri: &str) -> Result<Place<'_>> {
        if uri.is_empty() {
            return Err(Error::usage("a path is empty"));
        }
        let (_, path) = split_uri(uri);
        let (scheme, rest) = split_scheme(uri);
        let has_no_host = rest.starts_with("///") || rest == path && path.starts_with('/');
        let root = match (scheme, &self.0) {
            (None, root) => root.as_ref(),
            (Some("hdfs"), Some(root)) if rest.starts_with('/') => Some(root),
            (Some("file"), _) if has_no_host => None,
            _ => return Err(only_in_hadoop(format!("{} is not a local path", quote(uri.as_bytes())))),
        };
        let path = Path::new(path);
        let path = match root {
            Some(root) => normalize(&root.home.join(path))
                .ok_or_else(|| Error::usage(format!("{} leads above the root", quote(uri.as_bytes()))))?,
            // The system would follow a link before `..`, and so reach another file than Hadoop does.
            None if path.iter().skip_while(|name| *name == "..").any(|name| name == "..") => absolute(path),
            None => path.to_owned(),
        };
        Ok(Place::new(root, path, uri.to_owned()))
    }

    /// The path on this machine of a job's output folder, or of a file that is shipped to it.
    pub fn locate(&self, uri: &str) -> Result<PathBuf> {
        if uri == "-" {
            return Err(
                Error::usage("a job cannot use stdin or stdout, so - is no path").because(FileFault::DashAsPath)
            );
        }
        let place = self.place(uri)?;
        place.real_path().map_err(|error| Error::io(format_args!("reach {}", quote(uri.as_bytes())), error))
    }

    /// The URI that Hadoop would print for a path of this machine. Nothing in it is percent-encoded.
    pub fn uri(&self, path: &Path) -> String {
        let path = absolute(path);
        match self.0.as_ref().and_then(|root| path.strip_prefix(&root.path).ok()) {
            Some(inside) => format!("{ROOT_URI}/{}", inside.display()),
            None => format!("file:{}", path.display()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_path_or_a_file_uri_without_a_host_is_on_this_machine() {
        let uri_of = |uri| FileSystem::MACHINE.place(uri).ok().map(|place| place.uri());
        for uri in ["/a/b", "file:/a/b", "file:///a/b", "/a/link/../b"] {
            assert_eq!(uri_of(uri).as_deref(), Some("file:/a/b"), "{uri}");
        }
        for uri in ["", "file://host/a", "file:a", "hdfs:///a", "s3a://bucket/a"] {
            assert_eq!(uri_of(uri), None, "{uri}");
        }
    }
}

//! A lasting folder that only this user can write, for the files that other programs run or ship for us.
//!
//! It outlives each command, because a script's background processes may still need those files.

use std::env;
use std::fs::{self, DirBuilder, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::process::geteuid;

use crate::error::show::path_name;
use crate::error::{Error, Result};

const ONLY_OWNER: u32 = 0o700;
const GROUP_WRITES: u32 = 0o020;
const ANYONE_WRITES: u32 = 0o002;
const STICKY: u32 = 0o1000;

/// The folder, which is made if it is missing: `partcomb` in the user's cache, or else one in the temporary folder.
///
/// Its path is absolute, and needs no quoting in `PATH`, in `BASH_ENV` or in a URI.
pub(crate) fn path() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    let in_temp = format!("partcomb-{}", geteuid().as_raw());
    let preferred = [cache.map(|cache| cache.join("partcomb")), variable("TMPDIR").map(|temp| temp.join(&in_temp))];
    if let Some(folder) = preferred.into_iter().flatten().find(|folder| is_plain(folder) && claim(folder).is_ok()) {
        return Ok(folder);
    }
    let last = Path::new("/tmp").join(in_temp);
    claim(&last).map_err(|error| Error::io(format_args!("use {} (XDG_CACHE_HOME)", path_name(&last)), error))?;
    Ok(last)
}

/// Puts a file into the folder, and gives its path. No reader ever sees half of it.
///
/// `name` should depend on the contents, since two releases may share the folder.
pub(crate) fn put(name: &str, contents: &[u8]) -> Result<PathBuf> {
    let file = path()?.join(name);
    write_atomically(&file, contents, 0o644)?;
    Ok(file)
}

/// A short digest of the contents, for a file's name.
pub(crate) fn digest(contents: &[u8]) -> String {
    format!("{:x}", md5::compute(contents))[..16].to_owned()
}

/// Sixteen hex digits that no other run has.
pub(super) fn random_name() -> String {
    format!("{:016x}", RandomState::new().hash_one(std::process::id()))
}

/// Replaces a file unless it has these contents already, and makes any missing folders above it.
/// Whatever the umask is, nobody else may write to what this creates.
pub(super) fn write_atomically(file: &Path, contents: &[u8], mode: u32) -> Result<()> {
    if fs::read(file).is_ok_and(|present| present == contents) {
        return Ok(());
    }
    let write = || -> io::Result<()> {
        let folder = file.parent().unwrap_or(Path::new("."));
        DirBuilder::new().recursive(true).mode(0o755).create(folder)?;
        let mut staged = tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
        staged.write_all(contents)?;
        // The file is closed before it gets its name, because Linux does not run a file that is open for writing.
        Ok(staged.into_temp_path().persist(file)?)
    };
    write().map_err(|error| Error::io(format_args!("write {}", path_name(file)), error))
}

/// Whether a path needs no quoting in `PATH`, in `BASH_ENV` or in a URI.
pub(super) fn is_plain(folder: &Path) -> bool {
    folder.as_os_str().as_encoded_bytes().iter().all(|byte| byte.is_ascii_alphanumeric() || b"/._-+=@".contains(byte))
}

/// Makes the folder if it is missing. Fails if another user could change it, or put another in its place.
fn claim(folder: &Path) -> io::Result<()> {
    let user = geteuid().as_raw();
    let shared = || io::Error::new(io::ErrorKind::PermissionDenied, "another user may write to it");
    let above = folder.ancestors().skip(1).find_map(|above| above.metadata().ok()).ok_or_else(shared)?;
    let is_open = above.mode() & ANYONE_WRITES != 0;
    let is_safe = if is_open { above.mode() & STICKY != 0 } else { above.uid() == user };
    if !is_safe {
        return Err(shared());
    }
    DirBuilder::new().recursive(true).mode(ONLY_OWNER).create(folder)?;
    let own = folder.symlink_metadata()?;
    if !own.is_dir() || own.uid() != user || own.mode() & (GROUP_WRITES | ANYONE_WRITES) != 0 {
        return Err(shared());
    }
    Ok(rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)?)
}

//! The folder in which a job's commands run, and the files that are shipped to it.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{self, Path, PathBuf};

use super::paths::{self, FileSystem};
use crate::error::show::{path_name, quote};
use crate::error::{Error, Result};
use crate::job::property::{CACHED_FILES, COMBINER, MAPPER, REDUCER, SHIPPED_FILES};
use crate::job::settings::Settings;

pub(super) struct Shipped {
    pub path: PathBuf,
    /// In the task's folder.
    pub name: OsString,
}

pub(super) fn shipped_files(settings: &Settings, file_system: &FileSystem) -> Result<Vec<Shipped>> {
    let mut files: Vec<Shipped> = Vec::new();
    let lists = [SHIPPED_FILES, CACHED_FILES].map(|list| Some((list, settings.word(list)?)));
    for (list, entry) in lists.iter().flatten().flat_map(|(list, text)| text.split(',').map(move |one| (*list, one))) {
        let (uri, rename) = entry.split_once('#').map_or((entry, None), |(uri, name)| (uri, Some(name)));
        let path = &if list == SHIPPED_FILES { file_system.or_machine(uri) } else { file_system }.locate(uri)?;
        path.metadata().map_err(|error| Error::io(format_args!("ship {}", path_name(path)), error))?;
        let name = rename.map_or(path.file_name(), |name| Some(name.as_ref()));
        let name = name
            .filter(|&name| Path::new(name).file_name() == Some(name) && !has_colon(name.as_ref()) && !has_colon(path));
        let name = name.ok_or_else(|| {
            Error::usage(format!("Hadoop cannot ship {}; give it a plain name, with no colon", quote(entry.as_bytes())))
        })?;
        match files.iter().find(|file| file.name == name) {
            Some(first) if is_same_file(&first.path, path) => {}
            Some(_) => {
                let name = path_name(name.as_ref());
                return Err(Error::usage(format!(
                    "two shipped files would both be called {name} in a task; rename one"
                )));
            }
            None => files.push(Shipped { path: path.to_owned(), name: name.to_owned() }),
        }
    }
    Ok(files)
}

fn has_colon(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().contains(&b':'))
}

/// The starting folder, if all that is shipped is there already. Otherwise a new one in `scratch`,
/// with links to the shipped files and, unless it is to hold `only_shipped` ones, to the starting folder's.
pub(super) fn task_folder(
    settings: &Settings,
    shipped: &[Shipped],
    only_shipped: bool,
    scratch: &Path,
) -> Result<PathBuf> {
    let start = std::env::current_dir().map_err(not_set_up)?;
    let is_in_place = |file: &Shipped| is_same_file(&file.path, file.name.as_ref()) && !lacks_permission(&file.path);
    if !only_shipped && shipped.iter().all(is_in_place) {
        return Ok(start);
    }
    let mut folder = new_folder(scratch)?;
    if !only_shipped {
        // So that `../map.py` is found, the folders above are mirrored too, as far as a command may climb.
        let commands = [MAPPER, COMBINER, REDUCER].map(|role| settings.command(role).unwrap_or_default());
        let climbed: Vec<_> = start.ancestors().take(commands.concat().matches("..").count()).collect();
        for (above, name) in climbed.iter().rev().filter_map(|path| path.parent().zip(path.file_name())) {
            link_children(above, &folder, |child| child == name)?;
            folder.push(name);
            fs::create_dir(&folder).map_err(not_set_up)?;
        }
        link_children(&start, &folder, |child| shipped.iter().any(|file| file.name == child))?;
    }
    for Shipped { path, name } in shipped {
        let placed = match lacks_permission(path) {
            true => fs::copy(path, folder.join(name)).and_then(|_| make_executable(&folder.join(name))),
            false => symlink(start.join(path), folder.join(name)),
        };
        placed.map_err(not_set_up)?;
    }
    Ok(folder)
}

fn link_children(original: &Path, mirror: &Path, is_taken: impl Fn(&OsStr) -> bool) -> Result<()> {
    for child in paths::children(original)? {
        if let Some(name) = child.file_name().filter(|name| !is_taken(name)) {
            symlink(&child, mirror.join(name)).map_err(not_set_up)?;
        }
    }
    Ok(())
}

fn not_set_up(error: io::Error) -> Error {
    Error::io("set up the tasks' folder", error)
}

pub(super) fn new_folder(scratch: &Path) -> Result<PathBuf> {
    let folder = tempfile::tempdir_in(scratch).and_then(|folder| path::absolute(folder.keep()));
    folder.map_err(|error| Error::io("make a folder for the tasks", error))
}

/// Hadoop looks in the task's folder, where it makes the program executable, and then on the `PATH`.
pub(super) fn find_program(folder: &Path, name: &str) -> io::Result<PathBuf> {
    let own = folder.join(name);
    if own.is_file() && Path::new(name).is_relative() && !is_executable(&own) {
        make_executable(&own)?;
    }
    let search = std::env::var_os("PATH").unwrap_or_default();
    let mut places = [own].into_iter().chain(std::env::split_paths(&search).map(|place| folder.join(place).join(name)));
    let missing = || io::Error::new(io::ErrorKind::NotFound, "it is neither in the task's folder nor on the PATH");
    places.find(|place| place.is_file()).ok_or_else(missing)
}

fn is_same_file(left: &Path, right: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()));
    identity(left).is_some_and(|left| Some(left) == identity(right))
}

/// Whether this is a program that only shipping, which makes every file executable, lets run.
fn lacks_permission(path: &Path) -> bool {
    let mut start = [0; 2];
    path.is_file()
        && !is_executable(path)
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(&start, b"#!" | b"\x7fE")
}

fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.mode() & 0o111 != 0)
}

fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(path.metadata()?.mode() | 0o111))
}

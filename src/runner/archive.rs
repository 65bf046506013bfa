//! Unpacks the archives that are shipped to a job.
//!
//! Every entry is made through a handle of the archive's folder, so the system itself keeps it inside,
//! whatever its name and whatever links came before it.

use std::fs::{self, File, Permissions};
use std::io::{self, BufReader, ErrorKind, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use flate2::bufread::MultiGzDecoder;

use crate::error::Error;
use crate::error::Result;
use crate::error::show::{grouped, path_name};
use crate::job::property::ARCHIVE_LIMIT;
use crate::job::settings::Settings;

/// Added to each entry's size, since even an empty file takes room on disk.
const ENTRY_SIZE: u64 = 4096;

#[derive(Clone, Copy)]
pub(super) enum Packing {
    Zip,
    Tar,
    GzippedTar,
}

impl Packing {
    /// Hadoop goes by the name, and ships an archive of any other kind as it is.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.as_os_str().as_encoded_bytes().to_ascii_lowercase();
        let endings = [
            (".zip", Self::Zip),
            (".jar", Self::Zip),
            (".tar", Self::Tar),
            (".tar.gz", Self::GzippedTar),
            (".tgz", Self::GzippedTar),
        ];
        endings.into_iter().find(|(ending, _)| name.ends_with(ending.as_bytes())).map(|(_, packing)| packing)
    }
}

/// How many bytes a job's archives may still unpack to, all together.
pub(super) struct Allowance {
    megabytes: u64,
    left: u64,
}

impl Allowance {
    pub fn new(settings: &Settings) -> Result<Self> {
        let megabytes = settings.number_or_default(ARCHIVE_LIMIT)?;
        Ok(Self { megabytes, left: megabytes.saturating_mul(1 << 20) })
    }

    /// Unpacks an archive into `target`, which must not exist yet.
    pub fn unpack(&mut self, archive: &Path, packing: Packing, target: &Path) -> Result<()> {
        let mut unpack = || {
            let file = BufReader::new(File::open(archive)?);
            fs::create_dir(target)?;
            let folder = Dir::open_ambient_dir(target, ambient_authority())?;
            match packing {
                Packing::Zip => self.unzip(file, &folder),
                Packing::Tar => self.untar(file, &folder),
                Packing::GzippedTar => self.untar(MultiGzDecoder::new(file), &folder),
            }
        };
        unpack().map_err(|error| match error.raw_os_error() {
            Some(_) => Error::io(format_args!("unpack {}", path_name(archive)), error),
            None => Error::data(format!("cannot unpack {}: {error}", path_name(archive))),
        })
    }

    fn unzip(&mut self, file: BufReader<File>, folder: &Dir) -> io::Result<()> {
        let mut archive = zip::ZipArchive::new(file)?;
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index)?;
            let name = PathBuf::from(&*entry.name()?);
            let size = entry.size();
            self.add_entry(folder, &name, size, |name| match entry.is_dir() {
                true => folder.create_dir_all(name),
                false => write(folder, name, &mut entry, size).map(drop),
            })?;
        }
        Ok(())
    }

    fn untar(&mut self, file: impl Read, folder: &Dir) -> io::Result<()> {
        let mut archive = tar::Archive::new(file);
        for entry in archive.entries()? {
            let mut entry = entry?;
            let name = entry.path()?.into_owned();
            let size = entry.size();
            let kind = entry.header().entry_type();
            let target = entry.link_name()?.unwrap_or_default().into_owned();
            // Python trusts a compiled module only if its source has kept its time.
            let modified = SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(entry.header().mtime().unwrap_or(0)));
            // tar stores a file that was named twice as a hard link to itself, which must not replace the file.
            if kind == tar::EntryType::Link && relative(&target) == relative(&name) {
                continue;
            }
            self.add_entry(folder, &name, size, |name| match kind {
                tar::EntryType::Directory => folder.create_dir_all(name),
                // A virtual environment has links to the machine's own programs. Nothing is written through one.
                tar::EntryType::Symlink => folder.symlink_contents(&target, name),
                tar::EntryType::Link => folder.hard_link(&target, folder, name),
                tar::EntryType::Regular | tar::EntryType::Continuous | tar::EntryType::GNUSparse => {
                    let file = write(folder, name, &mut entry, size)?;
                    modified.map_or(Ok(()), |time| file.set_modified(time))
                }
                _ => Ok(()),
            })?;
        }
        // gzip's checksum comes after tar's last entry, and is checked only if it is read.
        io::copy(&mut archive.into_inner().take(self.left), &mut io::sink()).map(drop)
    }

    /// Counts an entry against the limit, creates the folders above it, and calls `make` with its relative path.
    fn add_entry(
        &mut self,
        folder: &Dir,
        name: &Path,
        size: u64,
        make: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<()> {
        self.left = self.left.checked_sub(size.saturating_add(ENTRY_SIZE)).ok_or_else(|| {
            let limit = grouped(self.megabytes);
            io::Error::other(format!(
                "the job's archives hold more than {limit} MB; allow more with -D {ARCHIVE_LIMIT}=N"
            ))
        })?;
        let inside = relative(name);
        let Some(parent) = inside.parent() else { return Ok(()) };
        // A later entry replaces an earlier one.
        let _ = folder.remove_file(&inside);
        let parent = Path::new(".").join(parent);
        let made = folder.open_dir(&parent).map(drop).or_else(|error| match error.kind() {
            ErrorKind::NotFound => folder.create_dir_all(&parent),
            _ => Err(error),
        });
        made.and_then(|()| make(&inside)).map_err(|error| match (error.kind(), error.raw_os_error()) {
            (ErrorKind::PermissionDenied, None) => io::Error::other(format!(
                "its entry {} leads out of its folder; pack it again without",
                path_name(name)
            )),
            _ => error,
        })
    }
}

/// An entry's path from the archive's folder. As in tar, an absolute name starts in that folder too.
fn relative(name: &Path) -> PathBuf {
    name.components().filter(|part| !matches!(part, Component::RootDir | Component::CurDir)).collect()
}

/// Hadoop makes every file executable, and none writable.
fn write(folder: &Dir, name: &Path, contents: &mut impl Read, size: u64) -> io::Result<File> {
    let mut file = folder.create(name)?.into_std();
    if io::copy(&mut contents.take(size.saturating_add(1)), &mut file)? != size {
        return Err(io::Error::other(format!("its entry {} is not as long as it says", path_name(name))));
    }
    file.set_permissions(Permissions::from_mode(0o555))?;
    Ok(file)
}

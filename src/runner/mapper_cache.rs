//! Saves streams to files: a failed command's stdin, and what mappers print, for `--check` to use again.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// A new file that leaves half of its disk's free space to others.
pub(super) struct LimitedFile {
    file: File,
    room: u64,
}

impl LimitedFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        let file = File::create(path)?;
        let room = rustix::fs::fstatvfs(&file).map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize) / 2);
        Ok(Self { file, room })
    }
}

impl Write for LimitedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let too_large = || io::Error::other("they would take more than half of the temporary folder's free space");
        self.room = self.room.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
        self.file.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A folder with a file for the stdout of each map's mapper. A map whose file is missing runs its mapper again.
pub(super) struct MapperCache {
    pub folder: PathBuf,
}

/// What a run does with a [`MapperCache`].
#[derive(Clone, Copy)]
pub(super) enum CacheUse<'a> {
    None,
    Fills(&'a MapperCache),
    Reads(&'a MapperCache),
}

impl MapperCache {
    /// The cache leaves this much of the disk free, for the shuffle.
    const RESERVE: u64 = 1 << 30;

    pub fn open(&self, map: usize) -> Option<File> {
        File::open(self.path(map)).ok()
    }

    /// Gives a reader of `stdout` that saves all that it reads. If saving fails, the map is simply not cached.
    pub fn save<R: Read>(&self, map: usize, stdout: R) -> Saving<R> {
        let path = self.path(map);
        let file = LimitedFile::create(&path).ok().filter(|file| file.room >= Self::RESERVE);
        Saving { stdout, path, file }
    }

    fn path(&self, map: usize) -> PathBuf {
        self.folder.join(map.to_string())
    }
}

pub(super) struct Saving<R> {
    stdout: R,
    path: PathBuf,
    file: Option<LimitedFile>,
}

impl<R: Read> Read for Saving<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stdout.read(buffer)?;
        self.file.take_if(|file| file.write_all(&buffer[..count]).is_err());
        Ok(count)
    }
}

impl<R> Drop for Saving<R> {
    fn drop(&mut self) {
        if self.file.is_none() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

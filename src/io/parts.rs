//! Writes a folder of part files, which appears whole or not at all.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::process::{Resource, getrlimit};
use tempfile::TempDir;

use crate::error::show::{grouped, path_name};
use crate::error::{Error, Result};

/// As many as five digits can name.
pub(crate) const MAX_PARTS: u32 = 100_000;
/// For all the parts' buffers together.
const BUFFERS: usize = 8 << 20;
const LARGEST_BUFFER: usize = 128 << 10;

pub(crate) struct PartFiles {
    target: PathBuf,
    /// A hidden folder beside the target, which is removed if this is dropped.
    staging: TempDir,
    parts: Vec<Part>,
    buffer_size: usize,
    /// The parts below this stay open; the others are opened for each write.
    open_limit: usize,
}

#[derive(Default)]
struct Part {
    buffer: Vec<u8>,
    file: Option<File>,
}

impl PartFiles {
    pub fn create(target: &Path, parts: u32) -> Result<Self> {
        if parts > MAX_PARTS {
            return Err(Error::usage(format!(
                "split writes at most {} part files; lower -n",
                grouped(MAX_PARTS.into())
            )));
        }
        if target.symlink_metadata().is_ok() {
            return Err(Error::usage(format!(
                "{} already exists; remove it or name another folder",
                path_name(target)
            )));
        }
        let (Some(parent), Some(name)) = (target.parent(), target.file_name()) else {
            return Err(Error::usage(format!("{} cannot name a new folder", path_name(target))));
        };
        let mut prefix = OsString::from(".");
        prefix.extend([name, ".partial-".as_ref()]);
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix).permissions(Permissions::from_mode(0o777));
        let staging = fs::create_dir_all(parent).and_then(|()| builder.tempdir_in(parent));
        let descriptors = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
        Ok(Self {
            target: target.to_owned(),
            staging: staging.map_err(|error| Error::io(format_args!("create {}", path_name(target)), error))?,
            parts: (0..parts).map(|_| Part::default()).collect(),
            buffer_size: (BUFFERS / parts as usize).clamp(256, LARGEST_BUFFER),
            open_limit: (descriptors / 2).saturating_sub(8).min(1024) as usize,
        })
    }

    pub fn staging_path(&self) -> &Path {
        self.staging.path()
    }

    pub fn len(&self) -> usize {
        self.parts.len()
    }

    pub fn write(&mut self, part: usize, bytes: &[u8]) -> Result<()> {
        let buffer = &mut self.parts[part].buffer;
        if buffer.len() + bytes.len() > self.buffer_size {
            return self.flush(part, bytes);
        }
        buffer.reserve_exact(self.buffer_size - buffer.len());
        buffer.extend_from_slice(bytes);
        Ok(())
    }

    /// Writes out the buffer, and then takes `next`. The file exists afterwards.
    fn flush(&mut self, index: usize, next: &[u8]) -> Result<()> {
        let name = || format!("part-{index:05}");
        let Part { buffer, file } = &mut self.parts[index];
        let (now, later) = if next.len() > self.buffer_size { (next, &[][..]) } else { (&[][..], next) };
        let open = || File::options().append(true).create(true).open(self.staging.path().join(name()));
        let written = file.take().map_or_else(open, Ok).and_then(|mut open| {
            open.write_all(buffer)?;
            open.write_all(now)?;
            *file = (index < self.open_limit).then_some(open);
            Ok(())
        });
        buffer.clear();
        buffer.extend_from_slice(later);
        written.map_err(|error| Error::io(format_args!("write {}", path_name(&self.target.join(name()))), error))
    }

    /// Gives the folder its name. `_SUCCESS` comes last, so that what a kill leaves has none.
    pub fn publish(mut self) -> Result<()> {
        (0..self.len()).try_for_each(|part| self.flush(part, &[]))?;
        self.parts.clear();
        File::create(self.staging.path().join("_SUCCESS"))
            .and_then(|_| rename_if_absent(self.staging.path(), &self.target))
            .map_err(|error| Error::io(format_args!("create {}", path_name(&self.target)), error))?;
        self.staging.disable_cleanup(true);
        Ok(())
    }
}

fn rename_if_absent(from: &Path, to: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    use rustix::io::Errno;
    match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
        // NFS and old kernels lack the flag. A plain rename replaces at most an empty folder.
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => fs::rename(from, to),
        result => Ok(result?),
    }
}

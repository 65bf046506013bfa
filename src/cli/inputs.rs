//! Opens files and stdin.

use std::fs::{self, File, Metadata};
use std::io::{self, IsTerminal, Read, Seek, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::Ordering;

use rustix::fs::OFlags;

use super::console::Console;
use super::context::Context;
use super::decoding::Stored;
use super::process::Stream;
use crate::error::show::path_name;
use crate::error::{Error, Result};
use crate::format::{Input, ReadPlan};
use crate::io::{Cancellation, Codec, Reader, WholeFile, is_parquet, read_error};
use crate::runner::paths::files_under;

const STDIN: &str = "-";

/// How far an input is decoded.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum ReadAs {
    /// Decompressed, checked to be text, and without a byte-order mark.
    Text,
    /// As text, and a Parquet file too, whose rows become lines.
    Rows,
    /// A job wrote it, so what looks like a byte-order mark belongs to the first key.
    Part,
    Raw,
}

/// An input that is known to exist.
pub(super) struct InputFile {
    pub path: PathBuf,
    pub name: String,
    /// None unless it is a regular file.
    pub size: Option<u64>,
    /// The device and inode, which tell whether two names are one file.
    identity: (u64, u64),
    pub read_as: ReadAs,
    /// Whether a second pass will follow, for which a stream must be copied to `spool` as it is read.
    pub is_read_again: bool,
    spool: OnceLock<File>,
}

impl InputFile {
    /// Checks them all before any is read, so that a mistyped name costs no time and no output.
    /// A folder stands for the files in it and below it.
    pub fn check_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let stdin = [PathBuf::from(STDIN)];
        let output = metadata_of(io::stdout()).ok().filter(Metadata::is_file);
        let mut files = Vec::new();
        for path in if paths.is_empty() { &stdin } else { paths } {
            let inside = if *path != *STDIN && path.is_dir() { files_under(path)? } else { vec![path.clone()] };
            inside.iter().try_for_each(|path| Self::check(path, output.as_ref()).map(|file| files.push(file)))?;
        }
        Ok(files)
    }

    /// For a table or split points, which are read before the data.
    pub fn check_side_file(path: &Path, context: &Context) -> Result<Self> {
        let file = Self::check(path, None)?;
        context.side_file.get_or_init(|| file.identity);
        Ok(file)
    }

    fn check(path: &Path, output: Option<&Metadata>) -> Result<Self> {
        let is_stdin = path == STDIN;
        let name = if is_stdin { "stdin".to_owned() } else { path_name(path) };
        let metadata = if is_stdin { metadata_of(io::stdin()) } else { fs::metadata(path) };
        let metadata = metadata.map_err(|error| read_error(&name, error))?;
        if metadata.is_dir() {
            return Err(read_error(&name, io::Error::new(io::ErrorKind::IsADirectory, "it is a folder; name a file")));
        }
        let identity = (metadata.dev(), metadata.ino());
        if output.is_some_and(|output| (output.dev(), output.ino()) == identity) {
            return Err(Error::usage(format!("{name} is also the output; write to another file")));
        }
        Ok(Self {
            path: path.to_owned(),
            name,
            size: metadata.is_file().then_some(metadata.len()),
            identity,
            read_as: ReadAs::Text,
            is_read_again: false,
            spool: OnceLock::new(),
        })
    }

    pub fn is_stdin(&self) -> bool {
        *self.path == *STDIN
    }

    pub fn can_be_read_again(&self) -> bool {
        self.size.is_some() && !self.is_stdin()
    }

    /// Whether `path` leads to this same file.
    pub fn is_at(&self, path: &Path) -> bool {
        fs::metadata(path).is_ok_and(|metadata| metadata.is_file() && (metadata.dev(), metadata.ino()) == self.identity)
    }

    /// Whether it is a Parquet file whose rows will be read. A failure to read it is reported later, when it is opened.
    pub fn has_parquet_rows(&self) -> bool {
        let mut start = [0; 8];
        self.read_as == ReadAs::Rows
            && self.size.is_some()
            && self.open_file().and_then(|file| file.read_exact_at(&mut start, 0)).is_ok()
            && is_parquet(&start)
    }

    /// Whether both are one pipe, so that reading one leaves nothing for the other.
    pub fn is_same_stream(&self, other: &Self) -> bool {
        self.identity == other.identity
            && !self.can_be_read_again()
            && !other.can_be_read_again()
            && self.path != *"/dev/null"
    }

    /// Refuses a pipe from which the partitioner's file has already been read.
    pub fn check_is_unread(&self, context: &Context) -> Result<()> {
        if self.can_be_read_again() || context.side_file.get() != Some(&self.identity) {
            return Ok(());
        }
        let name = &self.name;
        Err(Error::usage(format!("{name} cannot hold both the partitioner's file and the data; name a file for one")))
    }

    pub fn input<'a>(&'a self, context: &'a Context, read_as: ReadAs) -> Input<'a> {
        self.compressed_input(context, read_as, None)
    }

    /// As [`Self::input`]. If `codec` is given, it overrides the file's extension.
    pub fn compressed_input<'a>(&'a self, context: &'a Context, read_as: ReadAs, codec: Option<Codec>) -> Input<'a> {
        let open = move |plan: &ReadPlan, cancellation: &Cancellation| {
            let content = self.open(&context.console, cancellation).and_then(|reader| {
                let stored =
                    Stored { reader, path: &self.path, name: &self.name, codec, reads_rows: read_as == ReadAs::Rows };
                if read_as == ReadAs::Raw {
                    stored.raw(plan.options())
                } else {
                    stored.decoded(plan, &context.console, || self.size.map(|_| self.open_file()))
                }
            });
            content.map_err(|error| read_error(&self.name, error))
        };
        Input {
            name: self.name.clone(),
            // Stdin may be named twice, and then both share one position in the file.
            size: self.size.filter(|_| !self.is_stdin()),
            is_compressed: codec.is_some() || read_as != ReadAs::Raw && Codec::of_path(&self.path).is_some(),
            is_named_csv: matches!(read_as, ReadAs::Text | ReadAs::Rows) && is_named_csv(&self.path),
            raw: matches!(read_as, ReadAs::Part | ReadAs::Raw),
            open: Box::new(open),
        }
    }

    fn open<'a>(&'a self, console: &'a Console, cancellation: &Cancellation) -> io::Result<Reader<'a>> {
        let stored: Reader = match self.spool.get() {
            Some(mut spool) => spool.rewind().map(|()| Box::new(spool))?,
            None if self.is_read_again && !self.can_be_read_again() => {
                let spool = tempfile::tempfile().map_err(spool_failure)?;
                let mut spool = self.spool.get_or_init(|| spool);
                Box::new(Tee(self.open_first(console, cancellation)?, move |bytes: &[u8]| {
                    spool.write_all(bytes).map_err(spool_failure)
                }))
            }
            None => self.open_first(console, cancellation)?,
        };
        Ok(Box::new(Tee(stored, |bytes: &[u8]| {
            console.bytes_read.fetch_add(bytes.len() as u64, Ordering::Relaxed);
            Ok(())
        })))
    }

    fn open_file(&self) -> io::Result<File> {
        if self.is_stdin() {
            return Ok(io::stdin().as_fd().try_clone_to_owned()?.into());
        }
        // Opening a named pipe waits for its writer, and nothing can cancel that. Linux lets `Stream` wait instead.
        let flags = if cfg!(target_os = "linux") && self.size.is_none() { OFlags::NONBLOCK } else { OFlags::empty() };
        File::options().read(true).custom_flags(flags.bits() as i32).open(&self.path)
    }

    fn open_first(&self, console: &Console, cancellation: &Cancellation) -> io::Result<Reader<'static>> {
        let file = self.open_file()?;
        if let Some(size) = self.size {
            return Ok(Box::new(WholeFile { file, size }));
        }
        if file.is_terminal() {
            console.say("reading lines from the terminal; end them with Ctrl-D, or name a file");
        }
        Ok(cancellation.watch(Stream::new(file)))
    }
}

pub(super) fn is_named_csv(path: &Path) -> bool {
    let stored = if Codec::of_path(path).is_some() { path.with_extension("") } else { path.to_owned() };
    stored.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"))
}

fn metadata_of(stream: impl AsFd) -> io::Result<Metadata> {
    File::from(stream.as_fd().try_clone_to_owned()?).metadata()
}

fn spool_failure(error: io::Error) -> io::Error {
    io::Error::other(format!("no copy can be kept for a second pass (TMPDIR names the folder): {error}"))
}

/// A reader that also passes all that it reads to a function.
struct Tee<'a, F>(Reader<'a>, F);

impl<F: FnMut(&[u8]) -> io::Result<()>> Read for Tee<'_, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        (self.1)(&buffer[..count]).map(|()| count)
    }
}

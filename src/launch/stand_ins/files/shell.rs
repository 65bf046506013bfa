//! What all the verbs of `hadoop fs` share: expanding operands, printing, and reporting failures in Hadoop's words.

use std::io::{self, BufWriter, ErrorKind, Write};

use super::syntax::Call;
use crate::error::cause::{Cause, FileFault};
use crate::error::show::escape;
use crate::error::{Error, Result};
use crate::runner::paths::{BrokenLinks, Entry, FileSystem, Place, Walk, is_missing, literal_path};

// Clients such as mrjob and Luigi look for these words in stderr.
pub(super) const MISSING: &str = "No such file or directory";
pub(super) const EXISTS: &str = "File exists";
pub(super) const IS_FOLDER: &str = "Is a directory";
pub(super) const IS_NO_FOLDER: &str = "Is not a directory";

/// The walk of the verbs that show names or change attributes, and read no data.
pub(super) const NAMES: Walk = Walk { broken_links: BrokenLinks::List, ..Walk::EVERYTHING };

/// The state of one command while it runs.
pub(super) struct Shell<'a> {
    pub file_system: &'a FileSystem,
    /// The verb as it was typed, without its hyphen.
    name: &'a str,
    pub options: Vec<(&'a str, &'a str)>,
    pub operands: &'a [String],
    pub out: BufWriter<&'a mut dyn Write>,
    complain: &'a dyn Fn(&str),
    pub has_failed: bool,
    /// What is wrong with an argument that only the verb itself can judge.
    pub wrong_call: Option<String>,
}

impl<'a> Shell<'a> {
    pub fn new(
        file_system: &'a FileSystem,
        name: &'a str,
        Call { options, operands }: Call<'a>,
        out: &'a mut dyn Write,
        complain: &'a dyn Fn(&str),
    ) -> Self {
        let out = BufWriter::with_capacity(128 << 10, out);
        Self { file_system, name, options, operands, out, complain, has_failed: false, wrong_call: None }
    }

    /// Runs a verb to its end. The only error that it returns is a failure to write the output.
    pub fn run(&mut self, verb: fn(&mut Shell) -> Result<()>) -> Result<()> {
        if let Err(error) = verb(self) {
            self.report(error)?;
        }
        self.out.flush().map_err(Error::output)
    }

    pub fn has(&self, option: &str) -> bool {
        self.value(option).is_some()
    }

    pub fn value(&self, option: &str) -> Option<&'a str> {
        self.options.iter().rfind(|(name, _)| *name == option).map(|(_, value)| *value)
    }

    /// Takes away the first operand, for a verb whose first operand is no path.
    pub fn take_operand(&mut self) -> &'a str {
        self.operands.split_off_first().map_or("", String::as_str)
    }

    /// Makes the command end with its usage line, and with the status of a wrong call.
    pub fn reject(&mut self, problem: &str, argument: &str) -> Result<()> {
        self.wrong_call = Some(format!("{problem}: '{}'", escape(argument.as_bytes())));
        Ok(())
    }

    /// Does `work`, and reports its failure so that the command can go on.
    ///
    /// A broken pipe ends the command. So does a loop of links, which the command could meet by countless paths.
    pub fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        match work(self) {
            Err(error) if !error.is_due_to(FileFault::LinkLoop) => self.report(error),
            done => done,
        }
    }

    fn report(&mut self, error: Error) -> Result<()> {
        if error.is_broken_pipe() {
            return Err(error);
        }
        self.has_failed = true;
        self.out.flush().map_err(Error::output)?;
        // The remedies of the other causes are about jobs.
        let is_about_file = matches!(error.cause(), Some(Cause::File(_)));
        let message = if is_about_file { error.with_remedy() } else { error.to_string() };
        (self.complain)(&format!("{}: {message}", self.name));
        Ok(())
    }

    pub fn print(&mut self, line: &str) -> Result<()> {
        writeln!(self.out, "{line}").map_err(Error::output)
    }

    /// What a glob matches. A path without wildcards gives one operand, even if nothing is there.
    pub fn expand(&self, glob: &str) -> Result<Vec<Operand<'a>>> {
        let mut places = self.file_system.matches(glob)?;
        if let Some(path) = literal_path(glob).filter(|_| places.is_empty()) {
            places.push(self.file_system.place(&path)?);
        }
        places.into_iter().map(Operand::new).collect()
    }

    /// Expands all the globs before anything is changed. One that matches nothing is a failure, except to `-rm -f`.
    pub fn expand_all(&mut self, globs: &[String]) -> Result<Vec<Operand<'a>>> {
        let may_match_nothing = self.name.starts_with("rm") && self.has("f");
        let mut operands = Vec::new();
        for glob in globs {
            self.attempt(|shell| {
                let found = shell.expand(glob)?;
                if found.is_empty() && !may_match_nothing {
                    return Err(path_error(glob, MISSING));
                }
                operands.extend(found);
                Ok(())
            })?;
        }
        Ok(operands)
    }

    /// Attempts `work` on each expanded operand, or on the working folder if there is no operand.
    pub fn for_each_operand(&mut self, mut work: impl FnMut(&mut Self, &Operand<'a>) -> Result<()>) -> Result<()> {
        let working_folder = [".".to_owned()];
        let operands = self.expand_all(if self.operands.is_empty() { &working_folder } else { self.operands })?;
        operands.iter().try_for_each(|operand| self.attempt(|shell| work(shell, operand)))
    }

    /// Attempts `work` on `top`, and then on all that is below it, in the order in which HDFS lists them.
    pub fn for_each_below(
        &mut self,
        top: &Entry<'a>,
        work: &mut dyn FnMut(&mut Self, &Entry<'a>) -> Result<()>,
    ) -> Result<()> {
        self.attempt(|shell| {
            work(shell, top)?;
            if top.is_folder() {
                for child in in_hdfs_order(NAMES.children(top)?) {
                    shell.for_each_below(&child, work)?;
                }
            }
            Ok(())
        })
    }
}

/// A path that a command was given, and what was there when the command first looked.
pub(super) struct Operand<'a> {
    pub place: Place<'a>,
    /// A broken link counts as a file here, so that it can be listed, moved and removed.
    entry: Option<Entry<'a>>,
}

impl<'a> Operand<'a> {
    pub fn new(place: Place<'a>) -> Result<Self> {
        let entry = match place.target_or_link_metadata() {
            Ok(metadata) => Some(Entry::with_metadata(place.clone(), metadata)),
            Err(error) if is_missing(&error) => None,
            Err(error) => return Err(io_error(&place, error)),
        };
        Ok(Self { place, entry })
    }

    pub fn exists(&self) -> bool {
        self.entry.is_some()
    }

    pub fn is_folder(&self) -> bool {
        self.entry.as_ref().is_some_and(Entry::is_folder)
    }

    /// What is there, or Hadoop's error if nothing is.
    pub fn existing(&self) -> Result<&Entry<'a>> {
        self.entry.as_ref().ok_or_else(|| self.error(MISSING))
    }

    /// As [`Self::existing`], for a verb that reads or measures the data. A broken link is an error.
    pub fn readable(&self) -> Result<Entry<'a>> {
        let entry = self.existing()?;
        if entry.metadata.is_symlink() { Entry::top(self.place.clone()) } else { Ok(entry.clone()) }
    }

    /// Refuses a new path whose folder is missing. A path that ends in a slash is itself that folder.
    pub fn check_parent_exists(&self) -> Result<()> {
        let has_parent = !self.place.shown.ends_with('/') && Operand::new(self.place.parent())?.exists();
        if has_parent { Ok(()) } else { Err(self.error(MISSING)) }
    }

    pub fn error(&self, problem: &str) -> Error {
        path_error(&self.place.shown, problem)
    }

    pub fn io_error(&self, error: io::Error) -> Error {
        io_error(&self.place, error)
    }
}

/// The size that Hadoop reports, which is 0 for a folder of HDFS.
pub(super) fn size_of(entry: &Entry) -> u64 {
    if entry.is_folder() && entry.place.is_in_root() { 0 } else { entry.metadata.len() }
}

/// HDFS compares the bytes of names as signed numbers. That order shows wherever Hadoop's client does not sort.
pub(super) fn in_hdfs_order(mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.sort_by_cached_key(|entry| {
        Vec::from_iter(entry.place.name().as_encoded_bytes().iter().map(|byte| byte.cast_signed()))
    });
    entries
}

/// An error in Hadoop's form: `` `PATH': PROBLEM``.
pub(super) fn path_error(path: &str, problem: &str) -> Error {
    Error::data(format!("`{}': {problem}", escape(path.as_bytes())))
}

/// An error of the system, in Hadoop's words where it has some.
pub(super) fn io_error(place: &Place, error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::BrokenPipe => Error::output(error),
        ErrorKind::NotFound => path_error(&place.shown, MISSING),
        ErrorKind::AlreadyExists => path_error(&place.shown, EXISTS),
        ErrorKind::NotADirectory => path_error(&place.shown, IS_NO_FOLDER),
        _ => path_error(&place.shown, &error.to_string()),
    }
}

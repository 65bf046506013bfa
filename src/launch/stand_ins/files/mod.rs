//! `hadoop fs`, as it acts on HDFS. A command goes on after a path that fails, and then exits with 1.

mod changing;
mod copying;
mod listing;
mod reading;

use std::io::{self, BufWriter, ErrorKind, Write};
use std::ops::RangeInclusive;

use cap_std::fs::Metadata;

use super::{WRONG_CALL, adopt};
use crate::error::show::escape;
use crate::error::{Error, Result};
use crate::job::arguments::Arguments;
use crate::launch::submission::Submission;
use crate::runner::paths::{FileSystem, Place, has_wildcard, is_missing};

// Clients match these words.
const MISSING: &str = "No such file or directory";
const EXISTS: &str = "File exists";
const IS_FOLDER: &str = "Is a directory";
const IS_NO_FOLDER: &str = "Is not a directory";

const MANY: usize = usize::MAX;

struct Verb {
    name: &'static str,
    /// Each without its hyphen. One that takes a value ends in `=`.
    options: &'static str,
    operands: &'static str,
    count: RangeInclusive<usize>,
    run: fn(&mut Shell) -> Result<()>,
}

const fn verb(
    name: &'static str,
    options: &'static str,
    operands: &'static str,
    count: RangeInclusive<usize>,
    run: fn(&mut Shell) -> Result<()>,
) -> Verb {
    Verb { name, options, operands, count, run }
}

const VERBS: &[Verb] = &[
    verb("appendToFile", "", "<localsrc> ... <dst>", 2..=MANY, copying::append),
    verb("cat", "ignoreCrc", "<src> ...", 1..=MANY, reading::cat),
    verb("checksum", "", "<src> ...", 1..=MANY, reading::checksum),
    verb("count", "h", "[<path> ...]", 0..=MANY, listing::count),
    verb("cp", "f p d t= q=", "<src> ... <dst>", 2..=MANY, copying::copy),
    verb("du", "s h", "[<path> ...]", 0..=MANY, listing::disk_usage),
    // HDFS has no trash unless it is set up.
    verb("expunge", "immediate", "", 0..=0, |_| Ok(())),
    verb("get", "f p crc ignoreCrc t= q=", "<src> ... [<localdst>]", 1..=MANY, copying::get),
    verb("getmerge", "nl skip-empty-file", "<src> ... <localdst>", 2..=MANY, copying::merge),
    verb("head", "", "<file>", 1..=1, reading::head),
    verb("ls", "C d h R t S r", "[<path> ...]", 0..=MANY, listing::list),
    verb("mkdir", "p", "<path> ...", 1..=MANY, changing::make_folders),
    verb("mv", "", "<src> ... <dst>", 2..=MANY, copying::rename),
    verb("put", "f p l d t= q=", "<localsrc> ... [<dst>]", 1..=MANY, copying::put),
    verb("rm", "f r R skipTrash safely", "<src> ...", 1..=MANY, changing::remove),
    verb("rmdir", "-ignore-fail-on-non-empty", "<dir> ...", 1..=MANY, changing::remove_folders),
    verb("stat", "", "[format] <path> ...", 1..=MANY, listing::stat),
    verb("tail", "", "<file>", 1..=1, reading::tail),
    verb("test", "d e f s z", "<path>", 1..=1, listing::test),
    verb("text", "ignoreCrc", "<src> ...", 1..=MANY, reading::text),
    verb("touchz", "", "<path> ...", 1..=MANY, changing::touch),
];

/// Each other name with its verb, and the option that it implies.
const ALIASES: [(&str, &str, Option<&str>); 5] = [
    ("copyFromLocal", "put", None),
    ("copyToLocal", "get", None),
    ("dus", "du", Some("s")),
    ("lsr", "ls", Some("R")),
    ("rmr", "rm", Some("r")),
];

impl Verb {
    fn usage(&self) -> String {
        let options = self.options.split_whitespace().map(|option| format!("[-{}] ", option.replace('=', " <n>")));
        format!("hadoop fs -{} {}{}", self.name, options.collect::<String>(), self.operands).trim_end().to_owned()
    }

    /// The options, and the operands that follow them.
    fn parse<'w>(&self, mut words: &'w [String]) -> Result<(Vec<&'w str>, &'w [String]), String> {
        let mut options = Vec::new();
        while let [word, rest @ ..] = words
            && let Some(name) = word.strip_prefix('-').filter(|name| !name.is_empty())
        {
            words = rest;
            match self.options.split(' ').find(|own| own.trim_end_matches('=') == name) {
                _ if name == "-" => break,
                Some(own) if own.ends_with('=') => words = words.get(1..).unwrap_or_default(),
                Some(_) => options.push(name),
                None => return Err(format!("Illegal option {}", escape(word.as_bytes()))),
            }
        }
        let least = *self.count.start();
        let most = *self.count.end();
        let count = words.len();
        match options.len() {
            _ if count < least => Err(format!("Not enough arguments: expected {least} but got {count}")),
            _ if count > most => Err(format!("Too many arguments: expected {most} but got {count}")),
            0 if self.name == "test" => Err("No test flag given".to_owned()),
            2.. if self.name == "test" => Err("Only one test flag is allowed".to_owned()),
            _ => Ok((options, words)),
        }
    }
}

/// Runs the command in the words after `hadoop fs`, and gives its exit status. `complain` takes each line for stderr.
pub(crate) fn run(
    words: &[String],
    file_system: &FileSystem,
    out: &mut dyn Write,
    complain: &dyn Fn(&str),
) -> Result<u8> {
    let (generic, words) = words.split_at(generic_options(words));
    if !generic.is_empty() {
        adopt(&mut Submission::new(&Arguments::parse(generic)?)?.settings(), file_system)?;
    }
    let typed = words.first().map_or("", String::as_str);
    let name = typed.strip_prefix('-').unwrap_or_default();
    let (own_name, implied) =
        ALIASES.iter().find(|alias| alias.0 == name).map_or((name, None), |alias| (alias.1, alias.2));
    let Some(verb) = VERBS.iter().find(|verb| verb.name == own_name) else {
        let usages = VERBS.iter().map(Verb::usage).collect::<Vec<_>>().join("\n");
        if matches!(name, "help" | "usage") {
            return writeln!(out, "{usages}").map(|()| 0).map_err(Error::output);
        }
        let problem =
            if words.is_empty() { "No command".to_owned() } else { escape(typed.as_bytes()) + ": Unknown command" };
        complain(&format!("{problem}; partcomb's stand-in has these:\n{usages}"));
        return Ok(WRONG_CALL);
    };
    let (mut options, operands) = match verb.parse(&words[1..]) {
        Ok(parsed) => parsed,
        Err(problem) => {
            complain(&format!("{typed}: {problem}\nUsage: {}", verb.usage()));
            return Ok(WRONG_CALL);
        }
    };
    options.extend(implied);
    let out = BufWriter::with_capacity(128 << 10, out as &mut dyn Write);
    let mut shell = Shell { file_system, name, options, operands, out, complain, has_failed: false };
    shell.attempt(verb.run)?;
    shell.out.flush().map_err(Error::output)?;
    Ok(shell.has_failed.into())
}

/// How many of the first words are settings.
fn generic_options(words: &[String]) -> usize {
    let mut count = 0;
    while let Some(word) = words.get(count) {
        count += match word.as_str() {
            "-D" | "-conf" | "-fs" => 2,
            joined if joined.starts_with("-D") => 1,
            _ => break,
        };
    }
    count.min(words.len())
}

/// One command as it runs.
struct Shell<'a> {
    file_system: &'a FileSystem,
    name: &'a str,
    options: Vec<&'a str>,
    operands: &'a [String],
    out: BufWriter<&'a mut dyn Write>,
    complain: &'a dyn Fn(&str),
    has_failed: bool,
}

impl<'a> Shell<'a> {
    fn has(&self, option: &str) -> bool {
        self.options.contains(&option)
    }

    /// Reports a failure of the work. An error comes back only when nobody reads the output any more.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let Err(error) = work(self) else { return Ok(()) };
        if error.io_error().is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe) {
            return Err(error);
        }
        self.has_failed = true;
        self.out.flush().map_err(Error::output)?;
        (self.complain)(&format!("{}: {error}", self.name));
        Ok(())
    }

    fn print(&mut self, line: &str) -> Result<()> {
        writeln!(self.out, "{line}").map_err(Error::output)
    }

    /// What a pattern matches, or the one place that a plain path names.
    fn expand(&self, operand: &str) -> Result<Vec<Operand<'a>>> {
        let mut places = self.file_system.matches(operand)?;
        if places.is_empty() && !has_wildcard(operand) {
            places.push(self.file_system.place(operand)?);
        }
        places.into_iter().map(Operand::new).collect()
    }

    /// Expands all the operands before any is touched. A pattern that matches nothing is a failure.
    fn expand_all(&mut self, operands: &[String]) -> Result<Vec<Operand<'a>>> {
        let mut items = Vec::new();
        for operand in operands {
            self.attempt(|shell| {
                let found = shell.expand(operand)?;
                if found.is_empty() && !(shell.name.starts_with("rm") && shell.has("f")) {
                    return Err(fault(operand, MISSING));
                }
                items.extend(found);
                Ok(())
            })?;
        }
        Ok(items)
    }

    /// Does the work for each item of the operands, or for the home if there are none.
    fn each(&mut self, mut work: impl FnMut(&mut Self, &Operand<'a>) -> Result<()>) -> Result<()> {
        let home = [".".to_owned()];
        let items = self.expand_all(if self.operands.is_empty() { &home } else { self.operands })?;
        items.iter().try_for_each(|item| self.attempt(|shell| work(shell, item)))
    }
}

/// A place, as it was when the command came to it.
struct Operand<'a> {
    place: Place<'a>,
    metadata: Option<Metadata>,
}

impl<'a> Operand<'a> {
    fn new(place: Place<'a>) -> Result<Self> {
        match place.own_metadata() {
            Err(error) if !is_missing(&error) => Err(failure(&place, error)),
            metadata => Ok(Self { place, metadata: metadata.ok() }),
        }
    }

    fn exists(&self) -> bool {
        self.metadata.is_some()
    }

    fn is_folder(&self) -> bool {
        self.metadata.as_ref().is_some_and(Metadata::is_dir)
    }

    fn found(&self) -> Result<&Metadata> {
        self.metadata.as_ref().ok_or_else(|| self.fault(MISSING))
    }

    /// A folder of HDFS has none.
    fn len(&self) -> u64 {
        self.metadata.as_ref().filter(|own| !(own.is_dir() && self.place.is_in_root())).map_or(0, Metadata::len)
    }

    fn children(&self) -> Result<Vec<Self>> {
        self.place.children().map_err(|error| self.failure(error))?.into_iter().map(Self::new).collect()
    }

    /// HDFS compares the bytes of names as signed. That order shows wherever Hadoop's client does not sort.
    fn stored_children(&self) -> Result<Vec<Self>> {
        let mut children = self.children()?;
        children.sort_by_cached_key(|child| {
            Vec::from_iter(child.place.name().as_encoded_bytes().iter().map(|&byte| byte as i8))
        });
        Ok(children)
    }

    /// Refuses a new place whose folder is missing. A name that ends in a slash is itself that folder.
    fn check_parent(&self) -> Result<()> {
        let has_parent = !self.place.shown.ends_with('/') && Operand::new(self.place.parent())?.exists();
        if has_parent { Ok(()) } else { Err(self.fault(MISSING)) }
    }

    fn fault(&self, problem: &str) -> Error {
        fault(&self.place.shown, problem)
    }

    fn failure(&self, error: io::Error) -> Error {
        failure(&self.place, error)
    }
}

fn fault(path: &str, problem: &str) -> Error {
    Error::data(format!("`{}': {problem}", escape(path.as_bytes())))
}

fn failure(place: &Place, error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::BrokenPipe => Error::output(error),
        ErrorKind::NotFound => fault(&place.shown, MISSING),
        ErrorKind::NotADirectory => fault(&place.shown, IS_NO_FOLDER),
        _ => fault(&place.shown, &error.to_string()),
    }
}

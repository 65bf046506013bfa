//! `hadoop fs`, as it acts on HDFS.
//!
//! As in Hadoop, a command reports a path that fails, goes on with the next one, and exits with 1 at the end.

mod attributes;
mod changing;
mod copying;
mod finding;
mod listing;
mod mode;
mod reading;
mod shell;
mod syntax;
mod writing;

use std::io::{self, Write};
use std::ops::RangeInclusive;

use self::shell::Shell;
use self::syntax::{MANY, Syntax, split_generic_options};
use super::{WRONG_CALL, adopt};
use crate::error::show::escape;
use crate::error::{Error, Result};
use crate::job::arguments::Arguments;
use crate::launch::submission::Submission;
use crate::runner::TRIAL_VARIABLE;
use crate::runner::paths::FileSystem;

struct Verb {
    syntax: Syntax,
    run: fn(&mut Shell) -> Result<()>,
}

const fn verb(
    name: &'static str,
    options: &'static str,
    operands: &'static str,
    operand_count: RangeInclusive<usize>,
    run: fn(&mut Shell) -> Result<()>,
) -> Verb {
    Verb { syntax: Syntax { name, options, operands, operand_count }, run }
}

const VERBS: &[Verb] = &[
    verb("appendToFile", "", "<localsrc> ... <dst>", 2..=MANY, copying::append),
    verb("cat", "ignoreCrc", "<src> ...", 1..=MANY, reading::cat),
    verb("checksum", "", "<src> ...", 1..=MANY, reading::checksum),
    verb("chgrp", "R", "<group> <path> ...", 2..=MANY, attributes::change_group),
    verb("chmod", "R", "<mode> <path> ...", 2..=MANY, attributes::change_mode),
    verb("chown", "R", "[<owner>][:<group>] <path> ...", 2..=MANY, attributes::change_owner),
    verb("count", "h", "[<path> ...]", 0..=MANY, listing::count),
    verb("cp", "f p d t= q=", "<src> ... <dst>", 2..=MANY, copying::copy),
    verb("du", "s h", "[<path> ...]", 0..=MANY, listing::disk_usage),
    // HDFS has no trash unless it is set up.
    verb("expunge", "immediate", "", 0..=0, |_| Ok(())),
    verb("find", "L H", "<path> ... <expression> ...", 1..=MANY, finding::find),
    verb("get", "f p crc ignoreCrc t= q=", "<src> ... [<localdst>]", 1..=MANY, copying::get),
    verb("getmerge", "nl skip-empty-file", "<src> ... <localdst>", 2..=MANY, copying::merge),
    verb("head", "", "<file>", 1..=1, reading::head),
    verb("ls", "C d h R t S r", "[<path> ...]", 0..=MANY, listing::list),
    verb("mkdir", "p", "<path> ...", 1..=MANY, changing::make_folders),
    verb("moveFromLocal", "f p l d", "<localsrc> ... [<dst>]", 1..=MANY, copying::move_from_machine),
    verb("mv", "", "<src> ... <dst>", 2..=MANY, copying::rename),
    verb("put", "f p l d t= q=", "<localsrc> ... [<dst>]", 1..=MANY, copying::put),
    verb("rm", "f r R skipTrash safely", "<src> ...", 1..=MANY, changing::remove),
    verb("rmdir", "-ignore-fail-on-non-empty", "<dir> ...", 1..=MANY, changing::remove_folders),
    verb("setrep", "R w", "<rep> <path> ...", 2..=MANY, attributes::set_replication),
    verb("stat", "", "[format] <path> ...", 1..=MANY, listing::stat),
    verb("tail", "", "<file>", 1..=1, reading::tail),
    verb("test", "d e f s z", "<path>", 1..=1, listing::test),
    verb("text", "ignoreCrc", "<src> ...", 1..=MANY, reading::text),
    verb("touch", "a m t= c", "<path> ...", 1..=MANY, changing::touch),
    verb("touchz", "", "<path> ...", 1..=MANY, changing::touch_empty),
];

/// The verbs that change nothing in Hadoop's file system.
const READING_VERBS: [&str; 13] =
    ["cat", "checksum", "count", "du", "find", "get", "getmerge", "head", "ls", "stat", "tail", "test", "text"];

/// The verb for which a name stands, and the flag that the name implies.
fn resolve_alias(name: &str) -> (&str, Option<&'static str>) {
    match name {
        "copyFromLocal" => ("put", None),
        "copyToLocal" => ("get", None),
        "dus" => ("du", Some("s")),
        "lsr" => ("ls", Some("R")),
        "rmr" => ("rm", Some("r")),
        _ => (name, None),
    }
}

/// Runs the command in the words after `hadoop fs`, and gives its exit status. `complain` takes each line for stderr.
pub(crate) fn run(
    words: &[String],
    file_system: &FileSystem,
    out: &mut dyn Write,
    complain: &dyn Fn(&str),
) -> Result<u8> {
    let (generic, words) = split_generic_options(words);
    if !generic.is_empty() {
        adopt(&mut Submission::new(&Arguments::parse(generic)?)?.settings(), file_system)?;
    }
    let typed = words.first().map_or("", String::as_str);
    let name = typed.strip_prefix('-').unwrap_or_default();
    let (verb_name, implied_flag) = resolve_alias(name);
    let Some(verb) = VERBS.iter().find(|verb| verb.syntax.name == verb_name) else {
        let usages = VERBS.iter().map(|verb| verb.syntax.usage()).collect::<Vec<_>>().join("\n");
        if matches!(name, "help" | "usage") {
            return writeln!(out, "{usages}").map(|()| 0).map_err(Error::output);
        }
        let problem =
            if words.is_empty() { "No command".to_owned() } else { escape(typed.as_bytes()) + ": Unknown command" };
        complain(&format!("{problem}; partcomb's stand-in has these:\n{usages}"));
        return Ok(WRONG_CALL);
    };
    let wrong_call = |problem: &str| {
        complain(&format!("{typed}: {problem}\nUsage: {}", verb.syntax.usage()));
        WRONG_CALL
    };
    let mut call = match verb.syntax.parse(&words[1..]) {
        Ok(call) => call,
        Err(problem) => return Ok(wrong_call(&problem)),
    };
    // A trial of `--check` runs a task again, and its writes would replace those of the real run.
    if std::env::var_os(TRIAL_VARIABLE).is_some() && !READING_VERBS.contains(&verb_name) {
        if words.iter().any(|word| word == "-") {
            io::copy(&mut io::stdin(), &mut io::sink()).map_err(|error| Error::io("read stdin", error))?;
        }
        return Ok(0);
    }
    call.options.extend(implied_flag.map(|flag| (flag, "")));
    let mut shell = Shell::new(file_system, name, call, out, complain);
    shell.run(verb.run)?;
    Ok(match &shell.wrong_call {
        Some(problem) => wrong_call(problem),
        None => shell.has_failed.into(),
    })
}

//! Finds the program that a command names, and starts it without changing any file of the user's.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use bstr::ByteSlice;
use rustix::fs::Access;

use crate::error::show::quote;
use crate::job::words::split_as_hadoop;

/// What `run` puts in its commands. Nobody means a file of the starting folder by these.
const HELPERS: [&str; 2] = ["bash", "cat"];
/// The system reads no more of a `#!` line.
const LONGEST_START: u64 = 256;
const ELF: &[u8] = b"\x7fELF";

/// Gives a private folder in which a program may be put.
pub(crate) type Spare<'a> = &'a dyn Fn() -> io::Result<PathBuf>;

/// What Hadoop would start for a mapper, a combiner or a reducer, in the task's `folder`.
pub(crate) fn command(
    text: &str,
    folder: &Path,
    is_shipped: impl Fn(&str) -> bool,
    spare: Spare,
) -> io::Result<Command> {
    let given = split_as_hadoop(text);
    let (name, arguments) = given.split_first().ok_or_else(|| io::Error::other("it is empty"))?;
    let words = words(&find(name, folder, is_shipped(name))?, folder, spare)?;
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).args(arguments).current_dir(folder);
    Ok(command)
}

/// Hadoop looks in the task's folder, and then on the `PATH`. On one machine that folder also shows the
/// starting folder's files, and one of those hides a program only if it is a program itself.
fn find(name: &str, folder: &Path, is_shipped: bool) -> io::Result<PathBuf> {
    let own = Some(folder.join(name)).filter(|own| own.is_file());
    let comes_first = |own: &&PathBuf| match HELPERS.contains(&name) {
        true => is_shipped && starts_like_a_program(own),
        false => is_shipped || is_executable(own) || starts_like_a_program(own),
    };
    let search = std::env::var_os("PATH").filter(|_| !name.contains('/')).unwrap_or_default();
    let mut places = std::env::split_paths(&search).map(|place| folder.join(place).join(name));
    let on_path = || places.find(|place| place.is_file() && is_executable(place));
    let found = own.iter().find(comes_first).cloned().or_else(on_path).or(own);
    found.ok_or_else(|| io::Error::new(ErrorKind::NotFound, "it is neither in the task's folder nor on the PATH"))
}

/// The words that run a program, up to its arguments. Hadoop would make a program in the task's `folder` executable.
/// Here such a script goes to its interpreter, and a binary is copied to a spare folder.
fn words(program: &Path, folder: &Path, spare: Spare) -> io::Result<Vec<OsString>> {
    let start = start_of(program);
    let is_ready = is_executable(program) || !program.starts_with(folder);
    let interpreter = interpreter(&start);
    interpreter.as_deref().map(|words| check(words, folder)).transpose()?;
    let mut words: Vec<OsString> = match interpreter {
        Some(words) if !is_ready => words.into_iter().map(OsStr::to_owned).collect(),
        None if !is_ready && start.starts_with(ELF) => {
            let copy = spare()?.join(program.file_name().unwrap_or_default());
            if !copy.exists() {
                fs::copy(program, &copy).and_then(|_| fs::set_permissions(&copy, Permissions::from_mode(0o700)))?;
            }
            return Ok(vec![copy.into()]);
        }
        // Java hands a script without `#!` to the shell.
        None if !is_ready || is_executable(program) && !start.is_empty() && !start.contains(&0) => {
            vec!["/bin/sh".into()]
        }
        _ => Vec::new(),
    };
    words.push(program.into());
    Ok(words)
}

/// The program of a `#!` line, and the one argument that it may have.
fn interpreter(start: &[u8]) -> Option<Vec<&OsStr>> {
    let is_blank = |character| matches!(character, ' ' | '\t');
    let line = start.strip_prefix(b"#!")?.split_str("\n").next()?.trim_with(is_blank);
    let (program, argument) = line.split_at(line.find_byteset(b" \t").unwrap_or(line.len()));
    let words = [program, argument.trim_with(is_blank)].into_iter().filter(|word| !word.is_empty());
    Some(words.map(OsStr::from_bytes).collect()).filter(|words: &Vec<_>| !words.is_empty())
}

/// The system would say only that some file is missing.
fn check(interpreter: &[&OsStr], folder: &Path) -> io::Result<()> {
    let path = Path::new(interpreter[0]);
    let name = if path.ends_with("env") { interpreter[interpreter.len() - 1] } else { interpreter[0] };
    let problem = if name.as_bytes().ends_with(b"\r") {
        r"its #! line ends in a carriage return, as on Windows; remove those with sed -i 's/\r$//'".to_owned()
    } else if !folder.join(path).is_file() {
        format!("its #! line names {}, which this machine does not have", quote(interpreter[0].as_bytes()))
    } else {
        return Ok(());
    };
    Err(io::Error::other(problem))
}

/// Empty if the file cannot be read.
fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(LONGEST_START).read_to_end(&mut start));
    start
}

pub(crate) fn starts_like_a_program(path: &Path) -> bool {
    let start = start_of(path);
    start.starts_with(b"#!") || start.starts_with(ELF)
}

/// It also heeds a file system on which nothing may be run.
pub(crate) fn is_executable(path: &Path) -> bool {
    rustix::fs::access(path, Access::EXEC_OK).is_ok()
}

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

use super::host::{Call, Syntax};
use crate::error::show::quote;
use crate::job::words::split_as_hadoop;

/// Linux reads no more than this of a `#!` line.
const LONGEST_START: u64 = 256;
const ELF: &[u8] = b"\x7fELF";

/// Where a task looks for the programs of its commands.
pub(crate) struct ProgramSearch<'a> {
    /// The task's working folder.
    pub folder: &'a Path,
    /// The `PATH` of the process that starts the commands. Hadoop searches it before it applies `-cmdenv`.
    pub path: Option<OsString>,
    /// Whether the job ships a file under this name.
    pub is_shipped: &'a dyn Fn(&str) -> bool,
    /// Gives a private folder, for a copy of a binary that lacks the permission to run.
    pub temp_folder: &'a dyn Fn() -> io::Result<PathBuf>,
}

impl ProgramSearch<'_> {
    /// The process that Hadoop would start for a call, in the task's folder.
    pub fn command(&self, call: Call) -> io::Result<Command> {
        let (program, arguments) = match call.syntax {
            Syntax::Shell => (self.on_path("bash"), vec!["-o", "pipefail", "-c", call.command]),
            Syntax::Hadoop => {
                let words = split_as_hadoop(call.command);
                let (name, arguments) = words.split_first().ok_or_else(|| io::Error::other("it is empty"))?;
                (self.find(name), arguments.to_vec())
            }
        };
        let missing = match call.syntax {
            Syntax::Shell => "bash is not on the PATH",
            Syntax::Hadoop => "it is neither in the task's folder nor on the PATH",
        };
        let program = program.ok_or_else(|| io::Error::new(ErrorKind::NotFound, missing))?;
        let words = words(&program, self.folder, self.temp_folder)?;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).args(arguments).current_dir(self.folder);
        Ok(command)
    }

    /// Hadoop looks in the task's folder, and then on the `PATH`. A local task's folder also shows the files of the
    /// starting folder. One of those hides a program on the `PATH` only if it looks like a program itself.
    fn find(&self, name: &str) -> Option<PathBuf> {
        let own = Some(self.folder.join(name)).filter(|own| own.is_file());
        let comes_first = |own: &PathBuf| (self.is_shipped)(name) || is_executable(own) || starts_like_a_program(own);
        own.clone().filter(comes_first).or_else(|| self.on_path(name)).or(own)
    }

    fn on_path(&self, name: &str) -> Option<PathBuf> {
        which::which_in(name, self.path.as_ref(), self.folder).ok()
    }
}

/// The words that run a program, without its arguments.
///
/// Hadoop makes a program in the task's `folder` executable, but that may be the user's own file. So a script that
/// lacks the permission is given to its interpreter, and a binary that lacks it is copied.
fn words(program: &Path, folder: &Path, temp_folder: &dyn Fn() -> io::Result<PathBuf>) -> io::Result<Vec<OsString>> {
    let start = start_of(program);
    let is_ready = is_executable(program) || !program.starts_with(folder);
    let interpreter = interpreter(&start);
    interpreter.as_deref().map(|words| check(words, folder)).transpose()?;
    let mut words: Vec<OsString> = match interpreter {
        Some(words) if !is_ready => words.into_iter().map(OsStr::to_owned).collect(),
        None if !is_ready && start.starts_with(ELF) => {
            let copy = temp_folder()?.join(program.file_name().unwrap_or_default());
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

/// Names the fault in a `#!` line, for which the system would report only "no such file".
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

/// The first bytes of a file, or none if it cannot be read.
fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(LONGEST_START).read_to_end(&mut start));
    start
}

pub(crate) fn starts_like_a_program(path: &Path) -> bool {
    let start = start_of(path);
    start.starts_with(b"#!") || start.starts_with(ELF)
}

/// It is false for every file on a file system that is mounted `noexec`.
pub(crate) fn is_executable(path: &Path) -> bool {
    rustix::fs::access(path, Access::EXEC_OK).is_ok()
}

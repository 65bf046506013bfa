//! Runs shell commands as a user would, in a folder of their own.

// Each test target uses its own share of this.
#![allow(dead_code)]

mod hadoop_home;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bstr::{BString, ByteSlice};
use tempfile::TempDir;

/// A path from the top of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A temporary folder, with `partcomb` on the `PATH` of what runs in it.
pub struct Shell {
    folder: TempDir,
    /// Its `TMPDIR`, where a task that fails leaves a folder.
    temp: TempDir,
    /// Its `XDG_CACHE_HOME`, where `boost` and `local` keep their hooks.
    cache: TempDir,
    path: Vec<PathBuf>,
}

impl Shell {
    pub fn new() -> Self {
        // tests/arm names a script that starts an emulator.
        let executable = std::env::var_os("PARTCOMB_UNDER_TEST").unwrap_or(env!("CARGO_BIN_EXE_partcomb").into());
        let executable = Path::new(&executable);
        Self {
            folder: TempDir::new().unwrap(),
            temp: TempDir::new().unwrap(),
            cache: TempDir::new().unwrap(),
            path: vec![executable.parent().unwrap().to_owned()],
        }
    }

    /// Puts a folder first on the `PATH`.
    pub fn with_programs(mut self, folder: impl Into<PathBuf>) -> Self {
        self.path.insert(0, folder.into());
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> BString {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}")).into()
    }

    /// The names in a folder, hidden ones too, in order.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A bash script in which any stage of a pipeline can fail it.
    pub fn command(&self, script: &str) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let path = std::env::join_paths(self.path.iter().cloned().chain(std::env::split_paths(&inherited))).unwrap();
        let mut command = Command::new("/bin/bash");
        command.args(["-o", "pipefail", "-c", script]).current_dir(&self.folder).env("PATH", path);
        command.env("TMPDIR", self.temp.path()).env("XDG_CACHE_HOME", self.cache.path());
        command
    }

    pub fn run(&self, script: &str) -> Outcome {
        self.pipe(script, "")
    }

    pub fn pipe(&self, script: &str, input: impl AsRef<[u8]>) -> Outcome {
        let mut command = self.command(script);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        let output = std::thread::scope(|scope| {
            // A command that fails need not read its input.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        let stderr = output.stderr.to_str_lossy().into_owned();
        Outcome { script: script.to_owned(), status: output.status.code(), stdout: output.stdout.into(), stderr }
    }
}

/// Runs a script that needs no files.
pub fn pipe(script: &str, input: impl AsRef<[u8]>) -> Outcome {
    Shell::new().pipe(script, input)
}

#[must_use]
pub struct Outcome {
    script: String,
    /// None if a signal ended it.
    pub status: Option<i32>,
    pub stdout: BString,
    pub stderr: String,
}

impl Outcome {
    /// Checks the exit status, and gives the output.
    #[track_caller]
    pub fn exits(&self, status: i32) -> BString {
        let shown = self.stdout[..self.stdout.len().min(2000)].as_bstr();
        assert_eq!(self.status, Some(status), "{}\n{}\n{shown}", self.script, self.stderr);
        self.stdout.clone()
    }

    #[track_caller]
    pub fn succeeds(&self) -> BString {
        self.exits(0)
    }

    /// Checks for success, this output, and no message.
    #[track_caller]
    pub fn prints(&self, expected: impl AsRef<[u8]>) {
        assert_eq!(self.succeeds(), expected.as_ref().as_bstr(), "{}", self.script);
        assert_eq!(self.stderr, "", "{}", self.script);
    }

    /// Checks the exit status, and that stderr holds each of `words`.
    #[track_caller]
    pub fn says(&self, status: i32, words: &[&str]) {
        self.exits(status);
        for word in words {
            assert!(self.stderr.contains(word), "{}\nlacks {word:?}:\n{}", self.script, self.stderr);
        }
    }

    #[track_caller]
    pub fn json(&self, status: i32) -> serde_json::Value {
        serde_json::from_slice(&self.exits(status)).unwrap()
    }
}

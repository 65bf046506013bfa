//! A folder of launchers, through which any program's calls of Hadoop come to this executable.
//!
//! ```text
//! bin/hadoop, hdfs, mapred, yarn      each runs: THIS-EXECUTABLE LEADING... ITS-NAME ARG...
//! share/hadoop/tools/lib/             a streaming jar, for scripts to find
//! ```
//!
//! The folder is the program's `HADOOP_HOME`, and its `bin` comes first on the `PATH`.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

use bstr::ByteSlice;
use rustix::fs::Access;
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGINT, SIGQUIT};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use tempfile::TempDir;

use crate::error::show::{path_name, quote};
use crate::error::{Error, Result};

/// The release whose behaviour partcomb follows.
pub(crate) const HADOOP_VERSION: &str = "3.4.2";
pub(crate) const NAMES: [&str; 4] = ["hadoop", "hdfs", "mapred", "yarn"];
/// Clients also look for a launcher under these, and some before `HADOOP_HOME`.
const OTHER_HOMES: [&str; 7] = [
    "HADOOP_PREFIX",
    "HADOOP_INSTALL",
    "HADOOP_COMMON_HOME",
    "HADOOP_HDFS_HOME",
    "HADOOP_MAPRED_HOME",
    "HADOOP_YARN_HOME",
    "YARN_HOME",
];
/// A launcher tells this executable its folder in this variable, since a script may change the others.
const OWN_HOME: &str = "PARTCOMB_LAUNCHERS";
/// The `si_code` of a signal that no process sent.
const FROM_KERNEL: i32 = 0x80;

/// Dropping it removes the folder.
pub(crate) struct Launchers {
    home: TempDir,
    real_home: Option<PathBuf>,
}

impl Launchers {
    /// Each launcher passes `leading`, its own name and its arguments to this executable. With a `real_home`,
    /// everything else in the folder is a link into that one. Without, the streaming jar is an empty file.
    pub fn create(leading: &[OsString], real_home: Option<&Path>) -> Result<Self> {
        let parent = std::env::temp_dir();
        let failed = |error| Error::io(format_args!("make launchers in {} (TMPDIR)", path_name(&parent)), error);
        let home = tempfile::Builder::new().prefix("partcomb-hadoop-").tempdir_in(&parent).map_err(failed)?;
        let launchers = Self { home, real_home: real_home.map(|real| std::path::absolute(real).unwrap_or_default()) };
        launchers.fill(leading).map_err(failed)?;
        Ok(launchers)
    }

    fn fill(&self, leading: &[OsString]) -> io::Result<()> {
        let home = self.home.path();
        let bin = self.home.path().join("bin");
        fs::create_dir(&bin)?;
        let quoted = |word: &OsStr| [b"'", &word.as_encoded_bytes().replace("'", r"'\''")[..], b"'"].concat();
        let mut start =
            [format!("#!/bin/sh\nexport {OWN_HOME}=").as_bytes(), &quoted(home.as_os_str()), b"\nexec"].concat();
        for word in [&std::env::current_exe()?.into_os_string()].into_iter().chain(leading) {
            start.extend([b" ", &quoted(word)[..]].concat());
        }
        for name in NAMES {
            let mut script = File::options().write(true).create_new(true).mode(0o755).open(bin.join(name))?;
            script.write_all(&[&start, format!(" {name} \"$@\"\n").as_bytes()].concat())?;
            // Where programs may not run, a shell would pass over this one and take the next on the PATH.
            rustix::fs::access(bin.join(name), Access::EXEC_OK)?;
        }
        let Some(real_home) = &self.real_home else {
            let tools = home.join("share/hadoop/tools/lib");
            fs::create_dir_all(&tools)?;
            return fs::write(tools.join(format!("hadoop-streaming-{HADOOP_VERSION}.jar")), "");
        };
        for folder in
            ["", "bin"].into_iter().filter(|folder| real_home.is_absolute() && real_home.join(folder).is_dir())
        {
            for entry in fs::read_dir(real_home.join(folder))? {
                let name = Path::new(folder).join(entry?.file_name());
                if !home.join(&name).exists() {
                    symlink(real_home.join(&name), home.join(&name))?;
                }
            }
        }
        Ok(())
    }

    /// Runs a program among the launchers, passes each of the `signals` on to it, and waits for its end.
    pub fn run(self, program: &OsStr, arguments: &[OsString], signals: &[i32]) -> Result<ExitStatus> {
        let watched = SignalsInfo::<WithRawSiginfo>::new(signals.iter().chain(&[SIGCHLD]));
        let mut watched = watched.map_err(|error| Error::io("watch for signals", error))?;
        let failed = |error| Error::io(format_args!("run {}", quote(program.as_encoded_bytes())), error);
        let mut child = match self.start(Command::new(program).args(arguments)) {
            // A shell takes a file without `#!` for a script.
            Err(error) if Errno::from_io_error(&error) == Some(Errno::NOEXEC) => {
                self.start(Command::new("/bin/sh").arg(program).args(arguments))
            }
            started => started,
        }
        .map_err(failed)?;
        // The child is reaped only here, so its number cannot have passed to a stranger when a signal is sent.
        loop {
            if let Some(status) = child.try_wait().map_err(failed)? {
                return Ok(status);
            }
            for info in watched.wait().filter(|info| info.si_signo != SIGCHLD) {
                // A terminal sends these two to the child as well.
                let is_typed = matches!(info.si_signo, SIGINT | SIGQUIT) && info.si_code == FROM_KERNEL;
                if let Some(signal) = Signal::from_named_raw(info.si_signo).filter(|_| !is_typed) {
                    let _ = kill_process(Pid::from_child(&child), signal);
                }
            }
        }
    }

    fn start(&self, command: &mut Command) -> io::Result<Child> {
        let home = self.home.path();
        let inherited = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
        let path = std::env::join_paths([home.join("bin")].into_iter().chain(std::env::split_paths(&inherited)));
        // Beside a real home, another folder holds other things, which scripts must still find.
        let is_replaced = |name: &&str| {
            std::env::var_os(name).is_some_and(|other| self.real_home.as_ref().is_none_or(|real| *real == other))
        };
        let homes = OTHER_HOMES.into_iter().filter(is_replaced).chain(["HADOOP_HOME"]).map(|name| (name, home));
        command.env("PATH", path.map_err(io::Error::other)?).envs(homes).spawn()
    }
}

/// The launcher for which one of ours stands in, with the variables that it would have had without ours.
/// `real_home` is the `HADOOP_HOME` of that time, and may be empty.
pub(crate) fn real_launcher(name: &Path, real_home: &Path) -> Result<Command> {
    let own_home = PathBuf::from(std::env::var_os(OWN_HOME).unwrap_or_default());
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let path: Vec<_> = std::env::split_paths(&inherited).filter(|folder| *folder != own_home.join("bin")).collect();
    let in_home = real_home.is_absolute().then(|| real_home.join("bin"));
    let program = path.iter().chain(&in_home).map(|folder| folder.join(name)).find(|file| file.is_file());
    let mut command = Command::new(program.ok_or_else(|| {
        let name = path_name(name);
        Error::usage(format!(
            "{name} is neither on the PATH nor in $HADOOP_HOME/bin; without Hadoop, use partcomb local"
        ))
    })?);
    command.env("PATH", std::env::join_paths(path).unwrap_or(inherited)).env_remove(OWN_HOME);
    for name in OTHER_HOMES.into_iter().chain(["HADOOP_HOME"]) {
        match std::env::var_os(name).is_some_and(|home| home == own_home) {
            true if real_home.as_os_str().is_empty() => command.env_remove(name),
            true => command.env(name, real_home),
            false => &mut command,
        };
    }
    Ok(command)
}

/// What a launcher is asked to do. A number is an index into the launcher's arguments.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Request {
    /// A Streaming job, whose own arguments start here.
    Streaming(usize),
    /// A file command, whose own arguments start here.
    Files(usize),
    Version,
    /// Anything else. This is the word that tells: a subcommand, a jar or a tool. It may lie past the end.
    Other(usize),
}

impl Request {
    /// `launcher` is its name or its path.
    pub fn of(launcher: impl AsRef<Path>, arguments: &[impl AsRef<OsStr>]) -> Self {
        let word = |at: usize| arguments.get(at).and_then(|word| word.as_ref().to_str()).unwrap_or_default();
        // The launcher's own options come first.
        let mut at = 0;
        loop {
            at += match word(at) {
                "--config" | "--loglevel" => 2,
                "--debug" | "--buildpaths" => 1,
                _ => break,
            };
        }
        let job = match (file_name(launcher.as_ref()), word(at)) {
            ("hadoop" | "hdfs" | "mapred" | "yarn", "version") => return Self::Version,
            ("hadoop", "fs" | "dfs") | ("hdfs", "dfs") => return Self::Files(at + 1),
            ("hadoop" | "yarn", "jar") if is_streaming_jar(word(at + 1)) => at + 2,
            ("hadoop" | "yarn", "jar") if at + 1 < arguments.len() => return Self::Other(at + 1),
            ("hadoop" | "mapred", "streaming" | "org.apache.hadoop.streaming.HadoopStreaming") => at + 1,
            _ => return Self::Other(at),
        };
        // The jar holds a few more tools, and the job is one that need not be named.
        match word(job).to_ascii_lowercase().as_str() {
            "dumptb" | "loadtb" => Self::Other(job),
            "streamjob" => Self::Streaming(job + 1),
            _ => Self::Streaming(job),
        }
    }
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

/// Releases and vendors name it in many ways. A script's glob may also come unexpanded.
fn is_streaming_jar(path: &str) -> bool {
    let name = file_name(path.as_ref());
    name.starts_with("hadoop") && name.contains("streaming") || matches!(name, "streaming.jar" | "*streaming*.jar")
}

#[cfg(test)]
mod tests {
    use super::Request::{self, *};

    #[test]
    fn a_call_is_told_by_its_launcher_and_its_first_words() {
        for (call, request) in [
            ("hadoop jar /opt/lib/hadoop-streaming-2.7.3.jar -input a", Streaming(2)),
            ("./bin/hadoop --config etc --debug jar contrib/hadoop-*streaming*.jar -input a", Streaming(5)),
            ("yarn jar hadoop-streaming.jar streamjob -input a", Streaming(3)),
            ("mapred streaming -input a", Streaming(1)),
            ("hadoop streaming", Streaming(1)),
            ("hadoop jar hadoop-streaming.jar dumptb a", Other(2)),
            ("hadoop jar streaming/spark-streaming-app.jar Main", Other(1)),
            ("hadoop jar", Other(0)),
            ("hdfs --loglevel WARN dfs -ls", Files(3)),
            ("hdfs fs -ls", Other(0)),
            ("yarn version", Version),
            ("python streaming", Other(0)),
            ("hadoop --config", Other(2)),
        ] {
            let words: Vec<_> = call.split(' ').collect();
            assert_eq!(Request::of(words[0], &words[1..]), request, "{call}");
        }
    }
}

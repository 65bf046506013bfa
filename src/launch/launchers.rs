//! Hadoop's launchers, which are `hadoop`, `hdfs`, `mapred` and `yarn`: what a call of one asks for, and how to run one.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use super::journal;
use crate::error::show::quote;
use crate::error::{Error, Result};

/// The release whose behaviour partcomb follows.
pub(crate) const HADOOP_VERSION: &str = "3.4.2";
pub(crate) const NAMES: [&str; 4] = ["hadoop", "hdfs", "mapred", "yarn"];
/// The class behind `hadoop fs`. Any launcher runs a class that is named in place of a subcommand.
pub(super) const FS_SHELL: &str = "org.apache.hadoop.fs.FsShell";

/// The name of the launcher that a path leads to, if its last part is one of the [`NAMES`].
pub(crate) fn name_of(program: &OsStr) -> Option<&'static str> {
    NAMES.into_iter().find(|name| Path::new(program).ends_with(name))
}

/// One of the user's real launchers.
#[derive(Clone)]
pub(crate) struct Launcher {
    pub name: &'static str,
    /// The program and its first arguments. That may be bash, its options and the launcher's path.
    command: Vec<OsString>,
    /// A variable that it gets besides our environment.
    variable: Option<(&'static str, OsString)>,
}

impl Launcher {
    /// None if `name` is not a launcher's, or if `command` is empty.
    pub fn started_by(name: &OsStr, command: &[OsString]) -> Option<Self> {
        Some(Self { name: name_of(name)?, command: command.to_vec(), variable: None }).filter(|_| !command.is_empty())
    }

    /// The same launcher, with options of its own such as `--config DIR` in front of every call.
    pub fn with_options(&self, options: &[OsString]) -> Self {
        Self { command: [&self.command, options].concat(), ..self.clone() }
    }

    /// The same launcher, with one more option for the JVM of a Streaming job. Hadoop 3 adds these variables to all its
    /// other options, where `HADOOP_OPTS` could take the place of a site's default. Hadoop 2 ignores them.
    pub fn with_java_option(&self, arguments: &[OsString], option: &str) -> Self {
        let name = match (self.name, word_at(arguments, count_own_options(arguments))) {
            (_, "streaming") => "MAPRED_STREAMING_OPTS",
            ("hadoop", "jar") => "HADOOP_JAR_OPTS",
            ("yarn", "jar") => "YARN_JAR_OPTS",
            _ => return self.clone(),
        };
        // The user's own options come later, and so win.
        let mut options = OsString::from(option);
        options.extend(std::env::var_os(name).into_iter().flat_map(|own| [" ".into(), own]));
        Self { variable: Some((name, options)), ..self.clone() }
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).env_remove(journal::OF_BOOST).envs(self.variable.clone());
        command
    }

    pub fn start_error(&self, error: std::io::Error) -> Error {
        let program = quote(self.command[0].as_encoded_bytes());
        if error.kind() == std::io::ErrorKind::NotFound {
            return Error::usage(format!("there is no launcher {program}; without Hadoop, use partcomb local"));
        }
        Error::io(format_args!("run {program}"), error)
    }
}

/// What a launcher is asked to do. Each number is an index into the launcher's arguments.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Request {
    /// A Streaming job, whose own arguments start here.
    Streaming(usize),
    /// A file command, whose own arguments start here.
    Files(usize),
    Version,
    Classpath,
    /// `dfsadmin -safemode`, to leave safe mode, to wait for its end, or to ask about it.
    SafeMode,
    /// Anything else. The index is that of the subcommand, jar or tool, and is past the end if there is none.
    Other(usize),
}

impl Request {
    pub fn of(launcher: &str, arguments: &[impl AsRef<OsStr>]) -> Self {
        let word = |at| word_at(arguments, at);
        let at = count_own_options(arguments);
        let job = match (launcher, word(at)) {
            (_, "version") => return Self::Version,
            (_, "classpath") => return Self::Classpath,
            ("hadoop", "fs" | "dfs") | ("hdfs", "dfs") | (_, FS_SHELL) => return Self::Files(at + 1),
            ("hadoop" | "hdfs", "dfsadmin") => {
                return match (word(at + 1), word(at + 2)) {
                    ("-safemode", "leave" | "forceExit" | "get" | "wait") => Self::SafeMode,
                    ("-safemode", _) => Self::Other(at + 2),
                    _ => Self::Other(at + 1),
                };
            }
            ("hadoop" | "yarn", "jar") if is_streaming_jar(word(at + 1)) => at + 2,
            ("hadoop" | "yarn", "jar") if at + 1 < arguments.len() => return Self::Other(at + 1),
            ("hadoop" | "mapred", "streaming" | "org.apache.hadoop.streaming.HadoopStreaming") => at + 1,
            _ => return Self::Other(at),
        };
        // The jar holds three tools. Without a tool's name, it runs `streamjob`.
        match word(job).to_ascii_lowercase().as_str() {
            "dumptb" | "loadtb" => Self::Other(job),
            "streamjob" => Self::Streaming(job + 1),
            _ => Self::Streaming(job),
        }
    }
}

/// How many arguments come before the subcommand.
pub(crate) fn count_own_options(arguments: &[impl AsRef<OsStr>]) -> usize {
    let mut count = 0;
    loop {
        count += match word_at(arguments, count) {
            "--config" | "--loglevel" => 2,
            "--debug" | "--buildpaths" => 1,
            _ => return count.min(arguments.len()),
        };
    }
}

/// The folder of site files that a call names, with `--config` or else in `HADOOP_CONF_DIR`.
pub(crate) fn named_configuration(arguments: &[impl AsRef<OsStr>]) -> Option<OsString> {
    let options = &arguments[..count_own_options(arguments)];
    let option = options.windows(2).rfind(|pair| pair[0].as_ref() == "--config");
    let folder = option.map(|pair| pair[1].as_ref().to_owned()).or_else(|| std::env::var_os("HADOOP_CONF_DIR"));
    folder.filter(|folder| !folder.is_empty())
}

/// The arguments as text. Java cannot take other bytes.
pub(crate) fn as_text(arguments: &[OsString]) -> Result<Vec<String>> {
    let text = |word: &OsString| {
        let not_text = || Error::usage(format!("{} is not UTF-8, as Hadoop needs", quote(word.as_encoded_bytes())));
        word.to_str().map(str::to_owned).ok_or_else(not_text)
    };
    arguments.iter().map(text).collect()
}

/// Releases and vendors name the jar in many ways. A script's glob may also arrive unexpanded.
pub(super) fn is_streaming_jar(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.starts_with("hadoop") && name.contains("streaming") || matches!(name, "streaming.jar" | "*streaming*.jar")
}

fn word_at(arguments: &[impl AsRef<OsStr>], index: usize) -> &str {
    arguments.get(index).and_then(|word| word.as_ref().to_str()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::Request::{self, *};

    #[test]
    fn a_call_is_recognised_by_its_launcher_and_its_first_words() {
        for (call, request) in [
            ("hadoop jar /opt/lib/hadoop-streaming-2.7.3.jar -input a", Streaming(2)),
            ("hadoop --config etc --debug jar contrib/hadoop-*streaming*.jar -input a", Streaming(5)),
            ("yarn jar hadoop-streaming.jar streamjob -input a", Streaming(3)),
            ("mapred streaming -input a", Streaming(1)),
            ("hadoop streaming", Streaming(1)),
            ("hadoop jar hadoop-streaming.jar dumptb a", Other(2)),
            ("hadoop jar streaming/spark-streaming-app.jar Main", Other(1)),
            ("hadoop jar", Other(0)),
            ("hdfs --loglevel WARN dfs -ls", Files(3)),
            ("mapred org.apache.hadoop.fs.FsShell -ls", Files(1)),
            ("hdfs fs -ls", Other(0)),
            ("yarn version", Version),
            ("hadoop classpath --glob", Classpath),
            ("hdfs dfsadmin -safemode leave", SafeMode),
            ("hdfs dfsadmin -safemode enter", Other(2)),
            ("hdfs streaming", Other(0)),
            ("hadoop --config", Other(1)),
        ] {
            let words: Vec<_> = call.split(' ').collect();
            assert_eq!(Request::of(words[0], &words[1..]), request, "{call}");
        }
    }
}

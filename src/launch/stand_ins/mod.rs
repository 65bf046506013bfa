//! What answers a launcher under `partcomb local`, in place of Hadoop.
//!
//! Scripts and clients read a launcher's output and exit status, so both are Hadoop's.

pub(crate) mod files;
pub(crate) mod job_log;

use super::launchers::HADOOP_VERSION;
use crate::error::cause::RunFault;
use crate::error::show::{escape, quote};
use crate::error::{Error, Result};
use crate::job::property::FILE_SYSTEM;
use crate::job::settings::Settings;
use crate::runner::paths::FileSystem;
use crate::task::refusal::only_in_hadoop;

/// What Hadoop's tools exit with when they are called wrongly.
pub(crate) const WRONG_CALL: u8 = 255;

/// Clients take the first number in it for Hadoop's version.
pub(crate) fn version() -> String {
    format!("Hadoop {HADOOP_VERSION}\nThis is a stand-in, by partcomb {}\n", env!("CARGO_PKG_VERSION"))
}

/// For a call that has no stand-in. `words` end with the one that tells.
pub(crate) fn refusal(launcher: &str, words: &[String]) -> Error {
    let call = escape([&[launcher.to_owned()], words].concat().join(" ").as_bytes());
    let known = match launcher {
        "hadoop" => "fs, dfs, streaming, version, and jar with hadoop-streaming.jar",
        "hdfs" => "dfs and version",
        "mapred" => "streaming and version",
        _ => "version, and jar with hadoop-streaming.jar",
    };
    let problem = if words.is_empty() { "needs a subcommand" } else { "needs real Hadoop" };
    Error::usage(format!("{call} {problem}; here {launcher} has only {known}"))
}

/// The name by which Hadoop would know the user.
pub(crate) fn user() -> String {
    let named = ["HADOOP_USER_NAME", "USER"].into_iter().filter_map(|name| std::env::var(name).ok());
    named
        .into_iter()
        .find(|name| !name.is_empty())
        .unwrap_or_else(|| name_in(USERS, rustix::process::getuid().as_raw()))
}

const USERS: &str = "/etc/passwd";
const GROUPS: &str = "/etc/group";

/// A user's or a group's name, or else its number. A static executable cannot ask the C library.
fn name_in(table: &str, id: u32) -> String {
    let text = std::fs::read_to_string(table).unwrap_or_default();
    let id = id.to_string();
    let line = text.lines().find(|line| line.split(':').nth(2) == Some(&id));
    line.and_then(|line| line.split(':').next()).unwrap_or(&id).to_owned()
}

/// Takes away a default file system that the settings name, if `file_system` stands in for it.
pub(crate) fn adopt(settings: &mut Settings, file_system: &FileSystem) -> Result<()> {
    let Some(named) = settings.word(FILE_SYSTEM) else { return Ok(()) };
    let problem = format!("{FILE_SYSTEM} is set to {}", quote(named.as_bytes()));
    match (if named == "local" { "file" } else { named.split(':').next().unwrap_or_default() }, file_system.has_root())
    {
        ("file", true) => return Err(Error::usage(problem).because(RunFault::WantsMachine)),
        ("file", false) | ("hdfs", true) => settings.set(FILE_SYSTEM, ""),
        _ => return Err(only_in_hadoop(problem)),
    }
    Ok(())
}

//! The stand-ins, which answer a launcher's calls under `partcomb local` in place of Hadoop.
//!
//! Scripts and clients read a launcher's output and exit status, so the stand-ins give the same ones as Hadoop.

pub(crate) mod epilogue;
pub(crate) mod files;
pub(crate) mod home;
pub(crate) mod job_log;

use super::launchers::HADOOP_VERSION;
use crate::error::cause::RunFault;
use crate::error::show::{escape, quote};
use crate::error::{Error, Result};
use crate::job::property::FILE_SYSTEM;
use crate::job::settings::Settings;
use crate::runner::paths::FileSystem;
use crate::task::refusal::only_in_hadoop;

/// The exit status of Hadoop's tools after a usage error.
pub(crate) const WRONG_CALL: u8 = 255;

/// The output of `dfsadmin -safemode`. The folder that stands in for HDFS is never in safe mode.
pub(crate) const SAFE_MODE: &str = "Safe mode is OFF\n";

/// The output of `hadoop version`. Clients take its first number for Hadoop's version.
pub(crate) fn version() -> String {
    format!("Hadoop {HADOOP_VERSION}\nThis is a stand-in, by partcomb {}\n", env!("CARGO_PKG_VERSION"))
}

/// The error for a call that has no stand-in. `words` are its arguments, up to the first that is not supported.
pub(crate) fn refusal(launcher: &str, words: &[String]) -> Error {
    let call = escape([&[launcher.to_owned()], words].concat().join(" ").as_bytes());
    let known = match launcher {
        "hadoop" => "fs, dfs, streaming, classpath, version, and jar with hadoop-streaming.jar",
        "hdfs" => "dfs, classpath, version, and dfsadmin -safemode leave",
        "mapred" => "streaming, classpath and version",
        _ => "classpath, version, and jar with hadoop-streaming.jar",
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

/// Looks a user's or a group's id up in `table`, and gives the id itself if it has no name there.
/// The file is read directly, because a static executable cannot load the C library's name services.
fn name_in(table: &str, id: u32) -> String {
    let text = std::fs::read_to_string(table).unwrap_or_default();
    let id = id.to_string();
    let line = text.lines().find(|line| line.split(':').nth(2) == Some(&id));
    line.and_then(|line| line.split(':').next()).unwrap_or(&id).to_owned()
}

/// Clears `fs.defaultFS` if `file_system` stands in for the one that it names. Any other value is an error.
pub(crate) fn adopt(settings: &mut Settings, file_system: &FileSystem) -> Result<()> {
    let Some(named) = settings.word(FILE_SYSTEM) else { return Ok(()) };
    let problem = format!("{FILE_SYSTEM} is set to {}", quote(named.as_bytes()));
    let scheme = if named == "local" { "file" } else { named.split(':').next().unwrap_or_default() };
    match (scheme, file_system.has_root()) {
        ("file", true) => return Err(Error::usage(problem).because(RunFault::WantsMachine)),
        ("file", false) | ("hdfs", true) => settings.set(FILE_SYSTEM, ""),
        _ => return Err(only_in_hadoop(problem)),
    }
    Ok(())
}

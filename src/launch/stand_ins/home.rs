//! Writes a Hadoop home whose launchers are stand-ins.
//!
//! ```text
//! bin/hadoop, hdfs, mapred, yarn    each runs: partcomb local OPTION... -- ITS-NAME ARG...
//! share/hadoop/tools/lib/           an empty streaming jar, for scripts to find
//! libexec/hook.bash                 in a private home: the hook that leads from a real launcher to bin
//! etc/hadoop/mapred-site.xml        in an installed home: settings for every job
//! ```
//!
//! `local COMMAND` uses a private home, which stays in the private folder. `local --install` writes an installed one.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustix::fs::Access;

use crate::error::show::path_name;
use crate::error::{Error, Result};
use crate::launch::hook::{self, BASH_ENV};
use crate::launch::launchers::{HADOOP_VERSION, NAMES};
use crate::launch::private_folder::{self, write_atomically};

/// The variables in which scripts and clients look for Hadoop's home.
pub(super) const HOME_VARIABLES: [&str; 8] = [
    "HADOOP_HOME",
    "HADOOP_PREFIX",
    "HADOOP_INSTALL",
    "HADOOP_COMMON_HOME",
    "HADOOP_HDFS_HOME",
    "HADOOP_MAPRED_HOME",
    "HADOOP_YARN_HOME",
    "YARN_HOME",
];
pub(crate) const CONFIGURATION: &str = "etc/hadoop";
pub(crate) const TOOLS: &str = "share/hadoop/tools/lib";
const HOOK: &str = "libexec/hook.bash";

/// The second line of each stand-in. It tells a later installation that it may replace the file.
const SIGNATURE: &str = "# A stand-in for Hadoop's launcher, written by partcomb local.";
const SITE_FILE: &str = "\
<?xml version=\"1.0\" encoding=\"UTF-8\"?>
<!-- Settings for every job that does not set them itself. For example:
  <property><name>mapreduce.map.maxattempts</name><value>3</value></property>
-->
<configuration>
</configuration>
";

/// Writes the private home for these options of `local`, unless it is there already.
/// Gives the variables with which a command reaches its stand-ins.
pub(crate) fn prepare(options: &[OsString]) -> Result<Vec<(&'static str, OsString)>> {
    let folder = private_folder::path()?;
    // The name depends on all that the files hold, so no later run changes a home that a script still uses.
    let contents = [hook::exec_self(options)?, hook::for_stand_ins(&folder)].concat();
    let home = folder.join(format!("local-{}", private_folder::digest(&contents)));
    let bin = home.join("bin");

    // sh starts faster than bash, and does not read the hook.
    write_launchers(&home, "/bin/sh", &[options, &["--private-home".into(), home.clone().into()]].concat())?;
    write_atomically(&home.join(HOOK), &hook::for_stand_ins(&bin), 0o644)?;
    write_if_missing(&streaming_jar(&home), "")?;

    let mut path = bin.into_os_string();
    path.push(":");
    path.push(env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into()));
    let mut variables = vec![("PATH", path), (BASH_ENV, home.join(HOOK).into())];
    for name in HOME_VARIABLES {
        // The user's folder stays, since a script may keep files there. The private home of an outer `local` goes.
        let named = env::var_os(name).map(PathBuf::from);
        if named.is_none_or(|named| !named.is_dir() || named.starts_with(&folder)) {
            variables.push((name, home.clone().into()));
        }
    }
    Ok(variables)
}

/// Writes an installed home at an absolute path. It replaces only the stand-ins of an earlier installation.
pub(crate) fn install(home: &Path, options: &[OsString]) -> Result<()> {
    for launcher in NAMES.map(|name| home.join("bin").join(name)) {
        if launcher.symlink_metadata().is_ok_and(|found| !found.is_file() || !is_stand_in(&launcher)) {
            let launcher = path_name(&launcher);
            return Err(Error::usage(format!("{launcher} is not a stand-in; move it away, or name another folder")));
        }
    }
    // Bash reads the hook, so under `partcomb local` all of a script's calls get the same root, these too.
    let shell = if Path::new("/bin/bash").exists() { "/bin/bash" } else { "/bin/sh" };
    write_launchers(home, shell, &[options, &["--installed-home".into(), home.into()]].concat())?;
    write_if_missing(&streaming_jar(home), "")?;
    write_if_missing(&home.join(CONFIGURATION).join("mapred-site.xml"), SITE_FILE)
}

pub(super) fn streaming_jar(home: &Path) -> PathBuf {
    home.join(TOOLS).join(format!("hadoop-streaming-{HADOOP_VERSION}.jar"))
}

fn write_launchers(home: &Path, shell: &str, options: &[OsString]) -> Result<()> {
    let head = format!("#!{shell}\n{SIGNATURE}\n");
    let exec = hook::exec_self(&[&["local".into()], options, &["--".into()]].concat())?;
    for name in NAMES {
        let launcher = home.join("bin").join(name);
        write_atomically(&launcher, &[head.as_bytes(), &exec, format!(" {name} \"$@\"\n").as_bytes()].concat(), 0o755)?;
        // A shell would skip a stand-in that cannot run, and take the real launcher further down the PATH.
        rustix::fs::access(&launcher, Access::EXEC_OK).map_err(|_| {
            let launcher = path_name(&launcher);
            Error::usage(format!(
                "{launcher} cannot be run; choose a folder that is not mounted noexec, with XDG_CACHE_HOME or --install"
            ))
        })?;
    }
    Ok(())
}

fn is_stand_in(launcher: &Path) -> bool {
    fs::read(launcher).is_ok_and(|script| script.lines().nth(1) == Some(SIGNATURE.as_bytes()))
}

fn write_if_missing(file: &Path, contents: &str) -> Result<()> {
    if file.symlink_metadata().is_ok() { Ok(()) } else { write_atomically(file, contents.as_bytes(), 0o644) }
}

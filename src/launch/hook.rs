//! The file that `BASH_ENV` names while a command runs under `boost` or `local`.
//!
//! Every real launcher is a bash script, and bash reads `$BASH_ENV` before any script. So the hook sees each call of
//! a launcher, by whatever path it was made, while the script's `PATH` and Hadoop's home stay as they are.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::launchers::Launcher;
use super::private_folder;
use crate::error::{Error, Result};

pub(crate) const BASH_ENV: &str = "BASH_ENV";

const BOOST_PREFIX: &str = "boost-";
const TEMPLATE: &str = include_str!("hook.bash");
/// The line of the template that runs in place of a launcher.
const ACTION: &str = "__PARTCOMB_ACTION__";

/// Writes the hook of `boost`, and gives its path.
///
/// In place of a launcher, the hook puts the user's own `BASH_ENV` back and runs this executable. Its arguments are
/// `leading`, and then the words that [`hooked_call`] reads.
pub(crate) fn write_for_boost(leading: &[OsString]) -> Result<PathBuf> {
    let restore = match env::var_os(BASH_ENV) {
        Some(own) => [b"BASH_ENV=", &quoted(&own)[..]].concat(),
        None => b"unset BASH_ENV".to_vec(),
    };
    let hook = with_action(&[&restore, &b"; "[..], &exec_self(leading)?, br#" "${__partcomb_call[@]}""#].concat());
    private_folder::put(&format!("{BOOST_PREFIX}{}.bash", private_folder::digest(&hook)), &hook)
}

/// Whether this process runs under a `boost` whose hook will see the launchers that it starts.
pub(crate) fn is_under_boost() -> bool {
    let Some(file) = env::var_os(BASH_ENV).map(PathBuf::from) else { return false };
    let has_name = file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with_str(BOOST_PREFIX));
    has_name && std::fs::read(file).is_ok_and(|hook| hook.contains_str("__partcomb_is_launcher"))
}

/// The hook of `local`. In place of a launcher, it runs the program of the same name in the folder `bin`.
pub(super) fn for_stand_ins(bin: &Path) -> Vec<u8> {
    let call = br#"/"${__partcomb_call[0]}" "${__partcomb_call[@]:__partcomb_call[1]+2}""#;
    with_action(&[b"exec ", &quoted(bin.as_os_str())[..], call].concat())
}

/// The launcher that the hook of `boost` has stopped, and its arguments.
pub(crate) fn hooked_call(words: &[OsString]) -> Result<(Launcher, &[OsString])> {
    let parsed = || {
        let [name, count, rest @ ..] = words else { return None };
        let (command, arguments) = rest.split_at_checked(count.to_str()?.parse().ok()?)?;
        Some((Launcher::started_by(name, command)?, arguments))
    };
    parsed().ok_or_else(|| Error::usage("--from-hook is only for the hook that boost writes"))
}

/// A shell command that replaces the shell with this executable.
pub(super) fn exec_self(arguments: &[OsString]) -> Result<Vec<u8>> {
    let executable = env::current_exe().map_err(|error| Error::io("find this executable", error))?;
    let mut command = [b"exec ", &quoted(executable.as_os_str())[..]].concat();
    for argument in arguments {
        command.push(b' ');
        command.extend(quoted(argument));
    }
    Ok(command)
}

fn with_action(action: &[u8]) -> Vec<u8> {
    let mut hook = TEMPLATE.as_bytes().replace(ACTION, action);
    if let Some(own) = env::var_os(BASH_ENV).filter(|own| !own.is_empty()) {
        hook.extend(read_own_file(&own.into_vec()));
    }
    hook
}

/// Commands that read the user's own `BASH_ENV`, as bash would have done.
fn read_own_file(value: &[u8]) -> Vec<u8> {
    // Bash expands the value as if it stood in double quotes, and does not search the PATH for the file.
    let value = value.replace("\"", "\\\"");
    let path = match &value[..] {
        [b'~', b'/', rest @ ..] => [b"$HOME/", rest].concat(),
        [b'/' | b'$' | b'`', ..] => value,
        _ => [b"./", &value[..]].concat(),
    };
    // The user's file may set BASH_ENV, as those of environment modules do. That would unhook the script's children.
    let commands = r#"
if { [[ -e "PATH" ]]; } 2>/dev/null; then
    . "PATH"
    { export BASH_ENV=${BASH_SOURCE[0]}; } 2>/dev/null
fi
"#;
    commands.as_bytes().replace("PATH", path)
}

fn quoted(word: &OsStr) -> Vec<u8> {
    let quoter = shlex::bytes::Quoter::new().allow_nul(true);
    quoter.quote(word.as_encoded_bytes()).expect("only a NUL byte is ever refused").into_owned()
}

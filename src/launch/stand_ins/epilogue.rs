//! What `local` says when its command has ended: the findings of `--check`, and hints for a script that has failed.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::ExitStatus;

use serde_json::{Value, json};

use super::home::{HOME_VARIABLES, TOOLS, streaming_jar};
use crate::error::show::{counted, escape, shell_word};
use crate::launch::launchers::{NAMES, is_streaming_jar};

/// A shell's exit status for a program that does not exist.
const NOT_FOUND: i32 = 127;
/// A larger file is data or a compiled program, and is not searched for paths.
const LARGEST_SCRIPT: u64 = 1 << 20;

/// What one call of a stand-in leaves in the journal.
#[derive(Default)]
pub(crate) struct Call {
    /// The output folder, if the call ran a job.
    pub job: Option<String>,
    /// What `--check` has found in that job. None if the job was not checked to the end.
    pub findings: Option<Vec<String>>,
    /// Advice for the case that the script fails after this call.
    pub hint: Option<String>,
}

impl Call {
    pub fn to_json(&self) -> Value {
        json!({ "job": self.job, "findings": self.findings, "hint": self.hint })
    }

    pub fn from_json(note: &Value) -> Self {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let findings = note["findings"].as_array().map(|findings| findings.iter().filter_map(text).collect());
        Self { job: text(&note["job"]), findings, hint: text(&note["hint"]) }
    }

    pub fn has_findings(&self) -> bool {
        self.findings.as_ref().is_some_and(|findings| !findings.is_empty())
    }
}

/// Lists the findings of each job that ran under `--check`.
pub(crate) fn check_summary(calls: &[Call]) -> String {
    let jobs: Vec<_> = calls.iter().filter_map(|call| Some((call.job.as_ref()?, &call.findings))).collect();
    if jobs.is_empty() {
        return "--check saw no Streaming job".to_owned();
    }
    let with_findings = calls.iter().filter(|call| call.has_findings()).count();
    let mut text = format!("--check saw {}, {with_findings} with findings", counted(jobs.len() as u64, "job"));
    for (number, (output, findings)) in (1..).zip(jobs) {
        text += &format!("\n  {number}  {}: ", escape(output.as_bytes()));
        match findings.as_deref() {
            None => text += "failed",
            Some([]) => text += "the result is the same in every way that was tried",
            Some(findings) => {
                text += &counted(findings.len() as u64, "finding");
                for finding in findings {
                    text += &format!("\n     - {}", finding.replace('\n', "\n       "));
                }
            }
        }
    }
    text
}

/// The likely reason why a script has failed, if that has to do with the stand-ins. `command` has started the script.
pub(crate) fn hint(command: &[OsString], status: ExitStatus, calls: &[Call]) -> Option<String> {
    // A script that a signal has ended needs no advice.
    let code = status.code().filter(|&code| code != 0)?;
    // A script that got as far as a job has found its launcher and its jar.
    if code == NOT_FOUND || calls.iter().all(|call| call.job.is_none()) {
        let missing = command.iter().find_map(|word| missing_hadoop_path(&script_text(word)));
        if missing.is_some() {
            return missing;
        }
    }
    if code == NOT_FOUND {
        let hint = "if the program that was not found is Hadoop's, partcomb local --install DIR puts stand-ins there";
        return Some(hint.to_owned());
    }
    // mrjob cleans up after a failure, so the call that failed need not be the last.
    let of_failure = calls.iter().filter(|call| call.job.is_none()).find_map(|call| call.hint.clone());
    calls.last()?.hint.clone().or(of_failure)
}

/// The text of the file that a word of the command names. Otherwise the word itself may be a script, as after `sh -c`.
fn script_text(word: &OsString) -> String {
    let is_script = fs::metadata(word).is_ok_and(|file| file.is_file() && file.len() <= LARGEST_SCRIPT);
    let text = is_script.then(|| fs::read_to_string(word).ok()).flatten();
    text.unwrap_or_else(|| word.to_string_lossy().into_owned())
}

/// Advice on the first launcher, home or jar that a script names and this machine lacks.
fn missing_hadoop_path(script: &str) -> Option<String> {
    let paths = hadoop_paths(script);
    let missing = || paths.iter().filter(|(path, _)| !Path::new(path).exists());
    let (path, home) = missing().next()?;
    let mut remedies = Vec::new();
    let home = home.or_else(|| missing().find_map(|(_, home)| *home));
    remedies.extend(home.map(|home| format!("partcomb local --install {}", shell_word(home))));
    for (jar, _) in missing().filter(|(path, _)| is_streaming_jar(path)) {
        if home.is_none_or(|home| streaming_jar(home.as_ref()) != Path::new(jar)) {
            // The stand-ins never open the jar, so an empty file will do.
            remedies.push(format!("install -D -m 644 /dev/null {}", shell_word(jar)));
        }
    }
    remedies.dedup();
    let aside = if home.is_none() { " (partcomb local --install DIR makes a whole Hadoop home)" } else { "" };
    Some(format!("the script names {path}, which does not exist; make a stand-in{aside}:\n  {}", remedies.join("\n  ")))
}

/// The absolute paths of launchers, homes and streaming jars in a script. Each comes with its home, if that is known.
fn hadoop_paths(script: &str) -> Vec<(&str, Option<&str>)> {
    let is_in_word = |character: char| character.is_alphanumeric() || "/._-+$*".contains(character);
    let mut paths = Vec::new();
    for line in script.lines().filter(|line| !line.trim_start().starts_with('#')) {
        // A word after `${HOME}` is only the end of a path.
        let words = line.split(|character| !is_in_word(character) && character != '}').filter(|word| !word.is_empty());
        let mut previous = "";
        for word in words {
            // `${HADOOP_HOME:-/opt/hadoop}` leaves a hyphen in front of the path, and a brace behind it.
            let path = word.trim_start_matches('-').trim_end_matches('}');
            if path.starts_with('/') && !path.contains(['$', '*', '}']) {
                if let Some(home) = NAMES.iter().find_map(|name| path.strip_suffix(name)?.strip_suffix("/bin/")) {
                    paths.push((path, Some(if home.is_empty() { "/" } else { home })));
                } else if is_streaming_jar(path) && path.ends_with(".jar") {
                    paths.push((path, path.split_once(&format!("/{TOOLS}/")).map(|(home, _)| home)));
                } else if HOME_VARIABLES.contains(&previous) {
                    paths.push((path, Some(path)));
                }
            }
            previous = word;
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::hadoop_paths;

    #[test]
    fn only_whole_paths_of_hadoops_own_files_are_found() {
        let script = r#"
            # /old/bin/hadoop
            export HADOOP_HOME="/opt/h" HADOOP_PREFIX=${HADOOP_PREFIX:-/opt/p}
            /usr/local/hadoop/bin/hdfs dfs -put /user/hadoop/in ${TOP}/bin/hadoop $TOP/bin/yarn
            test -f /a/share/hadoop/tools/lib/hadoop-streaming-2.7.3.jar -o -f /lib/hadoop-streaming.jar
            ls /lib/hadoop-streaming-*.jar"#;
        assert_eq!(
            hadoop_paths(script),
            [
                ("/opt/h", Some("/opt/h")),
                ("/opt/p", Some("/opt/p")),
                ("/usr/local/hadoop/bin/hdfs", Some("/usr/local/hadoop")),
                ("/a/share/hadoop/tools/lib/hadoop-streaming-2.7.3.jar", Some("/a")),
                ("/lib/hadoop-streaming.jar", None),
            ]
        );
    }
}

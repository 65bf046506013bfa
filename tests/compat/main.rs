//! What was released keeps working: its options, output, exit statuses, stored formats and Rust items.
//!
//! The files in `cases/` hold commands, each with the stdout (`|`) and any failing exit status (`?`)
//! that `record` got from the release. A word before the `$` says how the output is compared.

#[path = "../common/mod.rs"]
mod common;

mod library;

use bstr::{BString, ByteSlice};
use serde_json::Value;

use common::{Shell, repository};

struct Case {
    comparison: String,
    command: String,
    stdout: BString,
    status: i32,
}

fn cases(name: &str) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for line in std::fs::read(repository(&format!("tests/compat/cases/{name}.txt"))).unwrap().lines_with_terminator() {
        match line[0] {
            b'#' | b'\n' => {}
            b'|' => cases.last_mut().unwrap().stdout.extend_from_slice(&line[1..]),
            b'?' => cases.last_mut().unwrap().status = line[1..].trim_ascii().to_str().unwrap().parse().unwrap(),
            _ => {
                let (comparison, command) = line.to_str().unwrap().split_once("$ ").unwrap();
                cases.push(Case {
                    comparison: comparison.into(),
                    command: command.into(),
                    stdout: "".into(),
                    status: 0,
                });
            }
        }
    }
    assert!(!cases.is_empty());
    cases
}

/// A report may gain rows, which may widen its columns.
fn keeps_lines(now: &[u8], recorded: &[u8]) -> bool {
    fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
        line.fields_with(char::is_whitespace)
    }
    let mut lines = now.lines();
    recorded.lines().all(|old| lines.any(|new| words(new).eq(words(old))))
}

/// An object may gain fields, and a list of objects or lists may gain items.
fn keeps_json(now: &Value, recorded: &Value) -> bool {
    match (now, recorded) {
        (Value::Object(now), Value::Object(recorded)) => {
            recorded.iter().all(|(name, old)| now.get(name).is_some_and(|new| keeps_json(new, old)))
        }
        (Value::Array(now), Value::Array(recorded)) if recorded.iter().any(|old| old.is_object() || old.is_array()) => {
            let mut items = now.iter();
            recorded.iter().all(|old| items.any(|new| keeps_json(new, old)))
        }
        _ => now == recorded,
    }
}

fn replay(name: &str) {
    let shell = Shell::new();
    let mut copy = shell.command(r#"cp -r "$COMPAT"/{inputs,stored} ."#);
    assert!(copy.env("COMPAT", repository("tests/compat")).status().unwrap().success());
    let mut broken = String::new();
    for Case { comparison, command, stdout, status } in cases(name) {
        let now = shell.run(&format!("export LC_ALL=C; {command}"));
        let same = match comparison.as_str() {
            "" => now.stdout == stdout,
            "status" => true,
            "lines" => keeps_lines(&now.stdout, &stdout),
            "json" => serde_json::from_slice(&now.stdout)
                .is_ok_and(|json| keeps_json(&json, &serde_json::from_slice(&stdout).unwrap())),
            other => panic!("no comparison is called {other}"),
        };
        if !same || now.status != Some(status) {
            broken += &format!("\n$ {command}released, exit {status}:\n{stdout}");
            broken += &format!("now, exit {:?}:\n{}{}", now.status, now.stdout, now.stderr);
        }
    }
    assert!(broken.is_empty(), "{broken}");
}

#[test]
fn partition_and_split() {
    replay("partition");
}

#[test]
fn combine_and_reduce() {
    replay("combine");
}

#[test]
fn stored_formats() {
    replay("stored");
}

#[test]
fn reports() {
    replay("reports");
}

#[test]
fn jobs_and_tasks() {
    replay("job");
}

//! Commands as words, quoted for the user's shell and for Hadoop.
//!
//! Hadoop gives a mapper no shell. It splits at spaces and groups by quotes, but each quote mark
//! also ends the argument, and nothing can be escaped.

use std::fmt::Write;

use crate::error::show::{path_name, shell_word, shell_words};
use crate::partition::{Choice, ScalaVersion, Scheme, Unlisted};
use crate::record::{Column, KeyColumn};

/// One stage of a task's pipeline.
pub(crate) enum ShellStage {
    /// A program and its arguments.
    Words(Vec<String>),
    /// The user's own shell command.
    Shell(String),
}

/// The program and arguments that Hadoop makes of a command.
pub(crate) fn split_as_hadoop(mut command: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = command.chars().next() {
        let (word, rest) = match first {
            '"' | '\'' => command[1..].split_once(first).unwrap_or((&command[1..], "")),
            ' ' => ("", &command[1..]),
            _ => command.split_at(command.find([' ', '"', '\'']).unwrap_or(command.len())),
        };
        words.extend(Some(word).filter(|word| !word.is_empty()));
        command = rest;
    }
    words
}

/// The value of `-mapper`, `-combiner` or `-reducer`. Any stage that fails fails the task.
pub(crate) fn task_command(stages: &[ShellStage]) -> String {
    let script = stages.iter().map(|stage| match stage {
        ShellStage::Words(words) => shell_words(words),
        // These could reach past the end of the stage.
        ShellStage::Shell(command) if command.contains([';', '&', '#', '\n', '\\']) || command.contains("||") => {
            format!("eval {}", shell_word(command))
        }
        ShellStage::Shell(command) => command.clone(),
    });
    let script = script.collect::<Vec<_>>().join(" | ");
    match stages {
        [] => "cat".to_owned(),
        [ShellStage::Words(words)] if words.iter().all(|word| !word.is_empty() && !word.contains([' ', '"', '\''])) => {
            words.join(" ")
        }
        _ => format!("bash -o pipefail -c {}", hadoop_word(&script)),
    }
}

/// A script as one argument. Bash decodes the form for which Hadoop has no quoting.
fn hadoop_word(script: &str) -> String {
    let is_printable = |byte: u8| byte.is_ascii_graphic() || byte == b' ';
    match ['"', '\''].into_iter().find(|&mark| !script.contains(mark)) {
        Some(mark) if script.bytes().all(is_printable) => format!("{mark}{script}{mark}"),
        _ => format!(
            "\"eval $'{}'\"",
            hex_escaped(script.as_bytes(), |byte| is_printable(byte) && !b"\"'\\".contains(&byte))
        ),
    }
}

/// The value of one of our own options, in a form that no splitting or locale can touch.
pub(crate) fn option_value(bytes: &[u8]) -> String {
    hex_escaped(bytes, |byte| byte.is_ascii_graphic() && !b"\"'\\".contains(&byte))
}

/// Adds one of our own options and its value to the words of a command.
pub(crate) fn push_option(words: &mut Vec<String>, name: &str, value: impl AsRef<[u8]>) {
    let value = option_value(value.as_ref());
    if value.is_empty() || value.starts_with('-') {
        words.push(format!("{name}={value}"));
    } else {
        words.extend([name.to_owned(), value]);
    }
}

/// A partitioner and those of its options that are not the defaults, to be typed again.
pub(crate) fn partitioner_words(Choice { scheme, file }: &Choice) -> Vec<String> {
    let mut words = vec!["-p".to_owned(), scheme.name().to_owned()];
    // Paths take no escapes.
    let file_option = if let Scheme::Range(_) = scheme { "--split-points" } else { "--table" };
    words.extend(file.iter().flat_map(|path| [file_option.to_owned(), path_name(path)]));
    let mut push = |option, value: &dyn ToString| push_option(&mut words, option, value.to_string());
    match scheme {
        Scheme::KeyField { options, separator } => {
            format!(" {options}").split(" -k").skip(1).for_each(|spec| push("-k", &spec));
            if separator != b"\t" {
                push_option(&mut words, "--key-field-separator", separator);
            }
        }
        Scheme::Binary { left_offset, right_offset } => {
            let offsets = [("--left-offset", left_offset, 0), ("--right-offset", right_offset, -1)];
            offsets.iter().filter(|(_, at, default)| *at != default).for_each(|(option, at, _)| push(option, at));
        }
        Scheme::Length { max_length: Some(most) } => push("--max-length", most),
        Scheme::Table(_, Unlisted::Hash) => push("--unlisted", &"hash"),
        Scheme::Table(_, Unlisted::Partition(partition)) => push("--unlisted", partition),
        Scheme::SparkRddOn(ScalaVersion::V2_12) => push("--scala", &"2.12"),
        Scheme::SparkRddOn(ScalaVersion::V2_13) => push("--scala", &"2.13"),
        Scheme::Flink { max_parallelism: Some(groups) } => push("--max-parallelism", groups),
        _ => {}
    }
    words
}

pub(crate) fn key_columns_word(columns: &[KeyColumn]) -> String {
    let word = |KeyColumn { column, kind }: &KeyColumn| {
        column_word(column) + &kind.map(|kind| format!(":{kind}")).unwrap_or_default()
    };
    columns.iter().map(word).collect::<Vec<_>>().join(",")
}

/// What is read back as the same column, also within a list.
pub(crate) fn column_word(column: &Column) -> String {
    let name = match column {
        Column::Number(index) => return (index + 1).to_string(),
        Column::FromEnd(count) => return format!("-{count}"),
        Column::Name(name) => name,
    };
    let escaped = |(at, byte): (usize, &u8)| {
        let is_special = b",:()".contains(byte) || at == 0 && b"0123456789+- ".contains(byte);
        if is_special { format!("\\x{byte:02x}") } else { option_value(&[*byte]) }
    };
    name.iter().enumerate().map(escaped).collect()
}

fn hex_escaped(bytes: &[u8], is_plain: impl Fn(u8) -> bool) -> String {
    let mut text = String::new();
    for &byte in bytes {
        if is_plain(byte) {
            text.push(byte.into());
        } else {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

//! Commands as words, and how they survive Hadoop.
//!
//! Hadoop gives a mapper no shell. It splits at spaces and groups by quotes, but each quote mark
//! also ends the argument, and nothing can be escaped.

use std::fmt::Write;

use crate::error::show::path_name;
use crate::partition::{Choice, ScalaVersion, Scheme, Unlisted};
use crate::record::{Column, KeyColumn};

/// In the command of a record job's task, this stands between our options and the user's command.
const BEFORE_USERS_COMMAND: &str = " -- ";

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

/// The value of `-mapper` or `-reducer` for a task of a record job: our own words, and then the user's shell command.
pub(crate) fn task_command(own_words: &[String], users_command: Option<&str>) -> String {
    let own = own_words.join(" ");
    match users_command {
        None => own,
        // A client in the C locale turns other characters into question marks, so bash must decode them.
        Some(command) if !command.is_ascii() => {
            let escaped =
                hex_escaped(command.as_bytes(), |byte| matches!(byte, b' '..=b'~') && !b"'\\".contains(&byte));
            format!("{own}{BEFORE_USERS_COMMAND}eval $'{escaped}'")
        }
        // Before Hadoop 3.4, the client drops a quote at the end of an argument.
        Some(command) if command.ends_with('"') => format!("{own}{BEFORE_USERS_COMMAND}{command} "),
        Some(command) => format!("{own}{BEFORE_USERS_COMMAND}{command}"),
    }
}

/// Finds the user's command in what [`task_command`] has returned.
pub(crate) fn users_command(task_command: &str) -> Option<&str> {
    Some(task_command.split_once(BEFORE_USERS_COMMAND)?.1)
}

/// How a step of a record job appears in the job's settings. Nothing runs this text. A partcomb command inside the
/// user's command reads it, to learn what else the job runs.
pub(crate) fn shell_step(command: Option<&str>) -> String {
    command.map_or_else(|| "cat".to_owned(), |command| format!("bash -o pipefail -c '{command}'"))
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

/// The text that `--by` or `--op` reads back as this column, even within a list.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_quote_ends_a_word_and_nothing_escapes() {
        assert_eq!(split_as_hadoop(r"-k1,2 --x='e f'g '' a\ b"), ["-k1,2", "--x=", "e f", "g", r"a\", "b"]);
        assert_eq!(split_as_hadoop("sh -c \"a\tb 'c"), ["sh", "-c", "a\tb 'c"]);
    }

    #[test]
    fn the_users_command_stands_in_a_tasks_as_it_was_typed() {
        let own = ["./partcomb".to_owned(), "--join=--".to_owned()];
        let typed = "awk -- '{ print $1 }' | sort -- -";
        assert_eq!(users_command(&task_command(&own, Some(typed))), Some(typed));
        assert_eq!(users_command(&task_command(&own, None)), None);
    }
}

//! What clap's help lacks: the commands by purpose, man pages, and better suggestions for a wrong guess.

pub(super) mod completions;
pub(super) mod man;
mod other_tools;

use clap::Command;
use clap::error::{ContextKind, ContextValue, ErrorKind};

use crate::error::show::escape;
use crate::error::suggest::nearest;
use crate::error::{Error, Result};

const COMMANDS_BY_PURPOSE: [(&str, &[&str]); 6] = [
    ("Work on records", &["partition", "sort", "combine", "reduce", "split", "cat"]),
    ("Run jobs on Hadoop", &["boost", "job"]),
    ("Run jobs on this machine, with no JVM", &["local", "streaming", "run"]),
    ("Check results", &["verify", "diff", "explain"]),
    ("Balance the load", &["skew", "plan"]),
    ("Set up a shell", &["completions", "man"]),
];

/// Lists the commands under a heading for each purpose. On its own, clap puts them all under one.
pub(super) fn with_commands_by_purpose(top: Command) -> Command {
    let header = top.get_styles().get_header();
    let literal = top.get_styles().get_literal();
    let about = |command: &Command| command.get_about().cloned().unwrap_or_default();
    let mut template = format!("{}\n\n{{usage-heading}} {{usage}}\n", about(&top));
    for (purpose, names) in COMMANDS_BY_PURPOSE {
        template += &format!("\n{header}{purpose}:{header:#}\n");
        for command in names.iter().filter_map(|name| top.find_subcommand(name)) {
            template += &format!("  {literal}{:11}{literal:#}  {}\n", command.get_name(), about(command));
        }
    }
    template += &format!("\n{header}Options:{header:#}\n{{options}}{{after-help}}");
    top.help_template(template)
}

/// Prints what `-h` shows for one command.
pub(super) fn print_short(mut top: Command, name: &str) -> Result<()> {
    top.build();
    top.find_subcommand_mut(name).expect("the command exists").print_help().map_err(Error::output)
}

/// Escapes the control characters in clap's error, and suggests our name where the user typed another tool's.
pub(super) fn improve(complaint: &mut clap::Error, top: &Command, command: &str) {
    let commands = || {
        top.get_subcommands()
            .filter(|command| !command.is_hide_set())
            .map(|command| command.get_name().to_owned())
            .collect()
    };
    let guess = match (complaint.kind(), complaint.get(ContextKind::ValidValue)) {
        (ErrorKind::InvalidSubcommand, _) => {
            Some((ContextKind::InvalidSubcommand, ContextKind::SuggestedSubcommand, commands()))
        }
        (ErrorKind::InvalidValue, Some(ContextValue::Strings(names))) => {
            Some((ContextKind::InvalidValue, ContextKind::SuggestedValue, names.clone()))
        }
        _ => None,
    };
    if let Some((wrong, suggested, names)) = guess
        && let Some(ContextValue::String(typed)) = complaint.get(wrong)
        && let Some(name) = nearest(typed, names.iter().map(String::as_str))
    {
        complaint.insert(suggested, ContextValue::String(name.to_owned()));
    }
    other_tools::advise(complaint, command);
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::InvalidSubcommand] {
        if let Some(ContextValue::String(typed)) = complaint.get(kind).cloned()
            && typed.contains(char::is_control)
        {
            complaint.insert(kind, ContextValue::String(escape(typed.as_bytes())));
            complaint.remove(ContextKind::Suggested);
        }
    }
}

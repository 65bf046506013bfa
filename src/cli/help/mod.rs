//! Help, man pages and completions, all made from the argument definitions.
//!
//! Those are arranged only once help is asked for, so that a command which runs pays nothing for it.

pub(super) mod completions;
pub(super) mod man;
pub(super) mod other_tools;
mod pages;

use clap::builder::{PossibleValue, StyledStr};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, Command};

use self::pages::{IDLE_OPTIONS, OPERATIONS, Page, SUMMARIES, WITHOUT_TYPES};
use crate::error::show::escape;
use crate::error::suggest::nearest;
use crate::record::ColumnType;

/// How many examples `-h` shows.
const BRIEF_EXAMPLES: usize = 2;
const BRIEF_START: &str = "{about}\n\n{usage-heading} {usage}\n\n";
/// The commands that `-h` leaves out.
const SERVICES: [&str; 3] = ["completions", "man", "help"];

/// With every command's description, and its options in order.
pub(super) fn arranged(mut top: Command) -> Command {
    top.build();
    arrange(top).mut_subcommands(arrange)
}

fn arrange(command: Command) -> Command {
    let Some(page) = Page::of(command.get_name()) else { return command };
    let about = format!("{}\n\n{}", text(command.get_about()), page.description);
    let mut arguments: Vec<_> = command.get_arguments().cloned().collect();
    // A group stands where its first option does, and positionals must keep their places.
    arguments.sort_by_key(
        |argument| if argument.is_positional() { Some(0) } else { rank(page, argument).or(Some(usize::MAX)) },
    );
    let mut in_order =
        arguments.into_iter().enumerate().map(|(place, argument)| explained(page, argument).display_order(place));
    command.long_about(about).mut_args(|unchanged| in_order.next().unwrap_or(unchanged))
}

/// Adds what only the long help has room for, and takes away what does nothing for this command.
fn explained(page: &Page, option: Arg) -> Arg {
    let mut idle =
        IDLE_OPTIONS.iter().filter(|(command, _)| *command == page.command).flat_map(|(_, all)| all.split(' '));
    match option.get_long() {
        Some(long) if idle.any(|name| name[2..] == *long) => option.hide(true),
        Some("by") if WITHOUT_TYPES.contains(&page.command) => {
            let help = text(option.get_help()).replace(", each perhaps with :TYPE", "");
            option.help(help)
        }
        Some("op") => {
            let meaning = |value: &PossibleValue| OPERATIONS.iter().find(|(name, _)| *name == value.get_name());
            let with_meaning = |value| meaning(&value).into_iter().fold(value, |value, (_, text)| value.help(text));
            let values: Vec<_> = option.get_possible_values().into_iter().map(with_meaning).collect();
            option.value_parser(values)
        }
        Some("by") => {
            let types = ColumnType::NAMED.map(|(name, _)| name).join(", ");
            let help = format!("{}. The types are {types} and decimal(P,S)", text(option.get_help()));
            option.long_help(help)
        }
        _ => option,
    }
}

fn text(styled: Option<&StyledStr>) -> String {
    styled.map(StyledStr::to_string).unwrap_or_default()
}

fn rank(page: &Page, option: &Arg) -> Option<usize> {
    page.commonest
        .split(' ')
        .position(|name| name.strip_prefix("--").is_some_and(|name| Some(name) == option.get_long()))
}

/// Prints the help that these words, the process's arguments, ask for.
pub(super) fn print(words: &[String], top: Command) -> std::io::Result<()> {
    let top = arranged(top);
    let name = words.get(usize::from(words.first().is_some_and(|word| word == "help")));
    let mut command = name.and_then(|name| top.find_subcommand(name)).unwrap_or(&top).clone();
    match Page::of(command.get_name()).filter(|_| words.iter().any(|word| word == "-h")) {
        Some(_) if command.has_subcommands() => overview(command).print_help(),
        Some(page) => brief(command, page).print_help(),
        None => command.print_long_help(),
    }
}

/// The commands that work on data, on one screen.
fn overview(top: Command) -> Command {
    let ending = "For a command's options and examples, see: partcomb COMMAND -h\n\
                  For exit statuses, completions and man pages, see: partcomb --help";
    top.help_template(format!("{BRIEF_START}{{subcommands}}\n\n{ending}"))
        .mut_subcommands(|command| if SERVICES.contains(&command.get_name()) { command.hide(true) } else { command })
}

/// What fits a screen: the commonest options, each in a line, and the first examples.
fn brief(command: Command, page: &Page) -> Command {
    let after_help = text(command.get_after_help());
    let mut started = 0;
    let examples = after_help.lines().skip_while(|line| *line != "Examples:").take_while(|line| {
        started += usize::from(line.starts_with("  ") && !line.starts_with("   "));
        started <= BRIEF_EXAMPLES
    });
    let examples = examples.collect::<Vec<_>>().join("\n");
    let ending = format!("{examples}\n\nFor all options, see: partcomb {} --help", page.command);
    let arguments = if page.commonest.is_empty() { "{positionals}" } else { "{options}" };
    command.help_template(format!("{BRIEF_START}{arguments}{{after-help}}")).after_help(ending).mut_args(|argument| {
        let is_rare = argument.is_last_set() || !argument.is_positional() && rank(page, &argument).is_none();
        let own = |name: String| SUMMARIES.iter().find(|(own, _)| *own == name).map(|(_, summary)| summary.to_string());
        let summary =
            argument.get_long().and_then(|long| own(format!("{} --{long}", page.command)).or(own(format!("--{long}"))));
        match summary {
            Some(summary) => {
                argument.help(summary).hide_possible_values(true).hide_default_value(true).visible_alias(None)
            }
            None => argument.clone().help(without_asides(&text(argument.get_help()))),
        }
        .hide(is_rare)
    })
}

/// Drops what follows a semicolon, and every default but the first.
fn without_asides(help: &str) -> String {
    let (help, default) = help.split_once(" [default: ").unwrap_or((help, ""));
    let help = help.split("; ").next().unwrap_or(help);
    match default.split(", or ").next().unwrap_or(default).trim_end_matches(']') {
        "" => help.to_owned(),
        default => format!("{help} [default: {default}]"),
    }
}

/// Makes clap's complaint safe to print, and has it suggest our name for what other tools call otherwise.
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

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn each_command_has_a_page_that_names_only_its_own_options() {
        let top = arranged(crate::cli::Cli::command().disable_help_subcommand(true));
        for command in top.get_subcommands().filter(|command| !command.is_hide_set()) {
            let page = Page::of(command.get_name()).unwrap();
            let ranked = command.get_arguments().filter_map(|option| rank(page, option));
            assert!(ranked.eq(0..page.commonest.split_whitespace().count()), "{}", page.command);
        }
    }

    #[test]
    fn each_idle_option_and_each_summary_is_for_an_option_that_exists() {
        let top = arranged(crate::cli::Cli::command());
        let has = |command: &Command, name: &str| command.get_arguments().any(|own| own.get_long() == Some(&name[2..]));
        for (command, names) in
            IDLE_OPTIONS.iter().copied().chain(SUMMARIES.iter().filter_map(|own| own.0.split_once(' ')))
        {
            assert!(names.split(' ').all(|name| has(top.find_subcommand(command).unwrap(), name)), "{command} {names}");
        }
        for (name, _) in SUMMARIES.iter().filter(|(name, _)| name.starts_with('-')) {
            assert!(top.get_subcommands().any(|command| has(command, name)), "{name}");
        }
    }
}

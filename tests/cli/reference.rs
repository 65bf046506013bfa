//! Makes docs/reference.md from the command line's definitions, and checks that the committed page is current.

use clap::builder::StyledStr;
use clap::{Arg, Command};

use crate::common::repository;

const UPDATE: &str = "UPDATE_DOCS=1 cargo test --test cli reference::";
/// An option that reads the same in this many commands is described once, at the end of the page.
const SHARED_BY: usize = 3;
const INTRODUCTION: &str = "\
This page has the text of each command's `--help`. Options that several commands take are under
[Shared options](#shared-options). [Tables](tables.md) explains columns, [Formats](formats.md) the input files, and
[Parity](parity.md) the hashes, types and limits.
";

#[test]
fn the_reference_is_current() {
    let path = repository("docs/reference.md");
    let page = page();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "docs/reference.md is out of date; run: {UPDATE}");
}

fn page() -> String {
    let mut top = partcomb::cli::definition().disable_help_subcommand(true);
    top.build();
    let commands: Vec<_> = top.get_subcommands().filter(|command| !command.is_hide_set()).collect();
    let all_entries: Vec<_> = commands.iter().flat_map(|command| options(command)).map(entry).collect();
    let is_shared = |option: &Arg| {
        let own = entry(option);
        option.get_help_heading().is_some() && all_entries.iter().filter(|other| **other == own).count() >= SHARED_BY
    };

    let mut page = format!("<!-- Generated from src/cli. To update it: {UPDATE} -->\n\n# Command reference\n\n");
    page += INTRODUCTION;
    page += "\n| command | purpose |\n|---|---|\n";
    for command in &commands {
        page += &format!("| [`{0}`](#{0}) | {1} |\n", command.get_name(), escaped(command.get_about()));
    }
    page += "\n## All commands\n\n";
    page += paragraphs(top.get_after_long_help()).trim_end();
    page += "\n";
    let mut shared = Vec::new();
    for command in commands {
        let (common, own): (Vec<_>, Vec<_>) = options(command).partition(|option| is_shared(option));
        page += &command_section(command, &own, &common);
        shared.extend(common);
    }
    page += "\n## Shared options\n";
    for (heading, options) in by_heading(&shared) {
        page += &format!("\n### {heading}\n\n");
        page.extend(options.into_iter().map(entry));
    }
    page
}

fn command_section(command: &Command, own: &[&Arg], shared: &[&Arg]) -> String {
    let usage = command.clone().render_usage().to_string();
    let mut text = format!("\n## {}\n\n`{}`\n\n", command.get_name(), usage.trim_start_matches("Usage: "));
    text += &paragraphs(command.get_long_about().or(command.get_about()));
    text += &paragraphs(command.get_after_help());
    text.extend(own.iter().copied().map(entry));
    for (heading, options) in by_heading(shared) {
        let names: Vec<_> = options.iter().map(|option| format!("`{}`", names(option))).collect();
        text += &format!("- [{heading}](#{}): {}\n", heading.to_lowercase(), names.join(", "));
    }
    text
}

fn options(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|option| !option.is_hide_set() && option.get_id() != "help")
}

/// Groups the options in the order of their first appearance, and drops repeats.
fn by_heading<'a>(options: &[&'a Arg]) -> Vec<(&'a str, Vec<&'a Arg>)> {
    let mut groups: Vec<(&str, Vec<&Arg>)> = Vec::new();
    for &option in options {
        let heading = option.get_help_heading().unwrap();
        match groups.iter_mut().find(|(known, _)| *known == heading) {
            Some((_, group)) if group.iter().any(|known| entry(known) == entry(option)) => {}
            Some((_, group)) => group.push(option),
            None => groups.push((heading, vec![option])),
        }
    }
    groups
}

/// Such as `-n/--partitions`.
fn names(option: &Arg) -> String {
    let short = option.get_short().map(|letter| format!("-{letter}"));
    let long = option.get_long_and_visible_aliases().unwrap_or_default().into_iter().map(|name| format!("--{name}"));
    short.into_iter().chain(long).collect::<Vec<_>>().join("/")
}

/// An item of a Markdown list, with the option's whole help and its values.
fn entry(option: &Arg) -> String {
    let takes_value = option.get_action().takes_values();
    let value = option.get_value_names().filter(|_| takes_value).map_or("", |names| &names[0]);
    let help = escaped(option.get_long_help().or(option.get_help())).replace("\n\n", "\n\n  ");
    let mut text = format!("- `{}`: {help}", format!("{} {value}", names(option)).trim());
    if let Some(default) = option.get_default_values().first().filter(|_| takes_value) {
        text += &format!(" [default: {}]", default.display());
    }
    let values: Vec<_> = option.get_possible_values().into_iter().filter(|value| !value.is_hide_set()).collect();
    if values.iter().any(|value| value.get_help().is_some()) {
        text.extend(values.iter().map(|value| format!("\n  - `{}`: {}", value.get_name(), escaped(value.get_help()))));
    } else if !values.is_empty() {
        text += &format!(" [one of: {}]", values.iter().map(|value| value.get_name()).collect::<Vec<_>>().join(", "));
    }
    text + "\n"
}

/// A paragraph with a heading, such as "Examples:", is laid out by hand, so it becomes a block of code.
fn paragraphs(text: Option<&StyledStr>) -> String {
    let paragraph = |text: &str| match text.split_once(":\n") {
        Some((heading, lines)) => format!("{heading}:\n\n```text\n{}\n```\n\n", textwrap::dedent(lines)),
        None => format!("{}\n\n", escaped(Some(&text.to_owned().into()))),
    };
    text.map(|text| text.to_string().split("\n\n").map(paragraph).collect()).unwrap_or_default()
}

fn escaped(text: Option<&StyledStr>) -> String {
    let text = text.map(StyledStr::to_string).unwrap_or_default();
    ["\\", "<", "*", "_"].iter().fold(text, |text, special| text.replace(special, &format!("\\{special}")))
}

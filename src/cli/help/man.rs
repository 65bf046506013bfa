//! One man page for each command, and an overview.

use std::io;

use clap::{Arg, Command};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::pages::Page;
use super::text;

const ENVIRONMENT: [(&str, &str); 5] = [
    ("TMPDIR", "Where to spill what does not fit the memory."),
    ("NO_COLOR", "If set, messages and help have no colour."),
    ("PARTCOMB_PORTABLE", "If 1, turns the vector instructions off. It changes no result."),
    ("PARTCOMB_NO_AVX512", "If 1, uses no vector instructions beyond AVX2. It changes no result."),
    ("mapreduce_*, stream_*", "The settings that Streaming hands to a task. Options override them."),
];

pub(in crate::cli) fn title(command: &Command) -> &str {
    command.get_display_name().unwrap_or(command.get_name())
}

/// The command has been [`arranged`](super::arranged).
pub(in crate::cli) fn page(command: &Command) -> io::Result<String> {
    let after_help = text(command.get_after_help());
    let (notes, examples) = after_help.split_once("Examples:\n").unwrap_or((&after_help, ""));
    let about = Page::of(command.get_name());

    let mut head = Roff::new();
    let source = concat!("partcomb ", env!("CARGO_PKG_VERSION"));
    head.control("TH", [&*title(command).to_uppercase(), "1", "\"\"", source, "User Commands"]);
    // A hyphen within an option or a name would be copied with it.
    head.control("nh", []).control("ad", ["l"]);
    head.control("SH", ["NAME"]).text([roman(format!("{} - {}", title(command), text(command.get_about())))]);
    let name = title(command).replace('-', " ");
    let usage = command.clone().render_usage().to_string();
    let arguments = usage.split_once(command.get_name()).map_or("", |(_, rest)| rest).replace(['<', '>'], "");
    head.control("SH", ["SYNOPSIS"]).text([bold(name), roman(arguments)]);
    head.control("SH", ["DESCRIPTION"]);
    paragraphs(&mut head, &format!("{}\n\n{notes}", about.map_or("", |page| page.description)));
    if command.has_subcommands() {
        let commands = command.get_subcommands().filter(|command| Page::of(command.get_name()).is_some());
        list(&mut head, "COMMANDS", commands.map(|command| (command.get_name(), text(command.get_about()))));
    }

    let mut options = Vec::new();
    Man::new(command.clone().mut_args(with_bare_names_in_line)).render_options_section(&mut options)?;
    let options = String::from_utf8_lossy(&options);
    let options = options.lines().skip_while(|line| !line.starts_with(".SH")).filter(|line| *line != ".SH OPTIONS");
    let options: String = options.map(|line| line.replacen(".SH ", ".SS ", 1) + "\n").collect();

    let mut tail = Roff::new();
    verbatim(tail.control("SH", ["EXAMPLES"]), examples.split("\n\n").next().unwrap_or_default());
    list(&mut tail, "EXIT STATUS", about.into_iter().flat_map(Page::statuses));
    let see_also = if command.has_subcommands() {
        list(&mut tail, "ENVIRONMENT", ENVIRONMENT);
        let pages = command.get_subcommands().filter(|command| Page::of(command.get_name()).is_some());
        pages.map(|command| format!("{}(1)", title(command))).collect::<Vec<_>>().join(", ")
            + ". partcomb man COMMAND prints each of them."
    } else {
        "partcomb(1)".to_owned()
    };
    tail.control("SH", ["SEE ALSO"]).text([roman(see_also)]);
    Ok(format!("{}.SH OPTIONS\n{options}{}", head.render(), tail.to_roff()))
}

/// Otherwise each would get a paragraph.
fn with_bare_names_in_line(option: Arg) -> Arg {
    let values = option.get_possible_values();
    if values.is_empty() || values.iter().any(|value| value.get_help().is_some()) {
        return option;
    }
    let names = values.iter().map(|value| value.get_name()).collect::<Vec<_>>().join(", ");
    let help = format!("{} [possible values: {names}]", text(option.get_help()));
    option.long_help(help).hide_possible_values(true)
}

/// A paragraph with an indented line is laid out by hand.
fn paragraphs(page: &mut Roff, text: &str) {
    for (index, paragraph) in text.split("\n\n").filter(|text| !text.trim().is_empty()).enumerate() {
        if index > 0 {
            page.control("PP", []);
        }
        if paragraph.contains("\n ") { verbatim(page, paragraph) } else { _ = page.text([roman(paragraph.trim())]) }
    }
}

fn verbatim(page: &mut Roff, lines: &str) {
    page.control("nf", []).text([roman(textwrap::dedent(lines).trim_end())]).control("fi", []);
}

fn list(page: &mut Roff, heading: &str, items: impl IntoIterator<Item = (impl ToString, impl ToString)>) {
    page.control("SH", [heading]);
    for (term, meaning) in items {
        page.control("TP", []).text([bold(term.to_string())]).text([roman(meaning.to_string())]);
    }
}

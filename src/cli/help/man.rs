//! One man page for each command, and an overview.

use std::io;

use clap::Command;
use clap::builder::StyledStr;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

/// The page's name, such as `partcomb-sort`.
pub(in crate::cli) fn title(command: &Command) -> &str {
    command.get_display_name().unwrap_or(command.get_name())
}

/// The page in roff. The command must have been built, or it has no options yet.
pub(in crate::cli) fn page(command: &Command) -> io::Result<Vec<u8>> {
    let man = Man::new(command.clone()).source(concat!("partcomb ", env!("CARGO_PKG_VERSION"))).manual("User Commands");
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    // Without hyphenation, an option can be copied from the page.
    Roff::new().control("nh", []).control("ad", ["l"]).to_writer(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;
    if command.has_subcommands() {
        man.render_subcommands_section(&mut page)?;
    }
    closing_sections(command).to_writer(&mut page)?;
    Ok(page)
}

/// The text that ends `--help`. A paragraph with a heading, such as "Examples:", keeps its line breaks.
fn closing_sections(command: &Command) -> Roff {
    let text = command.get_after_long_help().or(command.get_after_help()).map(StyledStr::to_string).unwrap_or_default();
    let mut roff = Roff::new();
    for (index, paragraph) in text.split("\n\n").enumerate() {
        match paragraph.split_once(":\n") {
            Some((heading, lines)) => {
                roff.control("SH", [&*heading.to_uppercase()]);
                roff.control("nf", []).text([roman(textwrap::dedent(lines))]).control("fi", [])
            }
            None if index == 0 => roff.control("SH", ["NOTES"]).text([roman(paragraph)]),
            None => roff.control("PP", []).text([roman(paragraph)]),
        };
    }
    if !command.has_subcommands() {
        roff.control("SH", ["SEE ALSO"]).text([roman("partcomb(1), for the exit statuses and the environment")]);
    }
    roff
}

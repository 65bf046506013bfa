//! `partcomb completions` and `partcomb man`, both made from the argument definitions.

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli::context::Context;
use crate::error::{Error, Result};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  source <(partcomb completions bash)\n  partcomb completions zsh > ~/.zfunc/_partcomb"
)]
pub(in crate::cli) struct CompletionsArgs {
    /// The shell to complete for
    shell: Shell,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  partcomb man | man -l -\n  partcomb man > ~/.local/share/man/man1/partcomb.1")]
pub(in crate::cli) struct ManArgs {}

pub(in crate::cli) fn completions(args: &CompletionsArgs, mut command: Command, context: &Context) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "partcomb", &mut script);
    context.print(script)
}

/// One page, with a section for each command.
pub(in crate::cli) fn man(command: Command, context: &Context) -> Result<()> {
    let mut command = command.disable_help_subcommand(true).term_width(72);
    command.build();
    let (mut page, top) = (Vec::new(), Man::new(command.clone()));
    let head = [Man::render_title, Man::render_name_section, Man::render_synopsis_section];
    head.iter().try_for_each(|render| render(&top, &mut page)).map_err(Error::output)?;
    section(&mut page, "DESCRIPTION", &mut command);
    for subcommand in command.get_subcommands_mut() {
        section(&mut page, &format!("PARTCOMB {}", subcommand.get_name().to_uppercase()), subcommand);
    }
    context.print(page)
}

fn section(page: &mut Vec<u8>, title: &str, command: &mut Command) {
    let help = command.render_long_help().to_string().replace('\\', r"\e").replace('-', r"\-").replace('\'', r"\(aq");
    let lines: String = help.lines().map(|line| format!("\\&{line}\n")).collect();
    page.extend(format!(".SH \"{title}\"\n.nf\n{lines}.fi\n").bytes());
}

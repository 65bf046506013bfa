//! `partcomb completions` and `partcomb man`.

use std::fs;
use std::path::PathBuf;

use clap::Command;
use clap_complete::Shell;

use crate::cli::context::Context;
use crate::cli::help;
use crate::error::show::{path_name, quote};
use crate::error::suggest::choices;
use crate::error::{Error, Result};

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  source <(partcomb completions bash)
  partcomb completions zsh > ~/.zfunc/_partcomb
  partcomb completions fish > ~/.config/fish/completions/partcomb.fish";

const MAN_EXAMPLES: &str = "\
Examples:
  partcomb man reduce | man -l -
  partcomb man --output ~/.local/share/man/man1";

#[derive(clap::Args)]
#[command(after_help = COMPLETIONS_EXAMPLES)]
pub(in crate::cli) struct CompletionsArgs {
    /// The shell to complete for
    shell: Shell,
}

#[derive(clap::Args)]
#[command(after_help = MAN_EXAMPLES)]
pub(in crate::cli) struct ManArgs {
    /// The command whose page to print [default: the overview]
    command: Option<String>,

    /// Write every page into this folder instead
    #[arg(short, long, value_name = "DIR", conflicts_with = "command")]
    output: Option<PathBuf>,
}

pub(in crate::cli) fn completions(args: &CompletionsArgs, top: Command, context: &Context) -> Result<()> {
    context.print(help::completions::script(args.shell, top))
}

pub(in crate::cli) fn man(args: &ManArgs, top: Command, context: &Context) -> Result<()> {
    let mut top = top.disable_help_subcommand(true);
    top.build();
    if let Some(folder) = &args.output {
        let write =
            |command| fs::write(folder.join(format!("{}.1", help::man::title(command))), help::man::page(command)?);
        let written = fs::create_dir_all(folder)
            .and_then(|()| top.get_subcommands().filter(is_shown).chain([&top]).try_for_each(write));
        return written.map_err(|error| Error::io(format!("write into {}", path_name(folder)), error));
    }
    let unknown = |name: &str| {
        let names: Vec<_> = top.get_subcommands().filter(is_shown).map(Command::get_name).collect();
        Error::usage(format!("{} is not a command; {}", quote(name.as_bytes()), choices(name, names)))
    };
    let command =
        args.command.as_ref().map_or(Ok(&top), |name| top.find_subcommand(name).ok_or_else(|| unknown(name)))?;
    context.print(help::man::page(command).map_err(Error::output)?)
}

fn is_shown(command: &&Command) -> bool {
    !command.is_hide_set()
}

//! `partcomb job`.

use std::path::PathBuf;

use crate::cli::args::{JobArgs, push_option};
use crate::cli::context::Context;
use crate::cli::inputs::{InputFile, ReadAs};
use crate::error::Result;
use crate::error::show::shell_words;
use crate::job::arguments::Arguments;
use crate::launch::boost::{self, TaskCommands};
use crate::launch::description::{Description, Handler};
use crate::runner::paths::{self, FileSystem};

const EXAMPLES: &str = "\
Without --op, the job only partitions and sorts the records.

Examples:
  partcomb job -n 8 --op sum --input books --output counts \\
      --mapper ./words.py --file words.py
  partcomb job -n 3 --sort-key 1,1 --sort-key 2,2nr --input in --output out | sh";

/// A longer header would crowd the command.
const LONGEST_HEADER: usize = 4 << 10;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    job: JobArgs,
}

pub(in crate::cli) fn run(Args { job }: &Args, context: &Context) -> Result<()> {
    let context = &context.outside_task();
    let arguments = arguments(job, context)?;
    job.executable.warn_unless_static(context)?;
    let lines = ["mapred streaming".to_owned()].into_iter().chain(arguments.lines().map(|words| shell_words(&words)));
    context.print(lines.collect::<Vec<_>>().join(" \\\n  ") + "\n")
}

fn arguments(job: &JobArgs, context: &Context) -> Result<Arguments> {
    let mut description = job.description(context)?;
    Ok(match description.handler()? {
        _ if description.gains_nothing_from_blocks() => description.command(Handler::Hadoop)?.into_arguments()?,
        Handler::Hadoop => {
            let plain = description.command(Handler::Hadoop)?.into_arguments()?;
            let tasks = TaskCommands { executable: None, memory: description.memory, options: &[] };
            // Such a job may name a Java class, and is then right without blocks.
            boost::rewrite(plain.clone(), &[], tasks).unwrap_or(plain)
        }
        Handler::Partcomb => with_record_tasks(job, &description, context)?,
    })
}

fn with_record_tasks(job: &JobArgs, description: &Description, context: &Context) -> Result<Arguments> {
    let mut command = description.command(Handler::Partcomb)?;
    let mut choice = description.choice.clone();
    if let Some(path) = &mut choice.file {
        // Hadoop gives a task one link to a file, however often that is shipped.
        let shipped = command.files.iter().find(|(own, _)| own == path).map(|(_, name)| name.clone());
        *path = PathBuf::from(format!("./{}", shipped.map_or_else(|| command.ship(path, None), Ok)?));
    }
    let mut options = job.records.words(&choice, &description.records);
    if let Some(header) = first_header(description, context).filter(|header| header.len() <= LONGEST_HEADER) {
        push_option(&mut options, "--first-header", header);
    }
    boost::rewrite(
        command.into_arguments()?,
        &[],
        TaskCommands { executable: None, memory: description.memory, options: &options },
    )
}

/// None unless the job has headers and its inputs are on this machine. Its tasks then need equal headers.
pub(super) fn first_header(Description { inputs, records, .. }: &Description, context: &Context) -> Option<Vec<u8>> {
    let paths = paths::files_of(inputs, FileSystem::MACHINE)
        .ok()
        .filter(|paths| records.reading.header && !paths.is_empty())?;
    let files = InputFile::check_all(&paths).ok()?;
    records.first_header_of(files.iter().map(|file| file.input(context, ReadAs::Text)).collect()).ok()?
}

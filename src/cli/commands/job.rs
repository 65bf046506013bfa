//! `partcomb job`.

use std::collections::HashSet;

use crate::cli::args::{JobArgs, push_option};
use crate::cli::context::Context;
use crate::cli::inputs::{InputFile, ReadAs};
use crate::error::cause::JobFault;
use crate::error::show::{grouped, quote, shell_words};
use crate::error::{Error, Result};
use crate::job::arguments::Arguments;
use crate::launch::boost::{self, TaskCommands, URI_PREFIX_LEN};
use crate::launch::description::Description;
use crate::runner::paths::{self, FileSystem};

const EXAMPLES: &str = "\
Without --op, the job only partitions and sorts the records.

Examples:
  partcomb job -n 8 --op sum --input books --output counts \\
      --mapper ./words.py --file words.py
  partcomb job -n 3 --sort-key 1,1 --sort-key 2,2nr --input in --output out | sh";

/// A longer header would crowd the command.
const LONGEST_HEADER: usize = 4 << 10;
/// Linux starts no program whose environment has a longer entry.
const LONGEST_VARIABLE_LEN: usize = 128 << 10;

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
    let (description, options) = job.description(context)?;
    let mut command = description.command()?;
    check_inputs_suit_a_cluster(&description, &command.arguments)?;
    let choice = description.ship_choice(&mut command)?;
    let mut words = Vec::new();
    if !options.are_given() {
        push_option(&mut words, "-n", "1");
    }
    words.extend(options.words(&choice));
    if let Some(header) = first_header(&description, context).filter(|header| header.len() <= LONGEST_HEADER) {
        push_option(&mut words, "--first-header", header);
    }
    let tasks = TaskCommands { executable: None, memory: job.budget.memory, options: &words };
    boost::rewrite_record_job(command.into_arguments()?, &description.records, tasks)
}

/// Refuses now what would fail every task.
fn check_inputs_suit_a_cluster(Description { inputs, records, .. }: &Description, arguments: &Arguments) -> Result<()> {
    if inputs.iter().map(|input| input.len() + URI_PREFIX_LEN).sum::<usize>() > LONGEST_VARIABLE_LEN {
        let count = grouped(inputs.len() as u64);
        return Err(Error::usage(format!(
            "Hadoop hands each task the list of inputs, and {count} are too many for that; name a folder or a glob"
        )));
    }
    let mut seen = HashSet::new();
    let problem = match inputs.iter().find(|input| !seen.insert(*input)) {
        _ if !records.depends_on_input_order() => return Ok(()),
        Some(input) => format!("the input {} is named twice", quote(input.as_bytes())),
        None if arguments.first("inputformat").is_some_and(|class| class.contains("Combine")) => {
            "the job's input format mixes files in a map".to_owned()
        }
        None => return Ok(()),
    };
    Err(Error::usage(problem).because(JobFault::InputOrderUnknown))
}

/// The header of the job's first input. None unless the job has headers and its inputs are on this machine.
/// Without it, a job on a cluster fails if its inputs have different headers.
pub(super) fn first_header(Description { inputs, records, .. }: &Description, context: &Context) -> Option<Vec<u8>> {
    let paths = paths::files_of(inputs, FileSystem::MACHINE)
        .ok()
        .filter(|paths| records.reading.header && !paths.is_empty())?;
    let files = InputFile::check_all(&paths).ok()?;
    records.first_header_of(files.iter().map(|file| file.input(context, ReadAs::Text)).collect()).ok()?
}

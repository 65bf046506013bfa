//! The command line. It serves the executable alone, and is no part of the library's interface.

mod args;
mod commands;
mod console;
mod context;
mod decoding;
mod ending;
mod help;
mod inputs;
mod process;
mod report;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::commands::{
    boost, cat, combine, diff, explain, generate, job, local, partition, plan, run, skew, sort, split, streaming, task,
    verify,
};
use self::context::Context;
pub use self::ending::{check_allocation, end_for_lack_of_memory};
pub use self::process::keep_closed_streams_failing;
use crate::combine::Form;
use crate::error::cause::{Cause, RunFault};
use crate::error::{Error, ErrorKind, Result};

const AFTER_HELP: &str = "\
Examples:
  partcomb partition -n 10 data.tsv       each line behind its partition
  partcomb reduce --op sum data.tsv       one total for each key
  partcomb explain -n 10 hello            where a key goes, and why
  partcomb verify output/                 check a job's part files

Exit status:
  0 success, 1 a check found a mismatch, 2 usage, 3 bad data, 4 I/O,
  5 a task's command failed";

/// Partition, sort and combine key/value lines exactly as Hadoop's Java does
#[derive(Parser)]
#[command(name = "partcomb", version, after_help = AFTER_HELP, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Only the command that runs has its arguments built, which a short-lived combiner notices.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Print each line behind its partition
    Partition(partition::Args),
    /// Print the lines in Hadoop's key order, or by --sort-key
    Sort(sort::Args),
    /// Collapse equal keys into partial results, as a combiner
    Combine(combine::CombineArgs),
    /// Print the final result, one line for each key
    Reduce(combine::ReduceArgs),
    /// Write a folder of part files, one for each partition
    Split(split::Args),
    /// Print the records of files and part folders, in any format
    Cat(cat::Args),
    /// Check that two outputs have the same records
    Diff(diff::Args),
    /// Check that every record is in the right part file
    Verify(verify::Args),
    /// Show a key's hashed bytes, hash and partition
    Explain(explain::Args),
    /// Show the load on each partition, and the hot keys
    Skew(skew::Args),
    /// Print a balanced table or split-point file for some data
    Plan(plan::Args),
    /// Speed up the Streaming jobs of a command, on your own Hadoop
    Boost(boost::Args),
    /// Be a task of a boosted job
    #[command(hide = true)]
    Task(task::Args),
    /// Print a Hadoop Streaming command; it submits nothing
    Job(job::Args),
    /// Run a whole job on this machine, from the options that job takes
    Run(run::Args),
    /// Run the arguments of mapred streaming here, with no JVM
    Streaming(streaming::Args),
    /// Run a launch script, mrjob or Luigi with stand-ins for Hadoop
    Local(local::Args),
    /// Print a completion script for a shell
    Completions(generate::CompletionsArgs),
    /// Print a man page, or install them all
    Man(generate::ManArgs),
}

/// How the process ends.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
enum Status {
    Success = 0,
    Mismatch = 1,
    Usage = 2,
    BadData = 3,
    Io = 4,
    TaskFailed = 5,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    ending::survive_size_limit();
    run_with(std::env::args_os())
}

/// Runs the command that these words name, of which the first is the program's.
pub fn run_with(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    let context = Context::from_environment();
    let result = Cli::try_parse_from(words).map_or_else(
        |answer| answer_without_running(answer).map(ExitCode::from),
        |cli| dispatch(cli.command, &context),
    );
    context.console.clear();
    result.unwrap_or_else(|error| {
        process::end_if_reader_left(&error);
        context.console.complain(&error);
        if let Some(Cause::Run(RunFault::Exited(status))) = error.cause() {
            return ExitCode::from(*status);
        }
        match error.kind() {
            _ if error.is_due_to(RunFault::Unreliable) => Status::Mismatch,
            _ if error.is_due_to(RunFault::Command) => Status::TaskFailed,
            ErrorKind::Usage => Status::Usage,
            ErrorKind::Data => Status::BadData,
            ErrorKind::Io => Status::Io,
        }
        .into()
    })
}

fn dispatch(command: Command, context: &Context) -> Result<ExitCode> {
    let verdict = |has_passed| if has_passed { Status::Success } else { Status::Mismatch }.into();
    match command {
        Command::Partition(args) => partition::run(&args, context)?,
        Command::Sort(args) => {
            return Ok(if sort::run(&args, context)? { Status::Success } else { Status::Mismatch }.into());
        }
        Command::Combine(args) => combine::run(Form::Partial, &args.into(), context)?,
        Command::Reduce(args) => combine::run(Form::Final, &args, context)?,
        Command::Split(args) => split::run(&args, context)?,
        Command::Cat(args) => cat::run(&args, context)?,
        Command::Diff(args) => return diff::run(&args, context).map(verdict),
        Command::Verify(args) => return verify::run(&args, context).map(verdict),
        Command::Explain(args) => explain::run(&args, context)?,
        Command::Skew(args) => skew::run(&args, context)?,
        Command::Plan(args) => plan::run(&args, context)?,
        Command::Boost(args) => boost::run(&args, context)?,
        Command::Task(args) => task::run(&args, context)?,
        Command::Job(args) => job::run(&args, context)?,
        Command::Run(args) => run::run(args, context)?,
        Command::Streaming(args) => streaming::run(args, context)?,
        Command::Local(args) => return local::run(args, context).map(ExitCode::from),
        Command::Completions(args) => generate::completions(&args, Cli::command(), context)?,
        Command::Man(args) => generate::man(&args, Cli::command(), context)?,
    }
    Ok(Status::Success.into())
}

/// Prints the help, the version, or what is wrong with the arguments.
fn answer_without_running(mut answer: clap::Error) -> Result<Status> {
    let words: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    if answer.kind() == clap::error::ErrorKind::DisplayHelp {
        if let Some(advice) = help::other_tools::mistaken_for_help(&words) {
            return Err(Error::usage(advice));
        }
        return help::print(&words, Cli::command()).map(|()| Status::Success).map_err(Error::output);
    }
    help::improve(&mut answer, &Cli::command(), words.first().map_or("", String::as_str));
    match (answer.print(), answer.use_stderr()) {
        (_, true) => Ok(Status::Usage),
        (printed, false) => printed.map(|()| Status::Success).map_err(Error::output),
    }
}

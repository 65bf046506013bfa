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
mod status;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::commands::{
    boost, cat, combine, diff, explain, generate, job, local, partition, plan, run, skew, sort, split, streaming, task,
    verify,
};
use self::context::Context;
pub use self::ending::{check_allocation, end_for_lack_of_memory};
pub use self::process::keep_closed_streams_failing;
use self::status::Status;
use crate::combine::Form;
use crate::error::cause::{Cause, RunFault};
use crate::error::{Error, ErrorKind, Result};

const ABOUT: &str = "Hadoop's shuffle as one fast executable: partition, sort and combine key/value lines exactly as Hadoop's Java does";

const AFTER_HELP: &str = "\
For a command's commonest options, see: partcomb COMMAND -h
For examples, exit statuses and more, see: partcomb --help";

const AFTER_LONG_HELP: &str = "\
A record is a line, and its key is what comes before the first tab. Keys are bytes, and no locale changes a result. \
Inside a Streaming task, the job's settings are the defaults. Each command has -h for its commonest options, and \
--help for all.

With no file, or with -, a command reads stdin. A folder stands for the files in and below it, except those whose \
names start with _ or a dot. Data and reports go to stdout, and all else to stderr. After an error in the input, \
stdout holds whole lines, but a failed write may cut the last line short. When the reader of a pipe leaves, partcomb \
ends quietly by SIGPIPE.

Text in an option may use the escapes \\t, \\xNN and \\\\. Messages and reports print control bytes and invalid UTF-8 in the \
same way. A size is a number with K, M or G, in powers of 1,024. A --memory above 32G counts as 32G. On a terminal, \
messages are wrapped and coloured, and long work shows a progress bar.

Examples:
  partcomb partition -n 10 data.tsv       prefix each line with its partition
  partcomb reduce --op sum data.tsv       one total for each key
  partcomb explain -n 10 hello            where a key goes, and why
  partcomb verify output/                 check a job's part files

Exit status:
  0  Success
  1  verify, diff or --check found a mismatch
  2  Wrong options, or job settings that cannot work
  3  Bad data, including a key on which Java throws
  4  Reading or writing failed
  5  A command of a job on this machine failed

Environment:
  TMPDIR                 Where to spill what does not fit in memory
  NO_COLOR               Turns colour off
  PARTCOMB_PORTABLE=1    Turns AVX2, AVX-512 and NEON off; no result changes
  PARTCOMB_NO_AVX512=1   Turns only AVX-512 off
  mapreduce_*, stream_*  A Streaming task's settings, which options override";

#[derive(Parser)]
#[command(name = "partcomb", version, about = ABOUT, max_term_width = 100)]
#[command(after_help = AFTER_HELP, after_long_help = AFTER_LONG_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// `defer` builds the arguments of only the command that runs. A short-lived combiner starts faster that way.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Prefix each line with its partition number
    ///
    /// Prints the partition that the chosen partitioner gives each record, then the separator and the line. The lines
    /// keep their order.
    ///
    /// Such a number cannot steer a record in a job, since Hadoop would hash it like any other key. In a mapper, use
    /// --route.
    Partition(partition::Args),

    /// Print the lines in Hadoop's key order, or by --sort-key
    ///
    /// Hadoop orders keys by their unsigned bytes, so ab comes before abc. What does not fit in memory spills to disk.
    /// The output never depends on that, or on the number of threads.
    ///
    /// A sort key is FIELD[.BYTE][,FIELD[.BYTE]] and then letters, as in 2,2nr. Without an end, it runs to the end of
    /// the line. With --header it may be NAME[:LETTERS]. A flag such as -n gives its letter to each sort key that has
    /// none, or else to the record's key. --by COLUMN:TYPE orders by the values of that type.
    ///
    /// The letter n reads numbers as reduce does. An empty field and NaN sort first, and other text is an error. The
    /// number that starts a line may also end at a space, as in the output of uniq -c, if the sort key has no end.
    ///
    /// A field that a line lacks is empty, but it is an error if no line has it. A cell that --null names sorts first.
    /// In CSV, a sort key is made of whole cells, and their quotes do not count.
    ///
    /// If no option names the key, -f and -V compare whole lines. Without those two, -u then refuses lines that tie
    /// but differ.
    ///
    /// The flags and letters work as in GNU sort under LC_ALL=C, with -s and a tab as the separator. There are two
    /// differences. Without -k, the key is the first field and not the whole line. And n is strict: GNU sort takes +7,
    /// an empty field and text for zero, and 1e3 for one.
    Sort(sort::Args),

    /// Collapse equal keys into partial results, as a combiner
    ///
    /// It never changes a key, and it reads its own output. So you may cut the input anywhere, pass each piece through
    /// combine any number of times, and join the pieces in order: reduce prints the same bytes.
    ///
    /// In a job, pipe the mapper's output into combine --group all, so that Hadoop has fewer records to sort.
    Combine(combine::CombineArgs),

    /// Print the final result, one line for each key
    ///
    /// The keys come out in Hadoop's order. The input may be in any order, and may mix records with the partial results
    /// of combine.
    ///
    /// What does not fit in memory spills to disk. That includes the values of one key, so a median may have any number
    /// of them. Only concat and aggregate must hold a key's values in memory.
    Reduce(combine::ReduceArgs),

    /// Write a folder of part files, one for each partition
    ///
    /// Writes part-00000 and so on, empty parts included, and _SUCCESS. Without --sort, each part keeps the input's
    /// order.
    ///
    /// The parts are written in a hidden folder, .DIR.partial-*, which is renamed to DIR once they are on disk. An
    /// error or a signal removes that folder. If SIGKILL leaves it behind, the next run that writes beside it removes
    /// it.
    Split(split::Args),

    /// Print the records of files and part folders, in any format
    ///
    /// Prints each input in turn, and a header only once. Compressed files are decompressed, and SequenceFiles and
    /// Parquet files become lines.
    Cat(cat::Args),

    /// Run a script's Streaming jobs with partcomb's shuffle
    ///
    /// Runs a command. Each Streaming job that it launches still runs on your own Hadoop, but the records cross the
    /// shuffle in large compressed blocks. Nothing is installed on the cluster. A job that cannot be boosted runs
    /// unchanged, and so does one with -D partcomb.boost=false. At the end, a few lines on stderr list the jobs, their
    /// times, and why any was not boosted.
    ///
    /// Each reducer gets the same records, with the keys in the same order. The values of one key may come in another
    /// order, so a job that depends on their order can give another result. --compare finds such jobs.
    ///
    /// Once the command has started, partcomb exits with its status.
    Boost(boost::Args),

    /// Print a Hadoop Streaming command; it submits nothing
    ///
    /// The command has every setting that the job's partitioner, order and operations need. Pipe it to sh to submit it,
    /// or give run the same options to try it here.
    ///
    /// The job ships this executable to each task, so use a static build for the nodes' processor.
    Job(job::Args),

    /// Run a launch script, mrjob or Luigi with stand-ins for Hadoop
    ///
    /// Runs a command with stand-ins for hadoop, hdfs, mapred and yarn. They come first on its PATH, and also answer in
    /// place of a real launcher that it calls by a path. They run Streaming jobs and file commands on this machine. A
    /// folder stands in for HDFS, and no path or link leads out of it.
    ///
    /// Once the command has started, partcomb exits with its status.
    Local(local::Args),

    /// Run one job, from the arguments of mapred streaming
    ///
    /// The job runs on this machine. Each of its commands gets the records and the environment that Hadoop would give
    /// it.
    Streaming(streaming::Args),

    /// Run one job, from the options of partcomb job
    ///
    /// The job runs on this machine, and writes a folder of part files. The mapper and the reducer are shell commands,
    /// and both are optional.
    Run(run::Args),

    /// Check that every record is in the right part file
    ///
    /// Takes each file's partition from its name, and reports the records that belong in another. If you do not know
    /// the partitioner, --detect looks for it.
    Verify(verify::Args),

    /// Check that two outputs have the same records
    ///
    /// Compares two files or part folders. A repeated record must be repeated as often in both. The order of the
    /// records, the number of parts, the codec and the format do not count.
    ///
    /// It reports how many records are changed, missing and extra, with examples. A record counts as changed if its key
    /// has lost one record and gained another.
    Diff(diff::Args),

    /// Show a key's hashed bytes, hash and partition
    ///
    /// Use it when two systems disagree about a key. The hash is shown as that engine prints it.
    Explain(explain::Args),

    /// Show the load on each partition, and the hot keys
    ///
    /// Counts the records that each partition would get, and says what unbalances the load. The plan command can then
    /// even it out.
    Skew(skew::Args),

    /// Print a balanced table or split-point file for some data
    ///
    /// A table places the hot keys, for -p table. Split points keep the keys in order across the partitions, for -p
    /// range.
    Plan(plan::Args),

    /// Print a completion script for a shell
    ///
    /// For bash, zsh and fish, the script also completes partitioners, operations, types and codecs.
    Completions(generate::CompletionsArgs),

    /// Print a man page, or install them all
    Man(generate::ManArgs),

    /// Run as a task of a job that partcomb has prepared
    #[command(hide = true)]
    Task(task::Args),
}

/// Every command and option. The help, the man pages, the completions and docs/reference.md are made from it.
pub fn definition() -> clap::Command {
    help::with_commands_by_purpose(Cli::command())
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    ending::survive_size_limit();
    run_with(std::env::args_os())
}

/// Runs the command that these arguments name. The first argument is the program's own name.
pub fn run_with(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    let context = Context::from_environment();
    let parsed =
        definition().try_get_matches_from(words).and_then(|mut matches| Cli::from_arg_matches_mut(&mut matches));
    let result = parsed.map_or_else(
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
        Command::Sort(args) if args.asks_for_short_help() => help::print_short(definition(), "sort")?,
        Command::Sort(args) => return sort::run(&args, context).map(verdict),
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
        Command::Completions(args) => generate::completions(&args, definition(), context)?,
        Command::Man(args) => generate::man(&args, definition(), context)?,
    }
    Ok(Status::Success.into())
}

/// Prints the help, the version, or what is wrong with the arguments.
fn answer_without_running(mut answer: clap::Error) -> Result<Status> {
    let command = std::env::args_os().nth(1).unwrap_or_default();
    help::improve(&mut answer, &definition(), &command.to_string_lossy());
    match (answer.print(), answer.use_stderr()) {
        (_, true) => Ok(Status::Usage),
        (printed, false) => printed.map(|()| Status::Success).map_err(Error::output),
    }
}

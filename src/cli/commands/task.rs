//! `partcomb task`, which Hadoop runs as the mapper and the reducer of a boosted job.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use clap::ValueEnum;

use crate::cli::args::{Bytes, MemoryArgs, RecordArgs, bytes};
use crate::cli::context::Context;
use crate::cli::decoding;
use crate::cli::ending::with_cleanup;
use crate::cli::inputs::is_named_csv;
use crate::cli::process::{Stdout, enlarged_stdin};
use crate::error::cause::JobFault;
use crate::error::show::escape;
use crate::error::{Error, Result};
use crate::io::{Monitor, read_error};
use crate::job::Task;
use crate::job::globs::split_uri;
use crate::job::property::{EXIT_IS_FAILURE, INPUT_FILE, INPUT_START, TRUNCATE_LIMIT};
use crate::job::words::{shell_step, users_command};
use crate::sort::Resources;
use crate::task::boosted::plan::BoostPlan;
use crate::task::boosted::{self, HadoopHost, MapStdin, ReadsAsFile};
use crate::task::children::Children;
use crate::task::kind::JobKind;
use crate::task::record_job::RecordJob;
use crate::task::role::Role;
use crate::task::streaming_job::StreamingJob;

#[derive(Clone, Copy, Eq, PartialEq, ValueEnum)]
enum TaskSide {
    Map,
    Reduce,
}

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    side: TaskSide,

    /// With -n, the job is one that partcomb job has described, and these are its options.
    #[command(flatten)]
    records: RecordArgs,

    /// The header of the job's first input.
    #[arg(long, value_parser = bytes(), allow_hyphen_values = true)]
    first_header: Option<Bytes>,

    #[command(flatten)]
    memory: MemoryArgs,

    /// The user's shell command. Hadoop has split it into words and lost its quotes, so it is read from the settings.
    #[arg(last = true)]
    command: Vec<OsString>,
}

/// A job, ready for this task to run.
struct PreparedJob {
    plan: BoostPlan,
    kind: Box<dyn JobKind>,
    /// The start of stdin, if it has been read to see what it holds.
    start_of_stdin: Vec<u8>,
    stdin_as_file: Option<ReadsAsFile>,
}

pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<()> {
    let outside = || Error::usage("this is no task of a job").because(JobFault::NotBoosted);
    let task = context.task.ok_or_else(outside)?;
    let result = prepare(args, task, context).and_then(|job| run_task(job, args, task, context));
    if result.is_err() && task.is_false(EXIT_IS_FAILURE) {
        boosted::fail_hadoops_reader(&task, args.side == TaskSide::Reduce, &mut Stdout::default());
    }
    result
}

fn run_task(job: PreparedJob, args: &Args, task: Task, context: &Context) -> Result<()> {
    let PreparedJob { plan, kind, start_of_stdin, stdin_as_file } = job;
    let memory = args.memory.budget.memory.unwrap_or_else(|| boosted::default_budget(task));
    let resources = Resources { memory, ..args.memory.resources(context) };
    let children = Arc::new(Children::in_this_group());
    let log = |lines: &[u8]| _ = io::stderr().write_all(lines);
    let host = HadoopHost::new(task, &plan.plain, resources, &children, &log);
    let stdin = &mut io::Cursor::new(start_of_stdin).chain(enlarged_stdin());
    let stdout = &mut Stdout::default();
    let work = || match args.side {
        TaskSide::Map => boosted::map(&host, &plan, &*kind, MapStdin::new(stdin, &plan, stdin_as_file), stdout),
        TaskSide::Reduce => boosted::reduce(&host, &plan, &*kind, stdin, stdout).map(|()| None),
    };
    let stoppable = children.clone();
    if let Some(warning) = with_cleanup(move || stoppable.stop(), work)? {
        context.console.warn(warning);
    }
    host.report_own_counters();
    Ok(())
}

fn prepare(args: &Args, task: Task, context: &Context) -> Result<PreparedJob> {
    let mut start_of_stdin = Vec::new();
    if !args.records.are_given() {
        let plan = BoostPlan::of_this_task(&[])?;
        return Ok(PreparedJob { plan, kind: Box::new(StreamingJob), start_of_stdin, stdin_as_file: None });
    }
    let mapper = command_of(task, Role::Mapper)?;
    let reducer = command_of(task, Role::Reducer)?;
    let steps = [(Role::Mapper, shell_step(mapper.as_deref())), (Role::Reducer, shell_step(reducer.as_deref()))];
    let plan = BoostPlan::of_this_task(&steps)?;
    let first_header = args.first_header.clone();
    let mut job = RecordJob { mapper, reducer, first_header, ..args.records.record_job(&context.outside_task())? };
    let mut stdin_as_file = None;
    if args.side == TaskSide::Map {
        // Hadoop has turned each carriage return into a line feed, even within a quoted cell.
        job.reading.needs_single_lines = true;
        if job.depends_on_input_order() {
            boosted::check_input_order_is_known(&task)?;
        }
        if job.mapper.is_none() || job.needs_whole_files() {
            stdin_as_file = Some(split_as_file(task, &job, &mut start_of_stdin)?);
        }
    }
    Ok(PreparedJob { plan, kind: Box::new(job), start_of_stdin, stdin_as_file })
}

/// The user's command of a record job, which ends the command with which Hadoop starts that side's tasks.
fn command_of(task: Task, role: Role) -> Result<Option<String>> {
    let setting = role.command_setting();
    let len = task.get(setting).map_or(0, |encoded| encoded.len());
    if task.number::<i64>(TRUNCATE_LIMIT)? == Some(len as i64) {
        return Err(Error::usage(format!("the job's {TRUNCATE_LIMIT} has cut its {role} short; raise it with -D")));
    }
    Ok(task.command(setting).as_deref().and_then(users_command).map(str::to_owned))
}

/// Names a map's split for our own reader. Without a mapper, the lines that Hadoop sends must come from a text file,
/// and the first bytes of stdin are read into `start_of_stdin` to check that.
fn split_as_file(task: Task, job: &RecordJob, start_of_stdin: &mut Vec<u8>) -> Result<ReadsAsFile> {
    let file = task.word(INPUT_FILE).unwrap_or_else(|| "the input".to_owned());
    let start = task.number::<u64>(INPUT_START)?.unwrap_or(0);
    if start > 0 {
        return Ok(ReadsAsFile { name: format!("{file} after byte {start}"), is_named_csv: false });
    }
    if job.mapper.is_none() {
        let read = enlarged_stdin().take(decoding::TELLING_BYTES).read_to_end(start_of_stdin);
        read.map_err(|error| read_error(&file, error))?;
        if !decoding::is_plain_text("".as_ref(), start_of_stdin, &job.reading) {
            return Err(decoding::no_text_for_hadoop(&escape(file.as_bytes())));
        }
    }
    Ok(ReadsAsFile { is_named_csv: is_named_csv(Path::new(split_uri(&file).1)), name: file })
}

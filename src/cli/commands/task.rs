//! `partcomb task`, which Hadoop runs as the mapper and the reducer of a boosted job.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use clap::ValueEnum;

use crate::cli::args::{Bytes, MemoryArgs, RecordArgs, bytes};
use crate::cli::context::Context;
use crate::cli::decoding;
use crate::cli::ending::with_cleanup;
use crate::cli::inputs::is_named_csv;
use crate::cli::process::Stdout;
use crate::error::cause::JobFault;
use crate::error::show::escape;
use crate::error::{Error, Result};
use crate::io::{Monitor, read_error};
use crate::job::Task;
use crate::job::globs::split_uri;
use crate::job::property::{INPUT_FILE, INPUT_START};
use crate::task::boosted::plan::BoostPlan;
use crate::task::boosted::{self, HadoopHost, MapLines};
use crate::task::children::Children;
use crate::task::record_job::RecordJob;

#[derive(Clone, Copy, ValueEnum)]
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
}

pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<()> {
    let outside = || Error::usage("this is no task of a job").because(JobFault::NotBoosted);
    let task = context.task.ok_or_else(outside)?;
    let plan = BoostPlan::of_this_task()?;
    let records = args.records.are_given().then(|| args.records.record_job(&context.outside_task())).transpose()?;
    let records = records.map(|job| RecordJob { first_header: args.first_header.clone(), ..job });
    let children = Arc::new(Children::default());
    let log = |lines: &[u8]| _ = io::stderr().write_all(lines);
    let host = HadoopHost::new(task, &plan.plain, args.memory.resources(context), &children, &log);
    let stdin = &mut io::stdin();
    let stdout = &mut Stdout::default();
    let stoppable = children.clone();
    let work = || match (args.side, records) {
        (TaskSide::Map, None) => boosted::map(&host, &plan, stdin, stdout)
            .map(|found| found.into_iter().for_each(|finding| context.console.warn(finding))),
        (TaskSide::Reduce, None) => boosted::reduce(&host, &plan, stdin, stdout),
        (TaskSide::Map, Some(mut job)) => {
            // Hadoop has turned each carriage return into a line feed, also within a quoted cell.
            job.reading.needs_single_lines = true;
            map_records(task, &host, &plan, &job, stdout)
        }
        (TaskSide::Reduce, Some(job)) => boosted::reduce_records(&host, &plan, &job, stdin, stdout),
    };
    with_cleanup(move || stoppable.stop(), work)?;
    host.report_counts();
    Ok(())
}

/// Unless a mapper is to read the lines that Hadoop sends, they must be from a file of text.
fn map_records(task: Task, host: &HadoopHost, plan: &BoostPlan, job: &RecordJob, stdout: &mut Stdout) -> Result<()> {
    let file = task.word(INPUT_FILE).unwrap_or_else(|| "the input".to_owned());
    let path = Path::new(split_uri(&file).1);
    let start = task.number::<u64>(INPUT_START)?.unwrap_or(0);
    let mut first = Vec::new();
    if start == 0 && !RecordJob::has_mapper(&plan.mapper) {
        io::stdin().take(decoding::TELLING_BYTES).read_to_end(&mut first).map_err(|error| read_error(&file, error))?;
        if !decoding::is_plain_text("".as_ref(), &first, &job.reading) {
            return Err(decoding::no_text_for_hadoop(&escape(file.as_bytes())));
        }
    }
    let name = if start == 0 { file.clone() } else { format!("{file} after byte {start}") };
    let lines = &mut io::Cursor::new(first).chain(io::stdin());
    boosted::map_records(
        host,
        plan,
        job,
        MapLines { name: &name, is_named_csv: start == 0 && is_named_csv(path), lines },
        stdout,
    )
}

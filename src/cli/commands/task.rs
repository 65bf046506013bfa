//! `partcomb task`, which Hadoop runs as the mapper and the reducer of a boosted job.

use std::io::{self, Write};
use std::sync::Arc;

use clap::ValueEnum;

use crate::cli::args::MemoryArgs;
use crate::cli::context::Context;
use crate::cli::ending::with_cleanup;
use crate::cli::process::Stdout;
use crate::error::cause::JobFault;
use crate::error::{Error, Result};
use crate::io::Monitor;
use crate::task::boosted::plan::Plan;
use crate::task::boosted::{self, HadoopHost};
use crate::task::children::Children;

#[derive(Clone, Copy, ValueEnum)]
enum Side {
    Map,
    Reduce,
}

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    side: Side,

    #[command(flatten)]
    memory: MemoryArgs,
}

pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<()> {
    let outside = || Error::usage("this is no task of a job").because(JobFault::NotBoosted);
    let (task, plan) = (context.task.ok_or_else(outside)?, Plan::of_this_task()?);
    let children = Arc::new(Children::default());
    let log = |lines: &[u8]| _ = io::stderr().write_all(lines);
    let host = HadoopHost::new(task, &plan.plain, args.memory.resources(context), &children, &log);
    let (stdin, stdout, stoppable) = (&mut io::stdin(), &mut Stdout::default(), children.clone());
    let work = || match args.side {
        Side::Map => boosted::map(&host, &plan, stdin, stdout),
        Side::Reduce => boosted::reduce(&host, &plan, stdin, stdout).map(|()| None),
    };
    with_cleanup(move || stoppable.stop(), work)?.into_iter().for_each(|finding| context.console.warn(finding));
    host.report_counts();
    Ok(())
}

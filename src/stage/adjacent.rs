//! `--group adjacent`.

use super::combine::{Intake, Job};
use super::output::Output;
use crate::combine::{Entry, Groups, Partials, Printer, Runs, Tally};
use crate::error::Result;
use crate::pipeline::{Kernel, Pipeline};
use crate::record::Batch;

/// Returns the lines written, and what reading noticed.
pub(super) fn run(job: Job, pipeline: &mut Pipeline, output: &mut Output) -> Result<(u64, Tally)> {
    let mut collapser = Collapser::new(job);
    let (mut written, mut tally) = (0, Tally::default());
    if job.combiner.plan.is_parallel() {
        let workers =
            pipeline.parallel(Worker::new(job.intake(), job.printer()), |worker| collapser.stitch(worker, output))?;
        for worker in workers {
            written += worker.inner.printer.lines;
            tally += worker.intake.accumulator.tally();
        }
    } else {
        pipeline.serial(|batch, _, ends_chunk| {
            let Collapser { intake, printer, .. } = &mut collapser;
            let result = intake.read(batch, |groups| print_closed(job, groups, printer));
            if ends_chunk || result.is_err() {
                output.drain(&mut printer.text)?;
            }
            result
        })?;
    }
    tally += collapser.intake.accumulator.tally();
    Ok((written + collapser.finish(output)?, tally))
}

/// Prints every group but the last, which the next record may belong to.
fn print_closed(job: Job, groups: &mut Groups<Runs>, printer: &mut Printer) -> Result<()> {
    groups.drain(true, |group| printer.print(group))?;
    groups.drain(!job.must_cut(groups)?, |group| printer.print(group))
}

/// Collapses records or partials that come in order.
pub(super) struct Collapser<'a> {
    job: Job<'a>,
    intake: Intake<'a, Runs>,
    printer: Printer<'a>,
}

impl<'a> Collapser<'a> {
    pub fn new(job: Job<'a>) -> Self {
        Self { job, intake: job.intake(), printer: job.printer() }
    }

    pub fn merge(&mut self, partials: &mut Partials, output: &mut Output) -> Result<()> {
        self.intake.accumulator.merge(partials, |groups| print_closed(self.job, groups, &mut self.printer))?;
        output.drain_if_full(&mut self.printer.text)
    }

    fn close_group(&mut self) -> Result<()> {
        self.intake.accumulator.groups.drain(false, |group| self.printer.print(group))
    }

    /// Joins a chunk's first group to the last group of the chunk before.
    fn stitch(&mut self, worker: &mut Worker, output: &mut Output) -> Result<()> {
        let first_is_closed = !worker.inner.first.is_empty();
        let mut result = self.merge(&mut worker.inner.first, output);
        if first_is_closed {
            result = result.and_then(|()| self.close_group());
        }
        output.drain(&mut self.printer.text).and(result)?;
        output.drain(&mut worker.inner.printer.text)?;
        let result = self.merge(&mut worker.last, output);
        output.drain(&mut self.printer.text).and(result)
    }

    /// Returns the lines written.
    pub fn finish(mut self, output: &mut Output) -> Result<u64> {
        let result = self.close_group();
        output.drain(&mut self.printer.text).and(result)?;
        Ok(self.printer.lines)
    }
}

/// Collapses one chunk. Its first and last groups may reach into other chunks, so they are kept
/// as partials, and only those between are printed.
struct Worker<'a> {
    intake: Intake<'a, Runs>,
    inner: Closed<'a>,
    last: Partials,
}

/// The groups that ended inside the chunk.
struct Closed<'a> {
    first: Partials,
    printer: Printer<'a>,
    scratch: Vec<u8>,
}

impl Closed<'_> {
    fn push(&mut self, group: Entry) -> Result<()> {
        if self.first.is_empty() { group.add_to(&mut self.first, &mut self.scratch) } else { self.printer.print(group) }
    }
}

impl<'a> Worker<'a> {
    fn new(intake: Intake<'a, Runs>, mut printer: Printer<'a>) -> Self {
        printer.lines = 0;
        Self {
            intake,
            inner: Closed { first: Partials::default(), printer, scratch: Vec::new() },
            last: Partials::default(),
        }
    }
}

impl Kernel for Worker<'_> {
    fn process(&mut self, batch: Batch) -> Result<()> {
        self.intake.read(batch, |groups| groups.drain(true, |group| self.inner.push(group)))
    }

    fn end_chunk(&mut self, _: &[u8]) -> Result<()> {
        self.intake.accumulator.groups.drain(false, |group| group.add_to(&mut self.last, &mut self.inner.scratch))
    }

    fn fork(&self) -> Option<Self> {
        Some(Self::new(self.intake.fork()?, self.inner.printer.clone()))
    }
}

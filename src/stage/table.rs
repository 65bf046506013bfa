//! `--group all`.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering};

use super::adjacent::Collapser;
use super::combine::{Intake, Job};
use super::distinct;
use super::output::Output;
use crate::combine::{Groups, KeyTable, Op, Partials, Printer, Stage, Tally};
use crate::error::Result;
use crate::pipeline::{Kernel, Pipeline};
use crate::record::Batch;
use crate::sort::Spill;

/// The most that a short key and a number's state take. Giant numbers and keys take more.
const KEY_BYTES: usize = 32;
const STATE_BYTES: usize = 48;

/// Returns the lines written, and what reading noticed.
pub(super) fn run(job: Job, pipeline: &mut Pipeline, output: &mut Output) -> Result<(u64, Tally)> {
    let (combiner, monitor) = (job.combiner, pipeline.monitor);
    let (mut intake, mut tally) = fill_in_parallel(job, pipeline)?;
    intake.accumulator.groups.budget = combiner.memory;
    let spills_members = job.stage == Stage::Final && combiner.plan.ops == [Op::CountDistinct];
    if spills_members {
        intake.accumulator.groups.group_budget = usize::MAX;
    }

    let temp_dir = std::cell::LazyCell::new(|| combiner.temp_dir.clone().unwrap_or_else(std::env::temp_dir));
    let (mut printer, mut spill) = (job.printer(), None);
    pipeline.serial(|batch, _, _| {
        intake.read(batch, |groups| match (job.must_cut(groups)? || groups.is_over_budget(), job.stage) {
            (false, _) => Ok(()),
            (true, Stage::Final) => {
                write_run(groups, spills_members, Spill::get_or_create(&mut spill, &temp_dir, monitor)?)
            }
            (true, _) => print(groups, &mut printer, output),
        })
    })?;
    tally += intake.accumulator.tally();

    let groups = &mut intake.accumulator.groups;
    let Some(mut spill) = spill else {
        return print(groups, &mut printer, output).map(|()| (printer.lines, tally));
    };
    write_run(groups, spills_members, &mut spill)?;
    let memory = combiner.memory / 4;
    if spills_members {
        return distinct::count(spill, memory, printer, output).map(|written| (written, tally));
    }
    let (mut collapser, mut partials) = (Collapser::new(job), Partials::default());
    spill.merge(memory, |key, cells| {
        partials.push(key, cells, groups.width());
        if partials.is_full() { collapser.merge(&mut partials, output) } else { Ok(()) }
    })?;
    collapser.merge(&mut partials, output)?;
    Ok((collapser.finish(output)?, tally))
}

fn print(groups: &mut Groups<KeyTable>, printer: &mut Printer, output: &mut Output) -> Result<()> {
    let result = groups.drain(|group| printer.print(group).and_then(|()| output.drain_if_full(&mut printer.text)));
    output.drain(&mut printer.text).and(result)
}

fn write_run(groups: &mut Groups<KeyTable>, as_members: bool, spill: &mut Spill) -> Result<()> {
    let mut cells = Vec::new();
    groups.drain(|group| {
        cells.clear();
        group.write(if as_members { Stage::Members } else { Stage::Partial }, b"\n", &mut cells)?;
        if as_members { distinct::spill(group.key, &cells, spill) } else { spill.push(group.key, &cells) }
    })?;
    spill.end_run();
    Ok(())
}

/// Gives each thread a table of its own while those stay small, and then merges them.
///
/// Together they stay within the budget, so one thread would not have cut its output by then
/// either. The rest of the input is left to one thread, which cuts it at the same records.
fn fill_in_parallel<'a>(job: Job<'a>, pipeline: &mut Pipeline) -> Result<(Intake<'a, KeyTable>, Tally)> {
    let (memory, chunk_size) = (job.combiner.memory, pipeline.source.options.chunk_size);
    // In four bytes of a chunk, there can be a new key with a state for each operation, or two columns.
    let chunk_growth = chunk_size / 4 * (KEY_BYTES + STATE_BYTES * job.combiner.plan.ops.len().max(2));
    let threads =
        pipeline.thread_limit.min(pipeline.threads.unwrap_or(usize::MAX)).min(memory / (4 * chunk_growth.max(1)));
    pipeline.thread_limit = threads;
    if threads < 2 || !job.combiner.plan.is_parallel() {
        return Ok((job.intake(), Tally::default()));
    }
    let (mut held, mut largest, is_full) = (0, 0, AtomicBool::new(false));
    let mut tables = pipeline.parallel(OwnTable { intake: job.intake(), counted: 0, is_full: &is_full }, |table| {
        let size = table.intake.accumulator.groups.memory();
        (held, largest) = (held + size - std::mem::replace(&mut table.counted, size), size.max(largest));
        // While the others are merged into the largest table, their keys are held twice.
        let peak = 2 * (held + threads * chunk_growth) - largest;
        is_full.fetch_or(peak > memory, Ordering::Relaxed);
        Ok(())
    })?;

    tables.sort_by_key(|table| Reverse(table.counted));
    let mut first = tables.remove(0).intake;
    let (mut partials, mut scratch, mut tally) = (Partials::default(), Vec::new(), Tally::default());
    for OwnTable { intake: other, .. } in tables {
        for group in other.accumulator.groups.iter() {
            group.add_to(&mut partials, &mut scratch)?;
            if partials.is_full() {
                first.accumulator.merge(&mut partials, |_| Ok(()))?;
            }
        }
        tally += other.accumulator.tally();
    }
    first.accumulator.merge(&mut partials, |_| Ok(()))?;
    Ok((first, tally))
}

struct OwnTable<'a, 'f> {
    is_full: &'f AtomicBool,
    intake: Intake<'a, KeyTable>,
    /// Its size when that was last added up.
    counted: usize,
}

impl Kernel for OwnTable<'_, '_> {
    fn admits(&mut self, _: usize) -> bool {
        !self.is_full.load(Ordering::Relaxed)
    }

    fn process(&mut self, batch: Batch) -> Result<()> {
        self.intake.read(batch, |_| Ok(()))
    }

    fn fork(&self) -> Option<Self> {
        self.intake.fork().map(|intake| Self { intake, counted: 0, is_full: self.is_full })
    }
}

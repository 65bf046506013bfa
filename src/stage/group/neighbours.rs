//! Groups adjacent records with the same key, and holds only one group at a time.

use super::collapser::Collapser;
use super::intake::GroupIntake;
use super::setup::Setup;
use crate::combine::{GroupEntry, Neighbours, Printer, SkippedRows};
use crate::error::Result;
use crate::pipeline::{Kernel, Pipeline};
use crate::record::Batch;
use crate::stage::output::StageOutput;

/// Returns the lines written, and the rows that were dropped.
pub(super) fn run(setup: Setup, pipeline: &mut Pipeline, output: &mut StageOutput) -> Result<(u64, SkippedRows)> {
    // An operation that collects values prints a huge group in pieces. Where it cuts must not depend on chunk
    // boundaries, so it runs on one thread.
    if setup.combiner.recipe.collects() || setup.combiner.keeps_records_apart {
        serial(setup, pipeline, output)
    } else {
        parallel(setup, pipeline, output)
    }
}

fn serial(setup: Setup, pipeline: &mut Pipeline, output: &mut StageOutput) -> Result<(u64, SkippedRows)> {
    let mut intake = GroupIntake::<Neighbours>::new(setup);
    let mut collapser = Collapser::new(setup);
    intake.accumulator.groups.group_budget = setup.group_budget();
    intake.accumulator.groups.keep_rows_apart(setup.combiner.keeps_records_apart);
    let result = pipeline.serial(|batch, _, may_wait| {
        intake.read(batch, |groups| collapser.settle(groups, &mut |text| output.drain_while_merging(text)))?;
        let text = &mut collapser.printer.text;
        if may_wait { output.drain(text) } else { output.drain_if_full(text) }
    });
    let result = result
        .and_then(|()| collapser.close(&mut intake.accumulator.groups, &mut |text| output.drain_while_merging(text)));
    output.drain(&mut collapser.printer.text).and(result)?;
    Ok((collapser.printer.lines, intake.accumulator.skipped().clone()))
}

fn parallel(setup: Setup, pipeline: &mut Pipeline, output: &mut StageOutput) -> Result<(u64, SkippedRows)> {
    let mut collapser = Collapser::new(setup);
    let mut open = None;
    pipeline.read_ahead = Pipeline::READ_AHEAD.min(setup.combiner.memory / 2);
    let workers = pipeline.parallel(Worker::new(GroupIntake::new(setup), setup), |worker| {
        if worker.first.is_none() && worker.last.is_none() {
            return Ok(());
        }
        let open = open.get_or_insert_with(|| setup.neighbours(worker.intake.accumulator.groups.columns.width()));
        // No operation here collects values, so no group is large enough to need writing out in pieces.
        let drain = &mut |_: &mut Vec<u8>| Ok(());
        let joined = worker.first.take().map_or(Ok(()), |Packed { key, states }| {
            collapser.merge(open, &key, &states, drain).and_then(|()| collapser.close(open, drain))
        });
        output.drain(&mut collapser.printer.text).and(joined)?;
        output.drain(&mut worker.printer.text)?;
        let opened =
            worker.last.take().map_or(Ok(()), |Packed { key, states }| collapser.merge(open, &key, &states, drain));
        output.drain(&mut collapser.printer.text).and(opened)
    })?;
    let closed = open.as_mut().map_or(Ok(()), |open| collapser.close(open, &mut |_| Ok(())));
    output.drain(&mut collapser.printer.text).and(closed)?;

    let mut written = collapser.printer.lines;
    let mut skipped = SkippedRows::default();
    for worker in workers {
        written += worker.printer.lines;
        skipped += worker.intake.accumulator.skipped();
    }
    Ok((written, skipped))
}

/// Collapses the groups of one chunk, and prints the inner ones. The first and the last group may continue in the
/// neighbouring chunks, so they are packed for the commit step to merge.
struct Worker<'a> {
    setup: Setup<'a>,
    intake: GroupIntake<'a, Neighbours>,
    /// The chunk's first group. None if the chunk has only one group, which is then `last`.
    first: Option<Packed>,
    printer: Printer<'a>,
    last: Option<Packed>,
}

struct Packed {
    key: Vec<u8>,
    states: Vec<u8>,
}

impl Packed {
    fn keep_in(slot: &mut Option<Self>, mut group: GroupEntry) -> Result<()> {
        let packed = slot.insert(Self { key: group.key.to_vec(), states: Vec::new() });
        while group.pack(&mut packed.states) {}
        Ok(())
    }
}

impl<'a> Worker<'a> {
    fn new(intake: GroupIntake<'a, Neighbours>, setup: Setup<'a>) -> Self {
        Self { setup, intake, first: None, printer: setup.printer(), last: None }
    }
}

impl Kernel for Worker<'_> {
    fn process(&mut self, batch: Batch) -> Result<()> {
        self.intake.read(batch, |groups| {
            groups.drain_closed(|group| match self.first {
                None => Packed::keep_in(&mut self.first, group),
                Some(_) => self.printer.print(group),
            })
        })
    }

    fn end_chunk(&mut self, _: &[u8]) -> Result<()> {
        self.intake.accumulator.groups.drain(|group| Packed::keep_in(&mut self.last, group))
    }

    fn fork(&self) -> Option<Self> {
        Some(Self::new(self.intake.fork()?, self.setup))
    }
}

//! Groups records in any order without using the disk. Whenever memory is full, it prints its partial results and
//! starts again.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::intake::GroupIntake;
use super::setup::Setup;
use crate::combine::{Groups, KeyTable, Printer, SkippedRows};
use crate::error::Result;
use crate::pipeline::{Kernel, Pipeline};
use crate::record::Batch;
use crate::stage::output::StageOutput;

/// Returns the lines written, and the rows that were dropped.
pub(super) fn run(setup: Setup, pipeline: &mut Pipeline, output: &mut StageOutput) -> Result<(u64, SkippedRows)> {
    let (mut intake, mut skipped) = fill_in_parallel(setup, pipeline)?;
    let groups = &mut intake.accumulator.groups;
    groups.budget = setup.combiner.memory;
    groups.group_budget = setup.group_budget();
    // The rest of the input comes after everything that the threads have read.
    intake.accumulator.set_position(u64::MAX);

    let mut printer = setup.printer();
    pipeline.serial(|batch, _, _| {
        intake.read(batch, |groups| if groups.need_room() { print(groups, &mut printer, output) } else { Ok(()) })
    })?;
    print(&mut intake.accumulator.groups, &mut printer, output)?;
    skipped += intake.accumulator.skipped();
    Ok((printer.lines, skipped))
}

fn print(groups: &mut Groups<KeyTable>, printer: &mut Printer, output: &mut StageOutput) -> Result<()> {
    let result =
        groups.drain_sorted(|group| printer.print(group).and_then(|()| output.drain_if_full(&mut printer.text)));
    output.drain(&mut printer.text).and(result)
}

/// Reads the start of the input on several threads, each with its own table, and merges the tables. It stops before the
/// tables together could exceed the budget.
///
/// Up to that point, a single thread would not have printed anything either. One thread reads the rest. So the output
/// is the same for any number of threads.
fn fill_in_parallel<'a>(setup: Setup<'a>, pipeline: &mut Pipeline) -> Result<(GroupIntake<'a, KeyTable>, SkippedRows)> {
    let recipe = &setup.combiner.recipe;
    let memory = setup.combiner.memory;
    let growth_per_byte = recipe.most_growth(1);
    pipeline.thread_limit = memory / (2 * growth_per_byte * pipeline.plan().options().chunk_size);
    if recipe.collects() || pipeline.most_threads() < 2 {
        return Ok((GroupIntake::new(setup), SkippedRows::default()));
    }
    let (held, longest_chunk) = Default::default();
    let gate = Gate { memory, growth_per_byte, threads: pipeline.most_threads(), held, longest_chunk };
    let mut tables =
        pipeline.parallel(OwnTable { intake: GroupIntake::new(setup), gate: &gate, counted: 0 }, |_| Ok(()))?;

    tables.sort_by_key(|table| Reverse(table.counted));
    let mut largest = tables.remove(0).intake;
    let mut skipped = SkippedRows::default();
    for OwnTable { intake, .. } in tables {
        skipped += intake.accumulator.skipped();
        largest.accumulator.groups.absorb(setup.isa, intake.accumulator.groups);
    }
    Ok((largest, skipped))
}

struct Gate {
    memory: usize,
    growth_per_byte: usize,
    threads: usize,
    /// The sum of each table's peak memory, as measured after a chunk.
    held: AtomicUsize,
    longest_chunk: AtomicUsize,
}

struct OwnTable<'a, 'g> {
    intake: GroupIntake<'a, KeyTable>,
    gate: &'g Gate,
    /// How much this table has added to `Gate::held`.
    counted: usize,
}

impl Kernel for OwnTable<'_, '_> {
    fn admits(&mut self, chunk_len: usize) -> bool {
        let Gate { memory, growth_per_byte, threads, held, longest_chunk } = self.gate;
        let under_way = threads * longest_chunk.fetch_max(chunk_len, Ordering::SeqCst).max(chunk_len);
        // Allow half as much again, because a smaller table's keys are held twice while it is merged into the largest.
        held.load(Ordering::SeqCst) / 2 * 3 + under_way * growth_per_byte <= *memory
    }

    fn start_chunk(&mut self, order: u64) {
        self.intake.accumulator.set_position(order);
    }

    fn process(&mut self, batch: Batch) -> Result<()> {
        self.intake.read(batch, |_| Ok(()))
    }

    fn end_chunk(&mut self, _: &[u8]) -> Result<()> {
        let gained = self.intake.accumulator.groups.memory().saturating_sub(self.counted);
        self.gate.held.fetch_add(gained, Ordering::SeqCst);
        self.counted += gained;
        Ok(())
    }

    fn fork(&self) -> Option<Self> {
        self.intake.fork().map(|intake| Self { intake, gate: self.gate, counted: 0 })
    }
}

//! Groups any number of keys, spilling to disk through the shuffle.
//!
//! Each thread aggregates records in its own hash table, and empties the table into the shuffle when it is full. The
//! shuffle brings the packed states of each key together, and they are then merged and printed. If keys rarely repeat,
//! a thread bypasses its table for a while.

use super::intake::GroupIntake;
use super::setup::Setup;
use super::{Combiner, fold};
use crate::combine::{Form, Groups, KeyTable, Op, SkippedRows};
use crate::error::Result;
use crate::io::Phase;
use crate::pipeline::{Kernel, Pipeline, Source};
use crate::record::Batch;
use crate::sort::{EntryLayout, Feed, Shuffle};
use crate::stage::output::StageOutput;
use crate::sync::share_out;

/// A table may grow to this many keys before we check that it saves work. Beyond that it is far larger than the cache.
const KEYS_ON_TRUST: usize = 1 << 20;
/// In a small input, keys have few records in which to repeat. So it is trusted with one key for so many of its bytes.
const BYTES_PER_TRUSTED_KEY: u64 = 256;
/// The limit for a table that is tried again after being bypassed. A bypass lasts `WAIT_BETWEEN_TRIALS` times this
/// many records.
const KEYS_ON_TRIAL: usize = 1 << 15;
const WAIT_BETWEEN_TRIALS: usize = 64;
/// A table that is emptied after each chunk pays only with so many records for a key.
const RECORDS_PER_KEY_IN_A_CHUNK: usize = 4;

/// The shuffle, with the memory left for the hash tables and the rules for the threads.
pub(super) struct Shuffled {
    shuffle: Shuffle,
    for_tables: usize,
    tactics: Tactics,
}

impl Shuffled {
    pub fn new(combiner: &Combiner, form: Form, source: &Source) -> Self {
        let recipe = &combiner.recipe;
        let memory = combiner.memory;
        // Hadoop's aggregate package adds doubles, whose rounding depends on the order. So keep them in one table for
        // as long as possible.
        let adds_doubles = recipe.ops == [Op::Aggregate];
        let for_tables = if adds_doubles { memory / 8 * 7 } else { memory / 2 };
        // A huge group's partial results are cut at block boundaries. Those depend on the number of threads, and the
        // output must not, so use one.
        let is_serial = adds_doubles || form == Form::Partial && recipe.collects();
        let threads = if is_serial { 1 } else { source.most_threads() };
        let resources = combiner.resources(memory - for_tables, threads, source.options.isa);
        // For the same reason, the size of the input must not matter there, since a pipe has none.
        let size = source.size().filter(|_| !is_serial);
        let shuffle = Shuffle::for_input(&resources, EntryLayout::default(), size);
        let tactics = Tactics {
            is_shared: shuffle.threads() > 1,
            keeps_order: recipe.ops.iter().any(|op| op.needs_input_order()) && shuffle.threads() > 1,
            may_bypass_table: !is_serial && combiner.order.is_none(),
            keys_on_trust: size.map_or(KEYS_ON_TRUST, |size| {
                (size / BYTES_PER_TRUSTED_KEY).clamp(1 << 10, KEYS_ON_TRUST as u64) as usize
            }),
        };
        Self { shuffle, for_tables, tactics }
    }

    /// The chunk size that the reader must use, if each chunk has to become its own sorted run to keep values in order.
    pub fn full_chunks(&self) -> Option<usize> {
        self.tactics.keeps_order.then(|| self.shuffle.chunk_size())
    }
}

/// Returns the lines written, and the rows that were dropped.
pub(super) fn run(
    shuffled: Shuffled,
    setup: Setup,
    pipeline: &mut Pipeline,
    output: &mut StageOutput,
) -> Result<(u64, SkippedRows)> {
    let Shuffled { shuffle, for_tables, tactics } = shuffled;
    pipeline.thread_limit = shuffle.threads();
    let mut intake = GroupIntake::new(setup);
    let groups = &mut intake.accumulator.groups;
    groups.budget = for_tables / shuffle.threads();
    groups.group_budget = if setup.form == Form::Partial { setup.group_budget() / 4 } else { groups.budget };
    let mut gatherers = pipeline.unordered(Gatherer::new(intake, shuffle.feed(), setup, tactics))?;
    empty_all(&mut gatherers)?;

    let mut skipped = SkippedRows::default();
    gatherers.iter().for_each(|gatherer| skipped += gatherer.intake.accumulator.skipped());
    let width = gatherers[0].intake.accumulator.groups.columns.width();
    drop(gatherers);
    let merge = shuffle.merge(&mut || pipeline.monitor.progress(Phase::Merging))?;
    Ok((fold::print(setup, width, merge, output)?, skipped))
}

#[derive(Clone, Copy)]
struct Tactics {
    /// Whether several threads read the input.
    is_shared: bool,
    /// Whether each table must be emptied after every chunk, so that a key's values stay in input order.
    keeps_order: bool,
    may_bypass_table: bool,
    keys_on_trust: usize,
}

struct Gatherer<'a> {
    setup: Setup<'a>,
    intake: GroupIntake<'a, KeyTable>,
    feed: Feed,
    tactics: Tactics,
    /// The records that the table has taken since it was last emptied. `judged_at` is the number of keys at which we
    /// next check that it saves work.
    records: usize,
    judged_at: usize,
    /// How many more records bypass the table and go straight to the shuffle.
    to_pass_on: usize,
}

impl<'a> Gatherer<'a> {
    fn new(intake: GroupIntake<'a, KeyTable>, feed: Feed, setup: Setup<'a>, tactics: Tactics) -> Self {
        Self { setup, intake, feed, tactics, records: 0, judged_at: tactics.keys_on_trust, to_pass_on: 0 }
    }

    fn empty(&mut self) -> Result<()> {
        self.records = 0;
        self.intake.accumulator.groups.columns.tidy();
        drain(&mut self.intake.accumulator.groups, self.setup, &mut self.feed)
    }
}

impl Kernel for Gatherer<'_> {
    fn start_chunk(&mut self, order: u64) {
        // A single thread sees the input in order and needs no positions. Leaving them out keeps its packed states
        // independent of chunk boundaries.
        if self.tactics.is_shared {
            self.intake.accumulator.set_position(order);
            self.feed.position = order;
        }
    }

    fn process(&mut self, batch: Batch) -> Result<()> {
        if self.to_pass_on > 0 {
            self.to_pass_on = self.to_pass_on.saturating_sub(batch.len());
            return self.intake.pass_on(batch, &mut self.feed);
        }
        let mut drained = 0;
        self.intake.read(batch, |groups| {
            if !groups.need_room() {
                return Ok(());
            }
            drained += groups.len();
            drain(groups, self.setup, &mut self.feed)
        })?;
        self.records += batch.len();

        let keys = drained + self.intake.accumulator.groups.len();
        if self.tactics.may_bypass_table && (drained > 0 || keys > self.judged_at) {
            // With fewer than 1.5 records for each key, the table costs more than it saves the shuffle.
            if 2 * self.records < 3 * keys {
                self.to_pass_on = WAIT_BETWEEN_TRIALS * KEYS_ON_TRIAL;
                // An input that outlasts the bypass was not so small after all, as a Parquet file may not be.
                let was_judged_early =
                    std::mem::replace(&mut self.tactics.keys_on_trust, KEYS_ON_TRUST) < KEYS_ON_TRUST / 8;
                self.judged_at = if was_judged_early { KEYS_ON_TRUST } else { KEYS_ON_TRIAL };
                return self.empty();
            }
            self.judged_at = self.judged_at.max(2 * keys);
        }
        if drained > 0 {
            self.records = 0;
        }
        Ok(())
    }

    fn end_chunk(&mut self, _: &[u8]) -> Result<()> {
        if !self.tactics.keeps_order {
            return Ok(());
        }
        let keys = self.intake.accumulator.groups.len();
        if self.tactics.may_bypass_table && self.records < RECORDS_PER_KEY_IN_A_CHUNK * keys {
            self.to_pass_on = WAIT_BETWEEN_TRIALS * self.records;
        }
        self.empty()?;
        self.feed.flush()
    }

    fn fork(&self) -> Option<Self> {
        Some(Self::new(self.intake.fork()?, self.feed.fork(), self.setup, self.tactics))
    }
}

fn drain(groups: &mut Groups<KeyTable>, setup: Setup, feed: &mut Feed) -> Result<()> {
    groups.drain(|mut group| {
        let mut has_more = true;
        while has_more {
            feed.push_with(|body| {
                fold::write_key(group.key, setup.combiner.order.as_ref(), body)?;
                let key_end = body.len();
                has_more = group.pack(body);
                // `combine` may print a huge group in pieces, cut between entries. Each piece must be a valid partial
                // result, so an entry holds a whole state.
                while has_more && setup.form == Form::Partial {
                    has_more = group.pack(body);
                }
                Ok(key_end)
            })?;
        }
        Ok(())
    })
}

/// Empties every thread's table into the shuffle. Large tables are emptied in parallel.
fn empty_all(gatherers: &mut [Gatherer]) -> Result<()> {
    /// Fewer bytes are dealt with before a thread would have started.
    const WORTH_THREADS: usize = 128 << 10;
    let has_much =
        |gatherer: &Gatherer| gatherer.intake.accumulator.groups.memory() + gatherer.feed.held() > WORTH_THREADS;
    let mut threads = vec![(); gatherers.iter().filter(|gatherer| has_much(gatherer)).count().max(1)];
    share_out(&mut threads, gatherers.iter_mut(), |(), gatherer| {
        gatherer.empty().and_then(|()| gatherer.feed.flush())
    })?;
    Ok(())
}

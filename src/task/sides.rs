//! The map side and the reduce side of a job. Neither knows who carries the records between them.
//!
//! ```text
//! map side      mapper → partitioner → (sort → combiner) → exchange
//! reduce side   exchange → reducer
//! ```

use super::exchange::{Exchange, Inbox, Ordering, Outbox};
use super::host::Host;
use super::step::{Sink, Step};
use super::steps::Reduction;
use super::stream::Taker;
use super::watch::Watch;
use crate::error::{Error, Result};
use crate::partition::{Placed, Placer};
use crate::record::Batch;
use crate::simd::slices::Slices;
use crate::sort::Resources;

/// The counter of keys that have text where the comparator expects a number.
pub(crate) const TEXTS_AS_NUMBERS: &str = "Keys with text under a numeric sort key";

/// The choices about sorting and combining that Hadoop is free to make.
#[derive(Clone, Copy)]
pub(crate) struct ShuffleChoices {
    /// How often the combiner sees each map's records.
    pub combiner_runs: usize,
    pub reverses_values: bool,
    /// Whether to notice a combiner that prints keys which it was not given.
    pub watches_combiner: bool,
}

impl ShuffleChoices {
    /// What Hadoop does with a small job.
    pub const USUAL: Self = Self { combiner_runs: 1, reverses_values: false, watches_combiner: false };
}

/// Several maps may run through one at once.
pub(crate) struct MapSide<'a> {
    reduction: &'a Reduction,
    choices: ShuffleChoices,
    /// For the sort that each map with a combiner does for itself.
    own_sort: Resources,
    pub exchange: Exchange,
}

impl<'a> MapSide<'a> {
    /// `resources` has a thread for each map that runs at once. So many `readers` will drain the exchange.
    pub fn new(
        reduction: &'a Reduction,
        choices: ShuffleChoices,
        resources: &Resources,
        readers: usize,
    ) -> Result<Self> {
        let combines = reduction.combiner.is_some() && choices.combiner_runs > 0;
        // Each map with a combiner sorts for itself first, and those sorts share half of the memory.
        let shared = Resources { memory: resources.memory / (1 + usize::from(combines)), ..resources.clone() };
        let sorts_at_once = resources.threads * choices.combiner_runs.clamp(1, 2);
        let own_sort = Resources { memory: shared.memory / sorts_at_once, threads: 1, ..resources.clone() };
        let exchange = Exchange::new(&shared, reduction.partitions(), readers, reduction.ordering(choices, combines))?;
        Ok(Self { reduction, choices, own_sort, exchange })
    }

    /// For the maps of a record job, which fill the exchange themselves. It has no order, and half of the memory.
    pub fn for_lines(reduction: &'a Reduction, resources: &Resources, readers: usize) -> Result<Self> {
        let half = Resources { memory: resources.memory / 2, ..resources.clone() };
        let exchange = Exchange::new(&half, reduction.partitions(), readers, Ordering::default())?;
        Ok(Self { reduction, choices: ShuffleChoices::USUAL, own_sort: half, exchange })
    }

    /// Takes all that `mapper` emits. A key's values will come by the `position` of their maps.
    /// Gives what the combiner did that Hadoop would not make good.
    pub fn run(
        &self,
        host: &dyn Host,
        position: usize,
        mapper: impl FnOnce(&mut dyn Taker) -> Result<()>,
    ) -> Result<Option<Error>> {
        let Self { reduction, choices, .. } = *self;
        let combiner = reduction.combiner.as_ref().filter(|_| choices.combiner_runs > 0);
        let mut watch = Watch::new(choices.watches_combiner && combiner.is_some());
        let place = |outbox: &mut Outbox| {
            mapper(&mut Sender { reduction, placer: reduction.placer(), watch: &mut watch, outbox })
        };
        let fill = |exchange: &Exchange| {
            let texts = exchange.fill(position, place)?.texts_as_numbers;
            if texts > 0 {
                host.count(TEXTS_AS_NUMBERS, texts);
            }
            Ok(None)
        };
        let Some(combiner) = combiner else { return fill(&self.exchange) };
        let sort = |only_merges| {
            Exchange::new(&self.own_sort, reduction.partitions(), 1, reduction.ordering(choices, only_merges))
        };
        let mut sorted = sort(false)?;
        fill(&sorted)?;
        for _ in 1..choices.combiner_runs {
            let earlier = std::mem::replace(&mut sorted, sort(true)?);
            combine(host, combiner, earlier, (&sorted, position), &mut watch)?;
            // A map that merges its spills starts the combiner for empty partitions too.
            combiner.run_idle(host)?;
        }
        combine(host, combiner, sorted, (&self.exchange, position), &mut watch)?;
        Ok(watch.finding())
    }
}

/// Sends a mapper's records to their partitions.
struct Sender<'a, 'b> {
    reduction: &'a Reduction,
    placer: Placer,
    watch: &'a mut Watch,
    outbox: &'a mut Outbox<'b>,
}

impl Taker for Sender<'_, '_> {
    fn take(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        let partition = self.reduction.partition(key)?;
        self.watch.mapper_prints(partition, key);
        self.outbox.send(partition, key, value)
    }

    fn take_lines(&mut self, batch: Batch, values: Slices) -> Result<()> {
        let Placed { partitions, fault, .. } = self.placer.place(batch);
        for ((key, value), &partition) in batch.keys().iter().zip(values.iter()).zip(partitions) {
            self.watch.mapper_prints(partition, key.bytes());
            self.outbox.send(partition, key, value)?;
        }
        fault
    }
}

impl Reduction {
    pub fn ordering(&self, choices: ShuffleChoices, only_merges: bool) -> Ordering {
        Ordering { keys: self.order.clone(), reverses_ties: choices.reverses_values, only_merges }
    }
}

/// Starts the combiner for each partition that has records, where its output then stays.
fn combine(
    host: &dyn Host,
    combiner: &Step,
    sorted: Exchange,
    (target, position): (&Exchange, usize),
    watch: &mut Watch,
) -> Result<()> {
    let oddities = target.fill(position, |outbox| {
        for lane in sorted.lanes() {
            let mut inbox = lane.open(&mut || _ = host.go_on())?;
            while let Some(partition) = inbox.next_partition()? {
                let sink = &mut |key: &[u8], value: &[u8]| {
                    watch.combiner_prints(partition, key);
                    outbox.send(partition, key, value)
                };
                count(host, "Combine", combiner.run(host, |emit| inbox.read(partition, emit), sink)?);
            }
        }
        Ok(())
    })?;
    watch.first_late = watch.first_late.take().or(oddities.first_disorder);
    Ok(())
}

/// Runs the reducer on one partition. The partitions before it must have been read.
pub(crate) fn reduce(host: &dyn Host, reducer: &Step, inbox: &mut Inbox, partition: u32, sink: Sink) -> Result<()> {
    let counts = match inbox.next_partition()? == Some(partition) {
        true => reducer.run_into(host, |emit| inbox.read(partition, emit), sink)?,
        false => reducer.run_idle(host).map(|()| [0, 0])?,
    };
    count(host, "Reduce", counts);
    host.go_on()
}

/// Counts the records that went into a step and came out of it.
pub(crate) fn count(host: &dyn Host, step: &str, counts: [u64; 2]) {
    for (side, amount) in ["input", "output"].into_iter().zip(counts) {
        host.count(&format!("{step} {side} records"), amount);
    }
}

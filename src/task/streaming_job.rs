//! The tasks of a Streaming job, which pass keys and values through the job's steps as Hadoop would.
//!
//! ```text
//! map      mapper → partitioner → (sort → combiner) → exchange
//! reduce   exchange → reducer
//! ```

use std::sync::Arc;

use super::combiner_watch::CombinerWatch;
use super::counter::Counter;
use super::exchange::{Exchange, Ordering, Outbox};
use super::host::{Consumer, Host};
use super::inbox::Inbox;
use super::kind::{JobKind, MapInput, Splitting, Steps};
use super::load::LoadTally;
use super::step::{Program, RecordCounts, Step, run_idle};
use super::steps::Reduction;
use super::stream::{RecordSink, RecordSource};
use crate::combine::Form;
use crate::error::{Error, Result};
use crate::job::property::{HASH_CLASS, KEY_FIELD_CLASS, KEY_SPECS};
use crate::job::settings::{Framing, Settings};
use crate::partition::{Placed, Placer};
use crate::record::{Batch, KeyRule};
use crate::simd::slices::Slices;
use crate::sort::Resources;
use crate::stage::{Group, Totals};

/// A job that its settings describe in full.
pub(crate) struct StreamingJob;

/// How a map combines its records.
enum Combining<'a> {
    None,
    /// Hadoop's aggregate package, in a hash table and with no sort before it.
    ByHash(&'a Step),
    AfterSort(&'a Step),
}

impl JobKind for StreamingJob {
    fn splitting(&self) -> Splitting {
        Splitting::Always
    }

    fn exchange(&self, steps: Steps, resources: &Resources, readers: usize) -> Result<Exchange> {
        let combining = combining(steps);
        let memory = if matches!(combining, Combining::None) { resources.memory } else { resources.memory / 2 };
        let ordering = ordering(steps, matches!(combining, Combining::AfterSort(_)));
        Exchange::new(&Resources { memory, ..resources.clone() }, steps.reduction.partitions(), readers, ordering)
    }

    fn map(
        &self,
        host: &dyn Host,
        steps: Steps,
        input: &mut dyn MapInput,
        outbox: &mut Outbox,
    ) -> Result<Option<Error>> {
        match combining(steps) {
            Combining::None => map_and_partition(host, steps, input, outbox, &mut CombinerWatch::new(false))?,
            Combining::ByHash(combiner) => map_and_aggregate(host, steps, combiner, input, outbox)?,
            Combining::AfterSort(combiner) => return map_sort_and_combine(host, steps, combiner, input, outbox),
        }
        Ok(None)
    }

    fn reduce(
        &self,
        host: &dyn Host,
        steps: Steps,
        inbox: &mut Inbox,
        partition: u32,
        sink: &mut dyn RecordSink,
    ) -> Result<()> {
        let Reduction { reducer, partition_fields, .. } = steps.reduction;
        let has_records = inbox.next_partition()? == Some(partition);
        let mut records = inbox.records(partition, LoadTally::new(partition_fields.as_ref()));
        let counts = match has_records {
            true => reducer.run(host, &mut records, sink)?,
            false => run_idle(host, reducer.call()).map(|()| RecordCounts::default())?,
        };
        let load = records.tally.finish();
        host.count(Counter::ReduceInputGroups, load.keys.as_ref().map_or(0, |keys| keys.count));
        host.count(Counter::ReduceInputRecords, counts.read);
        host.count(Counter::ReduceOutputRecords, counts.written);
        host.report_load(load);
        host.heartbeat()
    }

    fn reducer_key_rule(&self, steps: Steps, settings: &Settings) -> Option<KeyRule> {
        let after_key = &steps.reduction.reducer.writer.separator[..];
        let rule = &steps.mapper.reader.rule;
        let in_key = rule.separator.bytes();
        // A job that partitions by a part of the key may need all records with one first field together.
        if settings.partitioner_class() != HASH_CLASS {
            return KeyRule::new(if rule.fields == 1 { after_key } else { in_key }, 1).ok();
        }
        KeyRule::new(after_key, if in_key == after_key { rule.fields } else { 1 }).ok()
    }

    fn with_reducers(&self, _: u32) -> Option<Arc<dyn JobKind>> {
        Some(Arc::new(Self))
    }

    fn options_to_partition_by_first_field(&self) -> String {
        format!("-D {KEY_SPECS}=-k1,1 and -partitioner {KEY_FIELD_CLASS}")
    }
}

fn combining(steps: Steps<'_>) -> Combining<'_> {
    let Steps { mapper, reduction, choices } = steps;
    let Some(combiner) = reduction.combiner.as_ref().filter(|_| choices.combiner_runs > 0) else {
        return Combining::None;
    };
    let prints_plain_lines =
        mapper.call().is_some() && mapper.reader.framing == Framing::Text && mapper.reader.rule.fields == 1;
    let is_aggregate = matches!(combiner.program, Program::Aggregate(Form::Partial));
    let sees_input_order_once = choices.combiner_runs == 1 && !choices.reverses_values;
    if is_aggregate && prints_plain_lines && reduction.order.is_none() && sees_input_order_once {
        Combining::ByHash(combiner)
    } else {
        Combining::AfterSort(combiner)
    }
}

fn ordering(steps: Steps, only_merges: bool) -> Ordering {
    Ordering { keys: steps.reduction.order.clone(), reverses_ties: steps.choices.reverses_values, only_merges }
}

/// Runs a mapper into `sink`, and counts its records.
pub(crate) fn run_mapper(
    host: &dyn Host,
    mapper: &Step,
    input: &mut dyn RecordSource,
    sink: &mut dyn RecordSink,
) -> Result<()> {
    let counts = mapper.run(host, input, sink)?;
    host.count(Counter::MapInputRecords, counts.read);
    host.count(Counter::MapOutputRecords, counts.written);
    Ok(())
}

fn map_and_partition(
    host: &dyn Host,
    steps: Steps,
    input: &mut dyn RecordSource,
    outbox: &mut Outbox,
    watch: &mut CombinerWatch,
) -> Result<()> {
    run_mapper(host, steps.mapper, input, &mut Partitioning::new(steps.reduction, outbox, watch))?;
    if outbox.texts_as_numbers > 0 {
        host.count(Counter::TextsAsNumbers, outbox.texts_as_numbers);
    }
    Ok(())
}

/// The aggregate package keeps each key as it is, so its output can be partitioned and sorted afterwards.
fn map_and_aggregate(
    host: &dyn Host,
    steps: Steps,
    combiner: &Step,
    input: &mut dyn RecordSource,
    outbox: &mut Outbox,
) -> Result<()> {
    let call = steps.mapper.call().expect("only a command's output is combined by hash");
    let mut watch = CombinerWatch::new(false);
    let mut sink = Partitioning::new(steps.reduction, outbox, &mut watch);
    let mut totals = Totals::default();
    let combine: Consumer =
        Box::new(|lines| combiner.aggregate(host, Form::Partial, Group::All, lines, &mut sink).map(|all| totals = all));
    host.count(Counter::MapInputRecords, steps.mapper.feed(host, call, input, combine)?);
    host.count(Counter::MapOutputRecords, totals.read);
    host.count(Counter::CombineInputRecords, totals.read);
    host.count(Counter::CombineOutputRecords, totals.written);
    Ok(())
}

fn map_sort_and_combine(
    host: &dyn Host,
    steps: Steps,
    combiner: &Step,
    input: &mut dyn RecordSource,
    outbox: &mut Outbox,
) -> Result<Option<Error>> {
    let task = host.resources();
    // The job's exchange has half of the memory. A repeated combiner reads one sort while it fills another.
    let memory = task.memory / 2 / steps.choices.combiner_runs.min(2);
    let resources = Resources { memory, threads: 1, ..task };
    let new_sort =
        |only_merges| Exchange::new(&resources, steps.reduction.partitions(), 1, ordering(steps, only_merges));
    let mut watch = CombinerWatch::new(steps.choices.watches_combiner);
    let mut sorted = new_sort(false)?;
    sorted.fill(0, |outbox| map_and_partition(host, steps, input, outbox, &mut watch))?;
    for _ in 1..steps.choices.combiner_runs {
        let earlier = std::mem::replace(&mut sorted, new_sort(true)?);
        sorted.fill(0, |outbox| combine(host, combiner, earlier, outbox, &mut watch))?;
        // When Hadoop merges a map's spills, it also starts the combiner for empty partitions.
        run_idle(host, combiner.call())?;
    }
    combine(host, combiner, sorted, outbox, &mut watch)?;
    Ok(watch.finding())
}

/// Runs the combiner for each partition that has records. Its output stays in that partition, whatever its keys.
fn combine(
    host: &dyn Host,
    combiner: &Step,
    sorted: Exchange,
    outbox: &mut Outbox,
    watch: &mut CombinerWatch,
) -> Result<()> {
    for lane in sorted.lanes() {
        let mut inbox = Inbox::open(lane, &mut || _ = host.heartbeat())?;
        while let Some(partition) = inbox.next_partition()? {
            let mut sink = |key: &[u8], value: &[u8]| {
                watch.combiner_prints(partition, key);
                outbox.send(partition, key, value)
            };
            let counts = combiner.run(host, &mut inbox.records(partition, LoadTally::new(None)), &mut sink)?;
            host.count(Counter::CombineInputRecords, counts.read);
            host.count(Counter::CombineOutputRecords, counts.written);
        }
    }
    watch.first_disorder = watch.first_disorder.take().or(outbox.first_disorder.take());
    Ok(())
}

/// The sink that sends each record to its partition.
struct Partitioning<'a, 'b> {
    reduction: &'a Reduction,
    placer: Placer,
    outbox: &'a mut Outbox<'b>,
    watch: &'a mut CombinerWatch,
}

impl<'a, 'b> Partitioning<'a, 'b> {
    fn new(reduction: &'a Reduction, outbox: &'a mut Outbox<'b>, watch: &'a mut CombinerWatch) -> Self {
        Self { reduction, placer: reduction.placer(), outbox, watch }
    }
}

impl RecordSink for Partitioning<'_, '_> {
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

//! A task of a boosted job. Hadoop runs it in place of the user's mapper or reducer, and carries its blocks.
//!
//! ```text
//! map        stdin → the job's map → shuffle blocks → stdout
//! reduce     stdin → shuffle blocks → the job's reduce → stdout
//! map-only   stdin → mapper → stdout
//! ```
//!
//! Where the job has the Java adapter, its input and its output cross the JVM in blocks too.

pub(crate) mod adapter;
mod blocks;
mod budget;
mod host;
mod lines;
mod origin;
mod plain_job;
pub(crate) mod plan;
pub(crate) mod tuning;

use std::io::{Read, Write};

use self::blocks::{Packer, Unpacker};
pub(crate) use self::budget::default_budget;
pub(crate) use self::host::HadoopHost;
pub(crate) use self::lines::{MapStdin, ReadsAsFile, fail_hadoops_reader};
use self::lines::{TaskStdout, raw_bytes_reader, write_raw_record};
pub(crate) use self::origin::check_input_order_is_known;
use self::plan::BoostPlan;
use super::counter::Counter;
use super::exchange::Exchange;
use super::host::Host;
use super::inbox::Inbox;
use super::kind::{JobKind, ShuffleChoices, Steps};
use super::steps::PartitionerUse;
use super::streaming_job::run_mapper;
use crate::error::{Error, Result};
use crate::job::property::{DEFAULT_SPLIT_POINTS, SPLIT_POINTS_LINK, TASK_INDEX};
use crate::job::settings::Settings;

/// Returns a warning if the combiner changed keys or their order.
pub(crate) fn map(
    host: &HadoopHost,
    plan: &BoostPlan,
    kind: &dyn JobKind,
    mut stdin: MapStdin,
    stdout: &mut (dyn Write + Send),
) -> Result<Option<Error>> {
    let mut warning = None;
    let records_printed = if plan.plain.reducers()? == 0 {
        let mut output = TaskStdout::new(plan, &plan.mapper, stdout);
        run_mapper(host, &plan.mapper, &mut stdin, &mut output)?;
        output.finish()?
    } else {
        let link = Settings::Environment.word(SPLIT_POINTS_LINK);
        let points = link.as_deref().unwrap_or(DEFAULT_SPLIT_POINTS);
        let reduction = plan.reduction(PartitionerUse::Needed(&|| Ok(points.into())))?;
        let steps = Steps { mapper: &plan.mapper, reduction: &reduction, choices: ShuffleChoices::USUAL };
        let exchange = kind.exchange(steps, &host.resources(), 1)?;
        warning = exchange.fill(0, |outbox| kind.map(host, steps, &mut stdin, outbox))?;
        Some(send_blocks(host, exchange, reduction.partitions(), stdout)?)
    };
    host.hadoop_has_counted(Counter::MapInputRecords, stdin.blocks());
    host.hadoop_has_counted(Counter::MapOutputRecords, records_printed);
    host.hadoop_has_counted(Counter::CombineInputRecords, Some(0));
    host.hadoop_has_counted(Counter::CombineOutputRecords, Some(0));
    Ok(warning)
}

pub(crate) fn reduce(
    host: &HadoopHost,
    plan: &BoostPlan,
    kind: &dyn JobKind,
    stdin: &mut (dyn Read + Send),
    stdout: &mut (dyn Write + Send),
) -> Result<()> {
    // The task's own partition is the only one, and so is partition 0 here.
    let reduction = plan.reduction(PartitionerUse::NotNeeded)?;
    let steps = Steps { mapper: &plan.mapper, reduction: &reduction, choices: ShuffleChoices::USUAL };
    let exchange = kind.exchange(steps, &host.resources(), 1)?;
    let blocks = receive_blocks(host, &exchange, stdin)?;
    let mut inbox = Inbox::open(exchange.lanes().remove(0), &mut || _ = host.heartbeat())?;
    let mut output = TaskStdout::new(plan, &reduction.reducer, stdout);
    kind.reduce(host, steps, &mut inbox, 0, &mut output)?;
    host.hadoop_has_counted(Counter::ReduceInputGroups, Some(blocks));
    host.hadoop_has_counted(Counter::ReduceInputRecords, Some(blocks));
    host.hadoop_has_counted(Counter::ReduceOutputRecords, output.finish()?);
    Ok(())
}

/// Hands Hadoop all that a map has put into the exchange, and returns the number of blocks.
fn send_blocks(host: &dyn Host, exchange: Exchange, partitions: u32, stdout: &mut (dyn Write + Send)) -> Result<u64> {
    let origin = origin::of_map(host.settings())?;
    let mut emit = |key: &[u8], value: &[u8]| host.heartbeat().and_then(|()| write_raw_record(key, value, stdout));
    let mut packer = Packer::new(&origin, partitions, &mut emit)?;
    for lane in exchange.lanes() {
        let mut inbox = Inbox::open(lane, &mut || _ = host.heartbeat())?;
        while let Some(partition) = inbox.next_partition()? {
            inbox.read_joined(partition, |key, values| packer.push(partition, key, values))?;
        }
    }
    packer.flush().map(|()| packer.blocks)
}

/// Puts the blocks that Hadoop delivers into the exchange, and returns their number.
fn receive_blocks(host: &dyn Host, exchange: &Exchange, stdin: &mut (dyn Read + Send)) -> Result<u64> {
    let mut unpacker = Unpacker::new(host.settings().number(TASK_INDEX)?.unwrap_or(0));
    exchange.fill(0, |outbox| {
        raw_bytes_reader().read(stdin, &mut |key: &[u8], value: &[u8]| {
            if unpacker.starts_a_map(key) {
                outbox.start_sorted_run()?;
            }
            unpacker.unpack(key, value, |key, values| outbox.send_joined(0, key, values))?;
            host.heartbeat()
        })
    })
}

/// Hands over each key of a block of partition 0, with some of its values.
#[cfg(feature = "fuzzing")]
pub fn unpack_block(key: &[u8], value: &[u8], take: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
    Unpacker::new(0).unpack(key, value, take)
}

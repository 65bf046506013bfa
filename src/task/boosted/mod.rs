//! A task of a boosted job. Hadoop runs it in place of the user's mapper or reducer, and carries its blocks.
//!
//! ```text
//! map      stdin → map side → blocks → stdout
//! reduce   stdin → blocks → reduce side → stdout
//! ```

mod blocks;
mod host;
pub(crate) mod plan;

use std::io::{Read, Write};

use self::blocks::{Packer, Unpacker};
pub(crate) use self::host::HadoopHost;
use self::plan::{BoostPlan, SHIPPED_SPLIT_POINTS};
use super::class::Classes;
use super::exchange::{Exchange, Inbox, Ordering};
use super::host::{Host, copy};
use super::record_job::{MapInput, RecordJob, StageContext};
use super::sides::{self, MapSide, ShuffleChoices};
use super::step::{Counted, Sink};
use super::steps::Placing;
use super::stream::{Emit, Inlet, Outlet};
use crate::error::cause::JobFault;
use crate::error::{Error, Result};
use crate::format::Input;
use crate::format::binary::Framing as Binary;
use crate::job::globs;
use crate::job::property::{DEFAULT_SPLIT_POINTS, INPUT_FILE, INPUT_START, INPUTS, SPLIT_POINTS, TASK_INDEX};
use crate::job::settings::{Framing, Settings};
use crate::record::KeyRule;
use crate::sort::Resources;

const RAW_BYTES: Framing = Framing::Binary(Binary::RawBytes);

/// Gives what the combiner did that Hadoop would not make good.
pub(crate) fn map(
    host: &dyn Host,
    plan: &BoostPlan,
    stdin: &mut (dyn Read + Send),
    stdout: &mut (dyn Write + Send),
) -> Result<Option<Error>> {
    let has_own_path = plan.plain.word(SPLIT_POINTS).is_some_and(|path| path != DEFAULT_SPLIT_POINTS);
    let points = if has_own_path { SHIPPED_SPLIT_POINTS } else { DEFAULT_SPLIT_POINTS };
    let reduction = plan.reduction(Placing::With(&|| Ok(points.into())))?;
    let side = MapSide::new(&reduction, ShuffleChoices::USUAL, &host.resources(), 1)?;
    let finding = side.run(host, 0, |sender| {
        let mut printed = Counted::new(host, sender);
        let mut read = |lines: &mut (dyn Read + Send)| plan.mapper.outlet.read(lines, &mut printed);
        match plan.mapper.call() {
            Some(call) => host.pipe(call, Box::new(|to| copy(stdin, to)), Box::new(read))?,
            None => read(stdin)?,
        }
        host.count("Map output records", printed.count());
        Ok(())
    })?;
    send_blocks(host, side.exchange, reduction.partitions(), stdout).map(|()| finding)
}

pub(crate) fn reduce(
    host: &dyn Host,
    plan: &BoostPlan,
    stdin: &mut (dyn Read + Send),
    stdout: &mut (dyn Write + Send),
) -> Result<()> {
    let reduction = plan.reduction(Placing::Unused)?;
    let mut inbox = receive_blocks(
        host,
        &host.resources(),
        reduction.ordering(ShuffleChoices::USUAL, reduction.combiner.is_some()),
        stdin,
    )?;
    sides::reduce(host, &reduction.reducer, &mut inbox, 0, Sink::Printed(stdout))
}

/// The lines that Hadoop sends to a map.
pub(crate) struct MapLines<'a> {
    pub name: &'a str,
    /// Whether they start a file whose name says that it is CSV.
    pub is_named_csv: bool,
    pub lines: &'a mut (dyn Read + Send),
}

pub(crate) fn map_records(
    host: &HadoopHost,
    plan: &BoostPlan,
    job: &RecordJob,
    split: MapLines,
    stdout: &mut (dyn Write + Send),
) -> Result<()> {
    let resources = stage_resources(host);
    let partitions = job.placer.partitioner.partitions();
    if partitions != plan.plain.reducers()? {
        return Err(Error::usage(format!("the job must have {partitions} reducers")).because(JobFault::AlreadySet));
    }
    let task = StageContext { host, monitor: host, resources: &resources, has_many_maps: true };
    let exchange = Exchange::new(&resources, partitions, 1, Ordering::default())?;
    let MapLines { name, is_named_csv, lines } = split;
    let input = match RecordJob::has_mapper(&plan.mapper) && !job.needs_whole_files() {
        true => MapInput::Lines(Box::new(|to| copy(lines, to))),
        false => MapInput::Files(vec![Input { raw: true, is_named_csv, ..Input::from_reader(name, lines) }]),
    };
    exchange.fill(0, |outbox| job.map(task, &plan.mapper, input, outbox))?;
    send_blocks(host, exchange, partitions, stdout)
}

pub(crate) fn reduce_records(
    host: &HadoopHost,
    plan: &BoostPlan,
    job: &RecordJob,
    stdin: &mut (dyn Read + Send),
    stdout: &mut (dyn Write + Send),
) -> Result<()> {
    let resources = stage_resources(host);
    let task = StageContext { host, monitor: host, resources: &resources, has_many_maps: true };
    let mut inbox = receive_blocks(host, &resources, Ordering::default(), stdin)?;
    job.reduce(task, &plan.reduction(Placing::Unused)?, &mut inbox, 0, Sink::Printed(stdout))
}

/// Two stages and the exchange share a task's memory.
fn stage_resources(host: &dyn Host) -> Resources {
    let all = host.resources();
    Resources { memory: all.memory / 3, ..all }
}

/// Hands Hadoop all that a map has put into the exchange.
fn send_blocks(host: &dyn Host, exchange: Exchange, partitions: u32, stdout: &mut (dyn Write + Send)) -> Result<()> {
    let origin = origin(host.settings())?;
    let pack = |emit: &mut Emit| {
        let mut emit = |key: &[u8], value: &[u8]| host.go_on().and_then(|()| emit(key, value));
        let mut packer = Packer::new(&origin, partitions, &mut emit)?;
        for lane in exchange.lanes() {
            let mut inbox = lane.open(&mut || _ = host.go_on())?;
            while let Some(partition) = inbox.next_partition()? {
                inbox.read_joined(partition, |key, values| packer.push(partition, key, values))?;
            }
        }
        packer.flush()
    };
    Inlet { framing: RAW_BYTES, classes: Classes::of(RAW_BYTES), separator: Vec::new(), drops_keys: false }
        .write(pack, stdout)
}

/// Takes in the blocks of this task's partition, which becomes partition 0 of the inbox.
fn receive_blocks(
    host: &dyn Host,
    resources: &Resources,
    ordering: Ordering,
    stdin: &mut (dyn Read + Send),
) -> Result<Inbox> {
    let exchange = Exchange::new(resources, 1, 1, ordering)?;
    let mut unpacker = Unpacker::new(host.settings().number(TASK_INDEX)?.unwrap_or(0));
    exchange.fill(0, |outbox| {
        Outlet { framing: RAW_BYTES, rule: KeyRule::default() }.read(stdin, &mut |key: &[u8], value: &[u8]| {
            if unpacker.starts_a_map(key) {
                outbox.start_another_map();
            }
            unpacker.unpack(key, value, |key, values| outbox.send_joined(0, key, values))?;
            host.go_on()
        })
    })?;
    exchange.lanes().remove(0).open(&mut || _ = host.go_on())
}

/// Hands over each key of a block of partition 0, with some of its values.
#[cfg(feature = "fuzzing")]
pub fn unpack_block(key: &[u8], value: &[u8], take: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
    Unpacker::new(0).unpack(key, value, take)
}

/// Bytes that order this map among the others as the input does: by the `-input` that names its file, the
/// file's path, and the split's start. The map's index decides where the input format tells none of these.
fn origin(settings: &Settings) -> Result<Vec<u8>> {
    let file = settings.word(INPUT_FILE).unwrap_or_default();
    let inputs = settings.word(INPUTS).unwrap_or_default();
    let rank = globs::list(&inputs).take_while(|input| !globs::reaches(input, &file)).count() as u32;
    let [start, index] = [INPUT_START, TASK_INDEX].map(|name| settings.number::<u64>(name));
    // With its slashes lowest, a path sorts as a walk through the folders would find it.
    let path = file.bytes().map(|byte| if byte == b'/' { 1 } else { byte }).chain([0]);
    let numbers = [start?, index?].into_iter().flat_map(|number| number.unwrap_or(0).to_be_bytes());
    Ok(rank.to_be_bytes().into_iter().chain(path).chain(numbers).collect())
}

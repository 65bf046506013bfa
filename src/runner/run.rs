//! One run of a job: all maps, the shuffle, all reduces.

use std::path::Path;

use super::attempt::{Attempt, Shared};
use super::counters::{Counters, FRAMEWORK};
use super::folder;
use super::machine::{Earliest, Machine, Phase};
use super::paths::InputFile;
use super::plan::{Plan, Reduction, Step};
use crate::error::Result;
use crate::error::cause::RunFault;
use crate::io::StagedFolder;
use crate::job::settings::Settings;
use crate::sort::Resources;
use crate::task::exchange::{Exchange, Lane, Ordering, Outbox};
use crate::task::stream::Emit;
use crate::task::watch::Watch;

/// About how many splits the input makes when they are to be small.
const SMALL_SPLITS: u64 = 16;

/// The choices that Hadoop is free to make.
#[derive(Clone, Copy)]
pub(super) struct Way {
    /// How often the combiner sees each map's records.
    pub combiner_runs: usize,
    pub reverses_values: bool,
    pub has_small_splits: bool,
    pub has_only_shipped_files: bool,
    /// Whether a combiner that changes keys or their order fails the run.
    pub watches_combiner: bool,
}

impl Way {
    /// What Hadoop's local runner does with a small job.
    pub const USUAL: Self = Self {
        combiner_runs: 1,
        reverses_values: false,
        has_small_splits: false,
        has_only_shipped_files: false,
        watches_combiner: false,
    };
}

/// Sees the length of each output line's key, and the line.
pub(super) type Tap<'a> = dyn Fn(usize, &[u8]) -> Result<()> + Sync + 'a;

pub(super) struct Run<'a> {
    pub machine: &'a Machine<'a>,
    pub settings: &'a Settings,
    pub plan: &'a Plan,
    pub files: &'a [InputFile],
    pub scratch: &'a Path,
    pub way: Way,
    /// None for a trial, which writes no parts and passes on no logs.
    pub output: Option<&'a StagedFolder>,
    pub tap: Option<&'a Tap<'a>>,
}

impl Run<'_> {
    pub fn run(&self) -> Result<Counters> {
        let Self { machine, settings, plan, way, .. } = *self;
        let total: u64 = self.files.iter().map(|file| file.len).sum();
        let small = |len: u64| (total / SMALL_SPLITS).min(len / 3);
        let splits = plan.input.splits(self.files, way.has_small_splits.then_some(&small))?;
        let folder = folder::task_folder(settings, &plan.shipped, way.has_only_shipped_files, self.scratch)?;
        let output = match self.output {
            Some(output) => output.path().to_owned(),
            None => folder::new_folder(self.scratch)?,
        };
        let (counters, logs) = (Counters::default(), self.output.is_some());
        let shared = Shared {
            machine,
            settings,
            folder: &folder,
            output: &output,
            maps: splits.len(),
            counters: &counters,
            logs,
        };

        let phase = |activity, total| Phase::new(machine, if logs { activity } else { "checking" }, total, logs);
        let maps = phase("mapping", splits.len());
        let tasks = splits.iter().enumerate();
        let tasks = tasks.map(|(index, &split)| Attempt { job: &shared, phase: &maps, index, split: Some(split) });
        match &plan.reduction {
            None => maps.each(tasks, |task| {
                task.as_a_whole(|| self.write_part(task.index, |part| self.map(&task, part)));
            })?,
            Some(reduction) => {
                let lanes = self.map_all(reduction, &maps, tasks)?;
                let reduces = phase("reducing", reduction.partitioner.partitions() as usize);
                reduces.each(lanes.into_iter(), |lane| self.reduce(reduction, lane, &shared, &reduces))?;
            }
        }
        Ok(counters)
    }

    fn map(&self, task: &Attempt, sink: impl FnMut(&[u8], &[u8]) -> Result<()> + Send) -> Result<()> {
        let mut joined = 0;
        let source = |emit: &mut Emit| {
            task.split.iter().try_for_each(|&split| self.plan.input.read(split, emit).map(|more| joined = more))
        };
        let [read, written] = task.run(&self.plan.mapper, source, sink)?;
        count(task, "Map", [read + joined, written]);
        Ok(())
    }

    fn map_all<'t>(
        &self,
        reduction: &Reduction,
        phase: &Phase,
        tasks: impl ExactSizeIterator<Item = Attempt<'t>> + Send,
    ) -> Result<Vec<Lane>> {
        let (all, partitions) = (&self.machine.resources, reduction.partitioner.partitions());
        let combiner = reduction.combiner.as_ref().filter(|_| self.way.combiner_runs > 0);
        // Each map with a combiner sorts for itself first, and those share half of the memory.
        let threads = all.threads.min(tasks.len()).max(1);
        let shared = Resources { memory: all.memory / (1 + usize::from(combiner.is_some())), threads, ..all.clone() };
        let sorts_at_once = threads * self.way.combiner_runs.clamp(1, 2);
        let own = Resources { memory: shared.memory / sorts_at_once, threads: 1, ..all.clone() };
        let ordering = |only_merges| Ordering {
            keys: reduction.order.clone(),
            reverses_ties: self.way.reverses_values,
            only_merges,
        };
        let exchange = Exchange::new(&shared, partitions, all.threads, ordering(combiner.is_some()))?;
        let findings = Earliest::default();
        let map = |task: &Attempt| {
            let mut watch = Watch::new(self.way.watches_combiner && combiner.is_some());
            let place = |outbox: &mut Outbox| {
                self.map(task, |key, value| {
                    let partition = reduction.partition(key)?;
                    watch.mapper_prints(partition, key);
                    outbox.send(partition, key, value)
                })
            };
            let Some(combiner) = combiner else { return exchange.fill(task.index, place).map(drop) };
            let mut sorted = Exchange::new(&own, partitions, 1, ordering(false))?;
            sorted.fill(task.index, place)?;
            for _ in 1..self.way.combiner_runs {
                let earlier = std::mem::replace(&mut sorted, Exchange::new(&own, partitions, 1, ordering(true))?);
                combine(task, combiner, earlier, &sorted, &mut watch)?;
                // A map that merges its spills starts the combiner for empty partitions too.
                task.run_idle(combiner)?;
            }
            combine(task, combiner, sorted, &exchange, &mut watch)?;
            watch.finding().into_iter().for_each(|finding| findings.offer(task.index, finding));
            Ok(())
        };
        phase.each(tasks, |task| _ = task.as_a_whole(|| map(&task)))?;
        match findings.take() {
            Some(finding) if self.way.watches_combiner => return Err(finding.because(RunFault::Unreliable)),
            Some(finding) => self.machine.progress.warn(finding),
            None => {}
        }
        Ok(exchange.lanes())
    }

    /// Runs a lane's reduce tasks in turn, up to the first that fails.
    fn reduce(&self, reduction: &Reduction, lane: Lane, job: &Shared, phase: &Phase) {
        let mut partitions = lane.partitions(reduction.partitioner.partitions());
        let mut inbox = match lane.open() {
            Ok(inbox) => inbox,
            Err(error) => {
                phase.end_task(0, Err(error));
                return;
            }
        };
        partitions.all(|partition| {
            let task = Attempt { job, phase, index: partition as usize, split: None };
            let reduce = |part: &mut Emit| {
                let counts = match inbox.next_partition()? == Some(partition) {
                    true => task.run(&reduction.reducer, |emit| inbox.read(partition, emit), part)?,
                    false => task.run_idle(&reduction.reducer).map(|()| [0, 0])?,
                };
                count(&task, "Reduce", counts);
                phase.go_on()
            };
            task.as_a_whole(|| self.write_part(task.index, reduce))
        });
    }

    fn write_part(&self, index: usize, fill: impl FnOnce(&mut Emit) -> Result<()>) -> Result<()> {
        let (format, mut line) = (&self.plan.output, Vec::new());
        let mut part = self.output.map(|folder| format.part(folder, index));
        fill(&mut |key, value| {
            if let Some(tap) = self.tap {
                line.clear();
                let key_end = format.write_line(key, value, &mut line);
                tap(key_end, &line)?;
            }
            part.as_mut().map_or(Ok(()), |part| part.write(key, value))
        })?;
        part.map_or(Ok(()), |part| part.finish())
    }
}

/// Starts the combiner for each partition that has records, where its output then stays.
fn combine(task: &Attempt, combiner: &Step, sorted: Exchange, target: &Exchange, watch: &mut Watch) -> Result<()> {
    let late = target.fill(task.index, |outbox| {
        for lane in sorted.lanes() {
            let mut inbox = lane.open()?;
            while let Some(partition) = inbox.next_partition()? {
                let sink = |key: &[u8], value: &[u8]| {
                    watch.combiner_prints(partition, key);
                    outbox.send(partition, key, value)
                };
                count(task, "Combine", task.run(combiner, |emit| inbox.read(partition, emit), sink)?);
            }
        }
        Ok(())
    })?;
    watch.first_late = watch.first_late.take().or(late);
    Ok(())
}

fn count(task: &Attempt, step: &str, counts: [u64; 2]) {
    for (side, amount) in ["input", "output"].into_iter().zip(counts) {
        task.job.counters.add(FRAMEWORK, &format!("{step} {side} records"), amount as i64);
    }
}

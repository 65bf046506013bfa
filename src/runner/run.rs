//! One run of a job: all maps, the shuffle, all reduces.

use std::path::Path;

use super::attempt::{Attempt, Shared};
use super::counters::Counters;
use super::folder;
use super::input::Split;
use super::machine::{Machine, Phase};
use super::paths::InputFile;
use super::plan::Plan;
use crate::error::Result;
use crate::error::cause::RunFault;
use crate::io::StagedFolder;
use crate::job::settings::Settings;
use crate::sort::Resources;
use crate::sync::FirstError;
use crate::task::exchange::Lane;
use crate::task::sides::{self, Manner, MapSide};
use crate::task::step::Sink;
use crate::task::steps::Reduction;
use crate::task::stream::Emit;

/// About how many splits the input makes when they are to be small.
const SMALL_SPLITS: u64 = 16;

/// The choices that Hadoop is free to make.
#[derive(Clone, Copy)]
pub(super) struct Way {
    pub manner: Manner,
    pub has_small_splits: bool,
    pub has_only_shipped_files: bool,
}

impl Way {
    /// What Hadoop's local runner does with a small job.
    pub const USUAL: Self = Self { manner: Manner::USUAL, has_small_splits: false, has_only_shipped_files: false };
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
        // Hadoop numbers its maps from the longest split down. A split's position keeps the input's order.
        let mut by_length: Vec<(usize, Split)> = splits.iter().copied().enumerate().collect();
        by_length.sort_by_key(|(_, split)| std::cmp::Reverse(split.len));
        let attempt = |index, split| Attempt { job: &shared, phase: &maps, index, split: Some(split) };
        let tasks =
            by_length.into_iter().enumerate().map(|(index, (position, split))| (attempt(index, split), position));
        match &plan.reduction {
            None => maps.each(tasks, |(task, _)| {
                task.as_a_whole(|| self.write_part(task.index, |part| self.map(&task, part)));
            })?,
            Some(reduction) => {
                let lanes = self.map_all(reduction, &maps, tasks)?;
                let reduces = phase("reducing", reduction.partitions() as usize);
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
        let [read, written] = self.plan.mapper.run(task, source, sink)?;
        sides::count(task, "Map", [read + joined, written]);
        Ok(())
    }

    fn map_all<'t>(
        &self,
        reduction: &Reduction,
        phase: &Phase,
        tasks: impl ExactSizeIterator<Item = (Attempt<'t>, usize)> + Send,
    ) -> Result<Vec<Lane>> {
        let all = &self.machine.resources;
        let resources = Resources { threads: all.threads.min(tasks.len()).max(1), ..all.clone() };
        let (side, findings) =
            (MapSide::new(reduction, self.way.manner, &resources, all.threads)?, FirstError::default());
        phase.each(tasks, |(task, position)| {
            task.as_a_whole(|| {
                let finding = side.run(&task, position, |emit| self.map(&task, emit))?;
                finding.into_iter().for_each(|finding| findings.offer(task.index, 0, finding));
                Ok(())
            });
        })?;
        match findings.take() {
            Some((_, finding)) if self.way.manner.watches_combiner => return Err(finding.because(RunFault::Unreliable)),
            Some((_, finding)) => self.machine.monitor.warn(finding),
            None => {}
        }
        Ok(side.exchange.lanes())
    }

    /// Runs a lane's reduce tasks in turn, up to the first that fails.
    fn reduce(&self, reduction: &Reduction, lane: Lane, job: &Shared, phase: &Phase) {
        let mut partitions = lane.partitions(reduction.partitions());
        let mut inbox = match lane.open(&mut || {}) {
            Ok(inbox) => inbox,
            Err(error) => {
                phase.end_task(0, Err(error));
                return;
            }
        };
        partitions.all(|partition| {
            let task = Attempt { job, phase, index: partition as usize, split: None };
            let reduce = |part: &mut Emit| {
                sides::reduce(
                    &task,
                    &reduction.reducer,
                    &mut inbox,
                    partition,
                    Sink::Records(&mut |key, value| part(key, value)),
                )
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

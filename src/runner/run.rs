//! One run of a job: all maps, the shuffle, all reduces.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use super::attempt::{Attempt, Shared, TaskId};
use super::counters::{Counters, Quota};
use super::failure::{self, Failure, Inquiry};
use super::folder::{TaskFolders, View, Workspace};
use super::machine::{Machine, Phase};
use super::paths::JobFile;
use super::plan::Plan;
use crate::error::{Error, Result};
use crate::io::{Codec, StagedFolder};
use crate::job::property::TIMEOUT;
use crate::job::settings::Settings;
use crate::sort::Resources;
use crate::sync::{self, FirstError};
use crate::task::exchange::{Inbox, Lane};
use crate::task::sides::{self, MapSide, ShuffleChoices};
use crate::task::step::Sink;
use crate::task::steps::Reduction;
use crate::task::stream::{Emit, Taker};

/// About how many splits the input makes when they are to be small.
const SMALL_SPLITS: u64 = 16;

/// The choices that Hadoop is free to make.
#[derive(Clone, Copy)]
pub(super) struct Way {
    pub choices: ShuffleChoices,
    pub has_small_splits: bool,
    pub view: View,
}

impl Way {
    /// What Hadoop's local runner does with a small job.
    pub const USUAL: Self = Self { choices: ShuffleChoices::USUAL, has_small_splits: false, view: View::Usual };
}

/// Sees the length of each output line's key, and the line.
pub(super) type Tap<'a> = dyn Fn(usize, &[u8]) -> Result<()> + Sync + 'a;

#[derive(Clone, Copy)]
pub(super) struct JobRun<'a> {
    pub machine: &'a Machine<'a>,
    pub settings: &'a Settings,
    pub plan: &'a Plan,
    pub files: &'a [JobFile],
    pub workspace: &'a Workspace,
    pub way: Way,
    pub inquiry: Inquiry,
    /// None for a trial, which writes no parts and passes on no logs.
    pub output: Option<&'a StagedFolder>,
    pub tap: Option<&'a Tap<'a>>,
}

/// What a run that has succeeded has to tell.
pub(super) struct RunOutcome {
    pub counters: Counters,
    /// What the combiner did that Hadoop would not make good.
    pub misconduct: Option<Error>,
}

impl JobRun<'_> {
    pub fn run(&self) -> Result<RunOutcome, Failure> {
        let Self { machine, settings, plan, way, .. } = *self;
        let total: u64 = self.files.iter().map(|file| file.len).sum();
        let small = |len: u64| (total / SMALL_SPLITS).min(len / 3);
        let wanted = way.has_small_splits.then_some::<&dyn Fn(u64) -> u64>(&small);
        let inputs = match &plan.records {
            Some(job) => self.record_splits(job, wanted)?,
            None => plan.input.splits(self.files, wanted)?,
        };
        let folders = TaskFolders::new(self.workspace, way.view, self.output.map(StagedFolder::path));
        let counters = Counters::default();
        let logs = self.output.is_some();
        let maps = inputs.len();
        let quota = Quota::of(settings)?;
        let timeout = settings.number(TIMEOUT)?.unwrap_or(0);
        let job = Shared { machine, settings, folders: &folders, maps, counters: &counters, quota, timeout, logs };

        // Hadoop numbers its maps from the longest input down. A position keeps the order of the inputs.
        let mut positions: Vec<usize> = (0..inputs.len()).collect();
        positions.sort_by_key(|&at| std::cmp::Reverse(inputs[at].iter().map(|split| split.len).sum::<u64>()));
        let tasks = positions.into_iter().enumerate().map(|(index, at)| (TaskId { index, splits: &inputs[at] }, at));
        let is_compressed = self.files.iter().any(|file| Codec::of_path(&file.path).is_some());
        let maps = self.phase(crate::io::Phase::Mapping, inputs.len(), if is_compressed { 0 } else { total });
        let (lanes, misconduct) = self.map_all(&job, &maps, &tasks.collect::<Vec<_>>())?;
        if let Some(reduction) = &plan.reduction {
            let [mapped, combined] = maps.bytes_printed.each_ref().map(|bytes| bytes.load(Relaxed));
            let reduces = self.phase(
                crate::io::Phase::Reducing,
                reduction.partitions() as usize,
                if combined > 0 { combined } else { mapped },
            );
            self.reduce_all(reduction, &job, &reduces, lanes)?;
        }
        folders.finish()?;
        Ok(RunOutcome { counters, misconduct })
    }

    fn phase(&self, activity: crate::io::Phase, tasks: usize, bytes: u64) -> Phase<'_> {
        let mut phase =
            Phase::new(self.machine, if self.output.is_some() { activity } else { crate::io::Phase::Checking }, tasks);
        (phase.bytes_expected, phase.is_hasty) = (bytes, self.inquiry == Inquiry::Keep);
        phase
    }

    fn map(&self, task: &Attempt, sink: &mut dyn Taker) -> Result<()> {
        let mut joined = 0;
        let source = |emit: &mut Emit| {
            task.id.splits.iter().try_for_each(|&split| self.plan.input.read(split, emit).map(|more| joined += more))
        };
        let [read, written] = self.plan.mapper.run(task, source, sink)?;
        sides::count(task, "Map", [read + joined, written]);
        Ok(())
    }

    /// Each task comes with its position in the input.
    fn map_all(
        &self,
        job: &Shared,
        phase: &Phase,
        tasks: &[(TaskId, usize)],
    ) -> Result<(Vec<Lane>, Option<Error>), Failure> {
        let all = &self.machine.resources;
        let resources = Resources { threads: all.threads.min(tasks.len()).max(1), ..all.clone() };
        let new_side = || {
            let side = |reduction| match self.plan.records {
                Some(_) => MapSide::for_lines(reduction, &resources, all.threads),
                None => MapSide::new(reduction, self.way.choices, &resources, all.threads),
            };
            self.plan.reduction.as_ref().map(side).transpose()
        };
        let findings = FirstError::default();
        let for_stages = self.stage_resources(tasks.len());
        let work = |side: Option<&MapSide>, task: &Attempt, position| match (side, &self.plan.records) {
            (None, _) => self.write_part(task.id.index, |mut part| self.map(task, &mut part)),
            (Some(side), Some(job)) => {
                self.map_records(job, self.stage_context(task, &for_stages), task.id.splits, (&side.exchange, position))
            }
            (Some(side), None) => side
                .run(task, position, |sender| self.map(task, sender))
                .map(|finding| finding.into_iter().for_each(|finding| findings.offer(task.id.index, 0, finding))),
        };
        let side = new_side()?;
        phase.each(tasks.iter(), |&(id, position)| {
            let task = Attempt::new(job, phase, id);
            task.as_a_whole(|| work(side.as_ref(), &task, position));
        })?;
        if let Some(failed) = phase.take_failure() {
            drop(side);
            let (id, position) = tasks[failed.index];
            return Err(failure::explain(self, job, id, failed, |task| work(new_side()?.as_ref(), task, position)));
        }
        Ok((side.map(|side| side.exchange.lanes()).unwrap_or_default(), findings.take().map(|(_, finding)| finding)))
    }

    /// Each lane runs its tasks in turn, up to the first that fails.
    fn reduce_all(&self, reduction: &Reduction, job: &Shared, phase: &Phase, lanes: Vec<Lane>) -> Result<(), Failure> {
        let id = |index| TaskId { index, splits: &[] };
        let for_stages = self.stage_resources(lanes.len());
        let work = |task: &Attempt, inbox: &mut Inbox| {
            self.write_part(task.id.index, |part| {
                let sink = Sink::Records(&mut |key, value| part(key, value));
                let partition = task.id.index as u32;
                match &self.plan.records {
                    Some(job) => job.reduce(self.stage_context(task, &for_stages), reduction, inbox, partition, sink),
                    None => sides::reduce(task, &reduction.reducer, inbox, partition, sink),
                }
            })
        };
        let rewinders = Mutex::new(Vec::new());
        phase.each(lanes.into_iter(), |lane| {
            let mut partitions = lane.partitions(reduction.partitions()).map(|partition| partition as usize);
            let mut inbox = match lane.open(&mut || {}) {
                Ok(inbox) => inbox,
                Err(error) => {
                    phase.end_task(0, Err(error), None);
                    return;
                }
            };
            let rewinder = inbox.rewinder();
            let failed = partitions.find(|&index| {
                let task = Attempt::new(job, phase, id(index));
                !task.as_a_whole(|| work(&task, &mut inbox))
            });
            sync::lock(&rewinders).extend(failed.map(|index| (index, rewinder)));
        })?;
        let Some(failed) = phase.take_failure() else { return Ok(()) };
        let index = failed.index;
        let rewinder = sync::lock(&rewinders).drain(..).find(|(own, _)| *own == index);
        let replay = |task: &Attempt| rewinder.map_or(Ok(()), |(_, rewind)| work(task, &mut rewind(index as u32)?));
        Err(failure::explain(self, job, id(index), failed, replay))
    }

    fn write_part(&self, index: usize, fill: impl FnOnce(&mut Emit) -> Result<()>) -> Result<()> {
        let format = &self.plan.output;
        let mut line = Vec::new();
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

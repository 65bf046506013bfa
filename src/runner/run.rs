//! One run of a job: all maps, and then all reduces.

use std::hash::BuildHasher;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use foldhash::quality::FixedState;

use super::attempt::Attempt;
use super::diagnosis::{Depth, Diagnosis, FailedAttempt, Failure};
use super::folder::{TaskFolders, Workspace};
use super::layout::View;
use super::machine::Machine;
use super::map_input::{self, SplitInput};
use super::mapper_cache::CacheUse;
use super::outcome::{JobOutcome, ReducerLoad};
use super::output::OutputPart;
use super::plan::Plan;
use super::task_set::{Progress, TaskId, TaskSet};
use crate::error::{Error, ErrorKind, Result};
use crate::io::{Codec, Phase, StagedFolder};
use crate::record::Batch;
use crate::simd::slices::Slices;
use crate::sort::Resources;
use crate::sync::{FirstError, lock};
use crate::task::counter::Counter;
use crate::task::cpu;
use crate::task::exchange::{Exchange, Lane};
use crate::task::host::Host;
use crate::task::inbox::Inbox;
use crate::task::kind::{ShuffleChoices, Steps};
use crate::task::stream::RecordSink;
use crate::task::streaming_job::run_mapper;
use crate::task::text_format::LineFormat;

/// With small splits, the input is cut into about this many.
const SMALL_SPLITS: u64 = 16;

#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub machine: &'a Machine<'a>,
    pub plan: &'a Plan<'a>,
    pub workspace: &'a Workspace,
    /// `shuffle`, `has_small_splits` and `view` are choices that Hadoop is free to make.
    pub shuffle: ShuffleChoices,
    pub has_small_splits: bool,
    pub view: View,
    pub mapper_cache: CacheUse<'a>,
    pub diagnosis: Depth,
    /// None for a trial of `--check`, which writes no parts and shows no logs.
    pub output: Option<&'a StagedFolder>,
    pub observer: Observer<'a>,
}

/// What else is done with each line of a run's output.
#[derive(Clone, Copy)]
pub(super) enum Observer<'a> {
    None,
    /// Its hash is added to the run's fingerprint.
    Fingerprint,
    /// Is called with the length of each line's key, and the line. A call cannot be undone, so no task is tried again.
    Function(&'a (dyn Fn(usize, &[u8]) -> Result<()> + Sync)),
}

impl<'a> Run<'a> {
    /// A run with the choices that Hadoop's local runner makes for a small job.
    pub fn usual(machine: &'a Machine, plan: &'a Plan, workspace: &'a Workspace, output: &'a StagedFolder) -> Self {
        Self {
            machine,
            plan,
            workspace,
            shuffle: ShuffleChoices::USUAL,
            has_small_splits: false,
            view: View::Usual,
            mapper_cache: CacheUse::None,
            diagnosis: Depth::SaveStdin,
            output: Some(output),
            observer: Observer::None,
        }
    }

    pub fn run(&self) -> Result<JobOutcome, Failure> {
        let plan = self.plan;
        let started = Instant::now();
        let cpu_before = cpu::own_millis();
        let input_bytes: u64 = plan.files.iter().map(|file| file.len).sum();
        let small_size = |file_len: u64| (input_bytes / SMALL_SPLITS).min(file_len / 3);
        let split_size = self.has_small_splits.then_some::<&dyn Fn(u64) -> u64>(&small_size);
        let inputs = map_input::splits_per_map(&plan.input, plan.files, plan.reading, split_size)?;
        let folders = TaskFolders::new(self.workspace, self.view, self.output.map(StagedFolder::path));
        let outcome = Mutex::new(JobOutcome { maps: inputs.len(), ..JobOutcome::default() });

        // Hadoop numbers its maps from the longest input down. A map's position is its place in the input.
        let mut positions: Vec<usize> = (0..inputs.len()).collect();
        positions.sort_by_key(|&at| std::cmp::Reverse(inputs[at].iter().map(|split| split.len).sum::<u64>()));
        let ids = positions.into_iter().enumerate().map(|(index, at)| (TaskId { index, splits: &inputs[at] }, at));
        let is_compressed = plan.files.iter().any(|file| Codec::of_path(&file.path).is_some());
        let maps = TaskSet {
            machine: self.machine,
            plan,
            folders: &folders,
            maps: inputs.len(),
            at_once: inputs.len().clamp(1, self.machine.resources.threads),
            is_trial: self.output.is_none(),
            cancels_all: self.diagnosis == Depth::SaveStdin,
            progress: self.progress(Phase::Mapping, inputs.len(), if is_compressed { 0 } else { input_bytes }),
        };
        let exchange = self.run_maps(&maps, &ids.collect::<Vec<_>>(), &outcome)?;
        let map_time = started.elapsed();
        if let Some((steps, exchange)) = plan.steps(self.shuffle).zip(exchange) {
            let lanes = exchange.lanes();
            let combined = maps.progress.bytes_combined.load(Relaxed);
            let shuffled_bytes = if combined > 0 { combined } else { maps.progress.bytes_printed.load(Relaxed) };
            let progress = self.progress(Phase::Reducing, steps.reduction.partitions() as usize, shuffled_bytes);
            self.run_reduces(&TaskSet { at_once: lanes.len(), progress, ..maps }, steps, lanes, &outcome)?;
        }
        folders.finish()?;
        let mut outcome = std::mem::take(&mut *lock(&outcome));
        outcome.map_time = map_time;
        outcome.reduce_time = started.elapsed() - map_time;
        outcome.reducers.sort_by_key(|reducer| reducer.partition);
        outcome.counters.add(Counter::OwnCpu, cpu::own_millis().saturating_sub(cpu_before) as i64);
        Ok(outcome)
    }

    fn progress(&self, phase: Phase, tasks: usize, bytes_expected: u64) -> Progress {
        Progress::new(if self.output.is_some() { phase } else { Phase::Checking }, tasks, bytes_expected)
    }

    /// Each map comes with its position. This returns the filled exchange, unless the job is map-only.
    fn run_maps(
        &self,
        tasks: &TaskSet,
        maps: &[(TaskId, usize)],
        outcome: &Mutex<JobOutcome>,
    ) -> Result<Option<Exchange>, Failure> {
        let plan = self.plan;
        let all = &self.machine.resources;
        let steps = plan.steps(self.shuffle);
        let senders = Resources { threads: tasks.at_once, ..all.clone() };
        let new_exchange = || steps.map(|steps| plan.kind.exchange(steps, &senders, all.threads)).transpose();
        let warnings = FirstError::default();
        let map = |attempt: &Attempt, exchange: Option<&Exchange>, position| {
            let mut input = SplitInput { format: &plan.input, reading: plan.reading, splits: attempt.id.splits };
            let Some((steps, exchange)) = steps.zip(exchange) else {
                return self.write_part(attempt.id.index, |part| run_mapper(attempt, &plan.mapper, &mut input, part));
            };
            let warning = exchange.fill(position, |outbox| plan.kind.map(attempt, steps, &mut input, outbox))?;
            warning.into_iter().for_each(|warning| warnings.offer(attempt.id.index, 0, warning));
            Ok(0)
        };
        let exchange = new_exchange()?;
        let failure = tasks.run_all(maps.iter(), |&(id, position)| {
            let ran = self.run_task(tasks, id, outcome, |attempt| map(attempt, exchange.as_ref(), position));
            ran.map_err(|failed| (id.index, failed))
        })?;
        if let Some((index, failed)) = failure {
            drop(exchange);
            let (id, position) = maps[index];
            let replay = |attempt: &Attempt| map(attempt, new_exchange()?.as_ref(), position).map(drop);
            return Err(self.diagnosis(tasks, id).explain(*failed, replay));
        }
        lock(outcome).combiner_warning = warnings.take().map(|(_, warning)| warning);
        Ok(exchange)
    }

    /// Each lane runs the tasks of its partitions in turn, up to the first that fails.
    fn run_reduces(
        &self,
        tasks: &TaskSet,
        steps: Steps,
        lanes: Vec<Lane>,
        outcome: &Mutex<JobOutcome>,
    ) -> Result<(), Failure> {
        let id = |index| TaskId { index, splits: &[] };
        let reduce = |attempt: &Attempt, inbox: &mut Inbox| {
            let partition = attempt.id.index as u32;
            self.write_part(attempt.id.index, |part| self.plan.kind.reduce(attempt, steps, inbox, partition, part))
        };
        let failure = tasks.run_all(lanes.into_iter(), |lane| {
            let partitions = lane.partitions(steps.reduction.partitions());
            let mut inbox = Inbox::open(lane, &mut || {}).map_err(|error| (0, (Box::new(error.into()), None)))?;
            let rewind = inbox.rewinder();
            for partition in partitions {
                let mut is_first_attempt = true;
                let ran = self.run_task(tasks, id(partition as usize), outcome, |attempt| {
                    if !std::mem::take(&mut is_first_attempt) {
                        inbox = rewind(partition)?;
                    }
                    reduce(attempt, &mut inbox)
                });
                if let Err(failed) = ran {
                    return Err((partition as usize, (failed, Some(rewind))));
                }
            }
            Ok(())
        })?;
        let Some((index, (failed, rewind))) = failure else { return Ok(()) };
        let replay = |attempt: &Attempt| match rewind {
            Some(rewind) => reduce(attempt, &mut rewind(index as u32)?).map(drop),
            None => Ok(()),
        };
        Err(self.diagnosis(tasks, id(index)).explain(*failed, replay))
    }

    /// Makes attempts at a task until one succeeds, or the job allows no more. `work` returns the fingerprint of the
    /// task's output. Only the attempt that succeeds adds to `outcome`.
    fn run_task(
        &self,
        tasks: &TaskSet,
        id: TaskId,
        outcome: &Mutex<JobOutcome>,
        mut work: impl FnMut(&Attempt) -> Result<u64>,
    ) -> Result<(), Box<FailedAttempt>> {
        let most_attempts = match self.observer {
            Observer::Function(_) => 1,
            _ if id.is_map() => self.plan.map_attempts,
            _ => self.plan.reduce_attempts,
        };
        let fail = |error: Error| Box::new(FailedAttempt::from(error));
        let mut number = 0;
        let (fingerprint, mut state, time) = loop {
            let started = Instant::now();
            let mut attempt = Attempt::new(tasks, id, number);
            attempt.mapper_cache = self.mapper_cache;
            let result = attempt.heartbeat().and_then(|()| work(&attempt));
            let mut state = attempt.into_state();
            let error = match result {
                Ok(fingerprint) => break (fingerprint, state, started.elapsed()),
                Err(error) => error,
            };
            number += 1;
            if number == most_attempts || error.kind() != ErrorKind::Data || tasks.fail_if_cancelled(id.index).is_err()
            {
                return Err(Box::new(FailedAttempt { error, crash: state.crash, folder: state.folder }));
            }
            state.crash.iter_mut().for_each(|crash| crash.log.show(tasks.log_monitor()));
            let subject = format!("attempt {number} of {most_attempts} at {} {} has failed", id.kind(), id.index);
            tasks.log_monitor().warn(error.about(subject));
            state.folder.map_or(Ok(()), |folder| tasks.folders.discard(folder)).map_err(fail)?;
            lock(outcome).failed_attempts += 1;
        };
        state.folder.take().map_or(Ok(()), |folder| tasks.folders.commit(folder, &id.name())).map_err(fail)?;
        tasks.progress.task_is_done();
        let mut outcome = lock(outcome);
        outcome.fingerprint = outcome.fingerprint.wrapping_add(fingerprint);
        if !id.is_map() {
            outcome.reducers.push(ReducerLoad { partition: id.index, load: state.load, time });
        }
        outcome.counters.absorb(state.counters);
        outcome.counters.check(self.plan.quota).map_err(|error| fail(error.about("its command")))
    }

    fn diagnosis<'t>(&'t self, tasks: &'t TaskSet, id: TaskId<'t>) -> Diagnosis<'t> {
        Diagnosis { tasks, id, workspace: self.workspace, view: self.view, depth: self.diagnosis }
    }

    /// Writes the part file of a task, and returns its fingerprint. If `fill` fails, no file is left.
    fn write_part(&self, index: usize, fill: impl FnOnce(&mut dyn RecordSink) -> Result<()>) -> Result<u64> {
        let format = &self.plan.output;
        let part = self.output.map(|folder| format.part(folder, index));
        let mut sink =
            TaskOutput { part, format: &format.lines, observer: self.observer, line: Vec::new(), fingerprint: 0 };
        fill(&mut sink)?;
        sink.part.map_or(Ok(()), OutputPart::finish).map(|()| sink.fingerprint)
    }
}

/// The sink of a task that writes a part file.
struct TaskOutput<'a> {
    part: Option<OutputPart<'a>>,
    format: &'a LineFormat,
    observer: Observer<'a>,
    line: Vec<u8>,
    fingerprint: u64,
}

impl TaskOutput<'_> {
    #[inline]
    fn observe(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        if let Observer::None = self.observer {
            return Ok(());
        }
        self.line.clear();
        let key_len = self.format.append_unended(key, value, &mut self.line);
        if let Observer::Function(observe) = self.observer {
            return observe(key_len, &self.line);
        }
        self.fingerprint = self.fingerprint.wrapping_add(FixedState::with_seed(1).hash_one(&self.line));
        Ok(())
    }
}

impl RecordSink for TaskOutput<'_> {
    fn take(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.observe(key, value)?;
        self.part.as_mut().map_or(Ok(()), |part| part.take(key, value))
    }

    fn take_lines(&mut self, batch: Batch, values: Slices) -> Result<()> {
        if !matches!(self.observer, Observer::None) {
            let mut records = batch.keys().iter().zip(values.iter());
            records.try_for_each(|(key, value)| self.observe(key.bytes(), value.bytes()))?;
        }
        self.part.as_mut().map_or(Ok(()), |part| part.take_lines(batch, values))
    }
}

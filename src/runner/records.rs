//! The maps of a job that `run` describes. They read its files as `reduce` does, wherever Hadoop's way would differ.

use std::path::Path;

use super::attempt::Attempt;
use super::input::Split;
use super::run::JobRun;
use crate::error::Result;
use crate::format::Input;
use crate::sort::Resources;
use crate::task::exchange::Exchange;
use crate::task::record_job::{MapInput, RecordJob, StageContext};
use crate::task::stream::Emit;

/// Opens files as the commands that take a FILE do: in any codec, encoding or format that they know.
pub(crate) trait Opener: Sync {
    /// Whether Hadoop's text input would give the same lines, so that the file may be cut into splits.
    fn is_plain_text(&self, path: &Path) -> bool;

    fn input(&self, path: &Path) -> Result<Input<'_>>;
}

impl<'a> JobRun<'a> {
    /// What each map reads. With no mapper to start, one map takes all files, and has all threads.
    pub(super) fn record_splits(
        &self,
        job: &RecordJob,
        wanted: Option<&dyn Fn(u64) -> u64>,
    ) -> Result<Vec<Vec<Split<'a>>>> {
        if self.has_one_map() && !self.files.is_empty() {
            return Ok(vec![self.files.iter().map(Split::whole).collect()]);
        } else if self.machine.opener.is_none() {
            return self.plan.input.splits(self.files, wanted);
        }
        let mut splits = Vec::new();
        for file in self.files {
            match self.opener_for(job, &file.path) {
                Some(_) => splits.push(vec![Split::whole(file)]),
                None => splits.extend(self.plan.input.splits(std::slice::from_ref(file), wanted)?),
            }
        }
        Ok(splits)
    }

    fn has_one_map(&self) -> bool {
        self.machine.opener.is_some() && !RecordJob::has_mapper(&self.plan.mapper)
    }

    /// None where the job's input format reads the file.
    fn opener_for(&self, job: &RecordJob, path: &Path) -> Option<&'a dyn Opener> {
        let is_needed =
            |opener: &&dyn Opener| self.has_one_map() || job.needs_whole_files() || !opener.is_plain_text(path);
        self.machine.opener.filter(is_needed)
    }

    /// The exchange takes half of the memory, and the stages of all tasks share the rest.
    pub(super) fn stage_resources(&self, tasks: usize) -> Resources {
        let all = &self.machine.resources;
        let at_once = tasks.clamp(1, all.threads);
        Resources { memory: all.memory / (4 * at_once), threads: all.threads / at_once, ..all.clone() }
    }

    pub(super) fn stage_context<'t>(&'t self, task: &'t Attempt, resources: &'t Resources) -> StageContext<'t> {
        StageContext { host: task, monitor: &crate::io::Silent, resources, has_many_maps: !self.has_one_map() }
    }

    pub(super) fn map_records(
        &self,
        job: &RecordJob,
        task: StageContext,
        splits: &[Split],
        (exchange, position): (&Exchange, usize),
    ) -> Result<()> {
        let mapper = &self.plan.mapper;
        let filled =
            exchange.fill(position, |outbox| match splits.first().and_then(|first| self.opener_for(job, first.path)) {
                Some(opener) => {
                    let files = splits.iter().map(|split| opener.input(split.path)).collect::<Result<_>>()?;
                    job.map(task, mapper, MapInput::Files(files), outbox)
                }
                None => {
                    let mut records = 0;
                    let source = |emit: &mut Emit| {
                        for &split in splits {
                            let mut emitted = 0;
                            let joined = self.plan.input.read(split, &mut |key, value| {
                                emitted += 1;
                                emit(key, value)
                            })?;
                            records += emitted + joined;
                        }
                        Ok(())
                    };
                    job.map(
                        task,
                        mapper,
                        MapInput::Lines(Box::new(|stdin| mapper.inlet.write(source, stdin))),
                        outbox,
                    )?;
                    // Our reader counts what it has read itself.
                    if RecordJob::has_mapper(mapper) && !job.needs_whole_files() {
                        task.host.count("Map input records", records);
                    }
                    Ok(())
                }
            });
        filled.map(drop)
    }
}

//! Tells what a failed task was working on, and keeps what it takes to run its command again.
//!
//! No stdin is saved while a job goes well. The failed task is replayed instead, up to the command at fault.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use bstr::ByteSlice;

use super::attempt::{Attempt, Crash, Shared, TaskId};
use super::counters::Counters;
use super::folder::{TaskFolders, View, Workspace, not_set_up};
use super::machine::{FailedTask, Phase};
use super::run::JobRun;
use crate::error::cause::RunFault;
use crate::error::show::shell_words;
use crate::error::show::{grouped, path_name, quote};
use crate::error::{Error, ErrorKind, Result};
use crate::io::Codec;
use crate::job::property::HASH_CLASS;
use crate::job::settings::Framing;
use crate::record::KeyRule;
use crate::task::host::{self, Call, Host, Role};
use crate::task::record_job::RecordJob;

/// Of the stderr of a trial, which is not passed on.
const LINES_SHOWN: usize = 20;

/// How much is found out about a command that fails.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Inquiry {
    None,
    /// Its stdin and its stderr are kept.
    Keep,
    /// It is also run on less and less of its stdin, to find the record at fault.
    Narrow,
}

pub(super) struct Failure {
    pub error: Error,
    /// The command whose exit status has failed the job, if that is what did.
    pub exited: Option<Role>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, exited: None }
    }
}

/// What a map has read. Hadoop's reader cannot count the lines of a file that only ours decodes.
fn input_of(run: &JobRun, id: TaskId, counts_lines: bool) -> String {
    let is_text =
        |path| Codec::of_path(path).is_some() || run.machine.opener.is_none_or(|opener| opener.is_plain_text(path));
    let counts_lines = counts_lines && id.splits.iter().all(|split| is_text(split.path));
    if id.is_map() { format!(", on {}", run.plan.input.describe(id.splits, counts_lines)) } else { String::new() }
}

/// `replay` does the task's work once more.
pub(super) fn explain(
    run: &JobRun,
    job: &Shared,
    id: TaskId,
    FailedTask { error, crash, .. }: FailedTask,
    replay: impl FnOnce(&Attempt) -> Result<()>,
) -> Failure {
    let exited = crash.as_ref().and_then(|crash| crash.status.map(|_| crash.role));
    if run.inquiry == Inquiry::None {
        return Failure { error, exited };
    }
    let mut task = format!("{} {}", id.kind(), id.index);
    let Some(mut crash) = crash else {
        // Our own reader has named the file and the line.
        if run.plan.records.is_some() && !RecordJob::has_mapper(&run.plan.mapper) && id.is_map() {
            return error.into();
        }
        task += &input_of(run, id, error.kind() == ErrorKind::Data);
        return error.about(task).into();
    };
    if job.logs {
        crash.log.show(job.machine.monitor);
    }
    let counters = Counters::default();
    let folders = TaskFolders::new(run.workspace, run.way.view, None);
    let quiet = Shared { folders: &folders, counters: &counters, logs: false, ..*job };
    let inquest = Inquest { run, job: &quiet, phase: &Phase::new(job.machine, crate::io::Phase::Replaying, 1), id };
    let mut notes = Vec::new();
    let mut keys = None;
    match inquest.keep(&mut crash, replay) {
        Ok(kept) => {
            let units = inquest.units(&kept.join("stdin"), crash.role).unwrap_or_default();
            notes.extend(inquest.narrow(&crash, &kept.join("stdin"), &units));
            if run.inquiry == Inquiry::Keep && crash.status.is_some() {
                notes.push("--check finds the record or the key on which it fails".to_owned());
            }
            keys = units.keys;
            notes.push(format!("its stdin and stderr are kept in {}; to run it again:", path_name(&kept)));
            notes.push(format!("  sh {}", word(kept.join("rerun"))));
        }
        Err(error) => notes.push(format!("its stdin is not kept: {error}")),
    }
    task += &match keys {
        _ if id.is_map() => input_of(run, id, true),
        Some([first, last]) if first == last => format!(", on the key {}", quote(&first)),
        Some([first, last]) => format!(", on the keys {} to {}", quote(&first), quote(&last)),
        None => String::new(),
    };
    let mut text = format!("{task}: {error}");
    notes.iter().for_each(|note| text += &format!("\n  {note}"));
    if !job.logs && !crash.log.text.is_empty() {
        let lines: Vec<_> = crash.log.text.lines_with_terminator().collect();
        text += "\n  its stderr ends with:\n";
        text += lines[lines.len().saturating_sub(LINES_SHOWN)..].concat().to_str_lossy().trim_end();
    }
    Failure { error: Error::data(text).because(RunFault::Command), exited }
}

struct Inquest<'a> {
    run: &'a JobRun<'a>,
    /// It passes nothing on, and writes no output.
    job: &'a Shared<'a>,
    phase: &'a Phase<'a>,
    id: TaskId<'a>,
}

/// A command's stdin, as the stretches that must stay whole: a mapper's lines, or the lines of each key.
#[derive(Default)]
struct Units {
    /// Where the first starts, and where each ends. It is empty unless the failure is to be narrowed down.
    bounds: Vec<u64>,
    /// The first and the last.
    keys: Option<[Vec<u8>; 2]>,
}

impl Inquest<'_> {
    /// Makes a folder that outlives the job.
    fn keep(&self, crash: &mut Crash, replay: impl FnOnce(&Attempt) -> Result<()>) -> Result<PathBuf> {
        let temp_dir = &self.job.machine.resources.temp_dir;
        let failed = |error| Error::io(format_args!("write to {}", path_name(temp_dir)), error);
        let prefix = format!("partcomb-{}-", self.id.name());
        let kept =
            tempfile::Builder::new().prefix(&prefix).permissions(Permissions::from_mode(0o700)).tempdir_in(temp_dir);
        let kept = kept.map_err(failed)?;
        let stdin = kept.path().join("stdin");
        let mut task = Attempt::new(self.job, self.phase, self.id);
        task.capture = Some((crash.call, &stdin));
        let replayed = replay(&task);
        if !stdin.exists() {
            return Err(replayed.err().unwrap_or_else(|| Error::data("the task took another course the second time")));
        }
        fs::write(kept.path().join("stderr"), &crash.log.text).map_err(failed)?;
        if let Some(folder) = &mut crash.folder {
            self.job.folders.move_leftovers(folder, Some(&kept.path().join("left"))).map_err(failed)?;
        }
        fs::write(kept.path().join("rerun"), self.script(crash, kept.path())?).map_err(failed)?;
        Ok(kept.keep())
    }

    /// Sets up a task's folder in `kept`, and gives a script that runs the command there.
    fn script(&self, crash: &Crash, kept: &Path) -> Result<String> {
        let root = kept.join("work");
        fs::create_dir(&root).map_err(not_set_up)?;
        let workspace = Workspace::new(&root, self.job.settings, &self.run.plan.shipped)?;
        let view = if self.run.way.view == View::Usual { View::Linked } else { self.run.way.view };
        let folders = TaskFolders::new(&workspace, view, None);
        let job = Shared { folders: &folders, ..*self.job };
        let task = Attempt::new(&job, self.phase, self.id);
        let command = task.command(call_of(crash))?.map_err(|error| Error::io("find the command again", error))?;

        let mut script = format!(
            "# Runs the {} of {} again, on its stdin or on the file that is named.\n",
            crash.role,
            self.id.name()
        );
        script += "set -e\nexec <\"${1:-$(dirname \"$0\")/stdin}\"\n";
        script += &format!("cd {}\n", word(command.get_current_dir().unwrap_or(kept)));
        for (name, original) in folders.copies() {
            let name = word(Path::new(".").join(name));
            script += &format!("cp -f {} {name} && chmod u+x {name}\n", word(original));
        }
        Ok(script + &exec_line(&command))
    }

    /// How the lines of a command's stdin are cut into keys. None for a mapper's, and where the key is in chosen columns.
    fn key_rule(&self, role: Role) -> Option<KeyRule> {
        let plan = self.run.plan;
        let separator = &plan.reduction.as_ref().filter(|_| role != Role::Mapper)?.reducer.inlet.separator;
        if let Some(job) = &plan.records {
            let leads = job.crossing.selection.key_columns().is_empty();
            return leads.then(|| KeyRule { fields: 1, ..job.reading.rule.clone() });
        }
        // A job that places records by a part of the key may need all those of its first field together.
        let is_whole = self.job.settings.partitioner_class() == HASH_CLASS;
        let rule = &plan.mapper.outlet.rule;
        let fields = if is_whole && rule.separator.bytes() == separator { rule.fields } else { 1 };
        KeyRule::new(if is_whole || rule.fields == 1 { separator } else { rule.separator.bytes() }, fields).ok()
    }

    fn units(&self, stdin: &Path, role: Role) -> io::Result<Units> {
        let plan = self.run.plan;
        let rule = self.key_rule(role);
        let mut units = Units::default();
        let step = plan.reduction.as_ref().filter(|_| role != Role::Mapper).map_or(&plan.mapper, |all| &all.reducer);
        let narrows = self.run.inquiry == Inquiry::Narrow;
        if matches!(step.inlet.framing, Framing::Binary(_)) || rule.is_none() && !narrows {
            return Ok(units);
        }
        let mut stdin = BufReader::new(File::open(stdin)?);
        let mut line = Vec::new();
        let mut offset = 0;
        while stdin.read_until(b'\n', &mut line)? > 0 {
            let key = rule.as_ref().map(|rule| rule.split(&line[..line.len() - 1]).0);
            if key.is_none_or(|key| units.keys.as_ref().is_none_or(|[_, last]| last != key)) {
                units.bounds.extend(narrows.then_some(offset));
                key.inspect(|&key| {
                    key.clone_into(&mut units.keys.get_or_insert_with(|| [key.to_vec(), Vec::new()])[1])
                });
            }
            offset += line.len() as u64;
            line.clear();
        }
        units.bounds.extend(narrows.then_some(offset));
        Ok(units)
    }

    /// Finds the shortest start of its stdin on which the command fails as it did.
    fn narrow(&self, crash: &Crash, stdin: &Path, Units { bounds, .. }: &Units) -> Option<String> {
        let status = crash.status?;
        let &end = bounds.last()?;
        let probes = (bounds.len().ilog2() + 4) as usize;
        let done = std::cell::Cell::new(0);
        let fails = |bytes: Range<u64>| {
            let done = done.replace(done.get() + 1);
            self.job.machine.monitor.tasks_done(crate::io::Phase::Narrowing, done, probes, done as f64 / probes as f64);
            let task = Attempt::new(self.job, self.phase, self.id);
            let _ = task.pipe(
                call_of(crash),
                Box::new(|to| host::copy(&mut stretch(stdin, bytes).map_err(Error::output)?, to)),
                Box::new(|from| host::copy(from, &mut io::sink())),
            );
            task.take_crash().is_some_and(|again| again.status == Some(status))
        };
        if !fails(0..end) {
            return Some("it does not fail so when it is run again on the same input".to_owned());
        } else if fails(0..0) {
            return Some("it fails with no input at all".to_owned());
        }
        let index = bounds[1..bounds.len() - 1].partition_point(|&end| !fails(0..end));
        let unit = bounds[index]..bounds[index + 1];
        let mut line = Vec::new();
        BufReader::new(stretch(stdin, unit.clone()).ok()?).read_until(b'\n', &mut line).ok()?;
        line.pop();
        let culprit = match (self.key_rule(crash.role), self.run.plan.input.locate(self.id.splits, index as u64, &line))
        {
            (Some(rule), _) => format!("the key {}", quote(rule.split(&line).0)),
            (None, Some((path, number))) => format!("{}:{number}, {}", path_name(path), quote(&line)),
            (None, None) => format!("line {} of its stdin, {}", grouped(index as u64 + 1), quote(&line)),
        };
        Some(match index == 0 || fails(unit) {
            true => format!("it fails on {culprit}"),
            false => format!("it fails once it reaches {culprit}, but not on that alone"),
        })
    }
}

fn call_of(crash: &Crash) -> Call<'_> {
    Call { role: crash.role, command: &crash.command, is_idle: false }
}

fn stretch(path: &Path, bytes: Range<u64>) -> io::Result<io::Take<File>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(bytes.start))?;
    Ok(file.take(bytes.end - bytes.start))
}

fn exec_line(command: &Command) -> String {
    let variable = |(name, value): (&OsStr, Option<&OsStr>)| word([name, value.unwrap_or_default()].join("=".as_ref()));
    let words: Vec<_> = [command.get_program()].into_iter().chain(command.get_args()).map(word).collect();
    let lines: Vec<_> = command.get_envs().map(variable).chain([words.join(" ")]).collect();
    format!("exec env \\\n  {}\n", lines.join(" \\\n  "))
}

fn word(text: impl AsRef<OsStr>) -> String {
    shell_words(&[text.as_ref().to_string_lossy().into_owned()])
}

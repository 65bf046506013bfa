//! Tells what a failed task was working on, and keeps what a user needs to run its command again.
//!
//! No stdin is saved while a job goes well. Instead the failed task is replayed, up to the command at fault.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use bstr::ByteSlice;

use super::attempt::{Attempt, Crash};
use super::folder::{TaskFolder, TaskFolders, Workspace, lasting_folder, not_set_up};
use super::layout::View;
use super::task_set::{Progress, TaskId, TaskSet};
use crate::error::cause::RunFault;
use crate::error::show::{grouped, path_name, quote, shell_word};
use crate::error::{Error, ErrorKind, Result};
use crate::io::{Codec, Phase};
use crate::job::settings::Framing;
use crate::record::KeyRule;
use crate::task::host::{self, Host};
use crate::task::kind::{ShuffleChoices, Splitting};
use crate::task::role::Role;

/// Where a command's stderr was not passed on, the message ends with this many of its lines.
const LINES_SHOWN: usize = 20;

/// How much is found out about a command that fails.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Depth {
    Nothing,
    /// Its stdin and its stderr are saved.
    SaveStdin,
    /// It is also run on less and less of its stdin, to find the record at fault.
    FindRecord,
}

/// The last attempt at a task that has failed.
pub(super) struct FailedAttempt {
    pub error: Error,
    /// None unless a command is at fault.
    pub crash: Option<Crash>,
    pub folder: Option<TaskFolder>,
}

impl From<Error> for FailedAttempt {
    fn from(error: Error) -> Self {
        Self { error, crash: None, folder: None }
    }
}

/// Why a run has failed.
pub(super) struct Failure {
    pub error: Error,
    /// The step whose command's exit status failed the run, if that is what did.
    pub exited: Option<Role>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, exited: None }
    }
}

/// The diagnosis of one failed task.
#[derive(Clone, Copy)]
pub(super) struct Diagnosis<'a> {
    pub tasks: &'a TaskSet<'a>,
    pub id: TaskId<'a>,
    pub workspace: &'a Workspace,
    pub view: View,
    pub depth: Depth,
}

/// A command's stdin, cut into the pieces that must stay whole: a mapper's lines, or the lines of each key.
#[derive(Default)]
struct Pieces {
    /// The offset at which the first piece starts, and then those at which each ends.
    /// It is empty unless the record at fault is to be found.
    bounds: Vec<u64>,
    first_and_last_key: Option<[Vec<u8>; 2]>,
}

impl Diagnosis<'_> {
    /// `replay` does the task's work once more.
    pub fn explain(self, failed: FailedAttempt, replay: impl FnOnce(&Attempt) -> Result<()>) -> Failure {
        let FailedAttempt { error, crash, folder } = failed;
        let exited = crash.as_ref().and_then(|crash| crash.status.map(|_| crash.role));
        let mut task = format!("{} {}", self.id.kind(), self.id.index);
        let mut crash = match crash {
            _ if self.depth == Depth::Nothing => return Failure { error, exited },
            Some(crash) => crash,
            // With no mapper, the error is our own reader's, which has named the file and the line.
            None if self.id.is_map() && self.tasks.plan.reading.splitting == Splitting::NeverAndOneMap => {
                return error.into();
            }
            None => {
                task += &self.input_of_map(error.kind() == ErrorKind::Data);
                return error.about(task).into();
            }
        };
        crash.log.show(self.tasks.log_monitor());
        let folders = TaskFolders::new(self.workspace, self.view, None);
        let progress = Progress::new(Phase::Replaying, 1, 0);
        let quiet_tasks = TaskSet { folders: &folders, is_trial: true, progress, ..*self.tasks };
        let quiet = Diagnosis { tasks: &quiet_tasks, ..self };
        let mut notes = Vec::new();
        let mut keys = None;
        match quiet.keep_evidence(&crash, folder, replay) {
            Ok(kept) => {
                let stdin = kept.join("stdin");
                let pieces = quiet.pieces(&stdin, crash.role).unwrap_or_default();
                notes.extend(quiet.find_record(&crash, &stdin, &pieces.bounds));
                if self.depth == Depth::SaveStdin && crash.status.is_some() {
                    notes.push("--check finds the record or the key on which it fails".to_owned());
                }
                keys = pieces.first_and_last_key;
                notes.push(format!("its stdin and stderr are kept in {}; to run it again:", path_name(&kept)));
                notes.push(format!("  sh {}", word(kept.join("rerun"))));
            }
            Err(error) => notes.push(format!("its stdin is not kept: {error}")),
        }
        task += &match keys {
            _ if self.id.is_map() => self.input_of_map(true),
            Some([first, last]) if first == last => format!(", on the key {}", quote(&first)),
            Some([first, last]) => format!(", on the keys {} to {}", quote(&first), quote(&last)),
            None => String::new(),
        };
        let mut text = format!("{task}: {error}");
        notes.iter().for_each(|note| text += &format!("\n  {note}"));
        if self.tasks.is_trial && !crash.log.text.is_empty() {
            let lines: Vec<_> = crash.log.text.lines_with_terminator().collect();
            text += "\n  its stderr ends with:\n";
            text += lines[lines.len().saturating_sub(LINES_SHOWN)..].concat().to_str_lossy().trim_end();
        }
        Failure { error: Error::data(text).because(RunFault::Command), exited }
    }

    /// The words for what a map has read, or none for a reduce task.
    fn input_of_map(&self, counts_lines: bool) -> String {
        let plan = self.tasks.plan;
        // The input format cannot count the lines of a file that only our own reader decodes.
        let is_text = |path| {
            Codec::of_path(path).is_some() || plan.reading.opener.is_none_or(|opener| opener.is_plain_text(path))
        };
        let counts_lines = counts_lines && self.id.splits.iter().all(|split| is_text(split.path));
        if self.id.is_map() {
            format!(", on {}", plan.input.describe(self.id.splits, counts_lines))
        } else {
            String::new()
        }
    }

    /// Makes a folder that outlives the job, with the command's stdin and stderr, the files that the task left, and a
    /// script that runs the command again.
    fn keep_evidence(
        &self,
        crash: &Crash,
        folder: Option<TaskFolder>,
        replay: impl FnOnce(&Attempt) -> Result<()>,
    ) -> Result<PathBuf> {
        let temp_dir = &self.tasks.machine.resources.temp_dir;
        let failed = |error| Error::io(format_args!("write to {}", path_name(temp_dir)), error);
        let kept = lasting_folder(&format!("partcomb-{}-", self.id.name()), temp_dir)?;
        let stdin = kept.path().join("stdin");
        let mut attempt = Attempt::new(self.tasks, self.id, 0);
        attempt.saves_stdin = Some((crash.call_number, &stdin));
        let replayed = replay(&attempt);
        if !stdin.exists() {
            return Err(replayed.err().unwrap_or_else(|| Error::data("the task took another course the second time")));
        }
        fs::write(kept.path().join("stderr"), &crash.log.text).map_err(failed)?;
        if let Some(mut folder) = folder {
            self.tasks.folders.move_leftovers(&mut folder, Some(&kept.path().join("left"))).map_err(failed)?;
        }
        fs::write(kept.path().join("rerun"), self.rerun_script(crash, kept.path())?).map_err(failed)?;
        Ok(kept.keep())
    }

    /// Sets up a task's folder in `kept`, and returns a script that runs the command there.
    fn rerun_script(&self, crash: &Crash, kept: &Path) -> Result<String> {
        let root = kept.join("work");
        fs::create_dir(&root).map_err(not_set_up)?;
        let workspace = Workspace::new(&root, &self.tasks.plan.settings, &self.tasks.plan.shipped)?;
        let view = if self.view == View::Usual { View::Linked } else { self.view };
        let folders = TaskFolders::new(&workspace, view, None);
        let progress = Progress::new(Phase::Replaying, 1, 0);
        let tasks = TaskSet { folders: &folders, is_trial: false, progress, ..*self.tasks };
        let command = Attempt::new(&tasks, self.id, 0).command(crash.call())?;
        let command = command.map_err(|error| Error::io("find the command again", error))?;

        let task = self.id.name();
        let mut script =
            format!("# Runs the {} of {task} again, on its stdin or on the file that is named.\n", crash.role);
        script += "set -e\nexec <\"${1:-$(dirname \"$0\")/stdin}\"\n";
        script += &format!("cd {}\n", word(command.get_current_dir().unwrap_or(kept)));
        // The user may mend the originals before running the script.
        for (name, original) in folders.copies() {
            let name = word(Path::new(".").join(name));
            script += &format!("cp -f {} {name} && chmod u+x {name}\n", word(original));
        }
        Ok(script + &exec_line(&command))
    }

    /// The rule that finds the key in a line of a command's stdin. None for a mapper, whose lines have no keys.
    fn key_rule(&self, role: Role) -> Option<KeyRule> {
        let plan = self.tasks.plan;
        let steps = plan.steps(ShuffleChoices::USUAL).filter(|_| role != Role::Mapper)?;
        plan.kind.reducer_key_rule(steps, &plan.settings)
    }

    fn pieces(&self, stdin: &Path, role: Role) -> io::Result<Pieces> {
        let plan = self.tasks.plan;
        let rule = self.key_rule(role);
        let mut pieces = Pieces::default();
        let step = plan.reduction.as_ref().filter(|_| role != Role::Mapper).map_or(&plan.mapper, |all| &all.reducer);
        let needs_bounds = self.depth == Depth::FindRecord;
        if matches!(step.writer.framing, Framing::Binary(_)) || rule.is_none() && !needs_bounds {
            return Ok(pieces);
        }
        let mut stdin = BufReader::new(File::open(stdin)?);
        let mut line = Vec::new();
        let mut offset = 0;
        while stdin.read_until(b'\n', &mut line)? > 0 {
            let key = rule.as_ref().map(|rule| rule.split(&line[..line.len() - 1]).0);
            let last_key = pieces.first_and_last_key.as_ref().map(|[_, last]| &last[..]);
            if key.is_none() || key != last_key {
                pieces.bounds.extend(needs_bounds.then_some(offset));
                if let Some(key) = key {
                    key.clone_into(&mut pieces.first_and_last_key.get_or_insert_with(|| [key.to_vec(), Vec::new()])[1]);
                }
            }
            offset += line.len() as u64;
            line.clear();
        }
        pieces.bounds.extend(needs_bounds.then_some(offset));
        Ok(pieces)
    }

    /// Bisects for the shortest start of its stdin on which the command fails with the same status.
    fn find_record(&self, crash: &Crash, stdin: &Path, bounds: &[u64]) -> Option<String> {
        let status = crash.status?;
        let &end = bounds.last()?;
        let most_runs = (bounds.len().ilog2() + 4) as usize;
        let runs = std::cell::Cell::new(0);
        let fails = |bytes: Range<u64>| {
            let done = runs.replace(runs.get() + 1);
            self.tasks.machine.monitor.tasks_done(Phase::Narrowing, done, most_runs, done as f64 / most_runs as f64);
            let attempt = Attempt::new(self.tasks, self.id, 0);
            let _ = attempt.run_command(
                crash.call(),
                Box::new(|to| host::copy(&mut open_range(stdin, bytes).map_err(Error::output)?, to)),
                Box::new(|from| host::copy(from, &mut io::sink())),
            );
            attempt.into_state().crash.is_some_and(|again| again.status == Some(status))
        };
        if !fails(0..end) {
            return Some("it does not fail so when it is run again on the same input".to_owned());
        } else if fails(0..0) {
            return Some("it fails with no input at all".to_owned());
        }
        let index = bounds[1..bounds.len() - 1].partition_point(|&end| !fails(0..end));
        let piece = bounds[index]..bounds[index + 1];
        let mut line = Vec::new();
        BufReader::new(open_range(stdin, piece.clone()).ok()?).read_until(b'\n', &mut line).ok()?;
        line.pop();
        let place = self.tasks.plan.input.locate(self.id.splits, index as u64, &line);
        let culprit = match (self.key_rule(crash.role), place) {
            (Some(rule), _) => format!("the key {}", quote(rule.split(&line).0)),
            (None, Some((path, number))) => format!("{}:{number}, {}", path_name(path), quote(&line)),
            (None, None) => format!("line {} of its stdin, {}", grouped(index as u64 + 1), quote(&line)),
        };
        Some(match index == 0 || fails(piece) {
            true => format!("it fails on {culprit}"),
            false => format!("it fails once it reaches {culprit}, but not on that alone"),
        })
    }
}

fn open_range(path: &Path, bytes: Range<u64>) -> io::Result<io::Take<File>> {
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
    shell_word(&text.as_ref().to_string_lossy())
}

//! One call of a launcher that starts a Streaming job under `boost`. It runs the job boosted, plain, or both ways.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};

use bstr::ByteSlice;
use jiff::Timestamp;
use serde_json::Value;

use super::account::Entry;
use super::boost::{self, TaskCommands};
use super::client_run::{ClientRun, Logging};
use super::compare::{self, ClusterFiles, Scratch, Verdict};
use super::configuration::{self, Configuration};
use super::job_record::JobRecord;
use super::launchers::{self, Launcher};
use super::private_folder;
use super::submission::{self, Submission};
use super::supervisor::Supervisor;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::job::arguments::Arguments;
use crate::job::property::{BOOST_SWITCH, JOB_NAME, current_name};
use crate::job::settings::Settings;
use crate::task::boosted::tuning::{QUICK_COMPILER, only_moves_blocks};

pub(crate) struct JobCall<'a> {
    pub launcher: &'a Launcher,
    /// All the launcher's arguments.
    pub arguments: &'a [OsString],
    /// The index at which the job's own arguments start.
    pub job_start: usize,
    /// The partcomb to ship, by its absolute path.
    pub executable: &'a Path,
    pub memory: Option<usize>,
    /// Whether to run the job plain, and then boosted into a scratch folder.
    pub compares: bool,
    /// Whether to read the job's counters from its log.
    pub wants_counters: bool,
}

/// What the caller hears before the job runs.
pub(crate) trait Observer {
    fn say(&self, message: &str);
    fn job_starts(&self, entry: &Entry);
}

pub(crate) struct JobOutcome {
    /// How the launcher's call must end for the script.
    pub status: ExitStatus,
    pub entry: Entry,
    pub report: Value,
}

/// A job that can be boosted.
struct Rewritten {
    plain: Arguments,
    settings: Settings,
    boosted: Arguments,
    /// The launcher for the boosted job.
    launcher: Launcher,
    /// It ends the names of the links that belong to this run alone.
    link_suffix: String,
    /// Under `--compare`, the folder that the boosted job writes in place of the user's.
    scratch: Option<Scratch>,
}

impl JobCall<'_> {
    /// The launcher's arguments for the boosted job. The error says why the job must run as it is.
    pub fn boosted_arguments(&self) -> Result<Vec<OsString>> {
        Ok(self.launcher_arguments(&self.rewrite(String::new())?.boosted))
    }

    /// Runs the job. It is an error only if the launcher cannot be started.
    pub fn run(&self, supervisor: &mut Supervisor, observer: &dyn Observer) -> Result<JobOutcome> {
        let rewritten = self.rewrite(format!("-{}", private_folder::random_name()));
        let mut record = self.new_record();
        record.refusal = rewritten.as_ref().err().map(Error::to_string);
        // Nothing is said after the job, since mrjob would take that for a part of the log's last message.
        match &record.refusal {
            Some(reason) => observer.say(&format!("this job runs unboosted: {reason}")),
            None if self.compares => observer.say("this job runs plain, and then again boosted with its log hidden"),
            None => {}
        }
        // A signal that came while the job was being planned must keep it from starting.
        if let Some(signal) = supervisor.interruption() {
            return Ok(outcome(&record, ExitStatus::from_raw(signal)));
        }
        observer.job_starts(&record.entry());

        let logging = if self.compares || self.wants_counters { Logging::Copied } else { Logging::Direct };
        if let Ok(job @ Rewritten { scratch: None, .. }) = &rewritten {
            let status = record.boosted.insert(self.run_boosted(job, logging, supervisor)?).status;
            return Ok(outcome(&record, status));
        }
        let mut status = record.plain.insert(ClientRun::of(self.launcher, self.arguments, logging, supervisor)?).status;
        if let Ok(job @ Rewritten { scratch: Some(scratch), .. }) = &rewritten {
            record.verdict = Some(match compare::obstacle(&job.plain) {
                _ if !status.success() => Verdict::NotCompared("the plain job failed".to_owned()),
                Some(obstacle) => Verdict::NotCompared(obstacle.to_owned()),
                None => self.compare(job, scratch, &mut record, supervisor, observer),
            });
            // The script must stop as it would have if the signal had reached the plain job.
            if let Some(signal) = supervisor.interruption().filter(|_| status.success()) {
                status = ExitStatus::from_raw(signal);
            }
        }
        Ok(outcome(&record, status))
    }

    /// Runs the boosted job into the scratch folder, compares the two outputs, and removes that folder.
    fn compare(
        &self,
        job: &Rewritten,
        scratch: &Scratch,
        record: &mut JobRecord,
        supervisor: &mut Supervisor,
        observer: &dyn Observer,
    ) -> Verdict {
        let interrupted = || Verdict::NotCompared("it was interrupted".to_owned());
        if supervisor.interruption().is_some() {
            return interrupted();
        }
        let run = match self.run_boosted(job, Logging::Hidden, supervisor) {
            Ok(run) => record.boosted.insert(run),
            Err(error) => return Verdict::NotCompared(error.to_string()),
        };
        let was_interrupted = supervisor.interruption().is_some();
        let mut cluster = ClusterFiles::new(self.configured_launcher(), &job.plain, supervisor);
        let verdict = if run.status.success() {
            compare::outputs(&mut cluster, scratch, &job.plain, &job.settings, self.memory)
                .unwrap_or_else(|error| Verdict::NotCompared(error.to_string()))
        } else {
            // A job on a cluster outlives its client, and would write the scratch folder again.
            run.log.job_id.iter().for_each(|id| cluster.kill_job(id));
            if was_interrupted { interrupted() } else { Verdict::FailsBoosted }
        };
        if let Err(error) = cluster.remove(&scratch.path) {
            observer.say(&format!("remove the scratch folder {} yourself: {error}", quote(scratch.path.as_bytes())));
        }
        verdict
    }

    fn run_boosted(&self, job: &Rewritten, logging: Logging, supervisor: &mut Supervisor) -> Result<ClientRun> {
        let run = ClientRun::of(&job.launcher, &self.launcher_arguments(&job.boosted), logging, supervisor);
        remove_links(job);
        run
    }

    fn new_record(&self) -> JobRecord {
        let arguments = self.parse().unwrap_or_default();
        JobRecord {
            name: Submission::new(&arguments).ok().and_then(|job| job.settings().word(JOB_NAME)),
            output: arguments.first("output").map(str::to_owned),
            started: Timestamp::now(),
            refusal: None,
            plain: None,
            boosted: None,
            verdict: None,
        }
    }

    fn parse(&self) -> Result<Arguments> {
        Arguments::parse(&launchers::as_text(&self.arguments[self.job_start..])?)
    }

    fn rewrite(&self, link_suffix: String) -> Result<Rewritten> {
        let plain = self.parse()?;
        // A job that opts out costs no call of the launcher.
        check_switch(&Submission::new(&plain)?.settings())?;
        check_spellings(&plain)?;
        let site = Configuration::of_files(&configuration::site_files(&self.classpath()?))?;
        let plain_job = Submission::with_defaults(site.clone(), &plain)?;
        let settings = plain_job.settings();
        check_switch(&settings)?;

        let mut source = plain.clone();
        let scratch = self.compares.then(|| Scratch::beside(plain.first("output").unwrap_or_default())).transpose()?;
        if let Some(scratch) = &scratch {
            source.retain(|option, _| option != "output");
            source.push("output", scratch.path.clone());
        }
        let tasks = TaskCommands { executable: Some(self.executable), memory: self.memory, options: &[] };
        let boosted = boost::rewrite(source, &site, tasks, &link_suffix)?;

        // The client takes a job's own value for a final setting, but a task takes the site file's.
        let boosted_job = Submission::with_defaults(site.clone(), &boosted)?;
        for name in &site.finals {
            for (job, change) in [(&plain_job, "it sets"), (&boosted_job, "boosting would change")] {
                if job.0.get(name) != site.values.get(name) {
                    let name = quote(name.as_bytes());
                    return Err(Error::usage(format!("{change} {name}, which a site file makes final")));
                }
            }
        }
        let launcher = match only_moves_blocks(&boosted_job.settings()) {
            true => self.launcher.with_java_option(self.arguments, QUICK_COMPILER),
            false => self.launcher.clone(),
        };
        Ok(Rewritten { plain, settings, boosted, launcher, link_suffix, scratch })
    }

    /// The launcher with the options that this call gives it, such as `--config DIR`.
    fn configured_launcher(&self) -> Launcher {
        self.launcher.with_options(&self.arguments[..launchers::count_own_options(self.arguments)])
    }

    /// Asks the launcher, since many variables and files can change where it finds the site files.
    fn classpath(&self) -> Result<Vec<PathBuf>> {
        let mut command = self.configured_launcher().command();
        let printed = match command.arg("classpath").stdin(Stdio::null()).output() {
            Ok(output) if output.status.success() => output.stdout,
            // `--print` works on a machine without Hadoop.
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(launchers::named_configuration(self.arguments).into_iter().map(PathBuf::from).collect());
            }
            _ => {
                let name = self.launcher.name;
                return Err(Error::usage(format!("{name} classpath failed, so the cluster's settings are unknown")));
            }
        };
        // A vendor's launcher or hadoop-env.sh may print other lines first.
        let classpath = printed.trim_ascii_end().lines().next_back().unwrap_or_default();
        Ok(classpath.split_str(":").map(|entry| entry.to_path_lossy().into_owned()).collect())
    }

    fn launcher_arguments(&self, job: &Arguments) -> Vec<OsString> {
        self.arguments[..self.job_start].iter().cloned().chain(job.lines().flatten().map(OsString::from)).collect()
    }
}

fn outcome(record: &JobRecord, status: ExitStatus) -> JobOutcome {
    JobOutcome { status, entry: record.entry(), report: record.report() }
}

fn check_switch(settings: &Settings) -> Result<()> {
    match settings.word(BOOST_SWITCH) {
        Some(value) if !value.eq_ignore_ascii_case("true") => {
            Err(Error::usage(format!("{BOOST_SWITCH} is {}", quote(value.as_bytes()))))
        }
        _ => Ok(()),
    }
}

/// If a job gives one setting two values, under an old name and a new one, the later one does not always win.
fn check_spellings(job: &Arguments) -> Result<()> {
    let last_values: BTreeMap<_, _> = submission::definitions(job).collect();
    let mut seen = BTreeMap::new();
    for (name, value) in last_values {
        if let Some((other, other_value)) = seen.insert(current_name(name), (name, value))
            && other_value != value
        {
            return Err(Error::usage(format!("it gives {other} and {name}, which are one setting, different values")));
        }
    }
    Ok(())
}

/// Hadoop's local runner links each shipped file into the working folder, and an interrupted job leaves its links there.
/// This removes those that boosting has added, unless another job may be using them.
fn remove_links(job: &Rewritten) {
    let own = link_names(&job.plain);
    for name in link_names(&job.boosted).into_iter().filter(|name| !own.contains(name)) {
        let is_unused = name.ends_with(&job.link_suffix) || matches!(fs::exists(name), Ok(false));
        if Path::new(name).is_symlink() && is_unused {
            let _ = fs::remove_file(name);
        }
    }
}

/// The names under which a job's tasks find the files that it ships.
fn link_names(job: &Arguments) -> Vec<&str> {
    let lists = ["files", "libjars", "cacheFile"].into_iter().flat_map(|option| job.all(option));
    lists.flat_map(|list| list.split(',')).filter_map(|uri| uri.rsplit(['#', '/']).next()).collect()
}

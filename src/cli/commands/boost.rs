//! `partcomb boost`. For each launcher that its command calls, the hook runs it again with `--from-hook`.

use std::ffi::OsString;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use crate::cli::args::{BudgetArgs, ExecutableArgs};
use crate::cli::console::never_colour;
use crate::cli::context::Context;
use crate::cli::ending::{end_as_command, supervisor};
use crate::cli::status::Status;
use crate::error::show::{path_name, quote, shell_words};
use crate::error::{Error, Result};
use crate::launch::account::{self, Entry};
use crate::launch::hook::{self, BASH_ENV};
use crate::launch::job_call::{JobCall, Observer};
use crate::launch::journal::{self, Journal, JournalWriter};
use crate::launch::launchers::{self, Launcher, Request};
use crate::runner::report::ReportFile;

const EXAMPLES: &str = "\
Examples:
  partcomb boost --compare ./nightly.sh
  partcomb boost ./nightly.sh
  partcomb boost python job.py -r hadoop hdfs:///logs
  partcomb boost mapred streaming -files m.py,r.py -input logs -output out \\
      -mapper m.py -reducer r.py";

const MEMORY_HELP: &str = "The most memory for each task's shuffle, and for --compare [default: 64M]";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("memory", |arg| arg.help(MEMORY_HELP)))]
pub(in crate::cli) struct Args {
    /// A launcher such as hadoop, or any program that calls one, and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,

    /// Run each job plain and boosted, and compare; your mappers and reducers run twice
    ///
    /// The script goes on with each plain job's output. The boosted job writes a scratch folder beside that output,
    /// which is removed. Anything else that your commands do, such as writing to a database, happens twice.
    ///
    /// If COMMAND succeeds, partcomb exits with 1 if a job differed or failed only when boosted, and otherwise with 4
    /// if a job's outputs could not be compared.
    #[arg(long)]
    compare: bool,

    /// Append a line of JSON for each job: its verdict, times and counters
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// Print the rewritten command of a launcher, and run no job
    #[arg(long, conflicts_with_all = ["compare", "report"])]
    print: bool,

    #[command(flatten)]
    budget: BudgetArgs,

    #[command(flatten)]
    executable: ExecutableArgs,

    /// COMMAND is the hook's description of a launcher's call.
    #[arg(long, hide = true)]
    from_hook: bool,
}

pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<()> {
    if args.from_hook {
        return answer_hook(args, context);
    }
    let arguments = &args.command[1..];
    let launcher = Launcher::started_by(&args.command[0], &args.command[..1]);
    let job = launcher.as_ref().and_then(|launcher| Some((launcher, job_start(launcher, arguments)?)));
    if args.print {
        let no_job = || Error::usage("--print needs a Streaming job, such as: mapred streaming -input in -output out");
        let (launcher, job_start) = job.ok_or_else(no_job)?;
        return print(args, launcher, job_start, context);
    }
    if hook::is_under_boost() {
        return leave_to_outer_boost(args, context);
    }

    let executable = args.executable.checked(context)?;
    let (status, entries) = match job {
        Some((launcher, job_start)) => {
            let call = args.job_call(launcher, arguments, job_start, &executable);
            let (status, entry) = run_job(&call, args, &Listener { context, journal: None })?;
            (status, vec![entry])
        }
        None => run_script(args, executable)?,
    };
    context.console.say(&account::render(&entries));
    let exit_with = |status: Status| ExitStatus::from_raw((status as i32) << 8);
    end_as_command(match status.success() {
        true if entries.iter().any(|entry| entry.differs) => exit_with(Status::Mismatch),
        true if entries.iter().any(|entry| entry.is_unproven) => exit_with(Status::Io),
        _ => status,
    })
}

/// Runs a program under the hook. Gives its exit status, and an entry for each job that it has started.
fn run_script(args: &Args, executable: PathBuf) -> Result<(ExitStatus, Vec<Entry>)> {
    let mut options: Vec<OsString> = vec!["boost".into(), "--executable".into(), executable.into()];
    if let Some(bytes) = args.budget.memory {
        options.extend(["--memory".into(), bytes.to_string().into()]);
    }
    if let Some(path) = &args.report {
        ReportFile::open(path)?;
        // The script may change its working folder.
        let absolute = std::path::absolute(path);
        let absolute = absolute.map_err(|error| Error::io(format_args!("find {}", path_name(path)), error))?;
        options.extend(["--report".into(), absolute.into()]);
    }
    options.extend(args.compare.then(|| "--compare".into()));
    options.extend(["--from-hook".into(), "--".into()]);

    let mut supervisor = supervisor()?;
    let journal = Journal::create()?;
    let variables = [(BASH_ENV, hook::write_for_boost(&options)?.into()), (journal::OF_BOOST, journal.path().into())];
    let status = supervisor.run_script(&args.command[0], &args.command[1..], &variables)?;
    Ok((status, account::entries(&journal.finish()?)))
}

/// Takes the place of one call of a launcher. The call ends as the launcher would have.
fn answer_hook(args: &Args, context: &Context) -> Result<()> {
    let (launcher, arguments) = hook::hooked_call(&args.command)?;
    let Some(job_start) = job_start(&launcher, arguments) else {
        return Err(launcher.start_error(launcher.command().args(arguments).exec()));
    };
    never_colour();
    let listener = Listener { context, journal: JournalWriter::open(journal::OF_BOOST) };
    let executable = args.executable.path()?;
    let (status, entry) = run_job(&args.job_call(&launcher, arguments, job_start, &executable), args, &listener)?;
    // A job that outlives the command has to give its own account.
    if !listener.journal.is_some_and(|journal| journal.append(&entry.to_json())) {
        context.console.say(&account::render(&[entry]));
    }
    end_as_command(status)
}

fn run_job(call: &JobCall, args: &Args, listener: &Listener) -> Result<(ExitStatus, Entry)> {
    let report = args.report.as_deref().map(ReportFile::open).transpose()?;
    let mut outcome = call.run(&mut supervisor()?, listener)?;
    // The job's result stands, and a script must not repeat a job because its report was lost.
    if let Some(Err(error)) = report.map(|report| report.append(&outcome.report)) {
        outcome.entry.details.push(error.to_string());
    }
    Ok((outcome.status, outcome.entry))
}

/// A script that calls `boost` itself may run under `boost` as a whole. Then each job is handled once, by the outer
/// one. Otherwise a trial with `--compare` would keep the output of a boosted job.
fn leave_to_outer_boost(args: &Args, context: &Context) -> Result<()> {
    if args.compare || args.report.is_some() || args.budget.memory.is_some() {
        context.console.caution("this boost runs inside another, whose options apply in place of its own");
    }
    let program = &args.command[0];
    let error = Command::new(program).args(&args.command[1..]).exec();
    Err(Error::io(format_args!("run {}", quote(program.as_encoded_bytes())), error))
}

fn print(args: &Args, launcher: &Launcher, job_start: usize, context: &Context) -> Result<()> {
    let arguments = &args.command[1..];
    let executable = args.executable.checked(context)?;
    let boosted = args.job_call(launcher, arguments, job_start, &executable).boosted_arguments();
    let arguments = boosted.unwrap_or_else(|reason| {
        context.console.say(&format!("this job runs unboosted: {reason}"));
        arguments.to_vec()
    });
    context.print(shell_words(&launchers::as_text(&[&args.command[..1], &arguments].concat())?) + "\n")
}

/// The index at which a job's own arguments start, if the call starts a Streaming job.
fn job_start(launcher: &Launcher, arguments: &[OsString]) -> Option<usize> {
    match Request::of(launcher.name, arguments) {
        Request::Streaming(start) => Some(start),
        _ => None,
    }
}

impl Args {
    fn job_call<'a>(
        &self,
        launcher: &'a Launcher,
        arguments: &'a [OsString],
        job_start: usize,
        executable: &'a Path,
    ) -> JobCall<'a> {
        JobCall {
            launcher,
            arguments,
            job_start,
            executable,
            memory: self.budget.memory,
            compares: self.compare,
            wants_counters: self.report.is_some(),
        }
    }
}

struct Listener<'a> {
    context: &'a Context,
    journal: Option<JournalWriter>,
}

impl Observer for Listener<'_> {
    fn say(&self, message: &str) {
        self.context.console.say(message);
    }

    fn job_starts(&self, entry: &Entry) {
        if let Some(journal) = &self.journal {
            journal.append(&entry.to_json());
        }
    }
}

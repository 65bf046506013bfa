//! `partcomb local`. Each stand-in runs it again, with the same options and a few hidden ones.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use crate::cli::args::{LocalArgs, MemoryArgs};
use crate::cli::console::{never_colour, write_line};
use crate::cli::context::Context;
use crate::cli::ending::{end_as_command, supervisor};
use crate::cli::process::Stdout;
use crate::cli::status::Status;
use crate::error::show::{escape, path_name, quote};
use crate::error::{Error, Result};
use crate::io::Monitor;
use crate::job::globs;
use crate::job::property::{FILE_SYSTEM, INPUTS, OUTPUT};
use crate::job::settings::Settings;
use crate::launch::configuration::{self, Configuration};
use crate::launch::journal::{self, Journal, JournalWriter};
use crate::launch::launchers::{self, Request};
use crate::launch::stand_ins::epilogue::{self, Call};
use crate::launch::stand_ins::job_log::{FAILED, JobLog};
use crate::launch::stand_ins::{self, files, home};
use crate::launch::submission;
use crate::runner::paths::FileSystem;

const EXAMPLES: &str = "\
Examples:
  partcomb local ./run.sh
  partcomb local python job.py -r hadoop input.txt
  partcomb local hadoop fs -cat '/out/part-*'
  partcomb local --root /data/hdfs --install /opt/hadoop";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// A launcher such as hadoop, or any program that calls one, and its arguments
    #[arg(value_name = "COMMAND", required_unless_present = "install", trailing_var_arg = true)]
    command: Vec<OsString>,

    /// The folder that holds Hadoop's file system
    #[arg(long, value_name = "DIR", default_value = ".hdfs")]
    root: PathBuf,

    /// Use this machine's paths, as Hadoop's standalone mode does
    #[arg(long, conflicts_with = "root")]
    standalone: bool,

    /// A setting for every job that does not set it itself
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    definitions: Vec<String>,

    /// Write a lasting Hadoop home of stand-ins with these options, and run nothing
    ///
    /// It serves cron, and scripts that name a launcher or the streaming jar by a fixed path. The site files in its
    /// etc/hadoop give settings to every job. Installing again changes the options. No file is replaced, except the
    /// stand-ins of an earlier installation.
    #[arg(long, value_name = "DIR", conflicts_with = "command")]
    install: Option<PathBuf>,

    /// The folder from which the options' relative paths start, since a script may change its working folder.
    #[arg(long, hide = true)]
    started_in: Option<PathBuf>,

    /// The call comes from this installed home.
    #[arg(long, hide = true)]
    installed_home: Option<PathBuf>,

    /// The call comes from this private home, so the environment leads to the stand-ins already.
    #[arg(long, hide = true)]
    private_home: Option<PathBuf>,

    #[command(flatten)]
    local: LocalArgs,

    #[command(flatten)]
    memory: MemoryArgs,
}

/// Gives the exit status.
pub(in crate::cli) fn run(mut args: Args, context: &Context) -> Result<u8> {
    if let Some(start) = &args.started_in {
        never_colour();
        args.root = start.join(&args.root);
        args.memory.spill.temp_dir = args.memory.spill.temp_dir.map(|folder| start.join(folder));
        args.local.report = args.local.report.map(|file| start.join(file));
    }
    if let Some(folder) = &args.install {
        return install(folder, &args, context).map(|()| 0);
    }
    let Some(launcher) = launchers::name_of(&args.command[0]) else {
        return run_script(&args.command[0], &args, context);
    };
    match Request::of(launcher, &args.command[1..]) {
        // A job's tasks may call launchers too, and the classpath names a home.
        Request::Streaming(_) | Request::Classpath if args.private_home.is_none() => {
            run_script(&launcher.into(), &args, context)
        }
        request => answer(launcher, request, &args, context),
    }
}

fn install(folder: &Path, args: &Args, context: &Context) -> Result<()> {
    args.check_options()?;
    let absolute =
        |path| std::path::absolute(path).map_err(|error| Error::io(format_args!("find {}", path_name(path)), error));
    let folder = absolute(folder)?;
    home::install(&folder, &args.options_for_stand_ins()?)?;
    args.prepare_root()?;
    let files = match args.standalone {
        true => "this machine's paths".to_owned(),
        false => format!("{} as HDFS", path_name(&absolute(&args.root)?)),
    };
    context.console.say(&format!("{} is now a Hadoop home of stand-ins, which use {files}", path_name(&folder)));
    Ok(())
}

/// Runs `program` with the stand-ins in its environment, and ends this process as it has ended.
fn run_script(program: &OsString, args: &Args, context: &Context) -> Result<u8> {
    args.check_options()?;
    args.prepare_root()?;
    let mut supervisor = supervisor()?;
    let journal = Journal::create()?;
    let mut variables = home::prepare(&args.options_for_stand_ins()?)?;
    variables.push((journal::OF_LOCAL, journal.path().into()));
    let status = supervisor.run_script(program, &args.command[1..], &variables)?;

    let calls: Vec<_> = journal.finish()?.iter().map(Call::from_json).collect();
    if let Some(hint) = epilogue::hint(&args.command, status, &calls) {
        context.console.say(&hint);
    }
    if args.local.check {
        context.console.say(&epilogue::check_summary(&calls));
    }
    if status.success() && calls.iter().any(Call::has_findings) {
        end_as_command(ExitStatus::from_raw((Status::Mismatch as i32) << 8));
    }
    end_as_command(status)
}

/// Does what one call of a launcher asks for.
fn answer(launcher: &str, request: Request, args: &Args, context: &Context) -> Result<u8> {
    let words = launchers::as_text(&args.command[1..])?;
    let mut call = Call::default();
    let status = match request {
        Request::Version => return context.print(stand_ins::version()).map(|()| 0),
        Request::Classpath => return context.print(args.classpath()).map(|()| 0),
        Request::SafeMode => return context.print(stand_ins::SAFE_MODE).map(|()| 0),
        Request::Other(at) => return Err(stand_ins::refusal(launcher, words.get(..=at).unwrap_or(&words))),
        Request::Files(first) => {
            files::run(&words[first..], &args.file_system()?, &mut Stdout::default(), &write_line)?
        }
        Request::Streaming(first) => run_job(&words[first..], &args.file_system()?, args, context, &mut call),
    };
    if status != 0 && args.standalone && words.iter().any(|word| word.starts_with("hdfs:")) {
        call.hint =
            Some("under --standalone there is no HDFS; for hdfs: paths, as mrjob uses, leave it out".to_owned());
    }
    let journal = JournalWriter::open(journal::OF_LOCAL).filter(|_| args.private_home.is_some());
    if !journal.is_some_and(|journal| journal.append(&call.to_json())) {
        // No `local` is left to say these things at the end.
        if let Some(hint) = call.hint.as_ref().filter(|_| status != 0) {
            context.console.say(hint);
        }
        if call.has_findings() {
            context.console.say(&epilogue::check_summary(&[call]));
        }
    }
    Ok(status)
}

/// Gives Streaming's exit status, and notes in `call` what became of the job.
fn run_job(words: &[String], file_system: &FileSystem, args: &Args, context: &Context, call: &mut Call) -> u8 {
    let console = &context.console;
    call.job = Some("-".to_owned());
    let settings =
        args.defaults().and_then(|defaults| submission::settings_of(words, defaults, |warning| console.warn(warning)));
    let mut settings = match settings {
        Ok(settings) => settings,
        Err(error) => {
            console.complain(&error);
            return FAILED;
        }
    };
    let output = settings.word(OUTPUT).unwrap_or_default();
    call.job = Some(output.clone());
    let log = JobLog::start(console);
    let ran = stand_ins::adopt(&mut settings, file_system)
        .and_then(|()| args.local.run_job(&settings.clone().into(), file_system, &log, &args.memory, context));
    match ran {
        Ok(outcome) => {
            let has_reducers = settings.reducers().is_ok_and(|count| count > 0);
            log.succeed(&outcome.counters, has_reducers, &escape(output.as_bytes()));
            call.findings = args.local.check.then_some(outcome.findings);
            call.hint = unread_output_hint(&output, file_system);
            0
        }
        Err(error) => {
            console.complain(&error);
            call.hint = local_input_hint(&settings, file_system);
            log.fail(&error)
        }
    }
}

/// For a script that fails right after a job, perhaps because it looks for the output on this machine.
fn unread_output_hint(output: &str, file_system: &FileSystem) -> Option<String> {
    let stored = file_system.locate(output).ok().filter(|_| file_system.has_root())?;
    let is_plain_path = globs::split_scheme(output).0.is_none();
    is_plain_path.then(|| {
        format!(
            "the last job's output is in {}; if the script reads it with plain commands such as cat, add --standalone",
            path_name(&stored)
        )
    })
}

/// For a job whose input is on this machine and not in the root.
fn local_input_hint(settings: &Settings, file_system: &FileSystem) -> Option<String> {
    let has_files = |file_system: &FileSystem, input| file_system.matches(input).is_ok_and(|found| !found.is_empty());
    let inputs = settings.word(INPUTS)?;
    let input =
        globs::list(&inputs).find(|input| !has_files(file_system, input) && has_files(FileSystem::MACHINE, input))?;
    Some(format!(
        "the input {} is on this machine but not in the root; copy it there with hadoop fs -put, or add --standalone",
        quote(input.as_bytes())
    ))
}

impl Args {
    /// Finds a wrong option before the script starts, and not only at its first job.
    fn check_options(&self) -> Result<()> {
        self.local.validate()?;
        self.definitions.iter().try_for_each(|definition| Configuration::default().define(definition))
    }

    /// The options as they were typed, for the stand-ins to pass back.
    fn options_for_stand_ins(&self) -> Result<Vec<OsString>> {
        let mut options: Vec<_> = std::env::args_os().skip(2).collect();
        options.truncate(options.len().saturating_sub(self.command.len()));
        options.pop_if(|last| last == "--");
        if self.install.is_some() {
            let is_install =
                |word: &OsString| word == "--install" || word.as_encoded_bytes().starts_with(b"--install=");
            if let Some(at) = options.iter().position(is_install) {
                options.drain(at..=at + usize::from(options[at] == "--install"));
            }
        }
        if self.started_in.is_none() {
            let here = std::env::current_dir().map_err(|error| Error::io("find the working folder", error))?;
            options.extend(["--started-in".into(), here.into()]);
        }
        Ok(options)
    }

    fn prepare_root(&self) -> Result<()> {
        if self.standalone { Ok(()) } else { FileSystem::prepare(&self.root, &stand_ins::user()) }
    }

    fn file_system(&self) -> Result<FileSystem> {
        if self.private_home.is_none() {
            self.prepare_root()?;
        }
        if self.standalone { Ok(FileSystem::default()) } else { FileSystem::under(&self.root, &stand_ins::user()) }
    }

    /// The folders whose site files apply to this call. A later one overrides an earlier one.
    fn configuration_folders(&self) -> Vec<PathBuf> {
        let installed = self.installed_home.as_ref().map(|folder| folder.join(home::CONFIGURATION));
        installed.into_iter().chain(launchers::named_configuration(&self.command[1..]).map(PathBuf::from)).collect()
    }

    /// The settings of a job that sets nothing itself.
    fn defaults(&self) -> Result<Configuration> {
        let files = self.configuration_folders().into_iter().flat_map(|folder| configuration::site_files(&[folder]));
        let mut defaults = Configuration::of_files(&files.collect::<Vec<_>>())?;
        // A site file names the cluster's file system. Here --root or --standalone chooses it.
        defaults.values.remove(FILE_SYSTEM);
        self.definitions.iter().try_for_each(|definition| defaults.define(definition))?;
        Ok(defaults)
    }

    /// The output of `hadoop classpath`.
    fn classpath(&self) -> Vec<u8> {
        let home = self.installed_home.as_ref().or(self.private_home.as_ref());
        let jars = home.map(|folder| folder.join(home::TOOLS).join("*"));
        let entries: Vec<_> = self.configuration_folders().into_iter().rev().chain(jars).collect();
        let mut line = bstr::join(":", entries.iter().map(|entry| entry.as_os_str().as_encoded_bytes()));
        line.push(b'\n');
        line
    }
}

//! `partcomb local`. Its launchers call it again, with the same options and `--started-in`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::cli::args::{LocalArgs, MemoryArgs};
use crate::cli::console::write_line;
use crate::cli::context::Context;
use crate::cli::ending::end_as_command;
use crate::cli::process::Stdout;
use crate::error::show::{escape, quote};
use crate::error::{Error, Result};
use crate::io::Monitor;
use crate::job::property::OUTPUT;
use crate::launch::launchers::{Launchers, NAMES, Request};
use crate::launch::stand_ins::job_log::{FAILED, JobLog};
use crate::launch::stand_ins::{self, files};
use crate::launch::submission;
use crate::runner::paths::FileSystem;

const EXAMPLES: &str = "\
Examples:
  partcomb local ./run.sh
  partcomb local python job.py -r hadoop input.txt
  partcomb local hadoop fs -cat '/out/part-*'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// A launcher such as hadoop, or any program that calls one, and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,

    /// The folder that holds Hadoop's file system
    #[arg(long, value_name = "DIR", default_value = ".hdfs")]
    root: PathBuf,

    /// Use this machine's paths, as Hadoop's standalone mode does
    #[arg(long, conflicts_with = "root")]
    standalone: bool,

    /// Where the options' relative paths start, since a script may change its folder.
    #[arg(long, hide = true)]
    started_in: Option<PathBuf>,

    #[command(flatten)]
    local: LocalArgs,

    #[command(flatten)]
    memory: MemoryArgs,
}

/// Gives the exit status.
pub(in crate::cli) fn run(mut args: Args, context: &Context) -> Result<u8> {
    let program = &args.command[0];
    let arguments = &args.command[1..];
    let launcher = NAMES.into_iter().find(|name| Path::new(program).ends_with(name));
    let request = launcher.map(|launcher| (launcher, Request::of(launcher, arguments)));
    if let Some(start) = &args.started_in {
        args.root = start.join(&args.root);
        args.memory.spill.temp_dir = args.memory.spill.temp_dir.map(|folder| start.join(folder));
    } else if !args.standalone && !matches!(request, Some((_, Request::Version | Request::Other(_)))) {
        FileSystem::prepare(&args.root, &stand_ins::user())?;
    }
    match request {
        // A job's tasks may call a launcher, so a job needs the folder of them too.
        Some((launcher, Request::Streaming(_))) if args.started_in.is_none() => start(launcher.as_ref(), arguments),
        Some((launcher, request)) => answer(launcher, request, &args, context),
        None => start(program.as_ref(), arguments),
    }
}

fn start(program: &Path, arguments: &[OsString]) -> Result<u8> {
    let here = std::env::current_dir().map_err(|error| Error::io("find the working folder", error))?;
    let mut leading: Vec<_> = std::env::args_os().skip(1).collect();
    leading.truncate(leading.len().saturating_sub(1 + arguments.len()));
    leading.pop_if(|last| last == "--");
    leading.extend(["--started-in".into(), here.into(), "--".into()]);
    match end_as_command(Launchers::create(&leading, None)?, program.as_os_str(), arguments)? {}
}

fn answer(launcher: &str, request: Request, args: &Args, context: &Context) -> Result<u8> {
    let text = |word: &OsString| {
        let not_text = || Error::usage(format!("{} is not UTF-8, as Hadoop needs", quote(word.as_encoded_bytes())));
        word.to_str().map(str::to_owned).ok_or_else(not_text)
    };
    let words = args.command[1..].iter().map(text).collect::<Result<Vec<_>>>()?;
    let file_system = || match args.standalone {
        true => Ok(FileSystem::default()),
        false => FileSystem::under(&args.root, &stand_ins::user()),
    };
    match request {
        Request::Version => context.print(stand_ins::version()).map(|()| 0),
        Request::Files(first) => files::run(&words[first..], &file_system()?, &mut Stdout::default(), &write_line),
        Request::Streaming(first) => Ok(run_job(&words[first..], &file_system()?, args, context)),
        Request::Other(at) => Err(stand_ins::refusal(launcher, words.get(..=at).unwrap_or(&words))),
    }
}

fn run_job(words: &[String], file_system: &FileSystem, args: &Args, context: &Context) -> u8 {
    let console = &context.console;
    let mut settings = match submission::settings_of(words, |warning| console.warn(warning)) {
        Ok(settings) => settings,
        Err(error) => {
            console.complain(&error);
            return FAILED;
        }
    };
    let log = JobLog::start(console);
    let ran = stand_ins::adopt(&mut settings, file_system)
        .and_then(|()| args.local.run_job(&settings.clone().into(), file_system, &log, &args.memory, context));
    match ran {
        Ok(counters) => {
            let output = escape(&settings.get(OUTPUT).unwrap_or_default());
            log.succeed(&counters, settings.reducers().is_ok_and(|count| count > 0), &output);
            0
        }
        Err(error) => {
            console.complain(&error);
            log.fail(&error)
        }
    }
}

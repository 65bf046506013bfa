//! `partcomb boost`. Its launchers call it again, with the same options and `--real-home`.

use std::convert::Infallible;
use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cli::args::{BudgetArgs, ExecutableArgs};
use crate::cli::context::Context;
use crate::cli::ending::end_as_command;
use crate::error::show::shell_words;
use crate::error::show::{path_name, quote};
use crate::error::{Error, Result};
use crate::job::arguments::Arguments;
use crate::launch::boost::{self, TaskCommands};
use crate::launch::launchers::{self, Launchers, NAMES, Request};

const EXAMPLES: &str = "\
Examples:
  partcomb boost mapred streaming -files m.py,r.py -input logs -output out \\
      -mapper m.py -reducer r.py
  partcomb boost ./nightly.sh
  partcomb boost python job.py -r hadoop hdfs:///logs";

const MEMORY_HELP: &str = "The most memory for each task's shuffle [default: 64M]";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("memory", |arg| arg.help(MEMORY_HELP)))]
pub(in crate::cli) struct Args {
    /// A launcher such as hadoop, or any program that calls one, and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,

    /// Print the rewritten command of a launcher, and run nothing
    #[arg(long)]
    print: bool,

    #[command(flatten)]
    budget: BudgetArgs,

    #[command(flatten)]
    executable: ExecutableArgs,

    /// The HADOOP_HOME that the folder of launchers has replaced.
    #[arg(long, hide = true)]
    real_home: Option<OsString>,
}

pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<()> {
    let program = Path::new(&args.command[0]);
    let arguments = &args.command[1..];
    let job_start = if let Request::Streaming(first) = Request::of(program, arguments) { Some(first) } else { None };
    if args.print && job_start.is_none() {
        return Err(Error::usage("--print needs a Streaming job, such as: mapred streaming -input in -output out"));
    }
    if args.real_home.is_none() && job_start.is_none() && !NAMES.iter().any(|name| program.ends_with(name)) {
        match among_launchers(args, program, arguments, context)? {}
    }
    let mut launcher = match &args.real_home {
        Some(home) => launchers::real_launcher(program, home.as_ref())?,
        None => Command::new(program),
    };
    let mut arguments = arguments.to_vec();
    if let Some(first) = job_start {
        let executable = match &args.real_home {
            Some(_) => args.executable.path()?,
            None => args.executable.checked(context)?,
        };
        let site_files = configuration_folder(&launcher, &arguments[..first]).map(|folder| boost::site_files(&folder));
        let tasks = TaskCommands { executable: Some(&executable), memory: args.budget.memory, options: &[] };
        match parse(&arguments[first..]).and_then(|job| boost::rewrite(job, &site_files.unwrap_or_default(), tasks)) {
            Ok(job) => drop(arguments.splice(first.., job.lines().flatten().map(OsString::from))),
            Err(reason) => context.console.say(&format!("this job runs unboosted: {reason}")),
        }
    }
    if args.print {
        let words = args.command[..1].iter().chain(&arguments).map(text);
        return context.print(shell_words(&words.collect::<Result<Vec<_>>>()?) + "\n");
    }
    Err(Error::io(format_args!("run {}", path_name(program)), launcher.args(arguments).exec()))
}

/// Runs a program whose calls of a launcher come back to this command.
fn among_launchers(args: &Args, program: &Path, arguments: &[OsString], context: &Context) -> Result<Infallible> {
    let real_home = env::var_os("HADOOP_HOME").filter(|home| !home.is_empty());
    let mut leading: Vec<OsString> =
        vec!["boost".into(), "--executable".into(), args.executable.checked(context)?.into()];
    leading.extend(args.budget.memory.iter().flat_map(|bytes| ["--memory".into(), bytes.to_string().into()]));
    leading.extend(["--real-home".into(), real_home.clone().unwrap_or_default(), "--".into()]);
    // Scripts look under the home for the streaming jar, which must be the real one.
    let mirrored = real_home.map(PathBuf::from).or_else(|| home_of(&Command::new("hadoop"))).unwrap_or_default();
    end_as_command(Launchers::create(&leading, Some(&mirrored))?, program.as_os_str(), arguments)
}

fn text(word: &OsString) -> Result<String> {
    let not_text = || Error::usage(format!("{} is not UTF-8", quote(word.as_encoded_bytes())));
    word.to_str().map(str::to_owned).ok_or_else(not_text)
}

fn parse(words: &[OsString]) -> Result<Arguments> {
    Arguments::parse(&words.iter().map(text).collect::<Result<Vec<_>>>()?)
}

/// A variable as the launcher will see it.
fn variable(launcher: &Command, name: &str) -> Option<PathBuf> {
    let changed = launcher.get_envs().find(|(own, _)| *own == name).map(|(_, value)| value.map(OsString::from));
    changed.unwrap_or_else(|| env::var_os(name)).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The folder above the `bin` in which a launcher really lies.
fn home_of(launcher: &Command) -> Option<PathBuf> {
    let program = Path::new(launcher.get_program());
    let path = variable(launcher, "PATH").filter(|_| program.components().count() == 1).unwrap_or_default();
    let found = env::split_paths(&path).map(|folder| folder.join(program)).find(|file| file.is_file())?;
    let home = found.canonicalize().ok()?.ancestors().nth(2)?.to_owned();
    Some(home).filter(|home| home.join("share/hadoop").is_dir() || home.join("etc/hadoop").is_dir())
}

/// Where the launcher will find the cluster's configuration. `options` are its own, before the job's.
fn configuration_folder(launcher: &Command, options: &[OsString]) -> Option<PathBuf> {
    let named = options.windows(2).find(|pair| pair[0] == "--config").map(|pair| PathBuf::from(&pair[1]));
    let homes = variable(launcher, "HADOOP_HOME").into_iter().chain(home_of(launcher));
    let mut usual = homes.map(|home| home.join("etc/hadoop")).chain(["/etc/hadoop/conf".into()]);
    named.or_else(|| variable(launcher, "HADOOP_CONF_DIR")).or_else(|| usual.find(|folder| folder.is_dir()))
}

//! Rewrites the arguments of a Streaming job, so that partcomb's tasks do its shuffle.

use std::path::Path;

use rustix::fs::StatVfsMountFlags;

use super::configuration::Configuration;
use super::private_folder;
use super::submission::Submission;
use crate::error::show::{path_name, quote, size};
use crate::error::{Error, Result};
use crate::job::arguments::Arguments;
use crate::job::globs::{self, split_uri};
use crate::job::property::{self, *};
use crate::job::setting_table::SETTINGS;
use crate::job::settings::Settings;
use crate::job::words::task_command;
use crate::task::boosted::adapter::{Adapter, JAR};
use crate::task::boosted::plan::BoostPlan;
use crate::task::boosted::tuning::{only_moves_blocks, tuned_settings};
use crate::task::record_job::RecordJob;
use crate::task::role::Role;

/// The options whose work our tasks take over.
const TAKEN_OVER: [&str; 5] = ["mapper", "combiner", "reducer", "partitioner", "io"];
/// The executable's name in a task, unless the job already ships it.
const SHIPPED_NAME: &str = "partcomb-boost";
/// The name of the split points of `TotalOrderPartitioner` in a task, unless they have Hadoop's own.
const SHIPPED_SPLIT_POINTS: &str = "partcomb-split-points";
/// About how much longer an input's path gets when Hadoop makes it a full URI.
pub(crate) const URI_PREFIX_LEN: usize = 100;

/// What Hadoop runs in place of the user's commands.
pub(crate) struct TaskCommands<'a> {
    /// The executable to ship, by its absolute path. None if the job ships it as `partcomb`.
    pub executable: Option<&'a Path>,
    pub memory: Option<usize>,
    /// More options for `partcomb task`. No word may hold a space or a quote.
    pub options: &'a [String],
}

impl TaskCommands<'_> {
    fn words(&self, executable: &str, side: &str) -> Vec<String> {
        let mut words = vec![format!("./{executable}"), "task".to_owned(), side.to_owned()];
        words.extend(self.memory.iter().flat_map(|&bytes| ["--memory".to_owned(), size(bytes).replace(" bytes", "")]));
        words.extend_from_slice(self.options);
        words
    }
}

/// Boosts a job that a user has written. The error says why it must run unboosted.
///
/// `suffix` ends the names under which the tasks find the executable and the split points. Hadoop's local runner links
/// those names into the user's working folder, and keeps a link that another job has made there.
pub(crate) fn rewrite(
    mut arguments: Arguments,
    site: &Configuration,
    tasks: TaskCommands,
    suffix: &str,
) -> Result<Arguments> {
    let plain = settings_with(site, &arguments)?;
    if plain.get(PLAIN_JOB).is_some() {
        return Err(Error::usage("it is boosted already"));
    }
    check_steps_are_commands(&plain, arguments.first("libjars").is_some())?;
    check_tasks_can_start(&plain)?;
    let adapter = Adapter::for_job(&plain);
    let plan = BoostPlan::new(plain, adapter)?;
    change_settings(&mut arguments, site, &plan, &[])?;
    use_adapter(&mut arguments, site, adapter)?;
    let job = Submission::with_defaults(site.clone(), &arguments)?;
    for (name, value) in tuned_settings(&job.0, &site.finals, only_moves_blocks(&job.settings())) {
        arguments.undefine(&[name]);
        arguments.push("D", format!("{name}={value}"));
    }
    let name = tasks
        .executable
        .map_or(Ok("partcomb".to_owned()), |path| ship_executable(&mut arguments, site, path, suffix))?;
    ship_split_points(&mut arguments, &plan.plain, suffix)?;
    arguments.push("mapper", tasks.words(&name, "map").join(" "));
    if plan.plain.reducers()? > 0 {
        arguments.push("reducer", tasks.words(&name, "reduce").join(" "));
    } else {
        // The job may have said so with `-reducer NONE`, which is gone.
        arguments.replace("numReduceTasks", "0".to_owned());
    }
    Ok(arguments)
}

/// Boosts the Streaming job of a record job, which ships the executable itself. The command may be run on another
/// machine, where the adapter's jar would be missing, so it does without that.
pub(crate) fn rewrite_record_job(mut arguments: Arguments, job: &RecordJob, tasks: TaskCommands) -> Result<Arguments> {
    let site = Configuration::default();
    let plan = BoostPlan::new(settings_with(&site, &arguments)?, Adapter::default())?;
    change_settings(&mut arguments, &site, &plan, &[Role::Mapper, Role::Reducer])?;
    arguments.push("mapper", task_command(&tasks.words("partcomb", "map"), job.mapper.as_deref()));
    arguments.push("reducer", task_command(&tasks.words("partcomb", "reduce"), job.reducer.as_deref()));
    Ok(arguments)
}

/// Hadoop first tries to load a step's name as a Java class. So a name of that form must be known to be a program.
fn check_steps_are_commands(plain: &Settings, has_jars: bool) -> Result<()> {
    let has_jars = has_jars || plain.get(SHIPPED_JARS).is_some() || std::env::var_os("HADOOP_CLASSPATH").is_some();
    for role in Role::ALL {
        let Some(name) = plain.command(role.command_setting()) else { continue };
        let could_be_class = name.chars().all(|character| character.is_alphanumeric() || "._$".contains(character));
        let is_program = || plain.ships(&name) || Path::new(&name).is_file() || which::which(&name).is_ok();
        let is_named_like_class = name.rsplit('.').next().is_some_and(|last| last.starts_with(char::is_uppercase));
        if could_be_class && (has_jars && is_named_like_class || !is_program()) {
            return Err(Error::usage(format!("its {role}, {name}, may be a Java class")));
        }
    }
    Ok(())
}

/// Hadoop's local runner copies shipped files to a folder of this machine, from which programs may be forbidden to run.
fn check_tasks_can_start(plain: &Settings) -> Result<()> {
    if plain.word_or_default(FRAMEWORK_NAME) != "local" {
        return Ok(());
    }
    let folders = plain.word(LOCAL_FOLDERS).unwrap_or_else(|| plain.word_or_default(HADOOP_TEMP_FOLDER));
    for folder in folders.split(',').map(|folder| Path::new(folder.trim())) {
        let mount = folder.ancestors().find_map(|existing| rustix::fs::statvfs(existing).ok());
        if mount.is_some_and(|mount| mount.f_flag.contains(StatVfsMountFlags::NOEXEC)) {
            return Err(Error::usage(format!(
                "Hadoop's folder {} is mounted noexec; set {HADOOP_TEMP_FOLDER} to another",
                path_name(folder)
            )));
        }
    }
    Ok(())
}

/// Puts the plan's settings in place of the job's own, and takes the job's steps out.
fn change_settings(arguments: &mut Arguments, site: &Configuration, plan: &BoostPlan, left_out: &[Role]) -> Result<()> {
    let plain = &plan.plain;
    let mut changes = plan.changes()?;
    // `-io` has set all four streams, and is taken out.
    for stream in STREAMS.into_iter().filter(|_| arguments.first("io").is_some()) {
        if changes.iter().all(|(name, _)| *name != stream) {
            changes.push((stream, plain.word(stream).unwrap_or_default()));
        }
    }
    changes.push((PLAIN_JOB, plan.encode(left_out)));
    check_tasks_get_settings(plain, &changes)?;
    arguments.undefine(&changes.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    arguments.retain(|option, _| !TAKEN_OVER.contains(&option));
    // With `-combiner` gone, a combiner needs replacing only if a file names it.
    let has_combiner = settings_with(site, arguments)?.get(COMBINER_CLASS).is_some();
    changes.retain(|(name, _)| *name != COMBINER_CLASS || has_combiner);
    changes.iter().for_each(|(name, value)| arguments.push("D", format!("{name}={value}")));
    Ok(())
}

/// A task reads the job's settings from its environment, so nothing may change them on their way there.
fn check_tasks_get_settings(plain: &Settings, changes: &[(&str, String)]) -> Result<()> {
    let inputs = plain.word(INPUTS).unwrap_or_default();
    let inputs_len = globs::list(&inputs).map(|input| input.len() + URI_PREFIX_LEN).sum();
    let longest = changes.iter().map(|(_, value)| value.len()).fold(inputs_len, usize::max);
    if plain.number::<i64>(TRUNCATE_LIMIT)?.is_some_and(|limit| (0..longest as i64).contains(&limit)) {
        return Err(Error::usage(format!("its {TRUNCATE_LIMIT} would cut the settings that the tasks need")));
    }
    let is_setting = |variable: &String| SETTINGS.iter().any(|setting| property::variable(setting.name) == *variable);
    match plain.added_variables().into_iter().map(|(variable, _)| variable).find(is_setting) {
        Some(variable) => Err(Error::usage(format!("its -cmdenv replaces {variable}, which the tasks need"))),
        None => Ok(()),
    }
}

fn use_adapter(arguments: &mut Arguments, site: &Configuration, adapter: Adapter) -> Result<()> {
    if adapter == Adapter::default() {
        return Ok(());
    }
    let jar = private_folder::put(&format!("partcomb-adapter-{}.jar", private_folder::digest(JAR)), JAR)?;
    add_to_list(arguments, site, ("libjars", SHIPPED_JARS), file_uri(&jar)?)?;
    if adapter.reads_input {
        arguments.replace("inputformat", BLOCK_INPUT_FORMAT.to_owned());
    }
    if adapter.writes_output {
        arguments.replace("outputformat", BLOCK_OUTPUT_FORMAT.to_owned());
    }
    Ok(())
}

/// Returns the executable's name in a task.
///
/// Hadoop stages shipped files by their own names, so of two files that share a name, a task gets only one.
fn ship_executable(arguments: &mut Arguments, site: &Configuration, executable: &Path, suffix: &str) -> Result<String> {
    for entry in settings_with(site, arguments)?.word(SHIPPED_FILES).iter().flat_map(|list| list.split(',')) {
        let (uri, link) = entry.split_once('#').map_or((entry, None), |(uri, link)| (uri, Some(link)));
        let (scheme, path) = split_uri(uri);
        let Some(name) = Path::new(path).file_name().filter(|&name| Some(name) == executable.file_name()) else {
            continue;
        };
        let is_local = scheme.is_empty() || scheme.starts_with("file:");
        if !is_local || std::fs::read(path).ok() != std::fs::read(executable).ok() {
            let entry = quote(entry.as_bytes());
            return Err(Error::usage(format!(
                "it ships {entry}, so --executable must name a copy that is called otherwise"
            )));
        }
        return Ok(link.map_or_else(|| name.to_string_lossy().into_owned(), str::to_owned));
    }
    let name = format!("{SHIPPED_NAME}{suffix}");
    add_to_list(arguments, site, ("files", SHIPPED_FILES), format!("{}#{name}", file_uri(executable)?))?;
    Ok(name)
}

/// A task cannot read the job's file system, so Hadoop must bring it the split points.
fn ship_split_points(arguments: &mut Arguments, plain: &Settings, suffix: &str) -> Result<()> {
    let has_ranges = plain.partitioner_class() == RANGE_CLASS && plain.reducers()? > 1;
    let Some(path) = plain.word(SPLIT_POINTS).filter(|path| has_ranges && path != DEFAULT_SPLIT_POINTS) else {
        return Ok(());
    };
    if arguments.first("cacheFile").is_none() && plain.get(CACHED_FILES).is_some() {
        return Err(Error::usage(format!("its split points cannot be shipped beside its {CACHED_FILES}")));
    }
    let name = format!("{SHIPPED_SPLIT_POINTS}{suffix}");
    arguments.push("cacheFile", format!("{path}#{name}"));
    arguments.push("D", format!("{SPLIT_POINTS_LINK}={name}"));
    Ok(())
}

/// Adds an entry to a generic option such as `-files`. Hadoop takes only one of each, and lets it replace its setting.
fn add_to_list(
    arguments: &mut Arguments,
    site: &Configuration,
    (option, setting): (&'static str, &str),
    entry: String,
) -> Result<()> {
    let mut definitions = arguments.clone();
    definitions.retain(|option, _| matches!(option, "D" | "conf"));
    let earlier = arguments.first(option).map(str::to_owned).or(settings_with(site, &definitions)?.word(setting));
    // Hadoop allows commas at the end of a list, but no empty entry within it.
    let earlier = earlier.map(|list| list.trim_end_matches(',').to_owned()).filter(|list| !list.is_empty());
    arguments.replace(option, earlier.into_iter().chain([entry]).collect::<Vec<_>>().join(","));
    Ok(())
}

/// A local file as an entry of a list of URIs.
fn file_uri(path: &Path) -> Result<String> {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "/._-+=@~".contains(character);
    let text = path.to_str().filter(|text| text.chars().all(is_plain));
    text.map(|text| format!("file://{text}")).ok_or_else(|| {
        let path = quote(path.as_os_str().as_encoded_bytes());
        Error::usage(format!("Hadoop cannot ship the path {path}; copy the file to one of letters, digits and /._-"))
    })
}

fn settings_with(site: &Configuration, arguments: &Arguments) -> Result<Settings> {
    Ok(Submission::with_defaults(site.clone(), arguments)?.settings())
}

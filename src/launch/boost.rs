//! Rewrites the arguments of a Streaming job, so that its shuffle goes in blocks.

use std::path::{Path, PathBuf};

use super::submission::Submission;
use crate::error::show::{quote, size};
use crate::error::{Error, Result};
use crate::job::arguments::Arguments;
use crate::job::globs::split_uri;
use crate::job::property::*;
use crate::job::settings::Settings;
use crate::task::boosted::plan::{BoostPlan, SHIPPED_SPLIT_POINTS};

/// The options whose settings the tasks take over.
const TAKEN_OVER: [&str; 5] = ["mapper", "combiner", "reducer", "partitioner", "io"];

/// The executable's name in a task, unless the job ships it already.
const SHIPPED_NAME: &str = "partcomb-boost";

/// What Hadoop runs in place of the user's commands.
pub(crate) struct TaskCommands<'a> {
    /// The executable to ship, by its absolute path. None if the job ships it as `partcomb`.
    pub executable: Option<&'a Path>,
    pub memory: Option<usize>,
    /// No word holds a space or a quote.
    pub options: &'a [String],
}

impl TaskCommands<'_> {
    fn command(&self, name: &str, side: &str) -> String {
        let memory = self.memory.map(|bytes| format!(" --memory {}", size(bytes).replace(" bytes", "")));
        let options: String = self.options.iter().flat_map(|word| [" ", word]).collect();
        format!("./{name} task {side}{}{options}", memory.unwrap_or_default())
    }
}

/// The name under which a job ships the executable itself. Hadoop stages shipped files by their own names, so of two
/// that share one, a task gets only one.
fn name_if_shipped(plain: &Settings, executable: &Path) -> Result<Option<String>> {
    for entry in plain.word(SHIPPED_FILES).iter().flat_map(|list| list.split(',')) {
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
        return Ok(Some(link.map_or_else(|| name.to_string_lossy().into_owned(), str::to_owned)));
    }
    Ok(None)
}

/// A local file as an entry of `-files`, which is a list of URIs.
fn file_uri(path: &Path) -> Result<String> {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "/._-+=@~".contains(character);
    let text = path.to_str().filter(|text| text.chars().all(is_plain));
    text.map(|text| format!("file://{text}")).ok_or_else(|| {
        let path = quote(path.as_os_str().as_encoded_bytes());
        Error::usage(format!("Hadoop cannot ship the path {path}; copy the file to one of letters, digits and /._-"))
    })
}

/// The error says why the job must run as it is.
pub(crate) fn rewrite(mut arguments: Arguments, site_files: &[PathBuf], tasks: TaskCommands) -> Result<Arguments> {
    let plain = settings_with(site_files, &arguments)?;
    if plain.get(PLAIN_JOB).is_some() {
        return Err(Error::usage("it is boosted already"));
    }
    let plan = BoostPlan::new(plain)?;
    let mut changes = plan.changes()?;
    let BoostPlan { plain, .. } = &plan;
    // `-io` has set all four streams.
    for stream in [MAP_INPUT, REDUCE_OUTPUT].into_iter().filter(|_| arguments.first("io").is_some()) {
        if changes.iter().all(|(name, _)| *name != stream) {
            changes.push((stream, plain.word(stream).unwrap_or_default()));
        }
    }
    changes.push((PLAIN_JOB, plan.encode()));
    let longest = plain.number::<i64>(LONGEST_VARIABLE)?.filter(|&longest| longest >= 0);
    if longest.is_some_and(|longest| changes.iter().any(|(_, value)| value.len() as i64 > longest)) {
        return Err(Error::usage(format!("its {LONGEST_VARIABLE} would cut the settings that the tasks need")));
    }

    arguments.retain(|option, value| {
        let defined = value.split('=').next().map(|name| current_name(name.trim()));
        let is_changed = matches!(option, "D" | "jobconf") && changes.iter().any(|(name, _)| Some(*name) == defined);
        !is_changed && !TAKEN_OVER.contains(&option)
    });
    // A combiner needs replacing only if a file names it.
    let keeps_combiner = settings_with(site_files, &arguments)?.get(COMBINER_CLASS).is_some();
    changes.retain(|(name, _)| *name != COMBINER_CLASS || keeps_combiner);
    changes.iter().for_each(|(name, value)| arguments.push("D", format!("{name}={value}")));
    let own_name = tasks.executable.map_or(Ok(Some("partcomb".to_owned())), |path| name_if_shipped(plain, path))?;
    if let (Some(path), None) = (tasks.executable, &own_name) {
        let executable = format!("{}#{SHIPPED_NAME}", file_uri(path)?);
        // Hadoop takes one `-files`, and lets it replace the setting.
        let mut generic = arguments.clone();
        generic.retain(|option, _| matches!(option, "D" | "conf" | "files"));
        let earlier = settings_with(site_files, &generic)?.word(SHIPPED_FILES);
        arguments.retain(|option, _| option != "files");
        arguments.push("files", earlier.into_iter().chain([executable]).collect::<Vec<_>>().join(","));
    }
    let points = plain.word(SPLIT_POINTS).filter(|path| path != DEFAULT_SPLIT_POINTS);
    if let Some(path) = points.filter(|_| plain.partitioner_class() == RANGE_CLASS) {
        if arguments.first("cacheFile").is_none() && plain.get(CACHED_FILES).is_some() {
            return Err(Error::usage(format!("its split points cannot be shipped beside its {CACHED_FILES}")));
        }
        // A task cannot read the job's file system, so Hadoop brings it the file.
        arguments.push("cacheFile", format!("{path}#{SHIPPED_SPLIT_POINTS}"));
    }
    for (option, side) in [("mapper", "map"), ("reducer", "reduce")] {
        arguments.push(option, tasks.command(own_name.as_deref().unwrap_or(SHIPPED_NAME), side));
    }
    Ok(arguments)
}

fn settings_with(site_files: &[PathBuf], arguments: &Arguments) -> Result<Settings> {
    let mut all = Arguments::default();
    site_files.iter().for_each(|file| all.push("conf", file.to_string_lossy().into_owned()));
    all.append(arguments);
    Ok(Submission::new(&all)?.settings())
}

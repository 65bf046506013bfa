//! The variables that Hadoop gives a task's commands.

use super::attempt::{Shared, TaskId};
use super::folder::TaskFolder;
use crate::job::property::{self, *};
use crate::task::host::Role;

/// Hadoop hands on some 700 defaults. These are the ones that say something about a job.
const DEFAULTS: [(&str, &str); 18] = [
    ("mapreduce.framework.name", "local"),
    ("mapreduce.input.fileinputformat.split.minsize", "0"),
    ("mapreduce.input.lineinputformat.linespermap", "1"),
    ("mapreduce.job.counters.max", "120"),
    ("mapreduce.job.queuename", "default"),
    ("mapreduce.map.cpu.vcores", "1"),
    ("mapreduce.map.maxattempts", "4"),
    ("mapreduce.map.memory.mb", "-1"),
    ("mapreduce.map.output.compress", "false"),
    ("mapreduce.map.speculative", "true"),
    ("mapreduce.output.fileoutputformat.compress", "false"),
    ("mapreduce.output.fileoutputformat.compress.codec", "org.apache.hadoop.io.compress.DefaultCodec"),
    ("mapreduce.output.fileoutputformat.compress.type", "RECORD"),
    ("mapreduce.reduce.cpu.vcores", "1"),
    ("mapreduce.reduce.maxattempts", "4"),
    ("mapreduce.reduce.memory.mb", "-1"),
    ("mapreduce.reduce.speculative", "true"),
    ("mapreduce.task.io.sort.mb", "100"),
];

/// Later variables replace earlier ones.
pub(super) fn variables(job: &Shared, id: TaskId, role: Role, folder: &TaskFolder) -> Vec<(String, String)> {
    let Shared { machine, settings, maps, .. } = *job;
    let job = format!("local{}_0001", std::process::id());
    let task = format!("{job}_{}_{:06}", &id.kind()[..1], id.index);
    let temp = folder.temp.display().to_string();
    let mut own = vec![
        ("mapreduce.job.id", format!("job_{job}")),
        ("mapreduce.job.maps", maps.to_string()),
        (TASK_ID, format!("task_{task}")),
        ("mapreduce.task.attempt.id", format!("attempt_{task}_0")),
        (IS_MAP, id.is_map().to_string()),
        (COUNTS_MAP_RECORDS, (role != Role::Combiner).to_string()),
        (TASK_INDEX, id.index.to_string()),
        ("mapreduce.task.output.dir", machine.file_system.uri(&folder.output)),
        ("mapreduce.cluster.local.dir", temp.clone()),
    ];
    own.extend(settings.word(USER).map(|user| (USER, user)));
    // A mapper that reads several files is told only of the first.
    if let Some(split) = id.splits.first() {
        own.push((INPUT_FILE, machine.file_system.uri(split.path)));
        own.extend([(INPUT_START, split.start.to_string()), ("mapreduce.map.input.length", split.len.to_string())]);
    }
    // Only these come under their old names too.
    let own = own.into_iter().flat_map(|(name, value)| {
        property::old_names(name).chain([name]).map(move |name| (name.to_owned(), value.clone()))
    });
    let defaults = DEFAULTS.map(|(name, value)| (name.to_owned(), value.to_owned()));
    let longest = settings.number(LONGEST_VARIABLE).ok().flatten().unwrap_or(usize::MAX);
    let exported = defaults.into_iter().chain(settings.all()).chain(own);
    let exported = exported.map(|(name, value)| (property::variable(&name), value.chars().take(longest).collect()));

    let added = settings.word(ADDED_ENVIRONMENT).unwrap_or_default();
    let added = added.split(' ').filter_map(|pair| pair.split_once('='));
    let added = added.map(|(name, value)| (name.into(), value.into()));
    exported.chain(added).chain([("TMPDIR".into(), temp), ("PWD".into(), folder.path.display().to_string())]).collect()
}

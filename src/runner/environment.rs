//! The environment variables that Hadoop gives a task's commands.

use super::folder::TaskFolder;
use super::task_set::{TaskId, TaskSet};
use crate::job::property::{self, *};
use crate::job::setting_table::{DefaultValue, SETTINGS};
use crate::task::role::Role;

/// Is set for the commands of a trial, which must not change what the real run has written.
pub(crate) const TRIAL_VARIABLE: &str = "PARTCOMB_TRIAL";
/// Linux starts no program whose environment has a longer entry.
const LONGEST_ENTRY: usize = (128 << 10) - 2;

/// Where a name comes twice, the later value counts. `attempt` is counted from 0.
pub(super) fn variables(
    tasks: &TaskSet,
    id: TaskId,
    attempt: u32,
    role: Role,
    folder: &TaskFolder,
) -> Vec<(String, String)> {
    let settings = &tasks.plan.settings;
    let file_system = tasks.machine.file_system;
    let job = format!("local{}_0001", std::process::id());
    let task = format!("{job}_{}_{:06}", &id.kind()[..1], id.index);
    let temp = folder.temp.display().to_string();
    let mut of_task = vec![
        (JOB_ID, format!("job_{job}")),
        (MAPS, tasks.maps.to_string()),
        (TASK_ID, format!("task_{task}")),
        (ATTEMPT_ID, format!("attempt_{task}_{attempt}")),
        (IS_MAP, id.is_map().to_string()),
        (COUNTS_MAP_RECORDS, (role != Role::Combiner).to_string()),
        (TASK_INDEX, id.index.to_string()),
        (TASK_OUTPUT_FOLDER, file_system.uri(&folder.output)),
        (LOCAL_FOLDERS, temp.clone()),
    ];
    of_task.extend(settings.word(USER).map(|user| (USER, user)));
    // A mapper that reads several files is told only of the first.
    if let Some(split) = id.splits.first() {
        of_task.push((INPUT_FILE, file_system.uri(split.path)));
        of_task.push((INPUT_START, split.start.to_string()));
        of_task.push((INPUT_LENGTH, split.len.to_string()));
    }
    // Hadoop exports only these under their old names too.
    let of_task = of_task.into_iter().flat_map(|(name, value)| {
        property::old_names(name).chain([name]).map(move |name| (name.to_owned(), value.clone()))
    });
    let defaults = SETTINGS.iter().filter_map(|setting| match setting.default {
        DefaultValue::Exported(value) => Some((setting.name.to_owned(), value.to_owned())),
        DefaultValue::Unset | DefaultValue::InCode(_) => None,
    });
    let limit = settings.number(TRUNCATE_LIMIT).ok().flatten().unwrap_or(usize::MAX);
    let exported = defaults.chain(settings.all()).chain(of_task);
    let exported =
        exported.map(|(name, value)| (property::variable(&name), value.chars().take(limit).collect::<String>()));
    // A list of thousands of inputs is left out, since half of it would mislead.
    let exported = exported.filter(|(name, value)| name.len() + value.len() <= LONGEST_ENTRY);
    let folders = [("TMPDIR".to_owned(), temp), ("PWD".to_owned(), folder.path.display().to_string())];
    let trial = tasks.is_trial.then(|| (TRIAL_VARIABLE.to_owned(), "1".to_owned()));
    exported.chain(settings.added_variables()).chain(folders).chain(trial).collect()
}

//! The memory that a boosted task may use by default, beside the JVM in its container.

use crate::job::Task;
use crate::job::property::{FRAMEWORK_NAME, HEAP_RATIO, MAP_MEMORY, REDUCE_MEMORY};
use crate::sort::budget::TASK_BUDGET;

/// With less, a task would do little but spill.
const SMALLEST_BUDGET: usize = 8 << 20;
/// In megabytes. YARN gives a task this much if the job does not say.
const DEFAULT_CONTAINER: usize = 1024;

/// On YARN, a quarter of what the JVM's heap leaves of the container, and at most the usual budget of a task.
/// The rest is for the JVM's own overhead and for the user's command, as it was in the plain job.
pub(crate) fn default_budget(task: Task) -> usize {
    if task.word(FRAMEWORK_NAME).is_none_or(|name| name != "yarn") {
        return TASK_BUDGET;
    }
    let ratio = task.word_or_default(HEAP_RATIO).parse::<f64>().ok().filter(|&ratio| ratio > 0.0).unwrap_or(1.0);
    let heap = parent_heap();
    let given = task.number::<usize>(if task.is_reduce() { REDUCE_MEMORY } else { MAP_MEMORY }).ok().flatten();
    // Hadoop 3 derives either size from the other.
    let container = match (given, heap) {
        (Some(megabytes), _) => megabytes.saturating_mul(1 << 20),
        (None, Some(heap)) => (heap as f64 / ratio) as usize,
        (None, None) => DEFAULT_CONTAINER << 20,
    };
    let heap = heap.unwrap_or((container as f64 * ratio) as usize);
    (container.saturating_sub(heap) / 4).clamp(SMALLEST_BUDGET, TASK_BUDGET)
}

/// The largest heap that the JVM which started this process may have.
fn parent_heap() -> Option<usize> {
    let command_line = std::fs::read(format!("/proc/{}/cmdline", std::os::unix::process::parent_id())).ok()?;
    max_heap(&String::from_utf8_lossy(&command_line))
}

/// The last `-Xmx` among NUL-separated arguments, in bytes.
fn max_heap(arguments: &str) -> Option<usize> {
    let size = arguments.rsplit('\0').find_map(|argument| argument.strip_prefix("-Xmx"))?;
    parse_size::Config::new().with_binary().parse_size(size).ok()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_heap_size_counts() {
        assert_eq!(max_heap("java\0-Xmx200m\0-Xms1g\0-Xmx2G\0Child\0"), Some(2 << 30));
        assert_eq!(max_heap("java\0-Xmx838860800\0"), Some(800 << 20));
        assert_eq!(max_heap("java\0-Xms1g\0"), None);
    }
}

//! Settings that shorten a boosted job's fixed cost, and cannot change its result.

use std::collections::{BTreeMap, BTreeSet};

use super::adapter::Adapter;
use crate::io::Codec;
use crate::job::property::*;
use crate::job::setting_table::default_of;
use crate::job::settings::Settings;

/// A JVM that only moves blocks ends before its optimising compiler has paid for itself.
pub(crate) const QUICK_COMPILER: &str = "-XX:TieredStopAtLevel=1";
/// The same option for a task. The property does nothing, but lets the task tell these from the user's own.
const FOR_SHORT_JVMS: &str = " -XX:TieredStopAtLevel=1 -Dpartcomb.added.options=2";
/// In milliseconds. Hadoop's client sees the end of a job only when it next polls, by default once a second.
const SHORT_POLL_INTERVAL: &str = "100";
const JVM_OPTIONS: [&str; 3] = [MAP_JAVA_OPTIONS, REDUCE_JAVA_OPTIONS, CHILD_JAVA_OPTIONS];

/// Whether the JVMs of a boosted job do no work for each byte that would need the optimising compiler.
/// Hadoop's bzip2 compressor is written in Java.
pub(crate) fn only_moves_blocks(boosted: &Settings) -> bool {
    let Adapter { reads_input, writes_output } = Adapter::of_boosted(boosted);
    let is_bzip2 = |class: String| Codec::of_class(class.as_bytes()) == Some(Codec::Bzip2);
    let compresses_in_java =
        boosted.flag(COMPRESSES_OUTPUT) == Some(true) && boosted.word(OUTPUT_CODEC).is_some_and(is_bzip2);
    reads_input && writes_output && !compresses_in_java
}

/// The settings to add to a job. `written` has its own and its site files' settings, with no variable expanded.
pub(crate) fn tuned_settings(
    written: &BTreeMap<String, String>,
    finals: &BTreeSet<String>,
    only_moves_blocks: bool,
) -> Vec<(&'static str, String)> {
    let value = |name| written.get(name).map(String::as_str);
    let mut tuned = Vec::new();
    if value(POLL_INTERVAL).is_none_or(|interval| Some(interval) == default_of(POLL_INTERVAL)) {
        tuned.push((POLL_INTERVAL, SHORT_POLL_INTERVAL.to_owned()));
    }
    if value(FRAMEWORK_NAME) == Some("yarn") && only_moves_blocks {
        // A setting that the client lacks is left alone, since a value of ours would replace that of the nodes.
        let extendable = |name| Some((name, value(name).filter(|options| !options.contains("Tiered"))?));
        let given = JVM_OPTIONS.into_iter().filter_map(extendable);
        tuned.extend(given.map(|(name, options)| (name, format!("{options}{FOR_SHORT_JVMS}"))));
    }
    tuned.retain(|(name, _)| !finals.contains(*name));
    tuned
}

/// The JVM options that were extended, as the plain job has them.
pub(super) fn plain_jvm_options(boosted: &Settings) -> impl Iterator<Item = (&'static str, String)> {
    JVM_OPTIONS.into_iter().filter_map(|name| {
        let options = String::from_utf8(boosted.get(name)?).ok()?;
        Some((name, options.strip_suffix(FOR_SHORT_JVMS)?.to_owned()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn map(settings: &[(&str, &str)]) -> BTreeMap<String, String> {
        settings.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
    }

    #[test]
    fn options_are_only_added_to_and_a_task_finds_the_plain_ones() {
        let written = map(&[(FRAMEWORK_NAME, "yarn"), (MAP_JAVA_OPTIONS, "-Xmx${heap}"), (POLL_INTERVAL, "5000")]);
        let tuned = tuned_settings(&written, &BTreeSet::new(), true);
        let [(MAP_JAVA_OPTIONS, options)] = &tuned[..] else { panic!("{tuned:?}") };
        assert!(options.starts_with("-Xmx${heap} -XX:TieredStopAtLevel=1"));

        let boosted = Settings::Given(map(&[(MAP_JAVA_OPTIONS, options), (REDUCE_JAVA_OPTIONS, "-Xmx1g")]));
        assert_eq!(Vec::from_iter(plain_jvm_options(&boosted)), [(MAP_JAVA_OPTIONS, "-Xmx${heap}".to_owned())]);
    }

    #[test]
    fn a_final_setting_and_a_jvm_with_real_work_are_left_alone() {
        let written = map(&[(FRAMEWORK_NAME, "yarn"), (MAP_JAVA_OPTIONS, "-Xmx1g")]);
        let finals = BTreeSet::from([MAP_JAVA_OPTIONS, POLL_INTERVAL].map(str::to_owned));
        assert_eq!(tuned_settings(&written, &finals, true), []);
        let tuned = tuned_settings(&written, &BTreeSet::new(), false);
        assert_eq!(tuned, [(POLL_INTERVAL, "100".to_owned())]);
    }
}

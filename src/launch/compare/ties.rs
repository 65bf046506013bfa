//! Finds the settings with which a job sorts whole lines, so that a key's values have one order in any run.

use crate::job::arguments::Arguments;
use crate::job::property::*;
use crate::job::settings::Settings;
use crate::launch::submission;

/// Hadoop takes the whole line for the key if it has fewer fields than this.
const ALL_FIELDS: usize = 9999;

/// Each setting is `NAME=VALUE`. With them, the reducer gets the same lines, and each key's lines still come together.
/// None if no settings can promise that for this job, or if it has no ties.
pub(super) fn settings_that_break_ties(arguments: &Arguments, job: &Settings) -> Option<Vec<String>> {
    // A new name does not reliably override an old one, so each setting keeps the name that the job uses for it.
    let setting = |name: &str, value: &str| {
        let typed = submission::definitions(arguments).map(|(typed, _)| typed).find(|own| current_name(own) == name);
        format!("{}={value}", typed.unwrap_or(name))
    };
    let fields = job.key_fields(MAP_KEY_FIELDS).ok().filter(|&fields| fields < ALL_FIELDS)?;
    let separators = [MAP_OUTPUT_SEPARATOR, REDUCE_INPUT_SEPARATOR, KEY_SPEC_SEPARATOR];
    let has_only_tabs = separators.iter().all(|name| job.separator(name) == b"\t");
    // A combiner would have to print longer keys too. Without a command, the keys and values go to the output as cut.
    let has_reducer_alone = job.get(REDUCER).is_some() && job.get(COMBINER_CLASS).is_none();
    if !has_only_tabs || !has_reducer_alone || job.get(MAPPER).is_none() || job.is_key_only(REDUCE_INPUT) {
        return None;
    }

    // The whole line becomes the key, and the reducer gets it without a tab and an empty value behind it.
    let mut settings = vec![setting(MAP_KEY_FIELDS, &ALL_FIELDS.to_string()), setting(REDUCE_INPUT, "keyonlytext")];
    match job.word(PARTITIONER).as_deref() {
        _ if job.reducers().ok()? == 1 => {}
        None => settings.extend([setting(PARTITIONER, KEY_FIELD_CLASS), setting(KEY_SPECS, &format!("-k1,{fields}"))]),
        Some(KEY_FIELD_CLASS) if ends_within(&job.key_specs().ok()?, fields) => {}
        Some(_) => return None,
    }
    if job.word(COMPARATOR).is_some_and(|class| KEY_FIELD_COMPARATORS.contains(&class.as_str()))
        && let Some(options) = job.word(COMPARATOR_OPTIONS)
    {
        if !ends_within(&options, fields) {
            return None;
        }
        settings.push(setting(COMPARATOR_OPTIONS, &format!("{options} -k1")));
    }
    Some(settings)
}

/// Whether key specs such as `-k1,1 -k2,2nr` read only the first `fields` fields, however long the key is.
fn ends_within(specs: &str, fields: usize) -> bool {
    let last_field = |spec: &str| {
        let (_, end) = spec.split_once(',')?;
        end.split(|character: char| !character.is_ascii_digit()).next()?.parse::<usize>().ok()
    };
    let is_within = |spec| last_field(spec).is_some_and(|last| last <= fields);
    specs.trim_start().starts_with("-k") && specs.split("-k").skip(1).all(is_within)
}

#[cfg(test)]
mod tests {
    use super::ends_within;

    #[test]
    fn a_key_spec_without_an_end_would_grow_with_the_key() {
        assert!(ends_within("-k1,1 -k2.3,2.5nr", 2));
        for specs in ["", "-r", "-k2n", "-k1,1 -k2", "-k1,3"] {
            assert!(!ends_within(specs, 2), "{specs}");
        }
    }
}

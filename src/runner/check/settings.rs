//! What `--check` finds in a job's settings, without running it.

use crate::error::show::{escape, path_name, quote};
use crate::io::Codec;
use crate::job::property::*;
use crate::runner::plan::Plan;
use crate::runner::shipped::has_colon;

/// Many clusters have these codecs beside Hadoop's own.
const LZO_CODECS: [&str; 2] = ["com.hadoop.compression.lzo.LzoCodec", "com.hadoop.compression.lzo.LzopCodec"];

/// The settings and names with which Hadoop would not run the job at all.
pub(super) fn refusals(plan: &Plan) -> Vec<String> {
    let settings = &plan.settings;
    let mut found = Vec::new();
    let is_illegal_in_xml =
        |character| matches!(character, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    for (name, value) in settings.all() {
        if let Some(character) = name.chars().chain(value.chars()).find(|&character| is_illegal_in_xml(character)) {
            let place = if name == ADDED_ENVIRONMENT { "-cmdenv".to_owned() } else { escape(name.as_bytes()) };
            found.push(format!(
                "Hadoop refuses the job, since its XML cannot hold the {} in {place}; put that character in a command instead",
                quote(character.to_string().as_bytes())
            ));
        }
    }
    if let Some(file) = plan.files.iter().find(|file| has_colon(&file.path)) {
        found.push(format!("Hadoop cannot read {}, since its name has a colon; rename it", path_name(&file.path)));
    }
    if plan.reduction.is_none() {
        return found;
    }
    let ranges =
        [(SORT_BUFFER, 1.0..=2047.0, "from 1 to 2047"), (SPILL_SHARE, f64::MIN_POSITIVE..=1.0, "above 0, up to 1")];
    for (name, range, words) in ranges {
        let is_outside = |value: &String| value.parse().is_ok_and(|number: f64| !range.contains(&number));
        if let Some(value) = settings.word(name).filter(is_outside) {
            found.push(format!("Hadoop fails each map, since {name} is {value}; set it to a number {words}"));
        }
    }
    let is_unknown =
        |class: &String| Codec::of_class(class.as_bytes()).is_none() && !LZO_CODECS.contains(&class.as_str());
    let codec = settings.word(MAP_OUTPUT_CODEC).filter(|_| settings.flag(COMPRESSES_MAP_OUTPUT) == Some(true));
    if let Some(class) = codec.filter(is_unknown) {
        found.push(format!(
            "Hadoop fails each map, since it has no codec {}; set {MAP_OUTPUT_CODEC} to one such as \
             org.apache.hadoop.io.compress.DefaultCodec",
            quote(class.as_bytes())
        ));
    }
    found
}

/// Hadoop cuts a combiner's lines by the reducer's settings. If those give other keys than the mapper's, this says
/// which settings to add, since the combiner itself is then not to blame.
pub(in crate::runner) fn combiner_settings_fault(plan: &Plan) -> Option<String> {
    let combiner = plan.reduction.as_ref()?.combiner.as_ref().filter(|combiner| combiner.call().is_some())?;
    let mapped = &plan.mapper.reader.rule;
    let combined = &combiner.reader.rule;
    let mut settings = Vec::new();
    if mapped.fields != combined.fields {
        settings.push(format!("-D {REDUCE_KEY_FIELDS}={}", mapped.fields));
    }
    let separator = if mapped.fields > 1 { mapped.separator.bytes() } else { &combiner.writer.separator };
    let used = [
        (REDUCE_INPUT_SEPARATOR, &combiner.writer.separator[..]),
        (REDUCE_OUTPUT_SEPARATOR, combined.separator.bytes()),
    ];
    for (name, _) in used.into_iter().filter(|(_, own)| *own != separator) {
        settings.push(format!("-D '{name}={}'", String::from_utf8_lossy(separator)));
    }
    let problem =
        "Hadoop cuts the combiner's lines by the reducer's settings, which here gives other keys than the mapper's";
    (!settings.is_empty()).then(|| format!("{problem}; add {}", settings.join(" ")))
}

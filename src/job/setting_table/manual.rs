//! Holds the table in docs/settings.md to the table of settings.

use super::*;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/settings.md");
const HEADING: &str = "| setting | default | on this machine | `boost` | `job`, `run` | in a task |\n";

fn row(setting: &Setting) -> String {
    let unless = |verb: &str, harmless: &[&str]| {
        let short_names = harmless.iter().map(|value| format!("`{}`", value.rsplit('.').next().unwrap()));
        let mut values: Vec<_> = short_names.collect();
        values.dedup();
        if values.is_empty() { verb.to_owned() } else { format!("{verb} unless {}", values.join(", ")) }
    };
    let default = match default_of(setting.name) {
        None => String::new(),
        Some("\t") => "a tab".to_owned(),
        Some(class) if class.starts_with("org.apache.") => format!("`{}`", class.rsplit('.').next().unwrap()),
        Some(value) => format!("`{value}`"),
    };
    let local = match setting.local {
        InLocalJob::Follows => "followed".to_owned(),
        InLocalJob::PassesOn | InLocalJob::Sets => String::new(),
        InLocalJob::Refuses(harmless) => unless("refused", harmless),
    };
    let boost = match setting.boost {
        InBoost::Keeps => String::new(),
        InBoost::Plans => "followed".to_owned(),
        InBoost::Tunes => "tuned".to_owned(),
        InBoost::Extends => "added to".to_owned(),
        InBoost::Declines(harmless) => unless("unboosted", harmless),
    };
    let record_job = match (setting.record_job, setting.boost) {
        (_, InBoost::Declines(harmless)) => unless("refused", harmless),
        (InRecordJob::Passes, _) => String::new(),
        (InRecordJob::Converts(option), _) => format!("becomes `{option}`"),
        (InRecordJob::Rejects(option), _) => format!("refused: use `{option}`"),
        (InRecordJob::ShapesInput, _) => "shapes the input".to_owned(),
        (InRecordJob::ShapesOutput, _) => "shapes the output".to_owned(),
    };
    let task = match setting.task {
        InTask::Ignores => String::new(),
        InTask::Reads => "followed".to_owned(),
        InTask::Defaults(option) => format!("as `{option}`"),
    };
    format!("| `{}` | {default} | {local} | {boost} | {record_job} | {task} |\n", setting.name)
}

#[test]
fn the_manual_has_each_setting_that_a_user_may_set() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let (introduction, _) = page.split_once(HEADING).unwrap();
    let rows: String = SETTINGS.iter().filter(|setting| setting.local != InLocalJob::Sets).map(row).collect();
    let current = format!("{introduction}{HEADING}|---|---|---|---|---|---|\n{rows}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, current).unwrap();
    } else {
        assert!(page == current, "docs/settings.md is out of date; run this test with UPDATE_DOCS=1");
    }
}

#[test]
fn each_setting_is_listed_once_and_by_its_current_name() {
    for (index, setting) in SETTINGS.iter().enumerate() {
        assert_eq!(crate::job::property::current_name(setting.name), setting.name);
        assert!(SETTINGS[..index].iter().all(|earlier| earlier.name != setting.name), "{}", setting.name);
    }
}

//! How the outputs of a job's two runs differ.

use serde_json::{Value, json};

use crate::error::show::{escape, shell_word};

const MOST_FILES_SHOWN: usize = 3;
/// The account shows this many characters of a record. A report has all of it.
const WIDTH: usize = 100;
/// Of a record that is cut, this many characters before the first difference are shown.
const CONTEXT: usize = 30;

#[derive(Default)]
pub(in crate::launch) struct Difference {
    /// How many records of the longer output have no equal in the other.
    pub records: u64,
    /// How many were compared one by one. Files that were proved equal are not read.
    pub records_read: u64,
    pub(super) examples: Vec<Example>,
    /// Each file that only one run has written, with the name of that run.
    pub unpaired_files: Vec<(&'static str, String)>,
    /// Settings, each as `NAME=VALUE`, with which no two different records are tied in the job's order.
    pub(super) tie_breakers: Option<Vec<String>>,
}

/// A record that has changed, or that only one run has written. The records are escaped.
pub(super) struct Example {
    pub file: String,
    pub plain: Option<String>,
    pub boosted: Option<String>,
}

impl Difference {
    pub fn is_empty(&self) -> bool {
        self.records == 0 && self.unpaired_files.is_empty()
    }

    /// Examples and advice, for the account.
    pub fn details(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (run, file) in self.unpaired_files.iter().take(MOST_FILES_SHOWN) {
            lines.push(format!("only the {run} run wrote {}", escape(file.as_bytes())));
        }
        for Example { file, plain, boosted } in &self.examples {
            let pair = plain.as_ref().zip(boosted.as_ref());
            let common =
                pair.map_or(0, |(one, other)| one.chars().zip(other.chars()).take_while(|(a, b)| a == b).count());
            for (run, record) in [("plain  ", plain), ("boosted", boosted)] {
                if let Some(record) = record {
                    lines.push(format!("{run} {}: {}", escape(file.as_bytes()), clipped(record, common)));
                }
            }
        }
        lines.push("If the job gives one result each time, it probably depends on the order of a key's values.".into());
        match &self.tie_breakers {
            Some(settings) => {
                lines.push("These settings, in place of any that the job has, sort each key's values:".to_owned());
                lines.extend(settings.iter().map(|setting| format!("  -D {}", shell_word(setting))));
            }
            None => lines.push(
                "Put the fields that decide into the key, with stream.num.map.output.key.fields, and partition by the \
                 old key, with KeyFieldBasedPartitioner."
                    .to_owned(),
            ),
        }
        lines
    }

    pub fn report(&self) -> Value {
        let example =
            |Example { file, plain, boosted }: &Example| json!({ "file": file, "plain": plain, "boosted": boosted });
        let unpaired = |(run, file): &(&str, String)| json!({ "file": file, "only_in": run });
        json!({
            "verdict": "different",
            "records": self.records,
            "examples": Value::from_iter(self.examples.iter().map(example)),
            "unpaired_files": Value::from_iter(self.unpaired_files.iter().map(unpaired)),
            "tie_breakers": self.tie_breakers,
        })
    }
}

/// The part of a record that shows what follows its first `common` characters.
fn clipped(record: &str, common: usize) -> String {
    let skipped = if common + CONTEXT > WIDTH { common - CONTEXT } else { 0 };
    let shown: String = record.chars().skip(skipped).take(WIDTH).collect();
    let dots = |is_cut| if is_cut { "..." } else { "" };
    format!("{}{shown}{}", dots(skipped > 0), dots(record.chars().count() > skipped + WIDTH))
}

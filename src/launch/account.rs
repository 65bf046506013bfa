//! The lines with which `boost` ends: one for each Streaming job that it has seen.

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::error::show::counted;

/// One job's part of the account. All its text is safe to print.
#[derive(Default)]
pub(crate) struct Entry {
    /// A job writes one entry when it starts and another when it ends. Both have this id.
    pub id: String,
    pub name: String,
    pub is_boosted: bool,
    /// The job's times and its verdict, on one line.
    pub summary: String,
    /// Examples and advice, which go below that line.
    pub details: Vec<String>,
    /// Under `--compare`: the boosted run gave other records, or failed where the plain one succeeded.
    pub differs: bool,
    /// Under `--compare`: the job can be boosted and has succeeded, but its outputs were not compared.
    pub is_unproven: bool,
}

impl Entry {
    pub fn to_json(&self) -> Value {
        let Self { id, name, is_boosted, summary, details, differs, is_unproven } = self;
        json!({
            "id": id, "name": name, "boosted": is_boosted, "summary": summary, "details": details,
            "differs": differs, "unproven": is_unproven,
        })
    }

    fn from_json(note: &Value) -> Self {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        Self {
            id: text(&note["id"]),
            name: text(&note["name"]),
            is_boosted: note["boosted"] == true,
            summary: text(&note["summary"]),
            details: note["details"].as_array().into_iter().flatten().map(text).collect(),
            differs: note["differs"] == true,
            is_unproven: note["unproven"] == true,
        }
    }
}

/// The last entry of each job in a journal, in the order in which the jobs started.
pub(crate) fn entries(notes: &[Value]) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for entry in notes.iter().map(Entry::from_json) {
        match entries.iter_mut().rfind(|earlier| earlier.id == entry.id) {
            Some(earlier) => *earlier = entry,
            None => entries.push(entry),
        }
    }
    entries
}

pub(crate) fn render(entries: &[Entry]) -> String {
    if entries.is_empty() {
        return "saw no Streaming job, so nothing was boosted".to_owned();
    }
    let boosted = entries.iter().filter(|entry| entry.is_boosted).count();
    let mut text = format!("{}, {boosted} boosted", counted(entries.len() as u64, "Streaming job"));
    let number_width = entries.len().to_string().len();
    let name_width = entries.iter().map(|entry| entry.name.width()).max().unwrap_or(0);
    for (number, Entry { name, summary, details, .. }) in (1..).zip(entries) {
        let padding = " ".repeat(name_width - name.width());
        text += &format!("\n  {number:number_width$}  {name}{padding}   {summary}");
        for line in details {
            text += &format!("\n  {:number_width$}    {line}", "");
        }
    }
    text
}

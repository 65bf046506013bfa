//! What `skew` found, as text and as JSON.

use serde_json::json;

use super::chart::chart;
use crate::analysis::{PartitionLoads, Skew};
use crate::cli::report::{self, clipped, json_bytes, paragraph, percent, row};
use crate::error::show::{counted, grouped};
use crate::partition::Scheme;

const KEY_WIDTH: usize = 40;

pub(super) struct SkewReport {
    pub scheme: Scheme,
    pub skew: Skew,
}

impl SkewReport {
    fn records(&self) -> u64 {
        self.skew.spreads[0].records.total()
    }

    pub fn text(&self) -> String {
        let records = counted(self.records(), "record");
        let bytes = counted(self.skew.spreads[0].bytes.total(), "byte");
        let keys = self.skew.distinct_keys.map(|keys| format!(", {}", counted(keys, "key"))).unwrap_or_default();
        let mut sections = vec![paragraph(&format!("{records}, {bytes}{keys}, placed by {}", self.scheme.name()))];
        if self.records() > 0 {
            if let [spread] = &self.skew.spreads[..] {
                sections.push(chart(&spread.records, &spread.bytes));
            }
            sections.extend([self.summary(), self.hot_keys(), self.causes()]);
        }
        if self.skew.unplaced > 0 {
            let records = counted(self.skew.unplaced, "record");
            sections.push(paragraph(&format!("Left out: {records} with a null key, which has no numbered partition.")));
        }
        sections.retain(|section| !section.is_empty());
        sections.join("\n")
    }

    fn summary(&self) -> String {
        let mut rows = vec![row(["partitions", "used", "empty", "fullest", "its records", "fullest/mean", "by bytes"])];
        rows.extend(self.skew.spreads.iter().map(|spread @ PartitionLoads { records, bytes, .. }| {
            let counts = [spread.partitions(), spread.partitions() - records.empty(), records.empty()].map(grouped);
            let ratios = [spread.fullest_over_mean(), bytes.over_mean(bytes.most())].map(|ratio| format!("{ratio:.2}"));
            [&counts[..], &[records.fullest().to_string(), grouped(records.most())], &ratios].concat()
        }));
        report::table(">>>>>>>", &rows)
    }

    fn hot_keys(&self) -> String {
        // A key that occurs only once is never hot, even if there are few keys.
        let shown: Vec<_> = self.skew.hot.iter().take_while(|hot| hot.records > 1).collect();
        if shown.is_empty() {
            return String::new();
        }
        let mut rows =
            vec![row(["hot key", "records", "share", if self.skew.spreads.len() == 1 { "partition" } else { "" }])];
        for (index, hot) in shown.iter().enumerate() {
            let records = format!("{}{}", if hot.margin > 0 { "~" } else { "" }, grouped(hot.records));
            let partition = if let [spread] = &self.skew.spreads[..] {
                spread.hot_partitions[index].to_string()
            } else {
                String::new()
            };
            rows.push(row([
                &clipped(&hot.key, KEY_WIDTH),
                &records,
                &percent(hot.records, self.records()),
                &partition,
            ]));
        }
        let margin = shown.iter().map(|hot| hot.margin).max().filter(|&margin| margin > 0);
        let note = margin.map(|margin| {
            paragraph(&format!("~ Approximate: up to {} too low. More --memory narrows that.", grouped(margin)))
        });
        report::table("<>>>", &rows) + &note.unwrap_or_default()
    }

    fn causes(&self) -> String {
        let mut text = String::new();
        let dominated: Vec<_> = self
            .skew
            .spreads
            .iter()
            .filter_map(|spread| Some((spread.partitions(), spread.dominant_key.as_ref()?)))
            .collect();
        if let Some((fewest, hot)) = dominated.iter().min_by_key(|(partitions, _)| partitions) {
            let key = clipped(&hot.key, KEY_WIDTH);
            let share = percent(hot.records, self.records());
            let effect = if dominated.len() == self.skew.spreads.len() {
                "no N can fix that".to_owned()
            } else {
                format!("from N = {fewest} on, it overfills its partition")
            };
            text += &paragraph(&format!(
                "The key {key} alone is {share} of the records, and a key is never split: {effect}. \
                 Combine in the mapper, or add something to the key."
            ));
        }
        let multiplies_by_31 = matches!(
            self.scheme,
            Scheme::Text
                | Scheme::String
                | Scheme::Binary { .. }
                | Scheme::KeyField { .. }
                | Scheme::SparkRdd
                | Scheme::HiveV1
        );
        let is_trapped = |spread: &&PartitionLoads| {
            multiplies_by_31 && spread.partitions().is_multiple_of(31) && spread.records.empty() > 0
        };
        if let Some(spread) = self.skew.spreads.iter().find(is_trapped) {
            let count = spread.partitions();
            text += &paragraph(&format!(
                "N = {count} shares the factor 31 with the hash, which spreads short keys badly; try another N."
            ));
        }
        text
    }

    pub fn json(&self) -> String {
        let hot_keys = self.skew.hot.iter().enumerate().map(|(index, hot)| {
            let partitions: Vec<_> = self.skew.spreads.iter().map(|spread| spread.hot_partitions[index]).collect();
            json!({ "key": json_bytes(&hot.key), "records": hot.records, "margin": hot.margin, "partitions": partitions })
        });
        let loads = self.skew.spreads.iter().map(|spread| {
            json!({
                "partitions": spread.partitions(),
                "empty": spread.records.empty(),
                "fullest": spread.records.fullest(),
                "fullest_over_mean": spread.fullest_over_mean(),
                "dominant_key": spread.dominant_key.as_ref().map(|hot| json_bytes(&hot.key)),
                "records": spread.records.0,
                "bytes": spread.bytes.0,
            })
        });
        report::json(&json!({
            "partitioner": self.scheme.name().to_string(),
            "records": self.records(),
            "bytes": self.skew.spreads[0].bytes.total(),
            "distinct_keys": self.skew.distinct_keys,
            "loads": loads.collect::<Vec<_>>(),
            "hot_keys": hot_keys.collect::<Vec<_>>(),
            "unplaced": self.skew.unplaced,
        }))
    }
}

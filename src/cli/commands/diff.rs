//! `partcomb diff`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde_json::{Value, json};

use crate::analysis::PartFile;
use crate::analysis::diff::{Diff, Difference, Example, Findings, Origin, PlacedText, Side};
use crate::cli::args::{MemoryArgs, ReadingArgs, UnusedOptions, Without, fraction};
use crate::cli::context::Context;
use crate::cli::inputs::{InputFile, ReadAs};
use crate::cli::report::{self, WIDTH, clipped, json_bytes, paragraph};
use crate::error::show::{counted, grouped, path_name};
use crate::error::{Error, Result};

const EXAMPLES: &str = "\
It exits with 1 if the records differ.

Examples:
  partcomb diff old-output/ new-output/
  partcomb diff --tolerance 1e-9 from-java/ from-python/
  partcomb diff --csv --header --by id --json before.csv after.parquet";

/// If a changed record is too long to show whole, this many bytes are shown before the first difference.
const CONTEXT: usize = 24;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// A file, a part folder, or - for stdin
    old: PathBuf,

    /// The file or folder to compare with OLD
    new: PathBuf,

    /// Treat numbers as equal if they differ by at most this fraction; keys must have the same bytes
    #[arg(long, value_name = "X", value_parser = fraction)]
    tolerance: Option<f64>,

    /// Also require each record to be in the same partition
    #[arg(long)]
    same_parts: bool,

    /// How many examples to show of each kind of difference
    #[arg(long, value_name = "N", default_value_t = 5)]
    show: u16,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    memory: MemoryArgs,

    #[command(flatten)]
    reading: Without<ReadingArgs, Args>,
}

impl UnusedOptions for Args {
    const NAMES: &[&str] = &["field"];
}

/// The part of a file's path that must match between the two sides. A subfolder always must, since its name may hold a
/// column's value, as in `day=3`.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
struct ComparedPart {
    folder: PathBuf,
    partition: Option<u32>,
}

/// Prints the comparison, and returns whether both sides have the same records.
pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<bool> {
    let mut files = Vec::new();
    let mut origins = Vec::new();
    let mut numbers = BTreeMap::new();
    for (side, path) in [(Side::Old, &args.old), (Side::New, &args.new)] {
        for mut file in InputFile::check_all(std::slice::from_ref(path))? {
            let folder = file.path.strip_prefix(path).ok().and_then(Path::parent).unwrap_or("".as_ref()).to_owned();
            let partition = args.same_parts.then(|| partition(&file.path)).transpose()?;
            let next = numbers.len() as u32;
            origins.push(Origin { side, part: *numbers.entry(ComparedPart { folder, partition }).or_insert(next) });
            file.read_as = ReadAs::Rows;
            files.push(file);
        }
    }
    if let [old, new] = &files[..]
        && old.is_same_stream(new)
    {
        return Err(Error::usage(format!("{} cannot be both sides; name a file for one", old.name)));
    }
    let diff = Diff {
        origins: &origins,
        can_be_read_again: files.iter().all(InputFile::can_be_read_again),
        tolerance: args.tolerance,
        shown: args.show.into(),
        resources: args.memory.resources(context),
    };
    let rule = args.reading.rule(context)?;
    let (records, difference) = diff.run(|| args.reading.source(context, &files, rule.clone()))?;
    let report =
        DiffReport { records, difference, parts: numbers.into_iter().map(|(part, number)| (number, part)).collect() };
    context.print(if args.json { report.json() } else { report.text(args.same_parts) })?;
    Ok(report.difference.is_none())
}

fn partition(path: &Path) -> Result<u32> {
    let unnamed = || format!("--same-parts needs part files, and the name of {} gives no partition", path_name(path));
    PartFile::of(path, None).map(|file| file.partition).map_err(|_| Error::usage(unnamed()))
}

struct DiffReport {
    records: [u64; 2],
    difference: Difference,
    /// The parts, by the numbers that the examples refer to them by.
    parts: BTreeMap<u32, ComparedPart>,
}

impl DiffReport {
    fn kinds(&self) -> [(&'static str, &Findings); 3] {
        let Difference { changed, missing, extra, .. } = &self.difference;
        [("changed", changed), ("missing", missing), ("extra", extra)]
    }

    fn text(&self, same_parts: bool) -> String {
        let [old, new] = self.records;
        let close = self.difference.close;
        let tolerated = match close {
            0 => String::new(),
            _ => paragraph(&format!("Equal only within the tolerance: {}.", counted(close, "record"))),
        };
        if self.difference.is_none() {
            let placed = if same_parts { ", in the same partitions" } else { "" };
            return paragraph(&format!("OK: both have the same {}{placed}.", counted(old, "record"))) + &tolerated;
        }
        let counts = self.kinds().map(|(kind, findings)| format!("{} {kind}", grouped(findings.count))).join(", ");
        let totals = format!("The old side has {}, and the new {}.", counted(old, "record"), grouped(new));
        let mut text = String::new();
        for name in &self.difference.missing_columns {
            text += &paragraph(&format!("FAILED: the new side lacks the column {}.", clipped(name, 2 * CONTEXT)));
        }
        if self.kinds().iter().any(|(_, findings)| findings.count > 0) {
            text += &paragraph(&format!("FAILED: {counts}."));
        }
        text += &(paragraph(&totals) + &tolerated);
        for (kind, Findings { count, examples }) in self.kinds().into_iter().filter(|(_, own)| !own.examples.is_empty())
        {
            let share =
                if *count > examples.len() as u64 { format!(" ({} shown)", examples.len()) } else { String::new() };
            text += &format!("\n{kind}{share}:\n");
            text.extend(examples.iter().map(|example| self.example_text(example)));
        }
        text
    }

    fn example_text(&self, Example { key, old, new }: &Example) -> String {
        let mut text = String::new();
        // Long records may differ only beyond the report's width, so start near the first difference.
        let common = old.as_ref().zip(new.as_ref()).map_or(0, |((_, old), (_, new))| {
            let same = old.char_indices().zip(new.char_indices()).take_while(|(old, new)| old == new);
            same.last().map_or(0, |((_, end, _), _)| end)
        });
        let skipped = if common > 2 * CONTEXT { common - CONTEXT } else { 0 };
        if skipped > 0 {
            text += &format!("  for the key {}\n", clipped(key, WIDTH - 14));
        }
        for (sign, (part, record)) in
            [('-', old), ('+', new)].into_iter().filter_map(|(sign, one)| Some((sign, one.as_ref()?)))
        {
            let ComparedPart { folder, partition } = &self.parts[part];
            let folder = Some(format!(" in {}", path_name(folder))).filter(|_| !folder.as_os_str().is_empty());
            let place =
                folder.unwrap_or_default() + &partition.map(|own| format!(" in part {own}")).unwrap_or_default();
            let start = record.char_indices().map(|(start, ..)| start).find(|&start| start >= skipped).unwrap_or(0);
            let dots = if skipped > 0 { "..." } else { "" };
            let room = WIDTH.saturating_sub(7 + place.len());
            text += &format!("  {sign} {dots}{}{place}\n", clipped(&record[start..], room.max(2 * CONTEXT)));
        }
        text
    }

    fn json(&self) -> String {
        let record = |(part, text): &PlacedText| {
            let ComparedPart { folder, partition } = &self.parts[part];
            json!({ "record": json_bytes(text), "folder": path_name(folder), "partition": partition })
        };
        let example = |Example { key, old, new }: &Example| json!({ "key": json_bytes(key), "old": old.as_ref().map(record), "new": new.as_ref().map(record) });
        let mut report = json!({
            "equal": self.difference.is_none(),
            "old_records": self.records[0],
            "new_records": self.records[1],
            "within_tolerance": self.difference.close,
        });
        for (kind, Findings { count, examples }) in self.kinds() {
            report[kind] = json!({ "count": count, "examples": Value::from_iter(examples.iter().map(example)) });
        }
        if let names @ [_, ..] = &self.difference.missing_columns[..] {
            report["missing_columns"] = names.iter().map(|name| json_bytes(name)).collect();
        }
        report::json(&report)
    }
}

//! Records together with the partitions in which they were found.

use bstr::ByteSlice;

use super::set_up::quiet;
use crate::error::cause::CheckFault;
use crate::error::show::quote;
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Format, Needs, ReadPlan, Recutter, SourceOptions};
use crate::partition::MAX_PARTITIONS;
use crate::pipeline::{Pipeline, Source};
use crate::record::{Batch, Delimiter, Header, Selection};
use crate::simd::slices::{Slices, Spans};

/// Labels that Kafka's console consumer may print before the partition. `AFTER_TAG` has those between the partition and
/// the key.
const BEFORE_TAG: [&[u8]; 3] = [b"CreateTime:", b"LogAppendTime:", b"NO_TIMESTAMP"];
const TAG: &[u8] = b"Partition:";
const AFTER_TAG: [&[u8]; 4] = [b"Offset:", b"Delivery:", b"Epoch:", b"NO_HEADERS"];

/// How we know which partition a record is in.
pub(crate) enum PartitionSource {
    /// From the file that it is in. This has the partition of each input.
    Parts(Vec<u32>),
    /// From a tag: the partition number at the start of its line.
    Tagged,
}

pub(crate) trait Inputs: Sync {
    /// Opens the inputs for a new pass.
    fn open(&self) -> Result<Source<'_>>;
}

/// The records to verify.
pub(crate) struct Parts<'a> {
    pub layout: PartitionSource,
    pub inputs: &'a dyn Inputs,
    /// Whether all inputs are regular files, so that a pass can stop early without losing data.
    pub are_files: bool,
    /// Whether a second pass is possible. For a stream it is, if the first pass saves a copy.
    pub can_be_read_again: bool,
}

/// Consecutive records of one input.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    /// The records, with any partition tags removed.
    pub batch: Batch<'a>,
    pub partitions: &'a [u32],
    pub input: usize,
    pub name: &'a str,
    pub first_line: u64,
    /// Whether Kafka's offsets or other labels were removed from the lines, besides the partition.
    pub had_offsets: bool,
    /// Whether the records are Streaming's binary records, and not text.
    pub is_framed: bool,
    /// How many threads may be reading at once, and so sharing the memory.
    pub threads: usize,
}

impl Found<'_> {
    pub fn line_number(self, row: usize) -> u64 {
        self.first_line + self.batch.lines_before(row) as u64
    }
}

impl Parts<'_> {
    /// The highest partition that has a file or a tag.
    pub fn highest(&self, options: &SourceOptions) -> Result<u32> {
        let partitions = match &self.layout {
            PartitionSource::Parts(parts) => parts.clone(),
            PartitionSource::Tagged => {
                let note = |highest: &mut u32, found: Found| {
                    *highest = found.partitions.iter().copied().fold(*highest, u32::max);
                    Ok(())
                };
                self.read(options.clone(), Needs::RECORDS, || 0, note)?.0
            }
        };
        Ok(partitions.into_iter().filter(|&partition| partition < MAX_PARTITIONS).max().unwrap_or(0))
    }

    /// The first input's header. For tagged lines, the name of the tag's column is removed.
    pub(super) fn header(&self, options: &SourceOptions) -> Result<Option<Header>> {
        self.header_of(&self.start(quiet(options.clone()), Needs::RECORDS)?)
    }

    fn header_of(&self, pipeline: &Pipeline) -> Result<Option<Header>> {
        let mut header = pipeline.header()?.cloned();
        if let (PartitionSource::Tagged, Some(header)) = (&self.layout, &mut header) {
            header.names.drain(..header.names.len().min(1));
        }
        Ok(header)
    }

    pub(super) fn start(&self, mut options: SourceOptions, needs: Needs) -> Result<Pipeline<'_>> {
        if let PartitionSource::Tagged = self.layout {
            (options.selection, options.rule.fields) = (Selection::default(), 1);
        }
        Ok(Source { options, ..self.inputs.open()? }.read(Needs { both_keys: true, ..needs }))
    }

    /// Calls `each` for every batch, reading several inputs at once. Each thread has its own state from `new_state`.
    /// Returns the states and the number of records. It is an error if there are no records.
    pub(super) fn read<S: Send>(
        &self,
        options: SourceOptions,
        needs: Needs,
        new_state: impl Fn() -> S + Sync,
        each: impl Fn(&mut S, Found) -> Result<()> + Sync,
    ) -> Result<(Vec<S>, u64)> {
        let mut pipeline = self.start(options.clone(), needs)?;
        let layout = &self.layout;
        let header = self.header_of(&pipeline)?;
        let threads = pipeline.most_threads();
        let threads = if pipeline.input_count() == 1 { 1 } else { threads };
        let is_framed = matches!(options.format, Format::Framed(_));
        let new_state = || (new_state(), Untagger::default(), 0);
        let states = pipeline.each_input(new_state, |(state, untagger, records), batch, position| {
            let input = position.input;
            let name = &position.name[..];
            let first_line = position.line;
            let found =
                Found { batch, partitions: &[], input, name, first_line, had_offsets: false, is_framed, threads };
            let mut each = |found: Found| {
                *records += found.batch.len() as u64;
                each(state, found)
            };
            let PartitionSource::Parts(parts) = layout else {
                return untagger.untag(found, &options, header.as_ref(), each);
            };
            untagger.partitions.clear();
            untagger.partitions.resize(batch.len(), parts[input]);
            each(Found { partitions: &untagger.partitions, ..found })
        })?;
        match states.iter().map(|(.., records)| records).sum() {
            0 => Err(Error::data("there is no record to check, which is not a pass").because(CheckFault::NoRecord)),
            records => Ok((states.into_iter().map(|(state, ..)| state).collect(), records)),
        }
    }
}

/// A `Recutter` that cuts both the partition key and the order key.
pub(super) fn recutter(options: &SourceOptions, header: Option<&Header>) -> Result<Recutter> {
    Recutter::new(&ReadPlan::new(options.clone(), Needs { both_keys: true, ..Needs::RECORDS }), header)
}

/// For a read with guessed options: turns any error into None, since it only shows that the guess was wrong. I/O errors
/// are still returned.
pub(super) fn unless_misread<T>(read: Result<T>) -> Result<Option<T>> {
    match read {
        Err(error) if error.kind() != ErrorKind::Io => Ok(None),
        _ => read.map(Some),
    }
}

#[derive(Default)]
struct Untagger {
    partitions: Vec<u32>,
    starts: Vec<u32>,
    last_key_fields: Spans,
    recutter: Option<Recutter>,
}

impl Untagger {
    fn untag(
        &mut self,
        tagged: Found,
        options: &SourceOptions,
        header: Option<&Header>,
        mut each: impl FnMut(Found) -> Result<()>,
    ) -> Result<()> {
        let isa = tagged.batch.isa;
        let mut first = 0;
        let is_plain = options.selection == Selection::default() && matches!(options.format, Format::Lines);
        if !is_plain && self.recutter.is_none() {
            self.recutter = Some(recutter(options, header)?);
        }
        while first < tagged.batch.len() {
            let lines = tagged.batch.lines.range(first..tagged.batch.len());
            let (had_offsets, tag_fault) = self.read_tags(options, lines);
            let lines = Slices { starts: &self.starts, ..lines.range(0..self.starts.len()) };
            let (batch, cut_fault) = match &mut self.recutter {
                Some(recutter) => recutter.cut(lines),
                None => {
                    options.rule.separator.select(isa, lines, options.rule.fields - 1, &mut self.last_key_fields);
                    (Batch::of_lines(isa, lines, &self.last_key_fields.ends), Ok(()))
                }
            };
            let partitions = &self.partitions[..batch.len()];
            let first_line = tagged.line_number(first);
            let done = each(Found { batch, partitions, first_line, had_offsets, ..tagged });
            done.and(cut_fault).and(tag_fault).map_err(|error| error.after_records(first))?;
            // `read_tags` stopped at a blank line or at the end. Skip that line.
            first += lines.len() + 1;
        }
        Ok(())
    }

    /// Reads the tag of each line into `partitions`, and where its record starts into `starts`. It stops at a blank
    /// line, or with an error at a line without a tag. Also returns whether any line had Kafka's offsets.
    fn read_tags(&mut self, options: &SourceOptions, lines: Slices) -> (bool, Result<()>) {
        let rule = &options.rule;
        let mut had_offsets = false;
        self.partitions.clear();
        self.starts.clear();
        for line in lines.iter() {
            // The columns of `--field` are counted from the one after the partition, so Kafka's offset must stay in the
            // line then.
            match read_tag(&rule.separator, line.bytes(), options.selection.places_apart(), &mut had_offsets) {
                Some((partition, record)) => {
                    self.partitions.push(partition);
                    self.starts.push((line.end - record.len()) as u32);
                }
                None if rule.is_blank(line.bytes()) => break,
                None => {
                    let line = quote(line.bytes());
                    let separator = quote(rule.separator.bytes());
                    let error = Error::data(format!("{line} is not a partition, {separator} and a key"));
                    return (had_offsets, Err(error.because(CheckFault::NotTagged).at_record(self.starts.len())));
                }
            }
        }
        (had_offsets, Ok(()))
    }
}

fn read_tag<'a>(
    separator: &Delimiter,
    line: &'a [u8],
    keeps_offset: bool,
    had_offset: &mut bool,
) -> Option<(u32, &'a [u8])> {
    let (mut tag, mut record) = separator.split_once(line)?;
    if BEFORE_TAG.iter().any(|label| tag.starts_with(label)) {
        (tag, record) = separator.split_once(record)?;
    }
    if let Some(digits) = tag.strip_prefix(TAG) {
        tag = digits;
        for label in AFTER_TAG.iter().filter(|_| !keeps_offset) {
            if let Some((_, rest)) = separator.split_once(record).filter(|(field, _)| field.starts_with(label)) {
                (record, *had_offset) = (rest, true);
            }
        }
    }
    let digits = tag.trim_ascii();
    let digits = digits.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(digits);
    Some((digits.to_str().ok()?.parse().ok().filter(|&partition| partition < MAX_PARTITIONS)?, record))
}

//! `partition`: prints each line with a tag in front, which is its partition number or a routing token.

use std::io::Write;

use super::Totals;
use super::output::{StageOutput, copy_line};
use crate::error::Result;
use crate::format::{Frames, Needs};
use crate::number::write_integer;
use crate::partition::Placer;
use crate::partition::route;
use crate::pipeline::{Kernel, Pipeline, Source};
use crate::record::Batch;
use crate::simd::slices::{PADDING, Piece};

/// With at most this many partitions, all tags are formatted in advance.
const MOST_RENDERED: u32 = 1 << 16;

/// What to print in front of each line.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Tag {
    /// The partition number and the separator.
    Number,
    /// A routing token.
    Route,
    /// No tag. Only the lines of this partition are printed.
    Only(u32),
}

/// Writes each record with its tag in front, in input order. On an error, the records before the bad one have been
/// written.
pub(crate) fn tag(source: Source, placer: Placer, tag: Tag, writer: &mut (dyn Write + Send)) -> Result<Totals> {
    placer.check_format(source.options.format)?;
    let separator = source.options.rule.separator.clone();
    let frames = source.options.format.frames();
    let mut pipeline = source.read(Needs::RECORDS);
    let mut output = StageOutput::new(writer, pipeline.monitor);
    if let Some(header) = pipeline.output_header()? {
        let name = match tag {
            Tag::Number => [b"partition", separator.bytes()].concat(),
            Tag::Route => route::HEADER_TAG.to_vec(),
            Tag::Only(_) => Vec::new(),
        };
        output.write(&[&name[..], &header.line, b"\n"].concat())?;
    }
    let tags = Tags { tag, separator: separator.bytes(), tokens: route::Tokens::new(placer.partitioner.partitions()) };
    let tagger = Tagger { placer, tags, frames, rendered: Vec::new(), seen: 0, out: Vec::new(), len: 0, written: 0 };
    pipeline.read_ahead = Pipeline::READ_AHEAD;
    let taggers = pipeline.parallel(tagger, |tagger| output.write(&tagger.out[..std::mem::take(&mut tagger.len)]))?;
    Ok(Totals {
        read: pipeline.position.records,
        written: taggers.iter().map(|tagger| tagger.written).sum(),
        skipped: 0,
    })
}

#[derive(Clone, Copy)]
struct Tags<'a> {
    tag: Tag,
    separator: &'a [u8],
    tokens: route::Tokens,
}

impl Tags<'_> {
    fn longest(self) -> usize {
        <u32 as itoa::Integer>::MAX_STR_LEN + self.separator.len()
    }

    fn render(self, partition: u32, tag: &mut Vec<u8>) {
        tag.clear();
        match self.tag {
            Tag::Number => {
                write_integer(partition, tag);
                tag.extend_from_slice(self.separator);
            }
            Tag::Route => self.tokens.write(partition, tag),
            Tag::Only(_) => {}
        }
    }

    /// Formats every partition's tag into eight bytes, of which the last holds the tag's length. Returns an empty list
    /// if any tag is too long for that.
    fn render_all(self, partitions: u32) -> Vec<[u8; 8]> {
        let mut tag = Vec::new();
        let padded = |partition| {
            self.render(partition, &mut tag);
            let mut padded = [tag.len() as u8; 8];
            padded[..7].get_mut(..tag.len())?.copy_from_slice(&tag);
            Some(padded)
        };
        (0..partitions).map(padded).collect::<Option<_>>().unwrap_or_default()
    }
}

#[derive(Clone)]
struct Tagger<'a> {
    placer: Placer,
    tags: Tags<'a>,
    /// The binary framing of the records. None if they are lines.
    frames: Option<&'static dyn Frames>,
    rendered: Vec<[u8; 8]>,
    seen: u64,
    /// The output for the current chunk. Only the first `len` bytes are valid.
    out: Vec<u8>,
    len: usize,
    written: u64,
}

impl Tagger<'_> {
    fn tag_frames(&mut self, frames: &dyn Frames, batch: Batch) -> Result<()> {
        let placed = self.placer.place(batch);
        self.out.truncate(self.len);
        for (record, &partition) in placed.lines.iter().zip(placed.partitions) {
            match self.tags.tag {
                Tag::Only(wanted) if partition != wanted => continue,
                Tag::Only(_) => self.out.extend_from_slice(record.bytes()),
                Tag::Number | Tag::Route => {
                    frames.write_tagged(partition, self.tags.separator, record.bytes(), &mut self.out)
                }
            }
            self.written += 1;
        }
        self.len = self.out.len();
        placed.fault
    }

    fn tag_lines(&mut self, batch: Batch) -> Result<()> {
        // Formatting all tags in advance pays off once we have seen as many records as there are partitions.
        let partitions = self.placer.partitioner.partitions();
        if partitions <= MOST_RENDERED && (self.seen + 1..=self.seen + batch.len() as u64).contains(&partitions.into())
        {
            self.rendered = self.tags.render_all(partitions);
        }
        self.seen += batch.len() as u64;

        let placed = self.placer.place(batch);
        let room = self.len + batch.lines.extent().len() + batch.len() * self.tags.longest() + PADDING;
        if self.out.len() < room {
            self.out.resize(room, 0);
        }
        let out = &mut self.out[..];
        let mut at = self.len;
        let rendered = &self.rendered[..];
        let records = placed.lines.iter().zip(placed.partitions);
        if let Tag::Only(wanted) = self.tags.tag {
            for (line, _) in records.filter(|(_, partition)| **partition == wanted) {
                at = copy_line(line, out, at);
                self.written += 1;
            }
        } else {
            self.written += records.len() as u64;
            if rendered.is_empty() {
                let mut tag = Vec::new();
                for (line, &partition) in records {
                    self.tags.render(partition, &mut tag);
                    out[at..at + tag.len()].copy_from_slice(&tag);
                    at = copy_line(line, out, at + tag.len());
                }
            } else {
                at = batch.isa.vectorize(
                    #[inline(always)]
                    move || {
                        for (line, &partition) in records {
                            at = tag_line(rendered[partition as usize], line, out, at);
                        }
                        at
                    },
                );
            }
        }
        self.len = at;
        placed.fault
    }
}

/// Writes a preformatted tag and a line at `at`, and returns the position after them. For a short line this needs only
/// one bounds check.
#[inline(always)]
fn tag_line(tag: [u8; 8], line: Piece, out: &mut [u8], at: usize) -> usize {
    let at = at as u32 as usize;
    let tag_len = usize::from(tag[7] % 8);
    let room = &mut out[at..at + 48];
    room[..8].copy_from_slice(&tag);
    if line.len() > 32 {
        return copy_line(line, out, at + tag_len);
    }
    room[tag_len..tag_len + 32].copy_from_slice(line.head::<32>());
    room[tag_len + line.len()] = b'\n';
    at + tag_len + line.len() + 1
}

impl Kernel for Tagger<'_> {
    fn process(&mut self, batch: Batch) -> Result<()> {
        match self.frames {
            Some(frames) => self.tag_frames(frames, batch),
            None => self.tag_lines(batch),
        }
    }

    fn fork(&self) -> Option<Self> {
        Some(Self { written: 0, ..self.clone() })
    }
}

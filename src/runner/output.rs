//! Hadoop's output formats: how a task's records become its part file.

use std::fs::File;
use std::io::{self, Write};

use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::format::binary::Writable;
use crate::format::binary::sequence_file::{CompressionType, Writer};
use crate::io::{Codec, Encoder, StagedFolder};
use crate::job::property::*;
use crate::job::settings::Settings;
use crate::record::Batch;
use crate::simd::slices::Slices;
use crate::task::class::{Classes, value_of};
use crate::task::refusal::unknown_class;
use crate::task::stream::RecordSink;
use crate::task::text_format::LineFormat;

const BUFFER_SIZE: usize = 256 << 10;

#[derive(Clone, Copy, Eq, PartialEq)]
enum OutputKind {
    Text,
    Sequence(CompressionType),
    /// No file at all.
    Null,
}

pub(super) struct OutputFormat {
    kind: OutputKind,
    /// The records as lines. `--check` compares them in this form, whatever the format.
    pub lines: LineFormat,
    codec: Option<Codec>,
    /// Whether a task without records has no file.
    is_lazy: bool,
}

impl OutputFormat {
    pub fn new(settings: &Settings, mut classes: Classes) -> Result<Self> {
        let codec = match settings.word(OUTPUT_CODEC) {
            _ if settings.flag(COMPRESSES_OUTPUT) != Some(true) => None,
            Some(class) => Some(Codec::of_class(class.as_bytes()).ok_or_else(|| unknown_class("codec", &class))?),
            None => Some(Codec::Deflate),
        };
        let is_lazy = settings.word(OUTPUT_FORMAT).is_some_and(|class| class == LAZY_CLASS);
        let class = settings.word(settings.output_format_setting()).unwrap_or_default();
        let kind = match class.strip_prefix("org.apache.hadoop.mapred.") {
            Some("TextOutputFormat") => OutputKind::Text,
            Some("SequenceFileOutputFormat") if codec.is_none() => OutputKind::Sequence(CompressionType::Plain),
            Some("SequenceFileOutputFormat") => OutputKind::Sequence(compression_type(settings)?),
            Some("lib.NullOutputFormat") => OutputKind::Null,
            // The Java adapter's format writes each value as a line, and ignores the key.
            _ if class == BLOCK_OUTPUT_FORMAT => {
                classes = Classes { key: Writable::Null, value: Writable::Text };
                OutputKind::Text
            }
            _ => return Err(unknown_class("output format", &class)),
        };
        let lines = LineFormat { classes, separator: settings.separator(PART_FILE_SEPARATOR) };
        Ok(Self { kind, lines, codec, is_lazy })
    }

    /// Whether its files name the job's classes, which the records must then have.
    pub fn states_classes(&self) -> bool {
        matches!(self.kind, OutputKind::Sequence(_))
    }

    pub fn part<'a>(&'a self, folder: &'a StagedFolder, index: usize) -> OutputPart<'a> {
        let mut name = format!("part-{index:05}");
        let mut pending = Vec::new();
        let encoding = match (self.kind, self.codec) {
            (OutputKind::Sequence(layout), codec) => {
                let classes = [self.lines.classes.key, self.lines.classes.value].map(|class| class.class().as_bytes());
                let writer = Writer::start(classes, layout, codec.unwrap_or(Codec::Deflate), &mut pending);
                PartEncoding::Sequence(Box::new(writer), Vec::new())
            }
            (_, Some(codec)) => {
                name += &format!(".{}", codec.extension());
                PartEncoding::Compressed(Encoder::new(codec))
            }
            (_, None) => PartEncoding::Plain,
        };
        OutputPart { format: self, folder, name, file: None, encoding, pending, is_empty: true }
    }
}

fn compression_type(settings: &Settings) -> Result<CompressionType> {
    match settings.get(OUTPUT_COMPRESSION_TYPE).as_deref() {
        None | Some(b"RECORD") => Ok(CompressionType::Record),
        Some(b"BLOCK") => Ok(CompressionType::Block),
        Some(b"NONE") => Ok(CompressionType::Plain),
        Some(other) => Err(Error::usage(format!(
            "the job's {OUTPUT_COMPRESSION_TYPE} is {}; set it to RECORD, BLOCK or NONE",
            quote(other)
        ))),
    }
}

enum PartEncoding {
    Plain,
    Compressed(Encoder),
    /// The vector is a buffer for one serialised record.
    Sequence(Box<Writer>, Vec<u8>),
}

/// A part file that is being written. If it is dropped before it is finished, the file is removed.
pub(super) struct OutputPart<'a> {
    format: &'a OutputFormat,
    folder: &'a StagedFolder,
    name: String,
    file: Option<File>,
    encoding: PartEncoding,
    pending: Vec<u8>,
    is_empty: bool,
}

impl RecordSink for OutputPart<'_> {
    #[inline]
    fn take(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.is_empty = false;
        if let PartEncoding::Sequence(writer, record) = &mut self.encoding {
            let classes = self.format.lines.classes;
            record.clear();
            classes.key.encode(value_of(classes.key, key), record);
            let key_end = record.len();
            classes.value.encode(value_of(classes.value, value), record);
            let appended = writer.append(&record[..key_end], &record[key_end..], &mut self.pending);
            appended.map_err(|error| self.folder.write_error(&self.name, error))?;
        } else if self.format.kind == OutputKind::Text {
            self.format.lines.append(key, value, &mut self.pending);
        }
        self.flush_if_full()
    }

    fn take_lines(&mut self, batch: Batch, values: Slices) -> Result<()> {
        if self.format.kind != OutputKind::Text {
            return batch
                .keys()
                .iter()
                .zip(values.iter())
                .try_for_each(|(key, value)| self.take(key.bytes(), value.bytes()));
        }
        self.is_empty &= batch.len() == 0;
        self.format.lines.append_lines(batch, values, &mut self.pending);
        self.flush_if_full()
    }
}

impl Drop for OutputPart<'_> {
    fn drop(&mut self) {
        if self.file.is_some() {
            let _ = std::fs::remove_file(self.folder.path().join(&self.name));
        }
    }
}

impl OutputPart<'_> {
    pub fn finish(mut self) -> Result<()> {
        if self.format.kind == OutputKind::Null || self.format.is_lazy && self.is_empty {
            return Ok(());
        }
        self.flush(true).map_err(|error| self.folder.write_error(&self.name, error))?;
        self.file = None;
        Ok(())
    }

    #[inline]
    fn flush_if_full(&mut self) -> Result<()> {
        if self.pending.len() < BUFFER_SIZE {
            return Ok(());
        }
        self.flush(false).map_err(|error| self.folder.write_error(&self.name, error))
    }

    fn flush(&mut self, is_last: bool) -> io::Result<()> {
        let mut packed = Vec::new();
        let bytes = match &mut self.encoding {
            PartEncoding::Compressed(encoder) => {
                encoder.push(&self.pending, &mut packed)?;
                is_last.then(|| encoder.finish(&mut packed)).transpose()?;
                &packed
            }
            PartEncoding::Sequence(writer, _) if is_last => {
                writer.finish(&mut self.pending)?;
                &self.pending
            }
            _ => &self.pending,
        };
        let file = self.file.take().map_or_else(|| File::create(self.folder.path().join(&self.name)), Ok)?;
        self.file.insert(file).write_all(bytes)?;
        self.pending.clear();
        Ok(())
    }
}

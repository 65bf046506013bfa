//! Hadoop's output formats: how a task's records become its part file.

use std::fs::File;
use std::io::{self, Write};

use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::format::binary::Writable;
use crate::format::binary::sequence_file::{CompressionType, Writer};
use crate::io::{Codec, Encoder, StagedFolder};
use crate::job::property::{LAZY_CLASS, LAZY_OUTPUT_FORMAT, OUTPUT_FORMAT, PART_FILE_SEPARATOR};
use crate::job::settings::Settings;
use crate::task::class::{Classes, value_of};
use crate::task::refusal::unknown_class;

const COMPRESS: &str = "mapreduce.output.fileoutputformat.compress";
const CODEC: &str = "mapreduce.output.fileoutputformat.compress.codec";
const LAYOUT: &str = "mapreduce.output.fileoutputformat.compress.type";
const PIECE: usize = 256 << 10;

#[derive(Clone, Copy, Eq, PartialEq)]
enum OutputKind {
    Text,
    Sequence(CompressionType),
    /// No file at all.
    Null,
}

pub(super) struct OutputFormat {
    kind: OutputKind,
    classes: Classes,
    separator: Vec<u8>,
    codec: Option<Codec>,
    /// Whether a task without records has no file.
    is_lazy: bool,
}

impl OutputFormat {
    pub fn new(settings: &Settings, classes: Classes) -> Result<Self> {
        let codec = match settings.word(CODEC) {
            _ if settings.flag(COMPRESS) != Some(true) => None,
            Some(class) => Some(Codec::of_class(class.as_bytes()).ok_or_else(|| unknown_class("codec", &class))?),
            None => Some(Codec::Deflate),
        };
        let is_lazy = settings.word(OUTPUT_FORMAT).is_some_and(|class| class == LAZY_CLASS);
        let class = settings.word(if is_lazy { LAZY_OUTPUT_FORMAT } else { OUTPUT_FORMAT }).unwrap_or_default();
        let kind = match class.strip_prefix("org.apache.hadoop.mapred.") {
            Some("TextOutputFormat") => OutputKind::Text,
            Some("SequenceFileOutputFormat") if codec.is_none() => OutputKind::Sequence(CompressionType::Plain),
            Some("SequenceFileOutputFormat") => OutputKind::Sequence(layout(settings)?),
            Some("lib.NullOutputFormat") => OutputKind::Null,
            _ => return Err(unknown_class("output format", &class)),
        };
        Ok(Self { kind, classes, separator: settings.separator(PART_FILE_SEPARATOR), codec, is_lazy })
    }

    /// Whether its files name the job's classes, which the records must then have.
    pub fn states_classes(&self) -> bool {
        matches!(self.kind, OutputKind::Sequence(_))
    }

    /// Appends a record as a text part holds it, without the line end. Gives where its key ends.
    #[inline]
    pub fn write_line(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) -> usize {
        let Classes { key: key_class, value: value_class } = self.classes;
        if key_class != Writable::Null {
            key_class.write_text(value_of(key_class, key), out);
        }
        let key_end = out.len();
        if value_class != Writable::Null {
            out.extend_from_slice(if key_class == Writable::Null { b"" } else { &self.separator });
            value_class.write_text(value_of(value_class, value), out);
        }
        key_end
    }

    pub fn part<'a>(&'a self, folder: &'a StagedFolder, index: usize) -> OutputPart<'a> {
        let mut name = format!("part-{index:05}");
        let mut pending = Vec::new();
        let packing = match (self.kind, self.codec) {
            (OutputKind::Sequence(layout), codec) => {
                let classes = [self.classes.key, self.classes.value].map(|class| class.class().as_bytes());
                let writer = Writer::start(classes, layout, codec.unwrap_or(Codec::Deflate), &mut pending);
                PartEncoding::Sequence(Box::new(writer), Vec::new())
            }
            (_, Some(codec)) => {
                name += &format!(".{}", codec.extension());
                PartEncoding::Compressed(Encoder::new(codec))
            }
            (_, None) => PartEncoding::Plain,
        };
        OutputPart { format: self, folder, name, file: None, packing, pending, is_empty: true }
    }
}

fn layout(settings: &Settings) -> Result<CompressionType> {
    match settings.get(LAYOUT).as_deref() {
        None | Some(b"RECORD") => Ok(CompressionType::Record),
        Some(b"BLOCK") => Ok(CompressionType::Block),
        Some(b"NONE") => Ok(CompressionType::Plain),
        Some(other) => {
            Err(Error::usage(format!("the job's {LAYOUT} is {}; set it to RECORD, BLOCK or NONE", quote(other))))
        }
    }
}

enum PartEncoding {
    Plain,
    Compressed(Encoder),
    /// With room for a serialised record.
    Sequence(Box<Writer>, Vec<u8>),
}

pub(super) struct OutputPart<'a> {
    format: &'a OutputFormat,
    folder: &'a StagedFolder,
    name: String,
    file: Option<File>,
    packing: PartEncoding,
    pending: Vec<u8>,
    is_empty: bool,
}

impl OutputPart<'_> {
    #[inline]
    pub fn write(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.append(key, value).map_err(|error| self.folder.write_error(&self.name, error))
    }

    pub fn finish(mut self) -> Result<()> {
        if self.format.kind == OutputKind::Null || self.format.is_lazy && self.is_empty {
            return Ok(());
        }
        self.flush(true).map_err(|error| self.folder.write_error(&self.name, error))
    }

    #[inline]
    fn append(&mut self, key: &[u8], value: &[u8]) -> io::Result<()> {
        let classes = self.format.classes;
        self.is_empty = false;
        if let PartEncoding::Sequence(writer, record) = &mut self.packing {
            record.clear();
            classes.key.encode(value_of(classes.key, key), record);
            let key_end = record.len();
            classes.value.encode(value_of(classes.value, value), record);
            writer.append(&record[..key_end], &record[key_end..], &mut self.pending)?;
        } else if self.format.kind == OutputKind::Text && [classes.key, classes.value] != [Writable::Null; 2] {
            self.format.write_line(key, value, &mut self.pending);
            self.pending.push(b'\n');
        }
        if self.pending.len() < PIECE { Ok(()) } else { self.flush(false) }
    }

    fn flush(&mut self, is_last: bool) -> io::Result<()> {
        let mut packed = Vec::new();
        let bytes = match &mut self.packing {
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

//! Hadoop's output formats: how a task's records become its part file.

use std::fs::File;
use std::io::{self, Write};

use super::fault::unknown_class;
use super::stream::{Class, Classes};
use crate::error::Result;
use crate::io::{Codec, Encoder, StagedFolder};
use crate::job::property::{LAZY_CLASS, LAZY_OUTPUT_FORMAT, OUTPUT_FORMAT, PART_FILE_SEPARATOR};
use crate::job::settings::Settings;

const COMPRESS: &str = "mapreduce.output.fileoutputformat.compress";
const CODEC: &str = "mapreduce.output.fileoutputformat.compress.codec";
const PIECE: usize = 256 << 10;

#[derive(Clone, Copy, Eq, PartialEq)]
enum Kind {
    Text,
    /// No file at all.
    Null,
}

pub(super) struct OutputFormat {
    kind: Kind,
    classes: Classes,
    separator: Vec<u8>,
    codec: Option<Codec>,
    /// Whether a task without records has no file.
    is_lazy: bool,
}

impl OutputFormat {
    pub fn new(settings: &Settings, classes: Classes) -> Result<Self> {
        let is_lazy = settings.word(OUTPUT_FORMAT).is_some_and(|class| class == LAZY_CLASS);
        let class = settings.word(if is_lazy { LAZY_OUTPUT_FORMAT } else { OUTPUT_FORMAT }).unwrap_or_default();
        let kind = match class.strip_prefix("org.apache.hadoop.mapred.") {
            Some("TextOutputFormat") => Kind::Text,
            Some("lib.NullOutputFormat") => Kind::Null,
            _ => return Err(unknown_class("output format", &class)),
        };
        let codec = match settings.word(CODEC) {
            _ if settings.flag(COMPRESS) != Some(true) => None,
            Some(class) => Some(Codec::of_class(class.as_bytes()).ok_or_else(|| unknown_class("codec", &class))?),
            None => Some(Codec::Deflate),
        };
        Ok(Self { kind, classes, separator: settings.separator(PART_FILE_SEPARATOR), codec, is_lazy })
    }

    /// A record as a text part holds it, without the line end.
    #[inline]
    pub fn write_line(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) {
        out.extend_from_slice(key);
        if self.classes.value != Class::Null {
            out.extend_from_slice(&self.separator);
            out.extend_from_slice(value);
        }
    }

    pub fn part<'a>(&'a self, folder: &'a StagedFolder, index: usize) -> Part<'a> {
        let extension = self.codec.map_or_else(String::new, |codec| format!(".{}", codec.extension()));
        let (name, encoder) = (format!("part-{index:05}{extension}"), self.codec.map(Encoder::new));
        Part { format: self, folder, name, file: None, encoder, plain: Vec::new() }
    }
}

pub(super) struct Part<'a> {
    format: &'a OutputFormat,
    folder: &'a StagedFolder,
    name: String,
    file: Option<File>,
    encoder: Option<Encoder>,
    plain: Vec<u8>,
}

impl Part<'_> {
    #[inline]
    pub fn write(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        if self.format.kind == Kind::Null {
            return Ok(());
        }
        self.format.write_line(key, value, &mut self.plain);
        self.plain.push(b'\n');
        if self.plain.len() < PIECE {
            return Ok(());
        }
        self.flush(false).map_err(|error| self.folder.write_error(&self.name, error))
    }

    pub fn finish(mut self) -> Result<()> {
        let is_empty = self.file.is_none() && self.plain.is_empty();
        if self.format.kind == Kind::Null || self.format.is_lazy && is_empty {
            return Ok(());
        }
        self.flush(true).map_err(|error| self.folder.write_error(&self.name, error))
    }

    fn flush(&mut self, is_last: bool) -> io::Result<()> {
        let mut packed = Vec::new();
        if let Some(encoder) = &mut self.encoder {
            encoder.push(&self.plain, &mut packed)?;
            is_last.then(|| encoder.finish(&mut packed)).transpose()?;
        }
        let file = self.file.take().map_or_else(|| File::create(self.folder.path().join(&self.name)), Ok)?;
        self.file.insert(file).write_all(if self.encoder.is_some() { &packed } else { &self.plain })?;
        self.plain.clear();
        Ok(())
    }
}

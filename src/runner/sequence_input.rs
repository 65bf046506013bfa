//! Hadoop's three input formats for SequenceFiles.

use std::io::{self, Read};
use std::path::Path;

use super::paths::JobFile;
use super::split::Split;
use crate::error::Result;
use crate::error::show::path_name;
use crate::format::binary::Writable;
use crate::format::binary::sequence_file::{SequenceHeader, SequenceReader, decode};
use crate::io::{Lookahead, read_error};
use crate::java::unicode;
use crate::job::settings::Framing;
use crate::task::class::{Classes, hold, write_for_command};
use crate::task::refusal::only_in_hadoop;
use crate::task::stream::Emit;
use crate::task::stream::LONGEST_LINE;

/// No split is smaller than the distance between two sync points.
pub(super) const SMALLEST_SPLIT: u64 = 100 << 10;
const PIECE: usize = 64 << 10;

/// The form in which a SequenceFile's keys and values are handed to the mapper.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Sequence {
    /// As objects of these classes, which every file must have.
    Objects(Classes),
    /// As a command gets them, so that each file may have classes of its own.
    ForCommand(Framing),
    /// As the text that their `toString` gives.
    AsText,
    /// As they are stored, whatever their class.
    AsBinary,
}

impl Sequence {
    /// [`Sequence::Objects`], with the classes of the first file.
    pub fn objects(files: &[JobFile]) -> Result<Self> {
        let Some(file @ JobFile { path, .. }) = files.first() else { return Ok(Self::Objects(Classes::TEXT)) };
        let header = open_at(Split::whole(file), 0).and_then(|mut input| SequenceHeader::read(&mut input));
        classes_of(&header.map_err(|error| read_error(&path_name(path), error))?, path).map(Self::Objects)
    }

    pub fn classes(self) -> Classes {
        match self {
            Self::Objects(classes) => classes,
            Self::ForCommand(Framing::KeyOnly) | Self::AsText => Classes::TEXT,
            Self::ForCommand(framing) => Classes::of(framing),
            Self::AsBinary => Classes { key: Writable::Bytes, value: Writable::Bytes },
        }
    }

    pub fn read(self, split: Split, emit: &mut Emit) -> Result<()> {
        let Split { path, start, len, .. } = split;
        let failed = |error| read_error(&path_name(path), error);
        let mut reader =
            open_at(split, 0).and_then(|input| SequenceReader::open(input, LONGEST_LINE)).map_err(failed)?;
        reader.narrow(start..start + len, |start| open_at(split, start)).map_err(failed)?;
        let own = if self == Self::AsBinary { self.classes() } else { classes_of(&reader.header, path)? };
        if matches!(self, Self::Objects(first) if first != own) {
            let name = path_name(path);
            return Err(only_in_hadoop(format!(
                "{name} has other classes than the first input, and no command maps it"
            )));
        }
        let mut unpacker = reader.unpacker(true);
        let mut stored = Vec::new();
        let [mut key_scratch, mut value_scratch] = [Scratch::default(), Scratch::default()];
        while let Some(offset) = reader.read(PIECE, &mut stored).map_err(failed)? {
            unpacker.for_each(&stored, offset, |key, value| {
                let key = self.convert(own.key, key, offset, &mut key_scratch)?;
                emit(key, self.convert(own.value, value, offset, &mut value_scratch)?)
            })?;
            stored.clear();
        }
        Ok(())
    }

    /// Whether `AutoInputFormat` takes a file for a SequenceFile.
    pub fn is_in(split: Split) -> Result<bool> {
        let mut start = Vec::new();
        let read = split.open(0).and_then(|file| file.take(3).read_to_end(&mut start));
        read.map(|_| start == b"SEQ").map_err(|error| read_error(&path_name(split.path), error))
    }

    #[inline(always)]
    fn convert<'a>(self, class: Writable, stored: &'a [u8], offset: u64, scratch: &'a mut Scratch) -> Result<&'a [u8]> {
        let value = || decode(class, stored, offset);
        scratch.bytes.clear();
        match self {
            Self::AsBinary => return Ok(stored),
            Self::Objects(_) => return Ok(hold(value()?, &mut scratch.number)),
            Self::ForCommand(framing) => write_for_command(framing, class, value()?, &mut scratch.bytes),
            Self::AsText => {
                class.write_text(value()?, &mut scratch.bytes);
                if let std::borrow::Cow::Owned(repaired) = unicode::reencode(&scratch.bytes) {
                    scratch.bytes = repaired;
                }
            }
        }
        Ok(&scratch.bytes)
    }
}

#[derive(Default)]
struct Scratch {
    number: [u8; 8],
    bytes: Vec<u8>,
}

fn open_at(split: Split, start: u64) -> io::Result<Lookahead<'static>> {
    Ok(Lookahead::new(Box::new(split.open(start)?)))
}

fn classes_of(header: &SequenceHeader, path: &Path) -> Result<Classes> {
    let classes = header.key().and_then(|key| Ok(Classes { key, value: header.value()? }));
    classes.map_err(|error| only_in_hadoop(error.about(path_name(path)).to_string()))
}

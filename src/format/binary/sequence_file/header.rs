//! The header of a SequenceFile: its classes, its compression and its sync marker.

use std::io::{self, BufRead};

use super::{SYNC_ESCAPE, SYNC_LEN, damaged};
use crate::error::Result;
use crate::error::cause::FileFault;
use crate::error::show::quote;
use crate::format::binary::{Writable, vint};
use crate::io::{Codec, Lookahead, carried};

const MAGIC: &[u8] = b"SEQ";
const VERSION: u8 = 6;
/// The oldest version that we read. It is the first with block compression.
const OLDEST_VERSION: u8 = 4;
const LONGEST: usize = 1 << 20;

/// Hadoop's `SequenceFile.CompressionType`: nothing is compressed, each value is, or whole blocks of records are.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum CompressionType {
    Plain,
    Record,
    Block,
}

#[derive(Clone, Debug)]
pub(crate) struct SequenceHeader {
    pub key_class: Vec<u8>,
    pub value_class: Vec<u8>,
    pub layout: CompressionType,
    pub(super) codec_class: Vec<u8>,
    pub(super) sync: [u8; SYNC_LEN],
}

impl SequenceHeader {
    pub fn read(input: &mut Lookahead) -> io::Result<Self> {
        loop {
            let held = input.buffered().len();
            let mut rest = input.buffered();
            if let Some(&version) = rest.get(MAGIC.len()) {
                if !rest.starts_with(MAGIC) {
                    return Err(FileFault::NotSequenceFile.io_error("this is not a SequenceFile"));
                } else if !(OLDEST_VERSION..=VERSION).contains(&version) {
                    let message = format!("this is a SequenceFile of version {version}");
                    return Err(FileFault::NeedsCommand("hadoop fs -text").io_error(message));
                }
            }
            if let Some(header) = Self::parse(&mut rest) {
                input.consume(held - rest.len());
                return Ok(header);
            } else if held > LONGEST || input.peek(held + 1)?.len() == held {
                return Err(carried(damaged("a bad header", 0)));
            }
        }
    }

    fn parse(bytes: &mut &[u8]) -> Option<Self> {
        let version = *bytes.split_off(..=MAGIC.len())?.last()?;
        let key_class = vint::take_bytes(bytes)?.to_vec();
        let value_class = vint::take_bytes(bytes)?.to_vec();
        let layout = match bytes.split_off(..2)? {
            [0, 0] => CompressionType::Plain,
            [1, 0] => CompressionType::Record,
            [1, 1] => CompressionType::Block,
            _ => return None,
        };
        let names_codec = layout != CompressionType::Plain && version >= 5;
        let codec_class = if names_codec { vint::take_bytes(bytes)? } else { Codec::Deflate.class().as_bytes() };
        if version >= 6 {
            let metadata = u32::from_be_bytes(bytes.split_off(..4)?.try_into().ok()?);
            (0..2 * u64::from(metadata)).try_for_each(|_| vint::take_bytes(bytes).map(drop))?;
        }
        let sync = [&SYNC_ESCAPE, bytes.split_off(..SYNC_LEN - SYNC_ESCAPE.len())?].concat().try_into().ok()?;
        Some(Self { key_class, value_class, layout, codec_class: codec_class.to_vec(), sync })
    }

    pub(super) fn write(&self, out: &mut Vec<u8>) {
        out.extend(MAGIC.iter().chain(&[VERSION]));
        vint::write_bytes(&self.key_class, out);
        vint::write_bytes(&self.value_class, out);
        out.extend([self.layout != CompressionType::Plain, self.layout == CompressionType::Block].map(u8::from));
        if self.layout != CompressionType::Plain {
            vint::write_bytes(&self.codec_class, out);
        }
        let metadata = 0u32;
        out.extend(metadata.to_be_bytes().iter().chain(&self.sync[SYNC_ESCAPE.len()..]));
    }

    pub fn key(&self) -> Result<Writable> {
        Writable::of_class(&self.key_class).ok_or_else(|| unknown("keys are of", &self.key_class))
    }

    pub fn value(&self) -> Result<Writable> {
        Writable::of_class(&self.value_class).ok_or_else(|| unknown("values are of", &self.value_class))
    }

    pub(super) fn codec(&self) -> Result<Codec> {
        Codec::of_class(&self.codec_class).ok_or_else(|| unknown("codec is", &self.codec_class))
    }
}

fn unknown(subject: &str, class: &[u8]) -> crate::Error {
    FileFault::UnknownClass.error(format!("the SequenceFile's {subject} the unknown class {}", quote(class)))
}

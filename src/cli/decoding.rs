//! From a file's bytes to its contents, by its name, its first bytes and the options.

use std::io;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::console::Console;
use crate::io::detect::{Contents, Detector};
use crate::io::{Codec, Monitor, Reader, Unreadable};

/// Reads the name of a codec.
pub(super) fn codec() -> impl TypedValueParser<Value = Codec> {
    let value = |codec: Codec| {
        let aliases: &[_] = match codec {
            Codec::Gzip => &["gzip"],
            Codec::Bzip2 => &["bzip2"],
            Codec::Zstd => &["zstd"],
            Codec::Deflate => &["zlib"],
            Codec::Snappy | Codec::Lz4 => &[],
        };
        PossibleValue::new(codec.extension()).aliases(aliases)
    };
    PossibleValuesParser::new(Codec::ALL.map(value))
        .try_map(move |name| Codec::ALL.into_iter().find(|&codec| value(codec).matches(&name, true)).ok_or("no codec"))
}

#[derive(Clone, Copy, Default)]
pub(super) struct Decoding {
    pub codec: Option<Codec>,
}

impl Decoding {
    pub fn open<'a>(self, path: &Path, name: &str, stored: Reader<'a>, console: &Console) -> io::Result<Reader<'a>> {
        let cancelled = &AtomicBool::new(false);
        let detector = Detector { path, codec: self.codec, limit: 64 << 20, is_framed: false, cancelled };
        let (contents, input) = detector.open(stored)?;
        match contents {
            Contents::Text => {}
            Contents::Doubtful => {
                console.warn(Unreadable::Binary.error(format!("{name} looks binary, but is read as lines of text")));
            }
            Contents::SequenceFile => {
                return Err(Unreadable::NeedsCommand("hadoop fs -text").io_error("this is a SequenceFile"));
            }
            Contents::Parquet => return Err(Unreadable::ParquetStream.io_error("this is a Parquet file")),
        }
        Ok(Box::new(input))
    }
}

//! Hadoop's compression codecs.

mod blocks;
mod decode;
mod encode;
mod zlib;

use std::path::Path;

pub(crate) use encode::Encoder;
pub(crate) use zlib::ShortZlib;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Codec {
    Gzip,
    Bzip2,
    Zstd,
    /// Hadoop's default, which is zlib.
    Deflate,
    Snappy,
    Lz4,
}

impl Codec {
    pub const ALL: [Self; 6] = [Self::Gzip, Self::Bzip2, Self::Zstd, Self::Deflate, Self::Snappy, Self::Lz4];

    /// The file extension, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Gzip => "gz",
            Self::Bzip2 => "bz2",
            Self::Zstd => "zst",
            Self::Deflate => "deflate",
            Self::Snappy => "snappy",
            Self::Lz4 => "lz4",
        }
    }

    /// What people call the format.
    pub fn title(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Bzip2 => "bzip2",
            Self::Zstd => "zstd",
            Self::Deflate => "zlib",
            Self::Snappy => "Hadoop Snappy",
            Self::Lz4 => "Hadoop LZ4",
        }
    }

    /// The codec that Hadoop picks for a file, which goes by the extension, in any case.
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|codec| has_extension(path, codec.extension()))
    }

    pub fn class(self) -> &'static str {
        match self {
            Self::Gzip => "org.apache.hadoop.io.compress.GzipCodec",
            Self::Bzip2 => "org.apache.hadoop.io.compress.BZip2Codec",
            Self::Zstd => "org.apache.hadoop.io.compress.ZStandardCodec",
            Self::Deflate => "org.apache.hadoop.io.compress.DefaultCodec",
            Self::Snappy => "org.apache.hadoop.io.compress.SnappyCodec",
            Self::Lz4 => "org.apache.hadoop.io.compress.Lz4Codec",
        }
    }

    pub fn of_class(class: &[u8]) -> Option<Self> {
        if class == b"org.apache.hadoop.io.compress.DeflateCodec" {
            return Some(Self::Deflate);
        }
        Self::ALL.into_iter().find(|codec| codec.class().as_bytes() == class)
    }

    /// Whether a stream of this codec can start with these bytes, however few they are.
    pub(super) fn can_start(self, start: &[u8]) -> bool {
        let agrees = |magic: &[u8]| start.iter().zip(magic).all(|(byte, wanted)| byte == wanted);
        match self {
            Self::Gzip => agrees(b"\x1f\x8b"),
            Self::Bzip2 => agrees(b"BZh"),
            // The second magic is that of a skippable frame, with which pzstd starts a file.
            Self::Zstd => agrees(b"\x28\xb5\x2f\xfd") || matches!(start, [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..]),
            Self::Deflate => start.first_chunk().is_none_or(|&header| {
                let header = u16::from_be_bytes(header);
                header & 0x8f00 == 0x0800 && header.is_multiple_of(31)
            }),
            // These have no magic. They start with a length, whose first byte is below any printable character.
            Self::Snappy | Self::Lz4 => start.first().is_none_or(|&high| high < b' ') && !start.starts_with(LZ4_FRAME),
        }
    }
}

/// What the `lz4` command writes, which is not what Hadoop does.
pub(super) const LZ4_FRAME: &[u8] = b"\x04\x22\x4d\x18";

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    let end = name.len().checked_sub(extension.len() + 1).map(|start| name[start..].split_at(1));
    end.is_some_and(|(dot, own)| dot == b"." && own.eq_ignore_ascii_case(extension.as_bytes()))
}

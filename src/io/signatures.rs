//! The magic numbers of binary formats.

use std::io;
use std::path::Path;

use bstr::ByteSlice;

use super::codec::{LZ4_FRAME, has_extension};
use crate::error::cause::FileFault;

/// If this many first bytes look like text, the file is taken for text.
pub(super) const START: usize = 4 << 10;
/// Enough for a whole block of any codec.
pub(super) const SAMPLE: usize = 1 << 20;

/// The magic, a version, and the names of two Java classes.
pub(super) fn is_sequence_file(start: &[u8]) -> bool {
    fn after_class(bytes: &[u8]) -> Option<&[u8]> {
        let (len, rest) = match bytes {
            [len @ 1..0x80, rest @ ..] | [0x8f, len, rest @ ..] => (usize::from(*len), rest),
            _ => return None,
        };
        // A cut-off header counts too, so that the file is reported as damaged.
        let (name, rest) = rest.split_at(len.min(rest.len()));
        (!name.is_empty()
            && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"._$".contains(byte) || *byte > 0x7f))
        .then_some(rest)
    }
    let [b'S', b'E', b'Q', 1..=6, classes @ ..] = start else { return false };
    after_class(classes).is_some_and(|rest| rest.len() < 2 && !rest.ends_with(b"\n") || after_class(rest).is_some())
}

/// A Parquet file ends with its magic too, and `PARE` marks an encrypted footer. If the sample does not reach the
/// end, it is enough that a page header follows the first magic.
pub(crate) fn is_parquet(sample: &[u8]) -> bool {
    let has_both_ends = [b"PAR1", b"PARE"].iter().any(|magic| sample.starts_with(*magic) && sample.ends_with(*magic));
    let has_page = matches!(sample, [b'P', b'A', b'R', b'1', 0x15, ..=6, 0x15, ..]);
    has_both_ends && sample.contains(&0) || has_page
}

pub(super) fn has_magic(start: &[u8]) -> bool {
    SIGNATURES
        .iter()
        .map(|signature| signature.magic)
        .chain([&b"SEQ"[..], b"PAR"])
        .any(|magic| start.starts_with(magic))
}

pub(super) fn check_name(path: &Path) -> io::Result<()> {
    let found = BY_EXTENSION.iter().find(|(extension, ..)| has_extension(path, extension));
    found.map_or(Ok(()), |&(_, title, cause)| Err(refusal(title, cause)))
}

pub(super) fn check_contents(sample: &[u8]) -> io::Result<()> {
    let found = SIGNATURES.iter().find(|format| sample.strip_prefix(format.magic).is_some_and(format.confirm));
    found.map_or(Ok(()), |format| Err(refusal(format.title, format.cause)))
}

fn refusal(title: &str, cause: FileFault) -> io::Error {
    cause.io_error(format!("this is {title}, not lines of text"))
}

pub(super) const LZOP_MAGIC: &[u8] = b"\x89LZO\0\r\n\x1a\n";
const LZO: FileFault = FileFault::NeedsCommand("lzop -dc");

const BY_EXTENSION: [(&str, &str, FileFault); 4] = [
    ("orc", "an ORC file", FileFault::Orc),
    ("avro", "an Avro file", FileFault::Avro),
    ("lzo", "an LZO file", LZO),
    ("lzo_deflate", "an LZO file", FileFault::NeedsCommand("hadoop fs -text")),
];

/// A format that we refuse.
struct Signature {
    title: &'static str,
    magic: &'static [u8],
    /// Checks the bytes after the magic.
    confirm: fn(&[u8]) -> bool,
    cause: FileFault,
}

const SIGNATURES: [Signature; 10] = [
    Signature {
        title: "an ORC file",
        magic: b"ORC",
        // The file ends with its magic and a length. If the sample does not reach the end, NUL bytes are enough.
        confirm: |rest| match rest {
            [.., 3, b'O', b'R', b'C', 12..=0xff] => true,
            _ => rest.len() >= SAMPLE - 3 && rest[..START].contains(&0),
        },
        cause: FileFault::Orc,
    },
    Signature {
        title: "an Avro file",
        magic: b"Obj\x01",
        confirm: |rest| rest.contains_str(b"\x16avro.schema"),
        cause: FileFault::Avro,
    },
    Signature {
        title: "a ZIP archive or a workbook",
        magic: b"PK\x03\x04",
        confirm: |rest| matches!(rest, [_, 0 | 3, _, _, _, 0, ..] if rest.len() >= 26),
        cause: FileFault::NeedsCommand("unzip -p"),
    },
    Signature {
        title: "an xz file",
        magic: b"\xfd7zXZ\0",
        confirm: |rest| rest.len() >= 6 && rest[2..6] == crc32fast::hash(&rest[..2]).to_le_bytes(),
        cause: FileFault::NeedsCommand("xz -dc"),
    },
    Signature {
        title: "an LZ4 frame, which is not Hadoop's LZ4",
        magic: LZ4_FRAME,
        confirm: |rest| matches!(rest, [0x40..0x80, 0x40 | 0x50 | 0x60 | 0x70, ..]) && rest.contains(&0),
        cause: FileFault::NeedsCommand("lz4 -dc"),
    },
    Signature {
        title: "Snappy's own framing, which is not Hadoop's",
        magic: b"\xff\x06\0\0sNaPpY",
        confirm: |rest| matches!(rest, [] | [0 | 1, ..]),
        cause: FileFault::NeedsCommand("snzip -dc"),
    },
    Signature {
        title: "snappy-java's framing, which is not Hadoop's",
        magic: b"\x82SNAPPY\0",
        confirm: |rest| rest.starts_with(b"\0\0\0"),
        cause: FileFault::NeedsCommand("snzip -dc"),
    },
    Signature { title: "an LZO file", magic: LZOP_MAGIC, confirm: |rest| rest.contains(&0), cause: LZO },
    Signature {
        title: "UTF-32",
        magic: b"\xff\xfe\0\0",
        confirm: |rest| rest.chunks(4).take(START).all(|unit| matches!(unit, [_, _, ..=0x10, 0])),
        cause: FileFault::NeedsCommand("iconv -f UTF-32 -t UTF-8"),
    },
    Signature {
        title: "UTF-32",
        magic: b"\0\0\xfe\xff",
        confirm: |rest| rest.chunks(4).take(START).all(|unit| matches!(unit, [0, ..=0x10, _, _])),
        cause: FileFault::NeedsCommand("iconv -f UTF-32 -t UTF-8"),
    },
];

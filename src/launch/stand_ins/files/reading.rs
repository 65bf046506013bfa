//! The file commands that print what files hold.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use cap_std::fs::OpenOptions;

use super::{IS_FOLDER, Operand, Shell};
use crate::error::{Error, Result};
use crate::format::binary::sequence_file::{SequenceReader, decode};
use crate::io::{Codec, Lookahead};

/// What `-head` and `-tail` show.
const GLIMPSE: u64 = 1 << 10;
/// The most memory that a length in a file may claim.
const LONGEST_CLAIM: usize = 1 << 30;
pub(super) const BLOCK_SIZE: u64 = 128 << 20;
const BYTES_PER_CRC: u64 = 512;

pub(super) fn open(item: &Operand) -> Result<File> {
    if item.found()?.is_dir() {
        return Err(item.fault(IS_FOLDER));
    }
    item.place.open(OpenOptions::new().read(true)).map_err(|error| item.failure(error))
}

fn pass_on(shell: &mut Shell, item: &Operand, mut reader: impl Read) -> Result<()> {
    io::copy(&mut reader, &mut shell.out).map(drop).map_err(|error| item.failure(error))
}

pub(super) fn cat(shell: &mut Shell) -> Result<()> {
    shell.each(|shell, item| pass_on(shell, item, open(item)?))
}

/// Hadoop takes no pattern here, or in `-tail`.
pub(super) fn head(shell: &mut Shell) -> Result<()> {
    let item = Operand::new(shell.file_system.place(&shell.operands[0])?)?;
    pass_on(shell, &item, open(&item)?.take(GLIMPSE))
}

pub(super) fn tail(shell: &mut Shell) -> Result<()> {
    let item = Operand::new(shell.file_system.place(&shell.operands[0])?)?;
    let mut file = open(&item)?;
    file.seek(SeekFrom::Start(item.len().saturating_sub(GLIMPSE))).map_err(|error| item.failure(error))?;
    pass_on(shell, &item, file)
}

/// The first bytes tell gzip and a SequenceFile, and the name tells any other codec.
pub(super) fn text(shell: &mut Shell) -> Result<()> {
    shell.each(|shell, item| {
        let failed = |error| item.failure(error);
        let mut input = Lookahead::new(Box::new(open(item)?));
        let codec = match input.peek(4).map_err(failed)? {
            [] | [_] => None,
            [0x1f, 0x8b, ..] => Some(Codec::Gzip),
            [b'S', b'E', b'Q', ..=6, ..] => return print_records(shell, item, input),
            [b'O', b'b', b'j', 1, ..] => return Err(item.fault("An Avro file needs real Hadoop")),
            _ => Codec::of_path(item.place.name().as_ref()),
        };
        match codec {
            Some(codec) => pass_on(shell, item, codec.reader(input, LONGEST_CLAIM).map_err(failed)?),
            None => pass_on(shell, item, input),
        }
    })
}

fn print_records(shell: &mut Shell, item: &Operand, input: Lookahead) -> Result<()> {
    let failed = |error| item.failure(error);
    let explained = |error: Error| item.fault(&error.to_string());
    let mut reader = SequenceReader::open(input, LONGEST_CLAIM).map_err(failed)?;
    let classes = [reader.header.key().map_err(explained)?, reader.header.value().map_err(explained)?];
    let mut unpacker = reader.unpacker(true);
    let mut stored = Vec::new();
    let mut lines = Vec::new();
    while let Some(offset) = reader.read(64 << 10, &mut stored).map_err(failed)? {
        let unpacked = unpacker.for_each(&stored, offset, |key, value| {
            for (class, bytes, end) in [(classes[0], key, b'\t'), (classes[1], value, b'\n')] {
                class.write_text(decode(class, bytes, offset)?, &mut lines);
                lines.push(end);
            }
            Ok(())
        });
        unpacked.map_err(explained)?;
        shell.out.write_all(&lines).map_err(Error::output)?;
        stored.clear();
        lines.clear();
    }
    Ok(())
}

/// Only HDFS keeps checksums.
pub(super) fn checksum(shell: &mut Shell) -> Result<()> {
    shell.each(|shell, item| {
        let file = open(item)?;
        let sum = match item.place.is_in_root() {
            true => hdfs_checksum(file, item.len()).map_err(|error| item.failure(error))?,
            false => "NONE\t".to_owned(),
        };
        shell.print(&format!("{}\t{sum}", item.place.shown))
    })
}

/// The MD5 of each block's MD5, which is that of its CRCs.
fn hdfs_checksum(file: File, len: u64) -> io::Result<String> {
    let mut file = io::BufReader::new(file);
    let mut piece = Vec::new();
    let mut digests = Vec::new();
    for _ in 0..len.div_ceil(BLOCK_SIZE) {
        let mut block = file.by_ref().take(BLOCK_SIZE);
        let mut digest = md5::Context::new();
        while block.by_ref().take(BYTES_PER_CRC).read_to_end(&mut piece)? > 0 {
            digest.consume(crc32c::crc32c(&piece).to_be_bytes());
            piece.clear();
        }
        digests.extend(digest.finalize().0);
    }
    // Hadoop digests all of its buffer, which starts at 32 bytes and doubles.
    digests.resize(digests.len().next_power_of_two().max(32), 0);
    let (bytes_per_crc, crc) = if len == 0 { (0, "CRC32") } else { (BYTES_PER_CRC, "CRC32C") };
    let crcs_per_block = if len > BLOCK_SIZE { BLOCK_SIZE / BYTES_PER_CRC } else { 0 };
    let name = format!("MD5-of-{crcs_per_block}MD5-of-{bytes_per_crc}{crc}");
    Ok(format!("{name}\t{bytes_per_crc:08x}{crcs_per_block:016x}{:x}", md5::compute(digests)))
}

//! The file commands that print what files hold.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use cap_std::fs::OpenOptions;

use super::shell::{IS_FOLDER, Operand, Shell, io_error, path_error};
use crate::error::{Error, Result};
use crate::format::binary::sequence_file::{SequenceReader, decode};
use crate::io::{Codec, Lookahead};
use crate::runner::paths::Entry;

/// How many bytes `-head` and `-tail` print.
const HEAD_BYTES: u64 = 1 << 10;
/// The most memory that a length field in a compressed file or a SequenceFile may ask for.
const MAX_ALLOCATION: usize = 1 << 30;
/// The default size of a block in HDFS.
pub(super) const BLOCK_SIZE: u64 = 128 << 20;
const BYTES_PER_CRC: u64 = 512;

/// Opens a file for reading, and refuses a folder.
pub(super) fn open(entry: &Entry) -> Result<File> {
    if entry.is_folder() {
        return Err(path_error(&entry.place.shown, IS_FOLDER));
    }
    entry.place.open(OpenOptions::new().read(true)).map_err(|error| io_error(&entry.place, error))
}

fn print_all(shell: &mut Shell, operand: &Operand, mut reader: impl Read) -> Result<()> {
    io::copy(&mut reader, &mut shell.out).map(drop).map_err(|error| operand.io_error(error))
}

pub(super) fn cat(shell: &mut Shell) -> Result<()> {
    shell.for_each_operand(|shell, operand| print_all(shell, operand, open(operand.existing()?)?))
}

/// Hadoop expands no glob for `-head` or `-tail`.
pub(super) fn head(shell: &mut Shell) -> Result<()> {
    let operand = Operand::new(shell.file_system.place(&shell.operands[0])?)?;
    print_all(shell, &operand, open(operand.existing()?)?.take(HEAD_BYTES))
}

pub(super) fn tail(shell: &mut Shell) -> Result<()> {
    let operand = Operand::new(shell.file_system.place(&shell.operands[0])?)?;
    let mut file = open(operand.existing()?)?;
    file.seek(SeekFrom::Start(operand.existing()?.metadata.len().saturating_sub(HEAD_BYTES)))
        .map_err(|error| operand.io_error(error))?;
    print_all(shell, &operand, file)
}

/// `-text`. As in Hadoop, gzip and SequenceFiles are known by their first bytes, and other codecs by the extension.
pub(super) fn text(shell: &mut Shell) -> Result<()> {
    shell.for_each_operand(|shell, operand| {
        let failed = |error| operand.io_error(error);
        let mut input = Lookahead::new(Box::new(open(operand.existing()?)?));
        let codec = match input.peek(4).map_err(failed)? {
            [] | [_] => None,
            [0x1f, 0x8b, ..] => Some(Codec::Gzip),
            [b'S', b'E', b'Q', ..=6, ..] => return print_records(shell, operand, input),
            [b'O', b'b', b'j', 1, ..] => return Err(operand.error("An Avro file needs real Hadoop")),
            _ => Codec::of_path(operand.place.name().as_ref()),
        };
        match codec {
            Some(codec) => print_all(shell, operand, codec.reader(input, MAX_ALLOCATION).map_err(failed)?),
            None => print_all(shell, operand, input),
        }
    })
}

fn print_records(shell: &mut Shell, operand: &Operand, input: Lookahead) -> Result<()> {
    let failed = |error| operand.io_error(error);
    let explained = |error: Error| operand.error(&error.to_string());
    let mut reader = SequenceReader::open(input, MAX_ALLOCATION).map_err(failed)?;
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

/// `-checksum`. Hadoop prints NONE for a file on a local disk.
pub(super) fn checksum(shell: &mut Shell) -> Result<()> {
    shell.for_each_operand(|shell, operand| {
        let file = open(operand.existing()?)?;
        let sum = match operand.place.is_in_root() {
            true => hdfs_checksum(file, operand.existing()?.metadata.len()).map_err(|error| operand.io_error(error))?,
            false => "NONE\t".to_owned(),
        };
        shell.print(&format!("{}\t{sum}", operand.place.shown))
    })
}

/// HDFS's checksum of a file: the MD5 of the blocks' digests. A block's digest is the MD5 of the CRC-32C of each 512 bytes.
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
    let bytes_per_crc = if len == 0 { 0 } else { BYTES_PER_CRC };
    let crc = if len == 0 { "CRC32" } else { "CRC32C" };
    let crcs_per_block = if len > BLOCK_SIZE { BLOCK_SIZE / BYTES_PER_CRC } else { 0 };
    let name = format!("MD5-of-{crcs_per_block}MD5-of-{bytes_per_crc}{crc}");
    Ok(format!("{name}\t{bytes_per_crc:08x}{crcs_per_block:016x}{:x}", md5::compute(digests)))
}

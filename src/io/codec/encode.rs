//! Compression.

use std::io::{self, Write};

use adler2::Adler32;
use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder};

use super::{Codec, blocks};

const ZLIB_HEADER: [u8; 2] = [0x78, 0x9c];
const LAST_DEFLATE_BLOCK: [u8; 2] = [0x03, 0x00];

/// Compresses a file piece by piece. Each piece stands alone, so that a file costs no memory between
/// pieces and a hundred thousand can be under way. Pieces of 100 KiB lose little by that.
#[derive(Clone, Copy)]
pub(crate) struct Encoder {
    codec: Codec,
    is_started: bool,
    /// Many readers of zlib stop after one stream, so there the pieces are blocks of a single one.
    zlib_checksum: Adler32,
    /// Hadoop 2 reads only the first stream of a bzip2 file, so these pieces are blocks of one stream too.
    bzip2: Bzip2Stream,
}

impl Encoder {
    pub fn new(codec: Codec) -> Self {
        Self { codec, is_started: false, zlib_checksum: Adler32::new(), bzip2: Bzip2Stream::default() }
    }

    /// Appends the next piece to `out`.
    pub fn push(&mut self, plain: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        if plain.is_empty() { Ok(()) } else { self.encode(plain, out) }
    }

    /// Appends the file's trailer. Even an empty file needs one.
    pub fn finish(mut self, out: &mut Vec<u8>) -> io::Result<()> {
        if !self.is_started {
            self.encode(&[], out)?;
        }
        match self.codec {
            Codec::Deflate => {
                out.extend(LAST_DEFLATE_BLOCK.into_iter().chain(self.zlib_checksum.checksum().to_be_bytes()))
            }
            Codec::Bzip2 => self.bzip2.finish(out),
            _ => {}
        }
        Ok(())
    }

    fn encode(&mut self, plain: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        let is_first = !std::mem::replace(&mut self.is_started, true);
        match self.codec {
            Codec::Gzip => {
                let mut member = GzEncoder::new(out, Compression::default());
                member.write_all(plain).and_then(|()| member.try_finish())
            }
            Codec::Bzip2 => {
                out.extend(Bzip2Stream::HEADER.iter().filter(|_| is_first));
                plain.chunks(Bzip2Stream::SURE_BLOCK).try_for_each(|block| self.bzip2.push(block, out))
            }
            Codec::Zstd => {
                let mut frame = zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?;
                frame.include_checksum(true)?;
                out.write_all(&frame.compress(plain)?)
            }
            Codec::Deflate => {
                out.extend(ZLIB_HEADER.iter().filter(|_| is_first));
                self.zlib_checksum.write_slice(plain);
                let mut blocks = DeflateEncoder::new(Vec::new(), Compression::default());
                blocks.write_all(plain)?;
                out.write_all(&blocks.flush_finish()?)
            }
            Codec::Snappy | Codec::Lz4 if plain.is_empty() => out.write_all(&[0; 4]),
            Codec::Snappy | Codec::Lz4 => blocks::encode(self.codec, plain, out),
        }
    }
}

/// Joins bzip2 blocks that were compressed separately. It works in bits, since blocks do not end at byte boundaries.
#[derive(Clone, Copy, Default)]
struct Bzip2Stream {
    /// The low `pending_len` bits, fewer than eight, have not been written yet.
    pending: u8,
    pending_len: u32,
    checksum: u32,
}

impl Bzip2Stream {
    const HEADER: [u8; 4] = *b"BZh9";
    /// The 48 bits that end a stream, before its checksum of 32.
    const END: u128 = 0x1772_4538_5090;
    /// A block holds 900,000 bytes, but bzip2's run-length encoding may first turn four bytes into five.
    const SURE_BLOCK: usize = 700_000;

    /// Compresses `plain` as a stream of one block, and copies that block into our stream.
    fn push(&mut self, plain: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::best());
        let stream = encoder.write_all(plain).and_then(|()| encoder.finish())?;
        let unexpected = || io::Error::other("bzip2 wrote a stream of an unknown form");
        let (body, &tail) = stream[Self::HEADER.len()..].split_last_chunk().ok_or_else(unexpected)?;
        let tail = u128::from_be_bytes(tail);
        let padding =
            (0..8).find(|padding| (tail >> (padding + 32)) % (1 << 48) == Self::END).ok_or_else(unexpected)?;
        body.iter().for_each(|&byte| self.write(byte.into(), 8, out));
        self.write(tail >> (padding + 80), 48 - padding, out);
        self.checksum = self.checksum.rotate_left(1) ^ (tail >> padding) as u32;
        Ok(())
    }

    fn finish(mut self, out: &mut Vec<u8>) {
        self.write(Self::END << 32 | u128::from(self.checksum), 80, out);
        self.write(0, 7, out);
    }

    #[inline]
    fn write(&mut self, bits: u128, len: u32, out: &mut Vec<u8>) {
        let bits = u128::from(self.pending) << len | bits;
        let mut len = self.pending_len + len;
        while len >= 8 {
            len -= 8;
            out.push((bits >> len) as u8);
        }
        self.pending = bits as u8;
        self.pending_len = len;
    }
}

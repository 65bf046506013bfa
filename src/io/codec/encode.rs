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
}

impl Encoder {
    pub fn new(codec: Codec) -> Self {
        Self { codec, is_started: false, zlib_checksum: Adler32::new() }
    }

    /// Appends the next piece to `out`.
    pub fn push(&mut self, plain: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        if plain.is_empty() { Ok(()) } else { self.encode(plain, out) }
    }

    /// Appends what ends the file, which even an empty one needs.
    pub fn finish(mut self, out: &mut Vec<u8>) -> io::Result<()> {
        if !self.is_started {
            self.encode(&[], out)?;
        }
        if self.codec == Codec::Deflate {
            out.extend_from_slice(&LAST_DEFLATE_BLOCK);
            out.extend_from_slice(&self.zlib_checksum.checksum().to_be_bytes());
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
                let mut member = bzip2::write::BzEncoder::new(out, bzip2::Compression::best());
                member.write_all(plain).and_then(|()| member.try_finish())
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

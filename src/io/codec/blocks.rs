//! Hadoop's framing of Snappy and LZ4, which has no magic and no checksum.
//!
//! A block is its plain length, and then chunks until that much is decoded. A chunk is its own length
//! and one raw Snappy or LZ4 block. Lengths are big-endian 32-bit numbers.

use std::io::{self, BufRead, Read};

use super::Codec;
use crate::error::cause::FileFault;
use crate::error::show::size;
use crate::io::Lookahead;

const LENGTH: usize = 4;
/// Hadoop decodes a chunk into a buffer of 256 KiB.
const WRITTEN_CHUNK: usize = 128 << 10;
/// The limit on a chunk is never lower, so that a low limit on lines does not refuse the chunks that Hadoop writes.
const LOWEST_LIMIT: usize = 1 << 20;
/// The highest compression ratio that either format can reach.
const HIGHEST_RATIO: usize = 255;

pub(super) fn encode(codec: Codec, plain: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
    for plain in plain.chunks(WRITTEN_CHUNK) {
        let start = out.len();
        let room = snap::raw::max_compress_len(plain.len());
        out.resize(start + 2 * LENGTH + room, 0);
        let (lengths, chunk) = out[start..].split_at_mut(2 * LENGTH);
        let len = match codec {
            Codec::Snappy => snap::raw::Encoder::new().compress(plain, chunk)?,
            _ => lz4_flex::block::compress_into(plain, chunk).map_err(io::Error::other)?,
        };
        lengths.copy_from_slice([plain.len(), len].map(|len| (len as u32).to_be_bytes()).as_flattened());
        out.truncate(start + 2 * LENGTH + len);
    }
    Ok(())
}

/// Hadoop's reader stops silently at an empty block or a cut-off chunk. This reader skips an empty block, which is
/// what an empty part leaves in a joined file. It reports a cut-off chunk as damage.
pub(super) struct BlockReader<'a> {
    codec: Codec,
    input: Lookahead<'a>,
    limit: usize,
    /// The plain bytes of this block that are still to be decoded.
    left_in_block: usize,
    plain: Vec<u8>,
    unread: std::ops::Range<usize>,
}

impl<'a> BlockReader<'a> {
    pub fn new(codec: Codec, input: Lookahead<'a>, limit: usize) -> Self {
        Self { codec, input, limit: limit.max(LOWEST_LIMIT), left_in_block: 0, plain: Vec::new(), unread: 0..0 }
    }

    /// Reads the next block length or the next chunk. False at the end of the input.
    fn advance(&mut self) -> io::Result<bool> {
        let offset = self.input.offset();
        let damaged = |cause: &str| io::Error::other(format!("{cause} at byte {offset}"));
        let too_long = || {
            let limit = size(self.limit);
            FileFault::TooLong.io_error(format!("the compressed chunk at byte {offset} is longer than {limit}"))
        };
        let len = match self.input.peek(LENGTH)? {
            [] if self.left_in_block == 0 => return Ok(false),
            bytes => u32::from_be_bytes(*bytes.first_chunk().ok_or_else(|| damaged("no length"))?) as usize,
        };
        if self.left_in_block == 0 {
            self.left_in_block = len;
            self.input.consume(LENGTH);
            return Ok(true);
        }
        if len > self.left_in_block.saturating_add(self.left_in_block / 5 + 64) {
            return Err(damaged("a chunk that is longer than its block"));
        } else if len > self.limit {
            return Err(too_long());
        }
        let chunk = self.input.peek(LENGTH + len)?.get(LENGTH..LENGTH + len).ok_or_else(|| damaged("half a chunk"))?;
        let most = self.left_in_block.min(len.saturating_mul(HIGHEST_RATIO));
        let most = if self.codec == Codec::Snappy { most.min(snap::raw::decompress_len(chunk)?) } else { most };
        let room = most.min(self.limit);
        if self.plain.len() < room {
            self.plain = vec![0; room];
        }
        let decoded = match self.codec {
            Codec::Snappy => snap::raw::Decoder::new().decompress(chunk, &mut self.plain[..room]).ok(),
            _ => lz4_flex::block::decompress_into(chunk, &mut self.plain[..room]).ok(),
        };
        self.unread = match decoded {
            Some(count @ 1..) => 0..count,
            None if room < most => return Err(too_long()),
            _ => return Err(damaged("a bad chunk")),
        };
        self.left_in_block -= self.unread.len();
        self.input.consume(LENGTH + len);
        Ok(true)
    }
}

impl Read for BlockReader<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() && self.advance()? {}
        (&self.plain[self.unread.clone()]).read(out).inspect(|count| self.unread.start += count)
    }
}

//! Decompresses the records and blocks of a SequenceFile, and splits them into keys and values.

use std::io::Read;
use std::sync::Arc;

use super::{CompressionType, SYNC_ESCAPE, SYNC_LEN, SequenceHeader, damaged, too_long};
use crate::error::Result;
use crate::error::cause::FileFault;
use crate::format::binary::vint;
use crate::io::{Codec, Lookahead, ShortZlib};

pub(crate) struct SequenceUnpacker {
    header: Arc<SequenceHeader>,
    /// None if we do not know the file's codec. That is an error only once something must be decompressed.
    codec: Option<Codec>,
    zlib: ShortZlib,
    wants_values: bool,
    pub(super) limit: usize,
    /// A block's four decompressed streams: key lengths, keys, value lengths and values.
    plain: [Vec<u8>; 4],
}

impl SequenceUnpacker {
    pub(super) fn new(header: Arc<SequenceHeader>, wants_values: bool, limit: usize) -> Self {
        let codec = header.codec().ok();
        Self { header, codec, zlib: ShortZlib::default(), wants_values, limit, plain: Default::default() }
    }

    /// Calls `each` with every serialized key and value in `stored`, which the reader returned for `offset`.
    #[inline(always)]
    pub fn for_each(
        &mut self,
        stored: &[u8],
        offset: u64,
        mut each: impl FnMut(&[u8], &[u8]) -> Result<()>,
    ) -> Result<()> {
        if self.header.layout == CompressionType::Block {
            let count = self.unpack_block(stored, offset)?;
            let [mut key_lens, mut keys, mut value_lens, mut values] = self.plain.each_ref().map(Vec::as_slice);
            for _ in 0..count {
                let key = vint::take_len(&mut key_lens).and_then(|len| keys.split_off(..len));
                let value_len = if self.wants_values { vint::take_len(&mut value_lens) } else { Some(0) };
                let pair = key.zip(value_len.and_then(|len| values.split_off(..len)));
                let (key, value) = pair.ok_or_else(|| damaged("a block with too few records", offset))?;
                each(key, value)?;
            }
            let is_used_up = [key_lens, keys, value_lens, values].iter().all(|rest| rest.is_empty());
            return if is_used_up { Ok(()) } else { Err(damaged("a block with too many records", offset)) };
        }
        let mut rest = stored;
        while let Some(([len, key_len], after)) = rest.as_chunks().0.first_chunk().zip(rest.get(8..)) {
            if *len == SYNC_ESCAPE {
                rest = &rest[SYNC_LEN..];
                continue;
            }
            let offset = offset + (stored.len() - rest.len()) as u64;
            let (record, after) = after.split_at(u32::from_be_bytes(*len) as usize);
            let pair = record.split_at_checked(u32::from_be_bytes(*key_len) as usize);
            let (key, mut value) = pair.ok_or_else(|| damaged("a key that is longer than its record", offset))?;
            if !self.wants_values {
                value = &[];
            } else if self.header.layout == CompressionType::Record {
                self.decompress(value, 0, offset)?;
                value = &self.plain[0];
            }
            each(key, value)?;
            rest = after;
        }
        Ok(())
    }

    /// Decompresses a block into `plain`, and returns its number of records.
    fn unpack_block(&mut self, block: &[u8], offset: u64) -> Result<usize> {
        let mut rest = &block[SYNC_LEN..];
        let bad_block = || damaged("a bad block", offset);
        let count = vint::take_len(&mut rest).ok_or_else(bad_block)?;
        for buffer in 0..if self.wants_values { 4 } else { 2 } {
            self.decompress(vint::take_bytes(&mut rest).ok_or_else(bad_block)?, buffer, offset)?;
        }
        Ok(count)
    }

    fn decompress(&mut self, stream: &[u8], buffer: usize, offset: u64) -> Result<()> {
        let plain = &mut self.plain[buffer];
        let limit = self.limit;
        plain.clear();
        let codec = self.codec.map_or_else(|| self.header.codec(), Ok)?;
        if (self.header.layout, codec) == (CompressionType::Record, Codec::Deflate)
            && let Some(short) = self.zlib.decode(stream)
        {
            plain.extend_from_slice(short);
            return Ok(());
        }
        let reader = codec.reader(Lookahead::from(stream.to_vec()), limit);
        match reader.and_then(|reader| reader.take(limit as u64 + 1).read_to_end(plain)) {
            Ok(len) if len <= limit => Ok(()),
            Ok(_) => Err(too_long(offset, limit)),
            Err(error) => match error.downcast::<crate::Error>() {
                Ok(error) if error.is_due_to(FileFault::TooLong) => Err(too_long(offset, limit)),
                _ => Err(damaged("bad compressed data", offset)),
            },
        }
    }
}

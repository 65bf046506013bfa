//! Writes a SequenceFile, with sync points and blocks where Hadoop puts them.

use std::hash::{BuildHasher, RandomState};
use std::io;

use super::{BLOCK_SIZE, CompressionType, SYNC_ESCAPE, SYNC_LEN, SequenceHeader};
use crate::format::binary::vint;
use crate::io::{Codec, Encoder, ShortZlib};

const SYNC_INTERVAL: usize = 100 << 10;

/// Appends a SequenceFile's bytes to a buffer. The caller may write that buffer out and clear it between calls.
pub(crate) struct Writer {
    sync: [u8; SYNC_LEN],
    layout: CompressionType,
    codec: Codec,
    since_sync: usize,
    /// The number of records in the unfinished block. `block` holds their key lengths, keys, value lengths and values.
    records: usize,
    block: [Vec<u8>; 4],
    compressed: Vec<u8>,
    zlib: ShortZlib,
}

impl Writer {
    /// Appends the header to `out`. `classes` are the Java classes of the keys and of the values. `codec` is ignored if
    /// `layout` is plain.
    pub fn start(classes: [&[u8]; 2], layout: CompressionType, codec: Codec, out: &mut Vec<u8>) -> Self {
        // The sync marker must not occur inside a value, even if that value is itself a SequenceFile of ours. So it is
        // random.
        let random = RandomState::new();
        let sync = std::array::from_fn(|at| SYNC_ESCAPE.get(at).copied().unwrap_or(random.hash_one(at) as u8));
        let [key_class, value_class] = classes.map(<[u8]>::to_vec);
        let start = out.len();
        SequenceHeader { key_class, value_class, layout, codec_class: codec.class().into(), sync }.write(out);
        let since_sync = out.len() - start;
        let (block, compressed, zlib) = Default::default();
        Self { sync, layout, codec, since_sync, records: 0, block, compressed, zlib }
    }

    /// Adds a record, whose key and value are already serialized.
    pub fn append(&mut self, key: &[u8], value: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        let value = match self.layout {
            CompressionType::Plain => value,
            CompressionType::Record => {
                match (self.codec == Codec::Deflate).then(|| self.zlib.encode(value)).flatten() {
                    Some(short) => short,
                    None => compress(self.codec, value, &mut self.compressed)?,
                }
            }
            CompressionType::Block => {
                let [key_lens, keys, value_lens, values] = &mut self.block;
                vint::write_len(key.len(), key_lens);
                keys.extend_from_slice(key);
                vint::write_len(value.len(), value_lens);
                values.extend_from_slice(value);
                self.records += 1;
                // Empty records never fill a block by their size, so their number is limited too.
                let is_full = keys.len() + values.len() >= BLOCK_SIZE || self.records >= BLOCK_SIZE;
                return if is_full { self.finish(out) } else { Ok(()) };
            }
        };
        if self.since_sync >= SYNC_INTERVAL {
            out.extend_from_slice(&self.sync);
            self.since_sync = 0;
        }
        let lens = [key.len() + value.len(), key.len()].map(|len| (len as u32).to_be_bytes());
        for bytes in [lens.as_flattened(), key, value] {
            out.extend_from_slice(bytes);
            self.since_sync += bytes.len();
        }
        Ok(())
    }

    /// Appends the unfinished block to `out`, if there is one. Call this after the last record.
    pub fn finish(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        if self.records > 0 {
            out.extend_from_slice(&self.sync);
            vint::write_len(std::mem::take(&mut self.records), out);
            for buffer in &mut self.block {
                vint::write_bytes(compress(self.codec, buffer, &mut self.compressed)?, out);
                buffer.clear();
            }
        }
        Ok(())
    }
}

fn compress<'a>(codec: Codec, plain: &[u8], compressed: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
    compressed.clear();
    let mut encoder = Encoder::new(codec);
    encoder.push(plain, compressed)?;
    encoder.finish(compressed)?;
    Ok(compressed)
}

//! Blocks: many sorted records of one partition, which cross Hadoop as one of its `rawbytes` records.
//!
//! ```text
//! key     the map's origin, the block's number in that map, a token
//! value   VERSION, a CRC-32 of the key and all that follows, the partition, the length of each section,
//!         and then each section as a zstd frame
//!
//! sections   lengths   for each key: the bytes that it shares with the one before, the rest, its values
//!            keys      that rest
//!            values    each behind its length
//! ```
//!
//! Hadoop sorts blocks by their keys, and so delivers them in the order of the input. Its default partitioner
//! hashes the whole key, and the token is chosen to make that hash the partition. A job therefore needs no
//! `-partitioner` flag, which would hide one that the cluster's configuration sets.

use zstd::bulk::{Compressor, Decompressor};

use crate::error::{Error, Result};
use crate::java::{TEXT_SEED, hash31};
use crate::task::prefixed::{take_field, take_len, write_len};
use crate::task::stream::{Emit, LONGEST_LINE};

const VERSION: u8 = 1;
const HEADER_LEN: usize = 1 + 5 * 4;
/// A block ends once its sections hold this much.
const BLOCK_SIZE: usize = 1 << 20;
/// Higher levels take much longer and save little.
const ZSTD_LEVEL: i32 = 1;
/// A token has this many digits of base 31, which is enough to reach every partition.
const TOKEN_LEN: usize = 5;
/// The number of bytes that follow the origin in a key.
const KEY_TAIL: usize = 8 + TOKEN_LEN;
/// A key's values are handed over about this many bytes at a time, which keeps the pages of a shuffle small.
const VALUES_AT_ONCE: usize = 1 << 10;

/// Makes the blocks of one map.
pub(crate) struct Packer<'a> {
    /// Bytes that order this map among the others.
    origin: &'a [u8],
    partitions: u32,
    emit: &'a mut Emit<'a>,
    compressor: Compressor<'static>,
    /// How many blocks it has emitted.
    pub blocks: u64,
    partition: u32,
    sections: [Vec<u8>; 3],
    last_key: Vec<u8>,
    frame: Vec<u8>,
}

impl<'a> Packer<'a> {
    pub fn new(origin: &'a [u8], partitions: u32, emit: &'a mut Emit<'a>) -> Result<Self> {
        let compressor = Compressor::new(ZSTD_LEVEL).map_err(|error| Error::io("compress a block", error))?;
        let (sections, last_key, frame) = Default::default();
        Ok(Self { origin, partitions, emit, compressor, blocks: 0, partition: 0, sections, last_key, frame })
    }

    /// Adds some values of a key, each behind its length.
    #[inline]
    pub fn push(&mut self, partition: u32, key: &[u8], values: &[u8]) -> Result<()> {
        if partition != self.partition || self.sections.iter().map(Vec::len).sum::<usize>() >= BLOCK_SIZE {
            self.flush()?;
            self.partition = partition;
        }
        let [lengths, keys, all_values] = &mut self.sections;
        let shared = shared_len(&self.last_key, key);
        [shared, key.len() - shared, values.len()].into_iter().for_each(|len| write_len(len, lengths));
        keys.extend_from_slice(&key[shared..]);
        all_values.extend_from_slice(values);
        key.clone_into(&mut self.last_key);
        Ok(())
    }

    /// Emits the current block, unless it is empty.
    pub fn flush(&mut self) -> Result<()> {
        if self.sections[0].is_empty() {
            return Ok(());
        }
        let mut key = [self.origin, &self.blocks.to_be_bytes()].concat();
        key.extend(token(&key, self.partition, self.partitions));
        let mut value = vec![VERSION, 0, 0, 0, 0];
        value.extend(self.partition.to_be_bytes());
        value.extend(self.sections.iter().flat_map(|section| (section.len() as u32).to_be_bytes()));
        for section in &mut self.sections {
            self.frame.clear();
            self.frame.reserve(zstd::zstd_safe::compress_bound(section.len()));
            let compressed = self.compressor.compress_to_buffer(section, &mut self.frame);
            compressed.map_err(|error| Error::io("compress a block", error))?;
            value.extend_from_slice(&self.frame);
            section.clear();
        }
        let checksum = checksum(&key, &value[5..]);
        value[1..5].copy_from_slice(&checksum);
        self.last_key.clear();
        self.blocks += 1;
        (self.emit)(&key, &value)
    }
}

/// The length of the prefix that two keys share.
#[inline(always)]
fn shared_len(left: &[u8], right: &[u8]) -> usize {
    let mut shared = 0;
    for (&left, &right) in left.as_chunks().0.iter().zip(right.as_chunks().0) {
        match u64::from_le_bytes(left) ^ u64::from_le_bytes(right) {
            0 => shared += 8,
            differences => return shared + differences.trailing_zeros() as usize / 8,
        }
    }
    shared + left[shared..].iter().zip(&right[shared..]).take_while(|(left, right)| left == right).count()
}

/// The bytes that, after `start`, make `HashPartitioner` choose the partition.
fn token(start: &[u8], partition: u32, partitions: u32) -> [u8; TOKEN_LEN] {
    const WRAP: u32 = 1 << 31;
    let base = hash31(hash31(TEXT_SEED, start), &[0; TOKEN_LEN]) as u32 % WRAP;
    let mut step = (partition + partitions - base % partitions) % partitions;
    if base + step >= WRAP {
        step = WRAP - base + partition;
    }
    std::array::from_fn(|digit| (step / 31u32.pow((TOKEN_LEN - 1 - digit) as u32) % 31) as u8)
}

fn checksum(key: &[u8], rest: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(key);
    hasher.update(rest);
    hasher.finalize().to_be_bytes()
}

/// Opens the blocks of one partition, in the order in which Hadoop delivers them.
pub(crate) struct Unpacker {
    partition: u32,
    decompressor: Decompressor<'static>,
    last_block: Vec<u8>,
    plain: Vec<u8>,
}

impl Unpacker {
    pub fn new(partition: u32) -> Self {
        Self { partition, decompressor: Decompressor::default(), last_block: Vec::new(), plain: Vec::new() }
    }

    /// Whether a block is from another map than the one before.
    pub fn starts_a_map(&self, key: &[u8]) -> bool {
        let origin_len = key.len().saturating_sub(KEY_TAIL);
        key.len() != self.last_block.len() || key[..origin_len] != self.last_block[..origin_len]
    }

    /// Hands over each key with some of its values, each behind its length.
    pub fn unpack(&mut self, key: &[u8], value: &[u8], take: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        let (header, frames) = value.split_first_chunk::<HEADER_LEN>().ok_or_else(|| damaged("it is cut short"))?;
        let (numbers, _) = header[5..].as_chunks::<4>();
        let [partition, lengths, keys, values] = std::array::from_fn(|at| u32::from_be_bytes(numbers[at]) as usize);
        let total = lengths + keys + values;
        if header[0] != VERSION {
            return Err(damaged(&format!("it is of version {}, and this partcomb reads {VERSION}", header[0])));
        } else if header[1..5] != checksum(key, &value[5..]) || total > 2 * LONGEST_LINE {
            return Err(damaged("its checksum is wrong"));
        } else if partition != self.partition as usize {
            return Err(damaged(&format!("it is for partition {partition}, but has reached {}", self.partition)));
        } else if *key <= *self.last_block {
            return Err(damaged("it came twice or out of order"));
        }
        key.clone_into(&mut self.last_block);
        self.plain.clear();
        self.plain.shrink_to(2 * BLOCK_SIZE);
        self.plain.reserve(total);
        if self.decompressor.decompress_to_buffer(frames, &mut self.plain).ok() != Some(total) {
            return Err(damaged("it does not decompress"));
        }
        let (lengths, rest) = self.plain.split_at(lengths);
        let (keys, values) = rest.split_at(keys);
        walk(lengths, keys, values, take).unwrap_or_else(|| Err(damaged("its lengths do not add up")))
    }
}

/// Hands over the records of a block's three sections. None if the sections do not fit each other.
fn walk(
    mut lengths: &[u8],
    mut keys: &[u8],
    mut all_values: &[u8],
    mut take: impl FnMut(&[u8], &[u8]) -> Result<()>,
) -> Option<Result<()>> {
    let mut key = Vec::new();
    while !lengths.is_empty() {
        let shared = take_len(&mut lengths).filter(|&shared| shared <= key.len())?;
        key.truncate(shared);
        key.extend_from_slice(keys.split_off(..take_len(&mut lengths)?)?);
        let mut values = all_values.split_off(..take_len(&mut lengths)?)?;
        while !values.is_empty() {
            let mut rest = values;
            while !rest.is_empty() && values.len() - rest.len() < VALUES_AT_ONCE {
                take_field(&mut rest)?;
            }
            if let Err(error) = take(&key, values.split_off(..values.len() - rest.len())?) {
                return Some(Err(error));
            }
        }
    }
    (keys.is_empty() && all_values.is_empty()).then_some(Ok(()))
}

fn damaged(how: &str) -> Error {
    Error::data(format!("a block of the shuffle is damaged: {how}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::partition::{Partitioner, Scheme};

    #[test]
    fn a_token_brings_any_key_to_any_partition() {
        let mut rng = fastrand::Rng::with_seed(22);
        for round in 0..40_000 {
            let partitions = [1, 2, 31, 961, 2000, 100_000, 14_000_000][round % 7];
            let partition = rng.u32(..partitions);
            let mut key = rng.u64(..).to_be_bytes().to_vec();
            key.extend(token(&key, partition, partitions));
            assert_eq!(Partitioner::new(Scheme::Text, partitions).unwrap().partition(&key).unwrap(), partition);
        }
    }

    fn block() -> (Vec<u8>, Vec<u8>) {
        let mut blocks = Vec::new();
        let mut keep = |key: &[u8], value: &[u8]| {
            blocks.push((key.to_vec(), value.to_vec()));
            Ok(())
        };
        let mut packer = Packer::new(b"map", 3, &mut keep).unwrap();
        packer.push(2, b"apple", b"\x011\x00").and_then(|()| packer.push(2, b"apply", b"\x0222")).unwrap();
        packer.flush().unwrap();
        blocks.pop().unwrap()
    }

    #[test]
    fn a_change_to_any_byte_is_noticed() {
        let (key, value) = block();
        let mut found = Vec::new();
        Unpacker::new(2)
            .unpack(&key, &value, |key, values| {
                found.push([key, values].concat());
                Ok(())
            })
            .unwrap();
        assert_eq!(found, [&b"apple\x011\x00"[..], b"apply\x0222"]);

        let whole = [&key[..], &value].concat();
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 4;
            let (key, value) = changed.split_at(key.len());
            assert!(Unpacker::new(2).unpack(key, value, |_, _| Ok(())).is_err(), "byte {at}");
        }
        assert!((0..value.len()).all(|len| Unpacker::new(2).unpack(&key, &value[..len], |_, _| Ok(())).is_err()));
    }

    #[test]
    fn no_sections_make_the_walk_panic() {
        let mut rng = fastrand::Rng::with_seed(25);
        let mut walked = 0;
        for _ in 0..200_000 {
            let mut section =
                || (0..rng.usize(..7)).map(|_| rng.choice([0, 0, 1, 1, 2, 3, 255]).unwrap()).collect::<Vec<u8>>();
            let lengths = section();
            let keys = section();
            let values = section();
            walked += usize::from(walk(&lengths, &keys, &values, |_, _| Ok(())).is_some() && !values.is_empty());
        }
        assert!(walked > 0);
    }

    #[test]
    fn a_block_must_reach_its_own_reducer_once() {
        let (key, value) = block();
        assert!(Unpacker::new(1).unpack(&key, &value, |_, _| Ok(())).is_err());
        let mut unpacker = Unpacker::new(2);
        unpacker.unpack(&key, &value, |_, _| Ok(())).unwrap();
        assert!(unpacker.unpack(&key, &value, |_, _| Ok(())).is_err());
    }
}

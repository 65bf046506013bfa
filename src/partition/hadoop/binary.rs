//! `BinaryPartitioner`: the Text hash of the bytes between two offsets.

use std::borrow::Cow;
use std::ops::Range;

use crate::error::Result;
use crate::error::cause::Thrown;
use crate::java::{TEXT_SEED, hash31};
use crate::partition::family::{Family, HashBuffers, hash_each};
use crate::partition::reason::java_throws;
use crate::simd::Isa;
use crate::simd::slices::Slices;

pub(in crate::partition) struct Binary {
    pub left_offset: i32,
    pub right_offset: i32,
}

impl Binary {
    /// The bytes to hash. As in Hadoop, an offset is taken modulo the key's length with Java's `%`, and is never
    /// clamped.
    fn range(&self, key: &[u8]) -> Result<Range<usize>> {
        let len = key.len() as i32;
        if len == 0 {
            return Err(java_throws(key, Thrown::EmptyKey));
        }
        let left = self.left_offset.wrapping_add(len) % len;
        let right = self.right_offset.wrapping_add(len) % len;
        if right < left {
            Ok(0..0)
        } else if left < 0 {
            Err(java_throws(key, Thrown::KeyTooShort))
        } else {
            Ok(left as usize..right as usize + 1)
        }
    }
}

impl Family for Binary {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(hash31(TEXT_SEED, &key[self.range(key)?]) as u32)
    }

    fn hash_all(&self, isa: Isa, keys: Slices, scratch: &mut HashBuffers, hashes: &mut Vec<u32>) -> Result<()> {
        let left = self.left_offset;
        let right = self.right_offset;
        let spans = &mut scratch.spans;
        spans.set(keys);
        let mut all_inside = true;
        // The fast path assumes that both offsets lie within the key, which needs no division. If any does not, the
        // batch is done again below.
        for (start, end) in spans.starts.iter_mut().zip(&mut spans.ends) {
            let len = (*end - *start) as i32;
            let position = |offset: i32| (if offset < 0 { offset + len } else { offset }) as u32;
            let first = position(left);
            let last = position(right);
            all_inside &= first.max(last) < len as u32;
            (*start, *end) = (start.wrapping_add(first), start.wrapping_add(last.wrapping_add(1).max(first)));
        }
        if !all_inside {
            spans.clear();
            for key in keys.iter() {
                let Ok(range) = self.range(key.bytes()) else { return hash_each(self, keys, hashes) };
                spans.push(key.start + range.start, key.start + range.end);
            }
        }
        isa.hash31(TEXT_SEED, spans.of(keys.data), hashes);
        Ok(())
    }

    fn hashes_a_part(&self) -> bool {
        true
    }

    fn hashed_bytes<'a>(&self, key: &'a [u8]) -> Cow<'a, [u8]> {
        Cow::Borrowed(self.range(key).map_or(key, |range| &key[range]))
    }
}

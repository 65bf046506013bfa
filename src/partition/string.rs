//! `String.hashCode`.

use std::borrow::Cow;

use super::{Family, Fold, Scratch};
use crate::error::Result;
use crate::hash::unicode;
use crate::simd::{Isa, Needle};
use crate::slices::Slices;

pub(super) struct JavaString(pub Fold);

impl Family for JavaString {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(unicode::string_hash(key) as u32)
    }

    fn fold(&self) -> Fold {
        self.0
    }

    /// An ASCII key's units are its bytes, so only the other keys are decoded.
    fn hash_all(&self, isa: Isa, keys: Slices, scratch: &mut Scratch, hashes: &mut Vec<u32>) -> Result<()> {
        isa.hash31(0, keys, hashes);
        isa.find(keys, Needle::NonAscii, &mut scratch.spans.ends);
        for ((key, &ascii_end), hash) in keys.iter().zip(&scratch.spans.ends).zip(hashes) {
            if ascii_end as usize != key.end {
                *hash = unicode::string_hash(key.bytes()) as u32;
            }
        }
        Ok(())
    }

    fn hashed_bytes<'a>(&self, key: &'a [u8]) -> Cow<'a, [u8]> {
        unicode::reencode(key)
    }
}

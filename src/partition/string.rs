//! `String.hashCode`.

use std::borrow::Cow;

use super::{Family, Fold, Scratch};
use crate::error::Result;
use crate::java::unicode;
use crate::simd::Isa;
use crate::simd::slices::Slices;

pub(super) struct JavaString(pub Fold);

impl Family for JavaString {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(unicode::string_hash(key) as u32)
    }

    fn fold(&self) -> Fold {
        self.0
    }

    fn hash_all(&self, isa: Isa, keys: Slices, scratch: &mut Scratch, hashes: &mut Vec<u32>) -> Result<()> {
        isa.string_hash(keys, &mut scratch.rows, hashes);
        Ok(())
    }

    fn hashed_bytes<'a>(&self, key: &'a [u8]) -> Cow<'a, [u8]> {
        unicode::reencode(key)
    }
}

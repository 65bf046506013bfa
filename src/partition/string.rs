//! `String.hashCode`.

use std::borrow::Cow;

use super::{Family, Fold, Scratch};
use crate::error::Result;
use crate::hash::unicode;
use crate::simd::{Isa, Needle};
use crate::slices::{Slices, select};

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
        if !keys.extent().is_ascii() {
            let Scratch { spans, rows, .. } = scratch;
            isa.find(keys, Needle::NonAscii, &mut spans.ends);
            select(rows, spans.ends.iter().zip(keys.ends).map(|(ascii_end, end)| ascii_end != end));
            // The portable twin also takes invalid UTF-8.
            (if unicode::all_utf8(keys) { isa } else { Isa::Portable }).string_hash(keys, rows, hashes);
        }
        Ok(())
    }

    fn hashed_bytes<'a>(&self, key: &'a [u8]) -> Cow<'a, [u8]> {
        unicode::reencode(key)
    }
}

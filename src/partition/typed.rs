//! What a partitioner provides if its keys have types, several columns or nulls.

use crate::error::Result;
use crate::record::{ColumnType, TypedValue};
use crate::simd::Isa;

/// What a key of several columns is to an engine.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Columns {
    /// It has no such thing, so text columns are joined into one string.
    Joined,
    /// It hashes up to this many, one after another.
    UpTo(usize),
}

/// Where an engine puts a key that is null.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum NullKey {
    /// Where `add` says.
    Hashed,
    Anywhere,
    /// In a bucket of its own, which has no number.
    Apart,
}

/// Hashes a key of `width` columns: `start`, then `add` for each, then `finish`.
pub(super) trait TypedHash: Sync {
    fn has(&self, kind: ColumnType) -> bool;

    /// Whether it hashes this type as a file gives it. If not, it may still hash the value's text.
    fn has_native(&self, kind: ColumnType) -> bool {
        self.has(kind)
    }

    fn columns(&self) -> Columns;

    fn null_key(&self) -> NullKey {
        NullKey::Hashed
    }

    fn start(&self, _width: usize) -> u32 {
        0
    }

    /// It sees only types that it has. Inline it, so that the loops below lose its `match`.
    fn add(&self, hash: u32, value: TypedValue, width: usize) -> Result<u32>;

    fn finish(&self, hash: u32, _width: usize) -> u32 {
        hash
    }

    /// `add` for a column of ints or bigints, the commonest keys, in a loop that vectorizes.
    fn add_integers(&self, isa: Isa, kind: ColumnType, numbers: &[i64], width: usize, hashes: &mut [u32]) {
        let rows = hashes.iter_mut().zip(numbers);
        isa.vectorize(
            #[inline(always)]
            || match kind {
                ColumnType::Int => {
                    rows.for_each(|(hash, &n)| *hash = self.add(*hash, TypedValue::Int(n as i32), width).unwrap_or(0));
                }
                _ => rows.for_each(|(hash, &n)| *hash = self.add(*hash, TypedValue::BigInt(n), width).unwrap_or(0)),
            },
        );
    }

    fn finish_all(&self, width: usize, hashes: &mut [u32]) {
        hashes.iter_mut().for_each(|hash| *hash = self.finish(*hash, width));
    }
}

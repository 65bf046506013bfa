//! Columns that have types, and what a partitioner provides if its keys have types, several columns or nulls.

use crate::error::Result;
use crate::number::read_integers;
use crate::record::{Cells, ColumnType, TypedValue};
use crate::simd::Isa;

/// What a key of several columns is to an engine.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum CompositeKey {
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

    fn columns(&self) -> CompositeKey;

    /// Refuses a number of columns that it could hash only if it knew more.
    fn check_width(&self, _width: usize) -> Result<()> {
        Ok(())
    }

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

/// A column, and the type as which it is read.
#[derive(Clone, Copy)]
pub(crate) struct TypedCells<'a> {
    pub cells: Cells<'a>,
    pub kind: ColumnType,
}

impl<'a> TypedCells<'a> {
    #[inline(always)]
    pub fn value(self, row: usize) -> Result<TypedValue<'a>> {
        let cell = self.cells.slices.get(row).bytes();
        let value = match self.cells.native {
            _ if self.cells.is_null(row) => Some(TypedValue::Null),
            Some(_) => self.kind.decode(cell),
            None => self.kind.parse(cell),
        };
        value.ok_or_else(|| self.kind.refuse(cell).at_record(row))
    }

    /// Sets `numbers`, if the column has nothing but plain ints or bigints.
    pub(super) fn read_integers(self, numbers: &mut Vec<i64>) -> bool {
        let Self { cells, kind } = self;
        if !matches!(kind, ColumnType::Int | ColumnType::BigInt) || !cells.nulls.is_empty() {
            return false;
        }
        if cells.native.is_some() {
            numbers.clear();
            numbers.extend(cells.slices.iter().map(|cell| i64::from_le_bytes(*cell.head())));
        } else if !read_integers(cells.slices, numbers) {
            return false;
        }
        kind == ColumnType::BigInt
            || numbers.iter().fold(true, |fit, &number| fit & (number == i64::from(number as i32)))
    }

    pub fn write(self, row: usize, out: &mut Vec<u8>) {
        match self.value(row) {
            Ok(value) => value.write(out),
            Err(_) => out.extend_from_slice(self.cells.slices.get(row).bytes()),
        }
    }
}

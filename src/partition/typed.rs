//! Hashing keys that have types, several columns or nulls.

use crate::error::Result;
use crate::number::read_integers;
use crate::record::{Cells, ColumnType, TypedValue};
use crate::simd::Isa;

/// How an engine treats a key of several columns.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum CompositeKey {
    /// The engine has no composite keys, so text columns are joined into one string.
    Joined,
    /// The engine hashes up to this many columns, one after another.
    UpTo(usize),
}

/// Where an engine puts a key that is null.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum NullKey {
    /// The null is hashed by `TypedHash::add`, like any other value.
    Hashed,
    Anywhere,
    /// The null is in a bucket of its own, which has no number.
    Apart,
}

/// An engine's hash for typed keys. To hash a key of `width` columns, call `start`, then `add` for each column, then
/// `finish`.
pub(super) trait TypedHash: Sync {
    /// Whether the engine has this type, so that a user may ask for it.
    fn has(&self, kind: ColumnType) -> bool;

    /// Whether a value that a file stores with this type is hashed as that type. If not, its printed text is hashed.
    fn has_native(&self, kind: ColumnType) -> bool {
        self.has(kind)
    }

    fn columns(&self) -> CompositeKey;

    /// Refuses a number of columns that needs an option which was not given, such as Spark's version of Scala.
    fn check_width(&self, _width: usize) -> Result<()> {
        Ok(())
    }

    fn null_key(&self) -> NullKey {
        NullKey::Hashed
    }

    fn start(&self, _width: usize) -> u32 {
        0
    }

    /// Mixes one column's value into `hash`. The value is null, or of a type that the engine has.
    ///
    /// Mark implementations `#[inline(always)]`, so that `add_integers` compiles without their `match` on the type.
    fn add(&self, hash: u32, value: TypedValue, width: usize) -> Result<u32>;

    fn finish(&self, hash: u32, _width: usize) -> u32 {
        hash
    }

    /// Calls `add` for a whole column of ints or bigints, in a loop that vectorizes. These are the commonest typed
    /// keys.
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

/// One column of a batch, and the type to read its cells as.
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

    /// The fast path for a column of ints or bigints: fills `numbers` and returns true. Returns false if the column has
    /// another type, a null, or a cell that needs the full parser.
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

    /// Appends a cell's value as canonical text. A cell that is not of its type is appended as it is.
    pub fn write(self, row: usize, out: &mut Vec<u8>) {
        match self.value(row) {
            Ok(value) => value.write(out),
            Err(_) => out.extend_from_slice(self.cells.slices.get(row).bytes()),
        }
    }
}

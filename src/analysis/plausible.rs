//! Guesses which types a column may have had before it was printed as text.

use bstr::ByteSlice;

use crate::record::ColumnType;

/// Spark hashes a decimal of up to this many digits as a long, and a wider one as bytes.
const COMPACT_DIGITS: u8 = 18;

/// The types other than text that could have produced all of these cells, the commonest first.
pub(super) fn plausible_types<'a>(cells: impl Iterator<Item = &'a [u8]> + Clone) -> Vec<ColumnType> {
    use ColumnType::{BigInt, Boolean, Date, Decimal, Double, Float, Int, SmallInt, Timestamp, TinyInt, Uuid};

    let fits = |kind: &ColumnType| cells.clone().all(|cell| kind.parse(cell).is_some());
    let places = |cell: &[u8]| cell.find_byte(b'.').map_or(0, |point| cell.len() - point - 1);
    let Some(scale) = cells.clone().map(places).max() else { return Vec::new() };
    let scale = scale.min(ColumnType::MOST_DIGITS.into()) as u8;
    let [compact, wide] =
        [COMPACT_DIGITS.max(scale), ColumnType::MOST_DIGITS].map(|precision| Decimal { precision, scale });
    // Whole numbers are not taken for doubles, nor dates for timestamps. An engine prints a double with a point or an
    // exponent, and a timestamp with its time.
    let kinds: &[_] = if fits(&BigInt) {
        &[Int, BigInt, SmallInt, TinyInt, wide]
    } else if fits(&Date) {
        &[Date]
    } else {
        &[Double, Float, compact, wide, Boolean, Timestamp, Uuid]
    };
    kinds.iter().copied().filter(fits).collect()
}

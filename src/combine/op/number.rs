//! What the numeric operations share.

use super::mark;
use crate::combine::operation::{Growth, Invalid};
use crate::error::{Error, Result};
use crate::number::{Short, Sum};
use crate::simd::slices::Piece;

/// Only a very large or very precise number takes heap. For its length, one as short as `1e99` takes the most.
pub(super) const LONG_NUMBER: Growth = Growth { per_cell: 0, per_byte: 72 };

#[inline(always)]
pub(super) fn parse(cell: Piece) -> Result<Short, Invalid> {
    Short::parse(cell).map_err(|error| if mark::is_marked(cell) { Invalid::Mark } else { Invalid::Number(error) })
}

/// `value` was parsed from `cell`.
#[inline]
pub(super) fn add(sum: &mut Sum, value: Short, cell: Piece) {
    match value.parts() {
        Some((units, scale)) => sum.add_units(units.into(), scale),
        None => sum.add(value.digits(cell.bytes(), &mut itoa::Buffer::new())),
    }
}

/// Refuses to print a partial that would not be taken for a number again.
#[inline]
pub(super) fn check_can_be_read_back(sum: &Sum) -> Result<()> {
    if !sum.has_outliers() || sum.total().digits().can_be_read_back() {
        return Ok(());
    }
    Err(Error::data("the sum has more digits than a number may have; scale the values down"))
}

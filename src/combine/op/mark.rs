//! Marked partials: `~partcomb1~OP~FIELD[~FIELD...]`. Users store them, so the format is fixed.

use crate::combine::operation::Invalid;
use crate::simd::slices::Piece;

/// How a partial of any version starts.
pub(crate) const MARK: &[u8] = b"~partcomb";
const VERSION: &[u8] = b"1~";
pub(super) const SEPARATOR: u8 = b'~';

/// Starts a partial. `name` is that of the operation.
pub(in crate::combine) fn write(name: &str, out: &mut Vec<u8>) {
    for part in [MARK, VERSION, name.as_bytes(), &[SEPARATOR]] {
        out.extend_from_slice(part);
    }
}

#[inline(always)]
pub(in crate::combine) fn is_marked(cell: Piece) -> bool {
    cell.head::<{ MARK.len() }>() == MARK && cell.len() >= MARK.len()
}

/// The fields of a marked cell.
pub(super) fn fields<'a>(name: &str, cell: Piece<'a>) -> Result<&'a [u8], Invalid> {
    let parts = [MARK, VERSION, name.as_bytes(), &[SEPARATOR]];
    parts.into_iter().try_fold(cell.bytes(), |rest, part| rest.strip_prefix(part)).ok_or(Invalid::Mark)
}

pub(super) fn parse_count(digits: &[u8]) -> Result<u64, Invalid> {
    let count = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
    count.filter(|&count| count > 0).ok_or(Invalid::Mark)
}

//! Rows whose key is all of the line, but for a partial count at its end.

use bstr::ByteSlice;

use super::positions::RowSpans;
use crate::combine::op::MARK;
use crate::record::Batch;
use crate::simd::slices::Piece;

/// `mark` stands between a line and its count.
pub(super) fn cut(batch: Batch, mark: &[u8], rows: &mut RowSpans) {
    let keys = batch.keys();
    rows.clear(1);
    if memchr::memchr(MARK[0], batch.lines.extent()).is_none() || !batch.lines.extent().contains_str(MARK) {
        rows.keys.set(keys);
        rows.cells[0].starts.extend_from_slice(keys.ends);
        return rows.cells[0].ends.extend_from_slice(keys.ends);
    }
    let separator_len = mark.rfind(MARK).unwrap_or(0);
    for line in keys.iter() {
        let (key_end, cell_start) = match partial_count(line, mark) {
            // A count of zero only keeps a first line from being taken for a byte-order mark.
            Some((_, 0)) => continue,
            Some((key_end, _)) => (key_end, key_end + separator_len),
            None => (line.end, line.end),
        };
        rows.keys.push(line.start, key_end);
        rows.cells[0].push(cell_start, line.end);
    }
}

/// Where the key ends, and the count.
fn partial_count(line: Piece, mark: &[u8]) -> Option<(usize, u64)> {
    let digits = line.bytes().iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let (rest, count) = line.bytes().split_at(line.len() - digits);
    Some((line.start + rest.strip_suffix(mark)?.len(), count.to_str().ok()?.parse().ok()?))
}

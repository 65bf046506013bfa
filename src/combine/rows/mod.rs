//! Rows: a key, and one cell for each column of the result.

mod cutter;
mod diagnosis;
mod positions;
mod skipped;
mod whole_lines;

pub(super) use cutter::RowCutter;
pub(super) use positions::RowSpans;
pub(crate) use skipped::SkippedRows;

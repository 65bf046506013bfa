//! Rows: a key, and one cell for each column of the result.

mod cutter;
mod diagnosis;
mod positions;
mod tally;
mod whole_lines;

pub(super) use cutter::RowCutter;
pub(super) use positions::Rows;
pub(crate) use tally::Tally;

//! `count`. Its partial is marked, or it would be counted as one record.

use super::{BLOCK, Invalid, Operation, Stage, mark};
use crate::error::Result;
use crate::number::write_integer;
use crate::simd::slices::Piece;

pub(super) struct Count;

impl Operation for Count {
    type Value = u64;
    type State = u128;

    #[inline(always)]
    fn parse(&self, _: Piece, cell: Piece) -> Result<u64, Invalid> {
        if mark::is_marked(cell) { mark::parse_count(mark::fields("count", cell)?) } else { Ok(1) }
    }

    #[inline(always)]
    fn add(&self, count: &mut u128, value: u64, _: Piece) {
        *count += u128::from(value);
    }

    #[inline(always)]
    fn add_block(&self, count: &mut u128, values: &[u64; BLOCK]) -> bool {
        *count += values.iter().map(|&value| u128::from(value)).sum::<u128>();
        true
    }

    fn write(&self, count: &u128, stage: Stage, out: &mut Vec<u8>) -> Result<()> {
        if stage != Stage::Final {
            mark::write("count", out);
        }
        write_integer(*count, out);
        Ok(())
    }
}

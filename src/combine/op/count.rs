//! `count`. Its partial is marked, or it would be counted as one record.

use super::mark;
use crate::combine::operation::{BLOCK, Form, Invalid, Operation, Out};
use crate::error::Result;
use crate::number::{varint, write_integer};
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

    fn merge(&self, count: &mut u128, later: u128) {
        *count += later;
    }

    fn finish(&self, count: &mut u128, out: &mut Out) -> Result<()> {
        if out.form == Form::Partial {
            mark::write("count", out.text);
        }
        write_integer(*count, out.text);
        Ok(())
    }

    fn pack(&self, count: &u128, out: &mut Vec<u8>) {
        varint::write(*count, out);
    }

    fn unpack(&self, bytes: &mut &[u8]) -> u128 {
        varint::read(bytes)
    }
}

//! `first`, `last` and `concat`.

use super::{Growth, Invalid, Operation, Stage, allocation};
use crate::error::Result;
use crate::simd::slices::Piece;

/// A text, if any cell was added: an empty cell counts too.
type Text = Option<Vec<u8>>;

fn write(text: &Text, out: &mut Vec<u8>) -> Result<()> {
    out.extend_from_slice(text.as_deref().unwrap_or_default());
    Ok(())
}

fn heap_size(text: &Text) -> usize {
    text.as_ref().map_or(0, |text| allocation(text.capacity()))
}

pub(super) struct First;

impl Operation for First {
    type Value = ();
    type State = Text;

    const GROWTH: Growth = Growth { per_cell: allocation(0), per_byte: 1 };

    fn parse(&self, _: Piece, _: Piece) -> Result<(), Invalid> {
        Ok(())
    }

    fn add(&self, first: &mut Text, (): (), cell: Piece) {
        first.get_or_insert_with(|| cell.bytes().to_vec());
    }

    fn write(&self, first: &Text, _: Stage, out: &mut Vec<u8>) -> Result<()> {
        write(first, out)
    }

    fn heap_size(first: &Text) -> usize {
        heap_size(first)
    }
}

pub(super) struct Last;

impl Operation for Last {
    type Value = ();
    type State = Text;

    const GROWTH: Growth = First::GROWTH;

    fn parse(&self, _: Piece, _: Piece) -> Result<(), Invalid> {
        Ok(())
    }

    fn add(&self, last: &mut Text, (): (), cell: Piece) {
        let last = last.get_or_insert_default();
        last.clear();
        last.reserve_exact(cell.len());
        last.extend_from_slice(cell.bytes());
    }

    fn write(&self, last: &Text, _: Stage, out: &mut Vec<u8>) -> Result<()> {
        write(last, out)
    }

    fn heap_size(last: &Text) -> usize {
        heap_size(last)
    }
}

pub(super) struct Concat {
    pub join: Vec<u8>,
}

/// A bound on `--join` lets the growth of a state be known in advance.
pub(crate) const LONGEST_JOIN: usize = 1024;

impl Operation for Concat {
    type Value = ();
    type State = Text;

    const GROWTH: Growth = Growth { per_cell: allocation(2 * LONGEST_JOIN), per_byte: 2 };
    const COLLECTS: bool = true;

    fn parse(&self, _: Piece, _: Piece) -> Result<(), Invalid> {
        Ok(())
    }

    fn add(&self, all: &mut Text, (): (), cell: Piece) {
        if let Some(all) = all {
            all.extend_from_slice(&self.join);
        }
        all.get_or_insert_default().extend_from_slice(cell.bytes());
    }

    fn write(&self, all: &Text, _: Stage, out: &mut Vec<u8>) -> Result<()> {
        write(all, out)
    }

    /// Twice the length, which bounds the capacity and does not jump as that does.
    fn heap_size(all: &Text) -> usize {
        all.as_ref().map_or(0, |all| allocation(2 * all.len()))
    }
}

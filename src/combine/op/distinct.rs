//! `count-distinct`. Its partial lists the values, sorted and percent-encoded.

use foldhash::HashSet;

use super::{Growth, Invalid, Operation, Stage, allocation, mark};
use crate::error::Result;
use crate::number::write_integer;
use crate::simd::slices::Piece;

const NAME: &str = "count-distinct";
const HEX: &[u8; 16] = b"0123456789ABCDEF";
/// A value's share of the set while that doubles, and of the list that sorts it.
const PER_VALUE: usize = allocation(64);

pub(super) struct Distinct;

#[derive(Default)]
pub(super) struct Values {
    set: HashSet<Box<[u8]>>,
    bytes: usize,
}

impl Values {
    fn insert(&mut self, value: &[u8]) {
        if !self.set.contains(value) {
            self.set.insert(value.into());
            self.bytes += value.len();
        }
    }
}

impl Operation for Distinct {
    /// Whether the cell is a partial.
    type Value = bool;
    type State = Values;

    const GROWTH: Growth = Growth { per_cell: PER_VALUE, per_byte: PER_VALUE };
    const COLLECTS: bool = true;

    fn parse(&self, _: Piece, cell: Piece) -> Result<bool, Invalid> {
        if !mark::is_marked(cell) {
            return Ok(false);
        }
        decode(mark::fields(NAME, cell)?, |_| {}).map(|()| true).ok_or(Invalid::Mark)
    }

    fn add(&self, values: &mut Values, is_partial: bool, cell: Piece) {
        if !is_partial {
            values.insert(cell.bytes());
        } else if let Ok(list) = mark::fields(NAME, cell) {
            decode(list, |value| values.insert(value));
        }
    }

    fn write(&self, values: &Values, stage: Stage, out: &mut Vec<u8>) -> Result<()> {
        if stage == Stage::Final {
            write_integer(values.set.len(), out);
            return Ok(());
        }
        let mut sorted: Vec<&[u8]> = values.set.iter().map(|value| &**value).collect();
        sorted.sort_unstable();
        if stage == Stage::Members {
            for value in sorted {
                out.extend_from_slice(value);
                out.push(b'\n');
            }
        } else {
            mark::write(NAME, out);
            for value in sorted {
                encode(value, out);
                out.push(mark::SEPARATOR);
            }
        }
        out.pop();
        Ok(())
    }

    /// The bytes count twice, because they are copied to be printed.
    fn heap_size(values: &Values) -> usize {
        values.set.len() * PER_VALUE + 2 * values.bytes
    }
}

/// Leaves no ASCII punctuation but `%`, so that a partial holds no separator.
fn encode(value: &[u8], out: &mut Vec<u8>) {
    for &byte in value {
        if byte.is_ascii_alphanumeric() || !byte.is_ascii() {
            out.push(byte);
        } else {
            out.extend_from_slice(&[b'%', HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]]);
        }
    }
}

fn decode(list: &[u8], mut each: impl FnMut(&[u8])) -> Option<()> {
    let mut value = Vec::new();
    for encoded in list.split(|&byte| byte == mark::SEPARATOR) {
        value.clear();
        let mut bytes = encoded.iter();
        while let Some(&byte) = bytes.next() {
            let mut nibble = || bytes.next().and_then(|digit| HEX.iter().position(|hex| hex == digit));
            value.push(match byte {
                // No line, and so no value, holds a line feed.
                b'%' => Some((nibble()? << 4 | nibble()?) as u8).filter(|&byte| byte != b'\n')?,
                _ if byte.is_ascii() && !byte.is_ascii_alphanumeric() => return None,
                _ => byte,
            });
        }
        each(&value);
    }
    Some(())
}

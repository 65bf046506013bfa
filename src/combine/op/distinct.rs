//! `count-distinct` and `distinct`. Their partials list the values, sorted and percent-encoded.

use super::bag::{Bag, Collector};
use super::mark;
use crate::combine::operation::{Form, Invalid, Out};
use crate::error::Result;
use crate::number::write_integer;
use crate::simd::slices::Piece;

const HEX: &[u8; 16] = b"0123456789ABCDEF";

pub(super) struct Distinct {
    /// What goes between the values. Without it they are only counted.
    pub join: Option<Vec<u8>>,
}

impl Distinct {
    fn name(&self) -> &'static str {
        if self.join.is_some() { "distinct" } else { "count-distinct" }
    }
}

impl Collector for Distinct {
    /// Whether the cell is a partial.
    type Value = bool;

    const IS_SET: bool = true;

    #[inline(always)]
    fn parse(&self, cell: Piece) -> Result<bool, Invalid> {
        if !mark::is_marked(cell) {
            return Ok(false);
        }
        decode(mark::fields(self.name(), cell)?, |_| {}).map(|()| true).ok_or(Invalid::Mark)
    }

    #[inline(always)]
    fn add(&self, bag: &mut Bag, is_partial: bool, cell: Piece) {
        if !is_partial {
            bag.push_piece(cell);
        } else if let Ok(list) = mark::fields(self.name(), cell) {
            decode(list, |value| bag.push(value, 1));
        }
    }

    fn needed(&self, _: u128, _: u128) -> u128 {
        1
    }

    fn finish(&self, bag: &mut Bag, out: &mut Out) -> Result<()> {
        let mut count = 0u64;
        match (out.form, &self.join) {
            (Form::Partial, _) => {
                mark::write(self.name(), out.text);
                bag.each(out, |text, value, _| {
                    encode(value, text);
                    text.push(mark::SEPARATOR);
                })?;
                out.text.pop();
            }
            (Form::Final, Some(join)) => bag.each(out, |text, value, _| {
                text.extend_from_slice(if count > 0 { join } else { &[] });
                text.extend_from_slice(value);
                count += 1;
            })?,
            (Form::Final, None) => write_integer(bag.count_different(out)?, out.text),
        }
        Ok(())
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
                b'%' => (nibble()? << 4 | nibble()?) as u8,
                _ if byte.is_ascii() && !byte.is_ascii_alphanumeric() => return None,
                _ => byte,
            });
        }
        each(&value);
    }
    Some(())
}

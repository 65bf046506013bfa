//! `count-distinct` and `distinct`. Their partials list the values, sorted and percent-encoded.

use super::mark;
use crate::combine::collector::Collector;
use crate::combine::giant::{HashedMembers, SortedMembers};
use crate::combine::members::{self, Members};
use crate::combine::operation::{Form, Growth, Invalid, Out};
use crate::combine::repeats;
use crate::combine::storage::Buffer;
use crate::error::Result;
use crate::number::{varint, write_integer};
use crate::simd::slices::{Piece, append_short};
use crate::sort::Resources;

const HEX: &[u8; 16] = b"0123456789ABCDEF";

pub(super) struct Distinct {
    /// What goes between the values. Without it they are only counted.
    pub join: Option<Vec<u8>>,
}

/// The values of a giant key.
pub(super) enum Spilled {
    ToCount(HashedMembers),
    ToList(SortedMembers),
}

impl Spilled {
    fn add(&mut self, items: &[u8]) -> Result<()> {
        match self {
            Self::ToCount(hashed) => hashed.add(Members(items)),
            Self::ToList(sorted) => sorted.add(Members(items)),
        }
    }
}

impl Distinct {
    fn name(&self) -> &'static str {
        if self.join.is_some() { "distinct" } else { "count-distinct" }
    }
}

impl Collector for Distinct {
    /// Whether the cell is a partial.
    type Value = bool;
    type Spilled = Spilled;

    /// A hash table or a sort takes 16 bytes for each different value, and many different values have at least four.
    const WEIGHT: usize = 5;
    const GROWTH: Growth = Growth { per_cell: 8, per_byte: 2 };

    #[inline(always)]
    fn parse(&self, cell: Piece) -> Result<bool, Invalid> {
        if !mark::is_marked(cell) {
            return Ok(false);
        }
        decode(mark::fields(self.name(), cell)?, |_| {}).map(|()| true).ok_or(Invalid::Mark)
    }

    #[inline(always)]
    fn write_items(&self, is_partial: bool, cell: Piece, items: &mut Vec<u8>) {
        if !is_partial {
            members::write_piece(cell, items);
        } else if let Ok(list) = mark::fields(self.name(), cell) {
            decode(list, |value| members::write(value, 1, items));
        }
    }

    fn tidy(&self, items: &[u8], scratch: &mut Buffer, tidied: &mut Vec<u8>) -> bool {
        const SMALLEST: usize = 512;
        let pays = items.len() >= SMALLEST && repeats::are_likely(Members(items), scratch);
        if pays {
            repeats::remove(Members(items), scratch, Some(tidied));
        }
        pays
    }

    #[inline(always)]
    fn pack(&self, items: &[u8], size: usize, out: &mut Vec<u8>) -> usize {
        let len = Members(items).prefix_len(size);
        varint::write_bytes(&items[..len], out);
        len
    }

    fn spill(&self, items: &[u8], spilled: &mut Option<Spilled>, resources: &Resources) -> Result<()> {
        let new = || match self.join {
            None => Spilled::ToCount(HashedMembers::new(resources)),
            Some(_) => Spilled::ToList(SortedMembers::new(resources)),
        };
        if items.is_empty() { Ok(()) } else { spilled.get_or_insert_with(new).add(items) }
    }

    #[inline]
    fn finish(&self, items: &[u8], mut spilled: Option<Spilled>, scratch: &mut Buffer, out: &mut Out) -> Result<()> {
        spilled.as_mut().map(|spilled| spilled.add(items)).transpose()?;
        let mut between: &[u8] = &[];
        let mut list = |text: &mut Vec<u8>, value: &[u8], _| {
            text.extend(std::mem::replace(&mut between, self.join.as_deref().unwrap_or_default()));
            append_short(value, text);
        };
        match (spilled, out.form, &self.join) {
            (Some(Spilled::ToCount(hashed)), ..) => write_integer(hashed.count(out)?, out.text),
            (Some(Spilled::ToList(sorted)), ..) => sorted.each(out, list)?,
            (None, Form::Final, None) => write_integer(repeats::remove(Members(items), scratch, None), out.text),
            (None, Form::Final, Some(_)) => each_sorted(items, scratch, |value| list(out.text, value, 1)),
            (None, Form::Partial, _) => {
                mark::write(self.name(), out.text);
                each_sorted(items, scratch, |value| {
                    encode(value, out.text);
                    out.text.push(mark::SEPARATOR);
                });
                out.text.pop();
            }
        }
        Ok(())
    }
}

/// Hands over each different value in order. A sort takes memory for repeats too, so a long list loses those first.
fn each_sorted(items: &[u8], scratch: &mut Buffer, mut each: impl FnMut(&[u8])) {
    const LONG: usize = 16 << 10;
    let mut different = Vec::new();
    if items.len() >= LONG {
        repeats::remove(Members(items), scratch, Some(&mut different));
    }
    Members(if items.len() >= LONG { &different } else { items }).each_sorted(|value, _| each(value));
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

//! The list of numbers that ranks are taken from.
//!
//! Nearly every item is a [`Short`] in eight bytes. Any other is [`Short::UNFIT`] and then a [member](members): the
//! number's ordered bytes with a count. A list with no such item is called plain.

use crate::combine::members;
use crate::number::{Digits, Number, Short, varint};

const WORD: usize = size_of::<Short>();
/// A number that came more often is written once, with its count.
const MOST_REPEATED: u128 = 4;

pub(super) enum Item<'a> {
    Short(Short),
    Ordered(&'a [u8], u128),
}

impl Item<'_> {
    /// Calls `read` with the number and its count.
    pub fn with_digits(self, read: impl FnOnce(Digits, u128)) {
        match self {
            Self::Short(short) => read(short.digits(&[], &mut itoa::Buffer::new()), 1),
            Self::Ordered(bytes, count) => read(Number::from_ordered(bytes).digits(), count),
        }
    }
}

#[inline(always)]
pub(super) fn write_short(number: Short, list: &mut Vec<u8>) {
    list.extend_from_slice(&number.to_bytes());
}

pub(super) fn write(number: Digits, count: u128, list: &mut Vec<u8>) {
    match Short::from_digits(number) {
        Some(short) if count <= MOST_REPEATED => (0..count).for_each(|_| write_short(short, list)),
        _ => {
            write_short(Short::UNFIT, list);
            members::write_with(count, list, |out| number.write_ordered(out));
        }
    }
}

/// Takes an item off the front.
pub(super) fn read<'a>(list: &mut &'a [u8]) -> Option<Item<'a>> {
    let (&word, rest) = list.split_first_chunk()?;
    *list = rest;
    Some(match Short::from_bytes(word) {
        Short::UNFIT => {
            let (bytes, count) = members::read(list);
            Item::Ordered(bytes, count)
        }
        short => Item::Short(short),
    })
}

/// The words of a list, if it is plain.
#[inline(always)]
pub(super) fn plain(list: &[u8]) -> Option<&[[u8; WORD]]> {
    let words = list.as_chunks().0;
    words.iter().fold(true, |all, &word| all & (Short::from_bytes(word) != Short::UNFIT)).then_some(words)
}

/// As [`Collector::pack`](crate::combine::collector::Collector::pack). A piece starts with its length above a bit that
/// says whether it is plain.
#[inline(always)]
pub(super) fn pack(list: &[u8], size: usize, out: &mut Vec<u8>) -> usize {
    let start = &list[..list.len().min(size / WORD * WORD)];
    if let Some(words) = plain(start) {
        varint::write((words.len() as u128) << 1 | 1, out);
        Short::pack_all(words, out);
        return start.len();
    }
    let mut rest = list;
    while list.len() - rest.len() < size && read(&mut rest).is_some() {}
    let piece = &list[..list.len() - rest.len()];
    varint::write((piece.len() as u128) << 1, out);
    out.extend_from_slice(piece);
    piece.len()
}

#[inline(always)]
pub(super) fn unpack(packed: &mut &[u8], list: &mut Vec<u8>) {
    let head = varint::read(packed) as usize;
    if head & 1 == 0 {
        return list.extend_from_slice(packed.split_off(..head >> 1).unwrap_or_default());
    }
    list.reserve((head >> 1) * WORD);
    list.extend(Short::unpack_all(head >> 1, packed).flat_map(Short::to_bytes));
}

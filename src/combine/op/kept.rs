//! The one value that an operation such as `last` keeps for a key.

use crate::combine::operation::allocation;
use crate::number::varint;
use crate::simd::slices::{Piece, copy_short};
use crate::sort::order;

/// As many bytes as fit beside the length, without making [`Kept`] larger than a pointer to a long value does.
const INLINE: usize = 22;

#[derive(Default)]
pub(super) enum Kept {
    #[default]
    None,
    /// The bytes past the length mean nothing.
    Short(u8, [u8; INLINE]),
    Long(Box<[u8]>),
}

impl Kept {
    fn of(bytes: &[u8]) -> Self {
        let mut short = [0; INLINE];
        let Some(start) = short.get_mut(..bytes.len()) else { return Self::Long(bytes.into()) };
        copy_short(bytes, start);
        Self::Short(bytes.len() as u8, short)
    }

    #[inline(always)]
    pub fn get(&self) -> Option<&[u8]> {
        match self {
            Self::None => None,
            Self::Short(len, bytes) => Some(&bytes[..usize::from(*len)]),
            Self::Long(bytes) => Some(bytes),
        }
    }

    /// The sort's [word](order::word) for a short value.
    #[inline(always)]
    pub fn word(&self) -> Option<u64> {
        let Self::Short(len, bytes) = self else { return None };
        Some(order::padded_word(*bytes.first_chunk()?, usize::from(*len)))
    }

    /// Keeps the cell if that leaves the heap as it is. Returns whether it did.
    #[inline(always)]
    pub fn set_in_place(&mut self, cell: Piece) -> bool {
        match self {
            // Dates and codes are all as long, so they allocate once.
            Self::Long(bytes) if bytes.len() == cell.len() => bytes.copy_from_slice(cell.bytes()),
            Self::None | Self::Short(..) if cell.len() <= INLINE => *self = Self::Short(cell.len() as u8, *cell.head()),
            _ => return false,
        }
        true
    }

    pub fn set(&mut self, cell: Piece) {
        *self = Self::of(cell.bytes());
    }

    #[inline(always)]
    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::None => {}
            Self::Short(len, bytes) => {
                let end = out.len() + usize::from(*len);
                out.extend_from_slice(bytes);
                out.truncate(end);
            }
            Self::Long(bytes) => out.extend_from_slice(bytes),
        }
    }

    /// Writes zero for no value, or else one more than the length, and the bytes.
    #[inline(always)]
    pub fn pack(&self, out: &mut Vec<u8>) {
        varint::write(self.get().map_or(0, |bytes| bytes.len() as u128 + 1), out);
        self.write(out);
    }

    #[inline(always)]
    pub fn unpack(bytes: &mut &[u8]) -> Self {
        let len = (varint::read(bytes) as usize).checked_sub(1);
        len.and_then(|len| bytes.split_off(..len)).map_or(Self::None, Self::of)
    }

    #[inline(always)]
    pub fn heap_size(&self) -> usize {
        if let Self::Long(bytes) = self { allocation(bytes.len()) } else { 0 }
    }
}

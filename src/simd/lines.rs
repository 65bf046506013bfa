//! Finds the ends of lines and of their first fields, 64 bytes a step, with no branch on a line.

use super::slices::debug_check_range;

/// Enough lines to spread the cost of a call, few enough to stay in the first-level cache.
const BATCH: usize = 512;
/// The last block of a batch adds up to 64 lines, and positions are written in whole groups.
const CAPACITY: usize = BATCH + 128;

/// One bit for each byte of a block.
pub(super) struct Masks {
    pub separator: u64,
    pub cr: u64,
    pub lf: u64,
}

/// Where a batch of lines end, without their terminators, and where their first fields end.
pub(crate) struct LineIndex {
    ends: [u32; CAPACITY],
    field_ends: [u32; CAPACITY],
    len: usize,
    has_cr: bool,
}

impl LineIndex {
    pub fn new() -> Self {
        Self { ends: [0; CAPACITY], field_ends: [0; CAPACITY], len: 0, has_cr: false }
    }

    pub fn ends(&self) -> &[u32] {
        &self.ends[..self.len]
    }

    pub fn field_ends(&self) -> &[u32] {
        &self.field_ends[..self.len]
    }

    /// Whether a terminator may be two bytes long.
    pub fn has_cr(&self) -> bool {
        self.has_cr
    }

    /// `start` is the start of a line, and padding follows `end`. The last argument acts as [`write_positions`].
    #[inline(always)]
    pub(super) fn fill(
        &mut self,
        data: &[u8],
        start: usize,
        end: usize,
        classify: impl Fn(&[u8; 64]) -> Masks,
        write_positions: impl Fn(u64, u32, &mut [u32]) -> usize,
    ) {
        debug_check_range(data, start, end);
        let (mut lines, mut fields, mut any_cr) = (0, 0, 0);
        let (mut after_cr, mut seeking_field_end) = (0, 1);
        let mut at = start;
        for block in data[start..end + 63].as_chunks::<64>().0 {
            let Masks { separator, cr, lf } = classify(block);
            let line_ends = cr | (lf & !(cr << 1 | after_cr));
            let stops = separator | line_ends;
            // Subtracting a line's first bit borrows from the first stop in it, and clears that.
            let (cleared, borrowed) = stops.overflowing_sub(line_ends << 1 | seeking_field_end);
            lines += write_positions(line_ends, at as u32, &mut self.ends[lines..]);
            fields += write_positions(stops & !cleared, at as u32, &mut self.field_ends[fields..]);
            seeking_field_end = u64::from(borrowed) | line_ends >> 63;
            after_cr = cr >> 63;
            any_cr |= cr;
            at += 64;
            if lines >= BATCH {
                break;
            }
        }
        // The padding holds stale bytes.
        while lines > 0 && self.ends[lines - 1] as usize >= end {
            lines -= 1;
        }
        self.len = lines;
        self.has_cr = any_cr != 0;
        debug_assert!(fields >= lines && self.field_ends().iter().zip(self.ends()).all(|(field, line)| field <= line));
    }
}

/// Writes the positions of the set bits, and then rubbish up to the end of a fixed-size group:
/// that is cheaper than the mispredicted exit from an exact loop.
#[inline(always)]
pub(super) fn write_positions(mut bits: u64, base: u32, out: &mut [u32]) -> usize {
    let count = bits.count_ones() as usize;
    let out = &mut out[..64];
    let mut write = |group: &mut [u32]| {
        for position in group {
            *position = base + bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
        }
    };
    write(&mut out[..2]);
    if count > 2 {
        write(&mut out[2..10]);
        if count > 10 {
            write(&mut out[10..16]);
            if count > 16 {
                write(&mut out[16..count]);
            }
        }
    }
    count
}

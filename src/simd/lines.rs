//! Finds the ends of lines and of their first fields, 64 bytes at a time, without a branch for each line.

use super::slices::debug_check_range;

/// The number of lines in a batch. It is enough to spread the cost of a call, and few enough to stay in the L1 cache.
pub(super) const BATCH: usize = 512;
/// Room beyond a batch: its last block adds up to 64 lines, and `write_positions` may write up to 64 entries past
/// those.
pub(super) const CAPACITY: usize = BATCH + 128;

/// Where a block of 64 bytes has separators, CRs and LFs, with one bit for each byte.
pub(super) struct Masks {
    pub separator: u64,
    pub cr: u64,
    pub lf: u64,
}

/// The state that carries over from one block to the next.
pub(super) struct Carry {
    after_cr: u64,
    seeking_field_end: u64,
    any_cr: u64,
}

impl Carry {
    pub const AT_LINE_START: Self = Self { after_cr: 0, seeking_field_end: 1, any_cr: 0 };

    /// Returns two masks for the next block: where lines end, and where their first fields end.
    #[inline(always)]
    pub fn ends(&mut self, Masks { separator, cr, lf }: Masks) -> (u64, u64) {
        let line_ends = cr | (lf & !(cr << 1 | self.after_cr));
        let stops = separator | line_ends;
        // Subtracting the bit at each line's start borrows from the line's first separator or end, and so clears
        // exactly that bit.
        let (cleared, borrowed) = stops.overflowing_sub(line_ends << 1 | self.seeking_field_end);
        self.seeking_field_end = u64::from(borrowed) | line_ends >> 63;
        self.after_cr = cr >> 63;
        self.any_cr |= cr;
        (line_ends, stops & !cleared)
    }
}

/// For a batch of lines: where each line ends, before its line terminator, and where its first field ends.
pub(crate) struct LineIndex {
    ends: [u32; CAPACITY],
    field_ends: [u32; CAPACITY],
    len: usize,
    has_cr: bool,
    /// How many more batches skip the AVX2 fast path for short lines.
    #[cfg(target_arch = "x86_64")]
    pub(super) unpaired: u32,
}

impl LineIndex {
    pub fn new() -> Self {
        Self {
            ends: [0; CAPACITY],
            field_ends: [0; CAPACITY],
            len: 0,
            has_cr: false,
            #[cfg(target_arch = "x86_64")]
            unpaired: 0,
        }
    }

    pub fn ends(&self) -> &[u32] {
        &self.ends[..self.len]
    }

    pub fn field_ends(&self) -> &[u32] {
        &self.field_ends[..self.len]
    }

    /// Whether any line may end in CRLF, so that a terminator can be two bytes long.
    pub fn has_cr(&self) -> bool {
        self.has_cr
    }

    /// Indexes a batch of lines from `start`, which must be the start of a line. Padding must follow `end`. The last
    /// argument must behave like [`write_positions`].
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
        let mut lines = 0;
        let mut fields = 0;
        let mut carry = Carry::AT_LINE_START;
        let mut at = start;
        for block in data[start..end + 63].as_chunks::<64>().0 {
            let (line_ends, field_ends) = carry.ends(classify(block));
            lines += write_positions(line_ends, at as u32, &mut self.ends[lines..]);
            fields += write_positions(field_ends, at as u32, &mut self.field_ends[fields..]);
            at += 64;
            if lines >= BATCH {
                break;
            }
        }
        debug_assert!(fields >= lines);
        self.keep(lines, end, carry);
    }

    /// Sets the index from pairs of a field end and a line end, both as offsets from `start`.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub(super) fn set_pairs(&mut self, pairs: &[[u16; 2]], start: usize, end: usize, carry: Carry) {
        for ((pair, field_end), line_end) in pairs.iter().zip(&mut self.field_ends).zip(&mut self.ends) {
            (*field_end, *line_end) = (start as u32 + u32::from(pair[0]), start as u32 + u32::from(pair[1]));
        }
        self.keep(pairs.len(), end, carry);
    }

    #[inline(always)]
    fn keep(&mut self, mut lines: usize, end: usize, carry: Carry) {
        // Drop any line ends that were found in the padding, which holds stale bytes.
        while lines > 0 && self.ends[lines - 1] as usize >= end {
            lines -= 1;
        }
        self.len = lines;
        self.has_cr = carry.any_cr != 0;
        debug_assert!(self.field_ends().iter().zip(self.ends()).all(|(field, line)| field <= line));
    }
}

/// Writes `base` plus the index of each set bit to `out`, and returns their number. It may write garbage after them, up
/// to 64 entries in all. Writing fixed-size groups is cheaper than the mispredicted exit of an exact loop.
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

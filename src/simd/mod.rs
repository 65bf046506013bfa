//! The vector kernels, each with a portable twin. No other part of the library is `unsafe`.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx512;
mod cells;
mod decimal;
mod lines;
#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
mod neon;
mod portable;
pub(crate) mod slices;

pub(crate) use cells::{CellIndex, CsvCutter};
pub(crate) use decimal::Decimal;
pub(crate) use lines::LineIndex;
pub(crate) use portable::eight_digits;

use self::slices::Slices;

/// The inverse of 31 modulo 2^32. Multiplying by it undoes a factor of 31, which removes zero padding from a hash.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
const INVERSE_OF_31: i32 = 0xbdef_7bdf_u32 as i32;

/// Code that scans blocks of 64 bytes, written once for all instruction sets. Implementations must mark `run` as
/// `#[inline(always)]`, so that it is compiled with the caller's target features.
trait BlockWork {
    /// `matches` returns a mask of where a byte occurs in a block. `write_positions` behaves like
    /// [`lines::write_positions`].
    fn run(self, matches: impl Fn(&[u8; 64], u8) -> u64, write_positions: impl Fn(u64, u32, &mut [u32]) -> usize);
}

/// The instruction set to run on. Holding one proves that this processor has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Isa {
    Portable,
    #[cfg(target_arch = "x86_64")]
    X86(avx2::Avx2, Option<avx512::Avx512>),
    #[cfg(target_arch = "aarch64")]
    Arm(neon::Neon),
}

impl Isa {
    /// The best instruction set of this processor. It is detected at run time, because cluster nodes differ from the
    /// build machine.
    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = avx2::Avx2::detect() {
            return Self::X86(avx2, avx512::Avx512::detect());
        }
        #[cfg(target_arch = "aarch64")]
        if let Some(neon) = neon::Neon::detect() {
            return Self::Arm(neon);
        }
        Self::Portable
    }

    pub fn without_avx512(self) -> Self {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::X86(avx2, _) => Self::X86(avx2, None),
            other => other,
        }
    }

    /// Each one that this processor can run.
    #[cfg(test)]
    pub fn available() -> Vec<Self> {
        let mut all = vec![Self::Portable, Self::best().without_avx512(), Self::best()];
        all.dedup();
        all
    }

    /// Indexes the next batch of the lines in `data[start..end]`.
    pub fn index_lines(self, data: &[u8], start: usize, end: usize, separator: u8, index: &mut LineIndex) {
        match self {
            Self::Portable => {
                index.fill(data, start, end, |block| portable::classify(block, separator), lines::write_positions)
            }
            #[cfg(target_arch = "x86_64")]
            Self::X86(avx2, None) => avx2.index_lines(data, start, end, separator, index),
            #[cfg(target_arch = "x86_64")]
            Self::X86(_, Some(avx512)) => avx512.index_lines(data, start, end, separator, index),
            #[cfg(target_arch = "aarch64")]
            Self::Arm(neon) => neon.index_lines(data, start, end, separator, index),
        }
    }

    fn run_on_blocks(self, work: impl BlockWork) {
        match self {
            Self::Portable => work.run(portable::matches, lines::write_positions),
            #[cfg(target_arch = "x86_64")]
            Self::X86(avx2, None) => avx2.run_on_blocks(work),
            #[cfg(target_arch = "x86_64")]
            Self::X86(_, Some(avx512)) => avx512.run_on_blocks(work),
            #[cfg(target_arch = "aarch64")]
            Self::Arm(neon) => neon.run_on_blocks(work),
        }
    }

    /// Replaces `positions` with the position of the first `byte` in each slice, or the slice's end if it has none.
    pub fn find(self, slices: Slices, byte: u8, positions: &mut Vec<u32>) {
        slices.debug_check();
        positions.resize(slices.len(), 0);
        match self {
            Self::Portable => portable::find(slices, byte, positions),
            #[cfg(target_arch = "x86_64")]
            Self::X86(avx2, _) => avx2.find(slices, byte, positions),
            #[cfg(target_arch = "aarch64")]
            Self::Arm(neon) => neon.find(slices, byte, positions),
        }
    }

    /// Replaces `rows` with the index of each slice that differs from the one before it. There must be at least one
    /// slice.
    pub fn find_changes(self, slices: Slices, rows: &mut Vec<u32>) {
        slices.debug_check();
        debug_assert!(slices.len() > 0, "no slice to compare with");
        rows.clear();
        match self {
            Self::Portable => portable::find_changes(slices, rows),
            #[cfg(target_arch = "x86_64")]
            Self::X86(avx2, _) => avx2.find_changes(slices, rows),
            #[cfg(target_arch = "aarch64")]
            Self::Arm(neon) => neon.find_changes(slices, rows),
        }
    }

    /// If every slice is one to eight decimal digits, fills `numbers` with their values and returns true.
    pub fn read_digits(self, slices: Slices, numbers: &mut Vec<u32>) -> bool {
        slices.debug_check();
        numbers.resize(slices.len(), 0);
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::X86(avx2, _) => avx2.read_digits(slices, numbers),
            _ => portable::read_digits(slices, numbers),
        }
    }

    /// Sets each of `decimals` to what [`Decimal::read`] gives, or else to [`Decimal::UNREAD`], which any slice may
    /// get.
    pub fn read_decimals(self, slices: Slices, decimals: &mut Vec<Decimal>) {
        slices.debug_check();
        decimals.resize(slices.len(), Decimal::UNREAD);
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::X86(avx2, _) => avx2.read_decimals(slices, decimals),
            _ => decimals.fill(Decimal::UNREAD),
        }
    }

    /// [`hash31`](crate::java::hash31) of each slice.
    pub fn hash31(self, seed: i32, slices: Slices, hashes: &mut Vec<u32>) {
        slices.debug_check();
        hashes.resize(slices.len(), 0);
        match self {
            Self::Portable => portable::hash31(seed, slices, hashes),
            #[cfg(target_arch = "x86_64")]
            Self::X86(avx2, _) => avx2.hash31(seed, slices, hashes),
            #[cfg(target_arch = "aarch64")]
            Self::Arm(neon) => neon.hash31(seed, slices, hashes),
        }
    }

    /// [`string_hash`](crate::java::unicode::string_hash) of each slice.
    pub fn string_hash(self, slices: Slices, scratch: &mut Vec<u32>, hashes: &mut Vec<u32>) {
        slices.debug_check();
        hashes.resize(slices.len(), 0);
        scratch.resize(slices.len(), 0);
        match self {
            Self::Portable => portable::string_hash(slices, hashes),
            #[cfg(target_arch = "x86_64")]
            Self::X86(avx2, _) => avx2.string_hash(slices, scratch, hashes),
            #[cfg(target_arch = "aarch64")]
            Self::Arm(neon) => neon.string_hash(slices, hashes),
        }
    }

    /// Runs `work` with this instruction set enabled, so that the compiler can vectorize it. Mark the closure
    /// `#[inline(always)]`, or it is compiled without.
    #[inline(always)]
    pub fn vectorize<T>(self, work: impl FnOnce() -> T) -> T {
        match self {
            Self::Portable => work(),
            #[cfg(target_arch = "x86_64")]
            Self::X86(avx2, _) => avx2.vectorize(work),
            // The compiler may use NEON anywhere.
            #[cfg(target_arch = "aarch64")]
            Self::Arm(_) => work(),
        }
    }
}

pub(crate) const CACHE_LINE: usize = 64;

/// Starts loading an item into the cache. An index out of range does no harm.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    prefetch_at(items.as_ptr().wrapping_add(index));
}

/// As [`prefetch`], for an item that may lie across two cache lines.
#[inline(always)]
pub(crate) fn prefetch_whole<T>(items: &[T], index: usize) {
    prefetch(items, index);
    if size_of::<T>() > 16 {
        prefetch_at(items.as_ptr().wrapping_add(index + 1).wrapping_byte_sub(1));
    }
}

#[inline(always)]
fn prefetch_at<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    avx2::prefetch(_address);
    #[cfg(target_arch = "aarch64")]
    neon::prefetch(_address);
}

#[cfg(test)]
mod tests;
mod words;

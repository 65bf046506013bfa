//! The vector kernels, each with a portable twin. No other part of the library is `unsafe`.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx512;
mod cells;
mod lines;
mod portable;
pub(crate) mod slices;

pub(crate) use cells::{CellIndex, CsvCutter};
pub(crate) use lines::LineIndex;

use self::slices::Slices;

/// Work on blocks of 64 bytes, written once for all instruction sets. `run` must be inlined.
trait BlockWork {
    /// `matches` gives a bit for each place of a byte in a block. `write_positions` acts as [`lines::write_positions`].
    fn run(self, matches: impl Fn(&[u8; 64], u8) -> u64, write_positions: impl Fn(u64, u32, &mut [u32]) -> usize);
}

/// The instruction set to run on. Holding one proves that this processor has it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Isa {
    Portable,
    #[cfg(target_arch = "x86_64")]
    X86(avx2::Avx2, Option<avx512::Avx512>),
}

impl Isa {
    /// Asked at run time, because cluster nodes differ from the build machine.
    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = avx2::Avx2::detect() {
            return Self::X86(avx2, avx512::Avx512::detect());
        }
        Self::Portable
    }

    /// Each one that this processor can run.
    #[cfg(test)]
    pub fn available() -> Vec<Self> {
        match Self::best() {
            Self::Portable => vec![Self::Portable],
            #[cfg(target_arch = "x86_64")]
            best @ Self::X86(_, None) => vec![Self::Portable, best],
            #[cfg(target_arch = "x86_64")]
            best @ Self::X86(avx2, Some(_)) => vec![Self::Portable, Self::X86(avx2, None), best],
        }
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
        }
    }

    fn run_on_blocks(self, work: impl BlockWork) {
        match self {
            Self::Portable => work.run(portable::matches, lines::write_positions),
            #[cfg(target_arch = "x86_64")]
            Self::X86(avx2, None) => avx2.run_on_blocks(work),
            #[cfg(target_arch = "x86_64")]
            Self::X86(_, Some(avx512)) => avx512.run_on_blocks(work),
        }
    }

    /// The position of the first `byte` in each slice, or else its end.
    pub fn find(self, slices: Slices, byte: u8, positions: &mut Vec<u32>) {
        positions.resize(slices.len(), 0);
        match self {
            Self::Portable => portable::find(slices, byte, positions),
            #[cfg(target_arch = "x86_64")]
            Self::X86(avx2, _) => avx2.find(slices, byte, positions),
        }
    }

    /// Sets `rows` to those whose slice differs from the one before. There is at least one slice.
    pub fn find_changes(self, slices: Slices, rows: &mut Vec<u32>) {
        rows.clear();
        match self {
            Self::Portable => portable::find_changes(slices, rows),
            #[cfg(target_arch = "x86_64")]
            Self::X86(avx2, _) => avx2.find_changes(slices, rows),
        }
    }

    /// [`hash31`](crate::java::hash31) of each slice.
    pub fn hash31(self, seed: i32, slices: Slices, hashes: &mut Vec<u32>) {
        hashes.resize(slices.len(), 0);
        match self {
            Self::Portable => portable::hash31(seed, slices, hashes),
            #[cfg(target_arch = "x86_64")]
            Self::X86(avx2, _) => avx2.hash31(seed, slices, hashes),
        }
    }

    /// [`string_hash`](crate::java::unicode::string_hash) of each slice.
    pub fn string_hash(self, slices: Slices, scratch: &mut Vec<u32>, hashes: &mut Vec<u32>) {
        hashes.resize(slices.len(), 0);
        scratch.resize(slices.len(), 0);
        match self {
            Self::Portable => portable::string_hash(slices, hashes),
            #[cfg(target_arch = "x86_64")]
            Self::X86(avx2, _) => avx2.string_hash(slices, scratch, hashes),
        }
    }

    /// Runs plain code with this instruction set open to the compiler. `work` must be inlined.
    #[inline(always)]
    pub fn vectorize<T>(self, work: impl FnOnce() -> T) -> T {
        match self {
            Self::Portable => work(),
            #[cfg(target_arch = "x86_64")]
            Self::X86(avx2, _) => avx2.vectorize(work),
        }
    }
}

/// Starts loading an item into the cache. An index out of range does no harm.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    let _address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    avx2::prefetch(_address);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::slices::SliceList;

    #[test]
    fn kernels_equal_their_scalar_twins() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut found = Vec::new();
        for _ in 0..2000 {
            let (longest, highest) = (rng.usize(1..200), if rng.bool() { 255 } else { 128 });
            let keys: Vec<Vec<u8>> =
                (0..rng.usize(..40)).map(|_| (0..rng.usize(..longest)).map(|_| rng.u8(..=highest)).collect()).collect();
            let list: SliceList = keys.iter().collect();
            let (slices, seed, byte) = (list.slices(), rng.i32(..), rng.u8(..));
            let find = |key: &[u8]| key.iter().position(|&other| other == byte).unwrap_or(key.len());
            let positions: Vec<u32> = slices.iter().map(|key| (key.start + find(key.bytes())) as u32).collect();
            let step = |hash: i32, &byte: &u8| hash.wrapping_mul(31).wrapping_add(i32::from(byte as i8));
            let hashes: Vec<u32> = keys.iter().map(|key| key.iter().fold(seed, step) as u32).collect();
            for isa in Isa::available() {
                isa.hash31(seed, slices, &mut found);
                assert_eq!(found, hashes, "{isa:?}");
                isa.find(slices, byte, &mut found);
                assert_eq!(found, positions, "{isa:?}");
            }
        }
    }

    #[test]
    fn a_change_in_any_byte_or_in_length_is_found() {
        let (mut rng, mut key, mut expected) = (fastrand::Rng::with_seed(9), vec![0; 100], Vec::new());
        let (mut list, mut len, mut found) = (SliceList::from_iter([b""]), 0, Vec::new());
        for row in 1..20_000 {
            let before = key[..len].to_vec();
            match rng.u8(..3) {
                0 => key[rng.usize(..100)] ^= 1,
                1 => len = rng.usize(..100),
                _ => {}
            }
            list.push(&key[..len]);
            expected.extend((key[..len] != before).then_some(row));
        }
        for isa in Isa::available() {
            isa.find_changes(list.slices(), &mut found);
            assert!(found == expected, "{isa:?}");
        }
    }

    #[test]
    fn the_string_hash_equals_its_scalar_twin_also_on_invalid_text() {
        const EDGES: &[u8] = b"a\x7f\x80\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xed\xef\xf0\xf4\xff";
        let mut rng = fastrand::Rng::with_seed(8);
        let mut key = |index: usize| {
            let highest = &['\x7f', '\u{7ff}', '\u{ffff}', char::MAX][..=index % 4];
            let character = |_| highest.get(rng.usize(..4)).map_or('a', |&highest| rng.char(..=highest));
            let mut key = (0..index % 41).map(character).collect::<String>().into_bytes();
            let at = rng.usize(..=key.len());
            key.splice(at..at, (0..rng.usize(..4)).map(|_| EDGES[rng.usize(..EDGES.len())]).collect::<Vec<_>>());
            key
        };
        let keys: Vec<_> = (0..200_003).map(&mut key).collect();
        let expected: Vec<_> = keys.iter().map(|key| crate::java::unicode::string_hash(key) as u32).collect();
        let (list, mut hashes): (SliceList, _) = (keys.iter().collect(), Vec::new());
        for isa in Isa::available() {
            isa.string_hash(list.slices(), &mut Vec::new(), &mut hashes);
            assert!(hashes == expected, "{isa:?}");
        }
    }
}

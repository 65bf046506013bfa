//! The hash of Java's strings and arrays.

/// `h = 31 * h + byte` over signed bytes, in wrapping 32-bit arithmetic.
#[inline]
pub(crate) fn hash31(seed: i32, bytes: &[u8]) -> i32 {
    let fold = |hash, bytes: &[u8]| bytes.iter().fold(hash, |hash, &byte| step31(hash, i32::from(byte as i8)));
    // Hashing each four bytes on their own lets the processor overlap that work with the running hash.
    let (quads, rest) = bytes.as_chunks::<4>();
    let step = |hash: i32, quad: &[u8; 4]| hash.wrapping_mul(31i32.pow(4)).wrapping_add(fold(0, quad));
    fold(quads.iter().fold(seed, step), rest)
}

/// One step of the hash: `31 * hash + next`, wrapping.
#[inline(always)]
pub(crate) fn step31(hash: i32, next: i32) -> i32 {
    hash.wrapping_mul(31).wrapping_add(next)
}

/// The seed of `Text.hashCode`, which is Streaming's default hash.
pub(crate) const TEXT_SEED: i32 = 1;

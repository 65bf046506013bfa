//! The 32-bit Murmur3 hash. No crate serves, because Spark and Hive each deviate from it in the tail: the one to three
//! bytes after the last whole word.

/// Stock Murmur3 with a seed of 0, as Iceberg and Flink use it.
#[inline(always)]
pub(crate) fn standard(bytes: &[u8]) -> u32 {
    murmur3(0, bytes, |hash, tail| hash ^ scramble(tail.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte))))
}

/// Spark's variant. Each byte of the tail is sign-extended and mixed in as a whole word.
#[inline(always)]
pub(crate) fn spark(seed: u32, bytes: &[u8]) -> u32 {
    murmur3(seed, bytes, |hash, tail| tail.iter().fold(hash, |hash, &byte| mix(hash, byte as i8 as u32)))
}

/// Hive's variant, with Hive's seed. The bytes of the tail make one word as usual, but each is sign-extended first.
#[inline(always)]
pub(crate) fn hive(bytes: &[u8]) -> u32 {
    murmur3(104_729, bytes, |hash, tail| {
        hash ^ scramble(tail.iter().rfold(0, |word, &byte| word << 8 ^ byte as i8 as u32))
    })
}

#[inline(always)]
fn murmur3(seed: u32, bytes: &[u8], add_tail: impl Fn(u32, &[u8]) -> u32) -> u32 {
    let (words, tail) = bytes.as_chunks::<4>();
    let hash = words.iter().fold(seed, |hash, word| mix(hash, u32::from_le_bytes(*word)));
    finish(add_tail(hash, tail), bytes.len())
}

#[inline(always)]
fn scramble(word: u32) -> u32 {
    word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593)
}

/// One round of Murmur3, which adds a word to the hash.
#[inline(always)]
pub(crate) fn mix(hash: u32, word: u32) -> u32 {
    (hash ^ scramble(word)).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
}

/// Murmur3's finalizer. `len` is the number of bytes hashed, or for a Scala tuple the number of elements.
#[inline(always)]
pub(crate) fn finish(hash: u32, len: usize) -> u32 {
    let hash = hash ^ len as u32;
    let hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
    let hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
    hash ^ hash >> 16
}

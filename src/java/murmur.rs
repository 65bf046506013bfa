//! MurmurHash as Kafka, Spark and Hive have it. Each treats the last bytes in its own way.

pub(crate) fn kafka(bytes: &[u8]) -> u32 {
    murmur2::murmur2(bytes, murmur2::KAFKA_SEED)
}

/// Spark mixes each last byte as a whole signed word.
pub(crate) fn spark(bytes: &[u8]) -> u32 {
    murmur3(42, bytes, |hash, tail| tail.iter().fold(hash, |hash, &byte| mix(hash, byte as i8 as u32)))
}

/// Hive packs the last bytes into a word with their signs extended.
pub(crate) fn hive(bytes: &[u8]) -> u32 {
    murmur3(104_729, bytes, |hash, tail| {
        hash ^ scramble(tail.iter().rfold(0, |word, &byte| word << 8 ^ byte as i8 as u32))
    })
}

fn murmur3(seed: u32, bytes: &[u8], add_tail: impl Fn(u32, &[u8]) -> u32) -> u32 {
    let (words, tail) = bytes.as_chunks::<4>();
    let hash = words.iter().fold(seed, |hash, word| mix(hash, u32::from_le_bytes(*word)));
    let hash = add_tail(hash, tail) ^ bytes.len() as u32;
    let hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
    let hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
    hash ^ hash >> 16
}

fn scramble(word: u32) -> u32 {
    word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593)
}

fn mix(hash: u32, word: u32) -> u32 {
    (hash ^ scramble(word)).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
}

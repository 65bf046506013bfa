//! Sorts keys into Hadoop's order: unsigned bytes, a prefix first.

/// The bytes of a key that one round of sorting looks at.
const DIGIT: usize = 11;
/// The length that says that a key goes on past the digit.
const MORE: u8 = DIGIT as u8 + 1;

/// What [`sorted`] holds for each key.
pub(crate) const BYTES_PER_KEY: usize = size_of::<u128>();

/// The numbers below `count`, ordered by their keys. Equal keys keep their order.
///
/// It sorts integers that hold a piece of the key, so that a comparison follows no pointer, and
/// sorts again by the next piece wherever those tie.
pub(crate) fn sorted<'a, K>(count: usize, key: K) -> impl ExactSizeIterator<Item = u32> + use<K>
where
    K: Fn(u32) -> &'a [u8],
{
    let mut entries: Vec<u128> = (0..count as u128).collect();
    let mut unsorted = vec![(0..count, 0)];
    while let Some((range, depth)) = unsorted.pop() {
        let mut start = range.start;
        let tied = &mut entries[range];
        for entry in &mut *tied {
            *entry = digit(&key(*entry as u32)[depth..]) | u128::from(*entry as u32);
        }
        tied.sort_unstable();
        for run in tied.chunk_by(|left, right| left >> 32 == right >> 32) {
            if run.len() > 1 && (run[0] >> 32) as u8 == MORE {
                unsorted.push((start..start + run.len(), depth + DIGIT));
            }
            start += run.len();
        }
    }
    entries.into_iter().map(|entry| entry as u32)
}

/// The first bytes and their number, above 32 free bits. Numbers that differ order as their keys.
#[inline]
pub(crate) fn digit(key: &[u8]) -> u128 {
    let mut bytes = [0; 16];
    match key.first_chunk::<DIGIT>() {
        Some(head) => bytes[..DIGIT].copy_from_slice(head),
        None => bytes[..key.len()].copy_from_slice(key),
    }
    bytes[DIGIT] = key.len().min(MORE.into()) as u8;
    u128::from_be_bytes(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_a_stable_sort() {
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..50 {
            let byte = |rng: &mut fastrand::Rng| if rng.u8(..16) == 0 { rng.u8(..3) * 127 } else { 0 };
            let keys: Vec<Vec<u8>> = (0..500).map(|_| (0..rng.usize(..40)).map(|_| byte(&mut rng)).collect()).collect();
            let mut expected: Vec<u32> = (0..500).collect();
            expected.sort_by_key(|&id| &keys[id as usize]);
            assert_eq!(sorted(500, |id| &keys[id as usize]).collect::<Vec<_>>(), expected);
        }
    }
}

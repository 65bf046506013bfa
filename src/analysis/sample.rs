//! A repeatable sample of a stream, in bounded memory.

/// A uniform sample of items. Each item is some bytes, and a number that the caller attaches as its label.
///
/// Whether an item is kept depends only on its index in the stream. So samples of parts of a stream can be merged into
/// the sample of the whole.
pub(super) struct Sample {
    budget: usize,
    /// An item is kept if the hash of its index has at least this many leading zeros. Each level halves the sample.
    level: u32,
    bytes: Vec<u8>,
    items: Vec<Item>,
}

struct Item {
    index_hash: u64,
    start: usize,
    len: u32,
    label: u32,
}

impl Sample {
    /// The memory counted for each item, including what callers need to sort and group the sample.
    const PER_ITEM: usize = size_of::<Item>() + 24;

    pub fn new(budget: usize) -> Self {
        Self { budget, level: 0, bytes: Vec::new(), items: Vec::new() }
    }

    /// Offers the item at `index` of the stream. Only if it is kept, `write` is called to append its bytes and return
    /// its label.
    #[inline]
    pub fn offer(&mut self, index: u64, write: impl FnOnce(&mut Vec<u8>) -> u32) {
        self.add(hash_index(index), write);
    }

    #[inline]
    fn add(&mut self, index_hash: u64, write: impl FnOnce(&mut Vec<u8>) -> u32) {
        if index_hash.leading_zeros() < self.level {
            return;
        }
        let start = self.bytes.len();
        let label = write(&mut self.bytes);
        self.items.push(Item { index_hash, start, len: (self.bytes.len() - start) as u32, label });
        while self.items.len() > 1 && self.bytes.len() + self.items.len() * Self::PER_ITEM > self.budget {
            self.thin_to(self.level + 1);
        }
    }

    fn thin_to(&mut self, level: u32) {
        self.level = level;
        self.items.retain(|item| item.index_hash.leading_zeros() >= level);
        let mut end = 0;
        for item in &mut self.items {
            self.bytes.copy_within(item.start..item.start + item.len as usize, end);
            item.start = end;
            end += item.len as usize;
        }
        self.bytes.truncate(end);
    }

    pub fn merge(&mut self, other: &Self) {
        self.thin_to(self.level.max(other.level));
        for (item, index) in other.items.iter().zip(0..) {
            self.add(item.index_hash, |out| {
                out.extend_from_slice(other.get(index).0);
                item.label
            });
        }
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn get(&self, index: u32) -> (&[u8], u32) {
        let item = &self.items[index as usize];
        (&self.bytes[item.start..][..item.len as usize], item.label)
    }

    /// The items in pseudo-random order, so that any prefix is a uniform sample too.
    pub fn shuffled(&self) -> impl Iterator<Item = (&[u8], u32)> + Clone {
        let mut indexes: Vec<u32> = (0..self.len() as u32).collect();
        indexes.sort_unstable_by_key(|&index| self.items[index as usize].index_hash);
        indexes.into_iter().map(|index| self.get(index))
    }
}

/// Hashes an index with SplitMix64's mixer, so that the sample cannot line up with a period in the data. Index 0 hashes
/// to 0, and so is always kept.
fn hash_index(index: u64) -> u64 {
    let mixed = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_of_the_parts_merge_into_the_sample_of_the_whole() {
        let sample_of = |indexes: std::ops::Range<u64>| {
            let mut sample = Sample::new(10_000);
            for index in indexes {
                sample.offer(index, |out| {
                    out.extend(index.to_string().bytes());
                    index as u32
                });
            }
            sample
        };
        let whole = sample_of(0..50_000);
        let mut merged = sample_of(49_900..50_000);
        [0..300, 300..49_900].into_iter().for_each(|part| merged.merge(&sample_of(part)));
        assert!(whole.len() > 50 && whole.shuffled().eq(merged.shuffled()));
    }
}

//! A repeatable sample of a stream, in bounded memory.

/// Items that each had the same chance, with a number that the caller attached.
///
/// An item's index alone decides whether it is kept, so the samples of parts of a stream merge into
/// the sample of the whole.
pub(super) struct Sample {
    budget: usize,
    /// An item is kept if its lot starts with this many zeros, each of which halves the chance.
    level: u32,
    bytes: Vec<u8>,
    items: Vec<Item>,
}

struct Item {
    lot: u64,
    start: usize,
    len: u32,
    label: u32,
}

impl Sample {
    /// With room to sort it, and to group it.
    const PER_ITEM: usize = size_of::<Item>() + 24;

    pub fn new(budget: usize) -> Self {
        Self { budget, level: 0, bytes: Vec::new(), items: Vec::new() }
    }

    /// `write` appends the item's bytes and gives its label. It is called only for an item that is kept.
    #[inline]
    pub fn offer(&mut self, index: u64, write: impl FnOnce(&mut Vec<u8>) -> u32) {
        self.add(lot(index), write);
    }

    #[inline]
    fn add(&mut self, lot: u64, write: impl FnOnce(&mut Vec<u8>) -> u32) {
        if lot.leading_zeros() < self.level {
            return;
        }
        let start = self.bytes.len();
        let label = write(&mut self.bytes);
        self.items.push(Item { lot, start, len: (self.bytes.len() - start) as u32, label });
        while self.items.len() > 1 && self.bytes.len() + self.items.len() * Self::PER_ITEM > self.budget {
            self.thin_to(self.level + 1);
        }
    }

    fn thin_to(&mut self, level: u32) {
        self.level = level;
        self.items.retain(|item| item.lot.leading_zeros() >= level);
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
            self.add(item.lot, |out| {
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

    /// The items by their lots, so that the first few are a sample too.
    pub fn shuffled(&self) -> impl Iterator<Item = (&[u8], u32)> + Clone {
        let mut indexes: Vec<u32> = (0..self.len() as u32).collect();
        indexes.sort_unstable_by_key(|&index| self.items[index as usize].lot);
        indexes.into_iter().map(|index| self.get(index))
    }
}

/// SplitMix64's mix, so that no period in the data can fall in with it. Index 0 is always kept.
fn lot(index: u64) -> u64 {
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

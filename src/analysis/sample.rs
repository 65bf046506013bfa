//! A repeatable sample of a stream, in bounded memory.

use crate::sort::order;

/// Items that each had the same chance, with a number that the caller attached.
pub(crate) struct Sample {
    budget: usize,
    seen: u64,
    /// An item is kept if its lot is at least this, which halves the chance each time.
    level: u8,
    bytes: Vec<u8>,
    items: Vec<Item>,
}

struct Item {
    start: usize,
    len: u32,
    label: u32,
    lot: u8,
}

impl Sample {
    /// With room to sort it.
    const PER_ITEM: usize = size_of::<Item>() + order::BYTES_PER_KEY;

    pub fn new(budget: usize) -> Self {
        Self { budget, seen: 0, level: 0, bytes: Vec::new(), items: Vec::new() }
    }

    #[inline]
    pub fn offer(&mut self, bytes: &[u8], label: u32) {
        let lot = lot(self.seen);
        self.seen += 1;
        if lot >= self.level {
            self.items.push(Item { start: self.bytes.len(), len: bytes.len() as u32, label, lot });
            self.bytes.extend_from_slice(bytes);
            while self.items.len() > 1 && self.bytes.len() + self.items.len() * Self::PER_ITEM > self.budget {
                self.halve();
            }
        }
    }

    fn halve(&mut self) {
        self.level += 1;
        self.items.retain(|item| item.lot >= self.level);
        let mut end = 0;
        for item in &mut self.items {
            self.bytes.copy_within(item.start..item.start + item.len as usize, end);
            item.start = end;
            end += item.len as usize;
        }
        self.bytes.truncate(end);
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// The items offered.
    pub fn seen(&self) -> u64 {
        self.seen
    }

    pub fn get(&self, index: u32) -> (&[u8], u32) {
        let item = &self.items[index as usize];
        (&self.bytes[item.start..][..item.len as usize], item.label)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], u32)> {
        (0..self.len() as u32).map(|index| self.get(index))
    }
}

/// At least `n` for one index in `2^n`. It is SplitMix64's mix, so that no period in the data can
/// fall in with it. Index 0 has the highest lot, so a sample is never empty.
fn lot(index: u64) -> u8 {
    let mixed = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb).leading_zeros() as u8
}

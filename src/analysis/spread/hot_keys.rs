//! Counts the records of each key in bounded memory. Whenever memory is full, it forgets the rarer half of the keys.
//!
//! A key that appears after that may have been forgotten earlier, with a count up to the highest that was dropped. So
//! each count has a margin of error, and is exact if the margin is zero. This is Manku and Motwani's lossy counting.

use std::cmp::Reverse;

use crate::combine::{Grouping, KeyTable};
use crate::simd::Isa;
use crate::simd::slices::{SliceList, Slices, Spans};

/// How many keys are looked up at once.
const BATCH: usize = 512;

/// A key with the partitioner's hash of it. Its true count is between `records` and `records + margin`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Known<'a> {
    pub key: &'a [u8],
    pub hash: u32,
    pub records: u64,
    pub margin: u64,
}

/// Records that have already been totalled by key. The keys are in the order of their first appearance.
#[derive(Clone, Copy)]
pub(super) struct Counted<'a> {
    pub keys: Slices<'a>,
    pub hashes: &'a [u32],
    pub totals: &'a [u32],
    /// For each record, the index of its key in `keys`.
    pub sequence: &'a [u32],
}

#[derive(Clone, Copy)]
struct KeyCount {
    records: u64,
    /// The highest count that had been forgotten when this key was added. That is a median of many counts, so 32 bits
    /// are enough.
    margin: u32,
    hash: u32,
}

impl KeyCount {
    fn highest(self) -> u64 {
        self.records + u64::from(self.margin)
    }
}

/// The counts of the most frequent keys seen so far. Keys are numbered in the order of their first appearance.
pub(super) struct HotKeys {
    isa: Isa,
    budget: usize,
    table: KeyTable,
    counts: Vec<KeyCount>,
    /// The highest count that any forgotten key may have had.
    forgotten: u32,
    numbers: Vec<u32>,
}

impl HotKeys {
    const PER_KEY: usize = KeyTable::PER_KEY + size_of::<KeyCount>();

    pub fn new(isa: Isa, memory: usize) -> Self {
        // The other third is needed to copy the surviving keys to a new table, and to rank the keys at the end.
        let budget = memory / 3 * 2;
        Self { isa, budget, table: KeyTable::default(), counts: Vec::new(), forgotten: 0, numbers: Vec::new() }
    }

    fn memory(&self) -> usize {
        self.table.memory() + size_of_val(&self.counts[..])
    }

    /// Whether these keys fit even if they are all new.
    fn has_room_for(&self, keys: Slices) -> bool {
        self.memory() + keys.iter().map(|key| key.len() + Self::PER_KEY).sum::<usize>() <= self.budget
    }

    /// Counts one record for each key. Keys are forgotten at the same record however the input was cut into batches.
    pub fn add(&mut self, keys: Slices, hashes: &[u32]) {
        let mut start = 0;
        while start < keys.len() {
            let mut count = BATCH.min(keys.len() - start);
            while count > 1 && !self.has_room_for(keys.range(start..start + count)) {
                count /= 2;
            }
            self.count(keys.range(start..start + count), &hashes[start..], |_| 1);
            while self.memory() > self.budget {
                self.forget_rarer_half();
            }
            start += count;
        }
    }

    /// Adds totalled records, with the same result as adding them one by one. If memory could fill up along the way, it
    /// falls back on doing exactly that.
    pub fn add_counted(&mut self, Counted { keys, hashes, totals, sequence }: Counted) {
        if self.has_room_for(keys) {
            for start in (0..keys.len()).step_by(BATCH) {
                let batch = keys.range(start..keys.len().min(start + BATCH));
                self.count(batch, &hashes[start..], |row| totals[start + row]);
            }
            return;
        }
        let mut spans = Spans::default();
        let mut batch_hashes = Vec::new();
        for numbers in sequence.chunks(BATCH) {
            spans.clear();
            batch_hashes.clear();
            for &number in numbers {
                let key = keys.get(number as usize);
                spans.push(key.start, key.end);
                batch_hashes.push(hashes[number as usize]);
            }
            self.add(spans.of(keys.data), &batch_hashes);
        }
    }

    fn count(&mut self, keys: Slices, hashes: &[u32], records: impl Fn(usize) -> u32) {
        self.table.assign(self.isa, keys, &mut self.numbers);
        for (row, &number) in self.numbers.iter().enumerate() {
            match self.counts.get_mut(number as usize) {
                Some(count) => count.records += u64::from(records(row)),
                None => self.counts.push(KeyCount {
                    records: records(row).into(),
                    margin: self.forgotten,
                    hash: hashes[row],
                }),
            }
        }
    }

    fn forget_rarer_half(&mut self) {
        let mut highest: Vec<u64> = self.counts.iter().map(|count| count.highest()).collect();
        let median = *highest.select_nth_unstable((self.counts.len() - 1) / 2).1;
        self.forgotten = median.try_into().unwrap_or(u32::MAX);
        drop(highest);

        self.table.release_slots();
        let old = std::mem::take(&mut self.table);
        let mut keys = SliceList::default();
        let mut number = 0;
        self.counts.retain(|count| {
            let stays = count.highest() > median;
            if stays {
                keys.push(old.key(number));
            }
            if keys.slices().len() == BATCH || number as usize + 1 == old.len() {
                self.table.assign(self.isa, keys.slices(), &mut self.numbers);
                keys.clear();
            }
            number += 1;
            stays
        });
    }

    pub fn len(&self) -> usize {
        self.counts.len()
    }

    /// Whether no key was forgotten.
    pub fn is_exact(&self) -> bool {
        self.forgotten == 0
    }

    /// The numbers of the keys that were not forgotten, the most frequent first. Ties are in the order of first
    /// appearance.
    pub fn ranks(&self) -> Vec<u32> {
        let mut numbers: Vec<u32> = (0..self.counts.len() as u32).collect();
        numbers.sort_unstable_by_key(|&number| (Reverse(self.counts[number as usize].records), number));
        numbers
    }

    pub fn get(&self, number: u32) -> Known<'_> {
        let KeyCount { records, margin, hash } = self.counts[number as usize];
        Known { key: self.table.key(number), hash, records, margin: margin.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn true_counts_lie_within_the_margins_and_batches_do_not_matter() {
        let mut rng = fastrand::Rng::with_seed(5);
        let ranks: Vec<u32> = (0..50_000).map(|_| 10_000f64.powf(rng.f64()) as u32).collect();
        let keys: SliceList = ranks.iter().map(u32::to_string).collect();
        let count_in_batches = |size: usize| {
            let mut hot = HotKeys::new(Isa::best(), 30_000);
            (0..ranks.len()).step_by(size).for_each(|at| hot.add(keys.slices().range(at..at + size), &ranks[at..]));
            assert!(!hot.is_exact());
            let known = hot.ranks().into_iter().map(|number| hot.get(number));
            known.map(|hot| (hot.key.to_vec(), hot.hash, hot.records, hot.margin)).collect::<Vec<_>>()
        };
        let counts = count_in_batches(500);
        assert_eq!(counts, count_in_batches(1));
        assert_eq!(counts[0].0, b"1");
        for (key, hash, records, margin) in counts {
            assert_eq!(key, hash.to_string().as_bytes());
            let truth = keys.slices().iter().filter(|other| other.bytes() == key).count() as u64;
            assert!((records..=records + margin).contains(&truth));
        }
    }
}

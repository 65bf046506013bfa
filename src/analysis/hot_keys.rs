//! Counts keys in bounded memory, by forgetting the rarest whenever that is full.
//!
//! A key that comes back may have been forgotten with as high a count as any other. So each count
//! has a margin, and is exact if that is zero (lossy counting, after Manku and Motwani).

use std::cmp::Reverse;

use crate::combine::{Grouping, KeyTable};
use crate::simd::Isa;
use crate::simd::slices::{SliceList, Slices};

/// A key that has from `records` to `records + margin` records.
#[derive(Clone, Copy)]
pub(crate) struct HotKey<'a> {
    pub key: &'a [u8],
    pub records: u64,
    pub margin: u64,
}

#[derive(Clone, Copy)]
struct Count {
    records: u64,
    margin: u64,
}

pub(crate) struct HotKeys {
    isa: Isa,
    budget: usize,
    table: KeyTable,
    counts: Vec<Count>,
    /// No forgotten key had more records.
    forgotten: u64,
    numbers: Vec<u32>,
}

impl HotKeys {
    const PER_KEY: usize = KeyTable::PER_KEY + size_of::<Count>();

    pub fn new(isa: Isa, memory: usize) -> Self {
        // The rest is for the keys that outlive a table, and for ranking them in the end.
        let budget = memory / 3 * 2;
        Self { isa, budget, table: KeyTable::default(), counts: Vec::new(), forgotten: 0, numbers: Vec::new() }
    }

    fn memory(&self) -> usize {
        self.table.memory() + size_of_val(&self.counts[..])
    }

    /// Keys are forgotten at the same record, however the input was cut into batches.
    pub fn add(&mut self, mut keys: Slices) {
        while keys.len() > 0 {
            let mut count = keys.len();
            while count > 1 && self.memory() + count * Self::PER_KEY + keys.range(0..count).extent().len() > self.budget
            {
                count /= 2;
            }
            self.table.assign(self.isa, keys.range(0..count), &mut self.numbers);
            self.counts.resize(self.table.len(), Count { records: 0, margin: self.forgotten });
            self.numbers.iter().for_each(|&number| self.counts[number as usize].records += 1);
            while self.memory() > self.budget {
                self.forget_rarer_half();
            }
            keys = keys.range(count..keys.len());
        }
    }

    fn forget_rarer_half(&mut self) {
        let mut highest: Vec<u64> = self.counts.iter().map(|count| count.records + count.margin).collect();
        self.forgotten = *highest.select_nth_unstable((self.counts.len() - 1) / 2).1;
        drop(highest);

        let (old, mut key, mut number) = (std::mem::take(&mut self.table), SliceList::default(), 0);
        self.counts.retain(|count| {
            let stays = count.records + count.margin > self.forgotten;
            if stays {
                key.clear();
                key.push(old.key(number));
                self.table.assign(self.isa, key.slices(), &mut self.numbers);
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

    /// The keys still known, the most frequent first, and otherwise in the order in which they came.
    pub fn ranked(&self) -> impl ExactSizeIterator<Item = HotKey<'_>> + Clone {
        let mut numbers: Vec<u32> = (0..self.counts.len() as u32).collect();
        numbers.sort_unstable_by_key(|&number| (Reverse(self.counts[number as usize].records), number));
        numbers.into_iter().map(|number| {
            let Count { records, margin } = self.counts[number as usize];
            HotKey { key: self.table.key(number), records, margin }
        })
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
            (0..ranks.len()).step_by(size).for_each(|at| hot.add(keys.slices().range(at..at + size)));
            assert!(!hot.is_exact());
            hot.ranked().map(|hot| (hot.key.to_vec(), hot.records, hot.margin)).collect::<Vec<_>>()
        };
        let counts = count_in_batches(500);
        assert_eq!(counts, count_in_batches(1));
        assert_eq!(counts[0].0, b"1");
        for (key, records, margin) in counts {
            let truth = keys.slices().iter().filter(|other| other.bytes() == key).count() as u64;
            assert!((records..=records + margin).contains(&truth));
        }
    }
}

//! A queue of records, which can find the earliest whose numbers all lie within given bounds.
//!
//! Stretches of the queue are indexed by k-d trees. As in a binary counter, two trees of a size are rebuilt as one,
//! so there are only a few trees. Each node knows its earliest record, which lets a search skip most nodes.

use std::ops::{Range, RangeInclusive};

/// So many records are searched one by one.
const LEAF: usize = 16;
/// About what a record takes beside its numbers and its text, with its share of a tree.
const OVERHEAD: usize = 128;

/// The bounds of one number.
pub(super) type Bounds = RangeInclusive<u64>;

/// Records come by their rising first number. The caller drops those in which that number is too low, so a search
/// looks only at the other numbers.
#[derive(Default)]
pub(super) struct Waiting {
    records: Records,
    /// No earlier record is still waiting.
    front: usize,
    /// Each tree with the end of its stretch. The records after the last are in no tree yet.
    trees: Vec<(Node, usize)>,
    /// The memory of the records that still wait, and of those that have left.
    size: usize,
    unused: usize,
}

#[derive(Default)]
struct Records {
    /// How many numbers each record has.
    width: usize,
    numbers: Vec<u64>,
    texts: Vec<u8>,
    text_ends: Vec<usize>,
    /// How often each record is there. Zero once it has left.
    counts: Vec<u64>,
}

impl Records {
    fn len(&self) -> usize {
        self.counts.len()
    }

    fn numbers(&self, record: usize) -> &[u64] {
        &self.numbers[record * self.width..][..self.width]
    }

    fn text(&self, record: usize) -> &[u8] {
        let start = record.checked_sub(1).map_or(0, |before| self.text_ends[before]);
        &self.texts[start..self.text_ends[record]]
    }

    fn size(&self, record: usize) -> usize {
        size_of_val(self.numbers(record)) + self.text(record).len() + OVERHEAD
    }

    fn push(&mut self, numbers: &[u64], text: &[u8], count: u64) {
        self.width = numbers.len();
        self.numbers.extend_from_slice(numbers);
        self.texts.extend_from_slice(text);
        self.text_ends.push(self.texts.len());
        self.counts.push(count);
    }

    fn clear(&mut self) {
        self.numbers.clear();
        self.texts.clear();
        self.text_ends.clear();
        self.counts.clear();
    }

    fn matches(&self, record: usize, wanted: &[Bounds]) -> bool {
        let mut later_numbers = wanted.iter().zip(self.numbers(record)).skip(1);
        self.counts[record] > 0 && later_numbers.all(|(bounds, number)| bounds.contains(number))
    }
}

impl Waiting {
    /// The memory that the waiting records take.
    pub fn size(&self) -> usize {
        self.size
    }

    /// All records that wait together have the same number of numbers.
    pub fn push(&mut self, numbers: &[u64], text: &[u8], count: u64) {
        self.records.push(numbers, text, count);
        self.size += self.records.size(self.records.len() - 1);
    }

    /// Removes the first records while `is_too_low` says so of their numbers. `leave` gets each text and its count.
    pub fn drop_while(&mut self, is_too_low: impl Fn(&[u64]) -> bool, mut leave: impl FnMut(&[u8], u64)) {
        while self.front < self.records.len() && is_too_low(self.records.numbers(self.front)) {
            if let count @ 1.. = self.records.counts[self.front] {
                leave(self.records.text(self.front), count);
                self.reduce(self.front, count);
            }
            self.front += 1;
        }
        self.compact();
    }

    /// Removes up to `most` copies of the earliest records within the bounds, and returns how many it has removed.
    pub fn take(&mut self, wanted: &[Bounds], most: u64) -> u64 {
        let mut taken = 0;
        while taken < most
            && let Some(record) = self.find(wanted)
        {
            let count = self.records.counts[record].min(most - taken);
            self.reduce(record, count);
            taken += count;
        }
        self.compact();
        taken
    }

    fn reduce(&mut self, record: usize, count: u64) {
        self.records.counts[record] -= count;
        if self.records.counts[record] == 0 {
            self.size -= self.records.size(record);
            self.unused += self.records.size(record);
        }
    }

    fn find(&mut self, wanted: &[Bounds]) -> Option<usize> {
        self.front += self.records.counts[self.front..].iter().take_while(|&&count| count == 0).count();
        // Where the sides agree, the first record is the partner, and no tree is ever built.
        if self.front == self.records.len() {
            return None;
        } else if self.records.matches(self.front, wanted) {
            return Some(self.front);
        }
        self.index();
        let mut unindexed = self.end_of_trees()..self.records.len();
        let in_tree = self.trees.iter_mut().find_map(|(tree, _)| tree.find(&self.records, wanted, usize::MAX));
        in_tree.or_else(|| unindexed.find(|&record| self.records.matches(record, wanted)))
    }

    fn end_of_trees(&self) -> usize {
        self.trees.last().map_or(0, |(_, end)| *end)
    }

    /// Puts the latest records into a tree, together with the last trees that are not much larger.
    fn index(&mut self) {
        let mut stretch: Range<usize> = self.end_of_trees()..self.records.len();
        if stretch.len() < LEAF {
            return;
        }
        while let Some(last) = self.trees.pop() {
            if stretch.start - self.end_of_trees() >= 2 * stretch.len() {
                self.trees.push(last);
                break;
            }
            stretch.start = self.end_of_trees();
        }
        let mut members: Vec<_> = stretch.clone().filter(|&record| self.records.counts[record] > 0).collect();
        self.trees.push((Node::new(&self.records, &mut members), stretch.end));
    }

    /// Frees the records that have left, once they take more than the others.
    fn compact(&mut self) {
        if self.unused <= self.size {
            return;
        }
        if self.size == 0 {
            self.records.clear();
        } else {
            let old = std::mem::take(&mut self.records);
            for record in (0..old.len()).filter(|&record| old.counts[record] > 0) {
                self.records.push(old.numbers(record), old.text(record), old.counts[record]);
            }
        }
        self.trees.clear();
        self.front = 0;
        self.unused = 0;
    }
}

struct Node {
    /// The bounds of its records' numbers, from the second number on.
    extent: Vec<Bounds>,
    /// None of its waiting records is earlier. A search brings this up to date.
    earliest: usize,
    content: Content,
}

enum Content {
    /// Rising.
    Records(Vec<usize>),
    Halves(Box<[Node; 2]>),
}

impl Node {
    fn new(records: &Records, members: &mut [usize]) -> Self {
        let bounds_of = |axis: usize| {
            let numbers = members.iter().map(|&record| records.numbers(record)[axis]);
            numbers.clone().min().unwrap_or(0)..=numbers.max().unwrap_or(0)
        };
        let extent: Vec<_> = (1..records.width).map(bounds_of).collect();
        let earliest = members.iter().copied().min().unwrap_or(usize::MAX);
        let widest = (1..records.width).zip(&extent).max_by_key(|(_, bounds)| bounds.end() - bounds.start());
        let content = match widest {
            Some((axis, _)) if members.len() > LEAF => {
                let middle = members.len() / 2;
                members.select_nth_unstable_by_key(middle, |&record| (records.numbers(record)[axis], record));
                let (lower, upper) = members.split_at_mut(middle);
                Content::Halves(Box::new([Self::new(records, lower), Self::new(records, upper)]))
            }
            _ => {
                members.sort_unstable();
                Content::Records(members.to_vec())
            }
        };
        Self { extent, earliest, content }
    }

    /// The earliest record within the bounds, if it is earlier than `before`.
    fn find(&mut self, records: &Records, wanted: &[Bounds], before: usize) -> Option<usize> {
        let is_apart = |(own, wanted): (&Bounds, &Bounds)| own.end() < wanted.start() || wanted.end() < own.start();
        if self.earliest >= before || self.extent.iter().zip(wanted.iter().skip(1)).any(is_apart) {
            return None;
        }
        match &mut self.content {
            Content::Records(members) => {
                members.retain(|&record| records.counts[record] > 0);
                self.earliest = members.first().copied().unwrap_or(usize::MAX);
                members.iter().copied().find(|&record| record < before && records.matches(record, wanted))
            }
            Content::Halves(halves) => {
                if halves[1].earliest < halves[0].earliest {
                    halves.reverse();
                }
                let first = halves[0].find(records, wanted, before);
                let second = halves[1].find(records, wanted, first.unwrap_or(before));
                self.earliest = halves[0].earliest.min(halves[1].earliest);
                second.or(first)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_a_search_from_the_front_finds() {
        let mut rng = fastrand::Rng::with_seed(32);
        for round in 0..40 {
            let width = 1 + round % 4;
            let reach = rng.u64(1..30);
            let window = rng.u64(50..3000);
            let mut waiting = Waiting::default();
            let mut model: Vec<(Vec<u64>, u64)> = Vec::new();
            for first in 0..3000u64 {
                let numbers: Vec<_> = (0..width).map(|axis| if axis == 0 { first } else { rng.u64(..200) }).collect();
                let count = rng.u64(1..4);
                if rng.u8(..5) < 3 {
                    waiting.push(&numbers, &first.to_be_bytes(), count);
                    model.push((numbers, count));
                    continue;
                }
                let mut left = Vec::new();
                let is_too_low = |numbers: &[u64]| numbers[0] + window < first;
                waiting.drop_while(is_too_low, |text, count| left.push((text.to_vec(), count)));
                let dropped = model.extract_if(.., |(numbers, _)| is_too_low(numbers));
                assert!(dropped.map(|(numbers, count)| (numbers[0].to_be_bytes().to_vec(), count)).eq(left));

                let wanted: Vec<_> =
                    numbers.iter().map(|number| number.saturating_sub(reach)..=number + reach).collect();
                let mut taken = 0;
                model.retain_mut(|(numbers, own)| {
                    if (1..width).all(|axis| wanted[axis].contains(&numbers[axis])) {
                        let share = (count - taken).min(*own);
                        taken += share;
                        *own -= share;
                    }
                    *own > 0
                });
                assert_eq!(waiting.take(&wanted, count), taken, "round {round}");
            }
        }
    }
}

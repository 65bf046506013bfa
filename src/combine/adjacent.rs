//! Groups neighbouring rows that have the same key.

use super::groups::Grouping;
use crate::simd::Isa;
use crate::slices::Slices;

/// The keys of the runs not yet printed.
#[derive(Default)]
pub(crate) struct Runs {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Runs {
    fn start(&self, run: usize) -> usize {
        run.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    fn push(&mut self, key: &[u8]) {
        self.bytes.extend_from_slice(key);
        self.ends.push(self.bytes.len());
    }

    /// Forgets the first `count` runs.
    pub(super) fn remove(&mut self, count: usize) {
        let removed = self.start(count);
        self.bytes.drain(..removed);
        self.ends.drain(..count);
        self.ends.iter_mut().for_each(|end| *end -= removed);
    }
}

impl Grouping for Runs {
    const PER_KEY: usize = 0;

    fn assign(&mut self, _: Isa, keys: Slices, groups: &mut Vec<u32>) {
        let mut run_key = keys.get(0);
        if self.len() == 0 || self.key(self.len() as u32 - 1) != run_key.bytes() {
            self.push(run_key.bytes());
        }
        let (mut run, mut run_word) = (self.len() as u32 - 1, run_key.word::<16>());
        groups.resize(keys.len(), 0);
        for (key, group) in keys.iter().zip(groups) {
            if key.len() != run_key.len()
                || key.word::<16>() != run_word
                || key.len() > 16 && key.bytes() != run_key.bytes()
            {
                self.push(key.bytes());
                (run, run_key, run_word) = (run + 1, key, key.word::<16>());
            }
            *group = run;
        }
    }

    fn len(&self) -> usize {
        self.ends.len()
    }

    fn key(&self, group: u32) -> &[u8] {
        &self.bytes[self.start(group as usize)..self.ends[group as usize]]
    }

    /// Runs are printed after every step, so they never add up.
    fn memory(&self) -> usize {
        0
    }
}

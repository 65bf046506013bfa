//! Groups neighbouring rows that have the same key.

use super::Grouping;
use crate::simd::Isa;
use crate::simd::slices::Slices;

/// The keys of the runs not yet printed.
#[derive(Default)]
pub(crate) struct Neighbours {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    changes: Vec<u32>,
    /// Whether each row starts a run, whatever its key.
    pub keeps_rows_apart: bool,
}

impl Neighbours {
    fn start(&self, run: usize) -> usize {
        run.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    fn push(&mut self, key: &[u8]) {
        self.bytes.extend_from_slice(key);
        self.ends.push(self.bytes.len());
    }

    pub fn assign_one(&mut self, key: &[u8]) -> usize {
        if self.len() == 0 || self.key(self.len() as u32 - 1) != key {
            self.push(key);
        }
        self.len() - 1
    }

    /// Forgets the first `count` runs.
    pub fn remove(&mut self, count: usize) {
        let removed = self.start(count);
        self.bytes.drain(..removed);
        self.ends.drain(..count);
        self.ends.iter_mut().for_each(|end| *end -= removed);
    }
}

impl Grouping for Neighbours {
    const PER_KEY: usize = 0;

    fn assign(&mut self, isa: Isa, keys: Slices, groups: &mut Vec<u32>) {
        if self.keeps_rows_apart {
            groups.clear();
            groups.extend((self.len()..self.len() + keys.len()).map(|run| run as u32));
            return keys.iter().for_each(|key| self.push(key.bytes()));
        }
        self.assign_one(keys.get(0).bytes());
        let mut changes = std::mem::take(&mut self.changes);
        isa.find_changes(keys, &mut changes);
        groups.clear();
        for &row in &changes {
            groups.resize(row as usize, self.len() as u32 - 1);
            self.push(keys.get(row as usize).bytes());
        }
        groups.resize(keys.len(), self.len() as u32 - 1);
        self.changes = changes;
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

//! How much each partition gets.

use crate::error::show::grouped;
use crate::error::{Error, Result};
use crate::partition::Placed;

/// Each has its own counters.
const MAX_PARTITIONS: u64 = 1_000_000;

/// An amount for each partition.
#[derive(Clone)]
pub(crate) struct Load(pub Vec<u64>);

impl Load {
    /// Refuses to keep loads for these numbers of partitions if that would take too much memory.
    pub fn check_size(counts: &[u32]) -> Result<()> {
        if counts.iter().copied().map(u64::from).sum::<u64>() <= MAX_PARTITIONS {
            return Ok(());
        }
        Err(Error::usage(format!(
            "the load can be counted for at most {} partitions in all; lower -n",
            grouped(MAX_PARTITIONS)
        )))
    }

    pub fn new(partitions: u32) -> Self {
        Self(vec![0; partitions as usize])
    }

    pub fn add_records(&mut self, placed: &Placed) {
        placed.partitions.iter().for_each(|&partition| self.0[partition as usize] += 1);
    }

    /// Each line counts with one byte for its end.
    pub fn add_bytes(&mut self, placed: &Placed) {
        for (line, &partition) in placed.lines.iter().zip(placed.partitions) {
            self.0[partition as usize] += line.len() as u64 + 1;
        }
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    pub fn most(&self) -> u64 {
        self.0.iter().copied().max().unwrap_or(0)
    }

    /// The first of the partitions that have the most.
    pub fn fullest(&self) -> usize {
        let most = self.most();
        self.0.iter().position(|&amount| amount == most).unwrap_or(0)
    }

    pub fn empty(&self) -> u64 {
        self.0.iter().filter(|&&amount| amount == 0).count() as u64
    }

    /// An amount over the mean for one partition.
    pub fn over_mean(&self, amount: u64) -> f64 {
        amount as f64 * self.0.len() as f64 / self.total().max(1) as f64
    }
}

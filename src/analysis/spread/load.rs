//! The load on each partition, in records or bytes.

use crate::error::cause::CheckFault;
use crate::error::show::grouped;
use crate::error::{Error, Result};

/// The limit on all partitions together, since each takes a counter in memory.
const MAX_PARTITIONS: u64 = 1_000_000;

/// The records or the bytes in each partition, indexed by partition.
pub(crate) struct Load(pub Vec<u64>);

impl Load {
    /// Refuses these numbers of partitions if their counters together would take too much memory.
    pub fn check_size(counts: &[u32]) -> Result<()> {
        if counts.iter().copied().map(u64::from).sum::<u64>() <= MAX_PARTITIONS {
            return Ok(());
        }
        let message = format!("the load can be counted for at most {} partitions in all", grouped(MAX_PARTITIONS));
        Err(Error::usage(message).because(CheckFault::TooManyPartitions))
    }

    pub fn new(partitions: u32) -> Self {
        Self(vec![0; partitions as usize])
    }

    pub fn add_records(&mut self, partitions: &[u32]) {
        self.add(partitions, std::iter::repeat(1));
    }

    pub fn add(&mut self, partitions: &[u32], amounts: impl Iterator<Item = u64>) {
        partitions.iter().zip(amounts).for_each(|(&partition, amount)| self.0[partition as usize] += amount);
    }

    pub fn merge(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(amount, more)| *amount += more);
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    pub fn most(&self) -> u64 {
        self.0.iter().copied().max().unwrap_or(0)
    }

    /// The partition with the highest load. Among ties, the lowest.
    pub fn fullest(&self) -> usize {
        let most = self.most();
        self.0.iter().position(|&amount| amount == most).unwrap_or(0)
    }

    pub fn empty(&self) -> u64 {
        self.0.iter().filter(|&&amount| amount == 0).count() as u64
    }

    /// `amount` divided by the mean load of a partition.
    pub fn over_mean(&self, amount: u64) -> f64 {
        amount as f64 * self.0.len() as f64 / self.total().max(1) as f64
    }
}

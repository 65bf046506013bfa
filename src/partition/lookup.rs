//! A look-up from key to partition.

use foldhash::HashMap;

use super::family::{Family, Fold};
use crate::error::cause::PlaceFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::java::{TEXT_SEED, hash31};

/// A table that assigns a partition to each listed key.
///
/// ```
/// use partcomb::{Partitioner, Scheme, Table, Unlisted};
///
/// let mut table = Table::default();
/// table.insert(b"Henan", 1)?;
/// let partitioner = Partitioner::new(Scheme::Table(table, Unlisted::Partition(0)), 2)?;
/// assert_eq!(partitioner.partition(b"Henan")?, 1);
/// assert_eq!(partitioner.partition(b"Hebei")?, 0);
/// # Ok::<(), partcomb::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Table(HashMap<Box<[u8]>, u32>);

/// Where a key goes if the [`Table`] does not list it.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Unlisted {
    /// An unlisted key is an error.
    Error,
    /// An unlisted key goes where Hadoop's default hash puts it.
    Hash,
    /// An unlisted key goes to this partition.
    Partition(u32),
}

impl Table {
    /// Lists a key.
    ///
    /// # Errors
    /// If it is already listed with another partition.
    pub fn insert(&mut self, key: &[u8], partition: u32) -> Result<()> {
        match *self.0.entry(key.into()).or_insert(partition) {
            listed if listed == partition => Ok(()),
            listed => Err(Error::data(format!(
                "the key {} is given partition {partition}, but already has {listed}; keep one of them",
                quote(key)
            ))),
        }
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &[u8]> {
        self.0.keys().map(|key| &**key)
    }

    pub(crate) fn check_partition(partition: u32, partitions: u32) -> Result<()> {
        if partition < partitions {
            return Ok(());
        }
        Err(Error::data(lacks(partition, partitions)).because(PlaceFault::NeedsPartition(partition)))
    }
}

fn lacks(partition: u32, partitions: u32) -> String {
    format!("partition {partition} does not exist among {partitions}, since partitions count from 0")
}

pub(super) struct Lookup {
    table: Table,
    unlisted: Unlisted,
}

impl Lookup {
    pub fn new(table: Table, unlisted: Unlisted, partitions: u32) -> Result<Self> {
        Table::check_partition(table.0.values().copied().max().unwrap_or(0), partitions)?;
        if let Unlisted::Partition(partition) = unlisted
            && partition >= partitions
        {
            return Err(
                Error::usage(lacks(partition, partitions)).because(PlaceFault::UnlistedNeedsPartition(partition))
            );
        }
        Ok(Self { table, unlisted })
    }
}

impl Family for Lookup {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        match (self.table.0.get(key), self.unlisted) {
            (Some(&partition), _) | (None, Unlisted::Partition(partition)) => Ok(partition),
            (None, Unlisted::Hash) => Ok(hash31(TEXT_SEED, key) as u32),
            (None, Unlisted::Error) => {
                Err(Error::data(format!("the key {} is not in the table", quote(key))).because(PlaceFault::Unlisted))
            }
        }
    }

    fn fold(&self) -> Fold {
        Fold::Direct
    }
}

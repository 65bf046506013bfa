//! The partitioners. Each [`Family`] hashes keys; [`Partitioner`] is the one dispatch over them.

mod binary;
mod engines;
mod integer;
mod key_field;
mod length;
mod range;
mod range_trie;
pub(crate) mod route;
mod select;
mod string;
mod table;
mod text;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

pub use range::SplitPoints;
pub(crate) use select::{Placed, Placer, Selector};
pub use table::{Table, Unlisted};

use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::java::Modulus;
use crate::simd::Isa;
use crate::simd::slices::{Slices, Spans};

/// Java counts partitions in an `int`.
pub(crate) const MAX_PARTITIONS: u32 = i32::MAX as u32;

/// A way to choose partitions, with its options.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Scheme {
    /// Hadoop's `HashPartitioner` on `Text` or `BytesWritable`: Streaming's default.
    Text,
    /// `HashPartitioner` on `String.hashCode`.
    String,
    /// `HashPartitioner` on an `IntWritable`, written in decimal.
    Int,
    /// `HashPartitioner` on a `LongWritable`, written in decimal.
    Long,
    /// `BinaryPartitioner`.
    Binary {
        /// The first byte to hash. A negative offset counts from the end.
        left_offset: i32,
        /// The last byte to hash; Hadoop's default is -1.
        right_offset: i32,
    },
    /// `KeyFieldBasedPartitioner`.
    KeyField {
        /// As in `mapreduce.partition.keypartitioner.options`, such as `-k2,2`.
        options: String,
        /// As in `mapreduce.map.output.key.field.separator`.
        separator: Vec<u8>,
    },
    /// `TotalOrderPartitioner` on `Text`.
    Range(SplitPoints),
    /// The key's length in UTF-16 units, modulo the number of partitions.
    Length {
        /// Longer keys go to partition 0.
        max_length: Option<u32>,
    },
    /// A look-up.
    Table(Table, Unlisted),
    /// The default of Kafka's Java producer.
    Kafka,
    /// The default of librdkafka.
    Librdkafka,
    /// Spark's `HashPartitioner` on a JVM string.
    SparkRdd,
    /// Spark SQL's `pmod(hash(column), n)` on a string column.
    SparkSql,
    /// Hive's bucketing version 1 on a string column.
    HiveV1,
    /// Hive's bucketing version 2 on a string column.
    HiveV2,
}

impl Scheme {
    /// For a scheme that hashes only a part of each key: one that places that part as it does the key.
    pub(crate) fn for_hashed_bytes(&self) -> Option<Self> {
        match self {
            Self::Binary { .. } => Some(Self::Text),
            // Both take the 31-hash of the bytes from a seed of zero.
            Self::KeyField { options, .. } if !options.is_empty() => Some(Self::HiveV1),
            _ => None,
        }
    }

    fn family(self, partitions: Modulus) -> Result<Arc<dyn Family>> {
        Ok(match self {
            Self::Text => Arc::new(text::TEXT),
            Self::String => Arc::new(string::JavaString(Fold::LowBits)),
            Self::Int => Arc::new(integer::Int),
            Self::Long => Arc::new(integer::Long),
            Self::Binary { left_offset, right_offset } => Arc::new(binary::Binary { left_offset, right_offset }),
            Self::KeyField { options, separator } => key_field::family(&options, &separator)?,
            Self::Range(points) => Arc::new(range::Range::new(points, partitions.get())?),
            Self::Length { max_length } => Arc::new(length::Length { max_length }),
            Self::Table(table, unlisted) => Arc::new(table::Lookup::new(table, unlisted, partitions)?),
            Self::Kafka => Arc::new(engines::Kafka),
            Self::Librdkafka => Arc::new(engines::Librdkafka),
            Self::SparkRdd => Arc::new(string::JavaString(Fold::Floor)),
            Self::SparkSql => Arc::new(engines::SparkSql),
            Self::HiveV1 => Arc::new(text::HIVE_V1),
            Self::HiveV2 => Arc::new(engines::HiveV2),
        })
    }
}

/// How a hash becomes a partition.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Fold {
    /// `(hash & Integer.MAX_VALUE) % n`.
    LowBits,
    /// The non-negative remainder of the signed hash.
    Floor,
    /// The remainder of the unsigned hash.
    Unsigned,
    /// There is no hash: the family gives the partition itself.
    Direct,
}

impl Fold {
    #[inline(always)]
    fn apply(self, hash: u32, partitions: Modulus) -> u32 {
        match self {
            Self::LowBits => partitions.of_low_bits(hash),
            Self::Floor if (hash as i32) < 0 => partitions.get() - 1 - partitions.of_low_bits(!hash),
            Self::Floor => partitions.of_low_bits(hash),
            Self::Unsigned => hash % partitions.get(),
            Self::Direct => hash,
        }
    }
}

/// Buffers that a family may use for one batch.
#[derive(Clone, Default)]
pub(crate) struct Scratch {
    spans: Spans,
    more_spans: Spans,
    rows: Vec<u32>,
}

/// One kind of partitioner. Only `hash` is needed; `hash_all` is there to be faster.
trait Family: Send + Sync {
    fn hash(&self, key: &[u8]) -> Result<u32>;

    fn fold(&self) -> Fold {
        Fold::LowBits
    }

    /// Sets `hashes`. On an error they reach up to the key at fault.
    fn hash_all(&self, _isa: Isa, keys: Slices, _scratch: &mut Scratch, hashes: &mut Vec<u32>) -> Result<()> {
        hash_each(self, keys, hashes)
    }

    /// The part of the key that decides its partition.
    fn hashed_bytes<'a>(&self, key: &'a [u8]) -> Cow<'a, [u8]> {
        Cow::Borrowed(key)
    }
}

fn hash_each(family: &(impl Family + ?Sized), keys: Slices, hashes: &mut Vec<u32>) -> Result<()> {
    hashes.clear();
    for key in keys.iter() {
        hashes.push(family.hash(key.bytes()).map_err(|error| error.at_record(hashes.len()))?);
    }
    Ok(())
}

#[cold]
fn java_throws(key: &[u8], exception: &str, remedy: &str) -> Error {
    Error::data(format!("Java throws {exception} on the key {}; {remedy}", quote(key)))
}

/// Gives each key the partition that Java would.
///
/// ```
/// use partcomb::{Partitioner, Scheme};
///
/// let key = "東京".as_bytes();
/// assert_eq!(Partitioner::new(Scheme::Text, 10)?.partition(key)?, 5);
/// assert_eq!(Partitioner::new(Scheme::Kafka, 10)?.partition(key)?, 3);
/// # Ok::<(), partcomb::Error>(())
/// ```
#[derive(Clone)]
pub struct Partitioner {
    family: Arc<dyn Family>,
    partitions: Modulus,
}

impl Partitioner {
    /// Sets up `scheme` for a number of partitions, from 1 to 2,147,483,647.
    ///
    /// # Errors
    /// If the number is out of range, or the scheme's options are malformed or do not fit it.
    pub fn new(scheme: Scheme, partitions: u32) -> Result<Self> {
        if !(1..=MAX_PARTITIONS).contains(&partitions) {
            return Err(Error::usage(format!("the number of partitions must be from 1 to {MAX_PARTITIONS}")));
        }
        let partitions = Modulus::new(partitions);
        Ok(Self { family: scheme.family(partitions)?, partitions })
    }

    /// The number of partitions.
    pub fn partitions(&self) -> u32 {
        self.partitions.get()
    }

    /// The partition of a key. With one partition nothing is hashed, as in Hadoop.
    ///
    /// # Errors
    /// Where Java throws, and for a key that the scheme gives no partition.
    pub fn partition(&self, key: &[u8]) -> Result<u32> {
        if self.partitions() == 1 {
            return Ok(0);
        }
        Ok(self.family.fold().apply(self.family.hash(key)?, self.partitions))
    }

    /// Sets `partitions`. On an error they reach up to the key at fault.
    pub(crate) fn partition_all(
        &self,
        isa: Isa,
        keys: Slices,
        scratch: &mut Scratch,
        partitions: &mut Vec<u32>,
    ) -> Result<()> {
        if self.partitions() == 1 {
            partitions.clear();
            partitions.resize(keys.len(), 0);
            return Ok(());
        }
        let result = self.family.hash_all(isa, keys, scratch, partitions);
        let (fold, modulus, hashes) = (self.family.fold(), self.partitions, partitions.iter_mut());
        isa.vectorize(
            #[inline(always)]
            || match fold {
                Fold::LowBits => hashes.for_each(|hash| *hash = Fold::LowBits.apply(*hash, modulus)),
                _ => hashes.for_each(|hash| *hash = fold.apply(*hash, modulus)),
            },
        );
        result
    }

    /// The hash as its own language prints it, if the scheme has one.
    pub(crate) fn hash(&self, key: &[u8]) -> Result<Option<i64>> {
        Ok(match self.family.fold() {
            Fold::Direct => None,
            Fold::Unsigned => Some(self.family.hash(key)?.into()),
            Fold::LowBits | Fold::Floor => Some((self.family.hash(key)? as i32).into()),
        })
    }

    pub(crate) fn hashed_bytes<'a>(&self, key: &'a [u8]) -> Cow<'a, [u8]> {
        self.family.hashed_bytes(key)
    }
}

impl fmt::Debug for Partitioner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Partitioner").field("partitions", &self.partitions()).finish_non_exhaustive()
    }
}

//! [`Partitioner`], through which all code calls a partitioner.

use std::fmt;
use std::sync::Arc;

use super::family::{Family, Fold, HashBuffers};
use super::function::Function;
use super::scheme::Scheme;
use super::typed::{CompositeKey, NullKey, TypedHash};
use crate::error::cause::PlaceFault;
use crate::error::show::counted;
use crate::error::{Error, Result};
use crate::java::Modulus;
use crate::record::{ColumnType, TypedValue};
use crate::simd::Isa;
use crate::simd::slices::Slices;

/// Java counts partitions in an `int`.
pub(crate) const MAX_PARTITIONS: u32 = i32::MAX as u32;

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
    name: &'static str,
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
        Ok(Self { name: scheme.name(), family: scheme.family(partitions)?, partitions: Modulus::new(partitions) })
    }

    /// Places each key by a function of your own. A result that is not below `partitions` is bad data.
    ///
    /// ```
    /// let by_initial = partcomb::Partitioner::from_fn(2, |key| (key >= b"n".as_slice()).into())?;
    /// assert_eq!(by_initial.partition(b"oslo")?, 1);
    /// # Ok::<(), partcomb::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the number is out of range.
    pub fn from_fn(partitions: u32, function: impl Fn(&[u8]) -> u32 + Send + Sync + 'static) -> Result<Self> {
        let family = Arc::new(Function { function, partitions });
        Ok(Self { name: "function", family, ..Self::new(Scheme::Text, partitions)? })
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
        Ok(self.fold(self.family.hash(key)?))
    }

    /// The partition of a key that has a type, several columns or a null.
    ///
    /// ```
    /// use partcomb::{Partitioner, Scheme, TypedValue};
    ///
    /// let spark = Partitioner::new(Scheme::SparkSql, 4)?;
    /// assert_eq!(spark.partition_typed(&[TypedValue::BigInt(42)])?, 0);
    /// assert_eq!(spark.partition_typed(&[TypedValue::Int(42)])?, 1);
    /// assert_eq!(spark.partition_typed(&[TypedValue::String(b"u1"), TypedValue::String(b"c1")])?, 3);
    /// # Ok::<(), partcomb::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the scheme's engine lacks a type, takes fewer columns, or gives the key no fixed partition.
    pub fn partition_typed(&self, key: &[TypedValue]) -> Result<u32> {
        if let [TypedValue::String(text)] = key {
            return self.partition(text);
        }
        key.iter().filter_map(|value| value.column_type()).try_for_each(|kind| self.check_type(kind))?;
        let typed = self.typed_for(key.len())?;
        let width = key.len();
        let hash = key.iter().try_fold(typed.start(width), |hash, &value| typed.add(hash, value, width))?;
        Ok(self.fold(typed.finish(hash, width)))
    }

    /// Adds one column's value to `hash`. For an engine that joins columns, a string gets the plain text hash, so that
    /// its partition does not depend on whether the batch also holds nulls.
    #[inline(always)]
    pub(super) fn add(&self, typed: &dyn TypedHash, hash: u32, value: TypedValue, width: usize) -> Result<u32> {
        match value {
            TypedValue::String(text) if typed.columns() == CompositeKey::Joined => self.family.hash(text),
            _ => typed.add(hash, value, width),
        }
    }

    /// Whether the engine hashes a key's columns one by one. If not, the columns are joined into one string first.
    pub(crate) fn hashes_columns(&self) -> bool {
        self.typed().is_some_and(|typed| typed.columns() != CompositeKey::Joined)
    }

    /// Whether this is the partitioner of an engine with typed values and nulls, such as Spark or Kafka. To Hadoop's
    /// own partitioners, a text key is always just text.
    pub(crate) fn has_typed_values(&self) -> bool {
        self.hashes_columns() || self.typed().is_some_and(|typed| typed.null_key() != NullKey::Hashed)
    }

    pub(super) fn typed(&self) -> Option<&dyn TypedHash> {
        self.family.typed()
    }

    /// The typed hash for a key of `width` columns. It is a usage error if the engine has no such key.
    pub(super) fn typed_for(&self, width: usize) -> Result<&dyn TypedHash> {
        let most = match self.typed().map(TypedHash::columns) {
            Some(CompositeKey::UpTo(most)) => most,
            _ => 1,
        };
        let typed = self.typed().filter(|_| (1..=most).contains(&width)).ok_or_else(|| {
            let name = self.name;
            let columns = counted(width as u64, if self.hashes_columns() { "column" } else { "typed column" });
            Error::usage(format!("the partitioner {name} has no key of {columns}")).because(PlaceFault::LacksColumns)
        })?;
        typed.check_width(width).map(|()| typed)
    }

    /// Refuses a column type that the engine does not have. Every partitioner takes strings.
    pub(super) fn check_type(&self, kind: ColumnType) -> Result<()> {
        let has = |kind| kind == ColumnType::String || self.typed().is_some_and(|typed| typed.has(kind));
        if has(kind) {
            return Ok(());
        }
        let mut own: Vec<_> = ColumnType::NAMED.iter().filter(|(_, kind)| has(*kind)).map(|(name, _)| *name).collect();
        own.extend(has(ColumnType::Decimal { precision: 1, scale: 0 }).then_some("decimal"));
        let message = format!("the partitioner {} has no type {kind}, only {}", self.name, own.join(", "));
        Err(Error::usage(message).because(PlaceFault::LacksType))
    }

    /// Replaces `hashes` with the hash of each key. On an error, it holds the hashes of the keys before the bad one.
    pub(super) fn hash_all(
        &self,
        isa: Isa,
        keys: Slices,
        scratch: &mut HashBuffers,
        hashes: &mut Vec<u32>,
    ) -> Result<()> {
        if self.partitions() == 1 {
            hashes.clear();
            hashes.resize(keys.len(), 0);
            return Ok(());
        }
        self.family.hash_all(isa, keys, scratch, hashes)
    }

    /// Turns a hash into a partition. Hashes do not depend on the number of partitions, so `hash` may come from the
    /// same scheme with another number.
    pub(crate) fn fold(&self, hash: u32) -> u32 {
        self.family.fold().apply(hash, self.partitions)
    }

    /// Replaces each hash with its partition.
    pub(crate) fn fold_all(&self, isa: Isa, hashes: &mut [u32]) {
        let fold = self.family.fold();
        let modulus = self.partitions;
        let hashes = hashes.iter_mut();
        // Each arm names its fold as a constant, so that the compiler can vectorize the loop.
        isa.vectorize(
            #[inline(always)]
            || match fold {
                Fold::LowBits => hashes.for_each(|hash| *hash = Fold::LowBits.apply(*hash, modulus)),
                Fold::Floor => hashes.for_each(|hash| *hash = Fold::Floor.apply(*hash, modulus)),
                _ => hashes.for_each(|hash| *hash = fold.apply(*hash, modulus)),
            },
        );
    }

    /// The scheme's name on the command line.
    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    /// Whether it must be given each record's whole line, as a range with sort keys must.
    pub(crate) fn reads_lines(&self) -> bool {
        self.family.reads_lines()
    }

    /// Whether Java hashes the key's `toString`, and not its stored bytes.
    pub(crate) fn reads_printed_keys(&self) -> bool {
        self.family.reads_printed_keys()
    }
}

impl Partitioner {
    /// The partition of a key that a binary file stores with a type, such as an `IntWritable` in a SequenceFile.
    pub(crate) fn partition_native(&self, key: TypedValue) -> Result<u32> {
        let typed = self.typed_for(1)?;
        Ok(self.fold(typed.finish(self.add(typed, typed.start(1), key, 1)?, 1)))
    }

    /// The same hash function with another number of partitions. Do not use it on a range or a table, whose data fixes
    /// that number.
    pub(crate) fn among(&self, partitions: u32) -> Self {
        Self { partitions: Modulus::new(partitions), ..self.clone() }
    }

    /// The partition that `hash` would get if there were this many partitions.
    pub(crate) fn fold_among(&self, hash: u32, partitions: u32) -> u32 {
        self.family.fold().apply(hash, Modulus::new(partitions))
    }

    /// The hash of a text key. Unlike [`Self::partition`], this hashes even if there is only one partition.
    pub(crate) fn hash(&self, key: &[u8]) -> Result<u32> {
        self.family.hash(key)
    }

    /// The hash as the engine's own language prints it, signed or unsigned. None for a scheme without a real hash, such
    /// as a range.
    pub(crate) fn printed_hash(&self, hash: u32) -> Option<i64> {
        match self.family.fold() {
            Fold::Direct => None,
            Fold::Unsigned => Some(hash.into()),
            _ => Some((hash as i32).into()),
        }
    }

    /// Whether [`Self::hashed_bytes`] can be less than the whole key.
    pub(crate) fn hashes_a_part(&self) -> bool {
        self.family.hashes_a_part()
    }

    /// The bytes of the key that decide its partition.
    pub(crate) fn hashed_bytes<'a>(&self, key: &'a [u8]) -> std::borrow::Cow<'a, [u8]> {
        self.family.hashed_bytes(key)
    }
}

impl fmt::Debug for Partitioner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Partitioner").field("partitions", &self.partitions()).finish_non_exhaustive()
    }
}

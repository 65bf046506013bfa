//! The list of partitioners. To add one, implement [`Family`] in a new file, and add it to `Scheme`, `PARTITIONERS` and
//! `Scheme::family` here.

use std::str::FromStr;
use std::sync::Arc;

use super::engines::spark_rdd::ScalaVersion;
use super::engines::{flink, hive, iceberg, kafka, spark_rdd, spark_sql};
use super::family::Family;
use super::hadoop::range::SplitPoints;
use super::hadoop::{binary, hash, key_field, range};
use super::length;
use super::lookup::{self, Table, Unlisted};
use crate::error::show::quote;
use crate::error::suggest::choices;
use crate::error::{Error, Result};

/// A way to choose partitions, with its options.
///
/// A scheme can be parsed from its name on the command line, and then has Hadoop's default options. `range` and `table`
/// cannot be parsed, since they need data.
///
/// ```
/// assert!(matches!("spark-sql".parse()?, partcomb::Scheme::SparkSql));
/// # Ok::<(), partcomb::Error>(())
/// ```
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
    /// A look-up in a table, with a rule for the keys that the table does not list.
    Table(Table, Unlisted),
    /// The default of Kafka's Java producer.
    Kafka,
    /// The default of librdkafka.
    Librdkafka,
    /// The default of Sarama, a Kafka client for Go.
    Sarama,
    /// Spark's `HashPartitioner` on a JVM object. A tuple of them needs [`Scheme::SparkRddOn`].
    SparkRdd,
    /// As `SparkRdd`. A key of several columns is hashed as a tuple of this version of Scala.
    SparkRddOn(ScalaVersion),
    /// Spark SQL's `pmod(hash(columns), n)`.
    SparkSql,
    /// Hive's bucketing version 1.
    HiveV1,
    /// Hive's bucketing version 2.
    HiveV2,
    /// Iceberg's bucket transform.
    Iceberg,
    /// Flink's `keyBy` on a JVM object, or on a `Tuple` of them.
    Flink {
        /// The number of key groups, if not the one that Flink derives from the parallelism.
        max_parallelism: Option<u32>,
    },
}

/// A partitioner's name, its line in the help, and a function that gives its scheme with default options.
pub(crate) type SchemeListing = (&'static str, &'static str, fn() -> Scheme);

pub(crate) const PARTITIONERS: &[SchemeListing] = &[
    ("text", "Hadoop Streaming's default: HashPartitioner on Text", || Scheme::Text),
    ("string", "HashPartitioner on String.hashCode", || Scheme::String),
    ("int", "HashPartitioner on IntWritable", || Scheme::Int),
    ("long", "HashPartitioner on LongWritable", || Scheme::Long),
    ("binary", "BinaryPartitioner", || Scheme::Binary { left_offset: 0, right_offset: -1 }),
    ("key-field", "KeyFieldBasedPartitioner", || Scheme::KeyField { options: String::new(), separator: b"\t".into() }),
    ("range", "TotalOrderPartitioner; needs split points", || Scheme::Range(SplitPoints::default())),
    ("length", "The key's length in UTF-16 units", || Scheme::Length { max_length: None }),
    ("table", "A look-up; needs a table", || Scheme::Table(Table::default(), Unlisted::Error)),
    ("kafka", "Kafka's Java producer", || Scheme::Kafka),
    ("librdkafka", "librdkafka's CRC-32 default", || Scheme::Librdkafka),
    ("sarama", "Sarama's FNV-1a default", || Scheme::Sarama),
    ("spark-rdd", "Spark's HashPartitioner on JVM keys", || Scheme::SparkRdd),
    ("spark-sql", "Spark SQL's pmod(hash(columns), n)", || Scheme::SparkSql),
    ("hive-v1", "Hive's bucketing version 1", || Scheme::HiveV1),
    ("hive-v2", "Hive's bucketing version 2", || Scheme::HiveV2),
    ("iceberg", "Iceberg's bucket transform", || Scheme::Iceberg),
    ("flink", "Flink's keyBy on JVM keys", || Scheme::Flink { max_parallelism: None }),
];

impl FromStr for Scheme {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match PARTITIONERS.iter().find(|(known, ..)| *known == name).map(|(.., scheme)| scheme()) {
            Some(Self::Range(_) | Self::Table(..)) => {
                Err(Error::usage(format!("the partitioner {name} needs its data")))
            }
            Some(scheme) => Ok(scheme),
            None => {
                let choices = choices(name, PARTITIONERS.iter().map(|(name, ..)| *name));
                Err(Error::usage(format!("{} is not a partitioner; {choices}", quote(name.as_bytes()))))
            }
        }
    }
}

impl Scheme {
    pub(crate) fn name(&self) -> &'static str {
        let listed = if let Self::SparkRddOn(_) = self { &Self::SparkRdd } else { self };
        let is_this =
            |(.., scheme): &&SchemeListing| std::mem::discriminant(&scheme()) == std::mem::discriminant(listed);
        PARTITIONERS.iter().find(is_this).map_or("", |(name, ..)| name)
    }

    pub(super) fn family(self, partitions: u32) -> Result<Arc<dyn Family>> {
        Ok(match self {
            Self::Text => Arc::new(hash::TextHash),
            Self::String => Arc::new(hash::JavaString),
            Self::Int => Arc::new(hash::Integer::Int),
            Self::Long => Arc::new(hash::Integer::Long),
            Self::Binary { left_offset, right_offset } => Arc::new(binary::Binary { left_offset, right_offset }),
            Self::KeyField { options, separator } => key_field::family(&options, &separator)?,
            Self::Range(points) => Arc::new(range::Range::new(points, partitions)?),
            Self::Length { max_length } => Arc::new(length::Length { max_length }),
            Self::Table(table, unlisted) => Arc::new(lookup::Lookup::new(table, unlisted, partitions)?),
            Self::Kafka => Arc::new(kafka::Kafka),
            Self::Librdkafka => Arc::new(kafka::Client::Librdkafka),
            Self::Sarama => Arc::new(kafka::Client::Sarama),
            Self::SparkRdd => Arc::new(spark_rdd::SparkRdd(None)),
            Self::SparkRddOn(version) => Arc::new(spark_rdd::SparkRdd(Some(version))),
            Self::SparkSql => Arc::new(spark_sql::SparkSql),
            Self::HiveV1 => Arc::new(hive::HiveV1),
            Self::HiveV2 => Arc::new(hive::HiveV2),
            Self::Iceberg => Arc::new(iceberg::Iceberg),
            Self::Flink { max_parallelism } => Arc::new(flink::Flink::new(max_parallelism, partitions)?),
        })
    }
}

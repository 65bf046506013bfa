//! The hashes that only Kafka, Spark or Hive uses.

use super::{Family, Fold};
use crate::error::{Error, Result};
use crate::java::murmur;

pub(super) struct Kafka;

impl Family for Kafka {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(murmur::kafka(key))
    }
}

pub(super) struct Librdkafka;

impl Family for Librdkafka {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        if key.is_empty() {
            return Err(Error::data("librdkafka gives the empty key a random partition; filter such records out"));
        }
        Ok(crc32fast::hash(key))
    }

    fn fold(&self) -> Fold {
        Fold::Unsigned
    }
}

pub(super) struct SparkSql;

impl Family for SparkSql {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(murmur::spark(key))
    }

    fn fold(&self) -> Fold {
        Fold::Floor
    }
}

pub(super) struct HiveV2;

impl Family for HiveV2 {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(murmur::hive(key))
    }
}

//! The partitioners of Spark, Hive, Iceberg, Flink and Kafka, whose keys may have types and several columns.

pub(super) mod flink;
pub(super) mod hive;
pub(super) mod iceberg;
pub(super) mod kafka;
pub(super) mod spark_rdd;
pub(super) mod spark_sql;

mod objects;

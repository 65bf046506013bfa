//! The partitioners of the engines around Hadoop, whose keys have types and columns.

pub(super) mod flink;
pub(super) mod hive;
pub(super) mod iceberg;
pub(super) mod kafka;
pub(super) mod spark_rdd;
pub(super) mod spark_sql;

mod objects;

//! Hadoop's names for the job settings that we read and write.

pub(crate) const REDUCES: &str = "mapreduce.job.reduces";
pub(crate) const MAP_OUTPUT_SEPARATOR: &str = "stream.map.output.field.separator";
pub(crate) const REDUCE_INPUT_SEPARATOR: &str = "stream.reduce.input.field.separator";
pub(crate) const REDUCE_OUTPUT_SEPARATOR: &str = "stream.reduce.output.field.separator";
pub(crate) const PART_FILE_SEPARATOR: &str = "mapreduce.output.textoutputformat.separator";
pub(crate) const MAP_KEY_FIELDS: &str = "stream.num.map.output.key.fields";
pub(crate) const REDUCE_KEY_FIELDS: &str = "stream.num.reduce.output.key.fields";

pub(crate) const PARTITIONER: &str = "mapred.partitioner.class";
pub(crate) const KEY_SPECS: &str = "mapreduce.partition.keypartitioner.options";
pub(crate) const KEY_SPEC_FIELDS: &str = "num.key.fields.for.partition";
pub(crate) const KEY_SPEC_SEPARATOR: &str = "mapreduce.map.output.key.field.separator";
pub(crate) const LEFT_OFFSET: &str = "mapreduce.partition.binarypartitioner.left.offset";
pub(crate) const RIGHT_OFFSET: &str = "mapreduce.partition.binarypartitioner.right.offset";
pub(crate) const SPLIT_POINTS: &str = "mapreduce.totalorderpartitioner.path";
pub(crate) const NATURAL_ORDER: &str = "mapreduce.totalorderpartitioner.naturalorder";
pub(crate) const UNIQUE_LIMIT: &str = "aggregate.max.num.unique.values";

pub(crate) const HASH_CLASS: &str = "org.apache.hadoop.mapred.lib.HashPartitioner";
pub(crate) const BINARY_CLASS: &str = "org.apache.hadoop.mapred.lib.BinaryPartitioner";
pub(crate) const KEY_FIELD_CLASS: &str = "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner";
pub(crate) const RANGE_CLASS: &str = "org.apache.hadoop.mapred.lib.TotalOrderPartitioner";

/// Where `TotalOrderPartitioner` looks by default, in the task's folder.
pub(crate) const DEFAULT_SPLIT_POINTS: &str = "_partition.lst";

/// With [`KEY_FIELD_CLASS`], these make Hadoop hash a routing token and nothing else.
pub(crate) const ROUTER: [(&str, &str); 2] = [(KEY_SPEC_SEPARATOR, ":"), (KEY_SPECS, "-k1,1")];

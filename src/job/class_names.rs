//! The Java classes that a job's settings may name, and that partcomb knows.

pub(crate) const IDENTITY_MAPPER: &str = "org.apache.hadoop.mapred.lib.IdentityMapper";
pub(crate) const IDENTITY_REDUCER: &str = "org.apache.hadoop.mapred.lib.IdentityReducer";
pub(crate) const AGGREGATE_COMBINER: &str = "org.apache.hadoop.mapred.lib.aggregate.ValueAggregatorCombiner";
pub(crate) const AGGREGATE_REDUCER: &str = "org.apache.hadoop.mapred.lib.aggregate.ValueAggregatorReducer";

pub(crate) const TEXT_INPUT_FORMAT: &str = "org.apache.hadoop.mapred.TextInputFormat";
pub(crate) const KEY_VALUE_INPUT_FORMAT: &str = "org.apache.hadoop.mapred.KeyValueTextInputFormat";
pub(crate) const AUTO_FORMAT: &str = "org.apache.hadoop.streaming.AutoInputFormat";
pub(crate) const TEXT_OUTPUT_FORMAT: &str = "org.apache.hadoop.mapred.TextOutputFormat";
pub(crate) const LAZY_CLASS: &str = "org.apache.hadoop.mapred.lib.LazyOutputFormat";
/// The two classes of our Java adapter.
pub(crate) const BLOCK_INPUT_FORMAT: &str = "partcomb.BlockInputFormat";
pub(crate) const BLOCK_OUTPUT_FORMAT: &str = "partcomb.BlockOutputFormat";

pub(crate) const HASH_CLASS: &str = "org.apache.hadoop.mapred.lib.HashPartitioner";
pub(crate) const BINARY_CLASS: &str = "org.apache.hadoop.mapred.lib.BinaryPartitioner";
pub(crate) const KEY_FIELD_CLASS: &str = "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner";
pub(crate) const RANGE_CLASS: &str = "org.apache.hadoop.mapred.lib.TotalOrderPartitioner";

pub(crate) const KEY_FIELD_COMPARATORS: [&str; 2] = [
    "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator",
    "org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator",
];
pub(crate) const BYTES_COMPARATOR: &str = "org.apache.hadoop.io.BytesWritable$Comparator";
pub(crate) const TEXT_COMPARATOR: &str = "org.apache.hadoop.io.Text$Comparator";

//! Hadoop's names for the job settings that we read and write, and for its classes.

pub(crate) const REDUCES: &str = "mapreduce.job.reduces";
pub(crate) const FILE_SYSTEM: &str = "fs.defaultFS";
pub(crate) const USER: &str = "mapreduce.job.user.name";
/// For so many milliseconds a task may show no sign of life.
pub(crate) const TIMEOUT: &str = "mapreduce.task.timeout";
pub(crate) const REPORTER_PREFIX: &str = "stream.stderr.reporter.prefix";

// What tells one task from another.
pub(crate) const IS_MAP: &str = "mapreduce.task.ismap";
pub(crate) const TASK_ID: &str = "mapreduce.task.id";
pub(crate) const TASK_INDEX: &str = "mapreduce.task.partition";

/// Streaming sets it to true for a mapper, and to false for the combiner in the same task.
pub(crate) const COUNTS_MAP_RECORDS: &str = "mapreduce.map.skip.proc-count.auto-incr";
/// Unless it is false, a command that fails fails its task.
pub(crate) const MINDS_FAILURE: &str = "stream.non.zero.exit.is.failure";

/// Our own setting, with which a user declares that the reducer reads what `combine` prints.
pub(crate) const READS_PARTIALS: &str = "partcomb.reducer.reads.partials";

// The commands, URL-encoded.
pub(crate) const MAPPER: &str = "stream.map.streamprocessor";
pub(crate) const COMBINER: &str = "stream.combine.streamprocessor";
pub(crate) const REDUCER: &str = "stream.reduce.streamprocessor";

// The Java classes that run in their place.
pub(crate) const MAPPER_CLASS: &str = "mapred.mapper.class";
pub(crate) const COMBINER_CLASS: &str = "mapred.combiner.class";
pub(crate) const REDUCER_CLASS: &str = "mapred.reducer.class";
pub(crate) const IDENTITY_REDUCER: &str = "org.apache.hadoop.mapred.lib.IdentityReducer";
pub(crate) const AGGREGATE_COMBINER: &str = "org.apache.hadoop.mapred.lib.aggregate.ValueAggregatorCombiner";
pub(crate) const AGGREGATE_REDUCER: &str = "org.apache.hadoop.mapred.lib.aggregate.ValueAggregatorReducer";

pub(crate) const INPUTS: &str = "mapreduce.input.fileinputformat.inputdir";
pub(crate) const INPUT_FILE: &str = "mapreduce.map.input.file";
pub(crate) const INPUT_START: &str = "mapreduce.map.input.start";
pub(crate) const KEY_VALUE_SEPARATOR: &str = "mapreduce.input.keyvaluelinerecordreader.key.value.separator";
pub(crate) const LEAST_SPLIT: &str = "mapreduce.input.fileinputformat.split.minsize";
/// As the [`LEAST_SPLIT`], it gives each map a whole file.
pub(crate) const WHOLE_FILES: i64 = i64::MAX;
pub(crate) const OUTPUT: &str = "mapreduce.output.fileoutputformat.outputdir";
pub(crate) const INPUT_FORMAT: &str = "mapred.input.format.class";
pub(crate) const AUTO_FORMAT: &str = "org.apache.hadoop.streaming.AutoInputFormat";
pub(crate) const OUTPUT_FORMAT: &str = "mapred.output.format.class";
/// Under `-lazyOutput`, the format that does the writing.
pub(crate) const LAZY_OUTPUT_FORMAT: &str = "mapreduce.output.lazyoutputformat.outputformat";
pub(crate) const LAZY_CLASS: &str = "org.apache.hadoop.mapred.lib.LazyOutputFormat";
pub(crate) const SHIPPED_FILES: &str = "tmpfiles";
pub(crate) const SHIPPED_ARCHIVES: &str = "tmparchives";
pub(crate) const CACHED_ARCHIVES: &str = "mapreduce.job.cache.archives";
pub(crate) const CACHED_FILES: &str = "mapreduce.job.cache.files";
/// Streaming cuts each setting to this length when it hands it to a command.
pub(crate) const LONGEST_VARIABLE: &str = "stream.jobconf.truncate.limit";
/// The values of `-cmdenv`, with spaces between.
pub(crate) const ADDED_ENVIRONMENT: &str = "stream.addenvironment";

// How records are framed on each of a task's streams. A combiner uses the reducer's.
pub(crate) const MAP_INPUT: &str = "stream.map.input";
pub(crate) const MAP_OUTPUT: &str = "stream.map.output";
pub(crate) const REDUCE_INPUT: &str = "stream.reduce.input";
pub(crate) const REDUCE_OUTPUT: &str = "stream.reduce.output";
pub(crate) const STREAMS: [&str; 4] = [MAP_INPUT, MAP_OUTPUT, REDUCE_INPUT, REDUCE_OUTPUT];

pub(crate) const IGNORES_KEYS: &str = "stream.map.input.ignoreKey";
pub(crate) const MAP_INPUT_SEPARATOR: &str = "stream.map.input.field.separator";
pub(crate) const MAP_OUTPUT_SEPARATOR: &str = "stream.map.output.field.separator";
pub(crate) const REDUCE_INPUT_SEPARATOR: &str = "stream.reduce.input.field.separator";
pub(crate) const REDUCE_OUTPUT_SEPARATOR: &str = "stream.reduce.output.field.separator";
pub(crate) const PART_FILE_SEPARATOR: &str = "mapreduce.output.textoutputformat.separator";
pub(crate) const MAP_KEY_FIELDS: &str = "stream.num.map.output.key.fields";
pub(crate) const REDUCE_KEY_FIELDS: &str = "stream.num.reduce.output.key.fields";

pub(crate) const PARTITIONER: &str = "mapred.partitioner.class";
pub(crate) const KEY_SPECS: &str = "mapreduce.partition.keypartitioner.options";
pub(crate) const KEY_SPEC_FIELDS: &str = "num.key.fields.for.partition";
/// The partitioner and the comparator share it.
pub(crate) const KEY_SPEC_SEPARATOR: &str = "mapreduce.map.output.key.field.separator";
pub(crate) const LEFT_OFFSET: &str = "mapreduce.partition.binarypartitioner.left.offset";
pub(crate) const RIGHT_OFFSET: &str = "mapreduce.partition.binarypartitioner.right.offset";
pub(crate) const SPLIT_POINTS: &str = "mapreduce.totalorderpartitioner.path";
pub(crate) const NATURAL_ORDER: &str = "mapreduce.totalorderpartitioner.naturalorder";
pub(crate) const UNIQUE_LIMIT: &str = "aggregate.max.num.unique.values";

pub(crate) const COMPARATOR: &str = "mapreduce.job.output.key.comparator.class";
pub(crate) const COMPARATOR_OPTIONS: &str = "mapreduce.partition.keycomparator.options";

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

/// Where `TotalOrderPartitioner` looks by default, in the task's folder.
pub(crate) const DEFAULT_SPLIT_POINTS: &str = "_partition.lst";

/// With [`KEY_FIELD_CLASS`], these make Hadoop hash a routing token and nothing else.
pub(crate) const ROUTER: [(&str, &str); 2] = [(KEY_SPEC_SEPARATOR, ":"), (KEY_SPECS, "-k1,1")];

/// Each old name and the one that replaced it, as tests/java's `OldNames` prints them.
fn renamings() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("old_names.txt").lines().filter_map(|line| line.split_once(' '))
}

/// The name under which Hadoop keeps a setting.
pub(crate) fn current_name(name: &str) -> &str {
    renamings().find(|(old, _)| *old == name).map_or(name, |(_, current)| current)
}

pub(crate) fn old_names(name: &str) -> impl Iterator<Item = &str> {
    renamings().filter(move |(_, current)| *current == name).map(|(old, _)| old)
}

/// The name of the environment variable that holds a setting in a task.
pub(crate) fn variable(name: &str) -> String {
    name.replace(|character: char| !character.is_ascii_alphanumeric(), "_")
}

/// The class through which Hadoop runs a command.
pub(crate) fn pipe_class(class_setting: &str) -> &'static str {
    match class_setting {
        MAPPER_CLASS => "org.apache.hadoop.streaming.PipeMapper",
        COMBINER_CLASS => "org.apache.hadoop.streaming.PipeCombiner",
        _ => "org.apache.hadoop.streaming.PipeReducer",
    }
}

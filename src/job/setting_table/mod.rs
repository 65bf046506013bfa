//! The one table of job settings: each one's name, its default, and what each command does with it.
//!
//! To add a setting, add a row. That defines the constant for its name, and puts it on every list that derives from the
//! table. Then run `UPDATE_DOCS=1 cargo test --lib setting_table` to rewrite the table in docs/settings.md.
//! A setting's old names come from `old_names.txt`, which Hadoop's own jars print.

use super::class_names::KEY_FIELD_COMPARATORS;

pub(crate) struct Setting {
    pub name: &'static str,
    pub default: DefaultValue,
    pub local: InLocalJob,
    pub boost: InBoost,
    pub record_job: InRecordJob,
    /// Only the manual is derived from this column.
    #[cfg_attr(not(test), allow(dead_code))]
    pub task: InTask,
}

#[derive(Clone, Copy)]
pub(crate) enum DefaultValue {
    Unset,
    /// The default is in Hadoop's code, so a command finds no variable for it.
    InCode(&'static str),
    /// The default is in Hadoop's `*-default.xml`, so a command finds it in its environment.
    Exported(&'static str),
}

/// What `streaming`, `local` and `run` do with a setting.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum InLocalJob {
    /// The runner has code that acts on it.
    Follows,
    /// It reaches the commands' environment, and does nothing else.
    PassesOn,
    /// The job is refused, unless the setting has one of these values, with which it does nothing.
    Refuses(&'static [&'static str]),
    /// Users do not set it. Hadoop or partcomb does.
    Sets,
}

/// What `boost` does with a setting.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum InBoost {
    /// Hadoop goes on following it.
    Keeps,
    /// Our tasks follow it in Hadoop's place. The client passes on the value that it saw, and a task fails if the
    /// cluster has another.
    Plans,
    /// It may be changed to make the job faster. The user's commands still see the plain job's value.
    Tunes,
    /// Options may be added to it, to make the job faster. The user's commands do not see them.
    Extends,
    /// The job runs unboosted, unless the setting has one of these values, with which it does nothing.
    Declines(&'static [&'static str]),
}

/// What `job` and `run` do with a setting that is given with `-D`. They also refuse whatever `boost` declines.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum InRecordJob {
    /// It is passed on to the Streaming job unchanged.
    Passes,
    /// It becomes this option where that means the same, and is refused elsewhere.
    Converts(&'static str),
    /// It is refused, and the message names this option.
    Rejects(&'static str),
    /// It is passed on, and makes `run` read the input with Hadoop's input format.
    ShapesInput,
    /// It is passed on, and makes the job cut its last lines into keys and values.
    ShapesOutput,
}

/// What `partition`, `sort`, `combine` and `reduce` do with a setting when a task runs them.
#[derive(Clone, Copy)]
#[cfg_attr(not(test), allow(dead_code))]
pub(crate) enum InTask {
    Ignores,
    /// It decides how they work, or whether they refuse to.
    Reads,
    /// It is the default of this option.
    Defaults(&'static str),
}

macro_rules! settings {
    ($($(#[$doc:meta])* $constant:ident = $name:literal,
        $default:expr, $local:expr, $boost:expr, $record_job:expr, $task:expr;)*) => {
        pub(crate) mod names {
            $($(#[$doc])* pub(crate) const $constant: &str = $name;)*
        }

        pub(crate) static SETTINGS: &[Setting] = {
            use {DefaultValue::*, InBoost::*, InLocalJob::*, InRecordJob::*, InTask::*};
            &[$(Setting {
                name: names::$constant,
                default: $default,
                local: $local,
                boost: $boost,
                record_job: $record_job,
                task: $task,
            },)*]
        };
    };
}

// CONSTANT = name, default, a local job, boost, job and run, partcomb's commands in a task;
settings! {
    // The job.
    JOB_NAME = "mapreduce.job.name", InCode("streamjob.jar"), PassesOn, Keeps, Passes, Ignores;
    USER = "mapreduce.job.user.name", Unset, PassesOn, Keeps, Passes, Ignores;
    QUEUE = "mapreduce.job.queuename", Exported("default"), PassesOn, Keeps, Passes, Ignores;
    FRAMEWORK_NAME = "mapreduce.framework.name", Exported("local"), PassesOn, Keeps, Passes, Ignores;
    REDUCES = "mapreduce.job.reduces", InCode("1"), Follows, Keeps, Rejects("-n"), Defaults("-n");
    FILE_SYSTEM = "fs.defaultFS", Unset, Refuses(&["local", "file:", "file:/", "file:///"]), Keeps, Passes, Reads;
    WORKING_FOLDER = "mapreduce.job.working.dir", Unset, Refuses(&[]), Keeps, Passes, Ignores;

    // The steps. Streaming URL-encodes each command, and names the class that runs it.
    MAPPER = "stream.map.streamprocessor", Unset, Follows, Plans, Rejects("--mapper"), Reads;
    COMBINER = "stream.combine.streamprocessor", Unset, Follows, Plans, Passes, Reads;
    REDUCER = "stream.reduce.streamprocessor", Unset, Follows, Plans, Rejects("--reducer"), Reads;
    MAPPER_CLASS = "mapred.mapper.class", Unset, Follows, Plans, Rejects("--mapper"), Ignores;
    COMBINER_CLASS = "mapred.combiner.class", Unset, Follows, Plans, Passes, Ignores;
    REDUCER_CLASS = "mapred.reducer.class", Unset, Follows, Plans, Rejects("--reducer"), Reads;
    UNIQUE_LIMIT = "aggregate.max.num.unique.values", Unset, Follows, Plans, Rejects("--op count-distinct"), Reads;
    SELECTION_SEPARATOR = "mapreduce.fieldsel.data.field.separator", InCode("\t"), Follows, Keeps, Passes, Ignores;
    MAP_SELECTION = "mapreduce.fieldsel.map.output.key.value.fields.spec",
        InCode("0-:"), Follows, Keeps, Passes, Ignores;
    REDUCE_SELECTION = "mapreduce.fieldsel.reduce.output.key.value.fields.spec",
        InCode("0-:"), Follows, Keeps, Passes, Ignores;

    // The input.
    INPUTS = "mapreduce.input.fileinputformat.inputdir", Unset, Follows, Keeps, Passes, Ignores;
    RECURSIVE = "mapreduce.input.fileinputformat.input.dir.recursive", Unset, Follows, Keeps, Passes, Ignores;
    SKIPS_FOLDERS = "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs",
        Unset, Follows, Keeps, Passes, Ignores;
    PATH_FILTER = "mapreduce.input.pathFilter.class", Unset, Refuses(&[]), Keeps, Passes, Ignores;
    INPUT_FORMAT = "mapred.input.format.class", Unset, Follows, Keeps, Passes, Reads;
    RECORD_READER = "stream.recordreader.class", Unset, Refuses(&[]), Keeps, ShapesInput, Ignores;
    RECORD_DELIMITER = "textinputformat.record.delimiter", Unset, Follows, Keeps, ShapesInput, Ignores;
    MAX_LINE_LENGTH = "mapreduce.input.linerecordreader.line.maxlength", Unset, Follows, Keeps, ShapesInput, Ignores;
    KEY_VALUE_SEPARATOR = "mapreduce.input.keyvaluelinerecordreader.key.value.separator",
        InCode("\t"), Follows, Plans, Passes, Ignores;
    LINES_PER_MAP = "mapreduce.input.lineinputformat.linespermap", Exported("1"), Follows, Keeps, Passes, Ignores;
    MIN_SPLIT_SIZE = "mapreduce.input.fileinputformat.split.minsize", Exported("0"), Follows, Keeps, Passes, Reads;
    MAX_SPLIT_SIZE = "mapreduce.input.fileinputformat.split.maxsize", Unset, Follows, Keeps, Passes, Ignores;
    LOCAL_BLOCK_SIZE = "fs.local.block.size", InCode("33554432"), Follows, Keeps, Passes, Ignores;
    INPUT_CODECS = "io.compression.codecs", Unset, Follows, Keeps, Passes, Ignores;

    // How records cross each command's stdin and stdout.
    MAP_INPUT = "stream.map.input", InCode("text"), Follows, Plans, ShapesInput, Reads;
    MAP_OUTPUT = "stream.map.output", InCode("text"), Follows, Plans, Rejects("--whole-line"), Reads;
    REDUCE_INPUT = "stream.reduce.input", InCode("text"), Follows, Plans, Rejects("--whole-line"), Reads;
    REDUCE_OUTPUT = "stream.reduce.output", InCode("text"), Follows, Plans, ShapesOutput, Reads;
    IGNORES_KEYS = "stream.map.input.ignoreKey", Unset, Follows, Plans, ShapesInput, Ignores;
    MAP_INPUT_SEPARATOR = "stream.map.input.field.separator", InCode("\t"), Follows, Plans, Passes, Ignores;
    MAP_OUTPUT_SEPARATOR = "stream.map.output.field.separator",
        InCode("\t"), Follows, Plans, Rejects("--separator"), Defaults("--separator");
    REDUCE_INPUT_SEPARATOR = "stream.reduce.input.field.separator",
        InCode("\t"), Follows, Plans, Rejects("--separator"), Defaults("--separator");
    REDUCE_OUTPUT_SEPARATOR = "stream.reduce.output.field.separator", InCode("\t"), Follows, Plans, ShapesOutput, Reads;
    MAP_KEY_FIELDS = "stream.num.map.output.key.fields",
        InCode("1"), Follows, Plans, Converts("--key-fields"), Defaults("--key-fields");
    REDUCE_KEY_FIELDS = "stream.num.reduce.output.key.fields", InCode("1"), Follows, Plans, ShapesOutput, Reads;

    // The partitioner and the comparator.
    PARTITIONER = "mapred.partitioner.class", Unset, Follows, Plans, Converts("-p"), Defaults("-p");
    KEY_SPECS = "mapreduce.partition.keypartitioner.options",
        Unset, Follows, Plans, Converts("-p key-field -k"), Defaults("-k");
    KEY_SPEC_FIELDS = "num.key.fields.for.partition",
        Unset, Follows, Plans, Converts("-p key-field -k"), Defaults("-k");
    /// The partitioner and the comparator share it.
    KEY_SPEC_SEPARATOR = "mapreduce.map.output.key.field.separator",
        InCode("\t"), Follows, Plans, Converts("--key-field-separator"), Defaults("--key-field-separator");
    LEFT_OFFSET = "mapreduce.partition.binarypartitioner.left.offset",
        Unset, Follows, Plans, Converts("-p binary --left-offset"), Defaults("--left-offset");
    RIGHT_OFFSET = "mapreduce.partition.binarypartitioner.right.offset",
        Unset, Follows, Plans, Converts("-p binary --right-offset"), Defaults("--right-offset");
    SPLIT_POINTS = "mapreduce.totalorderpartitioner.path",
        Unset, Follows, Plans, Rejects("-p range --split-points"), Defaults("--split-points");
    NATURAL_ORDER = "mapreduce.totalorderpartitioner.naturalorder",
        Unset, Follows, Plans, Rejects("-p range --split-points"), Reads;
    COMPARATOR = "mapreduce.job.output.key.comparator.class", Unset, Follows, Plans, Converts("--sort-key"), Reads;
    COMPARATOR_OPTIONS = "mapreduce.partition.keycomparator.options",
        Unset, Follows, Plans, Converts("--sort-key"), Reads;
    GROUP_COMPARATOR = "mapreduce.job.output.group.comparator.class",
        Unset, Refuses(&KEY_FIELD_COMPARATORS), Declines(&KEY_FIELD_COMPARATORS), Passes, Ignores;
    COMBINER_GROUP_COMPARATOR = "mapreduce.job.combiner.group.comparator.class",
        Unset, Refuses(&KEY_FIELD_COMPARATORS), Declines(&KEY_FIELD_COMPARATORS), Passes, Ignores;

    // Hadoop's own shuffle.
    SORT_BUFFER = "mapreduce.task.io.sort.mb", Exported("100"), PassesOn, Tunes, Passes, Ignores;
    SPILL_SHARE = "mapreduce.map.sort.spill.percent", Unset, PassesOn, Keeps, Passes, Ignores;
    COMPRESSES_MAP_OUTPUT = "mapreduce.map.output.compress", Exported("false"), PassesOn, Keeps, Passes, Ignores;
    MAP_OUTPUT_CODEC = "mapreduce.map.output.compress.codec", Unset, PassesOn, Keeps, Passes, Ignores;
    MAP_KEY_CLASS = "mapreduce.map.output.key.class", Unset, Follows, Keeps, Passes, Ignores;
    MAP_VALUE_CLASS = "mapreduce.map.output.value.class", Unset, Follows, Keeps, Passes, Ignores;
    ENCRYPTS_SPILLS = "mapreduce.job.encrypted-intermediate-data",
        Unset, Refuses(&["false"]), Declines(&["false"]), Passes, Ignores;
    SORTER = "map.sort.class",
        Unset, Refuses(&["org.apache.hadoop.util.QuickSort", "org.apache.hadoop.util.HeapSort"]),
        Keeps, Passes, Ignores;
    COLLECTOR = "mapreduce.job.map.output.collector.class",
        Unset, Refuses(&["org.apache.hadoop.mapred.MapTask$MapOutputBuffer"]), Keeps, Passes, Ignores;
    SHUFFLE_PLUGIN = "mapreduce.job.reduce.shuffle.consumer.plugin.class",
        Unset, Refuses(&["org.apache.hadoop.mapreduce.task.reduce.Shuffle"]),
        Declines(&["org.apache.hadoop.mapreduce.task.reduce.Shuffle"]), Passes, Ignores;

    // The output.
    OUTPUT = "mapreduce.output.fileoutputformat.outputdir", Unset, Follows, Keeps, Passes, Ignores;
    OUTPUT_FORMAT = "mapred.output.format.class", Unset, Follows, Keeps, Passes, Ignores;
    /// Under `-lazyOutput`, the format that does the writing.
    LAZY_OUTPUT_FORMAT = "mapreduce.output.lazyoutputformat.outputformat", Unset, Follows, Keeps, Passes, Ignores;
    OUTPUT_KEY_CLASS = "mapreduce.job.output.key.class", Unset, Follows, Keeps, Passes, Ignores;
    OUTPUT_VALUE_CLASS = "mapreduce.job.output.value.class", Unset, Follows, Keeps, Passes, Ignores;
    PART_FILE_SEPARATOR = "mapreduce.output.textoutputformat.separator",
        InCode("\t"), Follows, Keeps, ShapesOutput, Ignores;
    COMPRESSES_OUTPUT = "mapreduce.output.fileoutputformat.compress",
        Exported("false"), Follows, Keeps, Passes, Ignores;
    OUTPUT_CODEC = "mapreduce.output.fileoutputformat.compress.codec",
        Exported("org.apache.hadoop.io.compress.DefaultCodec"), Follows, Keeps, Passes, Ignores;
    OUTPUT_COMPRESSION_TYPE = "mapreduce.output.fileoutputformat.compress.type",
        Exported("RECORD"), Follows, Keeps, Passes, Ignores;
    MARKS_SUCCESS = "mapreduce.fileoutputcommitter.marksuccessfuljobs", Unset, Follows, Keeps, Passes, Ignores;
    COMMITTER = "mapred.output.committer.class",
        Unset, Refuses(&["org.apache.hadoop.mapred.FileOutputCommitter"]), Keeps, Passes, Ignores;

    // What a task is given.
    SHIPPED_FILES = "tmpfiles", Unset, Follows, Keeps, Passes, Ignores;
    SHIPPED_ARCHIVES = "tmparchives", Unset, Follows, Keeps, Passes, Ignores;
    SHIPPED_JARS = "tmpjars", Unset, PassesOn, Keeps, Passes, Ignores;
    CACHED_FILES = "mapreduce.job.cache.files", Unset, Follows, Keeps, Passes, Ignores;
    CACHED_ARCHIVES = "mapreduce.job.cache.archives", Unset, Follows, Keeps, Passes, Ignores;
    /// The values of `-cmdenv`, with spaces between.
    ADDED_ENVIRONMENT = "stream.addenvironment", Unset, Sets, Keeps, Passes, Ignores;
    /// Streaming cuts each setting to this length when it hands it to a command.
    TRUNCATE_LIMIT = "stream.jobconf.truncate.limit", Unset, Follows, Keeps, Passes, Ignores;
    MAP_CORES = "mapreduce.map.cpu.vcores", Exported("1"), PassesOn, Keeps, Passes, Defaults("--threads");
    REDUCE_CORES = "mapreduce.reduce.cpu.vcores", Exported("1"), PassesOn, Keeps, Passes, Defaults("--threads");
    MAP_MEMORY = "mapreduce.map.memory.mb", Exported("-1"), PassesOn, Keeps, Passes, Ignores;
    REDUCE_MEMORY = "mapreduce.reduce.memory.mb", Exported("-1"), PassesOn, Keeps, Passes, Ignores;
    MAP_JAVA_OPTIONS = "mapreduce.map.java.opts", Unset, PassesOn, Extends, Passes, Ignores;
    REDUCE_JAVA_OPTIONS = "mapreduce.reduce.java.opts", Unset, PassesOn, Extends, Passes, Ignores;
    CHILD_JAVA_OPTIONS = "mapred.child.java.opts", Unset, PassesOn, Extends, Passes, Ignores;
    POLL_INTERVAL = "mapreduce.client.progressmonitor.pollinterval", InCode("1000"), PassesOn, Tunes, Passes, Ignores;
    HEAP_RATIO = "mapreduce.job.heap.memory-mb.ratio", InCode("0.8"), PassesOn, Keeps, Passes, Ignores;
    HADOOP_TEMP_FOLDER = "hadoop.tmp.dir", InCode("/tmp"), PassesOn, Keeps, Passes, Ignores;

    // When a task fails.
    EXIT_IS_FAILURE = "stream.non.zero.exit.is.failure", InCode("true"), Follows, Plans, Passes, Ignores;
    /// For so many milliseconds a task may show no sign of life.
    TIMEOUT = "mapreduce.task.timeout", Exported("600000"), Follows, Keeps, Passes, Reads;
    /// Commands are told the default, but a local job makes one attempt unless it sets this or the next.
    MAP_ATTEMPTS = "mapreduce.map.maxattempts", Exported("4"), Follows, Keeps, Passes, Ignores;
    REDUCE_ATTEMPTS = "mapreduce.reduce.maxattempts", Exported("4"), Follows, Keeps, Passes, Ignores;
    MAP_SPECULATION = "mapreduce.map.speculative", Exported("true"), PassesOn, Keeps, Passes, Ignores;
    REDUCE_SPECULATION = "mapreduce.reduce.speculative", Exported("true"), PassesOn, Keeps, Passes, Ignores;
    TOLERATED_MAP_FAILURES = "mapreduce.map.failures.maxpercent", Unset, Refuses(&["0"]), Keeps, Passes, Ignores;
    TOLERATED_REDUCE_FAILURES = "mapreduce.reduce.failures.maxpercent", Unset, Refuses(&["0"]), Keeps, Passes, Ignores;
    SKIPPED_RECORDS = "mapreduce.map.skip.maxrecords", Unset, Refuses(&["0"]), Declines(&["0"]), Passes, Ignores;
    SKIPPED_GROUPS = "mapreduce.reduce.skip.maxgroups", Unset, Refuses(&["0"]), Declines(&["0"]), Passes, Ignores;
    RECORDS_BEFORE_SKIPPING = "stream.minRecWrittenToEnableSkip_", Unset, Refuses(&[]), Declines(&[]), Passes, Ignores;
    REPORTER_PREFIX = "stream.stderr.reporter.prefix", InCode("reporter:"), Follows, Keeps, Passes, Reads;
    MAX_COUNTERS = "mapreduce.job.counters.max", Exported("120"), Follows, Keeps, Passes, Ignores;

    // Other Java code, and Hadoop's newer API, which Streaming does not use.
    FRAMING_RESOLVER = "stream.io.identifier.resolver.class", Unset, Refuses(&[]), Declines(&[]), Passes, Ignores;
    MAPS_BY_NEW_API = "mapred.mapper.new-api", Unset, Refuses(&["false"]), Declines(&["false"]), Passes, Ignores;
    REDUCES_BY_NEW_API = "mapred.reducer.new-api", Unset, Refuses(&["false"]), Declines(&["false"]), Passes, Ignores;
    NEW_API_INPUT_FORMAT = "mapreduce.job.inputformat.class", Unset, Refuses(&[]), Declines(&[]), Passes, Ignores;
    NEW_API_MAPPER = "mapreduce.job.map.class", Unset, Refuses(&[]), Declines(&[]), Passes, Ignores;
    NEW_API_PARTITIONER = "mapreduce.job.partitioner.class", Unset, Refuses(&[]), Declines(&[]), Passes, Ignores;
    NEW_API_REDUCER = "mapreduce.job.reduce.class", Unset, Refuses(&[]), Declines(&[]), Passes, Ignores;
    NEW_API_OUTPUT_FORMAT = "mapreduce.job.outputformat.class", Unset, Refuses(&[]), Declines(&[]), Passes, Ignores;

    // partcomb's own.
    BOOST_SWITCH = "partcomb.boost", InCode("true"), PassesOn, Declines(&["true"]), Passes, Ignores;
    /// With this, a user declares that the reducer reads what `combine` prints.
    READS_PARTIALS = "partcomb.reducer.reads.partials", Unset, PassesOn, Keeps, Passes, Reads;
    ARCHIVE_LIMIT = "partcomb.archives.limit.mb", InCode("8192"), Follows, Keeps, Passes, Ignores;
    /// In a boosted job, the settings of the job as its user wrote it.
    PLAIN_JOB = "partcomb.plain.job", Unset, Sets, Keeps, Passes, Ignores;
    /// In a boosted job, the name under which a task finds the split points that `boost` has shipped.
    SPLIT_POINTS_LINK = "partcomb.split.points", Unset, Sets, Keeps, Passes, Ignores;
    /// The partitioner of `job` or `run`, as the options that choose it.
    PARTITIONER_OPTIONS = "partcomb.partitioner", Unset, Sets, Keeps, Passes, Defaults("-p");

    // What Hadoop sets for each task.
    JOB_ID = "mapreduce.job.id", Unset, Sets, Keeps, Passes, Ignores;
    MAPS = "mapreduce.job.maps", Unset, Sets, Keeps, Passes, Ignores;
    IS_MAP = "mapreduce.task.ismap", Unset, Sets, Keeps, Passes, Reads;
    TASK_ID = "mapreduce.task.id", Unset, Sets, Keeps, Passes, Reads;
    ATTEMPT_ID = "mapreduce.task.attempt.id", Unset, Sets, Keeps, Passes, Ignores;
    TASK_INDEX = "mapreduce.task.partition", Unset, Sets, Keeps, Passes, Reads;
    TASK_OUTPUT_FOLDER = "mapreduce.task.output.dir", Unset, Sets, Keeps, Passes, Ignores;
    LOCAL_FOLDERS = "mapreduce.cluster.local.dir", Unset, Sets, Keeps, Passes, Ignores;
    INPUT_FILE = "mapreduce.map.input.file", Unset, Sets, Keeps, Passes, Ignores;
    INPUT_START = "mapreduce.map.input.start", Unset, Sets, Keeps, Passes, Ignores;
    INPUT_LENGTH = "mapreduce.map.input.length", Unset, Sets, Keeps, Passes, Ignores;
    /// Streaming sets it to true for a mapper, and to false for the combiner in the same task.
    COUNTS_MAP_RECORDS = "mapreduce.map.skip.proc-count.auto-incr", Unset, Sets, Keeps, Passes, Reads;
    MAP_INPUT_WRITER = "stream.map.input.writer.class", Unset, Sets, Keeps, Passes, Ignores;
    MAP_OUTPUT_READER = "stream.map.output.reader.class", Unset, Sets, Keeps, Passes, Ignores;
    REDUCE_INPUT_WRITER = "stream.reduce.input.writer.class", Unset, Sets, Keeps, Passes, Ignores;
    REDUCE_OUTPUT_READER = "stream.reduce.output.reader.class", Unset, Sets, Keeps, Passes, Ignores;
}

/// The value that Hadoop uses for a setting which the job leaves unset, if it has one.
pub(crate) fn default_of(name: &str) -> Option<&'static str> {
    match SETTINGS.iter().find(|setting| setting.name == name)?.default {
        DefaultValue::Unset => None,
        DefaultValue::InCode(value) | DefaultValue::Exported(value) => Some(value),
    }
}

#[cfg(test)]
mod manual;

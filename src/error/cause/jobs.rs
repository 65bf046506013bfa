//! Why the parts of a job do not fit each other, and what the user can do about it.

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum JobFault {
    // In a description.
    AlreadySet,
    RekeyedApart,
    PlacedOutsideKey,
    OrderedOutsideKey,
    /// The comparator's `spec` starts at a `field` that keys of `key_fields` fields do not have.
    ComparatorOutsideKey {
        spec: String,
        field: i32,
        key_fields: usize,
    },
    /// The same, in a job that takes `--sort-key`.
    OrderedByLine(String),
    NameAfterMapper,
    NeedsStreaming,
    InputOrderUnknown,
    // In a task.
    FinalInCombiner,
    UnreadPartials,
    ComparatorSeesTokens,
    /// Whether this process may be the combiner, which cannot choose an order of its own.
    UnknownComparator(bool),
    AmbiguousSeparator,
    RoutedInReducer,
    Unrouted,
    // In a task of a boosted job.
    NotBoosted,
    InputIsNoText,
    HeadersDiffer,
    ReturnInCell,
    /// The cluster has a setting that the client did not see.
    Unplanned,
}

pub(super) fn remedy(fault: &JobFault) -> String {
    let remedy = match fault {
        JobFault::AlreadySet => "change it with the options of partcomb job",
        JobFault::RekeyedApart => "add --prefix with the same delimiter",
        JobFault::PlacedOutsideKey => "raise --key-fields, or give --by that column by its number",
        JobFault::OrderedOutsideKey => {
            "raise --key-fields, give --by that column by its number, or order the results with partcomb sort"
        }
        JobFault::InputIsNoText => "convert it with partcomb cat, or name its format after --, as -inputformat CLASS",
        JobFault::HeadersDiffer => {
            "choose every column by name, or read by position with --skip-lines 1 in place of --header"
        }
        JobFault::NameAfterMapper => "choose the columns of the mapper's output by their numbers",
        JobFault::ReturnInCell => "add --header if the file has one, or else remove those with tr -d '\\r'",
        JobFault::NeedsStreaming => {
            "write the job as Streaming's arguments, for partcomb streaming or mapred streaming"
        }
        JobFault::InputOrderUnknown => {
            "on a cluster, the order that this --op needs is then unknown, so name each file once, with the default \
             input format"
        }
        JobFault::ComparatorOutsideKey { field, key_fields, .. } => {
            return format!(
                "to order by that field, add -D stream.num.map.output.key.fields={field}, and to keep each key's records \
                 together, -D mapreduce.partition.keypartitioner.options=-k1,{key_fields} and \
                 -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner"
            );
        }
        JobFault::OrderedByLine(spec) => {
            return format!("to order by any field of the line, give --sort-key {spec} instead");
        }
        JobFault::UnreadPartials => {
            "start the reducer with partcomb reduce and the same --op; if it is a script that does, add \
             -D partcomb.reducer.reads.partials=true"
        }
        JobFault::FinalInCombiner => "use partcomb combine there",
        JobFault::ComparatorSeesTokens => "pass --group all, which prints the keys in byte order",
        JobFault::UnknownComparator(true) => "pass --group adjacent",
        JobFault::UnknownComparator(false) => "pass --group adjacent if it tells all keys apart, or else --group all",
        JobFault::AmbiguousSeparator => "set all three alike, or pass --separator",
        JobFault::RoutedInReducer => "use --route in the mapper",
        JobFault::NotBoosted => {
            "start the job with partcomb boost, or print it again with partcomb job, of this release"
        }
        JobFault::Unplanned => {
            "give the job that setting with -D, name the cluster's configuration in HADOOP_CONF_DIR, or drop boost"
        }
        JobFault::Unrouted => "put each -D before the job's other options",
    };
    remedy.to_owned()
}

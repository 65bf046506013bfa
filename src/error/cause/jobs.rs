//! Why the parts of a job do not fit each other, and what the user can do about it.

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum JobFault {
    // In a description.
    AlreadySet,
    RekeyedApart,
    PlacedOutsideKey,
    OrderedOutsideKey,
    /// Hadoop's comparator cannot give the order that is wanted.
    NeedsSortKeys,
    ComparatorOutsideKey(String),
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
    MapperChangesColumns,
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
        JobFault::MapperChangesColumns => {
            "choose the columns of the mapper's output by their numbers, or let it print a header when it is given one"
        }
        JobFault::NeedsSortKeys => "set the order with --sort-key alone",
        JobFault::ComparatorOutsideKey(spec) => {
            return format!("to order by any field of the line, give job or run --sort-key {spec} instead");
        }
        JobFault::UnreadPartials => {
            "start the reducer with partcomb reduce and the same --op; if it is a script that does, add \
             -D partcomb.reducer.reads.partials=true"
        }
        JobFault::FinalInCombiner => "use partcomb combine there",
        JobFault::ComparatorSeesTokens => {
            "let partcomb job --sort-key set the order, or pass --group all for byte order"
        }
        JobFault::UnknownComparator(true) => "pass --group adjacent",
        JobFault::UnknownComparator(false) => "pass --group adjacent if it tells all keys apart, or else --group all",
        JobFault::AmbiguousSeparator => "set all three alike, or pass --separator",
        JobFault::RoutedInReducer => "use --route in the mapper",
        JobFault::NotBoosted => "start the job with partcomb boost, of the same release as --executable",
        JobFault::Unplanned => {
            "give the job that setting with -D, name the cluster's configuration in HADOOP_CONF_DIR, or drop boost"
        }
        JobFault::Unrouted => "partcomb job prints such a command",
    };
    remedy.to_owned()
}

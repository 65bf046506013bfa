//! Why the parts of a job do not fit each other.

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum JobFault {
    // In a description.
    AlreadySet,
    RekeyedApart,
    PlacedOutsideKey,
    OrderedOutsideKey,
    OnlyMapperCombines,
    /// Hadoop's comparator cannot give the order that is wanted.
    NeedsSortKeys,
    ComparatorOutsideKey(String),
    // In a task.
    FinalInCombiner,
    ComparatorSeesTokens,
    /// Whether this process may be the combiner, which cannot choose an order of its own.
    UnknownComparator(bool),
    AmbiguousSeparator,
    RoutedInReducer,
    Unrouted,
    // In a task of a boosted job.
    NotBoosted,
    /// The cluster has a setting that the client did not see.
    Unplanned,
}

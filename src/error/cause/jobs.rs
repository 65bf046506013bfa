//! Why the parts of a job do not fit each other.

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

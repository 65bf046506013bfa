//! The reasons of errors and warnings about a job whose parts do not fit each other.

use crate::record::key_spec::KeySpec;

#[cfg_attr(not(feature = "cli"), expect(dead_code))]
#[derive(Clone, Copy)]
pub(crate) enum Conflict {
    // In a description.
    AlreadySet,
    RekeyedApart,
    PlacedOutsideKey,
    OrderedOutsideKey,
    OnlyMapperCombines,
    /// Hadoop's comparator cannot give the order that is wanted.
    NeedsSortKeys,
    ComparatorOutsideKey(KeySpec),
    // In a task.
    FinalInCombiner,
    ComparatorSeesTokens,
    /// Whether this process may be the combiner, which cannot choose an order of its own.
    UnknownComparator(bool),
    AmbiguousSeparator,
    RoutedInReducer,
    Unrouted,
}

//! Remedies for a job's description and settings.

use crate::error::Error;
use crate::job::Conflict;
use crate::job::local::Fault;

pub(super) fn remedy(error: &Error) -> Option<String> {
    if error.reason() == Some(&Fault::NeedsHadoop) {
        return Some("run this job in Hadoop, with mapred streaming".to_owned());
    }
    let remedy = match *error.reason()? {
        Conflict::AlreadySet => "change it with the options of partcomb job",
        Conflict::RekeyedApart => "add --prefix with the same delimiter",
        Conflict::PlacedOutsideKey => "raise --key-fields, or number that column in --by",
        Conflict::OrderedOutsideKey => {
            "raise --key-fields, number that column in --by, or order the results with partcomb sort"
        }
        Conflict::OnlyMapperCombines => "use --combiner in-mapper",
        Conflict::NeedsSortKeys => "set the order with --sort-key alone",
        Conflict::ComparatorOutsideKey(spec) => {
            return Some(format!("to order by any field of the line, give job or run --sort-key {spec} instead"));
        }
        Conflict::FinalInCombiner => "use partcomb combine there",
        Conflict::ComparatorSeesTokens => {
            "let partcomb job --sort-key set the order, or pass --group all for byte order"
        }
        Conflict::UnknownComparator(true) => "pass --group adjacent",
        Conflict::UnknownComparator(false) => "pass --group adjacent if it tells all keys apart, or else --group all",
        Conflict::AmbiguousSeparator => "set all three alike, or pass --separator",
        Conflict::RoutedInReducer => "use --route in the mapper",
        Conflict::Unrouted => "partcomb job prints such a command",
    };
    Some(remedy.to_owned())
}

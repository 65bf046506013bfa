//! Finds partitioner options that Hadoop accepts, but that are probably mistakes.

use super::lookup::Unlisted;
use super::scheme::Scheme;
use super::selector::Selector;
use crate::error::Error;
use crate::error::cause::PlaceFault;
use crate::error::show::{counted, quote};
use crate::record::{KeyRule, key_spec};

impl Scheme {
    /// An error if the `key-field` specs cannot reach the fields that they name: the key has too few fields, or the
    /// specs count tabs while the lines use another separator. The caller decides whether to refuse or to warn.
    pub(crate) fn missed_fields(&self, rule: &KeyRule, selector: &Selector) -> Option<Error> {
        let Self::KeyField { options, separator } = self else { return None };
        misses_fields(options, separator, rule, selector)
    }

    /// An error if a `key-field` spec has the letter `n` or `r`. The partitioner ignores those, so the user must have
    /// meant the spec for sorting.
    pub(crate) fn ordering_spec(&self) -> Option<Error> {
        let Self::KeyField { options, .. } = self else { return None };
        let spec = key_spec::parse_options(options).ok()?.into_iter().find(key_spec::KeySpec::has_letters)?;
        let message = format!("the partitioner's key spec {spec} chooses what is hashed, and orders nothing");
        Some(Error::usage(message).because(PlaceFault::SpecOrders(spec.to_string())))
    }

    /// A warning about suspicious split points or table keys. It is no error, since every key still goes where the
    /// options say.
    pub(crate) fn trap(&self) -> Option<Error> {
        match self {
            Self::Range(points) if points.triggers_trie_bug() => Some(Error::data(
                r"a split point holds the byte \xff, at which Hadoop's look-up misplaces keys; partcomb does the same",
            )),
            Self::Range(points) if points.order.is_none() => {
                first_padded("the split point", points.keys.iter().map(|key| &**key))
            }
            Self::Table(table, Unlisted::Hash | Unlisted::Partition(_)) => {
                first_padded("the table's key", table.keys())
            }
            _ => None,
        }
    }
}

/// Warns of the smallest key that starts or ends with a blank. A spreadsheet may have added it, and the records that
/// were meant would then silently go elsewhere.
fn first_padded<'a>(what: &str, keys: impl Iterator<Item = &'a [u8]>) -> Option<Error> {
    let key = quote(keys.filter(|key| matches!(key, [b' ' | b'\t', ..] | [.., b' ' | b'\t'])).min()?);
    Some(Error::data(format!("{what} {key} starts or ends with a space or a tab, which is part of it")))
}

fn misses_fields(options: &str, separator: &[u8], rule: &KeyRule, selector: &Selector) -> Option<Error> {
    let first = key_spec::highest_first_field(options);
    let has_columns = !selector.types.is_empty();
    let fields = if has_columns { selector.types.len() } else { rule.fields };
    if separator == rule.separator.bytes() && first > fields {
        let message = format!(
            "a key spec asks for field {first}, but the partitioner sees only the key, which has {}, \
             so that hashes nothing, as in Hadoop",
            counted(fields as u64, "field")
        );
        return Some(Error::usage(message).because(PlaceFault::SpecPastKey { field: first, has_columns }));
    }
    let is_misled = separator == b"\t" && rule.separator.bytes() != b"\t" && (fields > 1 || first > 1) && first > 0;
    let message = "key specs count fields by tabs whatever the separator is, as in Hadoop";
    let separator = &rule.separator;
    is_misled.then(|| Error::usage(message).because(PlaceFault::SpecCountsTabs(separator.bytes().to_vec())))
}

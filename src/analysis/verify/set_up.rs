//! A set-up: everything that decides which partition a record belongs in.

use crate::error::Result;
use crate::format::{Format, SourceOptions};
use crate::partition::{Choice, Placer, Selector};
use crate::record::{Delimiter, KeyColumn};

#[derive(Clone)]
pub(crate) struct SetUp {
    pub partitions: u32,
    pub partitioner: Choice,
    /// How records are read, and which columns make the key.
    pub options: SourceOptions,
    pub prefix: Option<Delimiter>,
    pub has_brackets: bool,
}

impl SetUp {
    pub fn is_csv(&self) -> bool {
        matches!(self.options.format, Format::Csv)
    }

    pub fn selector(&self) -> Selector {
        Selector::new(&self.options.selection, self.prefix.clone(), self.has_brackets)
    }

    /// The placer for this set-up, whose partitioner must not need a table or split points.
    pub(super) fn placer(&self) -> Result<Placer> {
        Ok(Placer::new(self.selector(), self.partitioner.partitioner(self.partitions)?))
    }

    /// Whether the reader cuts the same cells for both set-ups, so that they can share a pass.
    pub(super) fn reads_as(&self, other: &Self) -> bool {
        let own = &self.options;
        let others = &other.options;
        let columns = |options: &SourceOptions| {
            options.selection.key_columns().iter().map(|KeyColumn { column, .. }| column.clone()).collect::<Vec<_>>()
        };
        (self.is_csv(), own.header, own.rule.fields) == (other.is_csv(), others.header, others.rule.fields)
            && own.rule.separator.bytes() == others.rule.separator.bytes()
            && own.selection.places_apart() == others.selection.places_apart()
            && own.selection.nulls == others.selection.nulls
            && columns(own) == columns(others)
    }

    /// Drops each set-up that differs from an earlier one only in its column types. Many engines hash an int and a
    /// bigint alike, and listing both would be noise.
    pub(super) fn distinct(set_ups: Vec<Self>) -> Vec<Self> {
        let is_typed = |set_up: &Self| set_up.options.selection.key_columns().iter().any(|key| key.kind.is_some());
        let mut kept: Vec<Self> = Vec::new();
        for set_up in set_ups {
            let is_alike = |other: &Self| {
                (other.partitions, other.partitioner.scheme.name())
                    == (set_up.partitions, set_up.partitioner.scheme.name())
                    && other.reads_as(&set_up)
            };
            if !is_typed(&set_up) || !kept.iter().any(is_alike) {
                kept.push(set_up);
            }
        }
        kept
    }
}

/// Turns off the reader's checks for a wrong separator and for open quotes. A search reads with guessed options, so
/// those would be false alarms.
pub(super) fn quiet(options: SourceOptions) -> SourceOptions {
    SourceOptions { separator_is_open: false, refuses_open_quotes: false, ..options }
}

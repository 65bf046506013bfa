//! The mapper's lines as they are read, and as they then cross Hadoop.
//!
//! The two differ where the mapper's `combine` selects: it prints the key's columns, and then the partials.

use super::Description;
use crate::error::cause::JobFault;
use crate::error::{Error, Result};
use crate::job::words::{key_columns_word, push_option};
use crate::record::key_spec::KeySpec;
use crate::record::{Column, Key, KeyColumn, KeyRule, Selection};
use crate::sort::SortKeys;

pub(crate) struct Reading {
    pub rule: KeyRule,
    pub selection: Selection,
    pub is_csv: bool,
    pub has_header: bool,
    pub skip_lines: u64,
}

/// Where the keys are in the lines that cross Hadoop.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Keys {
    /// At the start, where Hadoop looks.
    Leading,
    /// Where only our reader finds them.
    Hidden,
    WholeLine,
    None,
}

/// The lines that go from the mapper to the reducer.
pub(super) struct Crossing {
    pub rule: KeyRule,
    pub keys: Keys,
    /// What is placed.
    pub selection: Selection,
    pub order: Option<SortKeys>,
    pub has_operations: bool,
}

impl Reading {
    /// Only a map that starts a file sees what stands above its records.
    pub(super) fn needs_whole_files(&self) -> bool {
        self.has_header || self.skip_lines > 0
    }

    pub(super) fn makes_key(&self) -> bool {
        self.selection.order_key != Key::Leading
    }

    /// The options of the first stage that reads the lines.
    pub(super) fn top_words(&self) -> Vec<String> {
        let mut words = Vec::from_iter(self.has_header.then(|| "--header".to_owned()));
        if self.skip_lines > 0 {
            push_option(&mut words, "--skip-lines", self.skip_lines.to_string());
        }
        words
    }

    /// The options of every stage.
    pub(super) fn dialect_words(&self) -> Vec<String> {
        let mut words = Vec::from_iter(self.is_csv.then(|| "--csv".to_owned()));
        // A stage that reads CSV does not take the job's separator.
        if self.is_csv && self.rule.separator.bytes() != b"," {
            push_option(&mut words, "-t", self.rule.separator.bytes());
        }
        self.selection.nulls.iter().for_each(|null| push_option(&mut words, "--null", null));
        words
    }
}

pub(super) fn key_words(key: &Key) -> Vec<String> {
    match key {
        Key::Leading => Vec::new(),
        Key::Columns(columns) => vec!["--by".to_owned(), key_columns_word(columns)],
        Key::WholeLine => vec!["--whole-line".to_owned()],
        Key::None => vec!["--no-key".to_owned()],
    }
}

impl Crossing {
    /// Whether lines cross whole, behind a token. Hadoop then neither cuts them at a separator that
    /// ends no key, nor adds one to a line that is all key.
    pub fn keeps_lines_whole(&self) -> bool {
        self.keys != Keys::Leading || self.order.is_some() && !self.has_operations
    }

    /// Whether each token goes on with bytes to sort by.
    pub fn has_ordered_tokens(&self) -> bool {
        self.order.is_some() || self.keys == Keys::Hidden && !self.has_operations
    }

    /// Whether one of Hadoop's classes, which hashes the key as it stands, would hash what is asked for.
    pub fn places_the_plain_key(&self) -> bool {
        let is_typed = self.selection.key_columns().iter().any(|key| key.kind.is_some());
        !self.selection.places_apart() && !is_typed && self.selection.nulls.is_empty()
    }
}

impl Description {
    pub(super) fn crossing(&self) -> Result<Crossing> {
        let (reading, has_operations) = (&self.reading, self.operations.is_some());
        let keys = match reading.selection.partition_key {
            Key::WholeLine if has_operations => Keys::WholeLine,
            _ if reading.is_csv => Keys::Hidden,
            Key::WholeLine => Keys::WholeLine,
            Key::None => Keys::None,
            _ if !has_operations && (reading.makes_key() || reading.needs_whole_files()) => Keys::Hidden,
            _ => Keys::Leading,
        };
        let as_read = Crossing {
            rule: reading.rule.clone(),
            keys,
            selection: reading.selection.clone(),
            order: self.order.clone(),
            has_operations,
        };
        if has_operations { self.combined(as_read) } else { Ok(as_read) }
    }

    /// Combining leaves only the key to place and order by, and moves its columns to the front.
    fn combined(&self, mut lines: Crossing) -> Result<Crossing> {
        let kept: Vec<_> = match self.reading.makes_key() {
            true => lines.selection.key_columns().iter().map(|key| key.column.clone()).collect(),
            false => (0..lines.rule.fields).map(Column::Number).collect(),
        };
        let moved_to = |column: &Column| kept.iter().position(|own| own == column);
        let placed = |column: &Column| {
            moved_to(column).ok_or_else(|| {
                Error::usage(format!(
                    "records are placed by {column}, which lies outside the key, so one key's would reach several \
                     reducers and its group would be split"
                ))
                .because(JobFault::PlacedOutsideKey)
            })
        };
        lines.rule.fields = kept.len().max(1);
        if let Key::Columns(columns) = &mut lines.selection.partition_key {
            for KeyColumn { column, .. } in columns {
                *column = Column::Number(placed(column)?);
            }
        }
        for spec in lines.order.iter_mut().flat_map(|order| &mut order.specs) {
            let moved = moved_spec(spec.clone(), self.reading.makes_key(), &kept).ok_or_else(|| {
                Error::usage(format!("the sort key {spec} lies outside the key, which is all that combining leaves"))
                    .because(JobFault::OrderedOutsideKey)
            })?;
            if moved.first_field != spec.first_field
                && matches!(self.placing.choice.scheme, crate::partition::Scheme::Range(_))
            {
                return Err(Error::usage(format!(
                    "combining moves the field of the sort key {spec}, but not that of the split points; \
                     let the mapper print the key's columns first"
                )));
            }
            *spec = moved;
        }
        Ok(lines)
    }
}

/// A spec for the same bytes once only the `kept` columns are left. An open end stops with the key.
fn moved_spec(spec: KeySpec, are_chosen: bool, kept: &[Column]) -> Option<KeySpec> {
    let last = match spec.last_field {
        0 if are_chosen => spec.first_field,
        0 => kept.len() as i32,
        last => last,
    };
    let place = |field: i32| kept.iter().position(|column| *column == Column::Number((field as usize).wrapping_sub(1)));
    let shift = place(spec.first_field)? as i32 + 1 - spec.first_field;
    let stays_whole = (spec.first_field..=last).all(|field| place(field) == Some((field + shift - 1) as usize));
    stays_whole.then_some(KeySpec { first_field: spec.first_field + shift, last_field: (last + shift).max(1), ..spec })
}

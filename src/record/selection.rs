//! Which columns of a record make its key and its values.

use std::fmt;

use super::ColumnType;
use crate::error::show::quote;

/// A column as the user has named it.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum Column {
    /// Counted from 0.
    Number(usize),
    /// Counted from the end, where the last column is 1. With a header, that is the header's end; without one, each
    /// row's.
    FromEnd(usize),
    Name(Vec<u8>),
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) struct KeyColumn {
    pub column: Column,
    /// None if no type was asked for.
    pub kind: Option<ColumnType>,
}

/// Which part of a record is its key.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub(crate) enum Key {
    /// The first fields of the line, as many as the [`KeyRule`](super::KeyRule) says.
    #[default]
    Leading,
    Columns(Vec<KeyColumn>),
    WholeLine,
    /// Every record has the empty key.
    None,
}

/// Which value cells a stage wants the reader to cut. The value cells of a record are those that are not in its key.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub(crate) enum ValueCells {
    /// None. The stage uses the line as it is.
    #[default]
    Uncut,
    /// One column for each value cell. The reader ends a batch where the number of cells changes.
    Each,
    /// One column that holds all the value cells, joined and quoted as they would be written.
    Joined,
    /// Like `Joined`, except that a single value cell is given without its quotes.
    Content,
    /// These columns. A None at index i means the record's i-th value cell, or an empty cell if there is none.
    Columns(Vec<Option<Column>>),
}

/// The user's choice of keys and null texts. The default is Hadoop's rule for the key, and no null texts.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub(crate) struct Selection {
    /// What decides a record's partition.
    pub partition_key: Key,
    /// What records are sorted by within a partition.
    pub order_key: Key,
    /// The texts that stand for a missing cell.
    pub nulls: Vec<Vec<u8>>,
}

impl Column {
    /// Parses `-1`, `-2` and so on. None for any other text.
    pub fn from_end(text: &[u8]) -> Option<Self> {
        let count: u16 = str::from_utf8(text.strip_prefix(b"-")?).ok()?.parse().ok()?;
        (count > 0).then_some(Self::FromEnd(count.into()))
    }
}

impl Key {
    pub fn columns(&self) -> &[KeyColumn] {
        if let Self::Columns(columns) = self { columns } else { &[] }
    }
}

impl Selection {
    /// Uses `key` as both the partition key and the order key.
    pub fn set_key(&mut self, key: Key) {
        (self.partition_key, self.order_key) = (key.clone(), key);
    }

    /// The partition key's columns, if it was chosen by columns.
    pub fn key_columns(&self) -> &[KeyColumn] {
        self.partition_key.columns()
    }

    /// Whether the partition key was chosen by the user, while records are still ordered by their first fields.
    /// `--field` does that.
    pub fn places_apart(&self) -> bool {
        self.order_key == Key::Leading && self.partition_key != Key::Leading
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(index) => write!(f, "column {}", index + 1),
            Self::FromEnd(count) => write!(f, "column -{count}"),
            Self::Name(name) => write!(f, "the column {}", quote(name)),
        }
    }
}

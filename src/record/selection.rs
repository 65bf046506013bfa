//! Which columns of a record make its key and its values.

use std::fmt;

use super::ColumnType;
use crate::error::show::quote;

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum Column {
    /// Counted from 0.
    Number(usize),
    /// Counted back from the end of the header, or else of each row. The last is 1.
    FromEnd(usize),
    Name(Vec<u8>),
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) struct KeyColumn {
    pub column: Column,
    /// None if no type was asked for.
    pub kind: Option<ColumnType>,
}

#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub(crate) enum Key {
    /// The first fields, as the [`KeyRule`](super::KeyRule) has it.
    #[default]
    Leading,
    Columns(Vec<KeyColumn>),
    WholeLine,
    /// Every record has the empty key.
    None,
}

/// The value cells of a record are those that are not in its key.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub(crate) enum ValueCells {
    /// No cells are cut.
    #[default]
    Uncut,
    /// A column for each value cell. All records of a batch then have equally many.
    Each,
    /// One column, of all the value cells as they would be written.
    Joined,
    /// The same, except that a lone value cell gives what it holds, without its quotes.
    Content,
    /// These columns. None stands for the value cell with the same index, or an empty one if there is no such.
    Columns(Vec<Option<Column>>),
}

/// The user's choice of keys. The default is Hadoop's rule, with nothing missing.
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
    /// Reads `-1`, `-2` and so on.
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
    /// Makes one key both place and order the records.
    pub fn set_key(&mut self, key: Key) {
        (self.partition_key, self.order_key) = (key.clone(), key);
    }

    /// The partition key's columns, if it was chosen by columns.
    pub fn key_columns(&self) -> &[KeyColumn] {
        self.partition_key.columns()
    }

    /// Whether records are placed by chosen columns, and still sorted by their first fields.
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

//! Which columns of a record make its key and its values.

use std::fmt;

use super::ColumnType;
use crate::error::show::quote;

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum Column {
    /// Counted from 0.
    Number(usize),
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
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    Columns(Vec<KeyColumn>),
    WholeLine,
    /// Every record has the empty key.
    None,
}

/// The value cells of a record are those that are not in its key.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub(crate) enum Values {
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

/// The default is Hadoop's rule, with nothing missing.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub(crate) struct Selection {
    pub key: Key,
    /// The key's columns decide only the partition, and records are still sorted by their first fields.
    pub only_places: bool,
    /// Whether a key column that has a type is written by its value, so that `01` and `1` are one key.
    pub groups_by_value: bool,
    pub values: Values,
    /// The texts that stand for a missing cell.
    pub nulls: Vec<Vec<u8>>,
}

impl Selection {
    pub fn key_columns(&self) -> &[KeyColumn] {
        match &self.key {
            Key::Columns(columns) => columns,
            _ => &[],
        }
    }

    /// Whether a cell that matters is found by its position in the row.
    pub fn has_positions(&self) -> bool {
        let is_number = |column: &Column| matches!(column, Column::Number(_));
        let in_values = match &self.values {
            Values::Columns(columns) => columns.iter().flatten().any(is_number),
            _ => true,
        };
        in_values
            || matches!(self.key, Key::Leading | Key::WholeLine)
            || self.key_columns().iter().any(|key| is_number(&key.column))
    }

    /// The names that a header must hold.
    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        let values = match &self.values {
            Values::Columns(columns) => &columns[..],
            _ => &[],
        };
        let columns = self.key_columns().iter().map(|key| &key.column).chain(values.iter().flatten());
        columns.filter_map(|column| match column {
            Column::Name(name) => Some(&name[..]),
            Column::Number(_) => None,
        })
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(index) => write!(f, "column {}", index + 1),
            Self::Name(name) => write!(f, "the column {}", quote(name)),
        }
    }
}

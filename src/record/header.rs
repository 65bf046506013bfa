//! The names of an input's columns.

use std::collections::HashMap;

use bstr::ByteSlice;

use super::{Column, ColumnType};
use crate::error::cause::ReadFault;
use crate::error::show::quote;
use crate::error::{Error, Result};

const MOST_LISTED: usize = 40;

type Spelling = fn(&[u8]) -> Vec<u8>;

/// The ways to normalize a name, strictest first: exact, trimmed, and trimmed in lower case. A looser way is tried only
/// if the stricter ones match nothing.
const SPELLINGS: [Spelling; 3] = [<[u8]>::to_vec, |name| name.trim_ascii().to_vec(), folded];

fn folded(name: &[u8]) -> Vec<u8> {
    name.to_str().map_or_else(|_| name.trim_ascii().to_ascii_lowercase(), |name| name.trim().to_lowercase().into())
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Header {
    /// The header line as it would be written to the output.
    pub line: Vec<u8>,
    pub names: Vec<Vec<u8>>,
}

impl Header {
    /// The indexes of the columns that have this name, under the strictest spelling that matches any.
    pub fn matches(&self, name: &[u8]) -> Vec<usize> {
        let matching = |spell: Spelling| -> Vec<usize> {
            let name = spell(name);
            (0..self.names.len()).filter(|&column| spell(&self.names[column]) == name).collect()
        };
        SPELLINGS.into_iter().map(matching).find(|columns| !columns.is_empty()).unwrap_or_default()
    }

    /// For each of our columns, the index of the column with the same name in `other`. If a name occurs several times,
    /// its columns are paired in order.
    pub fn places_in(&self, other: &Self) -> Vec<Option<usize>> {
        let mut places = vec![None; self.names.len()];
        let mut is_taken = vec![false; other.names.len()];
        for spell in SPELLINGS {
            let mut free: HashMap<_, Vec<usize>> = HashMap::new();
            for place in (0..other.names.len()).rev().filter(|&place| !is_taken[place]) {
                free.entry(spell(&other.names[place])).or_default().push(place);
            }
            for (name, place) in self.names.iter().zip(&mut places).filter(|(_, place)| place.is_none()) {
                *place = free.get_mut(&spell(name)).and_then(Vec::pop).inspect(|&place| is_taken[place] = true);
            }
        }
        places
    }

    /// The columns, from 0, that have a name which `other` lacks.
    pub fn absent_from(&self, other: &Self) -> Vec<usize> {
        if self.names == other.names {
            return Vec::new();
        }
        let places = self.places_in(other);
        let has_name = |column: usize| !self.names[column].trim_ascii().is_empty();
        (0..places.len()).filter(|&column| places[column].is_none() && has_name(column)).collect()
    }

    /// The index of a column, counted from 0. It is a usage error if its name is unknown or ambiguous.
    pub fn find(&self, column: &Column) -> Result<usize> {
        let name = match column {
            Column::Number(index) => return Ok(*index),
            Column::FromEnd(count) => {
                let too_few = || Error::usage(format!("there is no {column}; the names are {}", self.list()));
                return self.names.len().checked_sub(*count).ok_or_else(too_few);
            }
            Column::Name(name) => name,
        };
        match self.matches(name)[..] {
            [index] => Ok(index),
            [] => {
                // A name may contain a colon, so `price:flaot` was parsed as a name. If `price` exists, report the
                // unknown type.
                if let Some((known, kind)) = name.rsplit_once_str(":")
                    && !self.matches(known).is_empty()
                {
                    kind.to_str_lossy().parse::<ColumnType>()?;
                }
                Err(Error::usage(format!("no column is named {}; the names are {}", quote(name), self.list())))
            }
            [first, second, ..] => {
                let message = format!("columns {} and {} are both named {}", first + 1, second + 1, quote(name));
                Err(Error::usage(message).because(ReadFault::AmbiguousName))
            }
        }
    }

    fn list(&self) -> String {
        let names: Vec<_> = self.names.iter().take(MOST_LISTED).map(|name| quote(name)).collect();
        names.join(", ") + if self.names.len() > MOST_LISTED { ", ..." } else { "" }
    }
}

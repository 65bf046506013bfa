//! The names of an input's columns.

use bstr::ByteSlice;

use super::{Column, ColumnType};
use crate::error::cause::ReadFault;
use crate::error::show::quote;
use crate::error::{Error, Result};

const MOST_LISTED: usize = 40;

#[derive(Clone, Debug, Default)]
pub(crate) struct Header {
    /// As it is written back.
    pub line: Vec<u8>,
    pub names: Vec<Vec<u8>>,
}

impl Header {
    /// The columns that go by a name. Case and surrounding spaces count only if they settle a doubt.
    pub fn matches(&self, name: &[u8]) -> Vec<usize> {
        let folded = name.trim_ascii().to_str().map(str::to_lowercase);
        type Test<'a> = &'a dyn Fn(&[u8]) -> bool;
        let tests: [Test; 3] = [&|own| own == name, &|own| own.trim_ascii() == name.trim_ascii(), &|own| {
            folded.as_ref().is_ok_and(|name| own.to_str().is_ok_and(|own| own.trim().to_lowercase() == *name))
        }];
        let passing =
            |test: Test| -> Vec<usize> { (0..self.names.len()).filter(|&column| test(&self.names[column])).collect() };
        tests.into_iter().map(passing).find(|columns| !columns.is_empty()).unwrap_or_default()
    }

    /// A column's number, from 0.
    pub fn find(&self, column: &Column) -> Result<usize> {
        let name = match column {
            Column::Number(index) => return Ok(*index),
            Column::Name(name) => name,
        };
        match self.matches(name)[..] {
            [index] => Ok(index),
            [] => {
                // A name may hold a colon, so a mistyped type has been taken for a part of it.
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

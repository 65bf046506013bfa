//! The types that a key's column can have. They matter because an engine hashes 42 differently as an int and as a
//! bigint.

mod ordered;
mod parse;
mod value;

use std::fmt;
use std::str::FromStr;

pub use value::TypedValue;

use crate::error::cause::PlaceFault;
use crate::error::show::quote;
use crate::error::suggest::choices;
use crate::error::{Error, Result};

/// A column's type, under its name in SQL.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub(crate) enum ColumnType {
    #[default]
    String,
    Varchar,
    Boolean,
    TinyInt,
    SmallInt,
    Int,
    BigInt,
    Float,
    Double,
    Decimal {
        precision: u8,
        scale: u8,
    },
    Date,
    Timestamp,
    Uuid,
}

impl ColumnType {
    /// Every type with its name, except `decimal(P,S)`, which takes arguments.
    pub const NAMED: [(&str, Self); 12] = [
        ("string", Self::String),
        ("varchar", Self::Varchar),
        ("boolean", Self::Boolean),
        ("tinyint", Self::TinyInt),
        ("smallint", Self::SmallInt),
        ("int", Self::Int),
        ("bigint", Self::BigInt),
        ("float", Self::Float),
        ("double", Self::Double),
        ("date", Self::Date),
        ("timestamp", Self::Timestamp),
        ("uuid", Self::Uuid),
    ];

    /// The highest precision of a decimal. It is the same in every engine.
    pub const MOST_DIGITS: u8 = 38;

    /// Whether this is a string type, whose cells need no parsing.
    pub fn is_text(self) -> bool {
        matches!(self, Self::String | Self::Varchar)
    }

    /// The error for a cell that is not of this type.
    #[cold]
    pub fn refuse(self, cell: &[u8]) -> Error {
        let article = if self == Self::Int { "an" } else { "a" };
        Error::data(format!("{} is not {article} {self}", quote(cell)))
            .because(PlaceFault::NotOfType { is_empty: cell.is_empty() })
    }

    fn decimal(arguments: &str) -> Option<Self> {
        let (precision, scale) = arguments.strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
        let precision = precision.trim().parse().ok()?;
        let scale = scale.trim().parse().ok()?;
        ((1..=Self::MOST_DIGITS).contains(&precision) && scale <= precision)
            .then_some(Self::Decimal { precision, scale })
    }
}

impl FromStr for ColumnType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_ascii_lowercase();
        let shown = quote(text.as_bytes());
        if let Some(arguments) = name.strip_prefix("decimal") {
            return Self::decimal(arguments).ok_or_else(|| {
                Error::usage(format!(
                    "{shown} is not a type; write decimal(P,S), with P digits in all, 38 at most, and S after the point"
                ))
            });
        }
        Self::NAMED.iter().find(|(known, _)| *known == name).map(|&(_, kind)| kind).ok_or_else(|| {
            let choices = choices(text, Self::NAMED.map(|(name, _)| name).into_iter().chain(["decimal(P,S)"]));
            Error::usage(format!("{shown} is not a type; {choices}"))
        })
    }
}

impl fmt::Display for ColumnType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Decimal { precision, scale } => write!(f, "decimal({precision},{scale})"),
            _ => Self::NAMED.iter().filter(|(_, kind)| kind == self).try_for_each(|(name, _)| f.write_str(name)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_is_read_from_its_name() {
        for name in ColumnType::NAMED.map(|(name, _)| name).into_iter().chain(["decimal(38,0)", "decimal(1,1)"]) {
            assert_eq!(name.to_uppercase().parse::<ColumnType>().unwrap().to_string(), name);
        }
        for name in ["", "long", "decimal", "decimal(39,0)", "decimal(2,3)", "decimal(0,0)", "decimal(5)"] {
            assert!(name.parse::<ColumnType>().is_err(), "{name}");
        }
    }

    #[test]
    fn a_value_is_written_as_it_is_read() {
        let cases = [
            ("boolean", "true"),
            ("tinyint", "-128"),
            ("bigint", "-9223372036854775808"),
            ("float", "0.1"),
            ("double", "1e300"),
            ("decimal(4,3)", "-0.050"),
            ("decimal(38,0)", &"9".repeat(38)),
            ("date", "0001-01-01"),
            ("timestamp", "1969-12-31 23:59:59.5"),
            ("timestamp", "2024-02-29 01:02:03+05:30"),
            ("uuid", "079c3e09-677c-4bbd-a479-3f349cb785e7"),
        ];
        for (kind, text) in cases {
            let mut written = Vec::new();
            kind.parse::<ColumnType>().unwrap().parse(text.as_bytes()).unwrap().write(&mut written);
            assert_eq!(written, text.as_bytes(), "{text}");
        }
    }

    #[test]
    fn a_cell_is_never_rounded_or_cut_to_fit() {
        let cases = [
            ("tinyint", "128"),
            ("int", "1.0"),
            ("int", ""),
            ("bigint", "9223372036854775808"),
            ("boolean", "1"),
            ("decimal(4,2)", "1.005"),
            ("decimal(4,2)", "100"),
            ("decimal(38,0)", "1e38"),
            ("decimal(38,0)", "1e9999999999"),
            ("decimal(4,2)", "."),
            ("date", "2023-02-29"),
            ("date", "20240101"),
            ("date", "2024-01-01 10:00:00"),
            ("timestamp", "2024-01-01 10:00:00[Europe/Oslo]"),
            ("uuid", "+79c3e09-677c-4bbd-a479-3f349cb785e7"),
        ];
        for (kind, text) in cases {
            assert_eq!(kind.parse::<ColumnType>().unwrap().parse(text.as_bytes()), None, "{text} as {kind}");
        }
    }
}

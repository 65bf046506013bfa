//! The options that choose the key and a table's columns.

use std::os::unix::ffi::OsStringExt;

use bstr::ByteSlice;
use clap::Args;
use clap::builder::{OsStringValueParser, TypedValueParser};

use super::values::unescape;
use super::{Bytes, bytes, push_option};
use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::job::words::key_columns_word;
use crate::record::{Column, ColumnType, Key, KeyColumn, KeyRule, Selection};

/// An alias, so that clap's derive treats the vector as one value and not as a repeated option.
pub(in crate::cli) type KeyColumns = Vec<KeyColumn>;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Records")]
pub(in crate::cli) struct KeyArgs {
    /// The field separator, which may use the escapes \t and \xNN [default: a tab]
    #[arg(short = 't', long, value_name = "SEP", value_parser = bytes(), allow_hyphen_values = true)]
    pub separator: Option<Bytes>,

    /// How many fields make the key [default: 1]
    #[arg(long, value_name = "N")]
    pub key_fields: Option<u16>,
}

impl KeyArgs {
    /// The key rule from these options, with the task's settings as defaults. `--csv` and `--blanks` have their own
    /// default separators, which override the task's.
    pub fn rule_for(&self, columns: &ColumnArgs, context: &Context) -> Result<KeyRule> {
        let separator = self.separator.as_deref().or(columns.csv.then_some(b",")).or(columns.blanks.then_some(b"\t"));
        if columns.csv && matches!(separator, Some([b'"'] | [_, _, ..])) {
            return Err(Error::usage("with --csv, the separator must be one byte, and no quote"));
        }
        let fields = self.key_fields.map(usize::from);
        match context.task {
            Some(task) => task.key_rule(separator, fields),
            None => KeyRule::new(separator.unwrap_or(b"\t"), fields.unwrap_or(1)),
        }
    }

    /// These options as command-line words.
    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        self.separator.iter().for_each(|separator| push_option(&mut words, "-t", separator));
        self.key_fields.iter().for_each(|fields| push_option(&mut words, "--key-fields", fields.to_string()));
        words
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Columns")]
pub(in crate::cli) struct ColumnArgs {
    /// The key's columns, by number from 1 or by name
    ///
    /// -1 is the last column. For partitioning and sorting, a column may have a type, as in user:bigint,day:date. The
    /// types are string, varchar, boolean, tinyint, smallint, int, bigint, float, double, decimal(P,S), date, timestamp
    /// and uuid. diff and plan always go by the text.
    #[arg(long, value_name = "COLUMNS", value_parser = key_columns(), group = "key_choice", allow_hyphen_values = true)]
    pub by: Option<KeyColumns>,

    /// As --by, but only for the partition; records are still ordered by their first fields
    #[arg(long, value_name = "COLUMNS", value_parser = key_columns(), group = "key_choice", allow_hyphen_values = true)]
    #[arg(hide_short_help = true)]
    pub field: Option<KeyColumns>,

    /// Use the whole line as the key, blank lines included
    #[arg(long, group = "key_choice")]
    pub whole_line: bool,

    /// Put all records into one group
    #[arg(long, group = "key_choice")]
    pub no_key: bool,

    /// Read and write CSV, whose cells may be quoted
    ///
    /// The separator is a comma unless -t is given.
    #[arg(long)]
    pub csv: bool,

    /// Fields are runs of non-blanks, as in awk; results are printed with tabs
    #[arg(short = 'W', long, conflicts_with_all = ["csv", "separator"])]
    pub blanks: bool,

    /// Treat a cell with exactly this text as missing; repeatable
    #[arg(long = "null", value_name = "TEXT", value_parser = null_text(), allow_hyphen_values = true)]
    pub nulls: Vec<Bytes>,

    /// Skip the first N lines of each input
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub skip_lines: Option<u64>,
}

impl ColumnArgs {
    pub fn format(&self) -> Format {
        match (self.csv, self.blanks) {
            (true, _) => Format::Csv,
            (_, true) => Format::Blanks,
            _ => Format::Lines,
        }
    }

    pub fn selection(&self, key: &KeyArgs) -> Result<Selection> {
        if self.nulls.iter().any(|null| null.find_byteset("\r\n").is_some()) {
            return Err(Error::usage("--null must hold no line end"));
        }
        let columns = self.by.as_ref().or(self.field.as_ref());
        let partition_key = match columns {
            Some(columns) => Key::Columns(columns.clone()),
            None if self.whole_line => Key::WholeLine,
            None if self.no_key => Key::None,
            None => Key::Leading,
        };
        let orders_by_first_fields = self.field.is_some() || columns.is_some() && key.key_fields.is_some();
        let order_key = if orders_by_first_fields { Key::Leading } else { partition_key.clone() };
        Ok(Selection { partition_key, order_key, nulls: self.nulls.clone() })
    }

    /// These options as command-line words.
    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        for (name, columns) in [("--by", &self.by), ("--field", &self.field)] {
            let Some(columns) = columns else { continue };
            words.extend([name.to_owned(), key_columns_word(columns)]);
        }
        let flags = [
            ("--whole-line", self.whole_line),
            ("--no-key", self.no_key),
            ("--csv", self.csv),
            ("--blanks", self.blanks),
        ];
        words.extend(flags.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| name.to_owned()));
        self.nulls.iter().for_each(|null| push_option(&mut words, "--null", null));
        self.skip_lines.iter().for_each(|lines| push_option(&mut words, "--skip-lines", lines.to_string()));
        words
    }
}

/// Parses the value of `--null`. `\N`, the null of Hive and PostgreSQL, is taken literally, so that it needs no second
/// backslash.
fn null_text() -> impl TypedValueParser<Value = Bytes> {
    OsStringValueParser::new()
        .try_map(|text| if text == r"\N" { Ok(text.into_vec()) } else { unescape(&text.into_vec()) })
}

fn key_columns() -> impl TypedValueParser<Value = KeyColumns> {
    OsStringValueParser::new().try_map(|text| {
        // The comma in `decimal(10,2)` does not separate columns.
        let mut in_brackets = false;
        let is_between_columns = |byte: &u8| {
            in_brackets = *byte == b'(' || in_brackets && *byte != b')';
            *byte == b',' && !in_brackets
        };
        text.into_vec().split(is_between_columns).map(key_column).collect::<Result<_>>()
    })
}

fn key_column(text: &[u8]) -> Result<KeyColumn> {
    if let Some((name, kind)) = text.rsplit_once_str(":") {
        let column = column(name)?;
        let kind = kind.to_str_lossy();
        // A column's name may contain a colon. So an unknown type is an error only after a number, or if it starts with
        // `decimal`.
        match kind.parse::<ColumnType>() {
            Ok(kind) => return Ok(KeyColumn { column, kind: Some(kind) }),
            Err(error) if !matches!(column, Column::Name(_)) || kind.starts_with("decimal") => return Err(error),
            Err(_) => {}
        }
    }
    Ok(KeyColumn { column: column(text)?, kind: None })
}

/// Parses a column. Digits, with an optional minus, are its number. Anything else is its name.
pub(super) fn column(text: &[u8]) -> Result<Column> {
    let digits = text.trim_ascii().strip_prefix(b"+").unwrap_or(text.trim_ascii());
    if let Some(column) = Column::from_end(digits) {
        return Ok(column);
    } else if digits.is_empty() {
        return Err(Error::usage("a column's number or name is missing"));
    } else if !digits.iter().all(u8::is_ascii_digit) {
        return unescape(text).map(Column::Name).map_err(Error::usage);
    }
    let index = digits.to_str_lossy().parse::<u16>().ok().and_then(|number| number.checked_sub(1));
    index.map(|index| Column::Number(index.into())).ok_or_else(|| Error::usage("columns are numbered from 1 to 65,535"))
}

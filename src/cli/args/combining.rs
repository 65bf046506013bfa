//! The options for combining.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use clap::builder::{OsStringValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args, Command};

use super::columns::column;
use super::{Bytes, bytes, push_option};
use crate::combine::Op;
use crate::error::cause::OpFault;
use crate::error::{Error, Result};
use crate::job::words::column_word;
use crate::record::{Column, Delimiter};
use crate::stage::Combiner;

#[derive(Args)]
#[command(next_help_heading = "Operations")]
pub(in crate::cli) struct OperationArgs {
    /// What to compute for each key, each perhaps as OP:COLUMN; otherwise a list reads one value column, or one each
    #[arg(long = "op", value_name = "OP", value_delimiter = ',', value_parser = OpName)]
    pub ops: Vec<(Op, Option<Column>)>,

    /// What concat, distinct, topN and bottomN put between values [default: ,]
    #[arg(long, value_name = "TEXT", value_parser = bytes(), allow_hyphen_values = true)]
    join: Option<Bytes>,

    /// Drop a record whose value is not a number, and say how many there were
    #[arg(long)]
    pub skip_invalid: bool,
}

/// Reads a name and perhaps a column, and lists the plain names and a sample of those with a number.
#[derive(Clone)]
struct OpName;

impl TypedValueParser for OpName {
    type Value = (Op, Option<Column>);

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, typed: &OsStr) -> Result<Self::Value, clap::Error> {
        let mut parts = typed.as_bytes().splitn(2, |&byte| byte == b':').map(OsStr::from_bytes);
        let name = parts.next().unwrap_or_default();
        let parsed = name.to_string_lossy().parse::<Op>();
        if parsed.is_err_and(|error| error.is_due_to(OpFault::UnknownName)) {
            // This one suggests the nearest name.
            PossibleValuesParser::new(self.possible_values().into_iter().flatten()).parse_ref(command, arg, name)?;
        }
        let op = str::parse::<Op>.parse_ref(command, arg, name)?;
        let column = OsStringValueParser::new().try_map(|text| column(text.as_bytes()));
        Ok((op, parts.next().map(|text| column.parse_ref(command, arg, text)).transpose()?))
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue>>> {
        let names = Op::NAMES.map(|(name, _)| name).into_iter().chain(["p95", "top3", "bottom3"]);
        Some(Box::new(names.map(PossibleValue::new)))
    }
}

impl OperationArgs {
    /// These options, to be typed again.
    pub fn words(&self) -> Vec<String> {
        let name = |(op, column): &(Op, Option<Column>)| match column {
            Some(column) => format!("{op}:{}", column_word(column)),
            None => op.to_string(),
        };
        let mut words = Vec::new();
        if !self.ops.is_empty() {
            words.extend(["--op".to_owned(), self.ops.iter().map(name).collect::<Vec<_>>().join(",")]);
        }
        self.join.iter().for_each(|join| push_option(&mut words, "--join", join));
        words.extend(self.skip_invalid.then(|| "--skip-invalid".to_owned()));
        words
    }

    /// Without `--op`, it sums.
    pub fn combiner(&self, rekey: Option<&[u8]>) -> Result<Combiner> {
        let ops: Vec<_> = self.ops.iter().map(|(op, _)| *op).collect();
        let mut combiner =
            Combiner::new(if ops.is_empty() { &[Op::Sum] } else { &ops }).skip_invalid(self.skip_invalid);
        if self.ops.iter().any(|(_, column)| column.is_some()) {
            combiner.recipe.read = self.ops.iter().map(|(_, column)| column.clone()).collect();
        }
        combiner.recipe.rekey = rekey.map(|rekey| Delimiter::new(rekey, "--rekey")).transpose()?;
        match &self.join {
            None => Ok(combiner),
            Some(join) if ops.iter().any(|op| op.joins()) => Ok(combiner.join(join)),
            Some(_) => Err(Error::usage("only concat, distinct, topN and bottomN use --join; add one to --op")),
        }
    }
}

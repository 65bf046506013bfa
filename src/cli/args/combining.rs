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
    /// What to compute for each key, as a list of OP or OP:COLUMN
    ///
    /// If no column is named, a single numeric operation applies to each value column, and any other single operation
    /// to the whole value. A list such as count,sum,max reads one value column with every operation, or as many columns
    /// as it has operations, one each. All rows must then take the same form, though partial results may stand among
    /// either.
    ///
    /// A number may have a sign, leading zeros, a point, an exponent, and spaces around it. Sums, extremes and
    /// percentiles are exact decimals, with no exponent or trailing zeros. A mean, variance or deviation is computed
    /// exactly, rounded to a double, and printed in its shortest form.
    #[arg(long = "op", value_name = "OP", value_delimiter = ',', value_parser = OpName)]
    pub ops: Vec<(Op, Option<Column>)>,

    /// What concat, distinct, topN and bottomN put between values [default: ,]
    #[arg(long, value_name = "TEXT", value_parser = bytes(), allow_hyphen_values = true, hide_short_help = true)]
    join: Option<Bytes>,

    /// Drop a record whose value is not a number, and say how many there were. reduce refuses to drop them all
    #[arg(long, hide_short_help = true)]
    pub skip_invalid: bool,
}

/// The values of `--op` that the help lists. A name with a number stands for all names of its kind.
const OPERATIONS: &[(&str, &str)] = &[
    ("sum", "The sum"),
    ("min", "The smallest number"),
    ("max", "The largest number"),
    ("mean", "The mean"),
    ("count", "The number of records, which need no value"),
    ("first", "The first value in the input's order, which Hadoop does not keep"),
    ("last", "The last value in the input's order"),
    ("least", "The smallest value by its bytes, such as the earliest ISO date"),
    ("greatest", "The largest value by its bytes"),
    ("concat", "All the values, joined in the input's order"),
    ("count-distinct", "The number of different values, compared as bytes"),
    ("distinct", "The different values, sorted and joined"),
    ("median", "The median"),
    ("var", "The variance of a sample, or NaN for one value"),
    ("stddev", "The standard deviation of a sample, or NaN for one value"),
    ("pvar", "The variance of a population"),
    ("pstddev", "The standard deviation of a population"),
    ("aggregate", "Hadoop's aggregate package, where a key such as LongValueSum:id names the operation"),
    ("p95", "Any percentile from p0 to p100, with up to four decimals; linear between ranks"),
    ("top3", "The N largest numbers, largest first and joined, for any N up to 10,000"),
    ("bottom3", "The N smallest numbers, smallest first and joined"),
];

/// Parses `OP` or `OP:COLUMN`.
#[derive(Clone)]
struct OpName;

impl TypedValueParser for OpName {
    type Value = (Op, Option<Column>);

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, typed: &OsStr) -> Result<Self::Value, clap::Error> {
        let mut parts = typed.as_bytes().splitn(2, |&byte| byte == b':').map(OsStr::from_bytes);
        let name = parts.next().unwrap_or_default();
        let parsed = name.to_string_lossy().parse::<Op>();
        if parsed.is_err_and(|error| error.is_due_to(OpFault::UnknownName)) {
            // clap's own parser makes the error, since it suggests the nearest name.
            PossibleValuesParser::new(self.possible_values().into_iter().flatten()).parse_ref(command, arg, name)?;
        }
        let op = str::parse::<Op>.parse_ref(command, arg, name)?;
        let column = OsStringValueParser::new().try_map(|text| column(text.as_bytes()));
        Ok((op, parts.next().map(|text| column.parse_ref(command, arg, text)).transpose()?))
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue>>> {
        Some(Box::new(OPERATIONS.iter().map(|&(name, meaning)| PossibleValue::new(name).help(meaning))))
    }
}

impl OperationArgs {
    /// These options as command-line words.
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

    /// The combiner that these options describe. Without `--op`, it sums.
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

#[cfg(test)]
mod tests {
    #[test]
    fn the_help_lists_every_operation() {
        for (name, _) in crate::Op::NAMES {
            assert!(super::OPERATIONS.iter().any(|(listed, _)| *listed == name), "{name}");
        }
    }
}

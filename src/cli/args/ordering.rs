//! `--sort-key`.

use clap::Args;

use super::{ColumnArgs, push_option};
use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::format::Dialect;
use crate::partition::{Partitioner, range_order};
use crate::record::KeyRule;
use crate::record::key_spec::{Collation, KeySpec};
use crate::sort::{LineOrder, SortKeys};

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Order")]
pub(in crate::cli) struct SortKeyArgs {
    /// Order by these fields of the line, as in 2,2nr: n is numeric, r reversed; repeatable
    ///
    /// SPEC is FIELD[.BYTE][,FIELD[.BYTE]] and then the letters. The record's key still decides its partition, except
    /// under -p range.
    #[arg(long = "sort-key", value_name = "SPEC", allow_hyphen_values = true)]
    sort_key: Vec<String>,
}

impl SortKeyArgs {
    /// Parses the sort keys as the `sort` command takes them, with column names and every letter.
    pub fn specs(&self) -> Result<Vec<KeySpec>> {
        self.sort_key.iter().map(|spec| KeySpec::parse_sort_key(spec)).collect()
    }

    /// Parses the sort keys for any command but `sort`. A job or a split point must be able to follow them, so names
    /// and letters other than `n` and `r` are refused. None if there are no sort keys.
    pub fn sort_keys(&self, rule: &KeyRule) -> Result<Option<SortKeys>> {
        let specs = self.specs()?;
        for spec in &specs {
            if spec.column.is_some() {
                return Err(Error::usage(format!(
                    "only sort takes a sort key by its name, such as {spec}; give the field's number, as in 2,2nr"
                )));
            } else if !matches!(spec.collation, Collation::Bytes | Collation::Number) {
                return Err(Error::usage(format!(
                    "only sort takes the sort key {spec}; here the letters are n, which also reads exponents, and r"
                )));
            }
        }
        Ok(SortKeys::new(specs, rule.separator.clone()))
    }

    /// [`Self::sort_keys`] as an order on whole lines, whose format `columns` gives.
    pub fn line_order(&self, context: &Context, rule: &KeyRule, columns: &ColumnArgs) -> Result<Option<LineOrder>> {
        let dialect = Dialect {
            separator: rule.separator.clone(),
            is_csv: columns.csv,
            has_blanks: columns.blanks,
            nulls: columns.nulls.clone(),
        };
        self.sort_keys(rule)?.map(|keys| LineOrder::new(context.isa, keys, dialect)).transpose()
    }

    /// The leading part of [`Self::line_order`] that a range partitioner compares.
    pub fn range_order(&self, context: &Context, rule: &KeyRule, columns: &ColumnArgs) -> Result<Option<LineOrder>> {
        let order = self.line_order(context, rule, columns)?;
        order.map(|order| order.with_keys(range_order(order.keys.clone(), rule.fields))).transpose()
    }

    /// For a command that does not sort: warns if `--sort-key` was given and the partitioner does not use it.
    pub fn check_is_for_ranges(&self, context: &Context, partitioner: &Partitioner) {
        if !self.sort_key.is_empty() && !partitioner.reads_lines() && context.task.is_none() {
            context.console.caution("--sort-key changes nothing here, since only -p range goes by it");
        }
    }

    /// These options as command-line words.
    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        self.sort_key.iter().for_each(|spec| push_option(&mut words, "--sort-key", spec));
        words
    }
}

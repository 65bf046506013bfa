//! What to compute: the operations and their options, checked once.

use bstr::ByteSlice;

use super::column::Usage;
use super::columns::StateColumns;
use super::grouping::{Grouping, KeyTable};
use super::nullable::Nullable;
use super::op::{LONGEST_JOIN, Op, OpOptions};
use crate::error::cause::RecipeFault;
use crate::error::{Error, Result};
use crate::record::{Column, Delimiter, KeyRule};

/// The most value columns in a row. Each column takes memory, however short its cells are.
pub(super) const MAX_COLUMNS: usize = 10_000;

#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub ops: Vec<Op>,
    /// The column that each operation reads. Empty if none names one.
    pub read: Vec<Option<Column>>,
    /// Whether cells may be missing, so that a group may have no value.
    pub has_nulls: bool,
    pub options: OpOptions,
    pub skip_invalid: bool,
    /// Whether a blank line is an error. Otherwise it is no record.
    pub refuses_blank_lines: bool,
    /// Moves what follows this in a key to the front of the result.
    pub rekey: Option<Delimiter>,
}

/// What tells a partial result of several operations from an input row. Users store partial results, so these forms are
/// fixed. The last two do not change any value.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum PartialSign {
    /// This column has a marked partial.
    Mark(usize),
    /// The number in this column ends in a space.
    Space(usize),
    /// An empty cell follows the last column.
    EmptyCell,
}

impl Recipe {
    pub fn new(ops: &[Op]) -> Self {
        let options = OpOptions { join: b",".to_vec(), unique_limit: None, may_be_routed: false };
        Self {
            ops: ops.to_vec(),
            read: Vec::new(),
            has_nulls: false,
            options,
            skip_invalid: false,
            refuses_blank_lines: false,
            rekey: None,
        }
    }

    /// Refuses contradictory options. `rule` is None for formats in which a result may contain the separator, such as
    /// CSV.
    pub fn check(&self, rule: Option<&KeyRule>) -> Result<()> {
        self.ops.iter().try_for_each(|op| op.check().map(drop))?;
        let is_list = self.ops.len() > 1;
        let join = &self.options.join;
        let has_columns = is_list || self.applies_to_each_column();
        let holds_separator = rule.is_some_and(|rule| rule.separator.find(join).is_some());
        let unplaced = self.ops.iter().zip(&self.read).find(|(op, column)| **op != Op::Count && column.is_none());
        Err(if self.ops.is_empty() {
            Error::usage("at least one operation is needed")
        } else if let Some((&op, _)) = unplaced {
            Error::usage(format!("{op} needs a column, since other operations name theirs"))
                .because(RecipeFault::NoColumn(op.to_string()))
        } else if self.ops.contains(&Op::Aggregate) && (is_list || self.rekey.is_some()) {
            Error::usage("aggregate stands alone, since each key names its own operation")
                .because(RecipeFault::AggregateAmongOthers)
        } else if join.len() > LONGEST_JOIN || join.find_byteset(b"\r\n").is_some() {
            Error::usage("what joins values must hold no line end, and at most 1K").because(RecipeFault::BadJoin)
        } else if has_columns && self.ops.iter().any(|op| op.joins()) && holds_separator {
            Error::usage("what joins values holds the separator, so their column would fall apart")
                .because(RecipeFault::BadJoin)
        } else {
            return Ok(());
        })
    }

    /// A numeric operation alone applies to each value column, however many the first row has.
    pub fn applies_to_each_column(&self) -> bool {
        matches!(self.ops[..], [op] if op.is_numeric())
    }

    /// Whether there are several operations and none names a column. They then all read a row's one value, or each
    /// reads its own.
    pub(super) fn shares_or_splits_values(&self) -> bool {
        self.ops.len() > 1 && self.read.is_empty()
    }

    /// How a partial result is told from a row that has a value for each operation. None unless
    /// [`Recipe::shares_or_splits_values`].
    pub(super) fn partial_sign(&self) -> Option<PartialSign> {
        let marked = self.ops.iter().position(|op| !op.has_plain_partial()).map(PartialSign::Mark);
        let spaced = || self.ops.iter().position(|op| op.is_numeric()).map(PartialSign::Space);
        self.shares_or_splits_values().then(|| marked.or_else(spaced).unwrap_or(PartialSign::EmptyCell))
    }

    /// Whether there is one operation that is not numeric. It reads the whole value, separators included.
    pub fn reads_whole_value(&self) -> bool {
        self.ops.len() == 1 && !self.applies_to_each_column()
    }

    /// Whether a key's state can grow with its values.
    pub fn collects(&self) -> bool {
        self.ops.iter().any(|op| op.collects())
    }

    pub fn columns(&self, width: usize) -> StateColumns {
        let plain = self.ops.iter().cycle().take(width).map(|op| op.column(&self.options));
        StateColumns::new(if self.has_nulls { plain.map(Nullable::around).collect() } else { plain.collect() })
    }

    /// The operation of a column of the result.
    pub(super) fn op(&self, column: usize) -> Op {
        self.ops[column % self.ops.len()]
    }

    /// The most memory that a table can gain from `bytes` of input. It does not hold for operations that collect.
    pub fn most_growth(&self, bytes: usize) -> usize {
        // Two bytes can make a new key, or a cell for each operation.
        let of_cells = |usage: Usage| (usage.per_group + usage.growth.per_cell).div_ceil(2) + usage.growth.per_byte;
        bytes * (KeyTable::PER_KEY / 2 + 1 + self.columns(self.ops.len()).usage().map(of_cells).sum::<usize>())
    }
}

impl Recipe {
    /// Whether one key's values may go to disk. That works only when all records are grouped.
    pub fn may_spill_a_group(&self) -> bool {
        self.ops.iter().any(|op| op.may_spill())
    }
}

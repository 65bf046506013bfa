//! What to compute: the operations and their options, checked once.

use bstr::ByteSlice;

use super::column::Usage;
use super::columns::Columns;
use super::grouping::{Grouping, KeyTable};
use super::op::{LONGEST_JOIN, Op, Options};
use crate::error::{Error, Result};
use crate::record::{Delimiter, KeyRule, is_spaces};

/// Each takes memory, however short its cells are.
pub(super) const MAX_COLUMNS: usize = 10_000;

/// The reason of an error: options that cannot go together.
#[derive(Clone, Copy)]
pub(crate) enum Contradiction {
    AggregateAmongOthers,
    BadJoin,
}

#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub ops: Vec<Op>,
    pub options: Options,
    pub skip_invalid: bool,
    /// Moves what follows this in a key to the front of the result.
    pub rekey: Option<Delimiter>,
}

impl Recipe {
    pub fn new(ops: &[Op]) -> Self {
        let options = Options { join: b",".to_vec(), unique_limit: None, may_be_routed: false };
        Self { ops: ops.to_vec(), options, skip_invalid: false, rekey: None }
    }

    pub fn check(&self, rule: &KeyRule) -> Result<()> {
        self.ops.iter().try_for_each(|op| op.check().map(drop))?;
        let (is_list, join) = (self.ops.len() > 1, &self.options.join);
        let has_columns = is_list || self.spreads();
        Err(if self.ops.is_empty() {
            Error::usage("at least one operation is needed")
        } else if self.ops.contains(&Op::Aggregate) && (is_list || self.rekey.is_some()) {
            Error::usage("aggregate stands alone, since each key names its own operation")
                .because(Contradiction::AggregateAmongOthers)
        } else if join.len() > LONGEST_JOIN || join.find_byteset(b"\r\n").is_some() {
            Error::usage("what joins values must hold no line end, and at most 1K").because(Contradiction::BadJoin)
        } else if has_columns && self.ops.iter().any(|op| op.joins()) && rule.separator.find(join).is_some() {
            Error::usage("what joins values holds the separator, so their column would fall apart")
                .because(Contradiction::BadJoin)
        } else {
            return Ok(());
        })
    }

    /// A numeric operation alone applies to each value column, however many the first row has.
    pub fn spreads(&self) -> bool {
        matches!(self.ops[..], [op] if op.is_numeric())
    }

    /// Any other operation alone reads the value whole, separators and all.
    pub fn reads_whole_value(&self) -> bool {
        self.ops.len() == 1 && !self.spreads()
    }

    /// Whether a key's state can grow with its values.
    pub fn collects(&self) -> bool {
        self.ops.iter().any(|op| op.collects())
    }

    /// Whether one key's values may outgrow the memory, which only grouping all records can bear.
    pub fn may_spill_a_group(&self) -> bool {
        self.ops.iter().any(|op| matches!(op, Op::CountDistinct | Op::Distinct | Op::Median | Op::Percentile(_)))
    }

    pub fn columns(&self, width: usize) -> Columns {
        Columns::new(self.ops.iter().cycle().take(width).map(|op| op.column(&self.options)).collect())
    }

    /// The most memory that a table can gain from so many bytes of input, unless it collects.
    pub fn most_growth(&self, bytes: usize) -> usize {
        // Two bytes can make a new key, or a cell for each operation.
        let of_cells = |usage: Usage| (usage.per_group + usage.growth.per_cell).div_ceil(2) + usage.growth.per_byte;
        bytes * (KeyTable::PER_KEY / 2 + 1 + self.columns(self.ops.len()).usage().map(of_cells).sum::<usize>())
    }

    /// The output's column names, from the input's. Applying this twice changes nothing more.
    pub fn header(&self, rule: &KeyRule, line: &[u8]) -> Vec<u8> {
        let (key, value) = rule.split(line);
        let mut names: Vec<Vec<u8>> = rule.separator.split(value).map(Vec::from).collect();
        while names.pop_if(|name| is_spaces(name)).is_some() {}
        match (&self.ops[..], &names[..]) {
            ([Op::Count], _) | (_, []) => names = self.ops.iter().map(|op| op.to_string().into()).collect(),
            ([_, _, ..], [name]) => {
                names = self.ops.iter().map(|op| [name, format!("_{op}").as_bytes()].concat()).collect()
            }
            _ => {}
        }
        names.insert(0, key.to_vec());
        names.join(rule.separator.bytes())
    }
}

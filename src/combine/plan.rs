//! What to compute: the operations and their options, checked once.

use bstr::ByteSlice;

use super::columns::Column;
use super::op::{LONGEST_JOIN, Op, Options};
use crate::error::{Error, Result};
use crate::record::{Delimiter, KeyRule, is_spaces};

/// Each takes memory, however short its cells are.
pub(super) const MAX_COLUMNS: usize = 10_000;

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub ops: Vec<Op>,
    pub options: Options,
    pub skip_invalid: bool,
    /// Moves what follows this in a key to the front of the result.
    pub rekey: Option<Delimiter>,
}

impl Plan {
    pub fn new(ops: &[Op]) -> Self {
        let options = Options { join: b",".to_vec(), unique_limit: None, may_be_routed: false };
        Self { ops: ops.to_vec(), options, skip_invalid: false, rekey: None }
    }

    pub fn check(&self, rule: &KeyRule) -> Result<()> {
        let (is_list, join) = (self.ops.len() > 1, &self.options.join);
        let problem = if self.ops.is_empty() {
            "at least one operation is needed"
        } else if self.ops.contains(&Op::Aggregate) && (is_list || self.rekey.is_some()) {
            "--op aggregate stands alone, without other operations or --rekey: each key names its own operation"
        } else if join.len() > LONGEST_JOIN || join.find_byteset(b"\r\n").is_some() {
            "--join must hold no line end, and at most 1K"
        } else if is_list && self.ops.contains(&Op::Concat) && rule.separator.find(join).is_some() {
            "--join holds the separator, so concat's column would fall apart; choose another --join"
        } else {
            return Ok(());
        };
        Err(Error::usage(problem))
    }

    /// A numeric operation alone applies to each value column, however many the first row has.
    pub fn spreads(&self) -> bool {
        matches!(self.ops[..], [op] if op.is_numeric())
    }

    /// Any other operation alone reads the value whole, separators and all.
    pub fn reads_whole_value(&self) -> bool {
        self.ops.len() == 1 && !self.spreads()
    }

    /// Whether states have a small, fixed size and ignore order, so that threads can share the work.
    pub fn is_parallel(&self) -> bool {
        self.ops.iter().all(|op| op.is_numeric() || *op == Op::Count)
    }

    pub(super) fn columns(&self, width: usize) -> Vec<Box<dyn Column>> {
        self.ops.iter().cycle().take(width).map(|op| op.column(&self.options)).collect()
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

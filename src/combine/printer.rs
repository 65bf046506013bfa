//! Prints groups as lines.

use bstr::ByteSlice;

use super::groups::Entry;
use super::op::{Op, Stage, aggregate_id};
use super::plan::Plan;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::record::KeyRule;

/// Collects whole lines in `text`, which its owner empties.
#[derive(Clone)]
pub(crate) struct Printer<'p> {
    plan: &'p Plan,
    rule: &'p KeyRule,
    stage: Stage,
    after_key: &'p [u8],
    pub text: Vec<u8>,
    pub lines: u64,
    scratch: Vec<u8>,
}

impl<'p> Printer<'p> {
    pub fn new(plan: &'p Plan, rule: &'p KeyRule, stage: Stage, after_key: &'p [u8]) -> Self {
        Self { plan, rule, stage, after_key, text: Vec::new(), lines: 0, scratch: Vec::new() }
    }

    /// On an error, nothing of the group is left in the text.
    pub fn print(&mut self, group: Entry) -> Result<()> {
        let separator = self.rule.separator.bytes();
        if self.plan.ops != [Op::Aggregate] {
            let stage = self.stage;
            return self.line(group.key, group.width(), |out| group.write(stage, separator, out));
        }
        let mut values = std::mem::take(&mut self.scratch);
        values.clear();
        group.write(self.stage, separator, &mut values)?;
        let key = if self.stage == Stage::Final { aggregate_id(group.key) } else { group.key.into() };
        values.split_str("\n").try_for_each(|value| self.print_value(&key, value))?;
        self.scratch = values;
        Ok(())
    }

    pub fn print_value(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.line(key, 1, |out| {
            out.extend_from_slice(value);
            Ok(())
        })
    }

    #[inline]
    fn line(&mut self, key: &[u8], width: usize, cells: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
        let start = self.text.len();
        let rekeyed = self.plan.rekey.as_ref().and_then(|rekey| Some((rekey.split_once(key)?, rekey.bytes())));
        match rekeyed {
            Some(((head, tail), rekey)) => {
                [head, self.after_key, tail, rekey].iter().for_each(|part| self.text.extend_from_slice(part))
            }
            None => [key, self.after_key].iter().for_each(|part| self.text.extend_from_slice(part)),
        }
        if let Err(error) = cells(&mut self.text).and_then(|()| self.check_partial(key, width, &self.text[start..])) {
            self.text.truncate(start);
            return Err(error);
        }
        self.text.push(b'\n');
        self.lines += 1;
        Ok(())
    }

    /// A partial must read back as the row that it is. With tabs, only a blank one would not.
    #[inline]
    fn check_partial(&self, key: &[u8], width: usize, line: &[u8]) -> Result<()> {
        let (rule, separator) = (self.rule, &self.rule.separator);
        if self.stage == Stage::Final || separator.bytes() == b"\t" && !matches!(line[0], b' ' | b'\t') {
            return Ok(());
        }
        rule.check_key_survives(key, line)?;
        let problem = if rule.is_blank(line) {
            "is blank, so it would be passed over; give these records a key"
        } else if !self.plan.reads_whole_value() && separator.count_overlapping(rule.split(line).1) + 1 != width {
            "holds the separator inside a value; choose another --separator"
        } else {
            return Ok(());
        };
        Err(Error::data(format!("the partial result {} {problem}", quote(line))))
    }
}

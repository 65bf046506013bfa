//! Prints groups as lines.

use bstr::ByteSlice;

use super::columns::Entry;
use super::op::{MARK, Op, aggregate_id};
use super::operation::{Form, Out};
use super::recipe::Recipe;
use crate::error::show::{quote, size};
use crate::error::{Error, Result};
use crate::record::KeyRule;

/// A line is handed on unfinished only once it is this long.
const GIANT_LINE: usize = 1 << 20;

/// The reason of an error: the next stage would not read a partial result back.
#[derive(Clone, Copy)]
pub(crate) enum Unreadable {
    HoldsSeparator,
    TooLong,
}

/// Collects whole lines in `text`, which its owner empties.
#[derive(Clone)]
pub(crate) struct Printer<'r> {
    recipe: &'r Recipe,
    rule: &'r KeyRule,
    form: Form,
    after_key: &'r [u8],
    /// The longest line that the next stage is sure to take.
    max_line: usize,
    pub text: Vec<u8>,
    pub lines: u64,
}

impl<'r> Printer<'r> {
    /// A line with a marked partial may be this many times as long as others, since escapes triple a value.
    pub const MARKED_LINE_FACTOR: usize = 4;

    pub fn new(recipe: &'r Recipe, rule: &'r KeyRule, form: Form, after_key: &'r [u8], max_line: usize) -> Self {
        Self { recipe, rule, form, after_key, max_line, text: Vec::new(), lines: 0 }
    }

    /// On an error, nothing of the group is left in the text.
    #[inline]
    pub fn print(&mut self, group: Entry) -> Result<()> {
        self.print_through(group, &mut |_| Ok(()))
    }

    /// For a group that may have spilled. During long work `drain` gets the text, or else an empty one.
    #[inline]
    pub fn print_through(
        &mut self,
        mut group: Entry,
        drain: &mut (dyn FnMut(&mut Vec<u8>) -> Result<()> + Send),
    ) -> Result<()> {
        if self.recipe.ops == [Op::Aggregate] {
            return self.print_aggregate(group);
        }
        let mut start = self.text.len();
        self.write_key(group.key);
        let mut relieve = |text: &mut Vec<u8>| {
            if text.len() < start + GIANT_LINE {
                return drain(&mut Vec::new());
            }
            start = 0;
            drain(text)
        };
        let mut out = Out { form: self.form, text: &mut self.text, relieve: &mut relieve };
        let written = (0..group.width()).try_for_each(|column| {
            if column > 0 {
                out.text.extend_from_slice(self.rule.separator.bytes());
            }
            group.finish(column, &mut out)
        });
        self.end_line(group.key, group.width(), start, written)
    }

    /// Its partial has a line for each item, and its result has the id for a key.
    fn print_aggregate(&mut self, mut group: Entry) -> Result<()> {
        let mut values = Vec::new();
        group.finish(0, &mut Out { form: self.form, text: &mut values, relieve: &mut |_| Ok(()) })?;
        let key = if self.form == Form::Final { aggregate_id(group.key) } else { group.key.into() };
        values.split_str("\n").try_for_each(|value| {
            let start = self.text.len();
            self.write_key(&key);
            self.text.extend_from_slice(value);
            self.end_line(&key, 1, start, Ok(()))
        })
    }

    #[inline(always)]
    fn write_key(&mut self, key: &[u8]) {
        let rekeyed = self.recipe.rekey.as_ref().and_then(|rekey| Some((rekey.split_once(key)?, rekey.bytes())));
        match (rekeyed, self.after_key) {
            (Some(((head, tail), rekey)), after_key) => {
                [head, after_key, tail, rekey].iter().for_each(|part| self.text.extend_from_slice(part))
            }
            (None, &[separator]) => {
                self.text.extend_from_slice(key);
                self.text.push(separator);
            }
            (None, after_key) => [key, after_key].iter().for_each(|part| self.text.extend_from_slice(part)),
        }
    }

    #[inline(always)]
    fn end_line(&mut self, key: &[u8], width: usize, start: usize, written: Result<()>) -> Result<()> {
        if let Err(error) = written.and_then(|()| self.check_partial(key, width, &self.text[start..])) {
            self.text.truncate(start);
            return Err(error);
        }
        self.text.push(b'\n');
        self.lines += 1;
        Ok(())
    }

    /// A partial must read back as the row that it is. With tabs, only a blank or giant one would not.
    #[inline(always)]
    fn check_partial(&self, key: &[u8], width: usize, line: &[u8]) -> Result<()> {
        let is_plain =
            || self.rule.separator.bytes() == b"\t" && !matches!(line[0], b' ' | b'\t') && line.len() <= self.max_line;
        if self.form == Form::Final || is_plain() { Ok(()) } else { self.check_reads_back(key, width, line) }
    }

    fn check_reads_back(&self, key: &[u8], width: usize, line: &[u8]) -> Result<()> {
        let (rule, separator) = (self.rule, &self.rule.separator);
        rule.check_key_survives(key, line)?;
        let problem = |problem: &str| Error::data(format!("the partial result {} {problem}", quote(line)));
        let may_be_longer = || self.recipe.collects() && line.contains_str(MARK);
        if rule.is_blank(line) {
            Err(problem("is blank, so it would be passed over; give these records a key"))
        } else if !self.recipe.reads_whole_value() && separator.count_overlapping(rule.split(line).1) + 1 != width {
            Err(problem("holds the separator inside a value").because(Unreadable::HoldsSeparator))
        } else if line.len() > self.max_line
            && (line.len() > Self::MARKED_LINE_FACTOR * self.max_line || !may_be_longer())
        {
            Err(problem(&format!("is longer than {}", size(self.max_line))).because(Unreadable::TooLong))
        } else {
            Ok(())
        }
    }
}

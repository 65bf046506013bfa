//! Prints groups as records.

use bstr::ByteSlice;

use super::columns::{GroupEntry, StateColumns};
use super::nullable::NO_VALUE;
use super::op::{MARK, Op, aggregate_id};
use super::operation::{Form, Out};
use super::recipe::{PartialSign, Recipe};
use super::shape::{Cut, MARKED_LINE_FACTOR, RowShape, ValueLayout};
use crate::error::cause::PartialFault;
use crate::error::show::{quote, size};
use crate::error::{Error, Result};
use crate::format::{Dialect, Frames};
use crate::record::Key;
use crate::simd::slices::Piece;

/// A line of this length is written out in pieces, before it is finished.
const GIANT_LINE: usize = 1 << 20;

/// Writes the text out and clears it. A call with an empty text is only a heartbeat.
pub(crate) type Drain<'a> = dyn FnMut(&mut Vec<u8>) -> Result<()> + Send + 'a;

/// Collects whole records in `text`, which its owner empties.
#[derive(Clone)]
pub(crate) struct Printer<'r> {
    recipe: &'r Recipe,
    shape: &'r RowShape,
    /// The dialect for keys. It has no nulls, since a key is grouped and printed by its text even if that means a
    /// missing cell.
    key_dialect: Dialect,
    form: Form,
    after_key: &'r [u8],
    /// How partial results are told from input rows. None for final results, and between blanks, where the sign would
    /// be lost.
    sign: Option<PartialSign>,
    /// The longest line that the next stage is sure to take.
    max_line: usize,
    /// A buffer for a result that must still be quoted or framed.
    value: Vec<u8>,
    pub text: Vec<u8>,
    pub lines: u64,
}

impl<'r> Printer<'r> {
    pub fn new(recipe: &'r Recipe, shape: &'r RowShape, form: Form, after_key: &'r [u8], max_line: usize) -> Self {
        let key_dialect = shape.dialect.without_nulls();
        let sign = recipe.partial_sign().filter(|_| form == Form::Partial && !shape.dialect.has_blanks);
        Self {
            recipe,
            shape,
            key_dialect,
            form,
            after_key,
            sign,
            max_line,
            value: Vec::new(),
            text: Vec::new(),
            lines: 0,
        }
    }

    /// On an error, nothing of the group is left in the text.
    #[inline]
    pub fn print(&mut self, group: GroupEntry) -> Result<()> {
        self.print_through(group, &mut |_| Ok(()))
    }

    /// Prints the first groups, which have these keys and have not spilled, until one fails or the text has
    /// `most_text` bytes. Returns how many it has printed.
    pub fn print_all(&mut self, keys: &[Piece], columns: &mut StateColumns, most_text: usize) -> Result<usize> {
        let is_plain = self.form == Form::Final
            && self.shape.frames.is_none()
            && self.shape.cut == Cut::AfterKey
            && self.recipe.ops != [Op::Aggregate]
            && self.recipe.rekey.is_none();
        let mut printed = match (&mut columns.all[..], self.after_key) {
            ([only], &[separator]) if is_plain => only.print_lines(keys, separator, most_text, &mut self.text),
            _ => 0,
        };
        self.lines += printed as u64;
        while printed < keys.len() && self.text.len() < most_text {
            self.print(columns.entry(keys[printed].bytes(), printed))?;
            printed += 1;
        }
        Ok(printed)
    }

    /// Prints a group that may have spilled. During a long computation, `drain` gets the text so far, or an empty text
    /// as a heartbeat.
    #[inline]
    pub fn print_through(&mut self, mut group: GroupEntry, drain: &mut Drain) -> Result<()> {
        match self.shape.frames {
            Some(frames) => return self.print_framed(frames, group, drain),
            None if self.shape.cut != Cut::AfterKey => return self.print_row(group, drain),
            None if self.recipe.ops == [Op::Aggregate] => return self.print_aggregate(group),
            None => {}
        }
        let mut start = self.text.len();
        let sign = self.sign();
        self.write_key(group.key);
        let mut hand_over = |text: &mut Vec<u8>| {
            if text.len() < start + GIANT_LINE {
                return drain(&mut Vec::new());
            }
            start = 0;
            drain(text)
        };
        let mut out = Out { form: self.form, text: &mut self.text, hand_over: &mut hand_over };
        let written = (0..group.width()).try_for_each(|column| {
            if column > 0 {
                out.text.extend_from_slice(self.shape.rule.separator.bytes());
            }
            group.finish(column, &mut out)?;
            out.text.extend((sign == Some(PartialSign::Space(column))).then_some(b' '));
            Ok(())
        });
        self.end_line(group.key, group.width(), start, written)
    }

    /// The sign to print. If input rows have a value for each operation, their partial results have the same form and
    /// need none.
    #[inline]
    fn sign(&self) -> Option<PartialSign> {
        self.sign.filter(|_| self.shape.first_layout.get() != Some(&ValueLayout::Each))
    }

    /// A frame starts with its length, so even a giant result is held whole.
    fn print_framed(&mut self, frames: &dyn Frames, mut group: GroupEntry, drain: &mut Drain) -> Result<()> {
        self.value.clear();
        group.finish(
            0,
            &mut Out { form: self.form, text: &mut self.value, hand_over: &mut |_| drain(&mut Vec::new()) },
        )?;
        if self.form == Form::Partial && self.is_too_long(&self.value) {
            return Err(self.too_long(&self.value));
        }
        frames.write_pair(group.key, &self.value, &mut self.text).map(|()| self.lines += 1)
    }

    /// Prints a row of a table. Its key may have any columns, and its cells may be quoted or missing.
    fn print_row(&mut self, mut group: GroupEntry, drain: &mut Drain) -> Result<()> {
        let shape = self.shape;
        let mut start = self.text.len();
        match shape.key {
            Key::None => {}
            Key::Leading | Key::Columns(_) if shape.dialect.is_csv => {
                self.key_dialect.write_key(group.key, shape.rule.fields, &mut self.text);
                self.text.extend_from_slice(self.after_key);
            }
            _ => self.write_key(group.key),
        }
        let written = (0..group.width()).try_for_each(|column| {
            self.text.extend_from_slice(if column > 0 { shape.rule.separator.bytes() } else { b"" });
            if group.has_value(column) {
                self.write_result(&mut group, column, &mut start, drain)?;
                self.text.extend((self.sign() == Some(PartialSign::Space(column))).then_some(b' '));
                return Ok(());
            }
            self.text.extend_from_slice(match (self.form, self.recipe.op(column)) {
                (Form::Partial, _) => NO_VALUE,
                (Form::Final, Op::Count | Op::CountDistinct) => b"0",
                (Form::Final, _) => &shape.dialect.nulls[0],
            });
            Ok(())
        });
        self.end_line(group.key, group.width(), start, written)
    }

    /// Prints one cell of a table. A huge cell is written in pieces before we know whether it needs quotes, so in CSV
    /// it always gets them.
    fn write_result(
        &mut self,
        group: &mut GroupEntry,
        column: usize,
        start: &mut usize,
        drain: &mut Drain,
    ) -> Result<()> {
        let Self { shape, text, value, .. } = self;
        let dialect = &shape.dialect;
        let mut has_begun = false;
        let may_quote = dialect.is_csv && !shape.is_written && shape.cut != Cut::WholeLine;
        let mut write_piece = |piece: &mut Vec<u8>, text: &mut Vec<u8>| {
            if may_quote {
                text.extend_from_slice(if std::mem::replace(&mut has_begun, true) { b"" } else { b"\"" });
                Dialect::write_within_quotes(piece, text);
            } else {
                text.extend_from_slice(piece);
            }
            piece.clear();
        };
        let mut is_giant = false;
        let mut hand_over = |piece: &mut Vec<u8>| {
            if piece.len() < GIANT_LINE {
                return drain(&mut Vec::new());
            }
            write_piece(piece, text);
            *start = 0;
            is_giant = true;
            drain(text)
        };
        value.clear();
        group.finish(column, &mut Out { form: self.form, text: value, hand_over: &mut hand_over })?;

        if is_giant || value.len() >= GIANT_LINE {
            write_piece(value, text);
            text.extend_from_slice(if may_quote { b"\"" } else { b"" });
        } else if may_quote {
            dialect.write_cell(value, text);
        } else {
            // Spaces do not change a number, but keep it from being read back as a missing cell.
            while self.form == Form::Partial && dialect.is_null(value) {
                if !self.recipe.op(column).is_numeric() {
                    let message = format!("the partial result {} would be read back as a missing cell", quote(value));
                    return Err(Error::data(message).because(PartialFault::IsNull));
                }
                value.push(b' ');
            }
            text.extend_from_slice(value);
        }
        Ok(())
    }

    /// For `aggregate`, a partial result has a line for each item, and a final result has only the id as its key.
    fn print_aggregate(&mut self, mut group: GroupEntry) -> Result<()> {
        let mut values = std::mem::take(&mut self.value);
        values.clear();
        group.finish(0, &mut Out { form: self.form, text: &mut values, hand_over: &mut |_| Ok(()) })?;
        let key = if self.form == Form::Final { aggregate_id(group.key) } else { group.key.into() };
        let printed = values.split(|&byte| byte == b'\n').try_for_each(|value| {
            let start = self.text.len();
            self.write_key(&key);
            self.text.extend_from_slice(value);
            self.end_line(&key, 1, start, Ok(()))
        });
        self.value = values;
        printed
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
        if self.sign() == Some(PartialSign::EmptyCell) {
            self.text.extend_from_slice(self.shape.rule.separator.bytes());
        }
        self.text.push(b'\n');
        self.lines += 1;
        Ok(())
    }

    /// Checks that a partial result would be read back as the same row. With tabs as separators, only a blank or
    /// overlong line would not.
    #[inline(always)]
    fn check_partial(&self, key: &[u8], width: usize, line: &[u8]) -> Result<()> {
        let is_plain = || {
            let starts_with_text = line.first().is_some_and(|first| !b" \t\"".contains(first));
            self.shape.rule.separator.bytes() == b"\t"
                && !self.shape.dialect.has_blanks
                && starts_with_text
                && line.len() <= self.max_line
        };
        if self.form == Form::Final || is_plain() { Ok(()) } else { self.check_reads_back(key, width, line) }
    }

    fn check_reads_back(&self, key: &[u8], width: usize, line: &[u8]) -> Result<()> {
        let RowShape { rule, dialect, cut, .. } = self.shape;
        let problem = |problem: &str| Error::data(format!("the partial result {} {problem}", quote(line)));
        // Neither CSV nor whole lines can be split wrongly: quotes protect cells, and a whole line's count is read from
        // its end.
        let is_split = !dialect.is_csv && *cut != Cut::WholeLine;
        let has_key = self.shape.key != Key::None;
        if is_split && has_key {
            rule.check_key_survives(key, line)?;
        }
        let cells = || rule.separator.count_overlapping(if has_key { rule.split(line).1 } else { line }) + 1;
        if dialect.is_blank(line) {
            Err(problem("is blank, so it would be passed over; give these records a key"))
        } else if dialect.has_blanks && *cut != Cut::WholeLine && (line.contains(&b' ') || line.contains_str("\t\t")) {
            Err(problem("has a space or an empty cell, so blanks would cut it otherwise")
                .because(PartialFault::HasBlanks))
        } else if is_split && !self.recipe.reads_whole_value() && cells() != width {
            Err(problem("holds the separator inside a value").because(PartialFault::HoldsSeparator))
        } else if self.is_too_long(line) {
            Err(self.too_long(line))
        } else {
            Ok(())
        }
    }

    fn is_too_long(&self, partial: &[u8]) -> bool {
        let may_be_longer = || self.recipe.collects() && partial.contains_str(MARK);
        partial.len() > self.max_line && (partial.len() > MARKED_LINE_FACTOR * self.max_line || !may_be_longer())
    }

    fn too_long(&self, partial: &[u8]) -> Error {
        Error::data(format!("the partial result {} is longer than {}", quote(partial), size(self.max_line)))
            .because(PartialFault::TooLong)
    }
}

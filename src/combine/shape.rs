//! Where a recipe finds its key and its cells in a record, and how its results are laid out.

use std::sync::OnceLock;

use super::op::Op;
use super::operation::Form;
use super::recipe::Recipe;
use crate::error::cause::RecipeFault;
use crate::error::{Error, Result};
use crate::format::{Dialect, Format, Frames, KeyForm, Needs, ReadPlan, Results, SourceOptions};
use crate::record::{Column, Header, Key, KeyRule, ValueCells, is_spaces};

/// A line with a marked partial may be this many times as long as others, since escapes triple a value.
pub(super) const MARKED_LINE_FACTOR: usize = 4;

/// The column name for the partial counts of whole lines. An ordinary name could be mistaken for the line's own last
/// column.
const WHOLE_LINE_PARTIALS: &[u8] = b"~partcomb1~count";

/// How the value cells of a record are found.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Cut {
    /// The cells follow the key in a plain line, and the reader leaves them to us.
    AfterKey,
    /// There is no cell, unless a partial count ends the line.
    WholeLine,
    /// The reader gives a cell for each operation.
    PerOp,
    /// The reader gives all the cells that are not in the key.
    Each,
}

/// How a row's values map to a list of operations. All rows must agree, since a mixture means that cells are missing.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum ValueLayout {
    /// The row's one value goes to every operation.
    Shared,
    /// The row has a value for each operation.
    Each,
    /// The row is a partial result, which may appear among rows of either kind.
    Partial,
}

pub(crate) struct RowShape {
    /// The key rule of the output, which starts with the key's columns however they were chosen.
    pub rule: KeyRule,
    pub(super) key: Key,
    pub(super) cut: Cut,
    pub(super) dialect: Dialect,
    pub(super) frames: Option<&'static dyn Frames>,
    /// Whether the one value is several CSV cells as they were written, so that it needs no more quotes.
    pub(super) is_written: bool,
    /// How many value columns the header names. Zero if there is no header.
    pub(super) named_values: usize,
    /// The layout of the header, or else of the first row.
    pub(super) first_layout: OnceLock<ValueLayout>,
    /// The layout of the header, or else of the first row that is not a partial result.
    pub(super) layout: OnceLock<ValueLayout>,
}

impl RowShape {
    /// What a recipe needs from the reader.
    pub fn needs(recipe: &Recipe, form: Form, options: &SourceOptions) -> Needs {
        let key = &options.selection.partition_key;
        let is_csv = matches!(options.format, Format::Csv);
        let empty_is_missing = (options.header || is_csv) && recipe.ops != [Op::Aggregate] && *key != Key::WholeLine;
        let has_nulls = empty_is_missing || !options.selection.nulls.is_empty();
        let is_plain =
            *key == Key::Leading && matches!(options.format, Format::Lines) && !has_nulls && recipe.read.is_empty();
        let values = match recipe.ops[..] {
            _ if is_plain || *key == Key::WholeLine || options.format.frames().is_some() => ValueCells::Uncut,
            _ if !recipe.read.is_empty() => ValueCells::Columns(recipe.read.clone()),
            // A count looks at a cell only to see whether that is a partial.
            [Op::Count] => ValueCells::Columns(vec![None]),
            [op] if op.picks_by_position() => ValueCells::Joined,
            _ if recipe.reads_whole_value() => ValueCells::Content,
            _ => ValueCells::Each,
        };
        Needs {
            whole_records: values == ValueCells::Uncut,
            key_form: KeyForm::ByValue,
            values,
            empty_is_missing,
            results: recipe.ops.first().map(|&op| results(op, form)),
            line_factor: if recipe.collects() { MARKED_LINE_FACTOR } else { 1 },
            ..Needs::KEYS
        }
    }

    /// `plan` is made from [`RowShape::needs`].
    pub fn new(recipe: &Recipe, plan: &ReadPlan) -> Result<Self> {
        let options = plan.options();
        let values = &plan.needs().values;
        let key = options.selection.partition_key.clone();
        let frames = options.format.frames();
        let fields = if let Key::Columns(columns) = &key { columns.len() } else { options.rule.fields };
        let cut = match values {
            ValueCells::Uncut if frames.is_none() && key == Key::WholeLine => Cut::WholeLine,
            ValueCells::Uncut if frames.is_none() => Cut::AfterKey,
            ValueCells::Each => Cut::Each,
            _ => Cut::PerOp,
        };
        let shape = Self {
            rule: KeyRule { fields, ..options.rule.clone() },
            key,
            cut,
            dialect: options.dialect(),
            frames,
            is_written: *values == ValueCells::Joined,
            named_values: 0,
            first_layout: OnceLock::new(),
            layout: OnceLock::new(),
        };
        shape.check(recipe).map(|()| shape)
    }

    fn check(&self, recipe: &Recipe) -> Result<()> {
        recipe.check(Some(&self.rule).filter(|_| !self.dialect.is_csv && self.frames.is_none()))?;
        let (message, contradiction) =
            if self.key == Key::WholeLine && (recipe.ops != [Op::Count] || !recipe.read.is_empty()) {
                ("a whole line leaves no value, so it can only be counted".into(), RecipeFault::WholeLine)
            } else if recipe.ops == [Op::Aggregate] && self.cut != Cut::AfterKey {
                ("aggregate reads plain lines of a key and a value".into(), RecipeFault::NeedsPlainLines)
            } else if recipe.rekey.is_some() && (!self.has_plain_keys() || self.key == Key::WholeLine) {
                ("only a key of plain fields can be cut in two".into(), RecipeFault::NeedsPlainLines)
            } else if let Some(frames) = self.frames.filter(|_| recipe.ops.len() > 1 || !recipe.read.is_empty()) {
                (format!("a {} record has one value, and no columns as text has", frames.name()), RecipeFault::OneValue)
            } else {
                return Ok(());
            };
        Err(Error::usage(message).because(contradiction))
    }

    fn has_plain_keys(&self) -> bool {
        !self.dialect.is_csv && self.frames.is_none() && self.key != Key::None
    }

    /// Whether each key is the start of its line, as a routing token needs it to be.
    pub fn keys_start_lines(&self) -> bool {
        self.has_plain_keys() && !self.dialect.has_blanks && !matches!(self.key, Key::Columns(_))
    }

    /// Whether a cell may be missing, so that a group may have no value.
    pub fn has_nulls(&self) -> bool {
        !self.dialect.nulls.is_empty() && self.cut != Cut::WholeLine
    }

    /// A line that the next stage passes over, if its input has lines.
    pub fn idle_line(&self) -> Option<Vec<u8>> {
        match self.cut {
            Cut::WholeLine => Some([&self.count_mark(), &b"0\n"[..]].concat()),
            _ => self.frames.is_none().then(|| b"\n".to_vec()),
        }
    }

    /// What stands between a whole line and its partial count.
    pub(super) fn count_mark(&self) -> Vec<u8> {
        let mut mark = self.rule.separator.bytes().to_vec();
        super::op::write_mark("count", &mut mark);
        mark
    }

    /// The output's header, from the input's. A header of partials comes out as it went in.
    pub fn header(&mut self, recipe: &Recipe, form: Form, header: &Header) -> Result<Vec<u8>> {
        let name = |index: usize| header.names.get(index).cloned().unwrap_or_else(|| (index + 1).to_string().into());
        let key: Vec<usize> = match &self.key {
            Key::Leading => (0..self.rule.fields.min(header.names.len())).collect(),
            Key::Columns(columns) => columns.iter().map(|key| header.find(&key.column)).collect::<Result<_>>()?,
            Key::WholeLine => {
                let is_of_partials = header.names.last().is_some_and(|last| last == WHOLE_LINE_PARTIALS);
                (0..header.names.len() - usize::from(is_of_partials)).collect()
            }
            Key::None => Vec::new(),
        };
        let mut values: Vec<_> = (0..header.names.len()).filter(|index| !key.contains(index)).map(name).collect();
        while values.pop_if(|name| is_spaces(name)).is_some() {}
        let with_op = |name: &[u8], op: &Op| [name, format!("_{op}").as_bytes()].concat();
        self.named_values = values.len();
        if recipe.shares_or_splits_values() && !values.is_empty() {
            self.layout = OnceLock::from(if values.len() == 1 { ValueLayout::Shared } else { ValueLayout::Each });
            // The output's header has a name for each operation.
            self.first_layout = OnceLock::from(ValueLayout::Each);
        }
        // An operation that reads several cells as one value may give a single cell.
        let gives_one_cell =
            |op: Op| self.cut == Cut::PerOp && !self.is_written && (self.dialect.is_csv || op == Op::CountDistinct);
        let results = match (&recipe.ops[..], &recipe.read[..], &values[..]) {
            _ if self.key == Key::WholeLine && form == Form::Partial => vec![WHOLE_LINE_PARTIALS.to_vec()],
            (&[op], [], [_, _, ..]) if gives_one_cell(op) => vec![op.to_string().into()],
            ([Op::Count], ..) | (_, [], []) => recipe.ops.iter().map(|op| op.to_string().into()).collect(),
            ([_, _, ..], [], [only]) => recipe.ops.iter().map(|op| with_op(only, op)).collect(),
            (_, [], _) => values,
            (_, [Some(column)], _) => vec![name(header.find(column)?)],
            (ops, columns, _) => {
                let of_op = |(op, column): (&Op, &Option<Column>)| match column {
                    Some(column) => Ok(with_op(&name(header.find(column)?), op)),
                    None => Ok(op.to_string().into()),
                };
                ops.iter().zip(columns).map(of_op).collect::<Result<_>>()?
            }
        };
        Ok(self.dialect.join_names(&Vec::from_iter(key.into_iter().map(name).chain(results))))
    }
}

fn results(op: Op, form: Form) -> Results {
    match op {
        _ if op.picks_by_position() => Results::Chosen,
        _ if op.joins() || op.has_plain_partial() && !op.is_numeric() => Results::Text,
        _ if form == Form::Partial => Results::Partial,
        Op::Sum | Op::Min | Op::Max | Op::Count | Op::CountDistinct => Results::Exact,
        _ => Results::Rounded,
    }
}

//! Checks that the records of each partition are in order, within each input.

use super::checks::Checks;
use super::faults::{Fault, Faults, Problem};
use super::found::Found;
use super::last_keys::{LastKeys, OrderedKey, Stretch};
use crate::error::Result;
use crate::partition::PartitionKeys;
use crate::record::{ColumnType, Delimiter, TypedValue};
use crate::simd::slices::SliceList;
use crate::sort::LineOrder;

/// A line that is kept for a message is cut to this length.
const LONGEST_SHOWN: usize = 1 << 10;

/// What records are ordered by.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum OrderName {
    /// By their keys' bytes, or by the keys' values if a binary file stores them with a type.
    Keys,
    /// By the typed values of their keys, with nulls first.
    Values,
    SortKeys,
}

#[derive(Clone)]
pub(super) enum ExpectedOrder {
    Keys,
    /// By typed values. If the placer gives a key as plain bytes, it is parsed as this type.
    Values(ColumnType),
    SortKeys(Box<LineOrder>),
}

pub(super) struct OrderCheck<'a> {
    pub order: ExpectedOrder,
    pub faults: Faults,
    checks: &'a Checks,
    separator: Delimiter,
    encoded: SliceList,
    input: Option<CheckedInput<'a>>,
}

/// The input that is being checked.
struct CheckedInput<'a> {
    number: usize,
    name: String,
    last_keys: LastKeys<'a>,
}

impl ExpectedOrder {
    pub fn name(&self) -> OrderName {
        match self {
            Self::Keys => OrderName::Keys,
            Self::Values(_) => OrderName::Values,
            Self::SortKeys(_) => OrderName::SortKeys,
        }
    }
}

impl<'a> OrderCheck<'a> {
    pub fn new(order: ExpectedOrder, separator: Delimiter, checks: &'a Checks) -> Self {
        Self { order, faults: Faults::new(checks.shown), checks, separator, encoded: SliceList::default(), input: None }
    }

    /// A check with the same settings that has seen no records.
    pub fn fresh(&self) -> Self {
        Self::new(self.order.clone(), self.separator.clone(), self.checks)
    }

    /// Checks the order of a batch. `keys` are the partition keys that the placer selected from it. `memory` is this
    /// check's own budget.
    pub fn check(&mut self, found: Found, keys: &PartitionKeys, memory: usize) -> Result<()> {
        if self.input.as_ref().is_some_and(|input| input.number != found.input) {
            self.finish()?;
        }
        let Self { order, faults, checks, separator, encoded, input } = self;
        let CheckedInput { number, name, last_keys } = input.get_or_insert_with(|| CheckedInput {
            number: found.input,
            name: found.name.to_owned(),
            last_keys: LastKeys::new(memory, &checks.temp_dir),
        });
        let batch = found.batch;
        let order_name = order.name();
        let (ordered, fault) = match order {
            ExpectedOrder::Keys => (batch.keys(), Ok(())),
            ExpectedOrder::SortKeys(order) => order.encode(batch.lines),
            ExpectedOrder::Values(kind) => {
                encoded.clear();
                encoded.extend_with(0..batch.len(), |row, out| write_values(keys, row, *kind, out));
                (encoded.slices(), Ok(()))
            }
        };
        let is_text = batch.key_columns().all(|cells| cells.native.is_none());
        let show = |row: usize, out: &mut Vec<u8>| {
            out.clear();
            match order_name {
                OrderName::SortKeys => out.extend(batch.lines.get(row).bytes().iter().take(LONGEST_SHOWN)),
                OrderName::Keys if is_text => out.extend_from_slice(ordered.get(row).bytes()),
                _ => keys.write(row, separator, out),
            }
        };

        let mut first = 0;
        let mut shown = [Vec::new(), Vec::new()];
        for run in found.partitions[..ordered.len()].chunk_by(|left, right| left == right) {
            let partition = run[0];
            let last = first + run.len() - 1;
            for row in (first + 1..=last).filter(|&row| ordered.get(row).bytes() < ordered.get(row - 1).bytes()) {
                faults.count += 1;
                if faults.has_room(*number, found.first_line + row as u64) {
                    [row, row - 1].into_iter().zip(&mut shown).for_each(|(row, out)| show(row, out));
                    faults.keep(out_of_order(*number, name, found.line_number(row), partition, &shown[0], &shown[1]));
                }
            }
            [first, last].into_iter().zip(&mut shown).for_each(|(row, out)| show(row, out));
            let [first_key, last_key] =
                [0, 1].map(|end| OrderedKey { ordered: ordered.get([first, last][end]).bytes(), shown: &shown[end] });
            let run = Stretch { partition, first_line: found.line_number(first), first: first_key, last: last_key };
            last_keys.add(run, &mut |run, after| note_disorder(faults, *number, name, run, after))?;
            first = last + 1;
        }
        fault
    }

    /// Finishes the current input, including any keys that were written to temporary files.
    pub fn finish(&mut self) -> Result<()> {
        let Some(CheckedInput { number, name, last_keys }) = self.input.take() else { return Ok(()) };
        last_keys.finish(&mut |run, after| note_disorder(&mut self.faults, number, &name, run, after))
    }
}

fn write_values(keys: &PartitionKeys, row: usize, kind: ColumnType, out: &mut Vec<u8>) {
    match keys {
        PartitionKeys::Bytes(keys) => {
            let key = keys.get(row).bytes();
            kind.parse(key).unwrap_or(TypedValue::String(key)).write_ordered_cell(out);
        }
        PartitionKeys::Typed(columns) => {
            let values = columns.iter().map(|column| column.value(row).unwrap_or(TypedValue::Null));
            values.for_each(|value| value.write_ordered_cell(out));
        }
    }
}

fn note_disorder(faults: &mut Faults, input: usize, name: &str, run: Stretch, after: OrderedKey) {
    faults.count += 1;
    if faults.has_room(input, run.first_line) {
        faults.keep(out_of_order(input, name, run.first_line, run.partition, run.first.shown, after.shown));
    }
}

fn out_of_order(input: usize, name: &str, line_number: u64, found: u32, key: &[u8], after: &[u8]) -> Fault {
    let problem = Problem::OutOfOrder { after: after.to_vec() };
    Fault { input, file: name.to_owned(), line_number, key: key.to_vec(), found, problem }
}

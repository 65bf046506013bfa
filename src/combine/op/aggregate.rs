//! Hadoop's aggregate package, byte for byte: `Type:id` as the key, with eight types.

use std::cmp::Ordering;

use bstr::ByteSlice;
use foldhash::HashMap;

use super::{Growth, Invalid, Operation, Options, Stage, allocation};
use crate::error::{Error, Result};
use crate::java::unicode;
use crate::number::{java, write_integer};
use crate::simd::slices::Piece;

/// An item's share of the map while that doubles, and of the list that sorts it.
const PER_ITEM: usize = allocation(160);
/// Decoding can turn one byte into three, and printing copies them.
const PER_BYTE: usize = 6;

pub(super) struct Aggregate(pub Options);

#[derive(Clone, Copy, Default)]
pub(super) enum Value {
    LongSum(i64),
    /// Kept if it compares in this way with the one kept so far.
    Long(Ordering, i64),
    DoubleSum(f64),
    String(Ordering),
    #[default]
    Unique,
    /// The length of the item, and its count.
    Histogram(usize, i64),
}

#[derive(Default)]
pub(super) enum State {
    #[default]
    Empty,
    /// Wide, so that only a result that would wrap is an error.
    Long(i128),
    Double(f64),
    String(Box<str>),
    Unique(Box<Items>),
    Histogram(Box<Items>),
}

#[derive(Default)]
pub(super) struct Items {
    counts: HashMap<Box<str>, i128>,
    bytes: usize,
}

/// What the reducer prints in place of the key.
pub(crate) fn id(key: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    unicode::reencode(key.split_once_str(":").map_or(key, |(_, id)| id))
}

impl Operation for Aggregate {
    type Value = Value;
    type State = State;

    const GROWTH: Growth = Growth { per_cell: 2 * PER_ITEM, per_byte: PER_BYTE };
    const COLLECTS: bool = true;

    fn parse(&self, key: Piece, cell: Piece) -> Result<Value, Invalid> {
        let (mut name, rest) = key.bytes().split_once_str(":").ok_or(Invalid::AggregateType)?;
        // No token is as long as a type's name.
        if self.0.may_be_routed && name.len() < "LongValueSum".len() {
            name = rest.split_once_str(":").ok_or(Invalid::AggregateType)?.0;
        }
        let is = |known: &str| name.eq_ignore_ascii_case(known.as_bytes());
        let long = |text| java::parse_long(text).ok_or(Invalid::JavaNumber("Long.parseLong"));
        let cell = cell.bytes();
        Ok(match () {
            () if is("LongValueSum") => Value::LongSum(long(cell)?),
            () if is("LongValueMax") => Value::Long(Ordering::Greater, long(cell)?),
            () if is("LongValueMin") => Value::Long(Ordering::Less, long(cell)?),
            () if is("DoubleValueSum") => {
                Value::DoubleSum(java::parse_double(cell).ok_or(Invalid::JavaNumber("Double.parseDouble"))?)
            }
            () if is("StringValueMax") => Value::String(Ordering::Greater),
            () if is("StringValueMin") => Value::String(Ordering::Less),
            () if is("UniqValueCount") => Value::Unique,
            () if is("ValueHistogram") => match cell.rsplit_once_str("\t") {
                Some((item, count)) => Value::Histogram(item.len(), long(count)?),
                None => Value::Histogram(cell.len(), 1),
            },
            () => return Err(Invalid::AggregateType),
        })
    }

    /// The key names the type, so all of a group's values are of one kind.
    fn add(&self, state: &mut State, value: Value, cell: Piece) {
        if let State::Empty = state {
            *state = match value {
                Value::LongSum(_) => State::Long(0),
                Value::Long(_, first) => State::Long(first.into()),
                Value::DoubleSum(_) => State::Double(0.0),
                Value::String(_) => State::String(unicode::decode(cell.bytes()).into()),
                Value::Unique => State::Unique(Box::default()),
                Value::Histogram(..) => State::Histogram(Box::default()),
            };
        }
        match (state, value) {
            (State::Long(sum), Value::LongSum(long)) => *sum += i128::from(long),
            (State::Long(best), Value::Long(better, long)) if i128::from(long).cmp(best) == better => {
                *best = long.into()
            }
            (State::Double(sum), Value::DoubleSum(double)) => *sum += double,
            (State::String(best), Value::String(better)) => {
                let text = unicode::decode(cell.bytes());
                if java_order(&text, best) == better {
                    *best = text.into();
                }
            }
            (State::Unique(items), _) => items.add(cell.bytes(), 0),
            (State::Histogram(items), Value::Histogram(len, count)) => items.add(&cell.bytes()[..len], count),
            _ => {}
        }
    }

    fn write(&self, state: &State, stage: Stage, out: &mut Vec<u8>) -> Result<()> {
        match state {
            State::Empty => {}
            State::Long(long) => write_integer(narrow(*long)?, out),
            State::Double(double) => java::write_double(*double, out),
            State::String(text) => out.extend_from_slice(text.as_bytes()),
            // Hadoop's limit is off by one.
            State::Unique(items) if stage == Stage::Final => {
                write_integer(
                    items.counts.len().min(self.0.unique_limit.map_or(usize::MAX, |limit| limit.saturating_add(1))),
                    out,
                );
            }
            State::Histogram(items) if stage == Stage::Final => items.write_statistics(out)?,
            State::Unique(items) => items.write_lines(false, out)?,
            State::Histogram(items) => items.write_lines(true, out)?,
        }
        Ok(())
    }

    fn heap_size(state: &State) -> usize {
        match state {
            State::Empty | State::Long(_) | State::Double(_) => 0,
            State::String(text) => allocation(text.len()),
            State::Unique(items) | State::Histogram(items) => (items.counts.len() + 1) * PER_ITEM + 2 * items.bytes,
        }
    }
}

impl Items {
    fn add(&mut self, item: &[u8], count: i64) {
        let item = unicode::decode(item);
        if let Some(total) = self.counts.get_mut(&*item) {
            *total += i128::from(count);
        } else {
            self.bytes += item.len();
            self.counts.insert(item.into(), count.into());
        }
    }

    fn write_lines(&self, with_counts: bool, out: &mut Vec<u8>) -> Result<()> {
        let mut items: Vec<_> = self.counts.iter().collect();
        items.sort_unstable_by(|(left, _), (right, _)| java_order(left, right));
        for (item, &count) in items {
            out.extend_from_slice(item.as_bytes());
            if with_counts {
                out.push(b'\t');
                write_integer(narrow(count)?, out);
            }
            out.push(b'\n');
        }
        out.pop();
        Ok(())
    }

    /// Of the counts: how many, min, median, max, mean, and population standard deviation.
    fn write_statistics(&self, out: &mut Vec<u8>) -> Result<()> {
        let mut counts = self.counts.values().map(|&count| narrow(count)).collect::<Result<Vec<_>>>()?;
        counts.sort_unstable();
        let len = counts.len();
        let mean = narrow(self.counts.values().sum())? as f64 / len as f64;
        let squares: f64 = counts.iter().map(|&count| count as f64 - mean).map(|gap| gap * gap).sum();
        for long in [len as i64, counts[0], counts[len / 2], counts[len - 1]] {
            write_integer(long, out);
            out.push(b'\t');
        }
        java::write_double(mean, out);
        out.push(b'\t');
        java::write_double((squares / len as f64).sqrt(), out);
        Ok(())
    }
}

fn java_order(left: &str, right: &str) -> Ordering {
    left.encode_utf16().cmp(right.encode_utf16())
}

fn narrow(sum: i128) -> Result<i64> {
    let wraps = |_| Error::data(format!("the sum {sum} would wrap around in a Java long; --op sum has no such limit"));
    sum.try_into().map_err(wraps)
}

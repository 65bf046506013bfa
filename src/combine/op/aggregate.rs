//! Hadoop's aggregate package, byte for byte: `Type:id` as the key, with eight types.

use std::cmp::Ordering;

use bstr::ByteSlice;
use foldhash::HashMap;

use crate::combine::operation::{Form, Growth, Invalid, Operation, Out, allocation};
use crate::error::cause::OpFault;
use crate::error::{Error, Result};
use crate::java::unicode;
use crate::number::{java, read_integer, read_integers, varint, write_integer};
use crate::simd::slices::{Piece, Slices, find_byte};

/// The memory of one item: its share of the map while that doubles, and of the list in which it is sorted.
const PER_ITEM: usize = allocation(160);
/// Decoding can turn one byte into three, and printing copies them.
const PER_BYTE: usize = 6;

pub(super) struct Aggregate {
    pub unique_limit: Option<usize>,
    pub may_be_routed: bool,
    /// The numbers of the batch at hand.
    pub longs: Vec<i64>,
}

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
    LongSum(i128),
    Long(Ordering, i64),
    Double(f64),
    String(Ordering, Box<str>),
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
    unicode::reencode(find_byte(b':', key).map_or(key, |colon| &key[colon + 1..]))
}

/// Whether a key has the commonest type by far, in its usual spelling. Java reads its plain integers as we do.
#[inline(always)]
fn is_long_sum(key: Piece) -> bool {
    const SUM: &[u8] = b"LongValueSum:";
    key.len() >= SUM.len() && key.head::<{ SUM.len() }>() == SUM
}

impl Aggregate {
    #[inline(never)]
    fn parse_any(&self, key: Piece, cell: Piece) -> Result<Value, Invalid> {
        let colon = find_byte(b':', key.bytes()).ok_or(Invalid::AggregateType)?;
        let mut name = &key.bytes()[..colon];
        let rest = &key.bytes()[colon + 1..];
        // Skip a routing token. After its seventh byte a token has only the letters A to P, while every type's name has
        // others.
        if self.may_be_routed && name.iter().skip(7).all(|byte| (b'A'..=b'P').contains(byte)) {
            name = rest.split_once_str(":").ok_or(Invalid::AggregateType)?.0;
        }
        let is = |known: &str| name == known.as_bytes() || name.eq_ignore_ascii_case(known.as_bytes());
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
}

impl Operation for Aggregate {
    type Value = Value;
    type State = State;

    const GROWTH: Growth = Growth { per_cell: 2 * PER_ITEM, per_byte: PER_BYTE };
    const COLLECTS: bool = true;

    #[inline(always)]
    fn parse(&self, key: Piece, cell: Piece) -> Result<Value, Invalid> {
        if is_long_sum(key)
            && let Some(long) = read_integer(cell)
        {
            return Ok(Value::LongSum(long));
        }
        self.parse_any(key, cell)
    }

    fn parse_all(&mut self, keys: Slices, cells: Slices, values: &mut Vec<Value>) -> bool {
        let are_long_sums = keys.iter().all(is_long_sum) && read_integers(cells, &mut self.longs);
        if are_long_sums {
            values.clear();
            values.extend(self.longs.iter().copied().map(Value::LongSum));
        }
        are_long_sums
    }

    #[inline(always)]
    fn add_in_place(&self, state: &mut State, value: Value, _: Piece) -> bool {
        match (state, value) {
            (State::LongSum(sum), Value::LongSum(long)) => *sum += i128::from(long),
            (State::Double(sum), Value::DoubleSum(double)) => *sum += double,
            _ => return false,
        }
        true
    }

    fn add(&self, state: &mut State, value: Value, cell: Piece) {
        let cell = cell.bytes();
        match (&mut *state, value) {
            (State::Unique(items), _) => items.add(&unicode::decode(cell), 0),
            (State::Histogram(items), Value::Histogram(len, count)) => {
                items.add(&unicode::decode(&cell[..len]), count.into())
            }
            (State::String(better, best), _) if java_order(&unicode::decode(cell), best) != *better => {}
            (_, Value::LongSum(long)) => self.merge(state, State::LongSum(long.into())),
            (_, Value::Long(better, long)) => self.merge(state, State::Long(better, long)),
            // Java starts from zero, which turns a negative zero into a plain one.
            (_, Value::DoubleSum(double)) => self.merge(state, State::Double(0.0 + double)),
            (_, Value::String(better)) => *state = State::String(better, unicode::decode(cell).into()),
            (_, Value::Unique) => *state = State::Unique(Items::of(cell, 0)),
            (_, Value::Histogram(len, count)) => *state = State::Histogram(Items::of(&cell[..len], count)),
        }
    }

    /// The key names the type, so all of a group's states are of one kind.
    #[inline(always)]
    fn merge(&self, state: &mut State, later: State) {
        match (state, later) {
            (state @ State::Empty, later) => *state = later,
            (State::LongSum(sum), State::LongSum(later)) => *sum += later,
            (State::Long(better, best), State::Long(_, later)) if later.cmp(best) == *better => *best = later,
            (State::Double(sum), State::Double(later)) => *sum += later,
            (State::String(better, best), State::String(_, later)) if java_order(&later, best) == *better => {
                *best = later
            }
            (State::Unique(items), State::Unique(later)) | (State::Histogram(items), State::Histogram(later)) => {
                later.counts.iter().for_each(|(item, &count)| items.add(item, count))
            }
            _ => {}
        }
    }

    fn finish(&self, state: &mut State, Out { form, text: out, .. }: &mut Out) -> Result<()> {
        match state {
            State::Empty => {}
            State::LongSum(sum) => write_integer(narrow(*sum)?, out),
            State::Long(_, long) => write_integer(*long, out),
            State::Double(double) => java::write_double(*double, out),
            State::String(_, text) => out.extend_from_slice(text.as_bytes()),
            // Hadoop's limit is off by one.
            State::Unique(items) if *form == Form::Final => {
                let limit = self.unique_limit.map_or(usize::MAX, |limit| limit.saturating_add(1));
                write_integer(items.counts.len().min(limit), out);
            }
            State::Histogram(items) if *form == Form::Final => items.write_statistics(out)?,
            State::Unique(items) => items.write_lines(false, out)?,
            State::Histogram(items) => items.write_lines(true, out)?,
        }
        Ok(())
    }

    /// A letter for the kind, a number, and any texts.
    fn pack(&self, state: &State, out: &mut Vec<u8>) {
        let (kind, number) = match state {
            State::Empty => (b'-', 0),
            State::LongSum(sum) => (b'+', *sum),
            State::Long(better, long) => (if better.is_lt() { b'<' } else { b'>' }, (*long).into()),
            State::Double(double) => (b'D', double.to_bits().into()),
            State::String(better, _) => (b'S', better.is_lt().into()),
            State::Unique(items) => (b'U', items.counts.len() as i128),
            State::Histogram(items) => (b'H', items.counts.len() as i128),
        };
        out.push(kind);
        varint::write_signed(number, out);
        match state {
            State::String(_, text) => varint::write_bytes(text.as_bytes(), out),
            State::Unique(items) | State::Histogram(items) => items.counts.iter().for_each(|(item, &count)| {
                varint::write_bytes(item.as_bytes(), out);
                varint::write_signed(count, out);
            }),
            _ => {}
        }
    }

    fn unpack(&self, bytes: &mut &[u8]) -> State {
        let kind = varint::read(bytes) as u8;
        let number = varint::read_signed(bytes);
        let better = |is_less| if is_less { Ordering::Less } else { Ordering::Greater };
        match kind {
            b'+' => State::LongSum(number),
            b'<' | b'>' => State::Long(better(kind == b'<'), number as i64),
            b'D' => State::Double(f64::from_bits(number as u64)),
            b'S' => State::String(better(number == 1), unicode::decode(varint::read_bytes(bytes)).into()),
            b'U' | b'H' => {
                let mut items = Box::<Items>::default();
                (0..number)
                    .for_each(|_| items.add(&unicode::decode(varint::read_bytes(bytes)), varint::read_signed(bytes)));
                if kind == b'U' { State::Unique(items) } else { State::Histogram(items) }
            }
            _ => State::Empty,
        }
    }

    fn heap_size(state: &State) -> usize {
        match state {
            State::Empty | State::LongSum(_) | State::Long(..) | State::Double(_) => 0,
            State::String(_, text) => allocation(text.len()),
            State::Unique(items) | State::Histogram(items) => (items.counts.len() + 1) * PER_ITEM + 2 * items.bytes,
        }
    }
}

impl Items {
    fn of(item: &[u8], count: i64) -> Box<Self> {
        let mut items = Box::<Self>::default();
        items.add(&unicode::decode(item), count.into());
        items
    }

    fn add(&mut self, item: &str, count: i128) {
        if let Some(total) = self.counts.get_mut(item) {
            *total += count;
        } else {
            self.bytes += item.len();
            self.counts.insert(item.into(), count);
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
    let wraps = |_| Error::data(format!("the sum {sum} would wrap around in a Java long")).because(OpFault::Wraps);
    sum.try_into().map_err(wraps)
}

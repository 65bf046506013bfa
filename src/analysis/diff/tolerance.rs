//! Records whose numbers are nearly equal.
//!
//! A record is taken apart into its numbers and its shape, which is all the rest. Records of one shape then
//! come in the order of their numbers, so that each need wait for a partner only until the first number is out of
//! reach.

use super::cells;
use super::waiting::{Bounds, Waiting};
use crate::error::cause::DiffFault;
use crate::error::{Error, Result};
use crate::format::Dialect;
use crate::number::{Digits, varint};
use crate::simd::Decimal;

/// Doubles cannot measure a smaller fraction, so then numbers must be exactly equal.
const SMALLEST_FRACTION: f64 = 1e-15;

#[derive(Clone)]
pub(crate) struct Tolerance {
    /// Of the larger number. It is below 1.
    pub fraction: f64,
    pub dialect: Dialect,
}

#[repr(u8)]
enum Cell {
    Text,
    /// Text that equals the key, and so need not be written again.
    Key,
    /// A number that only its equal can match, such as zero or one beyond a double's range.
    Exact,
    /// Its value is among the record's numbers.
    Close,
}

/// Where a record's shape and numbers are put together.
#[derive(Default)]
pub(super) struct Parts {
    shape: Vec<u8>,
    numbers: Vec<u8>,
}

impl Tolerance {
    /// Appends a record's shape and its numbers, each after its length.
    pub(super) fn write_shape(
        &self,
        key: &[u8],
        text: &[u8],
        Parts { shape, numbers }: &mut Parts,
        entry: &mut Vec<u8>,
    ) {
        shape.clear();
        numbers.clear();
        for cell in cells::split(&self.dialect, text) {
            let double = read_double(cell.trim_ascii());
            let digits = || Digits::parse(cell).ok();
            match double {
                Some(double) if double.is_normal() && self.fraction >= SMALLEST_FRACTION => {
                    shape.push(Cell::Close as u8);
                    numbers.extend(ordered(double).to_be_bytes());
                }
                Some(_) if let Some(digits) = digits() => {
                    shape.push(Cell::Exact as u8);
                    digits.write_ordered(shape);
                }
                // Java writes NaN and Infinity, where Python writes nan and inf.
                Some(double) if !cell.iter().any(u8::is_ascii_digit) => {
                    write_text(double.to_string().as_bytes(), shape)
                }
                _ if cell == key => shape.push(Cell::Key as u8),
                _ => write_text(cell, shape),
            }
        }
        varint::write_bytes(shape, entry);
        varint::write_bytes(numbers, entry);
    }
}

/// `str::parse`, with short cuts for most text and for short numbers.
#[inline]
fn read_double(text: &[u8]) -> Option<f64> {
    const EXACT_POWERS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    if !matches!(text.first()?, b'0'..=b'9' | b'-' | b'+' | b'.' | b'i' | b'I' | b'n' | b'N') {
        return None;
    }
    // Up to 15 digits are exact in a double, so the one division is rounded correctly.
    if text.len() <= 15
        && let Some(Decimal { units, places }) = Decimal::read(text)
        && let Some(power) = EXACT_POWERS.get(places as usize)
    {
        return Some(units as f64 / power);
    }
    str::from_utf8(text).ok()?.parse().ok()
}

fn write_text(text: &[u8], out: &mut Vec<u8>) {
    out.push(Cell::Text as u8);
    varint::write_bytes(text, out);
}

/// An integer that compares as the double does.
fn ordered(double: f64) -> u64 {
    if double < 0.0 { !double.to_bits() } else { double.to_bits() | 1 << 63 }
}

fn double(ordered: u64) -> f64 {
    f64::from_bits(if ordered >> 63 == 0 { !ordered } else { ordered ^ 1 << 63 })
}

/// Takes a record that has found no partner: its side, part and text, and how often it is there.
type Leave<'a> = dyn FnMut(usize, u32, &[u8], u64) + 'a;

/// The records of one key, part and shape that may yet find a partner.
pub(super) struct Unpaired {
    fraction: f64,
    part: u32,
    shape: Vec<u8>,
    /// For each side.
    waiting: [Waiting; 2],
    /// The most memory that the waiting records may take.
    budget: usize,
    /// The numbers of the record at hand, and the bounds of a partner's.
    numbers: Vec<u64>,
    wanted: Vec<Bounds>,
}

impl Unpaired {
    pub fn new(fraction: f64, budget: usize) -> Self {
        let waiting = Default::default();
        Self { fraction, part: 0, shape: Vec::new(), waiting, budget, numbers: Vec::new(), wanted: Vec::new() }
    }

    /// Takes the next record, as [`Tolerance::write_shape`] and its text. Gives how many of its `count` are paired.
    pub fn pair(&mut self, side: usize, part: u32, entry: &[u8], count: u64, leave: &mut Leave) -> Result<u64> {
        let mut text = entry;
        let shape = varint::read_bytes(&mut text);
        let numbers = varint::read_bytes(&mut text);
        if part != self.part || shape != self.shape {
            self.give_up(leave);
            self.part = part;
            shape.clone_into(&mut self.shape);
        }
        self.numbers.clear();
        self.numbers.extend(numbers.as_chunks().0.iter().map(|&bytes| u64::from_be_bytes(bytes)));
        let factors = [1.0 - self.fraction, 1.0 / (1.0 - self.fraction)];
        self.wanted.clear();
        self.wanted.extend(self.numbers.iter().map(|&number| {
            let [one, other] = factors.map(|factor| ordered(double(number) * factor));
            one.min(other)..=one.max(other)
        }));
        let least = self.wanted.first().map(|bounds| *bounds.start());
        self.drop_while(|numbers| numbers.first().copied() < least, leave);

        let paired = self.waiting[1 - side].take(&self.wanted, count);
        if paired < count {
            if self.waiting.iter().map(Waiting::size).sum::<usize>() > self.budget {
                let message = "too many records of one key wait for another within the tolerance";
                return Err(Error::usage(message).because(DiffFault::Crowded));
            }
            self.waiting[side].push(&self.numbers, text, count - paired);
        }
        Ok(paired)
    }

    pub fn give_up(&mut self, leave: &mut Leave) {
        self.drop_while(|_| true, leave);
    }

    fn drop_while(&mut self, is_out_of_reach: impl Fn(&[u64]) -> bool, leave: &mut Leave) {
        for (side, waiting) in self.waiting.iter_mut().enumerate() {
            waiting.drop_while(&is_out_of_reach, |text, count| leave(side, self.part, text, count));
        }
    }
}

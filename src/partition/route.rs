//! Routing tokens: short prefixes that Hadoop's own partitioner hashes to a chosen reducer.
//!
//! A token is a number in base 31, with the digits `A` to `_`. Hadoop's hash multiplies by 31, so a token's hash is the
//! hash of all `A`s plus the token's number. Consecutive numbers therefore reach consecutive reducers. Users store
//! routed lines, so the format is fixed.
//!
//! In stored data, the letters `A` to `P` may follow a token of seven digits. They are dropped with the token.

use crate::error::cause::PlaceFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::java::hash31;
use crate::record::{Batch, KeyRule};

const DIGITS: std::ops::RangeInclusive<u8> = b'A'..=b'_';
const SUFFIX_LETTERS: std::ops::RangeInclusive<u8> = b'A'..=b'P';
pub(crate) const END: u8 = b':';
/// What a header line gets in place of a token.
pub(crate) const HEADER_TAG: &[u8] = b"route:";
/// The numbers of digits that a token may have. The hash of up to five digits cannot overflow. Six could overflow
/// without reaching every partition, and seven reach every 31-bit hash.
const WIDTHS: [u32; 6] = [1, 2, 3, 4, 5, WIDEST];
const WIDEST: u32 = 7;

/// Makes the token for each partition of a job with a given number of reducers.
#[derive(Clone, Copy)]
pub(crate) struct Tokens {
    width: u32,
    modulus: i64,
    zero_hash: i64,
}

impl Tokens {
    pub fn new(partitions: u32) -> Self {
        let width = WIDTHS.into_iter().find(|&width| 31u64.pow(width) >= partitions.into()).unwrap_or(WIDEST);
        let zero_hash = hash31(0, &[*DIGITS.start(); WIDEST as usize][..width as usize]).into();
        Self { width, modulus: if width == WIDEST { 1 << 31 } else { partitions.into() }, zero_hash }
    }

    /// Appends the token and its colon.
    pub fn write(self, partition: u32, out: &mut Vec<u8>) {
        let number = (i64::from(partition) - self.zero_hash).rem_euclid(self.modulus);
        out.extend((0..self.width).rev().map(|place| DIGITS.start() + (number / 31i64.pow(place) % 31) as u8));
        out.push(END);
    }
}

/// Refuses a separator that starts with a byte of a token, since the key could then end inside the token.
pub(crate) fn check_separator(rule: &KeyRule) -> Result<()> {
    let first = rule.separator.bytes()[0];
    if first != END && !DIGITS.contains(&first) {
        return Ok(());
    }
    let separator = quote(rule.separator.bytes());
    Err(Error::usage(format!(
        "routing tokens are made of A to _ and a colon, so {separator} cannot be the separator; choose another"
    )))
}

/// What combining does with routed records.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Routing {
    /// Every record must have a token, and the token is dropped.
    Drop,
    /// Tokens are kept as part of the key. A token before a blank line is dropped, so that the line is still seen as
    /// blank and skipped.
    Keep,
}

/// Removes the routing tokens from batches of records.
#[derive(Clone)]
pub(crate) struct Unrouter {
    routing: Routing,
    rule: KeyRule,
    starts: Vec<u32>,
}

impl Unrouter {
    pub fn new(routing: Routing, rule: KeyRule) -> Self {
        Self { routing, rule, starts: Vec::new() }
    }

    /// Returns the batch with its tokens treated as `routing` says. If a record must have a token and has none, the
    /// batch stops before it, and the error is returned too.
    pub fn strip<'a>(&'a mut self, batch: Batch<'a>) -> (Batch<'a>, Result<()>) {
        self.starts.clear();
        let mut fault = Ok(());
        for (line, key) in batch.lines.iter().zip(batch.keys().iter()) {
            let width = key.bytes().iter().take_while(|byte| DIGITS.contains(byte)).count();
            let has_token = width > 0
                && key.bytes().get(width) == Some(&END)
                && key.bytes()[..width].iter().skip(WIDEST as usize).all(|byte| SUFFIX_LETTERS.contains(byte));
            if has_token && (self.routing == Routing::Drop || self.rule.is_blank(line.skip(width + 1).bytes())) {
                self.starts.push((key.start + width + 1) as u32);
            } else if self.routing == Routing::Keep || self.rule.is_blank(line.bytes()) {
                self.starts.push(key.start as u32);
            } else {
                let message = format!("the key {} has no routing token", quote(key.bytes()));
                fault = Err(Error::data(message).because(PlaceFault::NoToken).at_record(self.starts.len()));
                break;
            }
        }
        let batch = batch.take(self.starts.len());
        (batch.starting_at(&self.starts), fault)
    }
}

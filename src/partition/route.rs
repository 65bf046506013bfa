//! Routing tokens: short prefixes that Hadoop's own partitioner hashes to a chosen reducer.
//!
//! A token is a number in base 31, written with the bytes `A` to `_`. Its 31-hash is that of all
//! `A`s plus the number, so consecutive numbers reach consecutive reducers. Users store routed
//! lines, so the format is fixed.
//!
//! A stored token may go on with the letters `A` to `P`, which are dropped with it.

use crate::error::cause::PlaceFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::java::hash31;
use crate::record::{Batch, KeyRule};

const DIGITS: std::ops::RangeInclusive<u8> = b'A'..=b'_';
const HALVES: std::ops::RangeInclusive<u8> = b'A'..=b'P';
pub(crate) const END: u8 = b':';
/// In place of a token, before a header.
pub(crate) const HEADER_TAG: &[u8] = b"route:";
/// The hash of up to five digits cannot wrap. Seven reach every 31-bit hash, wrapping or not.
const WIDTHS: [u32; 6] = [1, 2, 3, 4, 5, WIDEST];
const WIDEST: u32 = 7;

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

/// Refuses a separator that could end the key inside a token.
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
    /// Every record has a token, which is dropped.
    Drop,
    /// Tokens stay, except on a blank line, which must still be passed over.
    Keep,
}

/// Takes the tokens off batches.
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

    /// The records up to the first that has no token.
    pub fn strip<'a>(&'a mut self, batch: Batch<'a>) -> (Batch<'a>, Result<()>) {
        self.starts.clear();
        let mut fault = Ok(());
        for (line, key) in batch.lines.iter().zip(batch.keys().iter()) {
            let width = key.bytes().iter().take_while(|byte| DIGITS.contains(byte)).count();
            let has_token = width > 0
                && key.bytes().get(width) == Some(&END)
                && key.bytes()[..width].iter().skip(WIDEST as usize).all(|byte| HALVES.contains(byte));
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

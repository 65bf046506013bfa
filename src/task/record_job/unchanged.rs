//! Makes sure that a mapper prints only lines that it was given, so that the input's column names still fit them.

use std::hash::BuildHasher;
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use bstr::ByteSlice;
use foldhash::quality::FixedState;

use super::not_passed_on;
use crate::error::cause::JobFault;
use crate::error::show::quote;
use crate::error::{Error, Result};

/// With so many bits, a changed line is noticed even among a hundred million others.
const BITS: usize = 1 << 25;

/// A bit for the hash of each line. A changed line may pass for a given one, but a mapper that moves
/// columns changes many.
pub(super) struct GivenLines(Vec<AtomicU64>);

impl GivenLines {
    pub fn new() -> Self {
        Self((0..BITS / 64).map(|_| AtomicU64::new(0)).collect())
    }

    fn bit(&self, line: &[u8]) -> (&AtomicU64, u64) {
        let place = FixedState::default().hash_one(line) as usize % BITS;
        (&self.0[place / 64], 1 << (place % 64))
    }

    /// Notes whole lines, before the mapper gets them.
    pub fn add(&self, lines: &[u8]) {
        for (word, bit) in ByteSlice::lines(lines).map(|line| self.bit(line)) {
            word.fetch_or(bit, Ordering::Release);
        }
    }

    /// Copies the mapper's output, up to the first line that it was not given.
    pub fn pass_on(&self, printed: impl Read, out: impl Write) -> Result<()> {
        let mut printed = BufReader::new(printed);
        let mut out = BufWriter::new(out);
        let mut line = Vec::new();
        while printed.read_until(b'\n', &mut line).map_err(not_passed_on)? > 0 {
            let text = ByteSlice::lines(&line[..]).next().unwrap_or_default();
            let (word, bit) = self.bit(text);
            if word.load(Ordering::Acquire) & bit == 0 {
                return Err(Error::data(format!(
                    "the mapper prints {}, which it was not given, and no header, so the input's names may not fit",
                    quote(text)
                ))
                .because(JobFault::MapperChangesColumns));
            }
            out.write_all(&line).map_err(not_passed_on)?;
            line.clear();
        }
        out.flush().map_err(not_passed_on)
    }
}

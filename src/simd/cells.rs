//! Finds where the cells of a table end, 64 bytes a step, with or without CSV's quotes.
//!
//! The quoting rules are those of the csv-core crate, which the tests compare with. We do not use it to read, because
//! it works byte by byte, is several times slower, and does not say which cells were quoted.

use std::ops::Range;

use super::slices::debug_check_range;
use super::{BlockWork, Isa};

/// The quoting state that carries over from one block of 64 bytes to the next.
#[derive(Clone, Copy)]
struct Quotes {
    /// All ones if the next block starts within quotes.
    inside: u64,
    /// 1 if the byte before the next block is a separator or a line end, and otherwise 0.
    after_stop: u64,
    /// 1 if the byte before the next block is a closing quote, and otherwise 0.
    after_closing: u64,
}

/// Masks that describe the quotes in one block, with one bit for each byte.
struct Quoted {
    inside: u64,
    /// Quotes that open a cell.
    opening: u64,
    /// The second of two quotes that stand for one.
    doubled: u64,
    /// Irregular bytes: text right after a closing quote, and quotes in the middle of an unquoted cell.
    odd: u64,
}

impl Quotes {
    const AT_START: Self = Self { inside: 0, after_stop: 1, after_closing: 0 };

    /// Classifies the quotes of the next block. `stops` marks all its separators and line ends, even those inside
    /// quotes.
    #[inline(always)]
    fn step(&mut self, mut quotes: u64, stops: u64) -> Quoted {
        let all_quotes = quotes;
        loop {
            // A byte is inside quotes if the number of quotes up to and including it is odd.
            let inside = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |odd, shift| odd ^ odd << shift) ^ self.inside;
            let opening = quotes & inside;
            let closing = quotes & !inside;
            let after_closing = closing << 1 | self.after_closing;
            // A quote in the middle of an unquoted cell, as in `5" nail`, is plain text. It upsets the count for the
            // rest of the block, so remove the first one and count again.
            let stray = opening & !(stops << 1 | self.after_stop | after_closing);
            if stray != 0 {
                quotes ^= stray & stray.wrapping_neg();
                continue;
            }
            *self =
                Self { inside: (inside >> 63).wrapping_neg(), after_stop: stops >> 63, after_closing: closing >> 63 };
            return Quoted {
                inside,
                opening: opening & !after_closing,
                doubled: opening & after_closing,
                odd: after_closing & !(stops | quotes) | all_quotes ^ quotes,
            };
        }
    }
}

/// Finds where the last whole CSV record ends, in a buffer that grows between calls.
#[derive(Clone, Copy)]
pub(crate) struct CsvCutter {
    separator: u8,
    /// How many bytes of the text have been scanned. `quotes` is the state at that point.
    at: usize,
    quotes: Quotes,
    whole: usize,
    last_opening: usize,
    odd: u64,
}

impl CsvCutter {
    pub fn new(separator: u8) -> Self {
        Self { separator, at: 0, quotes: Quotes::AT_START, whole: 0, last_opening: 0, odd: 0 }
    }

    /// Returns the length of the whole records in `text`, the position of a quote that is still open, and whether any
    /// quote is irregular. `text` must extend the text of the previous call.
    pub fn cut(&mut self, isa: Isa, text: &[u8]) -> (usize, Option<usize>, bool) {
        debug_assert!(self.at.is_multiple_of(64) && self.at <= text.len(), "the text has shrunk");
        let (blocks, rest) = text[self.at..].as_chunks::<64>();
        isa.run_on_blocks(Cutting { cutter: self, blocks });
        // Scan the last partial block on a copy of the state, since the next call scans it again with more bytes.
        let mut ahead = *self;
        let mut last = [self.separator; 64];
        last[..rest.len()].copy_from_slice(rest);
        isa.run_on_blocks(Cutting { cutter: &mut ahead, blocks: &[last] });
        (ahead.whole, (ahead.quotes.inside != 0).then_some(ahead.last_opening), ahead.odd != 0)
    }
}

struct Cutting<'a> {
    cutter: &'a mut CsvCutter,
    blocks: &'a [[u8; 64]],
}

impl BlockWork for Cutting<'_> {
    #[inline(always)]
    fn run(self, matches: impl Fn(&[u8; 64], u8) -> u64, _: impl Fn(u64, u32, &mut [u32]) -> usize) {
        let mut cutter = *self.cutter;
        let mut last_ends = (0, 0);
        let mut last_openings = (0, 0);
        for block in self.blocks {
            let line_ends = matches(block, b'\r') | matches(block, b'\n');
            let quoted = cutter.quotes.step(matches(block, b'"'), line_ends | matches(block, cutter.separator));
            cutter.at += 64;
            cutter.odd |= quoted.odd;
            let line_ends = line_ends & !quoted.inside;
            last_ends = std::hint::select_unpredictable(line_ends != 0, (cutter.at, line_ends), last_ends);
            last_openings =
                std::hint::select_unpredictable(quoted.opening != 0, (cutter.at, quoted.opening), last_openings);
        }
        let after = |(block_end, bits): (usize, u64)| (bits != 0).then(|| block_end - bits.leading_zeros() as usize);
        cutter.whole = after(last_ends).unwrap_or(cutter.whole);
        cutter.last_opening = after(last_openings).map_or(cutter.last_opening, |after| after - 1);
        *self.cutter = cutter;
    }
}

/// Where the cells and the records of a batch end.
#[derive(Default)]
pub(crate) struct CellIndex {
    /// This and `record_ends` are valid only up to `cells` and `records`. The rest is spare room.
    cell_ends: Vec<u32>,
    record_ends: Vec<u32>,
    cells: usize,
    records: usize,
    pub has_quotes: bool,
    pub has_doubled_quotes: bool,
    pub has_quoted_line_ends: bool,
    /// Whether text follows a closing quote, or a quote is in the middle of an unquoted cell.
    pub has_odd_quotes: bool,
}

impl CellIndex {
    /// The end of each cell. The last few may belong to an unfinished record after the batch.
    pub fn cell_ends(&self) -> &[u32] {
        &self.cell_ends[..self.cells]
    }

    pub fn record_ends(&self) -> &[u32] {
        &self.record_ends[..self.records]
    }

    /// Indexes whole records from the start of `data[range]`, until it has at least `enough` cells. Padding must follow
    /// the range. The `has_` flags may also be set by bytes just after the last record.
    pub fn fill(&mut self, isa: Isa, data: &[u8], range: Range<usize>, separator: u8, is_csv: bool, enough: usize) {
        debug_check_range(data, range.start, range.end);
        if is_csv {
            isa.run_on_blocks(Indexing::<true> { index: self, data, range, separator, enough });
        } else {
            isa.run_on_blocks(Indexing::<false> { index: self, data, range, separator, enough });
        }
    }
}

struct Indexing<'a, const IS_CSV: bool> {
    index: &'a mut CellIndex,
    data: &'a [u8],
    range: Range<usize>,
    separator: u8,
    enough: usize,
}

impl<const IS_CSV: bool> BlockWork for Indexing<'_, IS_CSV> {
    #[inline(always)]
    fn run(self, matches: impl Fn(&[u8; 64], u8) -> u64, write_positions: impl Fn(u64, u32, &mut [u32]) -> usize) {
        let Self { index, data, range, separator, enough } = self;
        let mut cells = 0;
        let mut records = 0;
        let mut after_cr = 0;
        let mut quotes = Quotes::AT_START;
        let mut opening = 0;
        let mut doubled = 0;
        let mut quoted_line_ends = 0;
        let mut odd = 0;
        for (block, at) in data[range.start..range.end + 63].as_chunks::<64>().0.iter().zip((range.start..).step_by(64))
        {
            // Ignore the padding, which holds stale bytes.
            let valid = if range.end - at < 64 { (1 << (range.end - at)) - 1 } else { u64::MAX };
            let cr = matches(block, b'\r');
            let lf = matches(block, b'\n');
            let separators = matches(block, separator);
            let mut counts = valid;
            if IS_CSV {
                let quoted = quotes.step(matches(block, b'"') & valid, separators | cr | lf);
                counts &= !quoted.inside;
                opening |= quoted.opening;
                doubled |= quoted.doubled;
                odd |= quoted.odd;
                quoted_line_ends |= (cr | lf) & quoted.inside;
            }
            let line_ends = (cr | lf & !(cr << 1 | after_cr)) & counts;
            after_cr = cr >> 63;
            if index.cell_ends.len() < cells + 64 {
                index.grow();
            }
            records += write_positions(line_ends, at as u32, &mut index.record_ends[records..]);
            cells += write_positions(separators & counts | line_ends, at as u32, &mut index.cell_ends[cells..]);
            if cells >= enough && records > 0 {
                break;
            }
        }
        (index.cells, index.records) = (cells, records);
        (index.has_quotes, index.has_doubled_quotes) = (opening != 0, doubled != 0);
        (index.has_quoted_line_ends, index.has_odd_quotes) = (quoted_line_ends != 0, odd != 0);
    }
}

impl CellIndex {
    #[cold]
    fn grow(&mut self) {
        let len = 2 * self.cell_ends.len() + 64;
        self.cell_ends.resize(len, 0);
        self.record_ends.resize(len, 0);
    }
}

//! Finds the words between blanks, 64 bytes at a time.

use std::ops::Range;

use super::slices::{Spans, debug_check_range};
use super::{BlockWork, Isa};

impl Isa {
    /// Replaces `words` with the runs of bytes in `data[range]` that hold no space, tab or line end. The range must end
    /// with a line end, and padding must follow it.
    pub fn find_words(self, data: &[u8], range: Range<usize>, words: &mut Spans) {
        debug_check_range(data, range.start, range.end);
        self.run_on_blocks(Finding { data, range, words });
    }
}

struct Finding<'a> {
    data: &'a [u8],
    range: Range<usize>,
    words: &'a mut Spans,
}

impl BlockWork for Finding<'_> {
    #[inline(always)]
    fn run(self, matches: impl Fn(&[u8; 64], u8) -> u64, write_positions: impl Fn(u64, u32, &mut [u32]) -> usize) {
        let Self { data, range, words } = self;
        let mut starts = 0;
        let mut ends = 0;
        let mut after_text = 0;
        let blocks = data[range.start..range.end + 63].as_chunks::<64>().0;
        for (block, at) in blocks.iter().zip((range.start..).step_by(64)) {
            // Ignore the padding, which holds stale bytes.
            let valid = if range.end - at < 64 { (1 << (range.end - at)) - 1 } else { u64::MAX };
            let blanks = matches(block, b' ') | matches(block, b'\t') | matches(block, b'\r') | matches(block, b'\n');
            let text = !blanks & valid;
            let follows_text = text << 1 | after_text;
            after_text = text >> 63;
            if words.starts.len().min(words.ends.len()) < starts + 64 {
                words.starts.resize(2 * starts + 64, 0);
                words.ends.resize(2 * starts + 64, 0);
            }
            starts += write_positions(text & !follows_text, at as u32, &mut words.starts[starts..]);
            ends += write_positions(!text & follows_text, at as u32, &mut words.ends[ends..]);
        }
        words.starts.truncate(starts);
        words.ends.truncate(ends);
    }
}

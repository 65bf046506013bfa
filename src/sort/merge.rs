//! Merges sorted runs. It cuts them into ranges of keys, and one thread sorts each range within its cache.
//!
//! Only the cutting is serial. It is cheap, since it mostly looks at just the first key of each page.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};
use std::sync::{Arc, Mutex};
use std::thread;

use super::block::Block;
use super::budget::Shares;
use super::entry::EntryLayout;
use super::order;
use super::run::{Run, RunCursor};
use super::spill::Spill;
use crate::error::Result;
use crate::sync::{OnPanic, Turns, lock};

/// The usual size of a range: small enough to sort within one core's cache.
const CACHED_RANGE: usize = 1 << 20;
/// Cutting a range visits every run. To keep that cheap, a range is at least this many bytes for each run.
const RANGE_PER_RUN: usize = 4 << 10;
/// How many bytes of a range's lower and upper bounds are compared to find the prefix that all its keys share.
const LONGEST_BOUND: usize = 1 << 10;

/// The first key of a run's next page. Heads compare by key and then by run, which keeps the merge stable. `word` holds
/// the key's first bytes, for speed.
#[derive(Default, Eq, Ord, PartialEq, PartialOrd)]
struct Head {
    word: u64,
    key: Vec<u8>,
    run: usize,
}

impl Head {
    fn set_key(&mut self, key: &[u8]) {
        self.word = order::word(key);
        key.clone_into(&mut self.key);
    }

    /// Whether this head sorts at or after an entry with `key` from `run`.
    #[inline(always)]
    fn follows(&self, key: &[u8], run: usize) -> bool {
        let word = order::word(key);
        if word != self.word { word < self.word } else { (key, run) <= (&self.key, self.run) }
    }
}

struct RangeCutter {
    cursors: Vec<RunCursor>,
    heads: BinaryHeap<Reverse<Head>>,
    spill: Arc<Spill>,
    block_size: usize,
    /// The first bytes of the key at which the previous range ended.
    lower: Vec<u8>,
    /// How many ranges have been cut so far.
    ranges: u64,
    /// The total size of the pages that have been entered. With `total`, it gives the progress.
    entered: u64,
    total: u64,
}

impl RangeCutter {
    /// Copies the next range's entries into `block`, unsorted. Returns the length of a prefix that all their keys
    /// share, or None if no range is left.
    fn cut(&mut self, block: &mut Block) -> Result<Option<usize>> {
        block.clear(2 * self.block_size);
        let mut size = 0;
        while size < self.block_size
            && let Some(mut first) = self.heads.peek_mut()
        {
            let cursor = &mut self.cursors[first.0.run];
            self.entered += cursor.next_page_len() as u64;
            size += cursor.enter_page();
            match cursor.peek(&self.spill)? {
                Some(key) => first.0.set_key(key),
                None => _ = PeekMut::pop(first),
            }
        }
        if size == 0 {
            return Ok(None);
        }
        let bound = self.heads.peek();
        for run in 0..self.cursors.len() {
            self.cursors.get(run + 2).inspect(|ahead| ahead.prefetch());
            self.cursors[run].take(|key| bound.is_none_or(|bound| bound.0.follows(key, run)), &mut block.bytes);
        }
        self.ranges += 1;
        block.progress = self.entered as f32 / self.total as f32;
        let upper = bound.map_or(&[][..], |bound| &bound.0.key[..bound.0.key.len().min(LONGEST_BOUND)]);
        let shared = self.lower.iter().zip(upper).take_while(|(lower, upper)| lower == upper).count();
        upper.clone_into(&mut self.lower);
        Ok(Some(shared))
    }
}

/// All entries of a shuffle in key order, as a sequence of sorted blocks. No block is empty.
pub(crate) struct Merge {
    cutter: RangeCutter,
    block: Block,
    shares: Shares,
    layout: EntryLayout,
}

impl Merge {
    pub(super) fn new(runs: Vec<Run>, spill: Arc<Spill>, shares: Shares, layout: EntryLayout) -> Result<Self> {
        let total = runs.iter().map(Run::size).sum();
        let needed: usize = runs.iter().map(Run::buffer_size).sum();
        let spare = shares.buffers.saturating_sub(needed) / runs.len().max(1) / 2;
        let mut cursors: Vec<_> = runs.into_iter().map(|run| RunCursor::new(run, spare)).collect();
        let mut heads = BinaryHeap::new();
        for (run, cursor) in cursors.iter_mut().enumerate() {
            if let Some(key) = cursor.peek(&spill)? {
                let mut head = Head { run, ..Head::default() };
                head.set_key(key);
                heads.push(Reverse(head));
            }
        }
        let block_size = (cursors.len() * RANGE_PER_RUN).max(CACHED_RANGE).min(shares.block);
        let cutter = RangeCutter { cursors, heads, spill, block_size, lower: Vec::new(), ranges: 0, entered: 0, total };
        Ok(Self { cutter, block: Block::new(shares.isa, layout), shares, layout })
    }

    /// Returns a function that starts the same merge again. Call this before taking any block. The function keeps the
    /// runs alive until it is dropped.
    pub fn rewinder(&self) -> impl Fn() -> Result<Self> + Send + use<> {
        let runs: Vec<_> = self.cutter.cursors.iter().map(|cursor| cursor.untouched_run()).collect();
        let spill = self.cutter.spill.clone();
        let shares = self.shares;
        let layout = self.layout;
        move || Self::new(runs.clone(), spill.clone(), shares, layout)
    }

    /// Roughly the most memory that one block takes.
    pub fn block_size(&self) -> usize {
        self.shares.block
    }

    /// The block that [`Merge::next_block`] gave last. It is empty before the first and after the last.
    pub fn block(&self) -> &Block {
        &self.block
    }

    /// The next block, sorted on this thread.
    pub fn next_block(&mut self) -> Result<Option<&Block>> {
        let Some(shared) = self.cutter.cut(&mut self.block)? else { return Ok(None) };
        self.block.index();
        self.block.sort(shared);
        Ok(Some(&self.block))
    }

    /// Sorts the blocks on several threads, each with its own state from `new_state`. A thread calls `work` on a block
    /// as soon as it is sorted. Then it calls `commit` with the result of that; those calls come one at a time, in key
    /// order. The first error from `commit` ends the merge.
    pub fn run<S>(
        self,
        new_state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, &Block) -> Result<()> + Sync,
        commit: impl FnMut(&mut S, &Block, Result<()>) -> Result<()> + Send,
    ) -> Result<()> {
        let Self { cutter, shares, layout, .. } = self;
        let cutter = Mutex::new(cutter);
        let turns = Turns::new((commit, Ok(())));
        let work_until_done = |on_more: &mut dyn FnMut()| {
            let _guard = OnPanic(|| turns.abandon());
            let mut state = new_state();
            let mut block = Block::new(shares.isa, layout);
            loop {
                let (ticket, cut, has_more) = {
                    let mut cutter = lock(&cutter);
                    let ticket = cutter.ranges;
                    let cut = cutter.cut(&mut block);
                    if cut.is_err() {
                        cutter.heads.clear();
                    }
                    (ticket, cut, !cutter.heads.is_empty())
                };
                if has_more {
                    on_more();
                }
                let worked = match cut {
                    Ok(None) => return,
                    Ok(Some(shared)) => {
                        block.index();
                        block.sort(shared);
                        Ok(work(&mut state, &block))
                    }
                    Err(error) => Err(error),
                };
                let goes_on = turns.take(ticket, |(commit, outcome)| {
                    if outcome.is_ok() {
                        *outcome = worked.and_then(|worked| commit(&mut state, &block, worked));
                    }
                    outcome.is_ok()
                });
                if goes_on != Some(true) {
                    return;
                }
            }
        };
        thread::scope(|scope| {
            let mut helpers = 1..shares.threads;
            // If a thread cannot be started, the running ones do its share.
            work_until_done(&mut || {
                for _ in &mut helpers {
                    let _ = thread::Builder::new().spawn_scoped(scope, || work_until_done(&mut || {}));
                }
            });
        });
        turns.into_inner().1
    }
}

//! Merges runs by cutting them into ranges of keys, each of which one thread sorts in its cache.
//!
//! Only the cutting goes one range at a time, and it looks at little but the first key of each page.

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

/// A range of this size is sorted within a core's own cache.
const CACHED_RANGE: usize = 1 << 20;
/// Cutting looks at every run, so with many runs the ranges must be larger.
const RANGE_PER_RUN: usize = 4 << 10;
/// So much of the keys around a range is searched for a common start.
const LONGEST_BOUND: usize = 1 << 10;

/// A run's next page. The fields are in the order in which they break ties, which makes the sort stable.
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

    /// Whether an entry of some run comes before this page.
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
    /// The start of the key at which the last range ended.
    lower: Vec<u8>,
    /// How many ranges were cut.
    ranges: u64,
    /// The bytes of the pages that were entered, and of all.
    entered: u64,
    total: u64,
}

impl RangeCutter {
    /// Copies the next range into `block`, unsorted, unless none is left. Returns how many bytes all its keys start with.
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

/// All entries of a shuffle in key order, as a row of sorted blocks that are never empty.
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

    /// Before any block is taken, gives a way to merge the same runs again. It keeps them in memory until it is dropped.
    pub fn rewinder(&self) -> impl FnOnce() -> Result<Self> + Send + use<> {
        let runs = self.cutter.cursors.iter().map(|cursor| cursor.untouched_run()).collect();
        let spill = self.cutter.spill.clone();
        let shares = self.shares;
        let layout = self.layout;
        move || Self::new(runs, spill, shares, layout)
    }

    /// About the most memory that a block takes.
    pub fn block_size(&self) -> usize {
        self.shares.block
    }

    /// The next block, sorted on this thread.
    pub fn next_block(&mut self) -> Result<Option<&Block>> {
        let Some(shared) = self.cutter.cut(&mut self.block)? else { return Ok(None) };
        self.block.index();
        self.block.sort(shared);
        Ok(Some(&self.block))
    }

    /// Sorts blocks on several threads, each of which has a state of its own. There `work` sees each
    /// block, and then `commit` does, one at a time and in order, up to and including the first
    /// for which `work` failed.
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
            // If the system has no thread to spare, the others do the work.
            work_until_done(&mut || {
                for _ in &mut helpers {
                    let _ = thread::Builder::new().spawn_scoped(scope, || work_until_done(&mut || {}));
                }
            });
        });
        turns.into_inner().1
    }
}

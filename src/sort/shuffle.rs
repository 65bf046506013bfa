//! The shuffle: a stable external sort of entries by key, on any number of threads, within a memory budget.
//!
//! Each thread collects entries into a block, and sorts each full block into a run. Runs stay in memory until the
//! budget is used up, and later ones go to disk. Nothing depends on how keys are distributed, so a pipe, sorted input
//! or one huge key needs no special case.

use std::sync::{Arc, Mutex};

use super::block::{Block, room};
use super::budget::{Resources, Shares};
use super::entry::{EntryLayout, Pages};
use super::merge::Merge;
use super::run::Run;
use super::run_memory::RunMemory;
use super::spill::Spill;
use crate::error::Result;
use crate::simd::slices::Slices;
use crate::sync::lock;

/// Cutting a range visits every run. So if there are more runs than this, some are merged with each other first.
const MOST_RUNS: usize = 4096;

/// An external sort. Push entries through one [`Feed`] for each thread, flush the feeds, and then call
/// [`Shuffle::merge`].
pub(crate) struct Shuffle(Arc<Store>);

struct Store {
    shares: Shares,
    layout: EntryLayout,
    spill: Arc<Spill>,
    /// Each run, with its position in the input.
    runs: Mutex<Vec<(u64, Run)>>,
    run_memory: RunMemory,
}

impl Shuffle {
    pub fn new(resources: &Resources, layout: EntryLayout) -> Self {
        Self::for_input(resources, layout, None)
    }

    /// As [`Shuffle::new`], for entries made from about `size` bytes of input. A small input gets small blocks. Those
    /// are used many times over, and so spare the page faults that would take much of a short run's time.
    pub fn for_input(resources: &Resources, layout: EntryLayout, size: Option<u64>) -> Self {
        const SMALLEST_BLOCK: u64 = 256 << 10;
        let mut shares = Shares::new(resources);
        if let Some(size) = size {
            shares.block = (size / 8).max(SMALLEST_BLOCK).min(shares.block as u64) as usize;
        }
        let spill = Arc::new(Spill::new(resources.temp_dir.clone()));
        let run_memory = RunMemory::new(shares.runs, shares.threads);
        Self(Arc::new(Store { shares, layout, spill, runs: Mutex::default(), run_memory }))
    }

    /// How many threads, each with its own feed, the memory allows.
    pub fn threads(&self) -> usize {
        self.0.shares.threads
    }

    /// How many bytes of input are sure to fit in one block, even if the lines are short.
    pub fn chunk_size(&self) -> usize {
        self.0.shares.block / 5
    }

    pub fn feed(&self) -> Feed {
        Feed::new(self.0.clone())
    }

    /// Drops all entries that feeds have flushed under this position.
    pub fn discard(&self, position: u64) {
        let mut runs = lock(&self.0.runs);
        for (_, run) in runs.extract_if(.., |(own, _)| *own == position).filter(|(_, run)| !run.on_disk.is_empty()) {
            self.0.spill.discard(run.on_disk);
        }
    }

    /// Starts the merge. Flush every feed first, or its last entries are lost. `progress` is called from time to time
    /// if runs must be merged with each other beforehand.
    pub fn merge(self, progress: &mut (dyn FnMut() + Send)) -> Result<Merge> {
        let Store { shares, layout, spill, runs, run_memory } = &*self.0;
        run_memory.close();
        let mut runs = std::mem::take(&mut *lock(runs));
        runs.sort_by_key(|(order, _)| *order);
        let mut runs: Vec<_> = runs.into_iter().map(|(_, run)| run).collect();

        // Merge only adjacent runs, which keeps the sort stable, and only as many as necessary.
        let mut first = 0;
        while let Some(excess) = Some(runs.len() - self.fan_in(&runs)).filter(|&excess| excess > 0) {
            if first + 2 > runs.len() {
                first = 0;
            }
            // Merging at most half of the runs at once means that the disk never holds all the data twice.
            let count = self.fan_in(&runs[first..]).min(2 * excess).min(runs.len().div_ceil(2));
            let merged = self.merge_to_disk(runs.drain(first..first + count).collect(), progress)?;
            runs.insert(first, merged);
            first += 1;
        }
        Merge::new(runs, spill.clone(), *shares, *layout)
    }

    /// How many of the first `runs` fit the merge's buffers at once. It is at least two, if there are two.
    fn fan_in(&self, runs: &[Run]) -> usize {
        let mut needed = 0;
        let fits = |run: &&Run| {
            needed += run.buffer_size();
            needed <= self.0.shares.buffers
        };
        runs.iter().take(MOST_RUNS).take_while(fits).count().max(runs.len().min(2))
    }

    fn merge_to_disk(&self, runs: Vec<Run>, progress: &mut (dyn FnMut() + Send)) -> Result<Run> {
        let Store { shares, layout, spill, .. } = &*self.0;
        let mut merged = Run::default();
        let spent = runs.iter().map(|run| run.on_disk.clone()).collect::<Vec<_>>();
        Merge::new(runs, spill.clone(), *shares, *layout)?.run(
            <(Vec<u8>, Pages)>::default,
            |(buffer, pages), block| {
                *pages = block.write_pages(room(buffer, block.room_for_pages()));
                Ok(())
            },
            |(buffer, Pages { len, longest }), _, _| {
                progress();
                let written = spill.append(&buffer[..*len])?;
                let start = if merged.on_disk.is_empty() { written.start } else { merged.on_disk.start };
                (merged.on_disk, merged.longest_page) = (start..written.end, merged.longest_page.max(*longest));
                Ok(())
            },
        )?;
        spent.into_iter().filter(|bytes| !bytes.is_empty()).for_each(|bytes| spill.discard(bytes));
        Ok(merged)
    }
}

/// One thread's input to a [`Shuffle`].
pub(crate) struct Feed {
    store: Arc<Store>,
    block: Block,
    block_size: usize,
    /// The buffer for a run that is about to be written to disk.
    pages: Vec<u8>,
    /// The position in the input of the entries being pushed. Equal keys come out in the order of this number, and then
    /// in the order in which they were pushed.
    ///
    /// A run gets the value that this has when it is flushed. So flush before changing it, unless the order of the
    /// pending entries does not matter.
    pub position: u64,
    /// Whether new entries arrive in key order, and whether the block holds any that may not be.
    arrives_sorted: bool,
    needs_sort: bool,
}

impl Feed {
    fn new(store: Arc<Store>) -> Self {
        let block = Block::new(store.shares.isa, store.layout);
        let block_size = store.shares.block;
        Self { store, block, block_size, pages: Vec::new(), position: 0, arrives_sorted: false, needs_sort: true }
    }

    /// Another feed into the same shuffle.
    pub fn fork(&self) -> Self {
        Self::new(self.store.clone())
    }

    /// Declares that the entries up to the next call of this come in key order, which spares sorting them.
    /// It is only for a shuffle that keeps repeats.
    pub fn start_sorted_run(&mut self) -> Result<()> {
        // Sorting a few entries again costs less than merging them as a run of their own.
        if self.block.footprint() >= self.block_size / 8 {
            self.flush()?;
        }
        self.arrives_sorted = true;
        self.needs_sort = !self.block.is_empty();
        Ok(())
    }

    /// Adds one entry. `write` appends its body to a buffer, and returns the position in that buffer where the key
    /// ends.
    #[inline(always)]
    pub fn push_with(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Result<usize>) -> Result<()> {
        self.block.push(write)?;
        self.flush_if_full()
    }

    /// Adds one entry for each row. Its body is that row's slice from each of `parts`, and then the terminator.
    /// `key_len` says how much of the body is the key.
    #[inline(always)]
    pub fn push_all<const N: usize>(
        &mut self,
        parts: [Slices; N],
        key_len: impl Fn(usize) -> usize,
        terminator: Option<u8>,
    ) -> Result<()> {
        self.store.shares.isa.vectorize(
            #[inline(always)]
            || self.block.push_all(parts, key_len, terminator),
        )?;
        self.flush_if_full()
    }

    /// The memory of the entries that have not been flushed.
    pub fn held(&self) -> usize {
        self.block.footprint()
    }

    #[inline(always)]
    fn flush_if_full(&mut self) -> Result<()> {
        if self.block.footprint() >= self.block_size { self.flush() } else { Ok(()) }
    }

    /// Sorts the pending entries into a run.
    #[inline(never)]
    pub fn flush(&mut self) -> Result<()> {
        if self.block.is_empty() {
            return Ok(());
        }
        match std::mem::replace(&mut self.needs_sort, !self.arrives_sorted) {
            true => self.block.sort(0),
            false => self.block.pad(),
        }
        self.block.check_repeats()?;
        let store = &self.store;
        let needed = self.block.room_for_pages();
        let mut mapping = store.run_memory.take(needed);
        let out = mapping.as_mut().map_or_else(|| room(&mut self.pages, needed), |mapping| mapping.room());
        let Pages { len, longest } = self.block.write_pages(out);
        self.block.clear(2 * self.block_size);

        let mut run = Run { longest_page: longest, ..Run::default() };
        match mapping {
            Some(mapping) => run.in_memory = Some(store.run_memory.put_back(mapping, len)),
            None => run.on_disk = store.spill.append(&self.pages[..len])?,
        }
        self.pages.truncate(2 * self.block_size);
        self.pages.shrink_to(2 * self.block_size);
        lock(&store.runs).push((self.position, run));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Isa;

    #[test]
    fn equals_a_stable_sort_at_any_budget_and_thread_count() {
        let mut rng = fastrand::Rng::with_seed(14);
        for round in 0..24 {
            let keys = [1, 50, 1_000_000][round % 3];
            let longest = [3, 300][round / 3 % 2];
            let entry = |number: u32| {
                let padding = if rng.u32(..5000) == 0 { 100_000 } else { rng.usize(..longest) };
                (rng.u32(..keys).to_string().repeat(round % 4 * 9 + 1), format!("{number}{};", " ".repeat(padding)))
            };
            let mut entries: Vec<_> = (0..40_000).map(entry).collect();
            let memory = [1, 1 << 20, 24 << 20, 1 << 30][round / 6];
            let resources = Resources { memory, temp_dir: std::env::temp_dir(), threads: 6, isa: Isa::best() };
            let shuffle = Shuffle::new(&resources, EntryLayout::default());
            for (order, entries) in entries.chunks(rng.usize(100..9000)).enumerate().rev() {
                let mut feed = Feed { position: order as u64, ..shuffle.feed() };
                for (key, payload) in entries {
                    let write = |body: &mut Vec<u8>| {
                        body.extend(key.bytes().chain(payload.bytes()));
                        Ok(body.len() - payload.len())
                    };
                    feed.push_with(write).unwrap();
                }
                feed.flush().unwrap();
            }

            let mut found = Vec::new();
            let collect = |_: &mut (), block: &Block, _| {
                for group in block.groups() {
                    let payloads =
                        group.payloads().flat_map(|joined| joined.bytes().split_inclusive(|&byte| byte == b';'));
                    found.extend(payloads.map(|payload| (group.key().bytes().to_vec(), payload.to_vec())));
                }
                Ok(())
            };
            shuffle.merge(&mut || {}).unwrap().run(|| (), |_, _| Ok(()), collect).unwrap();
            entries.sort_by(|left, right| left.0.cmp(&right.0));
            assert!(entries.into_iter().map(|(key, payload)| (key.into(), payload.into())).eq(found), "round {round}");
        }
    }
}

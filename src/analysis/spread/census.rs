//! Counts the load of each partition and the records of each key. It uses several threads, but gives the same result as
//! one.
//!
//! Which rare keys are forgotten depends on the order of the records. So each thread only totals the keys of its own
//! chunk, and those totals are added to the one shared count in input order.

use bstr::ByteSlice;

use super::hot_keys::{Counted, HotKeys};
use super::load::Load;
use crate::combine::{Grouping, KeyTable};
use crate::error::Result;
use crate::format::{Format, Needs};
use crate::partition::{PartitionKeys, Partitioner, Placer};
use crate::pipeline::{Kernel, Source};
use crate::record::{Batch, Delimiter, Key};
use crate::simd::slices::{SliceList, Slices};

/// Larger chunks have more repeated keys, which leaves less work for the serial step.
const CHUNK_SIZES: std::ops::RangeInclusive<usize> = 64 << 10..=1 << 20;
/// The most memory that a thread needs for each byte of its chunk.
const HELD_PER_BYTE: usize = 8;
/// If totalling a chunk found few repeated keys, this many later chunks skip that step.
const PAUSE: u32 = 15;

/// The result of one pass over the records: the load of each partition, and the most frequent keys.
pub(super) struct Census {
    /// For each number of partitions: the load in records, and then the load in bytes if that is counted.
    pub loads: Vec<Vec<Load>>,
    pub keys: HotKeys,
    /// Records with a null key that has no numbered partition.
    pub unplaced: u64,
    pub key_cuts: KeyCuts,
}

/// How the keys were cut from the lines. Of two findings, the later variant wins.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum KeyCuts {
    /// Each line was all key, and looks like one field.
    WholeWords,
    /// Each line was all key, though some seem to have several fields.
    WholeRows,
    /// Some key was a part of its line, or the user or the file said what the key is.
    Deliberate,
}

impl KeyCuts {
    fn of(batch: Batch) -> Self {
        let lines = batch.lines.iter();
        let is_cut = lines.zip(batch.keys().iter()).any(|(line, key)| key.len() < line.len());
        if is_cut || batch.key_columns().any(|cells| cells.native.is_some()) {
            Self::Deliberate
        } else if batch.lines.extent().find_byteset(" ,;|{\x01").is_some() {
            Self::WholeRows
        } else {
            Self::WholeWords
        }
    }
}

impl Census {
    /// `folds` has the placer's partitioner once for each number of partitions to count. The placer itself must have
    /// the highest of those numbers.
    pub fn take(
        source: Source,
        placer: Placer,
        folds: &[Partitioner],
        counts_bytes: bool,
        memory: usize,
    ) -> Result<Self> {
        placer.check_format(source.options.format)?;
        let mut pipeline = source.read(Needs {
            whole_records: placer.partitioner.reads_lines(),
            full_chunks: Some((memory / 128).clamp(*CHUNK_SIZES.start(), *CHUNK_SIZES.end())),
            ..Needs::KEYS
        });
        let options = pipeline.plan().options();
        let kinds = 1 + usize::from(counts_bytes);
        let loads = folds.iter().map(|fold| fold.partitions() as usize * kinds * size_of::<u64>()).sum::<usize>();
        let mut keys = HotKeys::new(options.isa, memory.saturating_sub(loads).max(memory / 4));
        let mut counter = Counter::new(placer, folds, kinds, options.rule.separator.clone());
        let is_default_key = options.selection.partition_key == Key::Leading && matches!(options.format, Format::Lines);
        if is_default_key && options.separator_is_open {
            counter.key_cuts = KeyCuts::WholeWords;
        }
        pipeline.thread_limit = (memory / 4).max(4 << 20) / (loads + HELD_PER_BYTE * options.chunk_size);

        let mut counters = pipeline.parallel(counter, |counter| {
            counter.chunk.move_to(&mut keys);
            Ok(())
        })?;
        let Counter { mut loads, mut unplaced, mut key_cuts, .. } = counters.swap_remove(0);
        for other in counters {
            loads.iter_mut().flatten().zip(other.loads.iter().flatten()).for_each(|(load, more)| load.merge(more));
            unplaced += other.unplaced;
            key_cuts = key_cuts.max(other.key_cuts);
        }
        Ok(Self { loads, keys, unplaced, key_cuts })
    }
}

struct Counter<'a> {
    placer: Placer,
    folds: &'a [Partitioner],
    separator: Delimiter,
    loads: Vec<Vec<Load>>,
    unplaced: u64,
    key_cuts: KeyCuts,
    chunk: ChunkKeys,
    /// Scratch space for the current batch.
    texts: SliceList,
    hashes: Vec<u32>,
    partitions: Vec<u32>,
}

impl<'a> Counter<'a> {
    fn new(placer: Placer, folds: &'a [Partitioner], kinds: usize, separator: Delimiter) -> Self {
        let loads = folds.iter().map(|fold| (0..kinds).map(|_| Load::new(fold.partitions())).collect()).collect();
        let (chunk, texts, hashes, partitions) = Default::default();
        Self {
            placer,
            folds,
            separator,
            loads,
            unplaced: 0,
            key_cuts: KeyCuts::Deliberate,
            chunk,
            texts,
            hashes,
            partitions,
        }
    }
}

impl Kernel for Counter<'_> {
    fn process(&mut self, batch: Batch) -> Result<()> {
        if self.key_cuts != KeyCuts::Deliberate {
            self.key_cuts = self.key_cuts.max(KeyCuts::of(batch));
        }
        let hashed = self.placer.hash(batch);
        let partitioner = &self.folds[0];
        let rows = hashed.placed_rows();
        self.hashes.clear();
        self.hashes.extend(rows.clone().map(|row| hashed.hashes[row]));
        self.unplaced += (hashed.hashes.len() - self.hashes.len()) as u64;

        for (fold, loads) in self.folds.iter().zip(&mut self.loads) {
            self.partitions.clone_from(&self.hashes);
            fold.fold_all(batch.isa, &mut self.partitions);
            loads[0].add_records(&self.partitions);
            if let Some(bytes) = loads.get_mut(1) {
                // Add one byte for the line end.
                bytes.add(&self.partitions, rows.clone().map(|row| batch.lines.get(row).len() as u64 + 1));
            }
        }

        self.texts.clear();
        match &hashed.keys {
            PartitionKeys::Bytes(keys) if !partitioner.hashes_a_part() => {
                self.chunk.add(batch, keys.range(0..self.hashes.len()), &self.hashes);
                return hashed.fault;
            }
            // Keys that differ only in bytes that are not hashed always share a partition, so count them as one key.
            PartitionKeys::Bytes(keys) => self.texts.extend_with(rows, |row, out| {
                out.extend_from_slice(&partitioner.hashed_bytes(keys.get(row).bytes()));
            }),
            typed => self.texts.extend_with(rows, |row, out| typed.write(row, &self.separator, out)),
        }
        self.chunk.add(batch, self.texts.slices(), &self.hashes);
        hashed.fault
    }

    fn fork(&self) -> Option<Self> {
        let fresh = Self::new(self.placer.clone(), self.folds, self.loads[0].len(), self.separator.clone());
        Some(Self { key_cuts: self.key_cuts, ..fresh })
    }
}

/// The keys of one chunk. Normally each key appears once, with its total. While `pause` is above zero, there is one key
/// for each record.
#[derive(Default)]
struct ChunkKeys {
    keys: SliceList,
    hashes: Vec<u32>,
    totals: Vec<u32>,
    /// For each record, the index of its key in `keys`.
    sequence: Vec<u32>,
    table: KeyTable,
    numbers: Vec<u32>,
    pause: u32,
}

impl ChunkKeys {
    fn add(&mut self, batch: Batch, keys: Slices, hashes: &[u32]) {
        let copy = |row: usize, out: &mut Vec<u8>| out.extend_from_slice(keys.get(row).bytes());
        if self.pause > 0 {
            self.keys.extend_with(0..keys.len(), copy);
            return self.hashes.extend_from_slice(hashes);
        }
        self.table.assign(batch.isa, keys, &mut self.numbers);
        self.totals.resize(self.table.len(), 0);
        let firsts = self.numbers.iter().enumerate().filter_map(|(row, &number)| {
            self.totals[number as usize] += 1;
            (number as usize == self.hashes.len()).then(|| self.hashes.push(hashes[row])).map(|()| row)
        });
        self.keys.extend_with(firsts, copy);
        self.sequence.extend_from_slice(&self.numbers);
    }

    fn move_to(&mut self, hot: &mut HotKeys) {
        let keys = self.keys.slices();
        let hashes = &self.hashes[..];
        if self.pause > 0 {
            hot.add(keys, hashes);
            self.pause -= 1;
        } else {
            hot.add_counted(Counted { keys, hashes, totals: &self.totals, sequence: &self.sequence });
            self.pause = if 4 * keys.len() > 3 * self.sequence.len() { PAUSE } else { 0 };
        }
        self.keys.clear();
        self.table.clear();
        [&mut self.hashes, &mut self.totals, &mut self.sequence].into_iter().for_each(Vec::clear);
    }
}

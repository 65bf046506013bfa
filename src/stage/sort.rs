//! `sort`, and the sorting of `split`: whole records through the shuffle.

use std::io::Write;

use super::Totals;
use super::output::Output;
use crate::error::cause::OrderFault;
use crate::error::{Error, Result};
use crate::format::{Format, KeyForm, SourceOptions};
use crate::partition::Placer;
use crate::pipeline::{Kernel, Pipeline};
use crate::record::key_spec::KeySpec;
use crate::record::{Batch, Key};
use crate::simd::slices::{Piece, SliceList};
use crate::sort::{Block, EntryLayout, Feed, RecordOrder, Resources, Shuffle, SortKeys};

#[derive(Clone, Debug)]
pub(crate) struct Sorting {
    /// None for the order of the keys' bytes.
    pub order: Option<SortKeys>,
    /// Whether only the first of the records that tie is kept.
    pub unique: bool,
    pub resources: Resources,
}

/// Records that tie keep the input's order.
pub(crate) fn sort(sorting: &Sorting, pipeline: &mut Pipeline, writer: &mut (dyn Write + Send)) -> Result<Totals> {
    let mut output = Output::new(writer, pipeline.monitor);
    let sorter = Sorter::new(sorting, None, pipeline)?;
    if let Some(header) = pipeline.source.header()? {
        output.write(&[header, b"\n"].concat())?;
    }
    sorter.run(pipeline, |_, records| output.write(records))
}

/// Sorts by partition, if there is a placer, and then by key.
pub(super) struct Sorter {
    shuffle: Shuffle,
    loader: Loader,
    specs: Vec<KeySpec>,
    unique: bool,
}

impl Sorter {
    /// It sets the pipeline up, so it must come before any reading.
    pub fn new(sorting: &Sorting, placer: Option<Placer>, pipeline: &mut Pipeline) -> Result<Self> {
        let resources = Resources { threads: pipeline.most_threads(), ..sorting.resources.clone() };
        let options = &mut pipeline.source.options;
        options.key_form = KeyForm::Ordered;
        // With nothing to place, columns can only have been chosen for the order.
        options.selection.only_places &= placer.is_some();
        let order = sorting.order.clone().map(|keys| RecordOrder::new(keys, options)).transpose()?;
        let highest = placer.as_ref().map_or(0, |placer| placer.partitioner.partitions() - 1);
        let rank_len = (u32::BITS - highest.leading_zeros()).div_ceil(8) as usize;
        let key_starts_record = order.is_none() && keys_start_records(options);

        let layout =
            EntryLayout { payload_start: key_starts_record.then_some(rank_len), keeps_only_first: sorting.unique };
        let shuffle = Shuffle::new(&resources, layout);
        // A run must be of neighbouring records for the sort to be stable, so each chunk makes its own.
        (options.chunk_size, options.fills_chunks) = (shuffle.chunk_size(), true);
        let parts =
            EntryParts { rank_len, key_starts_record, terminator: options.format.terminator().first().copied() };
        pipeline.thread_limit = shuffle.threads();
        let specs = sorting.order.as_ref().map_or_else(Vec::new, |order| order.specs.clone());
        let unseen = (0..specs.len()).collect();
        let loader = Loader { feed: shuffle.feed(), placer, order, parts, heads: SliceList::default(), unseen };
        Ok(Self { loader, specs, shuffle, unique: sorting.unique })
    }

    /// Hands over whole records in order, each time with their partition.
    pub fn run(
        self,
        pipeline: &mut Pipeline,
        mut write: impl FnMut(usize, &[u8]) -> Result<()> + Send,
    ) -> Result<Totals> {
        let (monitor, rank_len) = (pipeline.monitor, self.loader.parts.rank_len);
        let unseen: Vec<_> = pipeline.unordered(self.loader)?.into_iter().map(|loader| loader.unseen).collect();
        for (index, spec) in self.specs.iter().enumerate() {
            if pipeline.position.records > 0 && unseen.iter().all(|unseen| unseen.contains(&index)) {
                let problem = format!("no record has a field for the sort key {spec}, so it orders nothing");
                monitor.warn(Error::data(problem).because(OrderFault::FieldNeverFound));
            }
        }
        let (mut last_key, mut unique_records) = (None::<Vec<u8>>, 0);
        self.shuffle.merge(&mut || monitor.progress("merging"))?.run(
            Gathered::default,
            |gathered, block| {
                gathered.fill(block, rank_len);
                Ok(())
            },
            |gathered, block, _| {
                monitor.progress("merging");
                let mut start = 0;
                if self.unique {
                    // A key may go on from the block before.
                    let repeated =
                        block.groups().next().filter(|first| Some(first.key().bytes()) == last_key.as_deref());
                    start = repeated.iter().flat_map(|first| first.payloads()).map(|record| record.len()).sum();
                    unique_records += block.len() as u64 - u64::from(repeated.is_some());
                    last_key = block.groups().next_back().map(|last| last.key().bytes().to_vec());
                }
                gathered.ends.iter().try_for_each(|&(partition, end)| {
                    write(partition, &gathered.records[std::mem::replace(&mut start, end)..end])
                })
            },
        )?;
        let read = pipeline.position.records;
        Ok(Totals { read, written: if self.unique { unique_records } else { read }, skipped: 0 })
    }
}

fn keys_start_records(SourceOptions { format, selection, .. }: &SourceOptions) -> bool {
    matches!(format, Format::Lines) && (selection.only_places || matches!(selection.key, Key::Leading | Key::WholeLine))
}

/// An entry is the partition in `rank_len` bytes, the key unless the record starts with it, and the record.
#[derive(Clone, Copy)]
struct EntryParts {
    rank_len: usize,
    key_starts_record: bool,
    terminator: Option<u8>,
}

struct Loader {
    feed: Feed,
    placer: Option<Placer>,
    order: Option<RecordOrder>,
    parts: EntryParts,
    /// What comes before each record of the batch at hand.
    heads: SliceList,
    /// The sort keys whose field no record has had so far.
    unseen: Vec<usize>,
}

impl Kernel for Loader {
    fn start_chunk(&mut self, order: u64) {
        self.feed.position = order;
    }

    fn process(&mut self, batch: Batch) -> Result<()> {
        let EntryParts { rank_len, key_starts_record, terminator } = self.parts;
        let (batch, partitions, fault) = match self.placer.as_mut().map(|placer| placer.place(batch)) {
            Some(placed) => (batch.take(placed.partitions.len()), placed.partitions, placed.fault),
            None => (batch, &[][..], Ok(())),
        };
        let order = self.order.as_mut().map(|order| order.of(batch));
        order.iter().for_each(|order| order.drop_found(batch.len(), &mut self.unseen));
        let keys = batch.keys();
        if key_starts_record && rank_len == 0 {
            return self.feed.push_all([batch.lines], |row| keys.get(row).len(), terminator).and(fault);
        }
        self.heads.try_set(
            batch.len(),
            #[inline(always)]
            |row, head| {
                if rank_len > 0 {
                    head.extend_from_slice(&(partitions[row] << (32 - 8 * rank_len)).to_be_bytes());
                    head.truncate(head.len() - 4 + rank_len);
                }
                match &order {
                    Some(order) => order.encode(row, head).map_err(|error| error.at_record(row))?,
                    None if key_starts_record => {}
                    None => keys.get(row).append_to(head),
                }
                Ok(())
            },
        )?;
        let heads = self.heads.slices();
        let key_len = |row| heads.get(row).len() + if key_starts_record { keys.get(row).len() } else { 0 };
        self.feed.push_all([heads, batch.lines], key_len, terminator)?;
        fault
    }

    fn end_chunk(&mut self, _: &[u8]) -> Result<()> {
        self.feed.flush()
    }

    fn fork(&self) -> Option<Self> {
        Some(Self {
            feed: self.feed.fork(),
            placer: self.placer.clone(),
            order: self.order.clone(),
            parts: self.parts,
            heads: SliceList::default(),
            unseen: self.unseen.clone(),
        })
    }
}

/// A block's records, in order and side by side.
#[derive(Default)]
struct Gathered {
    records: Vec<u8>,
    /// Each partition, and where its records end.
    ends: Vec<(usize, usize)>,
}

impl Gathered {
    fn fill(&mut self, block: &Block, rank_len: usize) {
        let partition = |key: Piece| (u64::from(u32::from_be_bytes(*key.head())) >> (32 - 8 * rank_len)) as usize;
        self.ends.clear();
        block.gather(&mut self.records, partition, |partition, end| self.ends.push((partition, end)));
    }
}

//! Sorts whole records through the shuffle, for `sort` and `split --sort`.

use std::io::Write;

use super::Totals;
use super::output::StageOutput;
use crate::error::Result;
use crate::format::{Format, KeyForm, Needs, SourceOptions};
use crate::io::Phase;
use crate::partition::Placer;
use crate::pipeline::{Kernel, Pipeline, Source};
use crate::record::{Batch, Key};
use crate::simd::slices::{Piece, SliceList};
use crate::sort::{self, Block, EntryLayout, Feed, RecordOrder, Repeats, Resources, SeparatorCheck, Shuffle, SortKeys};

/// How to sort whole records.
#[derive(Clone, Debug)]
pub(crate) struct Sorting {
    /// The sort keys. None sorts by the bytes of the records' keys.
    pub order: Option<SortKeys>,
    /// Whether to sort the keys' bytes in descending order. It applies only if `order` is None.
    pub reverses_keys: bool,
    /// Whether a record that ties with an earlier one is kept or dropped.
    pub repeats: Repeats,
    /// Whether the input is only one task's part of the data. It is then no error if no record has a sort key's field.
    pub is_a_share: bool,
    pub resources: Resources,
}

impl Sorting {
    pub fn new(order: Option<SortKeys>, resources: Resources) -> Self {
        Self { order, reverses_keys: false, repeats: Repeats::Keep, is_a_share: false, resources }
    }
}

/// Writes the records in sorted order. The sort is stable.
pub(crate) fn sort(sorting: &Sorting, source: Source, writer: &mut (dyn Write + Send)) -> Result<Totals> {
    let mut output = StageOutput::new(writer, source.monitor);
    let (sorter, mut pipeline) = RecordSorter::new(sorting, None, source)?;
    output.header = pipeline.output_header()?.map(|header| [&header.line[..], b"\n"].concat());
    let totals = sorter.run(&mut pipeline, |_, records| output.write(records))?;
    output.finish().map(|()| totals)
}

/// Checks the order without sorting. Returns the first record that is out of order, as an error value that names its
/// line. None if all are in order.
pub(crate) fn first_disorder(sorting: &Sorting, source: Source) -> Result<Option<crate::Error>> {
    use crate::error::cause::OrderFault;
    use crate::error::show::quote;

    let (RecordSorter { mut loader, .. }, mut pipeline) = RecordSorter::new(sorting, None, source)?;
    // The previous record's encoded key and its line.
    let mut last = None::<[Vec<u8>; 2]>;
    let mut place = Vec::new();
    let checked = pipeline.serial(|batch, _, _| {
        let order = loader.order.as_mut().map(|order| order.of(batch));
        if let Some(check) = &mut loader.separator_check {
            check.observe(batch.lines);
        }
        batch.lines.iter().zip(batch.keys().iter()).enumerate().try_for_each(|(row, (line, key))| {
            place.clear();
            match &order {
                Some(order) => _ = order.encode(row, &mut place).map_err(|error| error.at_record(row))?,
                None if sorting.reverses_keys => sort::write_reversed(key.bytes(), &mut place),
                None => place.extend_from_slice(key.bytes()),
            }
            if let Some([last_place, last_line]) = &last {
                let ties = place == *last_place;
                if ties && sorting.repeats == Repeats::DropIdentical && line.bytes() != last_line {
                    return Err(sort::ties_differ(last_line, line.bytes()).at_record(row));
                } else if place < *last_place || ties && sorting.repeats != Repeats::Keep {
                    let message = format!("{} is out of order, after {}", quote(line.bytes()), quote(last_line));
                    return Err(crate::Error::data(message).because(OrderFault::Disorder).at_record(row));
                }
            }
            let [last_place, last_line] = last.get_or_insert_default();
            std::mem::swap(last_place, &mut place);
            line.bytes().clone_into(last_line);
            Ok(())
        })
    });
    match checked {
        Ok(()) => SeparatorCheck::conclude(loader.separator_check).map(|()| None),
        Err(error) if error.is_due_to(OrderFault::Disorder) => Ok(Some(error)),
        Err(error) => Err(error),
    }
}

/// Sorts records by key. With a placer, it sorts by partition first.
pub(crate) struct RecordSorter {
    shuffle: Shuffle,
    loader: Loader,
    repeats: Repeats,
}

impl RecordSorter {
    /// Returns the sorter, and the pipeline to pass to [`RecordSorter::run`]. The caller may read the header from the
    /// pipeline first.
    pub fn new<'a>(sorting: &Sorting, placer: Option<Placer>, source: Source<'a>) -> Result<(Self, Pipeline<'a>)> {
        let resources = Resources { threads: source.most_threads(), ..sorting.resources.clone() };
        let SourceOptions { format, selection, .. } = &source.options;
        let order = sorting.order.clone().map(|keys| RecordOrder::new(keys, &source.options)).transpose()?;
        let may_mean_blanks = sorting.repeats == Repeats::Drop
            && source.options.separator_is_open
            && selection.partition_key == Key::Leading;
        let separator_check =
            order.as_ref().filter(|_| !sorting.is_a_share).and_then(|order| order.separator_check(may_mean_blanks));
        // Without a partitioner, the user's choice of columns can only mean the order.
        let key = if placer.is_some() { &selection.order_key } else { &selection.partition_key };
        let key_leads = matches!((format, key), (Format::Lines, Key::Leading | Key::WholeLine));
        let highest = placer.as_ref().map_or(0, |placer| placer.partitioner.partitions() - 1);
        let rank_len = (u32::BITS - highest.leading_zeros()).div_ceil(8) as usize;
        let key_starts_record = order.is_none() && !sorting.reverses_keys && key_leads;

        let layout = EntryLayout { payload_start: key_starts_record.then_some(rank_len), repeats: sorting.repeats };
        let shuffle = Shuffle::for_input(&resources, layout, source.size());
        let terminator = format.terminator().first().copied();
        let mut pipeline = source.read(Needs {
            both_keys: placer.is_some(),
            key_form: KeyForm::Ordered,
            values: order.as_ref().map(RecordOrder::values).unwrap_or_default(),
            // The sort is stable only if each sorted run holds consecutive records, so each chunk becomes its own run.
            full_chunks: Some(shuffle.chunk_size()),
            ..Needs::RECORDS
        });
        let parts = EntryParts { rank_len, key_starts_record, reverses_keys: sorting.reverses_keys, terminator };
        pipeline.thread_limit = shuffle.threads();
        let loader =
            Loader { feed: shuffle.feed(), placer, order, parts, heads: SliceList::default(), separator_check };
        Ok((Self { loader, shuffle, repeats: sorting.repeats }, pipeline))
    }

    /// Sorts, and calls `write` with a partition number and some of its records, each with its line end. The calls come
    /// in sorted order.
    pub fn run(
        self,
        pipeline: &mut Pipeline,
        mut write: impl FnMut(usize, &[u8]) -> Result<()> + Send,
    ) -> Result<Totals> {
        let monitor = pipeline.monitor;
        let rank_len = self.loader.parts.rank_len;
        let loaders = pipeline.unordered(self.loader)?;
        SeparatorCheck::conclude(loaders.into_iter().filter_map(|loader| loader.separator_check))?;
        // The key and the record of the last group in the previous block.
        let mut last = None::<[Vec<u8>; 2]>;
        let mut unique_records = 0;
        self.shuffle.merge(&mut || monitor.progress(Phase::Merging))?.run(
            Gathered::default,
            |gathered, block| {
                gathered.fill(block, rank_len);
                Ok(())
            },
            |gathered, block, _| {
                monitor.merged(block.progress);
                let mut start = 0;
                if self.repeats != Repeats::Keep {
                    block.check_repeats()?;
                    let entry = |group: sort::EntryGroup| {
                        [Some(group.key()), group.payloads().next()]
                            .map(|piece| piece.map_or_else(Vec::new, |piece| piece.bytes().to_vec()))
                    };
                    // The previous block's last key may continue in this block. Its first record here is then a repeat.
                    if let (Some([key, kept]), Some([first_key, first])) = (&last, block.groups().next().map(entry))
                        && *key == first_key
                    {
                        if self.repeats == Repeats::DropIdentical && *kept != first {
                            return Err(sort::ties_differ(kept, &first));
                        }
                        (start, unique_records) = (first.len(), unique_records - 1);
                    }
                    unique_records += block.len() as u64;
                    last = block.groups().next_back().map(entry);
                }
                gathered.ends.iter().try_for_each(|&(partition, end)| {
                    write(partition, &gathered.records[std::mem::replace(&mut start, end)..end])
                })
            },
        )?;
        let read = pipeline.position.records;
        Ok(Totals { read, written: if self.repeats == Repeats::Keep { read } else { unique_records }, skipped: 0 })
    }
}

/// The layout of a record's entry in the shuffle: the partition in `rank_len` bytes, then the key, then the record. The
/// key is left out if the record starts with it.
#[derive(Clone, Copy)]
struct EntryParts {
    rank_len: usize,
    key_starts_record: bool,
    reverses_keys: bool,
    terminator: Option<u8>,
}

struct Loader {
    feed: Feed,
    placer: Option<Placer>,
    order: Option<RecordOrder>,
    parts: EntryParts,
    /// For each record of the current batch, the bytes of its entry that precede it: the partition and the key.
    heads: SliceList,
    separator_check: Option<SeparatorCheck>,
}

impl Kernel for Loader {
    fn start_chunk(&mut self, order: u64) {
        self.feed.position = order;
    }

    fn process(&mut self, batch: Batch) -> Result<()> {
        let EntryParts { rank_len, key_starts_record, reverses_keys, terminator } = self.parts;
        let (batch, partitions, fault) = match self.placer.as_mut().map(|placer| placer.place(batch)) {
            Some(placed) => (batch.take(placed.partitions.len()), placed.partitions, placed.fault),
            None => (batch, &[][..], Ok(())),
        };
        if let Some(check) = &mut self.separator_check {
            check.observe(batch.lines);
        }
        let order = self.order.as_mut().map(|order| order.of(batch));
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
                    Some(order) => _ = order.encode(row, head).map_err(|error| error.at_record(row))?,
                    None if key_starts_record => {}
                    None if reverses_keys => sort::write_reversed(keys.get(row).bytes(), head),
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
            separator_check: self.separator_check.clone(),
        })
    }
}

/// The sorted records of one block, copied end to end.
#[derive(Default)]
struct Gathered {
    records: Vec<u8>,
    /// Each partition in the block, and where its records end in `records`.
    ends: Vec<(usize, usize)>,
}

impl Gathered {
    fn fill(&mut self, block: &Block, rank_len: usize) {
        let partition = |key: Piece| (u64::from(u32::from_be_bytes(*key.head())) >> (32 - 8 * rank_len)) as usize;
        self.ends.clear();
        block.gather(&mut self.records, partition, |partition, end| self.ends.push((partition, end)));
    }
}

//! The exchange, which brings records from maps to reducers through the one shuffle.
//!
//! A shuffle gives one sorted stream. So that reducers can run side by side, the partitions are dealt out to a few
//! lanes, each of which is a shuffle. With three lanes, partition 7 has index 2 in lane 1. A shuffle's entry is:
//!
//! ```text
//! key       the partition's index in its lane, and then the sort key
//! payload   the record's key, unless it is the sort key, and its value; each is length-prefixed
//! ```

use super::prefixed::{Field, take_field, write_field};
use crate::error::Result;
use crate::record::Delimiter;
use crate::sort::{EntryLayout, Feed, Resources, Shuffle, SortKeys};

/// A lane with less memory would do little but spill.
const SMALLEST_LANE: usize = 2 << 20;
const SMALLEST_RUN: usize = 32 << 10;
/// About what a shuffle keeps beside each entry while it sorts.
const ENTRY_OVERHEAD: usize = 24;

/// The order of the records within a partition. By default it is that of the keys' bytes, and ties keep input order.
#[derive(Clone, Default)]
pub(crate) struct Ordering {
    /// The job's comparator.
    pub keys: Option<SortKeys>,
    /// Whether records that tie come last to first.
    pub reverses_ties: bool,
    /// Whether each map's records are only merged with the others, in the order in which it sent them.
    /// Hadoop treats a combiner's output so.
    pub only_merges: bool,
}

/// How an exchange lays out its entries.
#[derive(Clone)]
pub(super) struct EntryShape {
    ordering: Ordering,
    pub lanes: u32,
    /// The number of bytes that a partition's index takes.
    pub index_len: usize,
}

impl EntryShape {
    pub fn has_key_in_payload(&self) -> bool {
        self.ordering.keys.is_some() || self.ordering.only_merges
    }
}

pub(crate) struct Exchange {
    shape: EntryShape,
    lanes: Vec<Shuffle>,
    /// How many bytes a map may buffer for one lane.
    buffer_size: usize,
}

/// The records of some partitions, once all maps have sent theirs.
pub(crate) struct Lane {
    pub(super) shape: EntryShape,
    pub(super) number: u32,
    pub(super) shuffle: Shuffle,
}

impl Lane {
    /// The partitions that this lane carries, in a job that has `count` of them.
    pub fn partitions(&self, count: u32) -> impl Iterator<Item = u32> + use<> {
        (self.number..count).step_by(self.shape.lanes as usize)
    }
}

impl Exchange {
    /// `resources` has a thread for each map that sends at once. Up to `readers` reducers will read at once.
    pub fn new(resources: &Resources, partitions: u32, readers: usize, mut ordering: Ordering) -> Result<Self> {
        let lanes = readers.min(partitions as usize).min(resources.memory / SMALLEST_LANE).max(1);
        let last_index = (partitions - 1) / lanes as u32;
        let index_len = (u32::BITS - last_index.leading_zeros()).div_ceil(8) as usize;
        if ordering.reverses_ties && ordering.keys.is_none() {
            // This is byte order too, but in an encoding to which a tie-breaker can be appended.
            ordering.keys = SortKeys::from_options("-k1", Delimiter::tab())?;
        }
        let share = Resources { memory: resources.memory / lanes, ..resources.clone() };
        Ok(Self {
            shape: EntryShape { ordering, lanes: lanes as u32, index_len },
            lanes: (0..lanes).map(|_| Shuffle::new(&share, EntryLayout::default())).collect(),
            buffer_size: (share.memory / (8 * share.threads)).max(SMALLEST_RUN),
        })
    }

    /// Takes the records of one map. Records that tie will come in the order of their maps' positions.
    ///
    /// If `send` fails, none of its records stay, so the map can be tried again.
    pub fn fill<T>(&self, position: usize, send: impl FnOnce(&mut Outbox) -> Result<T>) -> Result<T> {
        let position = position as u64;
        let buffer = |lane: &Shuffle| {
            let mut feed = lane.feed();
            feed.position = position;
            LaneBuffer { feed, bytes: 0 }
        };
        let mut outbox = Outbox {
            exchange: self,
            buffers: self.lanes.iter().map(buffer).collect(),
            sequence_number: position << 40,
            highest: None,
            first_disorder: None,
            texts_as_numbers: 0,
        };
        let sent = send(&mut outbox).and_then(|result| {
            outbox.buffers.iter_mut().try_for_each(|buffer| buffer.feed.flush())?;
            Ok(result)
        });
        sent.inspect_err(|_| self.lanes.iter().for_each(|lane| lane.discard(position)))
    }

    pub fn lanes(self) -> Vec<Lane> {
        let lane = |(number, shuffle)| Lane { shape: self.shape.clone(), number, shuffle };
        (0..).zip(self.lanes).map(lane).collect()
    }
}

struct LaneBuffer {
    feed: Feed,
    bytes: usize,
}

/// One map's way into an [`Exchange`].
pub(crate) struct Outbox<'a> {
    exchange: &'a Exchange,
    buffers: Vec<LaneBuffer>,
    /// Rises from record to record, and from map to map.
    sequence_number: u64,
    /// Where records are only merged: the latest partition, and its highest sort key so far.
    highest: Option<(u32, Vec<u8>)>,
    /// Where records are only merged: the first key that came after a higher one.
    pub first_disorder: Option<Vec<u8>>,
    /// How many keys had text where the comparator expects a number.
    pub texts_as_numbers: u64,
}

impl Outbox<'_> {
    #[inline(always)]
    pub fn send(&mut self, partition: u32, key: impl Field, value: impl Field) -> Result<()> {
        self.push(partition, key, |entry| write_field(value, entry))
    }

    /// Sends several records of one key. `values` holds their values, each length-prefixed.
    #[inline]
    pub fn send_joined(&mut self, partition: u32, key: &[u8], mut values: &[u8]) -> Result<()> {
        if !self.exchange.shape.has_key_in_payload() {
            return self.push(partition, key, |entry| entry.extend_from_slice(values));
        }
        std::iter::from_fn(|| take_field(&mut values)).try_for_each(|value| self.send(partition, key, value))
    }

    /// Declares that the records up to the next call come from one map's inbox, and so need no sorting.
    pub fn start_sorted_run(&mut self) -> Result<()> {
        self.highest = None;
        self.buffers.iter_mut().try_for_each(|buffer| buffer.feed.start_sorted_run())
    }

    #[inline(always)]
    fn push(&mut self, partition: u32, key: impl Field, write_values: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        let Exchange { shape, buffer_size, .. } = self.exchange;
        let (index, lane) =
            if shape.lanes == 1 { (partition, 0) } else { (partition / shape.lanes, partition % shape.lanes) };
        let buffer = &mut self.buffers[lane as usize];
        buffer.feed.push_with(|entry| {
            let start = entry.len();
            let sort_key = start + shape.index_len;
            entry.extend_from_slice(&index.unbounded_shl(32 - 8 * shape.index_len as u32).to_be_bytes());
            entry.truncate(sort_key);
            match &shape.ordering.keys {
                Some(keys) => self.texts_as_numbers += u64::from(keys.encode(key.bytes(), entry)?),
                None => key.append_to(entry),
            }
            if shape.ordering.only_merges {
                // A merge takes a record that is out of order right after the one before it.
                // Giving it the highest sort key so far has the same effect.
                match &mut self.highest {
                    Some((latest, highest)) if *latest == partition && entry[sort_key..] < highest[..] => {
                        entry.splice(sort_key.., highest.iter().copied());
                        self.first_disorder.get_or_insert_with(|| key.bytes().to_vec());
                    }
                    Some((latest, highest)) if *latest == partition => entry[sort_key..].clone_into(highest),
                    highest => *highest = Some((partition, entry[sort_key..].to_vec())),
                }
            }
            if shape.ordering.reverses_ties {
                self.sequence_number += 1;
                entry.extend((!self.sequence_number).to_be_bytes());
            }
            let key_end = entry.len();
            if shape.has_key_in_payload() {
                write_field(key, entry);
            }
            write_values(entry);
            buffer.bytes += entry.len() - start + ENTRY_OVERHEAD;
            Ok(key_end)
        })?;
        if buffer.bytes >= *buffer_size {
            buffer.bytes = 0;
            buffer.feed.flush()?;
        }
        Ok(())
    }
}

//! Records on their way from maps to reducers, through the one shuffle.
//!
//! A shuffle gives one sorted stream. So that reducers can run side by side, partitions are dealt
//! out in turn to a few lanes, each a shuffle of its own. An entry is:
//!
//! ```text
//! key       the partition's turn in its lane, then the record's key or its place in the job's order
//! payload   the record's key, unless the above holds it, and its value, each behind its length
//! ```

use std::ops::Range;

use super::stream::Emit;
use crate::error::Result;
use crate::record::Delimiter;
use crate::simd::slices::Piece;
use crate::sort::{EntryLayout, Feed, Merge, Resources, Shuffle, SortKeys};

/// A lane with less memory would do little but spill.
const SMALLEST_LANE: usize = 2 << 20;
const SMALLEST_RUN: usize = 32 << 10;
/// About what a shuffle keeps beside each entry while it sorts.
const ENTRY_OVERHEAD: usize = 24;
/// Before a length that takes four bytes.
const LONG: u8 = u8::MAX;

#[derive(Clone, Default)]
pub(crate) struct Ordering {
    pub keys: Option<SortKeys>,
    /// Whether records that tie come last to first.
    pub reverses_ties: bool,
    /// Whether the records are taken to be sorted already, as Hadoop takes a combiner's.
    pub only_merges: bool,
}

#[derive(Clone)]
struct Shape {
    ordering: Ordering,
    lanes: u32,
    /// The bytes that a partition's turn takes.
    turn_len: usize,
}

impl Shape {
    fn has_key_in_payload(&self) -> bool {
        self.ordering.keys.is_some() || self.ordering.only_merges
    }
}

pub(crate) struct Exchange {
    shape: Shape,
    lanes: Vec<Shuffle>,
    /// What each sender may hold for one lane.
    quota: usize,
}

impl Exchange {
    /// `resources` has as many threads as there are senders.
    pub fn new(resources: &Resources, partitions: u32, readers: usize, mut ordering: Ordering) -> Result<Self> {
        let lanes = readers.min(partitions as usize).min(resources.memory / SMALLEST_LANE).max(1);
        let last_turn = (partitions - 1) / lanes as u32;
        let turn_len = (u32::BITS - last_turn.leading_zeros()).div_ceil(8) as usize;
        if ordering.reverses_ties && ordering.keys.is_none() {
            // The same order, in a form to which more can be appended.
            ordering.keys = SortKeys::from_options("-k1", Delimiter::tab())?;
        }
        let share = Resources { memory: resources.memory / lanes, ..resources.clone() };
        Ok(Self {
            shape: Shape { ordering, lanes: lanes as u32, turn_len },
            lanes: (0..lanes).map(|_| Shuffle::new(&share, EntryLayout::default())).collect(),
            quota: (share.memory / (8 * share.threads)).max(SMALLEST_RUN),
        })
    }

    /// Takes the records of the map at this position in the input.
    pub fn fill(&self, map: usize, send: impl FnOnce(&mut Outbox) -> Result<()>) -> Result<Oddities> {
        let feed = |lane: &Shuffle| {
            let mut feed = lane.feed();
            feed.position = map as u64;
            (feed, 0)
        };
        let feeds = self.lanes.iter().map(feed).collect();
        let mut outbox =
            Outbox { exchange: self, feeds, sent: (map as u64) << 40, highest: None, oddities: Oddities::default() };
        send(&mut outbox)?;
        outbox.feeds.iter_mut().try_for_each(|(feed, _)| feed.flush())?;
        Ok(outbox.oddities)
    }

    pub fn lanes(self) -> Vec<Lane> {
        let shape = self.shape;
        (0..).zip(self.lanes).map(|(index, shuffle)| Lane { shape: shape.clone(), index, shuffle }).collect()
    }
}

pub(crate) struct Outbox<'a> {
    exchange: &'a Exchange,
    /// One for each lane, with the bytes that it holds.
    feeds: Vec<(Feed, usize)>,
    /// Rises from record to record, and from map to map.
    sent: u64,
    /// The partition at hand, and its highest place so far.
    highest: Option<(u32, Vec<u8>)>,
    oddities: Oddities,
}

/// What a map has sent that Hadoop would not put into a true order.
#[derive(Default)]
pub(crate) struct Oddities {
    /// Where records are only merged, the first key that came after a higher one.
    pub first_disorder: Option<Vec<u8>>,
    /// How many keys have text where the comparator expects a number.
    pub texts_as_numbers: u64,
}

/// A key or a value. One that has padding after it is copied faster.
pub(crate) trait Half: Copy {
    fn bytes(&self) -> &[u8];

    #[inline(always)]
    fn append_to(self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.bytes());
    }
}

impl<T: AsRef<[u8]> + ?Sized> Half for &T {
    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        self.as_ref()
    }
}

impl Half for Piece<'_> {
    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        Piece::bytes(*self)
    }

    #[inline(always)]
    fn append_to(self, out: &mut Vec<u8>) {
        Piece::append_to(self, out);
    }
}

impl Outbox<'_> {
    #[inline(always)]
    pub fn send(&mut self, partition: u32, key: impl Half, value: impl Half) -> Result<()> {
        self.push(partition, key, |entry| write_piece(value, entry))
    }

    /// Sends what [`Inbox::read_joined`] has given.
    pub fn send_joined(&mut self, partition: u32, key: &[u8], mut values: &[u8]) -> Result<()> {
        if !self.exchange.shape.has_key_in_payload() {
            return self.push(partition, key, |entry| entry.extend_from_slice(values));
        }
        std::iter::from_fn(|| take_piece(&mut values)).try_for_each(|value| self.send(partition, key, value))
    }

    /// Where records are only merged, those that follow are a sorted run of their own.
    pub fn start_another_map(&mut self) {
        self.highest = None;
    }

    #[inline(always)]
    fn push(&mut self, partition: u32, key: impl Half, write_values: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        let Exchange { shape, quota, .. } = self.exchange;
        let (turn, lane) =
            if shape.lanes == 1 { (partition, 0) } else { (partition / shape.lanes, partition % shape.lanes) };
        let (feed, held) = &mut self.feeds[lane as usize];
        feed.push_with(|entry| {
            let start = entry.len();
            let place = start + shape.turn_len;
            entry.extend_from_slice(&turn.unbounded_shl(32 - 8 * shape.turn_len as u32).to_be_bytes());
            entry.truncate(place);
            match &shape.ordering.keys {
                Some(keys) => self.oddities.texts_as_numbers += u64::from(keys.encode(key.bytes(), entry)?),
                None => key.append_to(entry),
            }
            if shape.ordering.only_merges {
                // A merge takes a record that is out of order as soon as it has taken the one before.
                match &mut self.highest {
                    Some((own, highest)) if *own == partition && entry[place..] < highest[..] => {
                        entry.splice(place.., highest.iter().copied());
                        self.oddities.first_disorder.get_or_insert_with(|| key.bytes().to_vec());
                    }
                    Some((own, highest)) if *own == partition => entry[place..].clone_into(highest),
                    highest => *highest = Some((partition, entry[place..].to_vec())),
                }
            }
            if shape.ordering.reverses_ties {
                self.sent += 1;
                entry.extend((!self.sent).to_be_bytes());
            }
            let key_end = entry.len();
            if shape.has_key_in_payload() {
                write_piece(key, entry);
            }
            write_values(entry);
            *held += entry.len() - start + ENTRY_OVERHEAD;
            Ok(key_end)
        })?;
        if *held >= *quota {
            *held = 0;
            feed.flush()?;
        }
        Ok(())
    }
}

pub(crate) struct Lane {
    shape: Shape,
    index: u32,
    shuffle: Shuffle,
}

impl Lane {
    /// Those that this lane carries, of so many.
    pub fn partitions(&self, count: u32) -> impl Iterator<Item = u32> + use<> {
        (self.index..count).step_by(self.shape.lanes as usize)
    }

    /// `progress` is called during long work.
    pub fn open(self, progress: &mut (dyn FnMut() + Send)) -> Result<Inbox> {
        let merge = self.shuffle.merge(progress)?;
        Ok(Inbox { shape: self.shape, lane: self.index, merge, bytes: Vec::new(), groups: Vec::new(), next: 0 })
    }
}

/// A lane's records in order. It keeps a copy of one block, since a partition may end within one.
pub(crate) struct Inbox {
    shape: Shape,
    lane: u32,
    merge: Merge,
    bytes: Vec<u8>,
    /// For each key: its partition, where it lies in `bytes`, and where the payloads after it end.
    groups: Vec<(u32, Range<usize>, usize)>,
    next: usize,
}

impl Inbox {
    /// Before anything is read, gives a way to read the records once more, from any partition on.
    pub fn rewinder(&self) -> impl FnOnce(u32) -> Result<Self> + Send + use<> {
        let shape = self.shape.clone();
        let lane = self.lane;
        let rewind = self.merge.rewinder();
        move |partition| {
            let mut inbox = Self { shape, lane, merge: rewind()?, bytes: Vec::new(), groups: Vec::new(), next: 0 };
            while inbox.next_partition()?.is_some_and(|next| next < partition) {
                inbox.next += 1;
            }
            Ok(inbox)
        }
    }

    /// The next that has records.
    pub fn next_partition(&mut self) -> Result<Option<u32>> {
        if self.next == self.groups.len() {
            self.next = 0;
            self.groups.clear();
            self.bytes.clear();
            let turn_len = self.shape.turn_len;
            for group in self.merge.next_block()?.into_iter().flat_map(|block| block.groups()) {
                let (turn, place) = group.key().bytes().split_at(turn_len);
                let turn = turn.iter().fold(0, |turn, &byte| turn << 8 | u32::from(byte));
                let key = self.bytes.len()..self.bytes.len() + place.len();
                group.key().skip(turn_len).append_to(&mut self.bytes);
                group.payloads().for_each(|payloads| payloads.append_to(&mut self.bytes));
                self.groups.push((turn * self.shape.lanes + self.lane, key, self.bytes.len()));
            }
        }
        Ok(self.groups.get(self.next).map(|(partition, ..)| *partition))
    }

    /// Hands over all of a partition's records. The partitions before it must have been read.
    pub fn read(&mut self, partition: u32, emit: &mut Emit) -> Result<()> {
        self.read_joined(partition, |key, mut values| {
            std::iter::from_fn(|| take_piece(&mut values)).try_for_each(|value| emit(key, value))
        })
    }

    /// Hands over the values of one key, if that is the next. The exchange must have no order of its own.
    pub fn read_key(&mut self, partition: u32, key: &[u8], mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        while self.next_partition()? == Some(partition) && self.bytes[self.groups[self.next].1.clone()] == *key {
            let (_, key, end) = &self.groups[self.next];
            let mut values = &self.bytes[key.end..*end];
            self.next += 1;
            std::iter::from_fn(|| take_piece(&mut values)).try_for_each(&mut take)?;
        }
        Ok(())
    }

    /// As [`Inbox::read`], but with several values of a key at once, each behind its length.
    #[inline]
    pub fn read_joined(&mut self, partition: u32, mut take: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        while self.next_partition()? == Some(partition) {
            let (_, key, end) = self.groups[self.next].clone();
            let mut payloads = &self.bytes[key.end..end];
            self.next += 1;
            if !self.shape.has_key_in_payload() {
                take(&self.bytes[key], payloads)?;
                continue;
            }
            while let Some(key) = take_piece(&mut payloads) {
                let value = payloads;
                take_piece(&mut payloads);
                take(key, &value[..value.len() - payloads.len()])?;
            }
        }
        Ok(())
    }
}

#[inline(always)]
pub(super) fn write_len(len: usize, out: &mut Vec<u8>) {
    if len < LONG.into() {
        out.push(len as u8);
    } else {
        out.push(LONG);
        out.extend((len as u32).to_le_bytes());
    }
}

#[inline(always)]
fn write_piece(piece: impl Half, out: &mut Vec<u8>) {
    write_len(piece.bytes().len(), out);
    piece.append_to(out);
}

#[inline(always)]
pub(super) fn take_len(bytes: &mut &[u8]) -> Option<usize> {
    match *bytes.split_off_first()? {
        LONG => bytes.split_off(..4)?.first_chunk().map(|&len| u32::from_le_bytes(len) as usize),
        short => Some(short.into()),
    }
}

/// None if the bytes are used up, or end within a piece.
#[inline(always)]
pub(super) fn take_piece<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = take_len(bytes)?;
    bytes.split_off(..len)
}

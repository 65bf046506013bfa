//! Reads the records of an exchange's lane in order, one partition after another.

use std::io::Write;

use super::exchange::{EntryShape, Lane};
use super::load::LoadTally;
use super::prefixed::take_padded_field;
use super::stream::{BufferedStream, Emit, InputWriter, RecordSource};
use crate::error::Result;
use crate::simd::slices::Piece;
use crate::sort::{EntryGroup, Merge};

/// Every method that takes a partition requires that the lane's earlier partitions have been read.
pub(crate) struct Inbox {
    shape: EntryShape,
    lane: u32,
    merge: Merge,
    /// The first unread entry of the merge's current block.
    next_entry: usize,
    /// The last key of the block before. Its records may go on in the current one.
    previous_key: Option<Vec<u8>>,
}

/// Some entries with one sort key.
#[derive(Clone, Copy)]
struct SortedEntries<'a> {
    sort_key: Piece<'a>,
    entries: EntryGroup<'a>,
    has_key_in_payload: bool,
    /// False if the entries that were handed over last had the same sort key.
    is_new_key: bool,
}

impl Inbox {
    /// `progress` is called during long work.
    pub fn open(lane: Lane, progress: &mut (dyn FnMut() + Send)) -> Result<Self> {
        let merge = lane.shuffle.merge(progress)?;
        Ok(Self { shape: lane.shape, lane: lane.number, merge, next_entry: 0, previous_key: None })
    }

    /// Gives a function that opens the same records again, at a partition. Call this before anything is read.
    pub fn rewinder(&self) -> Box<dyn Fn(u32) -> Result<Self> + Send> {
        let shape = self.shape.clone();
        let lane = self.lane;
        let rewind = self.merge.rewinder();
        Box::new(move |partition| {
            let mut inbox = Self { shape: shape.clone(), lane, merge: rewind()?, next_entry: 0, previous_key: None };
            while let Some(earlier) = inbox.next_partition()?.filter(|&next| next < partition) {
                inbox.read_while(earlier, |_| true, |_| Ok(()))?;
            }
            Ok(inbox)
        })
    }

    /// The next partition that has unread records.
    pub fn next_partition(&mut self) -> Result<Option<u32>> {
        if self.next_entry == self.merge.block().len() {
            self.previous_key = self.merge.block().groups().next_back().map(|last| last.key().bytes().to_vec());
            self.next_entry = 0;
            self.merge.next_block()?;
        }
        let next = self.merge.block().groups_from(self.next_entry).next();
        Ok(next.map(|entries| index_of(entries.key(), self.shape.index_len) * self.shape.lanes + self.lane))
    }

    /// The records of a partition. Reading them adds to `tally`.
    pub fn records<'a>(&'a mut self, partition: u32, tally: LoadTally<'a>) -> PartitionRecords<'a> {
        PartitionRecords { inbox: self, partition, tally }
    }

    /// Hands over the values of `key`, if that is the partition's next key. The exchange must sort by the keys' bytes.
    pub fn read_key(&mut self, partition: u32, key: &[u8], mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let is_wanted = |sort_key: &[u8]| sort_key == key;
        self.read_while(partition, is_wanted, |entries| entries.for_each(|_, value| take(value.bytes())))
    }

    /// Hands over a partition's keys, each with one or more of its values, length-prefixed.
    #[inline]
    pub fn read_joined(&mut self, partition: u32, mut take: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        let take_joined = |entries: SortedEntries| {
            for mut payload in entries.entries.payloads() {
                if !entries.has_key_in_payload {
                    take(entries.sort_key.bytes(), payload.bytes())?;
                    continue;
                }
                while let Some(key) = take_padded_field(&mut payload) {
                    let value_start = payload.start;
                    take_padded_field(&mut payload);
                    take(key.bytes(), &payload.data[value_start..payload.start])?;
                }
            }
            Ok(())
        };
        self.read_while(partition, |_| true, take_joined)
    }

    /// Hands over a partition's entries, up to the first whose sort key is not wanted.
    #[inline(always)]
    fn read_while(
        &mut self,
        partition: u32,
        is_wanted: impl Fn(&[u8]) -> bool,
        mut take: impl FnMut(SortedEntries) -> Result<()>,
    ) -> Result<()> {
        let index = partition / self.shape.lanes;
        let index_len = self.shape.index_len;
        let has_key_in_payload = self.shape.has_key_in_payload();
        while self.next_partition()? == Some(partition) {
            for entries in self.merge.block().groups_from(self.next_entry) {
                let sort_key = entries.key().skip(index_len);
                if index_of(entries.key(), index_len) != index || !is_wanted(sort_key.bytes()) {
                    return Ok(());
                }
                let is_new_key = self.next_entry > 0 || self.previous_key.as_deref() != Some(entries.key().bytes());
                self.next_entry += entries.len();
                take(SortedEntries { sort_key, entries, has_key_in_payload, is_new_key })?;
            }
        }
        Ok(())
    }
}

/// The partition's index in its lane, with which an entry's key starts.
#[inline(always)]
fn index_of(key: Piece, index_len: usize) -> u32 {
    u32::from_be_bytes(*key.head()).unbounded_shr(32 - 8 * index_len as u32)
}

impl<'a> SortedEntries<'a> {
    #[inline(always)]
    fn for_each(self, mut take: impl FnMut(Piece<'a>, Piece<'a>) -> Result<()>) -> Result<()> {
        for mut payload in self.entries.payloads() {
            loop {
                let key = if self.has_key_in_payload { take_padded_field(&mut payload) } else { Some(self.sort_key) };
                let (Some(key), Some(value)) = (key, take_padded_field(&mut payload)) else { break };
                take(key, value)?;
            }
        }
        Ok(())
    }
}

pub(crate) struct PartitionRecords<'a> {
    inbox: &'a mut Inbox,
    partition: u32,
    pub tally: LoadTally<'a>,
}

impl PartitionRecords<'_> {
    /// Returns the number of records.
    #[inline(always)]
    fn for_each(&mut self, mut take: impl FnMut(Piece, Piece) -> Result<()>) -> Result<u64> {
        let take_and_count = |entries: SortedEntries| {
            let mut records = 0;
            let mut last_key = entries.sort_key;
            entries.for_each(
                #[inline(always)]
                |key, value| {
                    records += 1;
                    last_key = key;
                    take(key, value)
                },
            )?;
            self.tally.add(last_key.bytes(), records, entries.is_new_key);
            Ok(())
        };
        self.inbox.read_while(self.partition, |_| true, take_and_count)?;
        Ok(self.tally.records())
    }
}

impl RecordSource for PartitionRecords<'_> {
    fn emit_all(&mut self, emit: &mut Emit) -> Result<u64> {
        self.for_each(|key, value| emit(key.bytes(), value.bytes()))
    }

    fn write_all(&mut self, writer: &InputWriter, stdin: &mut (dyn Write + Send)) -> Result<u64> {
        let Some(separator) = writer.text_separator() else { return writer.write(self, stdin) };
        let mut stdin = BufferedStream::new(stdin);
        let records = self.for_each(
            #[inline(always)]
            |key, value| {
                key.append_to(&mut stdin.buffer);
                stdin.buffer.push(separator);
                value.append_to(&mut stdin.buffer);
                stdin.buffer.push(b'\n');
                stdin.flush_if_full()
            },
        )?;
        stdin.flush().map(|()| records)
    }
}

//! Brings the equal records of two collections together, through the one shuffle. An entry is:
//!
//! ```text
//! key       the record's key, ended by two zeros; its part; with a tolerance, its shape and numbers; its text
//! payload   its side, in one byte
//! ```

use bstr::ByteSlice;

use super::tolerance::{Parts, Tolerance, Unpaired};
use crate::error::Result;
use crate::io::{Monitor, Phase};
use crate::sort::{EntryLayout, Feed, Resources, Shuffle};

const ESCAPED_ZERO: [u8; 2] = [0, 1];
const KEY_END: [u8; 2] = [0, 0];

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Side {
    Old,
    New,
}

/// Where records come from. Those of different parts are never equal.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub side: Side,
    pub part: u32,
}

/// How two collections differ. Where a key has lost some records and gained others, as many as can be are changed.
#[derive(Debug, Default)]
pub(crate) struct Difference {
    /// Pairs of records that only the tolerance makes equal.
    pub close: u64,
    pub changed: Findings,
    pub missing: Findings,
    pub extra: Findings,
    /// The names of the columns that the old side has and no input of the new side has.
    pub missing_columns: Vec<Vec<u8>>,
}

#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub count: u64,
    /// Of the first keys, one for each.
    pub examples: Vec<Example>,
}

#[derive(Debug)]
pub(crate) struct Example {
    pub key: Vec<u8>,
    pub old: Option<PlacedText>,
    pub new: Option<PlacedText>,
}

/// A record's part and its text.
pub(crate) type PlacedText = (u32, Vec<u8>);

impl Difference {
    pub fn is_none(&self) -> bool {
        self.changed.count + self.missing.count + self.extra.count == 0 && self.missing_columns.is_empty()
    }
}

pub(crate) struct Comparison {
    pub(super) shuffle: Shuffle,
    tolerance: Option<Tolerance>,
    /// For the records that wait for a close one.
    waiting_room: usize,
}

impl Comparison {
    /// `resources` has as many threads as there will be [`Intake`]s at once.
    pub fn new(resources: &Resources, tolerance: Option<Tolerance>) -> Self {
        let waiting_room = if tolerance.is_some() { resources.memory / 4 } else { 0 };
        let resources = Resources { memory: resources.memory - waiting_room, ..resources.clone() };
        Self { shuffle: Shuffle::new(&resources, EntryLayout::default()), tolerance, waiting_room }
    }

    pub fn intake(&self) -> Intake {
        Intake { feed: self.shuffle.feed(), tolerance: self.tolerance.clone(), parts: Parts::default() }
    }

    /// Keeps `shown` examples of each kind. Every intake must have been flushed.
    pub fn finish(self, shown: usize, monitor: &dyn Monitor) -> Result<Difference> {
        let unpaired = self.tolerance.map(|tolerance| Unpaired::new(tolerance.fraction, self.waiting_room));
        let mut tally = Tally { unpaired, shown, ..Tally::default() };
        // The entries of one record may go on in the next block.
        let mut entry = Vec::new();
        let mut surplus = 0;
        self.shuffle.merge(&mut || monitor.progress(Phase::Merging))?.run(
            || (),
            |(), _| Ok(()),
            |(), block, _| {
                monitor.merged(block.progress);
                for group in block.groups() {
                    if surplus != 0 && entry != group.key().bytes() {
                        tally.add(&entry, std::mem::take(&mut surplus))?;
                    }
                    let sides = group.payloads().flat_map(|sides| sides.bytes());
                    surplus += sides.map(|&side| if side == Side::Old as u8 { 1 } else { -1 }).sum::<i64>();
                    if surplus != 0 {
                        group.key().bytes().clone_into(&mut entry);
                    }
                }
                Ok(())
            },
        )?;
        if surplus != 0 {
            tally.add(&entry, surplus)?;
        }
        tally.end_key();
        Ok(tally.difference)
    }
}

/// One thread's way into a [`Comparison`].
pub(crate) struct Intake {
    feed: Feed,
    tolerance: Option<Tolerance>,
    parts: Parts,
}

impl Intake {
    /// `text` is the whole record. Keys are compared by their bytes, whatever the tolerance.
    pub fn push(&mut self, Origin { side, part }: Origin, key: &[u8], text: &[u8]) -> Result<()> {
        self.feed.push_with(|entry| {
            if key.contains(&0) {
                entry.extend(key.replace([0], ESCAPED_ZERO))
            } else {
                entry.extend_from_slice(key)
            }
            entry.extend(KEY_END);
            entry.extend(part.to_be_bytes());
            self.tolerance.iter().for_each(|tolerance| tolerance.write_shape(key, text, &mut self.parts, entry));
            entry.extend_from_slice(text);
            entry.push(side as u8);
            Ok(entry.len() - 1)
        })
    }

    pub fn flush(&mut self) -> Result<()> {
        self.feed.flush()
    }

    pub(super) fn fork(&self) -> Self {
        Self { feed: self.feed.fork(), tolerance: self.tolerance.clone(), parts: Parts::default() }
    }
}

/// Counts, key by key, the records that one side has more often than the other.
#[derive(Default)]
struct Tally {
    difference: Difference,
    shown: usize,
    unpaired: Option<Unpaired>,
    /// As its entries hold it.
    key: Vec<u8>,
    /// Of that key, for each side.
    left_over: [LeftOver; 2],
}

#[derive(Default)]
struct LeftOver {
    count: u64,
    first: PlacedText,
    last: PlacedText,
}

impl LeftOver {
    fn add(&mut self, part: u32, text: &[u8], count: u64) {
        for own in [&mut self.last].into_iter().chain((self.count == 0).then_some(&mut self.first)) {
            own.0 = part;
            text.clone_into(&mut own.1);
        }
        self.count += count;
    }
}

impl Tally {
    /// A `surplus` above zero is the old side's.
    fn add(&mut self, entry: &[u8], surplus: i64) -> Result<()> {
        let key_len = entry.array_windows().position(|&pair| pair == KEY_END).expect("every key is ended");
        let key = &entry[..key_len];
        let rest = &entry[key_len + KEY_END.len()..];
        let (part, rest) = rest.split_first_chunk().expect("a part follows the key");
        if key != self.key {
            self.end_key();
            key.clone_into(&mut self.key);
        }
        let side = usize::from(surplus < 0);
        let part = u32::from_be_bytes(*part);
        let count = surplus.unsigned_abs();
        let mut leave = |side: usize, part, text: &[u8], count| self.left_over[side].add(part, text, count);
        match &mut self.unpaired {
            Some(unpaired) => self.difference.close += unpaired.pair(side, part, rest, count, &mut leave)?,
            None => leave(side, part, rest, count),
        }
        Ok(())
    }

    fn end_key(&mut self) {
        if let Some(unpaired) = &mut self.unpaired {
            unpaired.give_up(&mut |side, part, text, count| self.left_over[side].add(part, text, count));
        }
        let Difference { changed, missing, extra, .. } = &mut self.difference;
        let [old, new] = &mut self.left_over;
        let both = old.count.min(new.count);
        for (findings, count, old, new) in [
            (changed, both, Some(&old.first), Some(&new.first)),
            (missing, old.count - both, Some(&old.last), None),
            (extra, new.count - both, None, Some(&new.last)),
        ] {
            findings.count += count;
            if count > 0 && findings.examples.len() < self.shown {
                let key = self.key.replace(ESCAPED_ZERO, [0]);
                findings.examples.push(Example { key, old: old.cloned(), new: new.cloned() });
            }
        }
        old.count = 0;
        new.count = 0;
    }
}

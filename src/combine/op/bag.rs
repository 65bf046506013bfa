//! A key's values, for the operations that need them in order.
//!
//! Values are only appended, and sorted when they are needed or have grown many times over. Those
//! of a giant key go through a shuffle of their own.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use crate::combine::operation::{Growth, Invalid, Operation, Out, allocation};
use crate::error::Result;
use crate::number::varint;
use crate::simd::slices::Piece;
use crate::simd::{Isa, prefetch};
use crate::sort::budget::release_if_large;
use crate::sort::order::{self, KeySorter, NumberedKeys};
use crate::sort::{EntryLayout, Feed, Resources, Shuffle};

/// What sorting, or finding repeats, takes for each member.
const PER_MEMBER: usize = order::BYTES_PER_KEY;
/// The room that a bag starts with, which spares most bags several moves. Its first member pays for that.
const FIRST_ROOM: usize = 40;
/// A smaller bag is never tidied.
const SMALLEST_UNTIDY: usize = 4 << 10;

/// Byte strings, each with a count.
#[derive(Default)]
pub(super) struct Bag {
    /// For each member: its length above a bit that says whether a count follows, and its bytes.
    members: Vec<u8>,
    len: usize,
    tidy_above: usize,
    spilled: Option<Box<Spilled>>,
}

impl Drop for Bag {
    fn drop(&mut self) {
        release_if_large(&mut self.members);
    }
}

struct Spilled {
    shuffle: Shuffle,
    feed: Feed,
    total: u128,
}

/// An operation whose state is a [`Bag`].
pub(super) trait Collector: Send + 'static {
    type Value: Copy + Default + Send;

    /// Whether each member is needed once, whatever its count and its place. Repeats are then dropped without a sort.
    const IS_SET: bool = false;

    fn parse(&self, cell: Piece) -> Result<Self::Value, Invalid>;

    fn add(&self, bag: &mut Bag, value: Self::Value, cell: Piece);

    /// How many of a member that came `count` times are needed, after so many lower ones.
    fn needed(&self, count: u128, lower: u128) -> u128;

    fn finish(&self, bag: &mut Bag, out: &mut Out) -> Result<()>;
}

impl Bag {
    #[inline(always)]
    pub fn push(&mut self, member: &[u8], count: u128) {
        self.members.reserve(member.len() + 1);
        varint::write((member.len() as u128) << 1 | u128::from(count != 1), &mut self.members);
        self.members.extend_from_slice(member);
        if count != 1 {
            varint::write(count, &mut self.members);
        }
        self.len += 1;
    }

    /// Adds a member once. A copy of a fixed size spares a call.
    #[inline(always)]
    pub fn push_piece(&mut self, member: Piece) {
        if member.len() >= size_of::<u128>() {
            return self.push(member.bytes(), 1);
        }
        if self.members.capacity() == 0 {
            self.members = Vec::with_capacity(FIRST_ROOM);
        }
        let end = self.members.len() + 1 + member.len();
        let framed = u128::from_le_bytes(*member.head()) << 8 | (member.len() as u128) << 1;
        self.members.extend_from_slice(&framed.to_le_bytes());
        self.members.truncate(end);
        self.len += 1;
    }

    /// Adds the member that `write` appends.
    #[inline(always)]
    pub fn push_with(&mut self, count: u128, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.members.len();
        self.members.push(0);
        write(&mut self.members);
        match self.members.len() - start - 1 {
            short @ ..0x40 if count == 1 => (self.members[start], self.len) = ((short << 1) as u8, self.len + 1),
            _ => {
                let member = self.members.split_off(start);
                self.push(&member[1..], count);
            }
        }
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = (usize, &[u8], u128)> {
        let mut rest = &self.members[..];
        (0..self.len).map(
            #[inline(always)]
            move |_| {
                let at = self.members.len() - rest.len();
                let (member, count) = read(&mut rest);
                (at, member, count)
            },
        )
    }

    /// The counts, added up.
    pub fn total(&self) -> u128 {
        self.iter().map(|(.., count)| count).sum::<u128>() + self.spilled.as_ref().map_or(0, |spilled| spilled.total)
    }

    /// Hands over each different member in memory, from the lowest on, with its count.
    fn each_in_memory(&self, mut each: impl FnMut(&[u8], u128) -> Result<()>) -> Result<()> {
        if self.len <= 1 {
            return self.iter().try_for_each(|(_, member, count)| each(member, count));
        }
        let members = Members(&self.members);
        let mut order = KeySorter::new(Isa::Portable);
        order.reserve(self.len);
        self.iter().for_each(|(at, ..)| order.push(at));
        order.sort(&members, 0);
        order.groups().try_for_each(|places| {
            let count = places.iter().map(|place| members.get(place.number()).1).sum();
            each(members.key(places[0].number()), count)
        })
    }

    /// Hands over each different member in memory, as they first came.
    #[inline(always)]
    fn each_once(&self, mut each: impl FnMut(&[u8])) {
        // A slot is zero, a short member's word, or a long one's position above the last byte of its word.
        const USED: u64 = 0x80;
        const FEW: usize = 32;
        let mut few = [0; 2 * FEW];
        let mut many = Vec::new();
        if self.len > FEW {
            many = vec![0; self.len * PER_MEMBER / size_of::<u64>()];
        }
        let slots = if self.len > FEW { &mut many[..] } else { &mut few[..] };
        let members = Members(&self.members);
        let hasher = RandomState::default();
        for (number, member, _) in self.iter() {
            let word = members.word(number, 0) | USED;
            let is_long = order::goes_on(word);
            let hash = if is_long { hasher.hash_one(member) } else { hasher.hash_one(word) };
            // Some bits of the hash spare a long member most comparisons.
            let wanted = if is_long { (number as u64) << 24 | hash & 0xff_ff00 | word & 0xff } else { word };
            let is_same = |slot: u64| match is_long {
                true => (slot ^ wanted) & 0xff_ffff == 0 && members.key((slot >> 24) as usize) == member,
                false => slot == wanted,
            };
            let mut at = ((u128::from(hash) * slots.len() as u128) >> 64) as usize;
            while slots[at] != 0 && !is_same(slots[at]) {
                at = if at + 1 < slots.len() { at + 1 } else { 0 };
            }
            if slots[at] == 0 {
                slots[at] = wanted;
                each(member);
            }
        }
        release_if_large(&mut many);
    }

    /// The number of different members. It may be called once.
    pub fn count_different(&mut self, out: &mut Out) -> Result<u64> {
        let mut count = 0;
        match self.spilled {
            None => self.each_once(|_| count += 1),
            Some(_) => self.each(out, |_, _, _| count += 1)?,
        }
        Ok(count)
    }

    /// Hands over each different member, from the lowest on, with its count. It may be called once.
    pub fn each(&mut self, out: &mut Out, mut each: impl FnMut(&mut Vec<u8>, &[u8], u128)) -> Result<()> {
        let Some(mut spilled) = self.spilled.take() else {
            return self.each_in_memory(|member, count| {
                each(out.text, member, count);
                Ok(())
            });
        };
        self.move_to(&mut spilled)?;
        spilled.feed.flush()?;
        let mut merge = spilled.shuffle.merge(&mut || _ = (out.hand_over)(&mut Vec::new()))?;
        // A member may go on in the next block.
        let mut last = Vec::new();
        let mut count = 0;
        while let Some(block) = merge.next_block()? {
            for group in block.groups() {
                if count > 0 && group.key().bytes() != last {
                    each(out.text, &last, std::mem::take(&mut count));
                }
                group.key().bytes().clone_into(&mut last);
                for mut counts in group.payloads().map(Piece::bytes) {
                    while !counts.is_empty() {
                        count += varint::read(&mut counts);
                    }
                }
            }
            (out.hand_over)(out.text)?;
        }
        each(out.text, &last, count);
        Ok(())
    }

    fn move_to(&mut self, spilled: &mut Spilled) -> Result<()> {
        for (_, member, count) in self.iter() {
            spilled.total += count;
            spilled.feed.push_with(|body| {
                body.extend_from_slice(member);
                let key_end = body.len();
                varint::write(count, body);
                Ok(key_end)
            })?;
        }
        self.members.clear();
        self.len = 0;
        Ok(())
    }

    /// Drops repeats and what is not needed. The less that gains, the longer it waits for the next time.
    #[inline(never)]
    fn tidy<C: Collector>(&mut self, collector: &C) {
        let mut tidied = Self::default();
        let mut lower = 0;
        if C::IS_SET {
            self.each_once(|member| tidied.push(member, 1));
        } else {
            let _ = self.each_in_memory(|member, count| {
                match collector.needed(count, lower) {
                    0 => {}
                    needed => tidied.push(member, needed),
                }
                lower += count;
                Ok(())
            });
        }
        let growth = if 2 * tidied.members.len() < self.members.len() { 4 } else { 32 };
        (tidied.tidy_above, tidied.spilled) = (growth * tidied.members.len(), self.spilled.take());
        *self = tidied;
    }

    #[inline(always)]
    fn tidy_if_grown(&mut self, collector: &impl Collector) {
        if self.members.len() > self.tidy_above.max(SMALLEST_UNTIDY) && self.spilled.is_none() {
            self.tidy(collector);
        }
    }
}

/// Takes a member and its count off the front.
#[inline(always)]
fn read<'a>(bytes: &mut &'a [u8]) -> (&'a [u8], u128) {
    let head = varint::read(bytes) as usize;
    let member = bytes.split_off(..head >> 1).unwrap_or_default();
    (member, if head & 1 == 1 { varint::read(bytes) } else { 1 })
}

/// They are numbered by where they start.
struct Members<'a>(&'a [u8]);

impl Members<'_> {
    #[inline(always)]
    fn get(&self, number: usize) -> (&[u8], u128) {
        read(&mut &self.0[number..])
    }
}

impl NumberedKeys for Members<'_> {
    #[inline(always)]
    fn key(&self, number: usize) -> &[u8] {
        self.get(number).0
    }

    /// Later members serve as padding for all but the last few.
    #[inline(always)]
    fn word(&self, number: usize, depth: usize) -> u64 {
        let mut rest = &self.0[number..];
        let len = varint::read(&mut rest) as usize >> 1;
        rest[depth..]
            .first_chunk()
            .map_or_else(|| order::word(&rest[depth..len]), |&head| order::padded_word(head, len - depth))
    }
}

pub(super) struct Collect<C>(pub C);

impl<C: Collector> Operation for Collect<C> {
    type Value = C::Value;
    type State = Bag;

    /// In a partial, each byte can end a member.
    const GROWTH: Growth = Growth { per_cell: allocation(PER_MEMBER + 16), per_byte: PER_MEMBER + 16 };
    const COLLECTS: bool = true;

    #[inline(always)]
    fn parse(&self, _: Piece, cell: Piece) -> Result<C::Value, Invalid> {
        self.0.parse(cell)
    }

    #[inline(always)]
    fn add(&self, bag: &mut Bag, value: C::Value, cell: Piece) {
        self.0.add(bag, value, cell);
        bag.tidy_if_grown(&self.0);
    }

    #[inline(always)]
    fn prefetch(bag: &Bag) {
        prefetch(&bag.members, bag.members.len() + 8);
    }

    fn merge(&self, bag: &mut Bag, mut later: Bag) {
        debug_assert!(later.spilled.is_none(), "a bag spills only where it is finished");
        if bag.members.capacity() == 0 {
            bag.members = std::mem::take(&mut later.members)
        } else {
            bag.members.append(&mut later.members)
        }
        bag.len += later.len;
    }

    fn finish(&self, bag: &mut Bag, out: &mut Out) -> Result<()> {
        self.0.finish(bag, out)
    }

    fn pack(&self, bag: &Bag, start: usize, size: usize, out: &mut Vec<u8>) -> Option<usize> {
        let all = &bag.members[start..];
        let mut len = 0;
        let mut rest = all;
        if start == 0 && all.len() <= size {
            (rest, len) = (&[], bag.len);
        }
        while !rest.is_empty() && all.len() - rest.len() < size {
            read(&mut rest);
            len += 1;
        }
        varint::write(len as u128, out);
        varint::write_bytes(&all[..all.len() - rest.len()], out);
        (!rest.is_empty()).then(|| bag.members.len() - rest.len())
    }

    fn unpack(&self, bytes: &mut &[u8]) -> Bag {
        let len = varint::read(bytes) as usize;
        Bag { members: varint::read_bytes(bytes).to_vec(), len, tidy_above: 0, spilled: None }
    }

    fn spill(&self, bag: &mut Bag, resources: &Resources) -> Result<()> {
        // Merging does not tidy, and few different values need no disk.
        if bag.spilled.is_none() {
            let before = bag.members.len();
            bag.tidy(&self.0);
            if 2 * bag.members.len() < before {
                return Ok(());
            }
        }
        let mut spilled = bag.spilled.take().unwrap_or_else(|| {
            let shuffle = Shuffle::new(resources, EntryLayout::default());
            Box::new(Spilled { feed: shuffle.feed(), shuffle, total: 0 })
        });
        let moved = bag.move_to(&mut spilled);
        bag.spilled = Some(spilled);
        moved
    }

    /// The bytes count twice, because they grow by doubling and are copied to be tidied or printed.
    #[inline(always)]
    fn heap_size(bag: &Bag) -> usize {
        if bag.len == 0 { 0 } else { allocation(2 * bag.members.len() + bag.len * PER_MEMBER) }
    }
}

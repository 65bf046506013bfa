//! A stable in-memory sort of keys by their unsigned bytes, which is Hadoop's order.
//!
//! It sorts 64-bit integers, each with a few bytes of a key in its high bits and the key's number in its low bits. So a
//! comparison never follows a pointer. Keys that tie on those bytes are sorted again by their next bytes.

use std::ops::Range;

use super::budget::release_if_large;
use crate::simd::slices::same_bytes;
use crate::simd::{Isa, prefetch};

/// The memory that a [`KeySorter`] needs for each key.
pub(crate) const BYTES_PER_KEY: usize = 2 * size_of::<u64>();

/// A "word" is a `u64` that holds this many bytes of a key. Its last byte is how many of them the key really has, or
/// `GOES_ON` if the key is longer.
const WORD: usize = 7;
const GOES_ON: u64 = WORD as u64 + 1;
const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 4;
/// With fewer keys, a comparison sort is faster than setting up the counts for a radix sort.
const FEWEST_FOR_RADIX: usize = 768;
/// The radix sort skips further passes once it expects only this fraction of the keys to tie. A later round sorts
/// those.
const TOLERATED_TIES: f64 = 0.03;
/// Keys are prefetched this many ties before they are compared.
const TIES_AHEAD: usize = 12;

/// The keys to sort, each identified by a number. The number may be the key's position in a buffer, which saves a table
/// of positions.
pub(crate) trait NumberedKeys {
    fn key(&self, number: usize) -> &[u8];

    #[inline(always)]
    fn prefetch(&self, _number: usize) {}

    /// The word for the key's bytes from `depth` on. If two keys' words differ, they are in the order of those words.
    #[inline(always)]
    fn word(&self, number: usize, depth: usize) -> u64 {
        word(&self.key(number)[depth..])
    }

    /// Whether two keys are equal, given that their first `depth` bytes are.
    #[inline(always)]
    fn are_equal(&self, left: usize, right: usize, depth: usize) -> bool {
        same_bytes(&self.key(left)[depth..], &self.key(right)[depth..])
    }
}

/// Packs the first bytes of a key and its length into a word; see [`WORD`]. If two keys' words differ, the keys are in
/// the order of their words.
#[inline(always)]
pub(crate) fn word(key: &[u8]) -> u64 {
    match key.first_chunk() {
        Some(&head) => u64::from_be_bytes(head) & !0xff | GOES_ON,
        None => key
            .iter()
            .zip((1..=WORD).rev())
            .fold(key.len() as u64, |word, (&byte, at)| word | u64::from(byte) << (8 * at)),
    }
}

/// The [`word`] of a key of `len` bytes, given eight bytes from its start. It has no branch on the length.
#[inline(always)]
pub(crate) fn padded_word(head: [u8; 8], len: usize) -> u64 {
    /// For each length, a mask that keeps the key's bytes and sets the word's last byte. The entries from 8 on serve
    /// all longer keys.
    const KEPT: [u64; 16] = {
        let mut masks = [!0xff | GOES_ON; _];
        let mut len = 0;
        while len <= WORD {
            masks[len] = !(u64::MAX >> (8 * len)) | len as u64;
            len += 1;
        }
        masks
    };
    // This stands in for `min`, which the compiler would turn into a branch.
    let ones_if_long = ((WORD.wrapping_sub(len) as isize) >> (isize::BITS - 1)) as usize;
    (u64::from_be_bytes(head) | 0xff) & KEPT[(len | ones_if_long) % KEPT.len()]
}

/// Keys that a closure looks up by number.
struct KeysBy<'a, F: Fn(usize) -> &'a [u8]>(F);

impl<'a, F: Fn(usize) -> &'a [u8]> NumberedKeys for KeysBy<'a, F> {
    #[inline(always)]
    fn key(&self, number: usize) -> &[u8] {
        self.0(number)
    }
}

/// One place in the sorted order. It holds a key's number, and a flag for whether that key equals the one before it.
#[derive(Clone, Copy, Default, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Slot(u64);

impl Slot {
    const REPEATS: u64 = 1 << 63;

    #[inline(always)]
    pub fn number(self) -> usize {
        (self.0 & !Self::REPEATS) as usize
    }

    #[inline(always)]
    pub fn repeats(self) -> bool {
        self.0 & Self::REPEATS != 0
    }
}

/// Sorts keys by their numbers, and holds the result. Its buffers are reused from one sort to the next.
pub(crate) struct KeySorter {
    isa: Isa,
    places: Vec<Slot>,
    spare: Vec<Slot>,
    /// The work list: ranges of `places` that are not sorted yet, each with the number of leading bytes that its keys
    /// share.
    unsorted: Vec<(Range<usize>, usize)>,
    /// The low bits of a slot, which hold its key's number.
    number_mask: u64,
}

impl Drop for KeySorter {
    fn drop(&mut self) {
        release_if_large(&mut self.places);
        release_if_large(&mut self.spare);
    }
}

impl KeySorter {
    pub fn new(isa: Isa) -> Self {
        Self { isa, places: Vec::new(), spare: Vec::new(), unsorted: Vec::new(), number_mask: 0 }
    }

    pub fn places(&self) -> &[Slot] {
        &self.places
    }

    pub fn clear(&mut self) {
        self.places.clear();
    }

    pub fn reserve(&mut self, keys: usize) {
        self.places.reserve_exact(keys);
    }

    /// Adds a key by its number, which must be higher than all earlier ones.
    #[inline(always)]
    pub fn push(&mut self, number: usize) {
        self.places.push(Slot(number as u64));
    }

    /// [`KeySorter::push`] for each number that `next` gives.
    #[inline(always)]
    pub fn push_until(&mut self, mut next: impl FnMut() -> Option<usize>) {
        // With the vector in a local variable, its length can stay in a register.
        let mut places = std::mem::take(&mut self.places);
        while let Some(number) = next() {
            places.push(Slot(number as u64));
        }
        self.places = places;
    }

    /// Adds `rows` keys, whose numbers the closure gives for each row.
    #[inline(always)]
    pub fn push_all(&mut self, rows: usize, mut number: impl FnMut(usize) -> usize) {
        let first = self.places.len();
        self.places.resize(first + rows, Slot(0));
        for (row, place) in self.places[first..].iter_mut().enumerate() {
            *place = Slot(number(row) as u64);
        }
    }

    /// After sorting: one slice of slots for each distinct key.
    pub fn groups(&self) -> impl DoubleEndedIterator<Item = &[Slot]> {
        self.places.chunk_by(|_, place| place.repeats())
    }

    /// After sorting: drops each repeated key for which `is_spare` returns true. It gets the repeat's number, and the
    /// number of the first equal key.
    pub fn drop_repeats(&mut self, is_spare: impl Fn(usize, usize) -> bool) {
        let mut first = 0;
        self.places.retain(|place| {
            first = if place.repeats() { first } else { place.number() };
            !(place.repeats() && is_spare(place.number(), first))
        });
    }

    /// Sorts the keys that were pushed. They must all have the same first `shared` bytes, which are not compared.
    pub fn sort(&mut self, keys: &impl NumberedKeys, shared: usize) {
        let [_, .., last] = self.places[..] else { return };
        self.number_mask = (last.0 + 1).next_power_of_two() - 1;
        self.spare.resize(self.places.len(), Slot(0));
        self.unsorted.push((0..self.places.len(), shared));
        self.isa.vectorize(
            #[inline(always)]
            || {
                while let Some((range, depth)) = self.unsorted.pop() {
                    if let Some((ahead, _)) = self.unsorted.get(self.unsorted.len().wrapping_sub(TIES_AHEAD)) {
                        for at in [ahead.start, ahead.start + 1, ahead.end - 1] {
                            keys.prefetch(self.places[at].number());
                        }
                    }
                    match &mut self.places[range.clone()] {
                        [left, right] => order_pair(left, right, depth, keys),
                        _ => self.round(range, depth, keys),
                    }
                }
            },
        );
    }

    /// Sorts one range by its keys' bytes from `depth` on, as far as a word reaches, and adds any ranges that still tie
    /// to the work list. The slots hold key bytes only during this call.
    #[inline(always)]
    fn round(&mut self, range: Range<usize>, depth: usize, keys: &impl NumberedKeys) {
        let places = &mut self.places[range.clone()];
        let words = &mut self.spare[..range.len()];
        let first = keys.word(places[0].number(), depth);
        let mut varying = 0;
        for (at, (place, word)) in places.iter().zip(&mut *words).enumerate() {
            if let Some(ahead) = places.get(at + 2 * TIES_AHEAD) {
                keys.prefetch(ahead.number());
            }
            *word = Slot(keys.word(place.number(), depth));
            varying |= word.0 ^ first;
        }
        if varying == 0 {
            match goes_on(first).then(|| shared_prefix(places, depth + WORD, keys)).flatten() {
                Some(depth) => self.unsorted.push((range, depth)),
                None => mark_equal(places),
            }
            return;
        }

        let mut sorted_bits = !self.number_mask;
        let varying_bits = if places.len() < FEWEST_FOR_RADIX {
            let pairs = places.iter_mut().zip(&*words);
            pairs.for_each(|(place, word)| place.0 |= word.0 << varying.leading_zeros() & sorted_bits);
            places.sort_unstable();
            varying << varying.leading_zeros()
        } else if let shared @ 2.. = shared_bytes(first, varying) {
            // These bytes are the same in all the keys. Reading new words after them is cheaper than resolving the ties
            // that they would leave.
            return self.unsorted.push((range, depth + shared));
        } else {
            let varying_bits = squeeze(places, words, varying, sorted_bits);
            sorted_bits &= radix_sort(self.isa, places, words, varying_bits);
            varying_bits
        };

        let ties = mark_ties(places, sorted_bits, self.number_mask, words);
        let saw_whole_keys = varying_bits & !sorted_bits == 0 && (first | varying) & GOES_ON == 0;
        if !saw_whole_keys {
            let offset = |tied: Range<usize>| range.start + tied.start..range.start + tied.end;
            check_ties(places, ties, depth, keys, |tied| self.unsorted.push((offset(tied), depth)));
        }
    }
}

/// Clears the key bytes from the slots, and flags each slot that ties with the one before it as a repeat. Returns the
/// indexes of those slots. Ties are unpredictable, so this has no branch on them.
#[inline(always)]
fn mark_ties<'a>(places: &mut [Slot], sorted_bits: u64, number_mask: u64, ties: &'a mut [Slot]) -> &'a [Slot] {
    let mut before = !places[0].0;
    let mut count = 0;
    for (at, place) in places.iter_mut().enumerate() {
        let is_tied = (std::mem::replace(&mut before, place.0) ^ place.0) & sorted_bits == 0;
        place.0 = place.0 & number_mask | (u64::from(is_tied) * Slot::REPEATS);
        ties[count] = Slot(at as u64);
        count += usize::from(is_tied);
    }
    &ties[..count]
}

/// Checks whether the keys that were flagged as repeats are really equal. For each range of ties where they are not, it
/// clears the flags and calls `open`, so that the range is sorted further.
#[inline(always)]
fn check_ties(
    places: &mut [Slot],
    ties: &[Slot],
    depth: usize,
    keys: &impl NumberedKeys,
    mut open: impl FnMut(Range<usize>),
) {
    let mut next = 0;
    while let Some(at) = ties.get(next).map(|tie| tie.number()) {
        if let Some(ahead) = ties.get(next + TIES_AHEAD) {
            keys.prefetch(places[ahead.number() - 1].number());
            keys.prefetch(places[ahead.number()].number());
        }
        if keys.are_equal(places[at - 1].number(), places[at].number(), depth) {
            next += 1;
            continue;
        }
        let start = places[..at].iter().rposition(|place| !place.repeats()).unwrap_or(0);
        let end = at + places[at..].iter().take_while(|place| place.repeats()).count();
        places[start..end].iter_mut().for_each(|place| place.0 &= !Slot::REPEATS);
        next += end - at;
        open(start..end);
    }
}

/// Whether the key has more bytes than this word holds.
#[inline(always)]
pub(crate) fn goes_on(word: u64) -> bool {
    word & GOES_ON != 0
}

/// How many leading bytes all the words share. It stops at a zero byte, which may be padding.
#[inline(always)]
fn shared_bytes(word: u64, varying: u64) -> usize {
    let bytes = word.to_be_bytes().into_iter().zip(varying.to_be_bytes()).take(WORD);
    bytes.take_while(|&(byte, varying)| byte != 0 && varying == 0).count()
}

#[inline(always)]
fn mark_equal(places: &mut [Slot]) {
    places[1..].iter_mut().for_each(|place| place.0 |= Slot::REPEATS);
}

#[inline(always)]
fn order_pair(left: &mut Slot, right: &mut Slot, depth: usize, keys: &impl NumberedKeys) {
    let words_at = |depth| [keys.word(left.number(), depth), keys.word(right.number(), depth)];
    let is_open = |words: [u64; 2]| words[0] == words[1] && goes_on(words[0]);
    let mut words = words_at(depth);
    if is_open(words) {
        words = words_at(depth + WORD);
    }
    let mut order = words[0].cmp(&words[1]);
    if is_open(words) {
        order = keys.key(left.number())[depth..].cmp(&keys.key(right.number())[depth..]);
    }
    let numbers = if order.is_gt() { (right.0, left.0) } else { (left.0, right.0) };
    (left.0, right.0) = (numbers.0, numbers.1 | if order.is_eq() { Slot::REPEATS } else { 0 });
}

/// The length of the prefix that all the keys share, which is at least `depth`. None if the keys are all equal.
#[inline(never)]
fn shared_prefix(places: &[Slot], depth: usize, keys: &impl NumberedKeys) -> Option<usize> {
    let first = &keys.key(places[0].number())[depth..];
    let mut shared = first;
    let mut all_equal = true;
    for key in places[1..].iter().map(|place| &keys.key(place.number())[depth..]) {
        if !key.get(..shared.len()).is_some_and(|start| same_bytes(start, shared)) {
            shared = &shared[..shared.iter().zip(key).take_while(|(left, right)| left == right).count()];
            if shared.is_empty() {
                return Some(depth);
            }
        }
        all_equal &= key.len() == first.len();
    }
    (!all_equal || shared.len() < first.len()).then_some(depth + shared.len())
}

/// Packs each word into the high bits of its slot, leaving out each byte's high bits that are the same in all words.
/// Text varies in few bits, so the same number of radix passes then covers more of the key. Returns a mask of the
/// packed bits that vary.
#[inline(always)]
fn squeeze(places: &mut [Slot], words: &[Slot], varying: u64, room: u64) -> u64 {
    let mut dropped = 0;
    let steps: [(u64, u32); 8] = std::array::from_fn(|byte| {
        let constant_bits = varying.to_be_bytes()[byte].leading_zeros();
        dropped += constant_bits;
        (0xff >> constant_bits << (56 - 8 * byte), dropped.min(63))
    });
    let squeezed = |word: u64| steps.iter().fold(0, |code, (mask, shift)| code | (word & mask) << shift);
    places.iter_mut().zip(words).for_each(|(place, word)| place.0 |= squeezed(word.0) & room);
    squeezed(varying)
}

/// Radix-sorts the slots by as many of their top bits as it takes to tell most of them apart. Returns a mask of the
/// bits that are now in order.
#[inline(never)]
fn radix_sort(isa: Isa, places: &mut [Slot], spare: &mut [Slot], varying: u64) -> u64 {
    if places.is_sorted() {
        return u64::MAX;
    }
    let digit =
        |place: Slot, index: usize| (place.0 >> (64 - DIGIT_BITS * (index as u32 + 1))) as usize % (1 << DIGIT_BITS);
    let mut counts = [[0u32; 1 << DIGIT_BITS]; DIGITS];
    let most_digits = DIGITS.min((u64::BITS - varying.trailing_zeros()).div_ceil(DIGIT_BITS) as usize);
    for &place in &*places {
        // With a constant trip count, this loop is unrolled and each shift is a constant.
        for (index, counts) in counts.iter_mut().enumerate() {
            if index < most_digits {
                counts[digit(place, index)] += 1;
            }
        }
    }
    let len = places.len() as f64;
    let mut digits = 0;
    let mut ties_of_each = len;
    while digits < most_digits && ties_of_each > TOLERATED_TIES {
        let pairs: u64 = counts[digits].iter().map(|&count| u64::from(count).pow(2)).sum();
        ties_of_each *= pairs as f64 / (len * len);
        digits += 1;
    }

    let mut from = places;
    let mut to = spare;
    let mut is_in_spare = false;
    for (index, counts) in counts[..digits].iter_mut().enumerate().rev() {
        if counts[digit(from[0], index)] as usize == from.len() {
            continue;
        }
        counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        isa.vectorize(
            #[inline(always)]
            || scatter(from, to, counts, move |place| digit(place, index)),
        );
        (from, to, is_in_spare) = (to, from, !is_in_spare);
    }
    if is_in_spare {
        to.copy_from_slice(from);
    }
    !(u64::MAX >> (DIGIT_BITS * digits as u32))
}

/// One radix pass: moves each slot to the next free position for its digit.
#[inline(always)]
fn scatter(from: &[Slot], to: &mut [Slot], starts: &mut [u32; 1 << DIGIT_BITS], digit: impl Fn(Slot) -> usize) {
    let mut next = |place| {
        let next = &mut starts[digit(place)];
        std::mem::replace(next, *next + 1) as usize
    };
    // When digits repeat, the processor holds back a read of a counter until it knows the addresses of all earlier
    // writes. So read eight counters before writing any slot.
    let (groups, rest) = from.as_chunks::<8>();
    for group in groups {
        let mut targets = [0; 8];
        for (target, &place) in targets.iter_mut().zip(group) {
            *target = next(place);
        }
        for (&at, &place) in targets.iter().zip(group) {
            to[at] = place;
            // There are too many destinations for the hardware prefetcher to track.
            prefetch(to, at + 8);
        }
    }
    rest.iter().for_each(|&place| to[next(place)] = place);
}

/// The numbers from 0 to `count - 1`, sorted by their keys.
pub(crate) fn sorted<'a, K>(count: usize, key: K) -> impl ExactSizeIterator<Item = u32> + use<K>
where
    K: Fn(u32) -> &'a [u8],
{
    let mut order = KeySorter::new(Isa::Portable);
    order.push_all(count, |number| number);
    order.sort(&KeysBy(|number| key(number as u32)), 0);
    std::mem::take(&mut order.places).into_iter().map(|place| place.number() as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_a_stable_sort_and_marks_equal_keys() {
        let mut rng = fastrand::Rng::with_seed(4);
        for round in 0..120 {
            let count = [0, 2, 500, 5000][round % 4];
            let rarity = rng.u8(1..20);
            let highest = [1, 9, 255][round % 3];
            let byte = |rng: &mut fastrand::Rng| if rng.u8(..rarity) == 0 { rng.u8(..=highest) } else { 0 };
            let keys: Vec<Vec<u8>> =
                (0..count).map(|_| (0..rng.usize(..40)).map(|_| byte(&mut rng)).collect()).collect();
            let mut expected: Vec<usize> = (0..count).collect();
            expected.sort_by_key(|&number| &keys[number]);
            assert!(sorted(count, |number| &keys[number as usize]).map(|number| number as usize).eq(expected.clone()));

            let mut order = KeySorter::new(Isa::best());
            (0..count).for_each(|number| order.push(number));
            order.sort(&KeysBy(|number| &keys[number]), 0);
            let groups = order.groups().map(|group| group.iter().map(|place| place.number()).collect::<Vec<_>>());
            assert!(groups.eq(expected.chunk_by(|&left, &right| keys[left] == keys[right])));
        }
    }
}

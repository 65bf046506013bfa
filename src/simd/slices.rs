//! Lists of byte ranges within one buffer, which is the form that the vector kernels work on.

use std::ops::Range;

/// How many bytes a buffer must have after its last piece, so that a kernel can load a whole vector from any position.
pub(crate) const PADDING: usize = 128;

/// Byte ranges within `data`, given by their starts and ends. `data` must have [`PADDING`] bytes after the last range.
#[derive(Clone, Copy)]
pub(crate) struct Slices<'a> {
    pub data: &'a [u8],
    pub starts: &'a [u32],
    pub ends: &'a [u32],
}

impl<'a> Slices<'a> {
    pub fn len(self) -> usize {
        self.starts.len()
    }

    /// Checks, in debug builds, what every kernel assumes. Otherwise a violation would show only on some processors,
    /// and only for some lengths.
    pub(super) fn debug_check(self) {
        debug_assert_eq!(self.starts.len(), self.ends.len());
        debug_assert!(self.iter().all(|piece| piece.start <= piece.end), "a slice ends before its start");
        debug_assert!(self.iter().all(|piece| piece.end + PADDING <= self.data.len()), "a slice lacks its padding");
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Piece<'a> {
        Piece { data: self.data, start: self.starts[index] as usize, end: self.ends[index] as usize }
    }

    #[inline(always)]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Piece<'a>> + Clone {
        let data = self.data;
        let piece = move |(&start, &end)| Piece { data, start: start as usize, end: end as usize };
        self.starts.iter().zip(self.ends).map(piece)
    }

    pub fn range(self, range: Range<usize>) -> Self {
        Self { data: self.data, starts: &self.starts[range.clone()], ends: &self.ends[range] }
    }

    /// Everything from the first piece to the last, the gaps included.
    pub fn extent(self) -> &'a [u8] {
        match (self.starts.first(), self.ends.last()) {
            (Some(&start), Some(&end)) => &self.data[start as usize..end as usize],
            _ => &[],
        }
    }

    /// True only if every slice is valid UTF-8. It validates their whole extent in one pass, so invalid bytes between
    /// the slices also give false.
    pub fn are_all_utf8(self) -> bool {
        let is_boundary = |&at: &u32| self.data[at as usize] as i8 >= -0x40;
        simdutf8::basic::from_utf8(self.extent()).is_ok()
            && self.starts.iter().zip(self.ends).all(|(start, end)| is_boundary(start) && is_boundary(end))
    }
}

/// Checks, in debug builds, what the scanners of 64-byte blocks assume about their range.
pub(super) fn debug_check_range(data: &[u8], start: usize, end: usize) {
    debug_assert!(start <= end && end + PADDING <= data.len(), "the text lacks its padding");
    debug_assert!(u32::try_from(end + PADDING).is_ok(), "positions have 32 bits");
}

/// One byte range of a [`Slices`], with the padded buffer that it lies in.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    pub data: &'a [u8],
    pub start: usize,
    pub end: usize,
}

impl<'a> Piece<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.end - self.start
    }

    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        &self.data[self.start..self.end]
    }

    /// The `N` bytes from the piece's start, even if the piece is shorter. The caller must ignore those past its end.
    #[inline(always)]
    pub fn head<const N: usize>(self) -> &'a [u8; N] {
        const { assert!(N <= PADDING) };
        // The cast tells the compiler that the position fits 32 bits, which saves an overflow check.
        let start = self.start as u32 as usize;
        self.data[start..start + N].try_into().expect("the range is N long")
    }

    /// Appends the piece to `out`. A short piece is copied as a fixed 32 bytes and then truncated, which avoids a call
    /// and a mispredicted branch.
    #[inline(always)]
    pub fn append_to(self, out: &mut Vec<u8>) {
        if self.len() <= 32 {
            let end = out.len() + self.len();
            out.extend_from_slice(self.head::<32>());
            out.truncate(end);
        } else {
            out.extend_from_slice(self.bytes());
        }
    }

    /// Copies the piece to `out[at..]`, and returns the position after it. It may overwrite up to [`PADDING`] bytes
    /// from `at`, so `out` must have that much room.
    #[inline(always)]
    pub fn copy_to(self, out: &mut [u8], at: usize) -> usize {
        let at = at as u32 as usize;
        if self.len() <= 32 {
            out[at..at + 32].copy_from_slice(self.head::<32>());
        } else if self.len() <= PADDING {
            out[at..at + PADDING].copy_from_slice(self.head::<PADDING>());
        } else {
            out[at..at + self.len()].copy_from_slice(self.bytes());
        }
        at + self.len()
    }

    /// Whether two pieces have the same bytes. Short pieces are compared without a branch on their length.
    #[inline(always)]
    pub fn equals(self, other: Self) -> bool {
        if self.len() >= 16 {
            return same_bytes(self.bytes(), other.bytes());
        }
        let differences = u128::from_le_bytes(*self.head()) ^ u128::from_le_bytes(*other.head());
        (self.len() == other.len()) & (differences & low_bytes(self.len()) == 0)
    }

    #[inline(always)]
    pub fn skip(self, count: usize) -> Self {
        Self { start: self.start + count, ..self }
    }
}

/// `min` without a branch. The compiler often emits one for `min`, and lengths make it mispredict.
#[inline(always)]
pub(crate) fn at_most(len: usize, limit: usize) -> usize {
    std::hint::select_unpredictable(len < limit, len, limit)
}

/// A mask for the first `len` of 16 bytes. The result is meaningless if `len` is 16 or more.
#[inline(always)]
fn low_bytes(len: usize) -> u128 {
    const MASKS: [u128; 16] = {
        let mut masks = [0; 16];
        let mut len = 0;
        while len < masks.len() {
            masks[len] = (1 << (8 * len)) - 1;
            len += 1;
        }
        masks
    };
    MASKS[len % MASKS.len()]
}

/// Compares two byte strings for equality. From 16 to 128 bytes it uses overlapping loads of a fixed size, since
/// `memcmp` would mispredict on the length.
#[inline(always)]
pub(crate) fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    let len = left.len();
    if len != right.len() || !(16..=128).contains(&len) {
        return left == right;
    }
    if len < 32 {
        return (left[..16] == right[..16]) & (left[len - 16..] == right[len - 16..]);
    }
    let starts = [0, at_most(32, len - 32), at_most(64, len - 32), len - 32];
    starts.iter().fold(true, |same, &at| same & (left[at..at + 32] == right[at..at + 32]))
}

/// The first `len` bytes of `data`, up to 32, padded with zeros. There is no branch on `len` if `data` has 32 bytes.
#[inline(always)]
pub(crate) fn zero_padded(data: &[u8], len: usize) -> [u128; 2] {
    static MASKS: [[u8; 32]; 2] = [[0xff; 32], [0; 32]];
    let bytes: [u8; 32] = data.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 32];
        copy_short(&data[..len], &mut padded[..len]);
        padded
    });
    let mask = MASKS.as_flattened()[32 - len..].as_chunks().0;
    [0, 1].map(|half| u128::from_le_bytes(bytes.as_chunks().0[half]) & u128::from_le_bytes(mask[half]))
}

/// `extend_from_slice`, without a call for up to 32 bytes.
#[inline(always)]
pub(crate) fn append_short(bytes: &[u8], out: &mut Vec<u8>) {
    if bytes.len() > 32 {
        return out.extend_from_slice(bytes);
    }
    let start = out.len();
    out.extend_from_slice(&[0; 32]);
    out.truncate(start + bytes.len());
    copy_short(bytes, &mut out[start..]);
}

/// `copy_from_slice` without its call, by two copies of a fixed size that may overlap.
#[inline(always)]
pub(crate) fn copy_short(from: &[u8], to: &mut [u8]) {
    #[inline(always)]
    fn both_ends<const N: usize>(from: &[u8], to: &mut [u8]) {
        let last = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..][..N].copy_from_slice(&from[last..]);
    }
    match from.len() {
        8..=16 => both_ends::<8>(from, to),
        4..8 => both_ends::<4>(from, to),
        17..=32 => both_ends::<16>(from, to),
        1..4 => [0, from.len() / 2, from.len() - 1].into_iter().for_each(|at| to[at] = from[at]),
        _ => to.copy_from_slice(from),
    }
}

/// Like `memchr`, but searches a text of up to 32 bytes inline, eight bytes at a time. For a typical key that is
/// cheaper than the call.
#[inline(always)]
pub(crate) fn find_byte(byte: u8, text: &[u8]) -> Option<usize> {
    const EACH: u64 = u64::MAX / 0xff;
    let in_word = |word: &[u8; 8], start: usize| {
        let zeroed = u64::from_le_bytes(*word) ^ (EACH * u64::from(byte));
        // A borrow can mark a byte wrongly, but only after a true match. So the first mark is always right.
        let marks = zeroed.wrapping_sub(EACH) & !zeroed & (EACH * 0x80);
        (marks != 0).then(|| start + marks.trailing_zeros() as usize / 8)
    };
    match text.last_chunk() {
        None => text.iter().position(|&own| own == byte),
        Some(_) if text.len() > 32 => memchr::memchr(byte, text),
        Some(last) => {
            let mut words = text.as_chunks().0.iter().enumerate();
            words.find_map(|(index, word)| in_word(word, 8 * index)).or_else(|| in_word(last, text.len() - 8))
        }
    }
}

/// Sets `rows` to the indices of the true `flags`, with no branch on them.
#[inline(always)]
pub(crate) fn select(rows: &mut Vec<u32>, flags: impl ExactSizeIterator<Item = bool>) {
    rows.resize(flags.len(), 0);
    let slots = &mut rows[..];
    let mut count = 0;
    for (row, flag) in flags.enumerate() {
        slots[count] = row as u32;
        count += usize::from(flag);
    }
    rows.truncate(count);
}

/// The starts and ends of a [`Slices`], without the buffer. They are owned, so they can be reused from batch to batch.
#[derive(Default)]
pub(crate) struct Spans {
    pub starts: Vec<u32>,
    pub ends: Vec<u32>,
}

impl Clone for Spans {
    fn clone(&self) -> Self {
        Self { starts: self.starts.clone(), ends: self.ends.clone() }
    }

    /// Reuses the vectors' allocations, which a derived `clone_from` would not.
    fn clone_from(&mut self, source: &Self) {
        self.set(source.of(&[]));
    }
}

impl Spans {
    pub fn of<'a>(&'a self, data: &'a [u8]) -> Slices<'a> {
        Slices { data, starts: &self.starts, ends: &self.ends }
    }

    pub fn clear(&mut self) {
        self.starts.clear();
        self.ends.clear();
    }

    pub fn push(&mut self, start: usize, end: usize) {
        self.starts.push(start as u32);
        self.ends.push(end as u32);
    }

    pub fn extend(&mut self, slices: Slices) {
        self.starts.extend_from_slice(slices.starts);
        self.ends.extend_from_slice(slices.ends);
    }

    pub fn set(&mut self, slices: Slices) {
        self.clear();
        self.extend(slices);
    }
}

/// An owned, padded buffer of byte strings, for building a [`Slices`] from bytes that are not in a chunk.
#[derive(Default)]
pub(crate) struct SliceList {
    data: Vec<u8>,
    spans: Spans,
}

impl SliceList {
    pub fn push(&mut self, bytes: &[u8]) {
        self.extend_with([bytes], |bytes, data| data.extend_from_slice(bytes));
    }

    /// Adds one slice for each item. `write` appends that slice's bytes.
    #[inline]
    pub fn extend_with<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(T, &mut Vec<u8>)) {
        self.data.truncate(self.spans.ends.last().map_or(0, |&end| end as usize));
        for item in items {
            let start = self.data.len();
            write(item, &mut self.data);
            self.spans.push(start, self.data.len());
        }
        self.data.extend_from_slice(&[0; PADDING]);
    }

    /// Replaces the list with `rows` slices, whose bytes `write` appends. After an error the list is empty.
    #[inline(always)]
    pub fn try_set<E>(
        &mut self,
        rows: usize,
        mut write: impl FnMut(usize, &mut Vec<u8>) -> Result<(), E>,
    ) -> Result<(), E> {
        // With the vectors in local variables, their lengths can stay in registers.
        let Self { mut data, mut spans } = std::mem::take(self);
        data.clear();
        spans.starts.resize(rows, 0);
        spans.ends.resize(rows, 0);
        for (row, (start, end)) in spans.starts.iter_mut().zip(&mut spans.ends).enumerate() {
            *start = data.len() as u32;
            write(row, &mut data)?;
            *end = data.len() as u32;
        }
        data.extend_from_slice(&[0; PADDING]);
        *self = Self { data, spans };
        Ok(())
    }

    pub fn clear(&mut self) {
        self.data.clear();
        self.spans.clear();
    }

    pub fn slices(&self) -> Slices<'_> {
        self.spans.of(&self.data)
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for SliceList {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut list = Self::default();
        items.into_iter().for_each(|item| list.push(item.as_ref()));
        list
    }
}

#[cfg(test)]
mod tests {
    use super::{find_byte, same_bytes};

    #[test]
    fn find_byte_finds_the_first() {
        let mut rng = fastrand::Rng::with_seed(22);
        for _ in 0..50_000 {
            let text: Vec<u8> = (0..rng.usize(..40)).map(|_| rng.u8(..12) | rng.u8(..2) << 7).collect();
            let byte = rng.choice([0, 9, 0x80]).unwrap();
            assert_eq!(find_byte(byte, &text), text.iter().position(|&own| own == byte), "{byte} in {text:?}");
        }
    }

    #[test]
    fn same_bytes_sees_every_byte_and_the_length() {
        for len in 0..150 {
            let bytes = vec![7; len];
            assert!(same_bytes(&bytes, &bytes.clone()));
            assert!(!same_bytes(&bytes, &vec![7; len + 1]));
            for at in 0..len {
                let mut other = bytes.clone();
                other[at] = 8;
                assert!(!same_bytes(&bytes, &other), "byte {at} of {len}");
            }
        }
    }
}

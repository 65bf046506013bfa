//! A list of bytes for each group, all in one buffer.
//!
//! Bytes are only appended, with a note of their group. Before a list is read, one counting sort brings each group's
//! bytes together. Where the groups come in order, as those of sorted input and of a merge do, there are no notes
//! and no sort.

use super::storage::Buffer;
use crate::simd::prefetch;
use crate::simd::slices::copy_short;
use crate::sort::budget::release;

/// A note is a group's number above the length of a run of its bytes. No budget has room for more of either.
const LENGTH_BITS: u32 = 34;
type Note = [u8; 8];
/// The counting sort starts loading a run's target so many runs early.
const RUNS_AHEAD: usize = 24;

#[derive(Default)]
pub(super) struct Lists {
    bytes: Buffer,
    /// The length of each list.
    sizes: Vec<usize>,
    /// One for each run in `bytes`. Empty while the lists lie one after the other.
    notes: Buffer,
    /// What the counting sort writes into. It is kept for the next time, since fresh memory is slow.
    spare: Buffer,
    /// No later group has any bytes.
    last_group: usize,
    /// Where each list ends. Empty until [`Lists::arrange`] is called, and again after any change.
    ends: Vec<usize>,
    /// No list is longer.
    longest: usize,
}

impl Lists {
    pub const BYTES_PER_GROUP: usize = 3 * size_of::<usize>();
    pub const BYTES_PER_RUN: usize = size_of::<Note>();

    pub fn group_count(&self) -> usize {
        self.sizes.len()
    }

    /// The bytes of all lists.
    pub fn total(&self) -> usize {
        self.bytes.len()
    }

    /// What the buffers take, used or not.
    pub fn memory(&self) -> usize {
        self.bytes.memory() + self.notes.memory() + self.spare.memory()
    }

    /// Gives back what only sorting the lists needs.
    pub fn release_spare(&mut self) {
        self.spare.shrink();
        self.notes.shrink();
    }

    /// Gives back all memory that holds nothing.
    pub fn shrink(&mut self) {
        self.release_spare();
        self.bytes.shrink();
    }

    /// Forgets all lists, and keeps the buffers.
    pub fn clear(&mut self) {
        self.bytes.truncate(0);
        self.notes.truncate(0);
        release(&mut self.sizes);
        release(&mut self.ends);
        self.last_group = 0;
        self.longest = 0;
    }

    pub fn longest(&self) -> usize {
        self.longest
    }

    /// Appends consecutive runs of `bytes`, each to the list of its group. There are then `group_count` lists.
    #[inline(always)]
    pub fn append(&mut self, bytes: &[u8], groups: &[u32], lengths: &[usize], group_count: usize) {
        self.sizes.resize(group_count, 0);
        self.ends.clear();
        let is_in_order = self.notes.is_empty()
            && groups.first().is_none_or(|&first| first as usize >= self.last_group)
            && groups.windows(2).fold(true, |all, pair| all & (pair[0] <= pair[1]));
        if !is_in_order {
            self.take_notes(groups, lengths);
        }
        self.bytes.extend(bytes.len()).copy_from_slice(bytes);
        self.last_group = self.last_group.max(groups.iter().copied().max().unwrap_or(0) as usize);
        if let (true, &[first, .., last]) = (is_in_order, groups)
            && first == last
        {
            self.sizes[last as usize] += bytes.len();
            self.longest = self.longest.max(self.sizes[last as usize]);
            return;
        }
        let sizes = &mut self.sizes[..];
        let mut longest = self.longest;
        for (index, (&group, &length)) in groups.iter().zip(lengths).enumerate() {
            prefetch(sizes, groups.get(index + 2 * RUNS_AHEAD).map_or(0, |&ahead| ahead as usize));
            sizes[group as usize] += length;
            longest = longest.max(sizes[group as usize]);
        }
        self.longest = longest;
    }

    #[inline(always)]
    fn take_notes(&mut self, groups: &[u32], lengths: &[usize]) {
        let note = |group: usize, length: usize| ((group as u64) << LENGTH_BITS | length as u64).to_le_bytes();
        if self.notes.is_empty() {
            for (group, &size) in self.sizes[..=self.last_group].iter().enumerate() {
                self.notes.extend(size_of::<Note>()).copy_from_slice(&note(group, size));
            }
        }
        let notes = self.notes.extend(groups.len() * size_of::<Note>()).as_chunks_mut().0;
        for (slot, (&group, &length)) in notes.iter_mut().zip(groups.iter().zip(lengths)) {
            *slot = note(group as usize, length);
        }
    }

    #[inline(always)]
    pub fn get(&mut self, group: usize) -> &[u8] {
        if self.ends.is_empty() {
            self.arrange();
        }
        &self.bytes[self.ends[group] - self.sizes[group]..self.ends[group]]
    }

    /// Lays the lists one after the other, and finds their ends.
    #[inline(never)]
    pub fn arrange(&mut self) {
        let mut total = 0;
        let is_sorted = self.notes.is_empty();
        self.ends.clear();
        self.ends.extend(self.sizes.iter().map(|size| {
            total += size;
            if is_sorted { total } else { total - size }
        }));
        if is_sorted {
            return;
        }
        let target = self.spare.extend(total);
        let next = &mut self.ends[..];
        let notes: &[Note] = self.notes.as_chunks().0;
        let group_of = |note: &Note| (u64::from_le_bytes(*note) >> LENGTH_BITS) as usize;
        let mut rest = &self.bytes[..];
        for (index, note) in notes.iter().enumerate() {
            if let Some(far) = notes.get(index + 2 * RUNS_AHEAD) {
                prefetch(next, group_of(far));
                prefetch(target, next[group_of(&notes[index + RUNS_AHEAD])] + 8);
            }
            let (run, later) = rest.split_at((u64::from_le_bytes(*note) % (1 << LENGTH_BITS)) as usize);
            let next = &mut next[group_of(note)];
            copy_short(run, &mut target[*next..][..run.len()]);
            *next += run.len();
            rest = later;
        }
        std::mem::swap(&mut self.bytes, &mut self.spare);
        self.spare.truncate(0);
        self.notes.truncate(0);
    }

    /// Replaces each list for which `shorten` appends a shorter one and returns true.
    pub fn shorten_all(&mut self, mut shorten: impl FnMut(&[u8], &mut Vec<u8>) -> bool) {
        if self.ends.is_empty() {
            self.arrange();
        }
        let mut shorter = Vec::new();
        let mut kept = 0;
        for (size, end) in self.sizes.iter_mut().zip(&mut self.ends) {
            let list = *end - *size..*end;
            shorter.clear();
            if shorten(&self.bytes[list.clone()], &mut shorter) && shorter.len() < *size {
                *size = shorter.len();
                self.bytes[kept..][..*size].copy_from_slice(&shorter);
            } else if kept < list.start {
                self.bytes.copy_within(list, kept);
            }
            kept += *size;
            *end = kept;
        }
        self.bytes.truncate(kept);
        self.longest = self.sizes.iter().copied().max().unwrap_or(0);
    }

    /// Forgets the first `count` lists, and keeps the buffer.
    pub fn remove(&mut self, count: usize) {
        if !self.notes.is_empty() {
            self.arrange();
        }
        let removed = self.sizes.drain(..count).sum::<usize>();
        let left = self.bytes.len() - removed;
        self.bytes.copy_within(removed.., 0);
        self.bytes.truncate(left);
        self.ends.clear();
        self.last_group = self.last_group.saturating_sub(count);
        self.longest = self.sizes.iter().copied().max().unwrap_or(0);
    }

    /// Leaves one list, which is empty.
    pub fn keep_one_empty(&mut self) {
        self.clear();
        self.sizes.push(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_list_has_its_runs_in_order() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut lists = Lists::default();
        let mut model: Vec<Vec<u8>> = Vec::new();
        for _ in 0..3000 {
            model.resize(model.len().max(1) + rng.usize(..3), Vec::new());
            let lowest = if rng.bool() { model.len() - 1 } else { 0 };
            let groups: Vec<_> = (0..rng.usize(..80)).map(|_| rng.usize(lowest..model.len()) as u32).collect();
            let longest = if rng.u8(..50) == 0 { 30_000 } else { 40 };
            let runs: Vec<Vec<u8>> = groups.iter().map(|_| vec![rng.u8(..); rng.usize(..longest)]).collect();
            lists.append(&runs.concat(), &groups, &runs.iter().map(Vec::len).collect::<Vec<_>>(), model.len());
            groups.iter().zip(runs).for_each(|(&group, run)| model[group as usize].extend(run));
            match rng.u8(..30) {
                0 => lists.remove(model.drain(..rng.usize(..=model.len())).len()),
                1 => {
                    model.iter_mut().filter(|list| list.len() % 2 == 0).for_each(|list| list.truncate(list.len() / 2));
                    lists.shorten_all(|list, half| {
                        half.extend_from_slice(&list[..list.len() / 2]);
                        list.len() % 2 == 0
                    });
                }
                2..8 => assert!(model.iter().enumerate().all(|(group, list)| lists.get(group) == list)),
                _ => assert_eq!(lists.longest(), model.iter().map(Vec::len).max().unwrap_or(0)),
            }
        }
    }
}

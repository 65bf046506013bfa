//! Counts different members without sorting them. Their hashes deal them into buckets, each small enough for a hash
//! table.

use super::sorted::SortedMembers;
use super::store::{Store, Stored};
use crate::combine::members::{self, Members};
use crate::combine::operation::Out;
use crate::combine::repeats::{self, MemberHasher};
use crate::combine::storage::Buffer;
use crate::error::Result;
use crate::simd::slices::copy_short;
use crate::sort::Resources;
use crate::sync::share_out;

const BUCKETS: usize = 256;
/// A block is read back in a piece for each bucket, so the larger it is, the fewer reads that takes.
const LARGEST_BLOCK: usize = 2 << 20;
const SMALLEST_BLOCK: usize = 256 << 10;
/// The memory that counting takes for each byte of a bucket.
const WEIGHT: usize = 4;

pub(in crate::combine) struct HashedMembers {
    resources: Resources,
    hasher: MemberHasher,
    store: Store,
    blocks: Vec<Block>,
}

/// Members, bucket by bucket.
struct Block {
    bytes: Stored,
    /// Where each bucket starts, and where the last ends.
    starts: Vec<usize>,
}

/// One thread's buffers.
#[derive(Clone, Default)]
struct Dealer {
    buckets: Vec<u8>,
    dealt: Vec<u8>,
}

impl HashedMembers {
    pub fn new(resources: &Resources) -> Self {
        Self {
            resources: resources.clone(),
            hasher: MemberHasher::default(),
            store: Store::new(resources),
            blocks: Vec::new(),
        }
    }

    pub fn add(&mut self, members: Members) -> Result<()> {
        let Resources { memory, threads, .. } = self.resources;
        let size = (memory / 4 / threads).clamp(SMALLEST_BLOCK, LARGEST_BLOCK);
        let mut dealers = vec![Dealer::default(); (memory / 4 / size).clamp(1, threads)];
        let blocks = share_out(&mut dealers, members.chunks(size), |dealer, chunk| self.deal(chunk, dealer))?;
        self.blocks.extend(blocks);
        Ok(())
    }

    fn deal(&self, members: Members, Dealer { buckets, dealt }: &mut Dealer) -> Result<Block> {
        let mut starts = vec![0; BUCKETS + 1];
        let mut rest = members.0;
        buckets.clear();
        while !rest.is_empty() {
            let before = rest.len();
            let bucket = (self.hasher.read(&mut rest).1 >> 56) as u8;
            starts[usize::from(bucket) + 1] += before - rest.len();
            buckets.push(bucket);
        }
        (1..=BUCKETS).for_each(|bucket| starts[bucket] += starts[bucket - 1]);

        let mut next = starts.clone();
        let mut rest = members.0;
        dealt.resize(rest.len(), 0);
        for &bucket in &*buckets {
            let before = rest;
            members::read(&mut rest);
            let member = &before[..before.len() - rest.len()];
            let next = &mut next[usize::from(bucket)];
            copy_short(member, &mut dealt[*next..][..member.len()]);
            *next += member.len();
        }
        Ok(Block { bytes: self.store.put(dealt)?, starts })
    }

    fn size_of(&self, bucket: usize) -> usize {
        self.blocks.iter().map(|block| block.starts[bucket + 1] - block.starts[bucket]).sum()
    }

    /// Appends one block's share of a bucket.
    fn read(&self, block: &Block, bucket: usize, out: &mut Vec<u8>) -> Result<()> {
        let start = out.len();
        out.resize(start + block.starts[bucket + 1] - block.starts[bucket], 0);
        self.store.read(&block.bytes, block.starts[bucket], &mut out[start..])
    }

    /// The number of different members.
    pub fn count(self, out: &mut Out) -> Result<u64> {
        // The buffer in which the members were collected is empty by now, which frees as much as the store takes.
        let most = self.resources.memory / WEIGHT;
        let (small, large): (Vec<_>, Vec<_>) = (0..BUCKETS).partition(|&bucket| self.size_of(bucket) <= most);
        let largest = small.iter().map(|&bucket| self.size_of(bucket)).max().unwrap_or(0);
        let threads = (most / largest.max(1)).clamp(1, self.resources.threads);
        let mut buffers: Vec<(Vec<u8>, Buffer)> = (0..threads).map(|_| Default::default()).collect();
        let mut count = 0;
        for buckets in small.chunks(32 * buffers.len()) {
            let counts = share_out(&mut buffers, buckets.iter(), |(buffer, scratch), &bucket| {
                buffer.clear();
                self.blocks.iter().try_for_each(|block| self.read(block, bucket, buffer))?;
                Ok(repeats::remove(Members(buffer), scratch, None) as u64)
            })?;
            count += counts.into_iter().sum::<u64>();
            (out.hand_over)(&mut Vec::new())?;
        }
        drop(buffers);
        large.into_iter().try_fold(count, |count, bucket| Ok(count + self.count_by_sorting(bucket, out)?))
    }

    fn count_by_sorting(&self, bucket: usize, out: &mut Out) -> Result<u64> {
        let mut sorted = SortedMembers::new(&self.resources);
        let mut buffer = Vec::new();
        for block in &self.blocks {
            buffer.clear();
            self.read(block, bucket, &mut buffer)?;
            sorted.add(Members(&buffer))?;
        }
        let mut count = 0;
        sorted.each(out, |_, _, _| count += 1).map(|()| count)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::combine::Form;
    use crate::simd::Isa;

    #[test]
    fn counts_as_a_set_does_in_any_memory() {
        let mut rng = fastrand::Rng::with_seed(13);
        for (memory, threads) in [(4 << 10, 1), (1 << 20, 2), (64 << 20, 3)] {
            let mut hashed =
                HashedMembers::new(&Resources { memory, threads, temp_dir: std::env::temp_dir(), isa: Isa::best() });
            let mut model = HashSet::new();
            for _ in 0..3 {
                let mut list = Vec::new();
                for _ in 0..30_000 {
                    let member = (rng.u32(..50_000) * rng.u32(..2)).to_string().repeat(rng.usize(..4).pow(3));
                    members::write(member.as_bytes(), 1, &mut list);
                    model.insert(member);
                }
                hashed.add(Members(&list)).unwrap();
            }
            let out = &mut Out { form: Form::Final, text: &mut Vec::new(), hand_over: &mut |_| Ok(()) };
            assert_eq!(hashed.count(out).unwrap(), model.len() as u64);
        }
    }
}

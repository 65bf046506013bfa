//! Finds the number of a given rank among more numbers than the memory holds, without sorting them.
//!
//! As in Floyd and Rivest's method, a sample gives two bounds that very likely enclose the number. One pass counts the
//! numbers below them and keeps those between. If too many lie between, the pass keeps a sample for the next one.
//! The sample decides only how many passes it takes.

use std::sync::Mutex;

use super::store::{Store, Stored};
use super::{TASK_SIZE, TASKS_PER_HEARTBEAT};
use crate::combine::operation::Out;
use crate::error::Result;
use crate::number::Short;
use crate::sort::Resources;
use crate::sync::{lock, share_out};

/// The first sample has one in so many numbers.
const FIRST_STRIDE: usize = 251;
/// A smaller sample gives no useful bounds.
const SMALLEST_SAMPLE: usize = 256;

pub(in crate::combine) struct StoredNumbers {
    pub resources: Resources,
    store: Store,
    /// Packed numbers, and how many.
    blocks: Vec<(Stored, usize)>,
    /// All numbers lie inside the first window.
    window: Window,
}

/// What a pass has found out, in terms of [`Short::rank`].
struct Window {
    low: i64,
    high: i64,
    /// How many numbers are below `low`, at most `low`, below `high`, and at most `high`.
    counts: [u64; 4],
    /// Of the numbers strictly between the two.
    inside: Sample,
}

struct Sample {
    ranks: Vec<i64>,
    /// It keeps one in so many.
    stride: usize,
    /// How many to pass over before it keeps the next.
    skip: usize,
    most: usize,
}

impl Sample {
    fn new(stride: usize, resources: &Resources) -> Self {
        let most = (resources.memory / 4 / size_of::<i64>()).max(4 * SMALLEST_SAMPLE);
        Self { ranks: Vec::new(), stride, skip: 0, most }
    }

    fn offer<T>(&mut self, numbers: &[T], rank: impl Fn(&T) -> i64) {
        self.ranks.extend(numbers.iter().skip(self.skip).step_by(self.stride).map(rank));
        self.skip = (self.skip as isize - numbers.len() as isize).rem_euclid(self.stride as isize) as usize;
        while self.ranks.len() > self.most {
            let mut keeps = false;
            self.ranks.retain(|_| {
                keeps = !keeps;
                keeps
            });
            self.stride *= 2;
        }
    }
}

impl StoredNumbers {
    pub fn new(resources: &Resources) -> Self {
        let window =
            Window { low: i64::MIN, high: i64::MAX, counts: [0; 4], inside: Sample::new(FIRST_STRIDE, resources) };
        Self { resources: resources.clone(), store: Store::new(resources), blocks: Vec::new(), window }
    }

    pub fn len(&self) -> u64 {
        self.blocks.iter().map(|(_, count)| *count as u64).sum()
    }

    /// A buffer for each thread that the memory has room for.
    fn buffers<T: Clone + Default>(&self) -> Vec<T> {
        vec![T::default(); (self.resources.memory / 8 / TASK_SIZE).clamp(1, self.resources.threads)]
    }

    /// None of the numbers may be unfit, and none may be added after a rank has been asked for.
    pub fn add(&mut self, numbers: &[[u8; 8]]) -> Result<()> {
        let chunks = numbers.chunks(TASK_SIZE / size_of::<Short>());
        let blocks = share_out(&mut self.buffers::<Vec<u8>>(), chunks, |packed, chunk| {
            packed.clear();
            Short::pack_all(chunk, packed);
            Ok((self.store.put(packed)?, chunk.len()))
        })?;
        self.blocks.extend(blocks);
        self.window.inside.offer(numbers, |&bytes| Short::from_bytes(bytes).rank());
        self.window.counts = [0, 0, self.len(), self.len()];
        Ok(())
    }

    fn read<'a>(
        &self,
        (block, count): &(Stored, usize),
        buffer: &'a mut Vec<u8>,
    ) -> Result<impl Iterator<Item = Short> + use<'a>> {
        buffer.resize(block.len(), 0);
        self.store.read(block, 0, buffer)?;
        Ok(Short::unpack_all(*count, &mut &buffer[..]))
    }

    /// Hands over all numbers, a block at a time.
    pub fn each(&self, mut each: impl FnMut(&mut dyn Iterator<Item = Short>) -> Result<()>) -> Result<()> {
        let mut buffer = Vec::new();
        self.blocks.iter().try_for_each(|block| each(&mut self.read(block, &mut buffer)?))
    }

    /// The number that has `rank` others before it in order. A rank next to the last one asked for rarely takes a pass.
    pub fn find(&mut self, rank: u64, out: &mut Out) -> Result<Short> {
        // The number is known to lie strictly between these.
        let mut floor = i64::MIN;
        let mut ceiling = i64::MAX;
        loop {
            let Window { low, high, counts, ref mut inside } = self.window;
            let bounds = match counts.iter().position(|&count| rank < count) {
                Some(0) => {
                    ceiling = low;
                    (floor, ceiling)
                }
                Some(1) => return Ok(Short::from_rank(low)),
                Some(2) if inside.stride == 1 => {
                    return Ok(Short::from_rank(*inside.ranks.select_nth_unstable((rank - counts[1]) as usize).1));
                }
                Some(2) => {
                    floor = low;
                    ceiling = high;
                    let share = (rank - counts[1]) as f64 / (counts[2] - counts[1]) as f64;
                    let [lower, upper] = likely_bounds(&mut inside.ranks, share);
                    (lower.unwrap_or(low), upper.unwrap_or(high))
                }
                Some(_) => return Ok(Short::from_rank(high)),
                None => {
                    floor = high;
                    (floor, ceiling)
                }
            };
            self.window.inside.ranks = Vec::new();
            self.window = self.pass(bounds, out)?;
        }
    }

    fn pass(&self, (low, high): (i64, i64), out: &mut Out) -> Result<Window> {
        let inside = Mutex::new(Sample::new(1, &self.resources));
        let mut buffers = self.buffers::<(Vec<u8>, Vec<i64>)>();
        let mut counts = [0; 4];
        for blocks in self.blocks.chunks(TASKS_PER_HEARTBEAT) {
            let found = share_out(&mut buffers, blocks.iter(), |(buffer, kept), block| {
                let numbers = self.read(block, buffer)?;
                kept.clear();
                let counts = self.resources.isa.vectorize(
                    #[inline(always)]
                    || tally(numbers, low, high, kept),
                );
                lock(&inside).offer(kept, |&rank| rank);
                Ok(counts)
            })?;
            counts = found.iter().fold(counts, |all, own| std::array::from_fn(|at| all[at] + own[at]));
            (out.hand_over)(&mut Vec::new())?;
        }
        Ok(Window { low, high, counts, inside: inside.into_inner().expect("a panic has gone on to the caller") })
    }
}

/// Gives [`Window::counts`] for some numbers, and keeps those between the bounds.
#[inline(always)]
fn tally(numbers: impl Iterator<Item = Short>, low: i64, high: i64, kept: &mut Vec<i64>) -> [u64; 4] {
    let mut below = 0;
    let mut at_low = 0;
    let mut within = 0;
    let width = high.abs_diff(low);
    for rank in numbers.map(Short::rank) {
        below += u64::from(rank < low);
        if rank.wrapping_sub(low) as u64 <= width {
            within += 1;
            at_low += u64::from(rank == low);
            kept.extend((low < rank && rank < high).then_some(rank));
        }
    }
    [below, below + at_low, below + at_low + kept.len() as u64, below + within]
}

/// Two of the sample, four standard deviations or more to either side of the place that is `share` of the way up.
/// A bound is None where the sample ends before that.
fn likely_bounds(sample: &mut [i64], share: f64) -> [Option<i64>; 2] {
    let len = sample.len();
    let place = (share * len as f64) as usize;
    let margin = 2 * len.isqrt();
    [place.wrapping_sub(margin), place + margin]
        .map(|at| (at < len && len >= SMALLEST_SAMPLE).then(|| *sample.select_nth_unstable(at).1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::combine::Form;
    use crate::number::Digits;
    use crate::simd::Isa;

    #[test]
    fn finds_what_sorting_finds() {
        let mut rng = fastrand::Rng::with_seed(14);
        for round in 0..24 {
            let different = [1, 3, 1000, 1 << 40][round % 4];
            let number = |index: usize| {
                // Every number of the first sample may be far from the others, so that its bounds miss.
                let is_odd = round % 3 == 0 && index.is_multiple_of(FIRST_STRIDE);
                let text = format!(
                    "{}e-{}",
                    rng.i64(-different..different) + (i64::from(is_odd) << 45),
                    round % 5 * rng.usize(..3)
                );
                Short::from_digits(Digits::parse(text.as_bytes()).unwrap()).unwrap()
            };
            let numbers: Vec<_> = (0..[100, 150_000][usize::from(round > 3)]).map(number).collect();
            let memory = [1, 64 << 20][round / 4 % 2];
            let mut stored =
                StoredNumbers::new(&Resources { memory, threads: 3, temp_dir: std::env::temp_dir(), isa: Isa::best() });
            for chunk in numbers.chunks(70_000) {
                stored.add(&chunk.iter().map(|number| number.to_bytes()).collect::<Vec<_>>()).unwrap();
            }
            let mut ranks: Vec<_> = numbers.iter().map(|number| number.rank()).collect();
            ranks.sort_unstable();
            let out = &mut Out { form: Form::Final, text: &mut Vec::new(), hand_over: &mut |_| Ok(()) };
            let any = rng.usize(..ranks.len() - 1);
            for rank in [any, any + 1, 0, ranks.len() - 1] {
                assert_eq!(stored.find(rank as u64, out).unwrap().rank(), ranks[rank], "round {round}");
            }
        }
    }
}

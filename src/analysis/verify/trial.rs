//! Tries set-ups on the evidence, and tracks how likely each fit is to be chance. Evidence is measured in bits: a fit
//! with b bits happens by chance once in 2^b tries.

use foldhash::HashSet;

use super::evidence::Evidence;
use super::set_up::SetUp;
use crate::partition::{ANYWHERE, Choice, MAX_PARTITIONS, Partitioner, Placer, Selector};
use crate::record::{Batch, ColumnType, Key};

/// How many more partitions than were seen the search tries. The last ones may have been empty or left out.
const MOST_UNSEEN: u32 = 2048;
/// A fit is conclusive if it has this many bits more than the number of tries explains.
pub(super) const SURE_BITS: f64 = 10.0;
/// The number of records that a set-up is tried on first. That is enough to reject nearly every wrong one.
const FIRST_STEP: usize = 16;

/// A type for each key column. None means the column as it is, with no type given.
pub(super) type Typing = Vec<Option<ColumnType>>;

/// A partitioner to try, set up once for each number of partitions to try.
pub(super) struct Contender {
    pub choice: Choice,
    pub partitioners: Vec<Partitioner>,
}

impl Contender {
    pub fn new(choice: Choice, counts: impl Iterator<Item = u32>) -> Option<Self> {
        let partitioners: Vec<_> = counts.map_while(|count| choice.partitioner(count).ok()).collect();
        (!partitioners.is_empty()).then_some(Self { choice, partitioners })
    }

    /// Every partitioner that needs no file, with this many partitions.
    pub fn all(partitions: u32) -> Vec<Self> {
        Choice::plain().filter_map(|choice| Self::new(choice, partitions..=partitions)).collect()
    }

    /// Every partitioner that needs no file, with each number of partitions above this one, up to `MOST_UNSEEN` more.
    pub fn all_above(partitions: u32) -> Vec<Self> {
        let counts = partitions + 1..=(partitions + MOST_UNSEEN).min(MAX_PARTITIONS);
        Choice::plain().filter_map(|choice| Self::new(choice, counts.clone())).collect()
    }
}

/// The set-ups that explain all of the evidence. If there are none, the one that comes closest.
pub(super) struct Fits {
    pub set_ups: Vec<SetUp>,
    pub is_exact: bool,
    pub is_conclusive: bool,
}

/// Tallies the set-ups that have been tried, and keeps the best fits.
#[derive(Default)]
pub(super) struct SetUpTrial {
    tried: u64,
    /// The set-ups of the current step that fit every record, each with its bits of evidence.
    exact: Vec<(SetUp, f64)>,
    /// Exact fits that may be chance, from the first step that had any.
    doubtful: Vec<SetUp>,
    /// The best inexact fit so far, with the fraction of the records that it misplaces, and its bits of evidence.
    closest: Option<(SetUp, f64, f64)>,
}

impl SetUpTrial {
    /// Tries the key that `base` defines, with every combination of a typing and a candidate.
    pub fn try_key<'c>(
        &mut self,
        evidence: &Evidence,
        base: &SetUp,
        typings: &[Typing],
        candidates: impl Iterator<Item = &'c Contender> + Clone,
    ) {
        // If all records are in one partition, a fit proves nothing. Round numbers, for example, land in partition 0
        // under many set-ups.
        let is_spread = evidence.partitions.windows(2).any(|pair| pair[0] != pair[1]);
        evidence.cut(&base.options, |batch| {
            for (types, candidate) in typings.iter().flat_map(|types| candidates.clone().map(move |one| (types, one))) {
                let selector = Selector { types: types.clone(), ..base.selector() };
                if candidate.choice.is_redundant_for(types.len()) || selector.check(&candidate.partitioners[0]).is_err()
                {
                    continue;
                }
                self.tried += candidate.partitioners.len() as u64;
                let mut placer = Placer::new(selector, candidate.partitioners[0].clone());
                placer.admits_nulls = true;
                for partitioner in promising(&mut placer, &candidate.partitioners, batch, &evidence.partitions) {
                    placer.partitioner = partitioner.clone();
                    if let Some(misplaced) = misplaced(&mut placer, batch, &evidence.partitions) {
                        let set_up = complete(base, types, &candidate.choice, partitioner.partitions());
                        let bits = if is_spread { bits(&mut placer, batch, misplaced) } else { 0.0 };
                        self.note(set_up, misplaced as f64 / batch.len() as f64, bits);
                    }
                }
            }
        });
    }

    fn note(&mut self, set_up: SetUp, wrong_share: f64, bits: f64) {
        if wrong_share == 0.0 {
            self.exact.push((set_up, bits));
        } else if bits >= self.odds() + SURE_BITS
            && self.closest.as_ref().is_none_or(|(_, share, _)| wrong_share < *share)
        {
            self.closest = Some((set_up, wrong_share, bits));
        }
    }

    /// The bits that a fit could reach by luck alone, given how many set-ups have been tried.
    fn odds(&self) -> f64 {
        (self.tried as f64).log2()
    }

    /// Ends a step, and returns its fits if they are conclusive. Otherwise, fits with at least `margin` bits to spare
    /// are kept as a fallback.
    pub fn end_step(&mut self, margin: f64) -> Option<Fits> {
        let exact = std::mem::take(&mut self.exact);
        let odds = self.odds();
        let beating = |margin: f64| -> Vec<SetUp> {
            exact.iter().filter(|(_, bits)| *bits >= odds + margin).map(|(set_up, _)| set_up.clone()).collect()
        };
        if self.doubtful.is_empty() {
            self.doubtful = beating(margin);
        }
        let set_ups = beating(SURE_BITS);
        (!set_ups.is_empty()).then_some(Fits { set_ups, is_exact: true, is_conclusive: true })
    }

    /// The best result of a search in which no step was conclusive.
    pub fn end(self) -> Option<Fits> {
        let least = self.odds() + SURE_BITS;
        match self.closest.filter(|(.., bits)| *bits >= least) {
            Some((set_up, ..)) => Some(Fits { set_ups: vec![set_up], is_exact: false, is_conclusive: true }),
            None if self.doubtful.is_empty() => None,
            None => Some(Fits { set_ups: self.doubtful, is_exact: true, is_conclusive: false }),
        }
    }
}

fn complete(base: &SetUp, types: &Typing, choice: &Choice, partitions: u32) -> SetUp {
    let mut set_up = SetUp { partitions, partitioner: choice.clone(), ..base.clone() };
    if let Key::Columns(columns) = &mut set_up.options.selection.partition_key {
        columns.iter_mut().zip(types).for_each(|(column, kind)| column.kind = *kind);
    }
    set_up
}

/// Filters partitioners that differ only in their number of partitions, down to those that place the first few records
/// correctly. Those records are hashed only once.
fn promising<'p>(placer: &mut Placer, all: &'p [Partitioner], batch: Batch, found: &[u32]) -> Vec<&'p Partitioner> {
    if let [only] = all {
        return vec![only];
    }
    let hashed = placer.hash(batch.take(FIRST_STEP.min(batch.len())));
    let rows = hashed.placed_rows();
    let fits = |partitioner: &&Partitioner| rows.clone().all(|row| partitioner.fold(hashed.hashes[row]) == found[row]);
    if hashed.fault.is_ok() { all.iter().filter(fits).collect() } else { Vec::new() }
}

/// How many records the placer puts elsewhere than they were found. None if that is more than a tenth, or if it refuses
/// a record.
fn misplaced(placer: &mut Placer, batch: Batch, found: &[u32]) -> Option<usize> {
    let mut seen = 0;
    let mut misplaced = 0;
    while seen < batch.len() {
        let rows = seen..batch.len().min(seen + seen.clamp(FIRST_STEP, 512));
        let placed = placer.place(batch.range(rows.clone()));
        placed.fault.ok()?;
        let pairs = placed.partitions.iter().zip(&found[rows.clone()]);
        misplaced += pairs.filter(|&(&expected, &found)| expected != found && expected != ANYWHERE).count();
        seen = rows.end;
        // The evidence is shuffled, so many misses among the first records are enough to give up.
        if misplaced > (batch.len() / 10).min(4 + seen / 5) {
            return None;
        }
    }
    Some(misplaced)
}

/// The bits of evidence for a fit. A wrong set-up places each distinct hash correctly once in N times. If some records
/// are misplaced, the number of ways to choose them is discounted.
fn bits(placer: &mut Placer, batch: Batch, misplaced: usize) -> f64 {
    let partitions = f64::from(placer.partitioner.partitions());
    let hashed = placer.hash(batch);
    let hashes = hashed.placed_rows().map(|row| hashed.hashes[row]).collect::<HashSet<_>>().len().max(1) as f64;
    // Discount the choice of which records are misplaced: there are at most (e n / k)^k ways to choose k of n.
    let missed = (misplaced as f64).min(hashes);
    let ways = if misplaced == 0 { 0.0 } else { missed * (std::f64::consts::E * hashes / missed).log2() };
    (hashes - missed) * partitions.log2() - ways
}

//! Tries set-ups on the evidence, and keeps account of how likely a fit is to be chance.

use foldhash::HashSet;

use super::evidence::Evidence;
use super::set_up::SetUp;
use crate::partition::{ANYWHERE, Choice, MAX_PARTITIONS, Partitioner, Placer, Selector};
use crate::record::{Batch, ColumnType, Key};

/// How many of the last partitions may have gone unseen.
const MOST_UNSEEN: u32 = 2048;
/// A fit is sure if the odds of its being chance are below one in two to this power.
pub(super) const SURE_BITS: f64 = 10.0;
/// Records are placed this many at a time at first, which is enough to drop nearly every set-up.
const FIRST_STEP: usize = 16;

/// A type for each column, or none to leave it as it is.
pub(super) type Typing = Vec<Option<ColumnType>>;

/// A partitioner, for each number of partitions that is tried.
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

    /// The same with more.
    pub fn all_above(partitions: u32) -> Vec<Self> {
        let counts = partitions + 1..=(partitions + MOST_UNSEEN).min(MAX_PARTITIONS);
        Choice::plain().filter_map(|choice| Self::new(choice, counts.clone())).collect()
    }
}

/// Set-ups that explain all of the evidence, or else the one that comes closest.
pub(super) struct Fits {
    pub set_ups: Vec<SetUp>,
    pub is_exact: bool,
    pub is_conclusive: bool,
}

#[derive(Default)]
pub(super) struct SetUpTrial {
    tried: u64,
    /// The exact fits of the step at hand, each with how unlikely it is to be chance, in bits.
    exact: Vec<(SetUp, f64)>,
    /// The first step's whose fits may be chance.
    doubtful: Vec<SetUp>,
    /// With the share of the records that it gets wrong, and its bits.
    closest: Option<(SetUp, f64, f64)>,
}

impl SetUpTrial {
    /// Tries the key of `base` with each typing and each candidate.
    pub fn try_key<'c>(
        &mut self,
        evidence: &Evidence,
        base: &SetUp,
        typings: &[Typing],
        candidates: impl Iterator<Item = &'c Contender> + Clone,
    ) {
        // Round numbers, for one, all land in partition 0 under many set-ups.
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

    /// The more set-ups are tried, the more a fit must explain.
    fn odds(&self) -> f64 {
        (self.tried as f64).log2()
    }

    /// Ends a step, and gives its fits if they are sure. Otherwise those that beat the odds by `margin` are kept.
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

    /// The best there is, if no step has had a sure fit.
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

/// Of many numbers of partitions, those that place the first records right. The hashes are the same for all.
fn promising<'p>(placer: &mut Placer, all: &'p [Partitioner], batch: Batch, found: &[u32]) -> Vec<&'p Partitioner> {
    if let [only] = all {
        return vec![only];
    }
    let hashed = placer.hash(batch.take(FIRST_STEP.min(batch.len())));
    let rows = hashed.placed_rows();
    let fits = |partitioner: &&Partitioner| rows.clone().all(|row| partitioner.fold(hashed.hashes[row]) == found[row]);
    if hashed.fault.is_ok() { all.iter().filter(fits).collect() } else { Vec::new() }
}

/// How many records a placer gets wrong, unless it is more than a tenth, or it refuses one.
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
        // The evidence is shuffled, so its start shows the trend.
        if misplaced > (batch.len() / 10).min(4 + seen / 5) {
            return None;
        }
    }
    Some(misplaced)
}

/// A wrong set-up puts each different hash in the right place once in N times, and may miss any of them.
fn bits(placer: &mut Placer, batch: Batch, misplaced: usize) -> f64 {
    let partitions = f64::from(placer.partitioner.partitions());
    let hashed = placer.hash(batch);
    let hashes = hashed.placed_rows().map(|row| hashed.hashes[row]).collect::<HashSet<_>>().len().max(1) as f64;
    // There are at most (e n / k)^k ways to miss k of n.
    let missed = (misplaced as f64).min(hashes);
    let ways = if misplaced == 0 { 0.0 } else { missed * (std::f64::consts::E * hashes / missed).log2() };
    (hashes - missed) * partitions.log2() - ways
}

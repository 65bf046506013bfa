//! Moves hot keys away from where the default hash puts them, until the load is even.

use super::census::Census;
use super::hot_keys::Known;
use super::load::Load;
use super::{Balance, BalancePlan, fits_a_line};
use crate::error::Result;
use crate::partition::{Partitioner, Placer, Selector};
use crate::pipeline::Source;
use crate::stage::side_files;

/// Stop adding keys to the table once the fullest partition is within this factor of the best possible.
const GOOD_ENOUGH: f64 = 1.01;

pub(crate) struct TableSummary {
    pub keys: u64,
    /// A lower bound on the fullest partition's records, under any table.
    pub best_possible: u64,
    /// The hottest key, if it alone has more records than an even share, and so sets that bound.
    pub bounding_key: Option<Vec<u8>>,
}

/// Plans a table that lists only hot keys. All other keys stay where `hash` puts them.
pub(crate) fn plan_table(source: Source, selector: Selector, hash: Partitioner, memory: usize) -> Result<BalancePlan> {
    let placer = Placer::new(Selector { is_untyped: true, ..selector }, hash.clone());
    let Census { mut loads, keys, .. } = Census::take(source, placer, std::slice::from_ref(&hash), false, memory)?;
    let load = &mut loads[0][0];
    let mut ranks = keys.ranks();
    let before = Balance::of(load)?;

    let partitions = load.0.len();
    let hottest = ranks.first().map(|&number| keys.get(number));
    let even_share = load.total().div_ceil(partitions as u64);
    let bounding_key = hottest.filter(|key| key.records > even_share);
    let best_possible = bounding_key.map_or(even_share, |key| key.records);
    ranks.retain(|&number| fits_a_line(keys.get(number).key));
    let ranked = ranks.iter().map(|&number| keys.get(number));

    let mut count = partitions;
    let mut chosen = Vec::new();
    loop {
        assign(ranked.clone().take(count), &hash, load, best_possible, &mut chosen);
        if load.most() as f64 <= GOOD_ENOUGH * best_possible as f64 || count >= ranks.len() {
            break;
        }
        count *= 2;
    }
    // List the hottest keys even if they stay in place, so that the table shows where they are. List the others only if
    // they move.
    let entries = ranked.zip(chosen).enumerate();
    let listed = entries.filter(|(rank, (key, chosen))| *rank < partitions || *chosen != hash.fold(key.hash));
    let mut lines = 0;
    let file = side_files::to_file(listed.map(|(_, (key, chosen))| {
        lines += 1;
        [key.key, format!("\t{chosen}").as_bytes()].concat()
    }))?;
    let table = TableSummary { keys: lines, best_possible, bounding_key: bounding_key.map(|key| key.key.to_vec()) };
    Ok(BalancePlan { file, before, after: Balance::of(load)?, is_exact: keys.is_exact(), table: Some(table) })
}

/// Assigns a partition to each of `keys`, hottest first. A key stays where `hash` puts it if there is room, since it
/// then needs no line in the table. Otherwise it goes to the emptiest partition.
///
/// On entry, `chosen` and `load` hold the result of the previous call, which had fewer keys. Both are updated.
fn assign<'a>(
    keys: impl Iterator<Item = Known<'a>> + Clone,
    hash: &Partitioner,
    load: &mut Load,
    best_possible: u64,
    chosen: &mut Vec<u32>,
) {
    for (rank, key) in keys.clone().enumerate() {
        load.0[chosen.get(rank).copied().unwrap_or_else(|| hash.fold(key.hash)) as usize] -= key.records;
    }
    chosen.clear();
    let mut emptiest = Emptiest::new(&load.0);
    for key in keys {
        let home = hash.fold(key.hash);
        let partition = if load.0[home as usize] + key.records <= best_possible { home } else { emptiest.winners[1] };
        load.0[partition as usize] += key.records;
        emptiest.replay(&load.0, partition as usize / Emptiest::GROUP);
        chosen.push(partition);
    }
}

/// A tournament tree that finds the emptiest partition, or the lowest of several. Each leaf covers a group of
/// partitions, which keeps the tree small.
struct Emptiest {
    /// Index 1 is the overall winner, and node `n` is the winner of nodes `2n` and `2n + 1`. The second half holds the
    /// winners of the groups.
    winners: Vec<u32>,
}

impl Emptiest {
    const GROUP: usize = 16;

    fn new(loads: &[u64]) -> Self {
        let groups = loads.len().div_ceil(Self::GROUP);
        let mut emptiest = Self { winners: vec![0; 2 * groups] };
        (0..groups).for_each(|group| emptiest.replay(loads, group));
        emptiest
    }

    fn replay(&mut self, loads: &[u64], group: usize) {
        let rank = |partition: &u32| (loads[*partition as usize], *partition);
        let members = (group * Self::GROUP) as u32..loads.len().min((group + 1) * Self::GROUP) as u32;
        let mut at = self.winners.len() / 2 + group;
        self.winners[at] = members.min_by_key(rank).unwrap_or(0);
        while at > 1 {
            at /= 2;
            self.winners[at] = std::cmp::min_by_key(self.winners[2 * at], self.winners[2 * at + 1], rank);
        }
    }
}

//! Moves hot keys away from where the default hash puts them, until the load is even.

use std::collections::BTreeSet;

use super::{HotKey, HotKeys, Load};
use crate::error::Result;
use crate::partition::Partitioner;

/// Within this of the best possible, a longer table is not worth its size.
const GOOD_ENOUGH: f64 = 1.01;

pub(crate) struct TablePlan<'a> {
    /// The hottest first.
    pub entries: Vec<(&'a [u8], u32)>,
    pub load: Load,
    /// No table can leave the fullest partition with fewer records.
    pub best_possible: u64,
}

/// `before` is the load under `hash`, which goes on placing the keys that are not listed.
pub(crate) fn plan_table<'a>(keys: &'a HotKeys, hash: &Partitioner, before: &Load) -> Result<TablePlan<'a>> {
    let (ranked, partitions) = (keys.ranked(), before.0.len());
    let hottest = ranked.clone().next().map_or(0, |hot| hot.records);
    let best_possible = hottest.max(before.total().div_ceil(partitions as u64));
    let mut count = partitions;
    loop {
        let plan = assign(ranked.clone().take(count), hash, before, best_possible)?;
        if plan.load.most() as f64 <= GOOD_ENOUGH * best_possible as f64 || count >= ranked.len() {
            return Ok(plan);
        }
        count *= 2;
    }
}

/// Each key stays if its partition has room, since then it needs no line, and else goes to the emptiest.
fn assign<'a>(
    keys: impl Iterator<Item = HotKey<'a>> + Clone,
    hash: &Partitioner,
    before: &Load,
    best_possible: u64,
) -> Result<TablePlan<'a>> {
    let mut load = before.clone();
    for hot in keys.clone() {
        load.0[hash.partition(hot.key)? as usize] -= hot.records;
    }
    let mut by_load: BTreeSet<(u64, u32)> = load.0.iter().copied().zip(0..).collect();
    let mut entries = Vec::new();
    for (rank, hot) in keys.enumerate() {
        let home = hash.partition(hot.key)?;
        let stays = load.0[home as usize] + hot.records <= best_possible;
        let chosen = by_load.first().filter(|_| !stays).map_or(home, |&(_, emptiest)| emptiest);
        let records = &mut load.0[chosen as usize];
        by_load.remove(&(*records, chosen));
        *records += hot.records;
        by_load.insert((*records, chosen));
        // The hottest are listed wherever they go, so that the table shows where they are.
        if chosen != home || rank < load.0.len() {
            entries.push((hot.key, chosen));
        }
    }
    Ok(TablePlan { entries, load, best_possible })
}

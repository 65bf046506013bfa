//! Looks for keys that occur in more than one partition. No partitioner can explain that.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::found::{Found, Parts, unless_misread};
use super::set_up::{SetUp, quiet};
use super::trial::SURE_BITS;
use crate::error::Result;
use crate::format::Needs;
use crate::partition::{Partitioner, Placer, Scheme, Selector};

/// The most keys to track. If there are more, a subset is chosen by hash, so a key is tracked in every part or in none.
const MOST_KEYS: usize = 100_000;
const LONGEST_SHOWN: usize = 100;

pub(crate) struct ScatteredKeys {
    /// How many keys were tracked. `is_complete` says whether that is all of them.
    pub keys: u64,
    pub is_complete: bool,
    /// How many of the tracked keys occur in several partitions.
    pub scattered: u64,
    /// One such key, with the lowest and the highest partition that it is in.
    pub example: Option<(Vec<u8>, [u32; 2])>,
    /// Two Kafka clients that together explain every record, which suggests producers with different clients.
    pub kafka_clients: Option<[&'static str; 2]>,
}

const KAFKA_CLIENTS: [Scheme; 3] = [Scheme::Kafka, Scheme::Librdkafka, Scheme::Sarama];

#[derive(Default)]
struct KeyTracker {
    /// A key is tracked if its hash has at least this many leading zeros.
    level: u32,
    keys: HashMap<u64, (Box<[u8]>, [u32; 2])>,
    /// For each of [`KAFKA_CLIENTS`]: whether some record fits neither of the other two.
    is_needed: [bool; 3],
}

impl ScatteredKeys {
    /// Reads all the records, with the key that `set_up` defines. None if they cannot be read in that way.
    pub(super) fn find(parts: &Parts, set_up: &SetUp) -> Result<Option<Self>> {
        // With one partition, this placer selects the keys and hashes nothing.
        let placer =
            Placer::new(Selector { is_untyped: true, ..set_up.selector() }, Partitioner::new(Scheme::Text, 1)?);
        let clients = KAFKA_CLIENTS.map(|client| Partitioner::new(client, set_up.partitions));
        let clients = clients.into_iter().collect::<Result<Vec<_>>>()?;
        let follow = |(tracker, placer, key): &mut (KeyTracker, Placer, Vec<u8>), found: Found| {
            let placed = placer.place(found.batch);
            // An engine may put a null key anywhere.
            let is_null = |row: usize| found.batch.key_columns().all(|cells| cells.is_null(row));
            for (row, &partition) in found.partitions.iter().enumerate().filter(|&(row, _)| !is_null(row)) {
                key.clear();
                placed.keys.write(row, &set_up.options.rule.separator, key);
                tracker.add(FixedState::default().hash_one(&key[..]), key, [partition; 2]);
                if tracker.is_needed != [true; 3] {
                    // A client that gives the key no fixed partition may have put it anywhere.
                    let fits = [0, 1, 2].map(|at| clients[at].partition(key).ok().is_none_or(|own| own == partition));
                    (0..3).for_each(|at| tracker.is_needed[at] |= !fits[(at + 1) % 3] && !fits[(at + 2) % 3]);
                }
            }
            Ok(())
        };
        let read = parts.read(
            quiet(set_up.options.clone()),
            Needs::KEYS,
            || (KeyTracker::default(), placer.clone(), Vec::new()),
            follow,
        );
        let Some((states, _)) = unless_misread(read)? else { return Ok(None) };

        let mut all = KeyTracker::default();
        for (tracker, ..) in states {
            (0..3).for_each(|at| all.is_needed[at] |= tracker.is_needed[at]);
            all.thin_to(all.level.max(tracker.level));
            tracker.keys.into_iter().for_each(|(hash, (key, partitions))| all.add(hash, &key, partitions));
        }
        let scattered = all.keys.values().filter(|(_, [lowest, highest])| lowest != highest);
        // A record fits at least one of two clients by chance about 2 times in N.
        let chance = 1.0 - (1.0 - 1.0 / f64::from(set_up.partitions)).powi(2);
        let is_sure = all.keys.len() as f64 * -chance.log2() >= SURE_BITS;
        let spare = all.is_needed.iter().rposition(|is_needed| !is_needed).filter(|_| is_sure);
        Ok(Some(Self {
            kafka_clients: spare.map(|spare| [[1, 2], [0, 2], [0, 1]][spare].map(|at| KAFKA_CLIENTS[at].name())),
            keys: all.keys.len() as u64,
            is_complete: all.level == 0,
            scattered: scattered.clone().count() as u64,
            example: scattered.min().map(|(key, partitions)| (key.to_vec(), *partitions)),
        }))
    }
}

impl KeyTracker {
    fn add(&mut self, hash: u64, key: &[u8], [lowest, highest]: [u32; 2]) {
        if hash.leading_zeros() < self.level {
            return;
        }
        let first_seen = || (key[..key.len().min(LONGEST_SHOWN)].into(), [lowest, highest]);
        let (_, partitions) = self.keys.entry(hash).or_insert_with(first_seen);
        *partitions = [lowest.min(partitions[0]), highest.max(partitions[1])];
        while self.keys.len() > MOST_KEYS {
            self.thin_to(self.level + 1);
        }
    }

    fn thin_to(&mut self, level: u32) {
        self.level = level;
        self.keys.retain(|hash, _| hash.leading_zeros() >= level);
    }
}

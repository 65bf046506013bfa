//! Looks for keys that are in more than one partition, which no partitioner would leave them.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::found::{Found, Parts, unless_misread};
use super::set_up::{SetUp, quiet};
use super::trial::SURE_BITS;
use crate::error::Result;
use crate::format::Needs;
use crate::partition::{Partitioner, Placer, Scheme, Selector};

/// Of more keys, a share is followed. A key's hash decides, so it is followed in every part or in none.
const MOST_KEYS: usize = 100_000;
const LONGEST_SHOWN: usize = 100;

pub(crate) struct ScatteredKeys {
    /// The keys that were followed, and whether those are all.
    pub keys: u64,
    pub is_complete: bool,
    /// How many of them are in several partitions.
    pub scattered: u64,
    /// One of those, with its lowest and highest partition.
    pub example: Option<(Vec<u8>, [u32; 2])>,
    /// Two Kafka clients of which one or the other placed each record.
    pub kafka_clients: Option<[&'static str; 2]>,
}

const KAFKA_CLIENTS: [Scheme; 3] = [Scheme::Kafka, Scheme::Librdkafka, Scheme::Sarama];

#[derive(Default)]
struct Follower {
    /// A key is followed if its hash starts with this many zeros.
    level: u32,
    keys: HashMap<u64, (Box<[u8]>, [u32; 2])>,
    /// For each of [`KAFKA_CLIENTS`]: whether some record is where neither of the other two puts it.
    is_needed: [bool; 3],
}

impl ScatteredKeys {
    /// None if the records have no such key.
    pub(super) fn find(parts: &Parts, set_up: &SetUp) -> Result<Option<Self>> {
        // With one partition it only selects.
        let placer =
            Placer::new(Selector { is_untyped: true, ..set_up.selector() }, Partitioner::new(Scheme::Text, 1)?);
        let clients = KAFKA_CLIENTS.map(|client| Partitioner::new(client, set_up.partitions));
        let clients = clients.into_iter().collect::<Result<Vec<_>>>()?;
        let follow = |(follower, placer, key): &mut (Follower, Placer, Vec<u8>), found: Found| {
            let placed = placer.place(found.batch);
            // An engine may put a null key anywhere.
            let is_null = |row: usize| found.batch.key_columns().all(|cells| cells.is_null(row));
            for (row, &partition) in found.partitions.iter().enumerate().filter(|&(row, _)| !is_null(row)) {
                key.clear();
                placed.keys.write(row, &set_up.options.rule.separator, key);
                follower.add(FixedState::default().hash_one(&key[..]), key, [partition; 2]);
                if follower.is_needed != [true; 3] {
                    // A client that gives the key no fixed partition may have put it anywhere.
                    let fits = [0, 1, 2].map(|at| clients[at].partition(key).ok().is_none_or(|own| own == partition));
                    (0..3).for_each(|at| follower.is_needed[at] |= !fits[(at + 1) % 3] && !fits[(at + 2) % 3]);
                }
            }
            Ok(())
        };
        let read = parts.read(
            quiet(set_up.options.clone()),
            Needs::KEYS,
            || (Follower::default(), placer.clone(), Vec::new()),
            follow,
        );
        let Some((states, _)) = unless_misread(read)? else { return Ok(None) };

        let mut all = Follower::default();
        for (follower, ..) in states {
            (0..3).for_each(|at| all.is_needed[at] |= follower.is_needed[at]);
            all.thin_to(all.level.max(follower.level));
            follower.keys.into_iter().for_each(|(hash, (key, partitions))| all.add(hash, &key, partitions));
        }
        let scattered = all.keys.values().filter(|(_, [lowest, highest])| lowest != highest);
        // One of two clients fits a record by chance about twice in N times.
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

impl Follower {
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

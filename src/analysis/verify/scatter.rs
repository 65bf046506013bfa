//! Looks for keys that are in more than one partition, which no partitioner would leave them.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::found::{Found, Parts, unless_misread};
use super::set_up::{SetUp, quiet};
use crate::error::Result;
use crate::format::{KeyForm, SourceOptions};
use crate::partition::{Partitioner, Placer, Scheme, Selector};

/// Of more keys, a share is followed. A key's hash decides, so it is followed in every part or in none.
const MOST_KEYS: usize = 100_000;
const LONGEST_SHOWN: usize = 100;

pub(crate) struct Scatter {
    /// The keys that were followed, and whether those are all.
    pub keys: u64,
    pub is_complete: bool,
    /// How many of them are in several partitions.
    pub scattered: u64,
    /// One of those, with its lowest and highest partition.
    pub example: Option<(Vec<u8>, [u32; 2])>,
}

#[derive(Default)]
struct Follower {
    /// A key is followed if its hash starts with this many zeros.
    level: u32,
    keys: HashMap<u64, (Box<[u8]>, [u32; 2])>,
}

impl Scatter {
    /// None if the records have no such key.
    pub(super) fn find(parts: &Parts, set_up: &SetUp) -> Result<Option<Self>> {
        let options = SourceOptions { key_form: KeyForm::Text, reads_values: false, ..quiet(set_up.options.clone()) };
        // With one partition it only selects.
        let placer =
            Placer::new(Selector { is_untyped: true, ..set_up.selector() }, Partitioner::new(Scheme::Text, 1)?);
        let follow = |(follower, placer, key): &mut (Follower, Placer, Vec<u8>), found: Found| {
            let placed = placer.place(found.batch);
            // An engine may put a null key anywhere.
            let is_null = |row: usize| found.batch.key_columns().all(|cells| cells.is_null(row));
            for (row, &partition) in found.partitions.iter().enumerate().filter(|&(row, _)| !is_null(row)) {
                key.clear();
                placed.keys.write(row, &set_up.options.rule.separator, key);
                follower.add(FixedState::default().hash_one(&key[..]), key, [partition; 2]);
            }
            Ok(())
        };
        let read = parts.read(options, || (Follower::default(), placer.clone(), Vec::new()), follow);
        let Some((states, _)) = unless_misread(read)? else { return Ok(None) };

        let mut all = Follower::default();
        for (follower, ..) in states {
            all.thin_to(all.level.max(follower.level));
            follower.keys.into_iter().for_each(|(hash, (key, partitions))| all.add(hash, &key, partitions));
        }
        let scattered = all.keys.values().filter(|(_, [lowest, highest])| lowest != highest);
        Ok(Some(Self {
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

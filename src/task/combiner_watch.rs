//! Notices a combiner that changes keys or their order. Hadoop neither partitions nor sorts a combiner's output again.

use std::collections::HashSet;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use crate::error::Error;
use crate::error::show::quote;

/// Watches the combiner of one map.
pub(crate) struct CombinerWatch {
    /// A hash of each partition and key that the mapper printed, if keys are watched.
    given: Option<HashSet<u64, FixedState>>,
    first_new_key: Option<Vec<u8>>,
    /// The first key that the combiner printed after a higher one.
    pub first_disorder: Option<Vec<u8>>,
}

impl CombinerWatch {
    pub fn new(watches_keys: bool) -> Self {
        Self { given: watches_keys.then(HashSet::default), first_new_key: None, first_disorder: None }
    }

    #[inline]
    pub fn mapper_prints(&mut self, partition: u32, key: &[u8]) {
        if let Some(given) = &mut self.given {
            given.insert(FixedState::default().hash_one((partition, key)));
        }
    }

    #[inline]
    pub fn combiner_prints(&mut self, partition: u32, key: &[u8]) {
        if self.given.as_ref().is_some_and(|given| !given.contains(&FixedState::default().hash_one((partition, key)))) {
            self.first_new_key.get_or_insert_with(|| key.to_vec());
        }
    }

    /// What the combiner did wrong, if anything.
    pub fn finding(self) -> Option<Error> {
        let problem = match (self.first_new_key, self.first_disorder) {
            (Some(key), _) => format!(
                "the combiner prints the key {}, which it was not given; Hadoop neither partitions nor sorts that \
                 output again, so change keys in the mapper or the reducer",
                quote(&key)
            ),
            (None, key) => format!(
                "the combiner prints the key {} out of the job's order; Hadoop never sorts that output again, \
                 so a reducer gets one key's records apart",
                quote(&key?)
            ),
        };
        Some(Error::data(problem))
    }
}

//! Notices a combiner that changes keys or their order, neither of which Hadoop makes good.

use std::collections::HashSet;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use crate::error::Error;
use crate::error::show::quote;

/// For one map.
pub(crate) struct Watch {
    /// The mapper's keys, if they are looked at. Only their hashes are kept, so long keys cost no more.
    given: Option<HashSet<u64, FixedState>>,
    first_new: Option<Vec<u8>>,
    pub first_late: Option<Vec<u8>>,
}

impl Watch {
    pub fn new(looks_at_keys: bool) -> Self {
        Self { given: looks_at_keys.then(HashSet::default), first_new: None, first_late: None }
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
            self.first_new.get_or_insert_with(|| key.to_vec());
        }
    }

    pub fn finding(self) -> Option<Error> {
        let problem = match (self.first_new, self.first_late) {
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

//! How much work a reducer got, and which key brought the most of it.

use std::fmt;

use crate::error::show::{counted, quote};
use crate::record::KeyRule;

/// Of a longer key, only this many bytes are reported.
const LONGEST_REPORTED_KEY: usize = 200;

#[derive(Clone, Default)]
pub(crate) struct Load {
    pub records: u64,
    /// None where the records were never cut into keys.
    pub keys: Option<KeyLoad>,
}

#[derive(Clone, Default)]
pub(crate) struct KeyLoad {
    /// The number of different keys. Keys that tie under the job's comparator count as one, as in Hadoop.
    pub count: u64,
    /// The key with the most records. Where the partitioner looks only at leading fields, it is those fields.
    pub hottest: Vec<u8>,
    pub hottest_records: u64,
}

impl fmt::Display for Load {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&counted(self.records, "record"))?;
        let Some(keys) = self.keys.as_ref().filter(|keys| keys.count > 0) else { return Ok(()) };
        let hottest_records = counted(keys.hottest_records, "record");
        write!(
            f,
            ", {}; the hottest key is {}, with {hottest_records}",
            counted(keys.count, "key"),
            quote(&keys.hottest)
        )
    }
}

/// Adds up a [`Load`] from records that arrive in key order.
pub(crate) struct LoadTally<'a> {
    /// Finds the leading fields by which keys were partitioned, if that was not by the whole key.
    partition_fields: Option<&'a KeyRule>,
    records: u64,
    keys: KeyLoad,
    /// The leading fields of the latest key.
    current: Vec<u8>,
    current_records: u64,
}

impl<'a> LoadTally<'a> {
    pub fn new(partition_fields: Option<&'a KeyRule>) -> Self {
        Self { partition_fields, records: 0, keys: KeyLoad::default(), current: Vec::new(), current_records: 0 }
    }

    /// Counts some records of a key. Unless `is_new_key`, it is the key of the previous call.
    #[inline(always)]
    pub fn add(&mut self, key: &[u8], records: u64, is_new_key: bool) {
        if is_new_key {
            self.keys.count += 1;
            self.start_key(key);
        }
        self.records += records;
        self.current_records += records;
        if self.current_records > self.keys.hottest_records {
            self.keys.hottest_records = self.current_records;
            let hottest = if self.partition_fields.is_some() { &self.current } else { key };
            hottest[..hottest.len().min(LONGEST_REPORTED_KEY)].clone_into(&mut self.keys.hottest);
        }
    }

    #[inline(always)]
    fn start_key(&mut self, key: &[u8]) {
        if let Some(rule) = self.partition_fields {
            let fields = rule.split(key).0;
            if fields == self.current {
                return;
            }
            fields.clone_into(&mut self.current);
        }
        self.current_records = 0;
    }

    pub fn records(&self) -> u64 {
        self.records
    }

    pub fn finish(self) -> Load {
        Load { records: self.records, keys: Some(self.keys) }
    }
}

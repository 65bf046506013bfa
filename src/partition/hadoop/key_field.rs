//! `KeyFieldBasedPartitioner`, quirks included.

use std::borrow::Cow;
use std::sync::Arc;

use super::hash::JavaString;
use crate::error::Result;
use crate::error::cause::Thrown;
use crate::java::{hash31, unicode};
use crate::partition::family::{Family, HashBuffers, hash_each};
use crate::partition::reason::java_throws;
use crate::record::Delimiter;
use crate::record::key_spec::{KeySpec, parse_options};
use crate::simd::Isa;
use crate::simd::slices::Slices;

/// With no options at all, Hadoop falls back on the String hash.
pub(in crate::partition) fn family(options: &str, separator: &[u8]) -> Result<Arc<dyn Family>> {
    if options.is_empty() {
        return Ok(Arc::new(JavaString));
    }
    let separator = Delimiter::new(&unicode::reencode(separator), "the key field separator")?;
    Ok(Arc::new(KeyField { specs: parse_options(options)?, separator }))
}

struct KeyField {
    specs: Vec<KeySpec>,
    separator: Delimiter,
}

impl KeyField {
    /// The bytes of `key` that one spec selects. They are empty if the key lacks that field.
    fn pick<'a>(&self, key: &'a [u8], spec: &KeySpec) -> Result<&'a [u8]> {
        let Some((first, last)) = spec.locate(key, &self.separator) else { return Ok(&[]) };
        if first < 0 || last < first {
            return Ok(&[]);
        }
        key.get(first as usize..=last as usize).ok_or_else(|| java_throws(key, Thrown::PositionOverflows))
    }

    /// The first and last field to hash, counted from 0, if the fast path applies: one spec, of whole fields, with a
    /// separator of one byte. A last field of None means the end of the key.
    fn whole_fields(&self) -> Option<(usize, Option<usize>)> {
        let [spec] = &self.specs[..] else { return None };
        spec.whole_fields().filter(|_| self.separator.len() == 1)
    }
}

impl Family for KeyField {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        let key = unicode::reencode(key);
        Ok(self.specs.iter().try_fold(0, |hash, spec| self.pick(&key, spec).map(|bytes| hash31(hash, bytes)))? as u32)
    }

    fn hash_all(&self, isa: Isa, keys: Slices, scratch: &mut HashBuffers, hashes: &mut Vec<u32>) -> Result<()> {
        let Some((first, last)) = self.whole_fields().filter(|_| keys.are_all_utf8()) else {
            return hash_each(self, keys, hashes);
        };
        let HashBuffers { spans: firsts, more_spans: lasts, .. } = scratch;
        self.separator.select(isa, keys, first, firsts);
        let ends = match last {
            None => keys.ends,
            Some(last) if last == first => &firsts.ends,
            Some(last) => {
                lasts.set(firsts.of(keys.data));
                self.separator.advance(isa, keys, last - first, lasts);
                &lasts.ends
            }
        };
        isa.hash31(0, Slices { data: keys.data, starts: &firsts.starts, ends }, hashes);
        Ok(())
    }

    fn reads_printed_keys(&self) -> bool {
        true
    }

    fn hashes_a_part(&self) -> bool {
        true
    }

    fn hashed_bytes<'a>(&self, key: &'a [u8]) -> Cow<'a, [u8]> {
        match (unicode::reencode(key), &self.specs[..]) {
            (Cow::Borrowed(key), [spec]) => Cow::Borrowed(self.pick(key, spec).unwrap_or_default()),
            (key, specs) => specs.iter().filter_map(|spec| self.pick(&key, spec).ok()).flatten().copied().collect(),
        }
    }
}

//! Encodes a line's sort keys as bytes, so that comparing the bytes gives the order of the lines.
//!
//! Each spec appends the encoding of its part of the line. No such encoding is a prefix of another, so the first
//! spec that differs decides. The bits of a reversed part are flipped.

use std::fmt;

use super::collation::{self, MISSING};
use crate::error::{Error, Result};
use crate::record::Delimiter;
use crate::record::key_spec::{self, Collation, KeySpec};

/// Marks a part that ends before it starts. Its negative length follows, since Java orders such parts by that.
const CROSSED: [u8; 2] = [0, 1];

#[derive(Clone, Debug)]
pub(crate) struct SortKeys {
    pub specs: Vec<KeySpec>,
    pub separator: Delimiter,
    /// Whether the specs are those of Hadoop's `KeyFieldBasedComparator`. They then cut fields as Hadoop does, and
    /// never refuse data.
    pub is_hadoops: bool,
}

impl SortKeys {
    /// Sort keys as `--sort-key` gives them. None if there are no specs, which means plain byte order.
    pub fn new(specs: Vec<KeySpec>, separator: Delimiter) -> Option<Self> {
        (!specs.is_empty()).then_some(Self { specs, separator, is_hadoops: false })
    }

    /// Hadoop's comparator, from `mapreduce.partition.keycomparator.options`.
    pub fn from_options(options: &str, separator: Delimiter) -> Result<Option<Self>> {
        if options.is_empty() {
            return Ok(None);
        }
        let specs = key_spec::parse_options(options)?;
        // Java would read the bytes before the key, whatever they happen to be.
        if let Some(spec) = specs.iter().find(|spec| spec.first_field < 1 || spec.first_byte < 1) {
            return Err(Error::usage(format!("the sort key {spec} starts too early; fields and bytes count from 1")));
        }
        Ok(Some(Self { specs, separator, is_hadoops: true }))
    }

    /// Appends the encoding of `text`. The caller may append more bytes to break ties.
    ///
    /// Text under a numeric key is an error for our own keys. Hadoop's comparator orders such text instead,
    /// and then this returns true.
    #[inline]
    pub fn encode(&self, text: &[u8], out: &mut Vec<u8>) -> Result<bool> {
        let mut met_text = false;
        for spec in &self.specs {
            let start = out.len();
            if self.is_hadoops {
                met_text |= self.encode_as_hadoop(spec, text, out);
            } else {
                collation::write(spec, spec.cut(text, &self.separator).unwrap_or_default(), &self.separator, out)?;
            }
            flip_if(spec.reverse, &mut out[start..]);
        }
        Ok(met_text)
    }

    #[inline(always)]
    fn encode_as_hadoop(&self, spec: &KeySpec, text: &[u8], out: &mut Vec<u8>) -> bool {
        let span = spec.locate(text, &self.separator).filter(|(first, _)| *first >= 0);
        let crossed = span.filter(|(first, last)| *last < first - 1).map(|(first, last)| last.saturating_sub(first));
        let part = span.and_then(|(first, last)| text.get(first as usize..(last as isize + 1) as usize));
        match (part, crossed, spec.collation) {
            (None, None, _) => out.extend(MISSING),
            (_, _, Collation::Number) => {
                return collation::write_hadoops_number(part.unwrap_or_default(), &self.separator, out);
            }
            (_, Some(len), _) => out.extend(CROSSED.into_iter().chain(len.to_be_bytes())),
            (Some(part), None, _) => collation::write_text(part, out),
        }
        false
    }

    /// Whether two different keys of up to `key_fields` fields can never tie. Only then does Hadoop's sort bring equal
    /// keys together. A numeric spec never qualifies, since `1` ties with `1.0`.
    pub fn tells_keys_apart(&self, key_fields: usize) -> bool {
        // Hadoop's comparator is inconsistent where a field is missing, and only the first field is always there.
        let covers_the_key = |spec: &KeySpec| {
            spec.collation == Collation::Bytes
                && self.separator.len() == 1
                && spec
                    .whole_fields()
                    .is_some_and(|(first, last)| first == 0 && last.is_none_or(|last| last >= key_fields - 1))
        };
        self.specs.first().is_some_and(covers_the_key)
    }
}

/// Prints the specs as options for Hadoop's comparator.
impl fmt::Display for SortKeys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.specs.iter().map(|spec| format!("-k{spec}")).collect::<Vec<_>>().join(" "))
    }
}

#[inline(always)]
pub(super) fn flip_if(is_reversed: bool, part: &mut [u8]) {
    if is_reversed {
        part.iter_mut().for_each(|byte| *byte = !*byte);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hadoops_comparator_orders_text_by_its_leading_number_and_says_that_it_met_some() {
        let keys = SortKeys::from_options("-k1n", Delimiter::tab()).unwrap().unwrap();
        let encode = |text: &str| {
            let mut bytes = Vec::new();
            let met_text = keys.encode(text.as_bytes(), &mut bytes).unwrap();
            (bytes, met_text)
        };
        let rising = ["", "-2", "-2x", "0", "+5", "abc", "abd", "1", "1a", "1e3", "2\tz", "10"].map(encode);
        assert!(rising.is_sorted_by(|lower, higher| lower.0 < higher.0 && !higher.0.starts_with(&lower.0)));
        assert_eq!(rising.map(|(_, met_text)| u8::from(met_text)), [0, 0, 1, 0, 1, 1, 1, 0, 1, 1, 0, 0]);
        assert_eq!(encode("2\tz"), encode("2.0"));
    }
}

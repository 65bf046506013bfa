//! `KeyFieldBasedComparator`'s order, as bytes that compare plainly.
//!
//! Each spec adds a part that begins no other, so the first spec that differs decides. A reversed
//! part has its bits flipped.

use std::fmt;

use crate::error::cause::OrderFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::number::Digits;
use crate::record::Delimiter;
use crate::record::key_spec::{self, KeySpec};

const MISSING: [u8; 2] = [0, 0];
/// Before the negative length of a text that ends before it starts, which Java orders by that length.
const CROSSED: [u8; 2] = [0, 1];
const TEXT_END: u8 = 1;
/// Before a byte of text that is not above this one.
const ESCAPE: u8 = 2;

#[derive(Clone, Debug)]
pub(crate) struct SortKeys {
    pub specs: Vec<KeySpec>,
    pub separator: Delimiter,
}

impl SortKeys {
    /// None without a spec, which is plain byte order.
    pub fn new(specs: Vec<KeySpec>, separator: Delimiter) -> Result<Option<Self>> {
        // Java would compare the bytes that happen to lie before the key.
        if let Some(spec) = specs.iter().find(|spec| spec.first_field < 1 || spec.first_byte < 1) {
            return Err(Error::usage(format!("the sort key {spec} starts too early; fields and bytes count from 1")));
        }
        Ok((!specs.is_empty()).then_some(Self { specs, separator }))
    }

    /// From `mapreduce.partition.keycomparator.options`.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub fn from_options(options: &str, separator: Delimiter) -> Result<Option<Self>> {
        if options.is_empty() { Ok(None) } else { Self::new(key_spec::parse_options(options)?, separator) }
    }

    /// Appends bytes that order `text` among others. More may be appended to break ties.
    pub fn encode(&self, text: &[u8], out: &mut Vec<u8>) -> Result<()> {
        self.specs.iter().try_for_each(|spec| self.locate(spec, text).encode(spec, text, out))
    }

    pub(super) fn locate<'a>(&self, spec: &KeySpec, text: &'a [u8]) -> Part<'a> {
        match spec.locate(text, &self.separator).filter(|(first, _)| *first >= 0) {
            None => Part::Missing,
            Some((first, last)) if last < first - 1 => Part::Crossed(last.saturating_sub(first)),
            Some((first, last)) => {
                text.get(first as usize..(last as isize + 1) as usize).map_or(Part::Missing, Part::Bytes)
            }
        }
    }

    /// Whether no two different keys of at most so many fields can tie, so that Hadoop's sort brings
    /// equal keys together. Numbers never do: `1` ties with `1.0`.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub fn tells_keys_apart(&self, key_fields: usize) -> bool {
        // Hadoop's comparator is no order where a field is missing, and only the first never is.
        let covers_the_key = |spec: &KeySpec| {
            !spec.numeric
                && self.separator.len() == 1
                && spec
                    .whole_fields()
                    .is_some_and(|(first, last)| first == 0 && last.is_none_or(|last| last >= key_fields - 1))
        };
        self.specs.first().is_some_and(covers_the_key)
    }
}

/// As Hadoop's comparator takes them.
impl fmt::Display for SortKeys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.specs.iter().map(|spec| format!("-k{spec}")).collect::<Vec<_>>().join(" "))
    }
}

/// What a spec picks from a text.
pub(super) enum Part<'a> {
    Missing,
    Crossed(i32),
    Bytes(&'a [u8]),
}

impl Part<'_> {
    #[inline(always)]
    pub fn encode(self, spec: &KeySpec, text: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let start = out.len();
        match self {
            Self::Missing => out.extend(MISSING),
            Self::Crossed(_) if spec.numeric => return Err(not_a_number(spec, &[], text)),
            Self::Crossed(len) => out.extend(CROSSED.into_iter().chain(len.to_be_bytes())),
            Self::Bytes(bytes) if spec.numeric => {
                Digits::parse_plain(bytes).ok_or_else(|| not_a_number(spec, bytes, text))?.write_ordered(out)
            }
            Self::Bytes(bytes) => {
                if bytes.iter().fold(true, |plain, &byte| plain & (byte > ESCAPE)) {
                    out.extend_from_slice(bytes);
                } else {
                    out.extend(bytes.iter().flat_map(|&byte| [ESCAPE, byte].into_iter().skip((byte > ESCAPE).into())));
                }
                out.push(TEXT_END);
            }
        }
        if spec.reverse {
            out[start..].iter_mut().for_each(|byte| *byte = !*byte);
        }
        Ok(())
    }
}

#[cold]
fn not_a_number(spec: &KeySpec, field: &[u8], text: &[u8]) -> Error {
    let message = format!(
        "{} in {} is not a plain decimal such as -12.5, so the sort key {spec} cannot order it",
        quote(field),
        quote(text)
    );
    Error::data(message).because(OrderFault::NotPlainDecimal)
}

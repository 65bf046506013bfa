//! Hadoop's `FieldSelectionMapReduce`, which makes a record of chosen fields, much as `cut` does.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use bstr::ByteSlice;

use super::class::{Classes, value_of};
use super::refusal::only_in_hadoop;
use super::role::Role;
use super::stream::Emit;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::format::binary::Writable;
use crate::java::unicode;
use crate::job::property::{INPUT_FORMAT, MAP_SELECTION, REDUCE_SELECTION, SELECTION_SEPARATOR, TEXT_INPUT_FORMAT};
use crate::job::settings::{Order, Settings};
use crate::sort::SortKeys;

pub(super) const CLASS: &str = "org.apache.hadoop.mapred.lib.FieldSelectionMapReduce";
/// The highest field number that is accepted. Java would run out of memory on a range far below it.
const LAST_FIELD: usize = 1 << 20;

pub(crate) struct FieldSelection {
    is_mapper: bool,
    /// The setting as it is written, which joins the chosen fields.
    joiner: Vec<u8>,
    /// What the setting matches as a regular expression, which cuts a record.
    separator: Vec<u8>,
    ignores_key: bool,
    key: Fields,
    value: Fields,
    /// The job's comparator. Java's reducer sees all keys that tie under it as the first of them.
    order: Option<SortKeys>,
}

/// The fields that make up a key or a value, counted from 0.
#[derive(Default)]
struct Fields {
    listed: Vec<RangeInclusive<usize>>,
    all_from: Option<usize>,
}

impl FieldSelection {
    pub fn new(settings: &Settings, role: Role) -> Result<Self> {
        let is_mapper = role == Role::Mapper;
        let joiner = settings.separator(SELECTION_SEPARATOR);
        let separator = match &joiner[..] {
            br"\t" => b"\t".to_vec(),
            [b'\\', escaped] | [b'[', escaped, b']'] if escaped.is_ascii_punctuation() => vec![*escaped],
            plain if plain.find_byteset(br"\^$.|?*+()[{").is_none() => plain.to_vec(),
            _ => {
                let problem =
                    format!("Hadoop takes the {SELECTION_SEPARATOR} {} for a regular expression", quote(&joiner));
                return Err(only_in_hadoop(problem));
            }
        };
        let name = if is_mapper { MAP_SELECTION } else { REDUCE_SELECTION };
        let spec = settings.get(name).unwrap_or_else(|| b"0-:".to_vec());
        let mut lists = spec.split_str(":").chain([&b""[..]]).map(Fields::parse);
        let (Some(Some(key)), Some(Some(value))) = (lists.next(), lists.next()) else {
            return Err(Error::usage(format!("the job's {name} is {}; write it like 1,0:2-4,6-", quote(&spec))));
        };
        let is_text = settings.word(INPUT_FORMAT).is_some_and(|class| class == TEXT_INPUT_FORMAT);
        let order = match (!is_mapper).then(|| settings.order()).transpose()? {
            Some(Order::Fields(keys)) => Some(keys),
            _ => None,
        };
        // An open range does nothing in a key.
        let key = Fields { all_from: None, ..key };
        let (key, value) = if is_mapper && key.is_empty() { (value, key) } else { (key, value) };
        Ok(Self { is_mapper, joiner, separator, ignores_key: is_mapper && is_text, key, value, order })
    }

    /// Where no field is chosen, a mapper emits an empty `Text`, and a reducer emits null.
    pub fn classes(&self) -> Classes {
        let class =
            |fields: &Fields| if fields.is_empty() && !self.is_mapper { Writable::Null } else { Writable::Text };
        Classes { key: class(&self.key), value: class(&self.value) }
    }

    /// Emits one record into `sink` for each that `source` emits. `classes` are those of the source's records.
    pub fn run(&self, classes: Classes, source: impl FnOnce(&mut Emit) -> Result<()>, sink: &mut Emit) -> Result<()> {
        let [mut record, mut place, mut last_place, mut group, mut new_key, mut new_value] = [const { Vec::new() }; 6];
        source(&mut |key, value| {
            if let Some(order) = &self.order {
                place.clear();
                order.encode(key, &mut place)?;
                if place != last_place || last_place.is_empty() {
                    std::mem::swap(&mut place, &mut last_place);
                    key.clone_into(&mut group);
                }
            }
            let key = if self.order.is_some() { &group } else { key };
            record.clear();
            if !self.ignores_key {
                classes.key.write_text(value_of(classes.key, key), &mut record);
                // Java's mapper puts nothing between the key and the value.
                record.extend_from_slice(if self.is_mapper { b"" } else { &self.joiner });
            }
            classes.value.write_text(value_of(classes.value, value), &mut record);
            let text: Cow<[u8]> = unicode::reencode(&record);
            let mut fields: Vec<_> = text.split_str(&self.separator).collect();
            while !text.is_empty() && fields.pop_if(|last| last.is_empty()).is_some() {}
            self.key.select(&fields, &self.joiner, &mut new_key);
            self.value.select(&fields, &self.joiner, &mut new_value);
            sink(&new_key, &new_value)
        })
    }
}

impl Fields {
    fn parse(list: &[u8]) -> Option<Self> {
        let mut fields = Self::default();
        let number = |text: &str| text.parse().ok().filter(|&field| field <= LAST_FIELD);
        for item in list.to_str().ok()?.split(',').filter(|item| !item.is_empty()) {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let first = if first.is_empty() { 0 } else { number(first)? };
            match last {
                "" => fields.all_from = Some(first),
                _ => fields.listed.extend(Some(first..=number(last)?).filter(|range| !range.is_empty())),
            }
        }
        Some(fields)
    }

    fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.all_from.is_none()
    }

    fn select(&self, fields: &[&[u8]], joiner: &[u8], out: &mut Vec<u8>) {
        out.clear();
        let rest = self.all_from.unwrap_or(fields.len())..fields.len();
        for index in self.listed.iter().cloned().flatten().chain(rest) {
            out.extend_from_slice(fields.get(index).copied().unwrap_or_default());
            out.extend_from_slice(joiner);
        }
        // Java takes off one character, however long the separator is.
        out.truncate(out.char_indices().next_back().map_or(0, |(start, ..)| start));
    }
}

//! A job's settings: the one place where they are read.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStringExt;

use bstr::ByteSlice;

use super::conflict::Conflict;
use super::property::{self, *};
use crate::error::show::{counted, escape, quote};
use crate::error::{Error, Result};
use crate::format::binary;
use crate::java::unicode;
use crate::record::Delimiter;
use crate::sort::SortKeys;

#[derive(Clone)]
pub(crate) enum Settings {
    /// What Streaming hands to each command, always under the current names.
    Environment,
    /// By their current names, with any `${name}` still in the values.
    Given(BTreeMap<String, String>),
}

impl Settings {
    /// An empty value leaves a setting unset.
    pub fn get(&self, name: &str) -> Option<Vec<u8>> {
        let value = match self {
            Self::Environment => std::env::var_os(property::variable(name)).map(OsStringExt::into_vec),
            Self::Given(values) => values.get(name).map(|value| expanded(value, values).into_bytes()),
        };
        value.filter(|value| !value.is_empty())
    }

    /// Each that was given, with its value.
    pub fn all(&self) -> impl Iterator<Item = (String, String)> {
        let given = if let Self::Given(values) = self { Some(values) } else { None };
        let all = given
            .into_iter()
            .flat_map(|values| values.iter().map(|(name, value)| (name.clone(), expanded(value, values))));
        all.filter(|(_, value)| !value.is_empty())
    }

    /// A name, such as a class's, which Hadoop trims.
    pub fn word(&self, name: &str) -> Option<String> {
        self.get(name).map(|value| unicode::decode(value.trim_ascii()).into_owned())
    }

    pub fn number<T: TryFrom<i64>>(&self, name: &str) -> Result<Option<T>> {
        let parse = |text: String| {
            let number = match text.to_ascii_lowercase().split_once("0x") {
                Some((sign @ ("" | "-"), digits)) => i64::from_str_radix(&format!("{sign}{digits}"), 16),
                _ => text.parse(),
            };
            number.ok().and_then(|number| number.try_into().ok()).ok_or_else(|| {
                let text = quote(text.as_bytes());
                Error::usage(format!("the job's {name} is {text}; set it to a whole number in range"))
            })
        };
        self.word(name).map(parse).transpose()
    }

    pub fn is_false(&self, name: &str) -> bool {
        self.flag(name) == Some(false)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.word(name)?.to_ascii_lowercase().parse().ok()
    }

    /// Zero in a map-only job.
    pub fn reducers(&self) -> Result<u32> {
        Ok(self.number(REDUCES)?.unwrap_or(1))
    }

    pub fn separator(&self, name: &str) -> Vec<u8> {
        self.get(name).unwrap_or_else(|| b"\t".to_vec())
    }

    pub fn key_fields(&self, name: &str) -> Result<usize> {
        Ok(self.number::<i32>(name)?.unwrap_or(1).max(1) as usize)
    }

    /// The command of the mapper, the combiner or the reducer, unless that is a Java class.
    pub fn command(&self, role: &str) -> Option<String> {
        // With no `=` or `&` in it, the whole text is a form's first name.
        self.get(role).and_then(|encoded| Some(form_urlencoded::parse(&encoded).next()?.0.into_owned()))
    }

    /// How records cross one of the [`STREAMS`].
    pub fn framing(&self, stream: &str) -> Framing {
        match &self.get(stream).unwrap_or_default().to_ascii_lowercase()[..] {
            b"keyonlytext" => Framing::KeyOnly,
            b"rawbytes" => Framing::Binary(binary::Framing::RawBytes),
            b"typedbytes" => Framing::Binary(binary::Framing::TypedBytes),
            _ => Framing::Text,
        }
    }

    /// The most values that the aggregate package counts as unique.
    pub fn unique_limit(&self) -> Result<Option<usize>> {
        Ok(self.number::<i64>(UNIQUE_LIMIT)?.filter(|&limit| limit > 0).map(|limit| limit as usize))
    }

    /// What starts a counter or status line on stderr.
    pub fn reporter_prefix(&self) -> String {
        self.get(REPORTER_PREFIX).map_or_else(|| "reporter:".to_owned(), |prefix| prefix.to_str_lossy().into_owned())
    }

    pub fn partitioner_class(&self) -> String {
        self.word(PARTITIONER).unwrap_or_else(|| HASH_CLASS.to_owned())
    }

    /// The options of `KeyFieldBasedPartitioner`. A number of fields overrides them.
    pub fn key_specs(&self) -> Result<String> {
        Ok(match self.number::<i32>(KEY_SPEC_FIELDS)? {
            Some(..1) => String::new(),
            Some(fields) => format!("-k1,{fields}"),
            None => unicode::decode(&self.get(KEY_SPECS).unwrap_or_default()).into_owned(),
        })
    }

    pub fn order(&self) -> Result<Order> {
        Ok(match self.word(COMPARATOR) {
            Some(class) if KEY_FIELD_COMPARATORS.contains(&&*class) => {
                let separator = Delimiter::new(&self.separator(KEY_SPEC_SEPARATOR), KEY_SPEC_SEPARATOR)?;
                let options = self.get(COMPARATOR_OPTIONS).unwrap_or_default();
                SortKeys::from_options(&unicode::decode(&options), separator)?.map_or(Order::Bytes, Order::Fields)
            }
            Some(class) if class != TEXT_COMPARATOR => Order::Unknown(escape(class.as_bytes())),
            _ => Order::Bytes,
        })
    }

    /// A warning, if the comparator will not do what it seems to on keys of so many fields.
    pub fn doubt_about_order(&self, separator: &[u8], fields: usize) -> Result<Option<Error>> {
        if self.get(COMPARATOR_OPTIONS).is_some() && self.get(COMPARATOR).is_none() {
            let class = KEY_FIELD_COMPARATORS[0];
            return Ok(Some(Error::usage(format!(
                "{COMPARATOR_OPTIONS} does nothing without -D {COMPARATOR}={class}"
            ))));
        }
        let Order::Fields(keys) = self.order()? else { return Ok(None) };
        let outside = keys.specs.iter().find(|spec| spec.first_field as usize > fields);
        Ok(outside.filter(|_| keys.separator.bytes() == separator).map(|spec| {
            let (field, fields) = (spec.first_field, counted(fields as u64, "field"));
            Error::usage(format!("the comparator asks for field {field}, but it sees only the key, which has {fields}"))
                .because(Conflict::ComparatorOutsideKey(*spec))
        }))
    }

    pub fn is_routed(&self) -> Result<bool> {
        Ok(self.missing_router_flags(false)?.is_empty() || self.has_ordered_tokens()?)
    }

    /// Whether it hashes only a token's first bytes, and so leaves room for an order.
    pub fn has_ordered_tokens(&self) -> Result<bool> {
        Ok(self.missing_router_flags(true)?.is_empty())
    }

    /// The flags that the job lacks to honour routing tokens, which may carry an order.
    pub fn missing_router_flags(&self, is_ordered: bool) -> Result<Vec<String>> {
        let mut missing = Vec::new();
        for (property, wanted) in router(is_ordered.then_some(self.reducers()?.max(1))) {
            let found = match property {
                KEY_SPECS => self.key_specs()?.replace([' ', 'n', 'r'], "").into_bytes(),
                _ => self.separator(property),
            };
            if found != wanted.as_bytes() {
                let overridden = property == KEY_SPECS && self.get(KEY_SPEC_FIELDS).is_some();
                missing.push(if overridden {
                    format!("-D {property}={wanted} in place of {KEY_SPEC_FIELDS}")
                } else {
                    format!("-D {property}={wanted}")
                });
            }
        }
        if self.partitioner_class() != KEY_FIELD_CLASS {
            missing.push(format!("-partitioner {KEY_FIELD_CLASS}"));
        }
        Ok(missing)
    }
}

/// Puts each setting's value in place of its `${name}`, and gives up on a circle as Hadoop does.
fn expanded(value: &str, values: &BTreeMap<String, String>) -> String {
    const DEEPEST: usize = 20;
    let mut text = value.to_owned();
    for _ in 0..DEEPEST {
        let name = text.split("${").skip(1).find_map(|rest| Some(rest.split_once('}')?.0));
        match name.and_then(|name| Some((name, values.get(current_name(name))?))) {
            Some((name, inner)) => text = text.replacen(&format!("${{{name}}}"), inner, 1),
            None => break,
        }
    }
    text
}

/// How Hadoop sorts a job's keys.
pub(crate) enum Order {
    Bytes,
    Fields(SortKeys),
    /// By the class of this name.
    Unknown(String),
}

/// The values of `-io`. Hadoop takes any other for text.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Framing {
    Text,
    /// Each line is a key, and there are no values.
    KeyOnly,
    Binary(binary::Framing),
}

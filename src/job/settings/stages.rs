//! What the settings say of a job's stages: their commands, how records cross between them, and their order.

use super::Settings;
use crate::error::cause::JobFault;
use crate::error::show::{counted, escape};
use crate::error::{Error, Result};
use crate::format::binary;
use crate::java::unicode;
use crate::job::property::*;
use crate::record::Delimiter;
use crate::sort::SortKeys;

impl Settings {
    /// The command of the mapper, the combiner or the reducer, unless that is a Java class.
    pub fn command(&self, role: &str) -> Option<String> {
        // With no `=` or `&` in it, the whole text is a form's first name.
        self.get(role).and_then(|encoded| Some(form_urlencoded::parse(&encoded).next()?.0.into_owned()))
    }

    /// How records cross one of the [`STREAMS`].
    pub fn framing(&self, stream: &str) -> Framing {
        match self.get(stream).unwrap_or_default() {
            name if name.eq_ignore_ascii_case(b"keyonlytext") => Framing::KeyOnly,
            name => binary::Framing::named(name).map_or(Framing::Text, Framing::Binary),
        }
    }

    /// The first of some settings that has a value other than those with which it does nothing.
    pub fn first_harmful(&self, listed: &[(&'static str, &[&str])]) -> Option<(&'static str, String)> {
        listed.iter().find_map(|(name, harmless)| {
            self.word(name).filter(|value| !harmless.contains(&value.as_str())).map(|value| (*name, value))
        })
    }

    /// The most values that the aggregate package counts as unique.
    pub fn unique_limit(&self) -> Result<Option<usize>> {
        Ok(self.number::<i64>(UNIQUE_LIMIT)?.filter(|&limit| limit > 0).map(|limit| limit as usize))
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
                .because(JobFault::ComparatorOutsideKey(spec.to_string()))
        }))
    }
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

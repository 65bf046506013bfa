//! What the settings say of a job's stages: their commands, how records cross between them, and their order.

use super::Settings;
use crate::error::cause::JobFault;
use crate::error::show::{counted, escape};
use crate::error::{Error, Result};
use crate::format::binary;
use crate::java::unicode;
use crate::job::property::*;
use crate::job::setting_table::{InBoost, InLocalJob, SETTINGS};
use crate::record::Delimiter;
use crate::sort::SortKeys;

impl Settings {
    /// The command of the mapper, the combiner or the reducer, unless that is a Java class.
    pub fn command(&self, role: &str) -> Option<String> {
        // The command is URL-encoded. It has no bare `=` or `&`, so a form's parser returns all of it as the first name.
        self.get(role).and_then(|encoded| Some(form_urlencoded::parse(&encoded).next()?.0.into_owned()))
    }

    /// How records cross one of the [`STREAMS`].
    pub fn framing(&self, stream: &str) -> Framing {
        match self.get(stream).unwrap_or_default() {
            name if name.eq_ignore_ascii_case(b"keyonlytext") => Framing::KeyOnly,
            name => binary::Framing::named(name).map_or(Framing::Text, Framing::Binary),
        }
    }

    /// The name and the value of the first setting that a local job cannot follow.
    pub fn first_refused_locally(&self) -> Option<(&'static str, String)> {
        SETTINGS.iter().find_map(|setting| match setting.local {
            InLocalJob::Refuses(harmless) => self.unless_harmless(setting.name, harmless),
            _ => None,
        })
    }

    /// The name and the value of the first setting with which a job must run unboosted.
    pub fn first_declined_by_boost(&self) -> Option<(&'static str, String)> {
        SETTINGS.iter().find_map(|setting| match setting.boost {
            InBoost::Declines(harmless) => self.unless_harmless(setting.name, harmless),
            _ => None,
        })
    }

    fn unless_harmless(&self, name: &'static str, harmless: &[&str]) -> Option<(&'static str, String)> {
        let is_harmless = |value: &String| harmless.iter().any(|known| known.eq_ignore_ascii_case(value));
        self.word(name).filter(|value| !is_harmless(value)).map(|value| (name, value))
    }

    /// The setting that names the format which writes the job's parts. `-lazyOutput` puts a wrapper around that format.
    pub fn output_format_setting(&self) -> &'static str {
        if self.word(OUTPUT_FORMAT).is_some_and(|class| class == LAZY_CLASS) {
            LAZY_OUTPUT_FORMAT
        } else {
            OUTPUT_FORMAT
        }
    }

    /// Whether the job ships a file that a task finds under this name.
    pub fn ships(&self, name: &str) -> bool {
        let lists = [SHIPPED_FILES, CACHED_FILES].map(|list| self.word(list).unwrap_or_default());
        lists.iter().flat_map(|list| list.split(',')).any(|uri| uri.rsplit(['/', '#']).next() == Some(name))
    }

    /// The names and values of the variables that `-cmdenv` sets. A space ends a value, as it does in Hadoop.
    pub fn added_variables(&self) -> Vec<(String, String)> {
        let added = self.word(ADDED_ENVIRONMENT).unwrap_or_default();
        let pairs = added.split(' ').filter_map(|pair| pair.split_once('='));
        pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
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

    /// A warning, if the comparator will not do what it seems to, on keys that have this many fields.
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
            let field = spec.first_field;
            let has = counted(fields as u64, "field");
            Error::usage(format!("the comparator asks for field {field}, but it sees only the key, which has {has}"))
                .because(JobFault::ComparatorOutsideKey { spec: spec.to_string(), field, key_fields: fields })
        }))
    }
}

/// A command as Streaming keeps it in a setting.
pub(crate) fn encode_command(command: &str) -> String {
    form_urlencoded::byte_serialize(command.as_bytes()).collect()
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

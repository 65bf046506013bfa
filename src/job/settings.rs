//! A job's settings: the one place where they are read.

use std::os::unix::ffi::OsStringExt;

use bstr::ByteSlice;

use super::property::{self, *};
use crate::error::show::{escape, quote};
use crate::error::{Error, Result};
use crate::java::unicode;
use crate::record::Delimiter;
use crate::sort::SortKeys;

#[derive(Clone)]
pub(crate) enum Settings {
    /// What Streaming hands to each command, always under the current names.
    Environment,
}

impl Settings {
    /// An empty value leaves a setting unset.
    pub fn get(&self, name: &str) -> Option<Vec<u8>> {
        let value = match self {
            Self::Environment => std::env::var_os(property::variable(name)).map(OsStringExt::into_vec),
        };
        value.filter(|value| !value.is_empty())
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
        self.word(name).is_some_and(|value| value.eq_ignore_ascii_case("false"))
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
            b"rawbytes" => Framing::RawBytes,
            b"typedbytes" => Framing::TypedBytes,
            _ => Framing::Text,
        }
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

    /// The flags that the job lacks to honour routing tokens.
    pub fn missing_router_flags(&self) -> Result<Vec<String>> {
        let mut missing = Vec::new();
        for (property, wanted) in ROUTER {
            let found = match property {
                KEY_SPECS => self.key_specs()?.replace([' ', 'n', 'r'], "").into_bytes(),
                _ => self.separator(property),
            };
            if found != wanted.as_bytes() {
                let overridden = property == KEY_SPECS && self.get(KEY_SPEC_FIELDS).is_some();
                missing.push(if overridden {
                    format!("-D {KEY_SPEC_FIELDS}=1")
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
    RawBytes,
    TypedBytes,
}

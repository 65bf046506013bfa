//! A job's settings: the one place where they are read.

#[cfg(feature = "cli")]
mod stages;

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStringExt;

use bstr::ByteSlice;
#[cfg(feature = "cli")]
pub(crate) use stages::{Framing, Order, encode_command};

use super::property::{self, *};
use super::setting_table::default_of;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::java::unicode;

#[derive(Clone)]
pub(crate) enum Settings {
    /// What Streaming hands to each command, always under the current names.
    Environment,
    /// The environment of a boosted task, with the plain job's values in place of those that boosting has changed.
    Restored(BTreeMap<&'static str, Option<String>>),
    /// Settings from a command line or a file, by their current names. Each `${name}` in a value is expanded when it is read.
    Given(BTreeMap<String, String>),
}

impl Settings {
    /// An empty value leaves a setting unset.
    pub fn get(&self, name: &str) -> Option<Vec<u8>> {
        let value = match self {
            Self::Environment => std::env::var_os(property::variable(name)).map(OsStringExt::into_vec),
            Self::Restored(values) => values
                .get(name)
                .map_or_else(|| Self::Environment.get(name), |value| value.clone().map(String::into_bytes)),
            Self::Given(values) => values.get(name).map(|value| expanded(value, values).into_bytes()),
        };
        value.filter(|value| !value.is_empty())
    }

    /// Each setting in which these differ from the environment.
    pub fn restored(&self) -> impl Iterator<Item = (&'static str, Option<&str>)> {
        let values = if let Self::Restored(values) = self { Some(values) } else { None };
        values.into_iter().flatten().map(|(name, value)| (*name, value.as_deref()))
    }

    /// It does nothing unless the settings are [`Settings::Given`].
    pub fn set(&mut self, name: &str, value: &str) {
        if let Self::Given(values) = self {
            values.insert(name.to_owned(), value.to_owned());
        }
    }

    /// Each setting that was given, with its value.
    pub fn all(&self) -> impl Iterator<Item = (String, String)> {
        let given = if let Self::Given(values) = self { Some(values) } else { None };
        let all = given
            .into_iter()
            .flat_map(|values| values.iter().map(|(name, value)| (name.clone(), expanded(value, values))));
        all.filter(|(_, value)| !value.is_empty())
    }

    /// The value without the blanks around it, as Hadoop reads a class's name or a number.
    pub fn word(&self, name: &str) -> Option<String> {
        self.get(name).map(|value| unicode::decode(value.trim_ascii()).into_owned())
    }

    /// As [`Settings::word`], with Hadoop's default for an unset setting. It is empty if there is no default either.
    pub fn word_or_default(&self, name: &str) -> String {
        self.word(name).unwrap_or_else(|| default_of(name).unwrap_or_default().to_owned())
    }

    pub fn number<T: TryFrom<i64>>(&self, name: &str) -> Result<Option<T>> {
        self.word(name).map(|text| parse_number(name, &text)).transpose()
    }

    /// For a setting that has a default in the table.
    pub fn number_or_default<T: TryFrom<i64>>(&self, name: &str) -> Result<T> {
        parse_number(name, &self.word_or_default(name))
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

    /// Whether each line of one of the streams is a key, with no value.
    pub fn is_key_only(&self, stream: &str) -> bool {
        self.get(stream).is_some_and(|name| name.eq_ignore_ascii_case(b"keyonlytext"))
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

    pub fn is_routed(&self) -> Result<bool> {
        Ok(self.missing_router_flags()?.is_empty())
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

/// Hadoop also reads hexadecimal numbers, after `0x`.
fn parse_number<T: TryFrom<i64>>(name: &str, text: &str) -> Result<T> {
    let number = match text.to_ascii_lowercase().split_once("0x") {
        Some((sign @ ("" | "-"), digits)) => i64::from_str_radix(&format!("{sign}{digits}"), 16),
        _ => text.parse(),
    };
    number.ok().and_then(|number| number.try_into().ok()).ok_or_else(|| {
        let text = quote(text.as_bytes());
        Error::usage(format!("the job's {name} is {text}; set it to a whole number in range"))
    })
}

/// Replaces each `${name}` with that setting's value. Like Hadoop, it stops at the first name that has no value, and
/// gives up on settings that refer to each other.
fn expanded(value: &str, values: &BTreeMap<String, String>) -> String {
    const DEEPEST: usize = 20;
    let mut text = value.to_owned();
    for _ in 0..DEEPEST {
        let names = text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        let name = names.into_iter().find(|name| !name.is_empty() && !name.contains(['$', ' ']));
        match name.and_then(|name| Some((name, of_process(name).or_else(|| values.get(current_name(name)).cloned())?)))
        {
            Some((name, inner)) => text = text.replacen(&format!("${{{name}}}"), &inner, 1),
            None => break,
        }
    }
    text
}

/// The value of one of Java's system properties, or of an environment variable written as `env.X`, `env.X-DEFAULT`
/// or `env.X:-DEFAULT`. The last form also uses the default if the variable is empty.
fn of_process(name: &str) -> Option<String> {
    let variable = |name: &str| std::env::var_os(name).map(|value| value.to_string_lossy().into_owned());
    match name.strip_prefix("env.").map(|rest| rest.split_once('-').ok_or(rest)) {
        Some(Err(name)) => variable(name),
        Some(Ok((name, default))) => match name.strip_suffix(':') {
            Some(name) => variable(name).filter(|value| !value.is_empty()),
            None => variable(name),
        }
        .or_else(|| Some(default.to_owned())),
        None => match name {
            "user.home" => variable("HOME"),
            "user.dir" => std::env::current_dir().ok().map(|folder| folder.display().to_string()),
            "java.io.tmpdir" => Some("/tmp".to_owned()),
            _ => None,
        },
    }
}

//! A partitioner as it was stated, before any file is read. A job keeps this, to print or to run.

use std::path::PathBuf;

use super::lookup::Unlisted;
use super::scheme::{PARTITIONERS, Scheme};
use crate::error::cause::PlaceFault;
use crate::error::show::quote;
use crate::error::{Error, Result};

/// A name from [`PARTITIONERS`], with the options that were given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Choice {
    /// None is Hadoop's default.
    pub name: Option<&'static str>,
    pub key_specs: Vec<String>,
    pub key_field_separator: Option<Vec<u8>>,
    pub left_offset: Option<i32>,
    pub right_offset: Option<i32>,
    pub split_points: Option<PathBuf>,
    pub max_length: Option<u32>,
    pub table: Option<PathBuf>,
    pub unlisted: Option<Unlisted>,
    pub max_parallelism: Option<u32>,
}

impl Choice {
    pub fn named(name: &'static str) -> Self {
        Self { name: Some(name), ..Self::default() }
    }

    pub fn key_field(spec: &str, separator: &[u8]) -> Self {
        let key_field_separator = (separator != b"\t").then(|| separator.to_vec());
        Self { key_specs: vec![spec.to_owned()], key_field_separator, ..Self::named("key-field") }
    }

    /// Every partitioner that needs no file, and the commonest use of `key-field`.
    pub fn plain() -> impl Iterator<Item = Self> {
        PARTITIONERS.iter().flat_map(|&(name, _, scheme)| match scheme() {
            Scheme::Range(_) | Scheme::Table(..) => vec![],
            Scheme::KeyField { .. } => vec![Self::named(name), Self::key_field("1,1", b"\t")],
            _ => vec![Self::named(name)],
        })
    }

    pub fn name(&self) -> &'static str {
        self.name.unwrap_or(Scheme::Text.name())
    }

    /// Each option that was given: the partitioner that takes it, its word in a command, and its value.
    pub fn options(&self) -> Vec<(&'static str, &'static str, Vec<u8>)> {
        let number = |number: Option<i64>| number.map(|number| number.to_string().into_bytes());
        let path = |path: &Option<PathBuf>| path.clone().map(|path| path.into_os_string().into_encoded_bytes());
        let unlisted = self.unlisted.map(|unlisted| match unlisted {
            Unlisted::Error => "error".into(),
            Unlisted::Hash => "hash".into(),
            Unlisted::Partition(partition) => partition.to_string().into_bytes(),
        });
        let options = [
            ("key-field", "--key-field-separator", self.key_field_separator.clone()),
            ("binary", "--left-offset", number(self.left_offset.map(i64::from))),
            ("binary", "--right-offset", number(self.right_offset.map(i64::from))),
            ("range", "--split-points", path(&self.split_points)),
            ("length", "--max-length", number(self.max_length.map(i64::from))),
            ("table", "--table", path(&self.table)),
            ("table", "--unlisted", unlisted),
            ("flink", "--max-parallelism", number(self.max_parallelism.map(i64::from))),
        ];
        let specs = self.key_specs.iter().map(|spec| ("key-field", "-k", spec.clone().into_bytes()));
        specs.chain(options.into_iter().filter_map(|(name, option, value)| Some((name, option, value?)))).collect()
    }

    /// The scheme with its options. Its table or its split points are still empty.
    pub fn scheme(&self) -> Result<Scheme> {
        let listed = PARTITIONERS.iter().find(|(name, ..)| *name == self.name());
        let mut scheme = listed.ok_or_else(|| Error::usage(format!("there is no partitioner {}", self.name())))?.2();
        match &mut scheme {
            Scheme::Binary { left_offset, right_offset } => {
                *left_offset = self.left_offset.unwrap_or(*left_offset);
                *right_offset = self.right_offset.unwrap_or(*right_offset);
            }
            Scheme::KeyField { options, separator } => {
                *options = self.key_options()?;
                self.key_field_separator.iter().for_each(|given| separator.clone_from(given));
            }
            Scheme::Length { max_length } => *max_length = self.max_length,
            Scheme::Table(_, unlisted) => *unlisted = self.unlisted.unwrap_or(*unlisted),
            Scheme::Flink { max_parallelism } => *max_parallelism = self.max_parallelism,
            _ => {}
        }
        Ok(scheme)
    }

    fn key_options(&self) -> Result<String> {
        // Hadoop would pass over the word after a space, unless that is a spec too.
        let is_whole = |spec: &&String| {
            !spec.trim().is_empty() && spec.split_ascii_whitespace().skip(1).all(|word| word.starts_with('-'))
        };
        if let Some(spec) = self.key_specs.iter().find(|spec| !is_whole(spec)) {
            let message = format!("{} is not one key spec", quote(spec.as_bytes()));
            return Err(Error::usage(message).because(PlaceFault::SeveralSpecs));
        }
        Ok(self.key_specs.iter().map(|spec| format!("-k{spec}")).collect::<Vec<_>>().join(" "))
    }
}

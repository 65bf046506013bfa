//! The partitioner that a job's settings describe.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use super::property::*;
use super::settings::{Order, Settings};
use crate::error::cause::PlaceFault;
use crate::error::show::{escape, quote};
use crate::error::{Error, Result};
use crate::partition::{Choice, Scheme};

impl Settings {
    /// The name of the partitioner that equals the job's class.
    pub fn partitioner_name(&self) -> Result<&'static str> {
        match self.partitioner_class().as_str() {
            HASH_CLASS => Ok("text"),
            BINARY_CLASS => Ok("binary"),
            KEY_FIELD_CLASS => Ok("key-field"),
            RANGE_CLASS => Ok("range"),
            class => {
                let message =
                    format!("the job's partitioner, {}, is not one that partcomb knows", escape(class.as_bytes()));
                Err(Error::usage(message).because(PlaceFault::UnknownClass))
            }
        }
    }

    /// As [`Choice::scheme`], with the job's setting for each option that was not stated.
    pub fn scheme(&self, choice: &Choice) -> Result<Scheme> {
        let mut scheme = choice.scheme()?;
        match &mut scheme {
            Scheme::Binary { left_offset, right_offset } => {
                let left = (left_offset, choice.left_offset, LEFT_OFFSET);
                for (offset, stated, name) in [left, (right_offset, choice.right_offset, RIGHT_OFFSET)] {
                    if stated.is_none() {
                        *offset = self.number(name)?.unwrap_or(*offset);
                    }
                }
            }
            Scheme::KeyField { options, separator } => {
                if choice.key_specs.is_empty() {
                    *options = self.key_specs()?;
                }
                if choice.key_field_separator.is_none() {
                    *separator = self.separator(KEY_SPEC_SEPARATOR);
                }
            }
            Scheme::Range(points) => {
                points.binary_search = self.is_false(NATURAL_ORDER);
                // Without its trie, Hadoop asks the comparator.
                if points.binary_search && choice.split_points.is_none() && !matches!(self.order()?, Order::Bytes) {
                    let message = format!("with {NATURAL_ORDER}=false, the job cuts its ranges by its comparator");
                    return Err(Error::usage(message).because(PlaceFault::RangesByComparator));
                }
            }
            _ => {}
        }
        Ok(scheme)
    }

    /// Hadoop looks for its default name in the task's folder, and for any other on the job's file system.
    pub fn split_points_in_task(&self) -> Result<PathBuf> {
        let path = self.get(SPLIT_POINTS).unwrap_or_else(|| DEFAULT_SPLIT_POINTS.into());
        let is_local = path == DEFAULT_SPLIT_POINTS.as_bytes()
            || !path.contains(&b':') && self.get(FILE_SYSTEM).is_none_or(|system| system.starts_with(b"file:"));
        match path.strip_prefix(b"file:").or(is_local.then_some(&path)) {
            Some(local) => Ok(OsString::from_vec(local.to_vec()).into()),
            None => {
                let message = format!("the job's split points, {}, are not a local file", quote(&path));
                Err(Error::usage(message).because(PlaceFault::RemoteSplitPoints))
            }
        }
    }
}

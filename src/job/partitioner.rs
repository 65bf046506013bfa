//! The partitioner that a job's settings describe.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use super::property::*;
use super::settings::{Order, Settings};
use crate::error::cause::PlaceFault;
use crate::error::show::{escape, quote};
use crate::error::{Error, Result};
use crate::partition::{Scheme, SplitPoints};

impl Settings {
    /// The scheme that equals the job's class, before any of its options is set.
    pub fn partitioner_scheme(&self) -> Result<Scheme> {
        match self.partitioner_class().as_str() {
            HASH_CLASS => Ok(Scheme::Text),
            BINARY_CLASS => Ok(Scheme::Binary { left_offset: 0, right_offset: -1 }),
            KEY_FIELD_CLASS => Ok(Scheme::KeyField { options: String::new(), separator: b"\t".into() }),
            RANGE_CLASS => Ok(Scheme::Range(SplitPoints::default())),
            class => {
                let message =
                    format!("the job's partitioner, {}, is not one that partcomb knows", escape(class.as_bytes()));
                Err(Error::usage(message).because(PlaceFault::UnknownClass))
            }
        }
    }

    /// Gives a scheme the options that the job sets for it. `has_other_points` says that a range will
    /// not read the job's own split points.
    pub fn with_options(&self, mut scheme: Scheme, has_other_points: bool) -> Result<Scheme> {
        match &mut scheme {
            Scheme::Binary { left_offset, right_offset } => {
                *left_offset = self.number(LEFT_OFFSET)?.unwrap_or(*left_offset);
                *right_offset = self.number(RIGHT_OFFSET)?.unwrap_or(*right_offset);
            }
            Scheme::KeyField { options, separator } => {
                *options = self.key_specs()?;
                *separator = self.separator(KEY_SPEC_SEPARATOR);
            }
            Scheme::Range(points) => {
                points.binary_search = self.is_false(NATURAL_ORDER);
                // In a binary search, Hadoop compares keys with the split points by the job's comparator.
                if points.binary_search && !has_other_points && !matches!(self.order()?, Order::Bytes) {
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

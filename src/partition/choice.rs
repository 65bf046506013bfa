//! A partitioner as a user or a job has chosen it, before the number of partitions is applied.

use std::path::PathBuf;

use super::engines::spark_rdd::ScalaVersion;
use super::partitioner::Partitioner;
use super::scheme::{PARTITIONERS, Scheme};
use crate::error::show::path_name;
use crate::error::{Error, Result};

/// A scheme with its options, and the file that holds its table or split points. A job's description keeps this, so
/// that it can be printed as options or turned into a [`Partitioner`].
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    /// A table or split points in here are empty until `file` has been read.
    pub scheme: Scheme,
    pub file: Option<PathBuf>,
}

impl From<Scheme> for Choice {
    fn from(scheme: Scheme) -> Self {
        Self { scheme, file: None }
    }
}

impl Choice {
    pub fn key_field(spec: &str, separator: &[u8]) -> Self {
        Scheme::KeyField { options: format!("-k{spec}"), separator: separator.to_vec() }.into()
    }

    /// Every partitioner that needs no file. `key-field` is also listed with `-k 1,1`, and `spark-rdd` with each
    /// version of Scala.
    pub fn plain() -> impl Iterator<Item = Self> {
        PARTITIONERS.iter().flat_map(|(.., scheme)| match scheme() {
            Scheme::Range(_) | Scheme::Table(..) => vec![],
            scheme @ Scheme::KeyField { .. } => vec![scheme.into(), Self::key_field("1,1", b"\t")],
            Scheme::SparkRdd => [Scheme::SparkRdd.into()].into_iter().chain(Self::scala_versions()).collect(),
            scheme => vec![scheme.into()],
        })
    }

    pub fn scala_versions() -> [Self; 2] {
        [ScalaVersion::V2_12, ScalaVersion::V2_13].map(|version| Scheme::SparkRddOn(version).into())
    }

    /// Whether a simpler entry of [`Choice::plain`] places a key of this many columns in the same way. The version of
    /// Scala matters only for two or more columns.
    pub fn is_redundant_for(&self, columns: usize) -> bool {
        columns < 2 && matches!(self.scheme, Scheme::SparkRddOn(_))
    }

    pub fn partitioner(&self, partitions: u32) -> Result<Partitioner> {
        Partitioner::new(self.scheme.clone(), partitions).map_err(|error| self.about_points(error))
    }

    /// Call this if the user gave no number of partitions. It refuses split points, which the default of one partition
    /// would ignore.
    pub fn check_count_is_implied(&self) -> Result<()> {
        let Scheme::Range(points) = &self.scheme else { return Ok(()) };
        points.check_count(1).map_err(|error| self.about_points(error))
    }

    /// Whether this is a range partitioner that compares lines by sort keys, and not keys by their bytes.
    pub fn has_order(&self) -> bool {
        matches!(&self.scheme, Scheme::Range(points) if points.order.is_some())
    }

    /// Puts the split-point file's name in front of an error from a range partitioner.
    fn about_points(&self, error: Error) -> Error {
        match (&self.scheme, &self.file) {
            (Scheme::Range(_), Some(path)) => error.about(path_name(path)),
            _ => error,
        }
    }
}

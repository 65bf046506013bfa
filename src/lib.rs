//! Partitions, sorts and combines key/value lines exactly as Hadoop's Java does.
//!
//! A [`Partitioner`] gives one key's partition. [`partition()`], [`sort()`], [`combine()`] and [`reduce`] run
//! over the [`Lines`] of any reader, as the commands of the same names do. A mapper or a reducer of your own reads
//! [`Records`] and writes to an [`Output`], both of which it gets from its [`Job`].
//!
//! ```
//! use partcomb::{Combiner, Lines, Op};
//!
//! // A combiner may run on any part of the data, any number of times.
//! let combiner = Combiner::new(&[Op::Count, Op::Sum]);
//! let mut partials = Vec::new();
//! partcomb::combine(Lines::new(&b"a\t0.1\na\t0.2\n"[..]), &combiner, &mut partials)?;
//! partials.extend_from_slice(b"b\t7\na\t1\n");
//!
//! let mut result = Vec::new();
//! partcomb::reduce(Lines::new(&partials[..]), &combiner, &mut result)?;
//! assert_eq!(result, b"a\t3\t1.3\nb\t1\t7\n");
//! # Ok::<(), partcomb::Error>(())
//! ```
//!
//! Turn the default `cli` feature off to build without the executable's dependencies.

// Without a feature, what only that feature calls is unused. The full build still reports dead code.
#![cfg_attr(not(feature = "parquet"), allow(dead_code, unused_imports))]

// Words that the code uses throughout:
//
// - A chunk is a buffer of whole records, which one thread works on. A batch is a few hundred records of a chunk,
//   with their keys and cells located.
// - To place a record is to find its partition.
// - A fault is the error of a bad record. A function that returns a batch and a fault has stopped the batch before
//   that record, so that the caller can process the good records first.
// - A native cell is in a binary file's own form, and not text.
// - A partial is a result of `combine`, which can be combined again. A packed state is the same in binary form.

// Each group of modules imports only from the groups below it.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

mod api;

#[cfg(feature = "cli")]
mod launch;

#[cfg(feature = "cli")]
mod runner;

#[cfg(feature = "cli")]
mod task;

mod job;

#[cfg(feature = "cli")]
mod analysis;

mod stage;

mod pipeline;

mod combine;
mod partition;

mod sort;

mod format;

mod io;

mod record;

mod number;

mod simd;

mod java;

mod sync;

mod error;

pub use api::{Emitter, Job, Lines, Output, Record, Records, Sorter, Values, combine, partition, reduce, sort};
pub use combine::Op;
pub use error::{Error, ErrorKind, Result};
pub use partition::{Partitioner, ScalaVersion, Scheme, SplitPoints, Table, Unlisted};
pub use record::{KeyRule, TypedValue};
pub use stage::{Combiner, Group, Totals};
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub use task::boosted::unpack_block;

//! The library's entry points. This file has those that process a whole reader, and the others have those for writing a
//! mapper or a reducer.

mod job;
mod output;
mod records;
mod sorter;

use std::fmt;
use std::io::{Read, Write};

pub use job::Job;
pub use output::{Emitter, Output};
pub use records::{Record, Records, Values};
pub use sorter::{Sorter, sort};

use crate::combine::Form;
use crate::error::Result;
use crate::error::show::escape;
use crate::format::{Input, SourceOptions};
use crate::io::Silent;
use crate::partition::{Partitioner, Placer, Selector};
use crate::pipeline::Source;
use crate::record::KeyRule;
use crate::stage::{self, Combiner, Tag, Totals};

/// Records to read, and how to read them.
///
/// LF, CRLF and a lone CR each end a line. A byte-order mark is dropped, and UTF-16 that has one is
/// decoded.
pub struct Lines<'a> {
    input: Input<'a>,
    options: SourceOptions,
    threads: usize,
}

impl<'a> Lines<'a> {
    /// Reads from `reader`, which need not be buffered.
    pub fn new(reader: impl Read + Send + 'a) -> Self {
        Self { input: Input::from_reader("input", reader), options: SourceOptions::default(), threads: 1 }
    }

    /// Sets the name that error messages give this input.
    #[must_use]
    pub fn name(mut self, name: &str) -> Self {
        self.input.name = escape(name.as_bytes());
        self
    }

    /// Sets where each line's key ends. By default it ends at the first tab.
    #[must_use]
    pub fn key_rule(mut self, rule: KeyRule) -> Self {
        self.options.rule = rule;
        self
    }

    /// Sets whether the input has a header that names the columns. The header is the first line that is not blank,
    /// except that a title followed by a blank line is skipped. With a header, a row with more cells is an error, and a
    /// line that repeats the header is skipped.
    #[must_use]
    pub fn header(mut self, header: bool) -> Self {
        self.options.header = header;
        self
    }

    /// If true, bytes at the start that look like a byte-order mark are kept as part of the first key.
    #[must_use]
    pub fn raw(mut self, raw: bool) -> Self {
        (self.input.raw, self.options.raw_output) = (raw, raw);
        self
    }

    /// The length in bytes above which a line is refused; 64 MiB by default, and 1 GiB at most.
    #[must_use]
    pub fn max_line(mut self, bytes: usize) -> Self {
        self.options.max_line = bytes.min(SourceOptions::LARGEST_MAX_LINE);
        self
    }

    /// The most threads to use; one by default. The output does not depend on it.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Returns a reader that gives the records one by one, on this thread. It skips the header, if there is one.
    pub fn records(self) -> Records<'a> {
        Records::new(self)
    }

    fn source(self) -> Source<'a> {
        Source { inputs: vec![self.input], options: self.options, monitor: &Silent, threads: Some(self.threads) }
    }
}

impl fmt::Debug for Lines<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lines").field("name", &self.input.name).finish_non_exhaustive()
    }
}

/// Writes each line with its partition number and the separator in front.
///
/// ```
/// use partcomb::{Lines, Partitioner, Scheme};
///
/// let mut out = Vec::new();
/// partcomb::partition(Lines::new(&b"hello\t1\r\n"[..]), &Partitioner::new(Scheme::Text, 10)?, &mut out)?;
/// assert_eq!(out, b"3\thello\t1\n");
/// # Ok::<(), partcomb::Error>(())
/// ```
///
/// # Errors
/// If reading or writing fails, or a key has no partition. The lines before it have been written.
pub fn partition(lines: Lines, partitioner: &Partitioner, mut out: impl Write + Send) -> Result<Totals> {
    stage::tag(lines.source(), Placer::new(Selector::default(), partitioner.clone()), Tag::Number, &mut out)
}

/// Collapses equal keys into partial results, which are valid input to this and to [`reduce`].
///
/// # Errors
/// If the options contradict each other, reading or writing fails, or a record does not fit the
/// operations.
pub fn combine(lines: Lines, combiner: &Combiner, mut out: impl Write + Send) -> Result<Totals> {
    stage::group(combiner, Form::Partial, lines.source(), &mut out)
}

/// Writes the final result, one line for each key.
///
/// # Errors
/// As for [`combine()`], and if spilling fails or one key's values outgrow the memory.
pub fn reduce(lines: Lines, combiner: &Combiner, mut out: impl Write + Send) -> Result<Totals> {
    stage::group(combiner, Form::Final, lines.source(), &mut out)
}

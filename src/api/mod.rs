//! The library's entry points: for whole readers here, and for writing a task in the other files.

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
    /// The reader needs no buffer of its own.
    pub fn new(reader: impl Read + Send + 'a) -> Self {
        Self { input: Input::from_reader("input", reader), options: SourceOptions::default(), threads: 1 }
    }

    /// What errors call this input.
    #[must_use]
    pub fn name(mut self, name: &str) -> Self {
        self.input.name = escape(name.as_bytes());
        self
    }

    /// Where keys end; at the first tab by default.
    #[must_use]
    pub fn key_rule(mut self, rule: KeyRule) -> Self {
        self.options.rule = rule;
        self
    }

    /// Whether a header names the columns. It is the first line that is not blank, below any title that a blank line
    /// sets apart. A row with more cells is then an error, and a line that repeats the header is no record.
    #[must_use]
    pub fn header(mut self, header: bool) -> Self {
        self.options.header = header;
        self
    }

    /// Whether bytes that look like a byte-order mark are part of the first key.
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

    /// For going through them one by one, on this thread. A header is passed over.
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

/// Writes each line behind its partition and the separator.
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

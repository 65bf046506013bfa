//! Sorting a whole reader.

use std::io::Write;
use std::path::PathBuf;

use super::Lines;
use crate::error::Result;
use crate::record::key_spec::KeySpec;
use crate::sort::budget::{DEFAULT_BUDGET, LARGEST_BUDGET};
use crate::sort::{Repeats, Resources, SortKeys};
use crate::stage::{self, Sorting, Totals};

/// The options of [`sort()`]. By default lines go in the order of their keys' bytes, as in Hadoop.
///
/// ```
/// let newest_first = partcomb::Sorter::new().key("1,1")?.key("2,2nr")?.unique(true).memory(64 << 20);
/// # Ok::<(), partcomb::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Sorter {
    specs: Vec<KeySpec>,
    unique: bool,
    memory: Option<usize>,
    temp_dir: Option<PathBuf>,
}

impl Sorter {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a sort key, written as for `partcomb sort -k`. For example, `2,2nr` orders by the second field, numerically
    /// and in reverse.
    ///
    /// # Errors
    /// If the text is malformed.
    pub fn key(mut self, spec: &str) -> Result<Self> {
        self.specs.push(KeySpec::parse_sort_key(spec)?);
        Ok(self)
    }

    /// Whether only the first of the lines that tie is kept.
    #[must_use]
    pub fn unique(mut self, unique: bool) -> Self {
        self.unique = unique;
        self
    }

    /// The bytes that sorting may take before it spills; 256 MiB by default.
    #[must_use]
    pub fn memory(mut self, bytes: usize) -> Self {
        self.memory = Some(bytes.min(LARGEST_BUDGET));
        self
    }

    /// Sets the folder for temporary files. The default is [`std::env::temp_dir`].
    #[must_use]
    pub fn temp_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.temp_dir = Some(folder.into());
        self
    }
}

/// Writes the lines in sorted order. The sort is stable: lines that tie keep the order of the input.
///
/// ```
/// use partcomb::{Lines, Sorter};
///
/// let mut out = Vec::new();
/// partcomb::sort(Lines::new(&b"a\t9\nb\t10\n"[..]), &Sorter::new().key("2,2nr")?, &mut out)?;
/// assert_eq!(out, b"b\t10\na\t9\n");
/// # Ok::<(), partcomb::Error>(())
/// ```
///
/// # Errors
/// If reading, writing or spilling fails, a numeric field is no number, or no line has a sort key's field.
pub fn sort(lines: Lines, sorter: &Sorter, mut out: impl Write + Send) -> Result<Totals> {
    let resources = Resources {
        memory: sorter.memory.unwrap_or(DEFAULT_BUDGET),
        temp_dir: sorter.temp_dir.clone().unwrap_or_else(std::env::temp_dir),
        threads: lines.threads,
        isa: lines.options.isa,
    };
    let order = SortKeys::new(sorter.specs.clone(), lines.options.rule.separator.clone());
    let repeats = if sorter.unique { Repeats::Drop } else { Repeats::Keep };
    stage::sort(&Sorting { repeats, ..Sorting::new(order, resources) }, lines.source(), &mut out)
}

//! The user's options for reading the inputs.

use super::{Dialect, Format};
use crate::error::cause::FileFault;
use crate::error::{Error, Result};
use crate::record::{KeyRule, Selection};
use crate::simd::Isa;

/// The default size of a chunk. A chunk and its output then fit in one core's cache.
const CHUNK_SIZE: usize = 128 << 10;

/// How to read the inputs, as far as that is the same for every command. The default is Hadoop's key/value lines.
#[derive(Clone, Debug)]
pub(crate) struct SourceOptions {
    pub isa: Isa,
    pub format: Format,
    pub rule: KeyRule,
    pub selection: Selection,
    /// How many lines to skip at the start of each input.
    pub skip_lines: u64,
    pub header: bool,
    /// Whether the header is also written to the output. It is not in a task, where Hadoop would take it for a record.
    pub passes_header_on: bool,
    /// Whether the output's reader leaves a byte-order mark alone. A first key that looks like one then needs no
    /// protection.
    pub raw_output: bool,
    /// Whether the user gave no separator, so that the reader checks whether a table uses another one.
    pub separator_is_open: bool,
    /// Whether a cell with an unclosed quote is an error outside CSV. It suggests a CSV file that is being split inside
    /// its quotes.
    pub refuses_open_quotes: bool,
    /// Whether a CSV cell that holds a line end is an error.
    pub needs_single_lines: bool,
    /// Whether a row of only empty cells is a record. It is where some input is a Parquet file, which has no blank lines.
    pub keeps_empty_rows: bool,
    /// The name of the input that the output will replace. Reading it fails if that would lose more than its order.
    pub replaced_input: Option<String>,
    pub max_line: usize,
    /// How much is read at a time, unless the command needs chunks of its own size.
    pub chunk_size: usize,
}

impl SourceOptions {
    pub const DEFAULT_MAX_LINE: usize = 64 << 20;
    /// The highest value of `max_line`. Positions in a chunk have 32 bits, and Java's own lengths have 31.
    pub const LARGEST_MAX_LINE: usize = 1 << 30;

    /// Refuses to go on if `name` is the input that the output will replace. `loss` completes "replacing it would …".
    pub fn check_is_not_replaced(&self, name: &str, loss: &str) -> Result<()> {
        if self.replaced_input.as_deref() != Some(name) {
            return Ok(());
        }
        Err(Error::usage(format!("{name} is also the output, and replacing it would {loss}"))
            .because(FileFault::ChangedInPlace))
    }

    pub fn dialect(&self) -> Dialect {
        Dialect {
            separator: self.rule.separator.clone(),
            is_csv: matches!(self.format, Format::Csv),
            has_blanks: matches!(self.format, Format::Blanks),
            nulls: self.selection.nulls.clone(),
        }
    }
}

impl Default for SourceOptions {
    fn default() -> Self {
        Self {
            isa: Isa::best(),
            format: Format::Lines,
            rule: KeyRule::default(),
            selection: Selection::default(),
            skip_lines: 0,
            header: false,
            passes_header_on: true,
            raw_output: false,
            separator_is_open: false,
            refuses_open_quotes: false,
            needs_single_lines: false,
            keeps_empty_rows: false,
            replaced_input: None,
            max_line: Self::DEFAULT_MAX_LINE,
            chunk_size: CHUNK_SIZE,
        }
    }
}

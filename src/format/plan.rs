//! The reading plan: the user's options, fitted to what a command needs.

use super::{Format, Results, SourceOptions};
use crate::io::Limits;
use crate::record::{Column, Key, ValueCells};

/// What a command needs from its input. It starts from [`Needs::KEYS`] or [`Needs::RECORDS`].
#[derive(Clone, Debug)]
pub(crate) struct Needs {
    /// Whether a batch's lines must be the whole records. If not, a binary format may read only the keys.
    pub whole_records: bool,
    /// Whether the command needs both a partition key and an order key. If not, the partition key is used for both.
    pub both_keys: bool,
    pub key_form: KeyForm,
    /// The cells to cut besides the key.
    pub values: ValueCells,
    /// Whether an unquoted empty cell is missing, besides the texts that the user has named.
    pub empty_is_missing: bool,
    /// The kind of result that will be written, if an operation reads the values. Only binary records need it.
    pub results: Option<Results>,
    /// The factor by which a line may exceed the user's `--max-line`.
    pub line_factor: usize,
    /// If set, every chunk is filled to this size, even if that means waiting for a pipe.
    pub full_chunks: Option<usize>,
}

/// The form in which a batch's `keys()` are given, if the keys have types.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum KeyForm {
    Text,
    /// Text that is the same for equal values, so that `01` and `1` are one key.
    ByValue,
    /// Bytes that compare as the values do, if the file stores the keys with a type. They are not for printing.
    Ordered,
    /// The command reads only `key_columns()`, so a binary format need not print keys or lines as text.
    Unused,
}

impl Needs {
    /// The partition key alone.
    pub const KEYS: Self = Self {
        whole_records: false,
        both_keys: false,
        key_form: KeyForm::Text,
        values: ValueCells::Uncut,
        empty_is_missing: false,
        results: None,
        line_factor: 1,
        full_chunks: None,
    };

    /// Each record, with its partition key.
    pub const RECORDS: Self = Self { whole_records: true, values: ValueCells::Uncut, ..Self::KEYS };
}

/// How one pass reads its inputs. Only [`ReadPlan::new`] makes one, and nothing can change it.
#[derive(Clone, Debug)]
pub(crate) struct ReadPlan {
    options: SourceOptions,
    needs: Needs,
}

impl ReadPlan {
    pub fn new(mut options: SourceOptions, needs: Needs) -> Self {
        let selection = &mut options.selection;
        if !needs.both_keys {
            selection.order_key = selection.partition_key.clone();
        }
        // Add the empty text last, because a missing result is printed as the first null text.
        selection.nulls.extend(needs.empty_is_missing.then(Vec::new));
        if let (Some(frames), Some(results)) = (options.format.frames(), needs.results) {
            options.format = Format::Framed(frames.holding(results));
        }
        options.max_line = (options.max_line * needs.line_factor).min(SourceOptions::LARGEST_MAX_LINE);
        options.chunk_size = needs.full_chunks.unwrap_or(options.chunk_size);
        Self { options, needs }
    }

    /// The options as they apply to this pass.
    pub fn options(&self) -> &SourceOptions {
        &self.options
    }

    pub fn needs(&self) -> &Needs {
        &self.needs
    }

    pub fn limits(&self) -> Limits {
        let SourceOptions { chunk_size, max_line, .. } = self.options;
        Limits { chunk_size, max_record: max_line, fills: self.needs.full_chunks.is_some() }
    }

    /// Whether more than the key is read.
    pub fn reads_values(&self) -> bool {
        self.needs.whole_records || self.needs.values != ValueCells::Uncut
    }

    /// The column names that the options use, all of which a header must have.
    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.columns().filter_map(|column| match column {
            Column::Name(name) => Some(&name[..]),
            Column::Number(_) | Column::FromEnd(_) => None,
        })
    }

    /// Whether any column is used by its position and not by its name. If so, every input must be rearranged into the
    /// first header's order.
    pub fn goes_by_position(&self) -> bool {
        let selection = &self.options.selection;
        self.needs.whole_records
            || !matches!(self.needs.values, ValueCells::Uncut | ValueCells::Columns(_))
            || [&selection.partition_key, &selection.order_key]
                .iter()
                .any(|key| matches!(key, Key::Leading | Key::WholeLine))
            || self.columns().any(|column| !matches!(column, Column::Name(_)))
    }

    fn columns(&self) -> impl Iterator<Item = &Column> {
        let values = if let ValueCells::Columns(columns) = &self.needs.values { &columns[..] } else { &[] };
        self.options.selection.key_columns().iter().map(|key| &key.column).chain(values.iter().flatten())
    }
}

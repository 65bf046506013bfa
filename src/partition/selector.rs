//! Turns a batch's key columns into what a partitioner sees: plain bytes, or columns with types.

use super::partitioner::Partitioner;
use super::typed::TypedCells;
use crate::error::cause::PlaceFault;
use crate::error::{Error, Result};
use crate::record::{Batch, Cells, ColumnType, Delimiter, Selection};
use crate::simd::slices::{SliceList, Slices, Spans};

/// Says what a partitioner gets of the key that the reader has cut out. The default passes the key on unchanged.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selector {
    /// The type that the user gave each key column, if any. Empty if the key was not chosen by columns.
    pub types: Vec<Option<ColumnType>>,
    /// If set, only the bytes before the first occurrence of this delimiter are partitioned.
    pub prefix: Option<Delimiter>,
    /// Set if the lines are Scala pairs such as `(84,0.5)`, whose brackets must be removed. It holds the texts that
    /// mean null after that.
    pub brackets: Option<Vec<Vec<u8>>>,
    /// Whether to hash the key's text even if the file stores it with a type, as a table or a range does.
    pub is_untyped: bool,
}

/// The keys of a batch as a partitioner gets them: plain bytes, or one typed column after another.
pub(crate) enum PartitionKeys<'a> {
    Bytes(Slices<'a>),
    Typed(Vec<TypedCells<'a>>),
}

/// Scratch space for one key column whose cells must be trimmed or printed as text.
#[derive(Default)]
pub(super) struct Buffers {
    texts: SliceList,
    spans: Spans,
    nulls: Vec<bool>,
}

impl Selector {
    pub fn new(selection: &Selection, prefix: Option<Delimiter>, has_brackets: bool) -> Self {
        let types = selection.key_columns().iter().map(|column| column.kind).collect();
        Self { types, prefix, brackets: has_brackets.then(|| selection.nulls.clone()), is_untyped: false }
    }

    /// Refuses column types, or a number of columns, that the partitioner's engine does not support.
    pub fn check(&self, partitioner: &Partitioner) -> Result<()> {
        self.types.iter().flatten().try_for_each(|&kind| partitioner.check_type(kind))?;
        let is_typed = self.types.iter().flatten().any(|&kind| kind != ColumnType::String);
        if self.types.len() < 2 || !is_typed && !partitioner.hashes_columns() {
            return Ok(());
        }
        partitioner.typed_for(self.types.len())?;
        match self.prefix {
            Some(_) => Err(Error::usage("a key of several columns has no prefix").because(PlaceFault::LacksColumns)),
            None => Ok(()),
        }
    }

    /// Whether [`Selector::select`] needs the key as one text, with its columns printed and joined. If not, the reader
    /// can skip making that text.
    pub fn needs_text(&self, partitioner: &Partitioner) -> bool {
        self.is_untyped || partitioner.typed().is_none() || self.types.len() > 1 && !partitioner.hashes_columns()
    }

    pub(super) fn select<'a>(
        &self,
        batch: Batch<'a>,
        partitioner: &Partitioner,
        buffers: &'a mut Vec<Buffers>,
    ) -> PartitionKeys<'a> {
        let width = batch.key_columns().len();
        buffers.resize_with(width, Buffers::default);
        let Some(typed) = partitioner.typed().filter(|_| !self.needs_text(partitioner)) else {
            // A stored string or byte array is hashed as its raw bytes, which may differ from how it prints. Any other
            // stored key is hashed as printed.
            let stored = batch.key_columns().find(|cells| width == 1 && cells.native == Some(ColumnType::String));
            let slices = stored.filter(|_| !partitioner.reads_printed_keys()).map(|cells| cells.slices);
            let cells = Cells { slices: slices.unwrap_or(batch.partition_keys()), nulls: &[], native: None };
            let Buffers { spans, nulls, .. } = &mut buffers[0];
            return PartitionKeys::Bytes(self.cut(batch, cells, [true, true], spans, nulls).slices);
        };
        let column = |((index, mut cells), buffers): ((usize, Cells<'a>), &'a mut Buffers)| {
            let Buffers { texts, spans, nulls } = buffers;
            let own = cells.native.filter(|&native| typed.has_native(native) && self.prefix.is_none());
            let kind = self.types.get(index).copied().flatten().or(own).unwrap_or_default();
            match cells.native {
                // Hadoop's partitioners have no nulls, so they hash a cell that `--null` names like any other text.
                None if !partitioner.has_typed_values() => cells.nulls = &[],
                Some(native) if !native.is_text() && own != Some(kind) => cells = printed(cells, native, texts),
                Some(native) if native.is_text() => cells.native = None,
                _ => {}
            }
            TypedCells { cells: self.cut(batch, cells, [index == 0, index + 1 == width], spans, nulls), kind }
        };
        let columns: Vec<_> = batch.key_columns().enumerate().zip(buffers).map(column).collect();
        match columns[..] {
            [TypedCells { cells, kind: ColumnType::String }] if cells.nulls.is_empty() => {
                PartitionKeys::Bytes(cells.slices)
            }
            _ => PartitionKeys::Typed(columns),
        }
    }

    /// Trims one key column's cells: removes the brackets if asked, and then keeps only the prefix if one is set.
    fn cut<'a>(
        &self,
        batch: Batch,
        mut cells: Cells<'a>,
        [is_first, is_last]: [bool; 2],
        spans: &'a mut Spans,
        nulls: &'a mut Vec<bool>,
    ) -> Cells<'a> {
        if self.brackets.is_none() && self.prefix.is_none() || cells.native.is_some() {
            return cells;
        }
        spans.set(cells.slices);
        if let Some(null_texts) = &self.brackets {
            // A key of several columns is itself a tuple, as in `((a,1),0.5)`, so it has a second pair of brackets.
            let is_tuple = self.types.len() > 1;
            let opening: &[u8] = if is_tuple { b"((" } else { b"(" };
            for (cell, (start, end)) in cells.slices.iter().zip(spans.starts.iter_mut().zip(&mut spans.ends)) {
                *start += u32::from(is_first && cell.bytes().starts_with(opening)) * opening.len() as u32;
                *end -= u32::from(is_last && is_tuple && cell.bytes().ends_with(b")"));
            }
            nulls.clear();
            nulls.extend(spans.of(cells.slices.data).iter().map(|cell| null_texts.iter().any(|n| n == cell.bytes())));
            cells.nulls = if nulls.contains(&true) { nulls } else { &[] };
        }
        if let Some(prefix) = &self.prefix {
            let whole = Slices { starts: &spans.starts, ..cells.slices };
            prefix.find_all(batch.isa, whole, &mut spans.ends);
        }
        Cells { slices: spans.of(cells.slices.data), ..cells }
    }
}

/// Prints a column that the file stores in binary, so that its cells can be parsed again as another type.
fn printed<'a>(cells: Cells<'a>, native: ColumnType, texts: &'a mut SliceList) -> Cells<'a> {
    let column = TypedCells { cells, kind: native };
    let mut text = Vec::new();
    texts.clear();
    for row in 0..cells.slices.len() {
        text.clear();
        column.write(row, &mut text);
        texts.push(&text);
    }
    Cells { slices: texts.slices(), nulls: cells.nulls, native: None }
}

impl PartitionKeys<'_> {
    /// Appends one row's key as text. Typed keys that the engine takes for equal, such as `1` and `01`, get the same
    /// text.
    #[inline]
    pub fn write(&self, row: usize, separator: &Delimiter, out: &mut Vec<u8>) {
        let columns = match self {
            Self::Bytes(keys) => return out.extend_from_slice(keys.get(row).bytes()),
            Self::Typed(columns) => columns,
        };
        for (index, column) in columns.iter().enumerate() {
            if index > 0 {
                out.extend_from_slice(separator.bytes());
            }
            let start = out.len();
            column.write(row, out);
            if columns.len() > 1 && separator.find(&out[start..]).is_some() {
                out.insert(start, b'"');
                out.push(b'"');
            }
        }
    }
}

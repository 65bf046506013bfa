//! Applies sort keys to lines whose cells the reader has not cut for them, such as those of a split-point file.

use super::keys::SortKeys;
use super::record_order::RecordOrder;
use crate::error::Result;
use crate::format::{Dialect, Needs, ReadPlan, Recutter, SourceOptions};
use crate::record::{Batch, KeyRule, ValueCells};
use crate::simd::Isa;
use crate::simd::slices::{SliceList, Slices};

pub(crate) struct LineOrder {
    pub keys: SortKeys,
    dialect: Dialect,
    isa: Isa,
    order: RecordOrder,
    /// Cuts the cells again, for CSV and for blanks. Plain lines need none.
    recutter: Option<Recutter>,
    encoded: SliceList,
}

impl LineOrder {
    pub fn new(isa: Isa, keys: SortKeys, dialect: Dialect) -> Result<Self> {
        let mut options = SourceOptions {
            isa,
            format: dialect.format(),
            rule: KeyRule { separator: dialect.separator.clone(), fields: 1 },
            ..SourceOptions::default()
        };
        options.selection.nulls.clone_from(&dialect.nulls);
        let order = RecordOrder::new(keys.clone(), &options)?;
        let plan = ReadPlan::new(options, Needs { values: order.values(), ..Needs::RECORDS });
        let recutter = (plan.needs().values != ValueCells::Uncut).then(|| Recutter::new(&plan, None));
        Ok(Self { keys, dialect, isa, order, recutter: recutter.transpose()?, encoded: SliceList::default() })
    }

    pub fn with_keys(&self, keys: SortKeys) -> Result<Self> {
        Self::new(self.isa, keys, self.dialect.clone())
    }

    /// Encodes each line as [`SortKeys::encode`] does. It stops at the first bad line, and gives that line's error too.
    pub fn encode(&mut self, lines: Slices) -> (Slices<'_>, Result<()>) {
        let (batch, mut fault) = match &mut self.recutter {
            Some(recutter) => recutter.cut(lines),
            None => (Batch::of_lines(self.isa, lines, lines.ends), Ok(())),
        };
        let order = self.order.of(batch);
        let mut count = batch.len();
        self.encoded.clear();
        self.encoded.extend_with(0..batch.len(), |row, out| {
            if row < count
                && let Err(error) = order.encode(row, out)
            {
                count = row;
                fault = Err(error.at_record(row));
            }
        });
        (self.encoded.slices().range(0..count), fault)
    }

    pub fn encode_one(&mut self, line: &[u8]) -> Result<Vec<u8>> {
        let lines = SliceList::from_iter([line]);
        let (encoded, fault) = self.encode(lines.slices());
        fault.map(|()| encoded.iter().flat_map(|key| key.bytes()).copied().collect())
    }

    /// A prefix of the line that holds all its sort keys, for use as a split point. None if one of them is empty.
    pub fn split_point<'a>(&self, line: &'a [u8]) -> Option<&'a [u8]> {
        let SortKeys { specs, separator, .. } = &self.keys;
        let has_all =
            |text: &&[u8]| specs.iter().all(|spec| spec.cut(text, separator).is_some_and(|part| !part.is_empty()));
        if self.dialect.has_blanks {
            return has_all(&self.dialect.without_padding(line, &mut Vec::new())).then_some(line);
        }
        let last_field = specs.iter().try_fold(0, |last, spec| Some(last.max(spec.whole_fields()?.1?)));
        let is_plain = |start: &&[u8]| !(self.dialect.is_csv && start.contains(&b'"'));
        let start = last_field.and_then(|last| separator.positions(line).nth(last)).map(|end| &line[..end]);
        start.filter(is_plain).filter(has_all).or(Some(line).filter(has_all))
    }
}

/// A clone has the same sort keys and its own buffers.
impl Clone for LineOrder {
    fn clone(&self) -> Self {
        self.with_keys(self.keys.clone()).expect("the same keys were accepted before")
    }
}

impl std::fmt::Debug for LineOrder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LineOrder").field("keys", &self.keys).finish_non_exhaustive()
    }
}

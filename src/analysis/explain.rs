//! Works out the hashed bytes, the hash and the partition of single keys, for `explain`.

use super::plausible::plausible_types;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::format::{Format, Needs, ReadPlan, Recutter, SourceOptions};
use crate::partition::{PartitionKeys, Partitioner, Placer, Selector};
use crate::record::{Batch, Column, ColumnType, Key, Selection};
use crate::simd::slices::SliceList;

/// What one partitioner does with one key.
pub(crate) struct Answer {
    /// Set if the user gave no type, and this answer supposes that the key has this one.
    pub guess: Option<ColumnType>,
    /// The bytes that were hashed. For a typed key, its values as text.
    pub hashed: Vec<u8>,
    pub is_typed: bool,
    pub hash: Option<i64>,
    pub partition: Result<u32>,
}

/// Explains single keys, which it reads with the same options as a command would read records.
pub(crate) struct Explainer {
    options: SourceOptions,
    selector: Selector,
}

impl Explainer {
    /// There is no header to look names up in. So a named column is taken by its position in `--by`: the first name is
    /// column 1, and so on.
    pub fn new(mut options: SourceOptions, selector: Selector) -> Self {
        if let Key::Columns(columns) = &mut options.selection.partition_key {
            let named = columns.iter_mut().enumerate().filter(|(_, key)| matches!(key.column, Column::Name(_)));
            named.for_each(|(index, key)| key.column = Column::Number(index));
        }
        Self { options, selector }
    }

    /// The first answer is for the key as the user described it. If they gave no type, an answer follows for each type
    /// that the key could have.
    pub fn answers(&self, key: &[u8], partitioner: &Partitioner) -> Result<Vec<Answer>> {
        self.with_batch(key, |batch| {
            let stated = self.answer(batch, self.selector.clone(), partitioner);
            let is_open = matches!(self.selector.types[..], [] | [None]) && !stated.is_typed;
            // Guess types only for engines that have them, since Hadoop's numeric keys have their own partitioners.
            // Leave out types that are rare for keys.
            let is_common = |kind: &ColumnType| match kind {
                ColumnType::TinyInt | ColumnType::SmallInt | ColumnType::Decimal { scale: 0, .. } => false,
                _ => is_open && partitioner.has_typed_values(),
            };
            let kinds = plausible_types([&stated.hashed[..]].into_iter());
            let guessed = kinds.into_iter().filter(is_common).filter_map(|kind| {
                let selector = Selector { types: vec![Some(kind)], ..self.selector.clone() };
                selector.check(partitioner).ok()?;
                Some(Answer { guess: Some(kind), ..self.answer(batch, selector, partitioner) })
            });
            [stated].into_iter().chain(guessed).collect()
        })
    }

    /// Calls `each` with a batch that holds `key` as its only record. The whole text is the key, unless the options
    /// choose columns from it.
    fn with_batch<T>(&self, key: &[u8], each: impl FnOnce(Batch) -> T) -> Result<T> {
        let options = &self.options;
        let lines = SliceList::from_iter([key]);
        if options.selection == Selection::default() && matches!(options.format, Format::Lines) {
            return Ok(each(Batch::of_lines(options.isa, lines.slices(), lines.slices().ends)));
        }
        let mut recutter = Recutter::new(&ReadPlan::new(options.clone(), Needs::KEYS), None)?;
        let (batch, fault) = recutter.cut(lines.slices());
        fault?;
        if batch.len() != 1 || batch.lines.get(0).len() != key.len() {
            return Err(Error::data(format!("{} is not one record, so it has no columns", quote(key))));
        }
        Ok(each(batch))
    }

    fn answer(&self, batch: Batch, selector: Selector, partitioner: &Partitioner) -> Answer {
        let mut placer = Placer::new(selector, partitioner.clone());
        let hashed = placer.hash(batch);
        if let PartitionKeys::Bytes(keys) = hashed.keys {
            let key = keys.get(0).bytes();
            let hash = partitioner.hash(key).ok().and_then(|hash| partitioner.printed_hash(hash));
            let hashed = partitioner.hashed_bytes(key).into_owned();
            let partition = partitioner.partition(key);
            return Answer { guess: None, hashed, is_typed: false, hash, partition };
        }
        let mut text = Vec::new();
        hashed.keys.write(0, &self.options.rule.separator, &mut text);
        let hash = hashed.fault.map(|()| hashed.hashes[0]);
        Answer {
            guess: None,
            hashed: text,
            is_typed: true,
            hash: hash.as_ref().ok().and_then(|&hash| partitioner.printed_hash(hash)),
            partition: hash.map(|hash| partitioner.fold(hash)),
        }
    }
}

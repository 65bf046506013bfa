//! The steps of a search under one reading of the records. Each step tries a family of set-ups, the simplest family
//! first.

use super::evidence::{Evidence, SampledRecords};
use super::set_up::SetUp;
use super::trial::{Contender, Fits, SetUpTrial, Typing};
use crate::analysis::plausible::plausible_types;
use crate::format::SourceOptions;
use crate::partition::{Choice, Scheme};
use crate::record::{Batch, Column, ColumnType, Delimiter, Key, KeyColumn};

const MOST_FIELDS: usize = 4;
const MOST_COLUMNS: usize = 256;
const MOST_PAIRED_COLUMNS: usize = 24;
const MOST_TRIPLED_COLUMNS: usize = 12;
/// The most combinations of types to try for one key. A key that the user named may have many columns, each with
/// several possible types.
const MOST_TYPINGS: usize = 4096;
/// `BinaryPartitioner` is tried with offsets that lie up to this far from either end of the key.
const FARTHEST_OFFSET: i32 = 16;
const PREFIX_ENDS: &[u8] = b":.-_/|#@, ";
/// The texts to try as null. Spark's CSV, Hive's text and the JVM each print it differently.
const NULL_TEXTS: [&[u8]; 4] = [b"", br"\N", b"null", b"NULL"];
/// How many bits of evidence a fit needs to be reported, beyond what the number of tries explains. Hadoop's few plain
/// set-ups get `ANY_MARGIN`, and are reported even if they may be chance. All others get `FAIR_MARGIN`.
pub(super) const ANY_MARGIN: f64 = f64::NEG_INFINITY;
const FAIR_MARGIN: f64 = 3.0;

pub(super) struct Steps<'a> {
    pub reading: &'a SetUp,
    pub evidence: &'a Evidence,
    /// The user's options, if they name the key's columns. Only the types are then varied.
    pub named: Option<&'a SourceOptions>,
    pub is_given: bool,
    pub varies_key_fields: bool,
    pub had_offsets: bool,
}

/// The types to try for one column. None means the column as it is, with no type given.
type Alternatives = Vec<Option<ColumnType>>;

/// The types that one column may have, judging by the evidence.
struct ColumnProfile {
    column: Column,
    /// The possible types, once for no null text, and once for each null text that occurs in the column.
    types: Vec<(Option<&'static [u8]>, Alternatives)>,
}

impl Steps<'_> {
    pub fn run(&self, trial: &mut SetUpTrial, candidates: &[Contender]) -> Option<Fits> {
        if self.named.is_some() {
            return self.run_short(trial, candidates);
        }
        let margin = if self.is_given { ANY_MARGIN } else { FAIR_MARGIN };
        trial.try_key(self.evidence, self.reading, &[Vec::new()], candidates.iter());
        let step = |trial: &mut SetUpTrial, margin: f64, run: &dyn Fn(&mut SetUpTrial)| {
            run(trial);
            trial.end_step(margin)
        };
        trial
            .end_step(margin)
            .or_else(|| step(trial, margin, &|trial| self.try_longer_keys(trial, candidates)))
            .or_else(|| step(trial, margin, &|trial| self.try_fields_and_prefixes(trial, candidates)))
            .or_else(|| step(trial, FAIR_MARGIN, &|trial| self.try_columns(trial, candidates)))
            .or_else(|| step(trial, FAIR_MARGIN, &|trial| self.try_pairs(trial, candidates)))
            .or_else(|| step(trial, FAIR_MARGIN, &|trial| self.try_stored_triples(trial, candidates)))
    }

    /// A shorter search. It tries the key as it is, and then each single column. If the user named the key's columns,
    /// it tries only those.
    pub fn run_short(&self, trial: &mut SetUpTrial, candidates: &[Contender]) -> Option<Fits> {
        let margin = if self.is_given { ANY_MARGIN } else { FAIR_MARGIN };
        if let Some(options) = self.named {
            let shape = |KeyColumn { column, kind }: &KeyColumn| {
                let mut shape = self.shape(column.clone())?;
                shape.types.iter_mut().filter(|_| kind.is_some()).for_each(|(_, types)| *types = vec![*kind]);
                Some(shape)
            };
            let shapes: Vec<_> = options.selection.key_columns().iter().map(shape).collect::<Option<_>>()?;
            self.try_together(trial, &shapes.iter().collect::<Vec<_>>(), candidates);
            return trial.end_step(margin);
        }
        trial.try_key(self.evidence, self.reading, &[Vec::new()], candidates.iter());
        trial.end_step(margin).or_else(|| {
            self.try_columns(trial, candidates);
            trial.end_step(FAIR_MARGIN)
        })
    }

    fn width(&self) -> usize {
        let separator = &self.reading.options.rule.separator;
        match &self.evidence.records {
            SampledRecords::Stored(table) => table.columns.len().min(MOST_COLUMNS),
            SampledRecords::Lines(_) => {
                self.evidence.lines().map(|line| separator.split(line).take(MOST_COLUMNS).count()).max().unwrap_or(1)
            }
        }
    }

    fn is_stored(&self) -> bool {
        matches!(self.evidence.records, SampledRecords::Stored(_))
    }

    fn try_longer_keys(&self, trial: &mut SetUpTrial, candidates: &[Contender]) {
        let rule = &self.reading.options.rule;
        let partitions = self.reading.partitions;
        let lengths =
            if self.varies_key_fields { 2..=self.width().min(MOST_FIELDS) } else { rule.fields..=rule.fields };
        for fields in lengths.filter(|_| !self.is_stored() && !self.reading.has_brackets) {
            let mut base = self.reading.clone();
            let most = fields.min(MOST_FIELDS);
            base.options.rule.fields = fields;
            let specs = (1..=most).flat_map(|first| (first..=most).map(move |last| format!("{first},{last}")));
            let by_spec: Vec<_> = specs
                .filter_map(|spec| {
                    Contender::new(Choice::key_field(&spec, rule.separator.bytes()), partitions..=partitions)
                })
                .collect();
            trial.try_key(self.evidence, &base, &[Vec::new()], candidates.iter().chain(&by_spec));
        }
    }

    /// Tries one of the first few fields as the key, and then each prefix of the key that ends at punctuation.
    fn try_fields_and_prefixes(&self, trial: &mut SetUpTrial, candidates: &[Contender]) {
        let has_fields = self.is_given && !self.is_stored() && !self.had_offsets && !self.reading.options.header;
        for index in (1..self.width().min(MOST_FIELDS)).filter(|_| has_fields) {
            let mut base = self.keyed_by([Column::Number(index)], None);
            base.options.selection.order_key = Key::Leading;
            trial.try_key(self.evidence, &base, &[vec![None]], candidates.iter());
        }
        let ends_in_keys = |batch: Batch| -> Vec<u8> {
            let is_there = |end: &u8| batch.keys().iter().any(|key| key.bytes().contains(end));
            PREFIX_ENDS.iter().copied().filter(is_there).collect()
        };
        for end in self.evidence.cut(&self.reading.options, ends_in_keys).unwrap_or_default() {
            let base = SetUp { prefix: Delimiter::new(&[end], "").ok(), ..self.reading.clone() };
            trial.try_key(self.evidence, &base, &[Vec::new()], candidates.iter());
        }
    }

    /// `BinaryPartitioner` on a range of the key's bytes.
    pub fn run_offsets(&self, trial: &mut SetUpTrial) -> Option<Fits> {
        if self.named.is_some() {
            return None;
        }
        let partitions = self.reading.partitions;
        let offsets = || (0..FARTHEST_OFFSET).chain(-FARTHEST_OFFSET..0);
        // An offset wraps around a shorter key. That would let many pairs stand for the same bytes.
        let shortest = self.evidence.cut(&self.reading.options, |batch| batch.keys().iter().map(|key| key.len()).min());
        let shortest = shortest.flatten().unwrap_or(0).min(i32::MAX as usize) as i32;
        let position = |offset: i32| if offset < 0 { shortest + offset } else { offset };
        let is_within_keys = |&(left, right): &(i32, i32)| {
            0 <= position(left) && position(left) <= position(right) && position(right) < shortest
        };
        let pairs = offsets().flat_map(|left| offsets().map(move |right| (left, right))).filter(is_within_keys);
        let schemes = pairs.map(|(left_offset, right_offset)| Scheme::Binary { left_offset, right_offset });
        let candidates = schemes.filter_map(|scheme| Contender::new(scheme.into(), partitions..=partitions));
        trial.try_key(self.evidence, self.reading, &[Vec::new()], Vec::from_iter(candidates).iter());
        trial.end_step(FAIR_MARGIN)
    }

    fn try_columns(&self, trial: &mut SetUpTrial, candidates: &[Contender]) {
        let most = if self.reading.has_brackets { 1 } else { MOST_COLUMNS };
        self.shapes(most).iter().for_each(|shape| self.try_together(trial, &[shape], candidates));
    }

    fn try_pairs(&self, trial: &mut SetUpTrial, candidates: &[Contender]) {
        if self.reading.has_brackets {
            // The cells at both ends of a tuple still have their brackets, so their types cannot be inferred. Try the
            // common ones.
            let types = [None, Some(ColumnType::Int), Some(ColumnType::BigInt), Some(ColumnType::Double)].to_vec();
            let types = vec![(None, types.clone()), (Some(&b"null"[..]), types)];
            let [first, second] =
                [0, 1].map(|index| ColumnProfile { column: Column::Number(index), types: types.clone() });
            return self.try_together(trial, &[&first, &second], candidates);
        }
        let shapes = self.shapes(MOST_PAIRED_COLUMNS);
        for (first, second) in shapes.iter().flat_map(|first| shapes.iter().map(move |second| (first, second))) {
            if first.column != second.column {
                self.try_together(trial, &[first, second], candidates);
            }
        }
    }

    /// Tries keys of three columns. This is done only for binary files, whose types are known, since there would
    /// otherwise be too many combinations.
    fn try_stored_triples(&self, trial: &mut SetUpTrial, candidates: &[Contender]) {
        let mut shapes = self.shapes(if self.is_stored() { MOST_TRIPLED_COLUMNS } else { 0 });
        shapes.iter_mut().for_each(|shape| shape.types = vec![(None, vec![None])]);
        let count = shapes.len();
        for at in (0..count.pow(3)).map(|index| [index / count / count, index / count % count, index % count]) {
            if at[0] != at[1] && at[0] != at[2] && at[1] != at[2] {
                self.try_together(trial, &at.map(|index| &shapes[index]), candidates);
            }
        }
    }

    /// Tries these columns as the key, with each null text and each combination of their types.
    fn try_together(&self, trial: &mut SetUpTrial, shapes: &[&ColumnProfile], candidates: &[Contender]) {
        let is_seen = |text: &&[u8]| shapes.iter().any(|shape| shape.types.iter().any(|(null, _)| *null == Some(text)));
        for null in [None].into_iter().chain(NULL_TEXTS.into_iter().filter(is_seen).map(Some)) {
            let mut typings: Vec<Typing> = vec![Vec::new()];
            for shape in shapes {
                let (_, types) = shape.types.iter().find(|(own, _)| *own == null).unwrap_or(&shape.types[0]);
                let longer = typings.iter().flat_map(|start| types.iter().map(|&kind| [&start[..], &[kind]].concat()));
                typings = longer.take(MOST_TYPINGS).collect();
            }
            // Skip partitioners that cannot apply. Binary columns are never joined into a string, and Hadoop's
            // partitioners have no nulls.
            let takes_part = |candidate: &&Contender| match &candidate.partitioners[0] {
                partitioner if self.is_stored() => shapes.len() == 1 || partitioner.hashes_columns(),
                partitioner => null.is_none() || partitioner.has_typed_values(),
            };
            let base = self.keyed_by(shapes.iter().map(|shape| shape.column.clone()), null);
            trial.try_key(self.evidence, &base, &typings, candidates.iter().filter(takes_part));
        }
    }

    fn keyed_by(&self, columns: impl IntoIterator<Item = Column>, null: Option<&[u8]>) -> SetUp {
        let mut set_up = self.reading.clone();
        let selection = &mut set_up.options.selection;
        selection.set_key(Key::Columns(columns.into_iter().map(|column| KeyColumn { column, kind: None }).collect()));
        if !self.varies_key_fields || self.named.is_some_and(|named| named.selection.places_apart()) {
            selection.order_key = Key::Leading;
        }
        selection.nulls.extend(null.map(Vec::from));
        set_up
    }

    /// The profiles of the first `most` columns. A column is referred to by name if its name is unique, and otherwise
    /// by number.
    fn shapes(&self, most: usize) -> Vec<ColumnProfile> {
        let name = |index: usize| {
            let header = self.evidence.header.as_ref()?;
            header.names.get(index).filter(|name| !name.trim_ascii().is_empty() && header.matches(name) == [index])
        };
        let column = |index| name(index).map_or(Column::Number(index), |name| Column::Name(name.clone()));
        (0..self.width().min(most)).filter_map(|index| self.shape(column(index))).collect()
    }

    fn shape(&self, column: Column) -> Option<ColumnProfile> {
        let options = self.keyed_by([column.clone()], None).options;
        let types = self.evidence.cut(&options, |batch| {
            let cells = batch.key_columns().next()?;
            let varchar = Some(ColumnType::Varchar);
            if let Some(native) = cells.native {
                // A binary column can be given another type only by its name, which needs a header.
                let may_be_varchar = native.is_text() && self.evidence.header.is_some();
                return Some(vec![(None, if may_be_varchar { vec![None, varchar] } else { vec![None] })]);
            }
            let texts = (0..batch.len()).filter(|&row| !cells.is_null(row)).map(|row| cells.slices.get(row).bytes());
            let texts = texts.map(|text| text.strip_prefix(b"(").filter(|_| self.reading.has_brackets).unwrap_or(text));
            let nulls = NULL_TEXTS
                .into_iter()
                .filter(|null| options.selection.nulls.is_empty() && texts.clone().any(|text| text == *null));
            let with_types = |null: Option<&'static [u8]>| {
                let kinds = plausible_types(texts.clone().filter(move |&text| Some(text) != null));
                (null, [None].into_iter().chain(kinds.into_iter().map(Some)).chain([varchar]).collect())
            };
            Some([None].into_iter().chain(nulls.map(Some)).map(with_types).collect())
        });
        Some(ColumnProfile { column, types: types?? })
    }
}

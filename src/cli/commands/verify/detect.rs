//! Looks for the set-ups that explain a sample of records, the simplest first.

use std::collections::{BTreeMap, HashSet};

use crate::analysis::{Checker, Found};
use crate::cli::args::{Chosen, SelectorArgs};
use crate::cli::context::Context;
use crate::error::Result;
use crate::job::words::partitioner_words;
use crate::partition::{Choice, MAX_PARTITIONS, Placer};
use crate::record::KeyRule;
use crate::simd::slices::SliceList;

const MOST_FIELDS: usize = 4;
const PREFIX_ENDS: &[u8] = b":.-_/|#@, ";
/// How many of the last partitions may have gone unseen.
const MOST_UNSEEN: u32 = 2048;
/// A fit counts if the odds of its being chance are below one in two to this power.
const SURE_BITS: f64 = 10.0;

/// All that decides where a record belongs.
#[derive(Clone)]
pub(super) struct SetUp {
    pub partitions: u32,
    pub rule: KeyRule,
    pub partitioner: Choice,
    pub selector: SelectorArgs,
}

impl SetUp {
    pub fn placer(&self, context: &Context) -> Result<Placer> {
        let partitioner = Chosen::read(context, self.partitioner.clone(), None, self.partitions, None)?
            .partitioner(self.partitions)?;
        Ok(Placer::new(self.selector.selector(&self.rule)?, partitioner))
    }

    /// Its options, to be typed again.
    pub fn words(&self) -> Vec<String> {
        let key_fields = if self.rule.fields > 1 {
            vec!["--key-fields".to_owned(), self.rule.fields.to_string()]
        } else {
            Vec::new()
        };
        [
            vec!["-n".to_owned(), self.partitions.to_string()],
            key_fields,
            partitioner_words(&self.partitioner),
            self.selector.words(),
        ]
        .concat()
    }
}

/// What the user left out, so that a search may vary it.
#[derive(Clone, Copy)]
pub(super) struct Open {
    pub key_fields: bool,
    pub partitions: bool,
}

/// Records, each with the partition in which it was found.
#[derive(Default)]
pub(super) struct Evidence {
    lines: SliceList,
    partitions: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Detection {
    /// Those that explain all of the evidence, or else the one that comes close, if any does.
    pub set_ups: Vec<SetUp>,
    pub is_exact: bool,
    /// Whether there are enough keys to rule chance out.
    pub is_conclusive: bool,
}

impl Evidence {
    pub fn push(&mut self, line: &[u8], partition: u32) {
        self.lines.push(line);
        self.partitions.push(partition);
    }

    fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.lines.slices().iter().map(|line| line.bytes())
    }

    /// Varies the partitioner and the selector of `start`, and whatever is `open`.
    pub fn detect(&self, context: &Context, start: &SetUp, open: Open) -> Result<Detection> {
        let (mut tried, mut closest) = (0, None);
        let mut tolerance = self.partitions.len() as u64 / 10;
        for tier in self.tiers(start, open) {
            let mut exact = Vec::new();
            for set_up in tier {
                tried += 1;
                match self.misplaced(context, &set_up, tolerance)? {
                    Some(0) => exact.push(set_up),
                    Some(misplaced) => (tolerance, closest) = (misplaced - 1, Some(set_up)),
                    None => {}
                }
            }
            if let Some(first) = exact.first() {
                return Ok(Detection {
                    is_conclusive: self.rules_chance_out(context, first, tried)?,
                    set_ups: exact,
                    is_exact: true,
                });
            }
        }
        match closest {
            Some(set_up) if self.rules_chance_out(context, &set_up, tried)? => {
                Ok(Detection { set_ups: vec![set_up], is_exact: false, is_conclusive: true })
            }
            _ => Ok(Detection::default()),
        }
    }

    fn tiers(&self, start: &SetUp, open: Open) -> [Box<dyn Iterator<Item = SetUp>>; 4] {
        let start = SetUp { selector: SelectorArgs::default(), ..start.clone() };
        let separator = start.rule.separator.clone();
        let fields = self.lines().map(|line| separator.split(line).take(MOST_FIELDS).count()).max().unwrap_or(1);

        let key_fields = if open.key_fields { 2..=fields } else { start.rule.fields..=start.rule.fields };
        let longer_keys = key_fields.flat_map(|fields| {
            let set_up = SetUp { rule: KeyRule { fields, ..start.rule.clone() }, ..start.clone() };
            let specs = (1..=fields.min(MOST_FIELDS))
                .flat_map(move |first| (first..=fields.min(MOST_FIELDS)).map(move |last| format!("{first},{last}")));
            let by_spec: Vec<_> = specs
                .map(|spec| SetUp { partitioner: Choice::key_field(&spec, separator.bytes()), ..set_up.clone() })
                .collect();
            each_partitioner(set_up).chain(by_spec)
        });

        let by_field = (2..=fields as u16).map(|field| SelectorArgs { field: Some(field), prefix: None });
        let in_keys = |end: &&u8| self.lines().any(|line| start.rule.split(line).0.contains(end));
        let by_prefix =
            PREFIX_ENDS.iter().filter(in_keys).map(|&end| SelectorArgs { field: None, prefix: Some(vec![end]) });
        let selected =
            by_field.chain(by_prefix).flat_map(|selector| each_partitioner(SetUp { selector, ..start.clone() }));

        let most = if open.partitions { (start.partitions + MOST_UNSEEN).min(MAX_PARTITIONS) } else { 0 };
        let (longer_keys, selected) = (longer_keys.collect::<Vec<_>>(), selected.collect::<Vec<_>>());
        [
            Box::new(each_partitioner(start.clone())),
            Box::new(longer_keys.into_iter()),
            Box::new(selected.into_iter()),
            Box::new(
                (start.partitions + 1..=most)
                    .flat_map(move |partitions| each_partitioner(SetUp { partitions, ..start.clone() })),
            ),
        ]
    }

    /// How many records a set-up gets wrong, unless it is more than `tolerance`, or it refuses one.
    fn misplaced(&self, context: &Context, set_up: &SetUp, tolerance: u64) -> Result<Option<u64>> {
        const STEP: usize = 64;
        let mut checker = Checker::new(set_up.rule.clone(), set_up.placer(context)?, false, 0);
        let mut steps = self.partitions.chunks(STEP).zip((0..).step_by(STEP));
        let fits = steps.all(|(partitions, first)| {
            let lines = self.lines.slices().range(first..first + partitions.len());
            let found = Found { isa: context.isa, lines, partitions, input: 0, name: "", first_line: 0 };
            checker.check(found).is_ok() && checker.misplaced <= tolerance
        });
        Ok(fits.then_some(checker.misplaced))
    }

    /// A wrong set-up puts each different key in the right place once in N times.
    fn rules_chance_out(&self, context: &Context, set_up: &SetUp, tried: usize) -> Result<bool> {
        let Placer { selector, partitioner, .. } = set_up.placer(context)?;
        let selected = self.lines().filter_map(|line| selector.select(set_up.rule.split(line).0, line).ok());
        let keys: HashSet<_> = selected.map(|key| partitioner.hashed_bytes(key)).collect();
        Ok(keys.len() as f64 * f64::from(set_up.partitions).log2() >= (tried as f64).log2() + SURE_BITS)
    }

    /// Whether each partition's keys lie below the next one's.
    pub fn is_in_ranges(&self, rule: &KeyRule) -> bool {
        let mut ranges = BTreeMap::new();
        for (key, partition) in self.lines().map(|line| rule.split(line).0).zip(&self.partitions) {
            let (low, high) = ranges.entry(partition).or_insert((key, key));
            (*low, *high) = (key.min(low), key.max(high));
        }
        ranges.len() > 1 && ranges.values().zip(ranges.values().skip(1)).all(|(below, above)| below.1 < above.0)
    }
}

fn each_partitioner(set_up: SetUp) -> impl Iterator<Item = SetUp> {
    Choice::plain()
        .filter(|choice| choice.name() != "flink")
        .map(move |partitioner| SetUp { partitioner, ..set_up.clone() })
}

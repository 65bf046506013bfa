//! Compares where records were found with where they belong.

use super::checks::Checks;
use super::faults::{Fault, Faults, Problem};
use super::found::Found;
use super::gaps::{Gap, GapFinder};
use super::order::{ExpectedOrder, OrderCheck, OrderName};
use super::set_up::SetUp;
use crate::error::{ErrorKind, Result};
use crate::partition::{ANYWHERE, Placer, Scheme};
use crate::record::{ColumnType, Delimiter};

/// At least this many misplaced records are kept, even if fewer are shown, since the search uses them as
/// counterexamples.
const FEWEST_KEPT: usize = 5;

/// What checking the records against one set-up has found.
#[derive(Clone)]
pub(crate) struct Outcome {
    pub records: u64,
    pub misplaced: Faults,
    /// The number of records whose key the engine may put in any partition, such as Kafka's null keys.
    pub unpredictable: u64,
    /// Evidence that whole partitions are missing. It is looked for only if no record is misplaced.
    pub gap: Option<Gap>,
    /// If order was checked: the order that fits best, and the records that violate it.
    pub order: Option<(OrderName, Faults)>,
    /// Whether two orders were acceptable, by bytes and by typed values.
    pub had_choice_of_order: bool,
    /// During a search: the first record that this set-up could not place at all, as its input, its line and the
    /// partition that it was found in.
    pub(super) refused: Option<(usize, Vec<u8>, u32)>,
}

impl Outcome {
    pub fn passed(&self) -> bool {
        self.misplaced.count == 0
            && self.gap.is_none()
            && self.order.as_ref().is_none_or(|(_, faults)| faults.count == 0)
    }
}

/// Checks batches against one set-up. Each thread has its own, and [`Checker::findings`] merges them.
pub(super) struct Checker<'a> {
    placer: Placer,
    separator: Delimiter,
    memory: usize,
    findings: Outcome,
    gaps: Option<GapFinder>,
    /// The acceptable orders. The records need to follow only one of them.
    orders: Vec<OrderCheck<'a>>,
}

impl<'a> Checker<'a> {
    pub fn new(mut placer: Placer, set_up: &SetUp, checks: &'a Checks) -> Self {
        placer.admits_nulls = true;
        let orders = match &checks.order {
            Some(order) => vec![ExpectedOrder::SortKeys(Box::new(order.clone()))],
            None if checks.is_sorted => [ExpectedOrder::Keys].into_iter().chain(by_values(&placer, set_up)).collect(),
            None => Vec::new(),
        };
        let findings = Outcome {
            records: 0,
            misplaced: Faults::new(checks.shown.max(FEWEST_KEPT)),
            unpredictable: 0,
            gap: None,
            order: None,
            had_choice_of_order: orders.len() > 1,
            refused: None,
        };
        let separator = set_up.options.rule.separator.clone();
        let memory = checks.memory / orders.len().max(1);
        let orders = orders.into_iter().map(|order| OrderCheck::new(order, separator.clone(), checks)).collect();
        let gaps = GapFinder::new(&placer, &set_up.partitioner.scheme, &checks.coverage);
        Self { placer, separator, memory, findings, gaps, orders }
    }

    pub fn needs_text(&self) -> bool {
        self.placer.selector.needs_text(&self.placer.partitioner)
    }

    pub fn check(&mut self, found: Found) -> Result<()> {
        // If a file stores its keys with types, byte order and value order are the same check.
        self.findings.had_choice_of_order &= found.batch.key_columns().all(|cells| cells.native.is_none());
        self.gaps.iter_mut().for_each(|gaps| gaps.add(found.batch));
        let placed = self.placer.place(found.batch);
        let Outcome { records, misplaced, unpredictable, .. } = &mut self.findings;
        *records += found.batch.len() as u64;
        if placed.partitions != found.partitions {
            for (row, (&expected, &partition)) in placed.partitions.iter().zip(found.partitions).enumerate() {
                let is_misplaced = expected != partition && expected != ANYWHERE;
                *unpredictable += u64::from(expected == ANYWHERE);
                misplaced.count += u64::from(is_misplaced);
                if is_misplaced && misplaced.has_room(found.input, found.first_line + row as u64) {
                    let mut key = Vec::new();
                    placed.keys.write(row, &self.separator, &mut key);
                    misplaced.keep(Fault {
                        input: found.input,
                        file: found.name.to_owned(),
                        line_number: found.line_number(row),
                        key,
                        found: partition,
                        problem: Problem::Misplaced { expected, line: placed.lines.get(row).bytes().to_vec() },
                    });
                }
            }
        }
        let found = Found { batch: found.batch.take(placed.partitions.len()), ..found };
        let memory = self.memory / found.threads;
        self.orders.iter_mut().try_for_each(|order| order.check(found, &placed.keys, memory)).and(placed.fault)
    }

    /// Like [`Checker::check`], for a set-up that is only a guess. Bad data is no error here. The first such record is
    /// saved in `refused`, and later batches are ignored.
    pub fn try_out(&mut self, found: Found) -> Result<()> {
        if self.findings.refused.is_none()
            && let Err(error) = self.check(found)
        {
            let Some(row) = error.record().filter(|_| error.kind() == ErrorKind::Data) else { return Err(error) };
            self.findings.refused =
                Some((found.input, found.batch.lines.get(row).bytes().to_vec(), found.partitions[row]));
        }
        Ok(())
    }

    /// Merges the findings of all threads' checkers.
    pub fn findings(checkers: impl IntoIterator<Item = Self>) -> Result<Outcome> {
        let mut checkers = checkers.into_iter();
        let Self { mut findings, mut gaps, mut orders, .. } = checkers.next().expect("there is always one thread");
        orders.iter_mut().try_for_each(OrderCheck::finish)?;
        for other in checkers {
            findings.had_choice_of_order &= other.findings.had_choice_of_order;
            gaps.iter_mut().zip(other.gaps).for_each(|(gaps, more)| gaps.merge(more));
            findings.records += other.findings.records;
            findings.misplaced.merge(other.findings.misplaced);
            findings.unpredictable += other.findings.unpredictable;
            findings.refused = findings.refused.into_iter().chain(other.findings.refused).min();
            for (order, mut more) in orders.iter_mut().zip(other.orders) {
                more.finish()?;
                order.faults.merge(more.faults);
            }
        }
        let best = orders.into_iter().min_by_key(|order| order.faults.count);
        let gap = gaps.filter(|_| findings.misplaced.count == 0).and_then(|gaps| gaps.gap());
        Ok(Outcome { gap, order: best.map(|best| (best.order.name(), best.faults)), ..findings })
    }
}

/// Makes a checker for another thread. Clone it before any record is checked.
impl Clone for Checker<'_> {
    fn clone(&self) -> Self {
        Self {
            placer: self.placer.clone(),
            separator: self.separator.clone(),
            memory: self.memory,
            findings: self.findings.clone(),
            gaps: self.gaps.clone(),
            orders: self.orders.iter().map(OrderCheck::fresh).collect(),
        }
    }
}

/// A second acceptable order, if the keys have types. A job with typed keys sorts them by value, while our own commands
/// sort them by bytes.
fn by_values(placer: &Placer, set_up: &SetUp) -> Option<ExpectedOrder> {
    let selector = &placer.selector;
    let selection = &set_up.options.selection;
    if selection.places_apart() || selector.prefix.is_some() {
        return None;
    }
    let has_columns = placer.partitioner.hashes_columns() && (selector.types.len() > 1 || !selection.nulls.is_empty());
    let has_types = selector.types.iter().flatten().any(|kind| !kind.is_text());
    match set_up.partitioner.scheme {
        Scheme::Int | Scheme::Long => Some(ExpectedOrder::Values(ColumnType::BigInt)),
        _ => (has_columns || has_types).then_some(ExpectedOrder::Values(ColumnType::String)),
    }
}

//! Checks that records are in the right partitions, and searches for options under which they are. A "set-up" is one
//! such choice: a partitioner, a number of partitions, a key and a way to read the lines.
//!
//! A search tries many set-ups on a sample of the records, called the evidence. It then confirms the few that fit on
//! all the records. A record that refutes one is added to the evidence for another round.

mod scatter;
mod search;

mod readings;
mod steps;

mod evidence;
mod trial;

mod check;
mod gaps;
mod last_keys;
mod order;

mod checks;
mod faults;
mod found;
mod part_names;
mod set_up;

pub(crate) use check::Outcome;
pub(crate) use checks::Checks;
pub(crate) use faults::{Fault, Faults, Problem};
pub(crate) use found::{Inputs, PartitionSource, Parts};
pub(crate) use gaps::{Coverage, Gap};
pub(crate) use order::OrderName;
pub(crate) use part_names::{PartFile, names_a_bucket, names_a_part};
pub(crate) use scatter::ScatteredKeys;
pub(crate) use search::Unstated;
pub(crate) use set_up::SetUp;

use self::check::Checker;
use self::evidence::Survey;
use self::search::Searcher;
use crate::error::Result;
use crate::format::{KeyForm, Needs};
use crate::partition::Placer;

const MOST_ROUNDS: usize = 4;
/// The most passes over the records in one round. Each different way to read them needs its own pass.
const MOST_PASSES: usize = 16;

pub(crate) struct Verifier<'a> {
    pub parts: Parts<'a>,
    pub checks: Checks,
    pub open: Unstated,
}

pub(crate) struct Verdict {
    pub records: u64,
    /// The set-up that was asked for, or the best one detected, with the outcome of checking it.
    pub checked: Option<(SetUp, Outcome)>,
    pub search: Option<Search>,
}

/// The outcome of looking for set-ups under which no record is misplaced.
pub(crate) struct Search {
    pub passing: Vec<SetUp>,
    /// Whether the passing set-ups were checked on all records, and not only on a sample.
    pub is_confirmed: bool,
    /// Whether there are enough keys to rule out a fit by chance.
    pub is_conclusive: bool,
    /// Whether each partition's keys all sort below the next partition's, which suggests a range partitioner.
    pub is_in_ranges: bool,
    /// The keys that occur in several partitions, with the set-up that defined the key. They are looked for only if no
    /// set-up passes.
    pub scatter: Option<(SetUp, ScatteredKeys)>,
}

impl Verdict {
    pub fn passed(&self) -> bool {
        self.checked.as_ref().is_some_and(|(_, findings)| findings.passed())
    }
}

impl Verifier<'_> {
    /// Checks the set-up that was asked for, and looks for a better one if records are misplaced.
    pub fn check(&self, set_up: SetUp, placer: Placer) -> Result<Verdict> {
        let checker = Checker::new(placer, &set_up, &self.checks);
        // A stream cannot be read again if the check fails, so sample it now in case a search is needed.
        let new_state = || (checker.clone(), (!self.parts.can_be_read_again).then(Survey::default));
        let (states, records) =
            self.parts.read(set_up.options.clone(), self.needs([&checker]), new_state, |state, found| {
                state.1.iter_mut().for_each(|survey| survey.add(found));
                state.0.check(found)
            })?;
        let (checkers, surveys): (Vec<_>, Vec<_>) = states.into_iter().unzip();
        let findings = Checker::findings(checkers)?;
        let mut search = None;
        if findings.misplaced.count > 0 {
            let survey = Survey::merge(surveys.into_iter().flatten());
            // If the search cannot read the records, skip it. The result of the check still stands.
            if let Some(mut searcher) = found::unless_misread(Searcher::new(&self.parts, &set_up, self.open, survey))? {
                searcher.learn(&findings);
                search = Some(self.search(searcher, false)?.0);
            }
        }
        Ok(Verdict { records, checked: Some((set_up, findings)), search })
    }

    /// Returns the set-up that misplaces the fewest records. None of `set_ups` may need a table or split points.
    pub fn closest(&self, set_ups: Vec<SetUp>) -> Result<SetUp> {
        let first = set_ups[0].clone();
        let checked = self.confirm(set_ups)?.into_iter();
        Ok(checked.min_by_key(|(_, findings)| findings.misplaced.count).map_or(first, |(set_up, _)| set_up))
    }

    /// Finds the set-ups that explain the records, and checks the best.
    pub fn detect(&self, start: &SetUp) -> Result<Verdict> {
        let searcher = Searcher::new(&self.parts, start, self.open, None)?;
        let records = searcher.records();
        let (search, checked) = self.search(searcher, true)?;
        // The best set-up may have found a header, which is not a record. So take its count.
        let records = checked.as_ref().map_or(records, |(_, findings)| findings.records);
        Ok(Verdict { records, checked, search: Some(search) })
    }

    fn search(&self, mut searcher: Searcher, wants_closest: bool) -> Result<(Search, Option<(SetUp, Outcome)>)> {
        let mut search = Search {
            passing: Vec::new(),
            is_confirmed: self.parts.can_be_read_again,
            is_conclusive: false,
            is_in_ranges: searcher.is_in_ranges(),
            scatter: None,
        };
        let mut best: Option<(SetUp, Outcome)> = None;
        for _ in 0..MOST_ROUNDS {
            let Some(fits) = searcher.best_fits()? else { break };
            search.is_conclusive = fits.is_conclusive;
            if !search.is_confirmed && fits.is_exact {
                search.passing = SetUp::distinct(fits.set_ups);
                break;
            } else if !fits.is_exact && (!wants_closest || best.is_some()) {
                break;
            }
            let mut checked = Vec::new();
            let mut has_learned = false;
            for (set_up, findings) in self.confirm(fits.set_ups)? {
                has_learned |= searcher.learn(&findings);
                checked.extend(findings.refused.is_none().then_some((set_up, findings)));
            }
            let passing = checked.iter().filter(|(_, findings)| findings.misplaced.count == 0);
            search.passing = SetUp::distinct(passing.map(|(set_up, _)| set_up.clone()).collect());
            best = best.into_iter().chain(checked).min_by_key(|(_, findings)| findings.misplaced.count);
            if !search.passing.is_empty() || !fits.is_exact || !has_learned {
                break;
            }
        }
        if search.passing.is_empty() && search.is_confirmed {
            let set_up = searcher.likeliest_key();
            search.scatter = ScatteredKeys::find(&self.parts, &set_up)?.map(|scatter| (set_up, scatter));
        }
        Ok((search, best))
    }

    /// Checks set-ups on all the records. Adjacent set-ups that read the records in the same way share one pass.
    fn confirm(&self, set_ups: Vec<SetUp>) -> Result<Vec<(SetUp, Outcome)>> {
        let mut checked = Vec::new();
        for alike in set_ups.chunk_by(SetUp::reads_as).take(MOST_PASSES) {
            let checker = |set_up: &SetUp| Ok(Checker::new(set_up.placer()?, set_up, &self.checks));
            let checkers = alike.iter().map(checker).collect::<Result<Vec<_>>>()?;
            let read = self.parts.read(
                set_up::quiet(alike[0].options.clone()),
                self.needs(&checkers),
                || checkers.clone(),
                |checkers, found| checkers.iter_mut().try_for_each(|checker| checker.try_out(found)),
            );
            let Some((mut states, _)) = found::unless_misread(read)? else { continue };
            for set_up in alike {
                let findings = Checker::findings(states.iter_mut().map(|checkers| checkers.remove(0)))?;
                checked.push((set_up.clone(), findings));
            }
        }
        Ok(checked)
    }

    /// What the reader must provide for these checkers. A binary format then reads and prints only that much.
    fn needs<'c>(&self, checkers: impl IntoIterator<Item = &'c Checker<'c>>) -> Needs {
        let whole_records = self.checks.order.is_some() || matches!(self.parts.layout, PartitionSource::Tagged);
        let key_form = match self.checks.is_sorted {
            true => KeyForm::Ordered,
            false if checkers.into_iter().any(Checker::needs_text) => KeyForm::Text,
            false => KeyForm::Unused,
        };
        Needs { whole_records, key_form, ..Needs::KEYS }
    }
}

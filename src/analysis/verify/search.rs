//! Runs the search for a set-up: samples the records under each reading, and tries the steps of `Steps` on each sample.

use super::check::Outcome;
use super::evidence::{Evidence, Survey, stored_names};
use super::faults::Problem;
use super::found::{PartitionSource, Parts, unless_misread};
use super::readings::other_readings;
use super::set_up::SetUp;
use super::steps::{ANY_MARGIN, Steps};
use super::trial::{Contender, Fits, SetUpTrial};
use crate::error::Result;
use crate::format::Format;
use crate::record::Key;

/// Which options the user left out. A search may vary only those.
#[derive(Clone, Copy)]
pub(crate) struct Unstated {
    pub key_fields: bool,
    pub partitions: bool,
    pub columns: bool,
    pub separator: bool,
}

/// The state of a search, which lasts over its rounds. `start` is the set-up that the user's options describe.
pub(super) struct Searcher<'a> {
    parts: &'a Parts<'a>,
    start: &'a SetUp,
    open: Unstated,
    survey: Survey,
    /// The ways to read the records, each with its sample. The first is the user's own. The others are sampled only
    /// when the search reaches them.
    readings: Vec<(SetUp, Option<Evidence>)>,
    gathered: usize,
    /// Records that have refuted a set-up, each with the partition that it was found in.
    counterexamples: Vec<(Vec<u8>, u32)>,
}

impl<'a> Searcher<'a> {
    /// Pass a `survey` if the input is a stream, which cannot be read again to take one.
    pub fn new(parts: &'a Parts<'a>, start: &'a SetUp, open: Unstated, survey: Option<Survey>) -> Result<Self> {
        let mut first = SetUp { prefix: None, ..start.clone() };
        first.options.selection.set_key(Key::Leading);
        let (survey, header) = match (survey, &parts.layout) {
            (Some(survey), _) => (survey, None),
            (None, PartitionSource::Parts(_))
                if parts.are_files
                    && let Some(names) = stored_names(parts, &first.options)? =>
            {
                let mut options = first.options.clone();
                options.selection.set_key(Key::WholeLine);
                (Survey::take(parts, &options)?, Some(names))
            }
            (None, _) => (Survey::take(parts, &first.options)?, parts.header(&first.options)?),
        };
        let evidence = Evidence::new(&survey, header);
        let has_parts = parts.can_be_read_again && matches!(parts.layout, PartitionSource::Parts(_));
        let others = match has_parts && matches!(first.options.format, Format::Lines | Format::Csv) {
            true => other_readings(&first, &evidence, survey.common_first_line(), open.separator),
            false => Vec::new(),
        };
        let readings = [(first, Some(evidence))].into_iter().chain(others.into_iter().map(|other| (other, None)));
        Ok(Self { parts, start, open, survey, readings: readings.collect(), gathered: 1, counterexamples: Vec::new() })
    }

    pub fn records(&self) -> u64 {
        self.survey.records
    }

    pub fn is_in_ranges(&self) -> bool {
        self.readings[0].1.as_ref().is_some_and(|evidence| evidence.is_in_ranges(&self.start.options))
    }

    /// The set-up with the most probable key: the key that the user named, or else the first field under the likeliest
    /// reading.
    pub fn likeliest_key(&self) -> SetUp {
        let is_named = self.start.options.selection.partition_key != Key::Leading || self.start.prefix.is_some();
        let other = self.readings[1..].iter().find(|(_, evidence)| !is_named && evidence.is_some());
        other.map_or(self.start, |(reading, _)| reading).clone()
    }

    /// Adds the records that a set-up got wrong to the evidence. Returns false if all of them were in it already.
    pub fn learn(&mut self, findings: &Outcome) -> bool {
        let misplaced = findings.misplaced.first.iter().filter_map(|fault| match &fault.problem {
            Problem::Misplaced { line, .. } => Some((line.clone(), fault.found)),
            Problem::OutOfOrder { .. } => None,
        });
        let refused = findings.refused.clone().map(|(_, line, partition)| (line, partition));
        let mut has_learned = false;
        for (line, partition) in refused.into_iter().chain(misplaced.take(8)) {
            let gathered = self.readings.iter_mut().filter_map(|(_, evidence)| evidence.as_mut());
            gathered.for_each(|evidence| has_learned |= evidence.push(&line, partition));
            self.counterexamples.push((line, partition));
        }
        has_learned
    }

    /// Tries the steps in order, and stops at the first that finds a conclusive fit. Otherwise returns the best that it
    /// saw.
    pub fn best_fits(&mut self) -> Result<Option<Fits>> {
        let mut trial = SetUpTrial::default();
        let candidates = Contender::all(self.start.partitions);
        if let (1, Some(steps)) = (self.start.partitions, self.steps(0)) {
            // With one partition every set-up fits, so try only the simplest.
            trial.try_key(steps.evidence, steps.reading, &[Vec::new()], candidates.iter());
            return Ok(trial.end_step(ANY_MARGIN).or_else(|| trial.end()));
        }
        if let Some(fits) = self.fits_of_named_engine() {
            return Ok(Some(fits));
        }
        for index in 0..self.readings.len() {
            self.gather(index)?;
            if let Some(fits) = self.steps(index).and_then(|steps| steps.run(&mut trial, &candidates)) {
                return Ok(Some(fits));
            }
        }
        if self.open.partitions {
            let candidates = Contender::all_above(self.start.partitions);
            let mut all_steps = (0..self.readings.len()).filter_map(|index| self.steps(index));
            if let Some(fits) = all_steps.find_map(|steps| steps.run_short(&mut trial, &candidates)) {
                return Ok(Some(fits));
            }
        }
        // Offsets come last, since they can imitate a simpler set-up on keys of one length.
        Ok(self.steps(0).and_then(|steps| steps.run_offsets(&mut trial)).or_else(|| trial.end()))
    }

    /// If the user named an engine, try it with other column types first. That is likelier than another engine which
    /// happens to hash alike.
    fn fits_of_named_engine(&self) -> Option<Fits> {
        let SetUp { partitioner, partitions, .. } = self.start;
        let named = Contender::new(partitioner.clone(), *partitions..=*partitions)?;
        named.partitioners[0]
            .has_typed_values()
            .then(|| self.steps(0)?.run_short(&mut SetUpTrial::default(), &[named]))?
    }

    fn gather(&mut self, index: usize) -> Result<()> {
        if index < self.gathered {
            return Ok(());
        }
        self.gathered += 1;
        let (SetUp { options, .. }, slot) = &mut self.readings[index];
        if let Some(survey) = unless_misread(Survey::take(self.parts, options))? {
            let evidence = slot.insert(Evidence::new(&survey, self.parts.header(options)?));
            self.counterexamples.iter().for_each(|(line, partition)| _ = evidence.push(line, *partition));
        }
        Ok(())
    }

    fn steps(&self, index: usize) -> Option<Steps<'_>> {
        let (reading, evidence) = &self.readings[index];
        Some(Steps {
            reading,
            evidence: evidence.as_ref()?,
            named: Some(&self.start.options).filter(|_| !self.open.columns),
            is_given: index == 0,
            varies_key_fields: self.open.key_fields,
            had_offsets: self.survey.had_offsets,
        })
    }
}

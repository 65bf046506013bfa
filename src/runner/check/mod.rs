//! `--check`: runs a job in the other ways that Hadoop is free to choose, and compares the results.
//!
//! Results are compared as multisets of lines, since Hadoop also chooses where a line lies. Two trials first make all
//! the variations between them. Only if one of those differs is each variation tried alone, to name the cause.

mod example;
mod settings;
mod variation;

pub(super) use self::settings::combiner_settings_fault;
use self::variation::Variation;
use super::diagnosis::{Depth, Failure};
use super::folder::not_set_up;
use super::mapper_cache::{CacheUse, MapperCache};
use super::outcome::JobOutcome;
use super::plan::{LocalJob, Plan};
use super::run::{Observer, Run};
use crate::error::cause::RunFault;
use crate::error::show::counted;
use crate::error::{Error, ErrorKind, Result};
use crate::task::counter::Counter;
use crate::task::role::Role;

#[derive(Clone, Copy)]
pub(crate) struct Check {
    /// Numbers that differ by at most this fraction are equal.
    pub tolerance: Option<f64>,
    /// Whether the job succeeds in spite of findings, and returns them in its outcome.
    pub keeps_output: bool,
}

/// A run that has succeeded, and the fingerprint of its output.
#[derive(Clone, Copy)]
struct Tried<'a> {
    run: Run<'a>,
    fingerprint: u64,
}

struct Checker<'a> {
    /// The plan of the job as it was given.
    job: &'a Plan<'a>,
    tolerance: Option<f64>,
    findings: Vec<String>,
    /// Whether the job gives the same result when nothing is varied. That is not tried until a result differs.
    is_repeatable: Option<bool>,
    combiner_warning: Option<Error>,
}

/// Does the `real` run of `job`, and then the trials.
pub(super) fn run<'a>(job: &LocalJob<'a>, real: Run<'a>, check: Check) -> Result<JobOutcome> {
    let plan = real.plan;
    let cache = MapperCache { folder: real.workspace.new_folder("mapped-").map_err(not_set_up)? };
    let mut real = Run { diagnosis: Depth::FindRecord, observer: Observer::Fingerprint, ..real };
    let mut usual = Run { output: None, ..real };
    real.shuffle.watches_combiner = true;
    if plan.reduction.is_some() {
        real.mapper_cache = CacheUse::Fills(&cache);
    }
    let mut checker = Checker {
        job: plan,
        tolerance: check.tolerance,
        findings: settings::refusals(plan),
        is_repeatable: None,
        combiner_warning: None,
    };
    let mut outcome = match real.run() {
        Ok(outcome) => outcome,
        Err(failure) => return Err(checker.account_for(usual, failure)),
    };
    usual.mapper_cache = CacheUse::Reads(&cache);
    checker.combiner_warning = outcome.combiner_warning.take();
    if let Some(count) = outcome.counters.get(Counter::TextsAsNumbers) {
        checker.findings.push(format!(
            "the comparator expects a number where {} text, and Hadoop's order of such keys is not to be relied on; \
             have the mapper drop or mend them",
            counted(count, "key") + if count == 1 { " has" } else { " have" }
        ));
    }
    // Between them, two other numbers of reducers separate nearly any two keys that the partitioner tells apart.
    let other_counts = match (plan.given_reducers, plan.settings.reducers()?) {
        (Some(1), _) | (_, 0) => Vec::new(),
        (_, own) => vec![if own == 1 { 2 } else { 1 }, if own == 7 { 5 } else { 7 }],
    };
    let with_reducers = |reducers| plan.with_reducers(job, reducers, real.machine.file_system);
    let other_plans: Vec<_> = other_counts.into_iter().filter_map(with_reducers).collect();
    checker.try_all(Tried { run: usual, fingerprint: outcome.fingerprint }, &other_plans)?;
    if !checker.findings.is_empty() && !check.keeps_output {
        return Err(verdict(&checker.findings));
    }
    Ok(JobOutcome { findings: checker.findings, ..outcome })
}

/// The error that lists what a check has found.
fn verdict(findings: &[String]) -> Error {
    let message = match findings {
        [finding] => finding.clone(),
        all => {
            let listed: String = (1..).zip(all).map(|(number, finding)| format!("\n{number}. {finding}")).collect();
            format!("the check has {} findings:{listed}", all.len())
        }
    };
    Error::data(message).because(RunFault::Unreliable)
}

impl Checker<'_> {
    fn has_combiner(&self) -> bool {
        self.job.reduction.as_ref().is_some_and(|reduction| reduction.combiner.is_some())
    }

    fn try_all<'a>(&mut self, usual: Tried<'a>, other_plans: &'a [Plan<'a>]) -> Result<()> {
        let mut on_maps = vec![Variation::OnlyShipped, Variation::SmallSplits];
        on_maps.extend(self.has_combiner().then_some(Variation::Recombined));
        on_maps.extend(other_plans.first().map(Variation::Reducers));
        let mut on_shuffle = Vec::from_iter(self.job.reduction.as_ref().map(|_| Variation::Reversed));
        on_shuffle.extend(self.has_combiner().then_some(Variation::Uncombined));
        on_shuffle.extend(other_plans.get(1).map(Variation::Reducers));

        let mut is_in_doubt = self.combiner_warning.is_some();
        let mut differing = None;
        // The first trial shows whether the mapper depends on the number of reducers, so the second need not run it.
        for (variations, mapper_cache) in [(&on_maps, CacheUse::None), (&on_shuffle, usual.run.mapper_cache)] {
            if is_in_doubt || variations.is_empty() {
                break;
            }
            let run = self.start_trial(usual.run, variations);
            match (Run { diagnosis: Depth::Nothing, mapper_cache, ..run }).run() {
                Ok(outcome) if outcome.fingerprint != usual.fingerprint => differing = Some(variations),
                Ok(outcome) if outcome.combiner_warning.is_none() => continue,
                _ => {}
            }
            is_in_doubt = true;
        }
        if !is_in_doubt {
            return Ok(());
        }
        let found_before = self.findings.len();
        self.try_one_at_a_time(usual, other_plans)?;
        if let Some(variations) = differing.filter(|_| self.findings.len() == found_before) {
            self.compare(usual, variations)?;
        }
        Ok(())
    }

    /// Compares each trial with a run from which it differs in one choice, so that a difference names its cause.
    fn try_one_at_a_time<'a>(&mut self, usual: Tried<'a>, other_plans: &'a [Plan<'a>]) -> Result<()> {
        let found_before = self.findings.len();
        // Later trials run without the combiner, so that a faulty one is not found again and again.
        let mut base = usual;
        if self.has_combiner() && self.combiner_warning.is_some() {
            let run = self.start_trial(usual.run, &[Variation::Uncombined]);
            let outcome = Run { diagnosis: Depth::Nothing, ..run }.run();
            base = outcome.map_or(usual, |outcome| Tried { run, fingerprint: outcome.fingerprint });
        } else if self.has_combiner() {
            base = self.compare(usual, &[Variation::Uncombined])?.unwrap_or(usual);
        }
        let trusts_combiner =
            self.has_combiner() && self.combiner_warning.is_none() && self.findings.len() == found_before;
        if self.job.reduction.is_some() {
            self.compare(base, &[Variation::Reversed])?;
        }
        self.vary_reducers(base, other_plans)?;
        let on_small_splits = self.compare(base, &[Variation::SmallSplits])?;
        if let Some(on_small_splits) = on_small_splits.filter(|_| trusts_combiner) {
            self.compare(on_small_splits, &[Variation::Recombined])?;
        }
        self.compare(usual, &[Variation::OnlyShipped])?;
        if let Some(warning) = self.combiner_warning.take() {
            self.findings
                .insert(found_before, combiner_settings_fault(self.job).unwrap_or_else(|| warning.to_string()));
        }
        Ok(())
    }

    fn vary_reducers<'a>(&mut self, base: Tried<'a>, other_plans: &'a [Plan<'a>]) -> Result<()> {
        let found_before = self.findings.len();
        for variation in other_plans.iter().map(Variation::Reducers) {
            match (Run { diagnosis: Depth::Nothing, ..self.start_trial(base.run, &[variation]) }).run() {
                Ok(outcome) if outcome.fingerprint == base.fingerprint => {}
                // A mapper that routes records for a fixed number of reducers may rightly refuse any other.
                Err(Failure { exited: Some(Role::Mapper), .. }) => {}
                _ => _ = self.compare(base, &[variation])?,
            }
            if self.findings.len() > found_before {
                break;
            }
        }
        Ok(())
    }

    fn when(&self, variations: &[Variation]) -> String {
        variations.iter().map(|variation| variation.when(self.job)).collect::<Vec<_>>().join(", and ")
    }

    /// Tells the user of a trial, and returns its run.
    fn start_trial<'a>(&self, base: Run<'a>, variations: &[Variation<'a>]) -> Run<'a> {
        base.machine.monitor.trial_starts(&self.when(variations));
        variations.iter().fold(base, |run, variation| variation.apply(run))
    }

    /// Runs a trial, and notes a finding unless it gives what `base` did. Returns None if the trial fails.
    fn compare<'a>(&mut self, base: Tried<'a>, variations: &[Variation<'a>]) -> Result<Option<Tried<'a>>> {
        let run = self.start_trial(base.run, variations);
        let when = self.when(variations);
        let remedy = match variations {
            [variation] => variation.remedy(self.job),
            _ => "none of these changes it alone, but a cluster may choose them all".to_owned(),
        };
        let outcome = match run.run() {
            Ok(outcome) => outcome,
            Err(Failure { error, .. }) if error.kind() == ErrorKind::Data => {
                self.findings.push(format!("the job fails {when}; {remedy}. In {error}"));
                return Ok(None);
            }
            Err(Failure { error, .. }) => return Err(error),
        };
        if run.shuffle.watches_combiner && outcome.combiner_warning.is_some() {
            self.combiner_warning = outcome.combiner_warning;
        } else if outcome.fingerprint != base.fingerprint
            && self.is_repeatable(base)?
            && let Some(example) = example::of_difference(&base.run, &run, self.tolerance)?
        {
            self.findings.push(format!("the job gives another result {when}{example}; {remedy}"));
        }
        Ok(Some(Tried { run, fingerprint: outcome.fingerprint }))
    }

    /// The first call runs `base` again, and notes a finding if that gives another result.
    fn is_repeatable(&mut self, base: Tried) -> Result<bool> {
        if self.is_repeatable.is_none() {
            let run = Run { mapper_cache: CacheUse::None, ..base.run };
            let is_same = run.run().map_err(|failure| failure.error)?.fingerprint == base.fingerprint;
            let example = if is_same { None } else { example::of_difference(&run, &run, self.tolerance)? };
            self.is_repeatable = Some(example.is_none());
            let remedy = "Hadoop may run a task twice and keep either";
            self.findings
                .extend(example.map(|example| format!("the job gives another result each time{example}; {remedy}")));
        }
        Ok(self.is_repeatable == Some(true))
    }

    /// Explains a failure of the real run. A reducer may fail only because of a choice of ours, and that is a finding.
    fn account_for(mut self, usual: Run, Failure { error, exited }: Failure) -> Error {
        let variations = match exited {
            None | Some(Role::Mapper) => &[][..],
            Some(Role::Reducer) if self.has_combiner() => &[Variation::Reversed, Variation::Uncombined],
            Some(_) => &[Variation::Reversed],
        };
        let quiet = Run { diagnosis: Depth::Nothing, ..usual };
        let succeeds = |variation: &&Variation| self.start_trial(quiet, &[**variation]).run().is_ok();
        match variations.iter().find(succeeds) {
            Some(variation) => {
                let in_settings =
                    combiner_settings_fault(self.job).filter(|_| matches!(variation, Variation::Uncombined));
                let remedy = in_settings.unwrap_or_else(|| variation.remedy(self.job));
                self.findings
                    .push(format!("the job fails, but not {}; {remedy}. In {error}", variation.when(self.job)));
                verdict(&self.findings)
            }
            None if self.findings.is_empty() || !error.is_due_to(RunFault::Command) => error,
            None => {
                self.findings.push(error.to_string());
                verdict(&self.findings).because(RunFault::Command)
            }
        }
    }
}

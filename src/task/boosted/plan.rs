//! What boosting changes in a job's settings. The client plans that, and each task checks that it came true.
//!
//! A task reads the plain job's settings in place of the changed ones, and hands them to the user's commands.

use super::adapter::{self, Adapter};
use super::{plain_job, tuning};
use crate::error::cause::JobFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::format::binary::Writable;
use crate::io::parts::MAX_PARTS;
use crate::job::property::*;
use crate::job::setting_table::{InBoost, SETTINGS, default_of};
use crate::job::settings::{Framing, Settings};
use crate::record::KeyRule;
use crate::task::class::Classes;
use crate::task::role::Role;
use crate::task::step::{Program, Step};
use crate::task::steps::{self, PartitionerUse, Reduction};
use crate::task::stream::OutputReader;

/// The JVM's sort buffer in a boosted job, in megabytes. Compressed blocks seldom fill it.
const SMALL_SORT_BUFFER: u32 = 32;

/// A job that can be boosted.
pub(crate) struct BoostPlan {
    /// The settings of the job as its user wrote it.
    pub plain: Settings,
    pub mapper: Step,
    pub adapter: Adapter,
}

impl BoostPlan {
    /// The error says why the job must run unboosted.
    pub fn new(plain: Settings, adapter: Adapter) -> Result<Self> {
        let decline = |reason: String| Err(Error::usage(reason));
        if let Some((name, value)) = plain.first_declined_by_boost() {
            return decline(format!("it sets {name} to {}", quote(value.as_bytes())));
        } else if let Some(stream) = STREAMS.iter().find(|stream| matches!(plain.framing(stream), Framing::Binary(_))) {
            return decline(format!("its {stream} is binary"));
        }
        let mut mapper = steps::mapper(&plain, Classes::TEXT, false)?;
        match plain.reducers()? {
            0 if !adapter.writes_output || mapper.call().is_none() => {
                return decline(
                    "it is map-only, and does not write a command's lines with the stock TextOutputFormat".to_owned(),
                );
            }
            0 | 1 => {}
            2..=MAX_PARTS => drop(plain.with_options(plain.partitioner_scheme()?, false)?),
            _ => return decline(format!("it has more than {MAX_PARTS} reducers")),
        }
        if mapper.call().is_none() {
            // Hadoop hands us the records as lines, and we must be able to cut them where it joined them.
            let separator = plain.separator(KEY_VALUE_SEPARATOR)[0];
            let reads_pairs = plain.word(INPUT_FORMAT).is_some_and(|class| class == KEY_VALUE_INPUT_FORMAT);
            if !matches!(mapper.program, Program::Identity) || !reads_pairs || !separator.is_ascii() {
                return decline("only Java knows the classes of its keys; -mapper cat would make them text".to_owned());
            }
            mapper.reader = OutputReader { framing: Framing::Text, rule: KeyRule::new(&[separator], 1)? };
        }
        Ok(Self { plain, mapper, adapter })
    }

    /// The steps after the mapper. A reducer that is no command must have records that can be printed as lines,
    /// from which Hadoop would make the same records again.
    pub fn reduction(&self, partitioner: PartitionerUse) -> Result<Reduction> {
        let mut reduction = Reduction::new(&self.plain, &self.mapper, partitioner)?;
        let combiner = reduction.combiner.as_ref().filter(|combiner| !matches!(combiner.program, Program::Identity));
        if combiner.is_some_and(|combiner| matches!(combiner.program, Program::Select(_))) {
            return Err(Error::usage("the records of its Java combiner cannot be written as lines"));
        }
        let last_reader = &combiner.unwrap_or(&self.mapper).reader;
        let KeyRule { separator, fields, .. } = &last_reader.rule;
        match reduction.reducer.program {
            Program::Command(_) => {}
            Program::Identity if last_reader.framing == Framing::Text => reduction.reducer.reader = last_reader.clone(),
            Program::Aggregate(_) if *fields == 1 && !separator.bytes().contains(&b':') => {}
            _ => return Err(Error::usage("the records of its Java reducer cannot be written as lines")),
        }
        Ok(reduction)
    }

    /// The settings that a boosted job has in place of the plain job's, besides its commands and its formats.
    pub fn changes(&self) -> Result<Vec<(&'static str, String)>> {
        let Self { plain, mapper, adapter } = self;
        let separator_of = |step: &Step| String::from_utf8_lossy(step.reader.rule.separator.bytes()).into_owned();
        let raw_bytes = || "rawbytes".to_owned();
        let mut changes = vec![(MAP_OUTPUT, raw_bytes()), (EXIT_IS_FAILURE, "true".to_owned())];
        // What the job does not set is left unset, so that a task can see whether the cluster sets it.
        let harmless = [(PARTITIONER, HASH_CLASS), (COMPARATOR, BYTES_COMPARATOR), (COMBINER_CLASS, IDENTITY_REDUCER)];
        let replaced = harmless.into_iter().filter(|(name, _)| plain.get(name).is_some());
        changes.extend(replaced.map(|(name, value)| (name, value.to_owned())));
        let mut needed = Vec::new();
        if adapter.reads_input {
            changes.push((MAP_INPUT, raw_bytes()));
        } else if mapper.call().is_none() {
            needed.push((MAP_INPUT, "text".to_owned()));
            needed.push((MAP_INPUT_SEPARATOR, separator_of(mapper)));
            needed.extend(plain.get(IGNORES_KEYS).map(|_| (IGNORES_KEYS, "false".to_owned())));
        }
        if plain.reducers()? > 0 {
            changes.push((REDUCE_INPUT, raw_bytes()));
            changes
                .push((SORT_BUFFER, plain.number_or_default::<u32>(SORT_BUFFER)?.min(SMALL_SORT_BUFFER).to_string()));
            let reducer = self.reduction(PartitionerUse::NotNeeded)?.reducer;
            if adapter.writes_output {
                changes.push((REDUCE_OUTPUT, raw_bytes()));
            } else if reducer.call().is_none() {
                needed.push((REDUCE_OUTPUT, "text".to_owned()));
                needed.push((REDUCE_OUTPUT_SEPARATOR, separator_of(&reducer)));
                needed.push((REDUCE_KEY_FIELDS, reducer.reader.rule.fields.to_string()));
            }
        }
        let current = |name| plain.get(name).or_else(|| default_of(name).map(Vec::from));
        changes.extend(needed.into_iter().filter(|(name, value)| current(name).as_deref() != Some(value.as_bytes())));
        Ok(changes)
    }

    /// The value of [`PLAIN_JOB`]. The commands of the steps in `left_out` must reach the tasks in another way.
    pub fn encode(&self, left_out: &[Role]) -> String {
        plain_job::encode(&self.plain, left_out)
    }

    /// The plan of the job whose task this process is. `commands` are those that [`BoostPlan::encode`] left out.
    /// It fails on any setting that the client did not foresee.
    pub fn of_this_task(commands: &[(Role, String)]) -> Result<Self> {
        let actual = Settings::Environment;
        let Some(mut restored) = plain_job::decode(&actual.get(PLAIN_JOB).unwrap_or_default(), commands) else {
            return Err(Error::usage(format!("the job's {PLAIN_JOB} is missing, cut short or of another release"))
                .because(JobFault::NotBoosted));
        };
        let adapter = Adapter::of_boosted(&actual);
        restored.insert(PLAIN_JOB, None);
        for tuned in SETTINGS.iter().filter(|setting| setting.boost == InBoost::Tunes) {
            let value = restored.entry(tuned.name).or_default();
            *value = value.take().or(default_of(tuned.name).map(String::from));
        }
        restored.extend(tuning::plain_jvm_options(&actual).map(|(name, options)| (name, Some(options))));
        let derived = derived_settings(&Settings::Restored(restored.clone()), adapter)?;
        restored.extend(derived.into_iter().map(|(name, value)| (name, Some(value))));

        let unplanned = |error: Error| error.about("this job cannot be boosted").because(JobFault::Unplanned);
        let plan = Self::new(Settings::Restored(restored), adapter).map_err(unplanned)?;
        plan.check_against(&actual, &plan.changes().map_err(unplanned)?)?;
        Ok(plan)
    }

    fn check_against(&self, actual: &Settings, changes: &[(&'static str, String)]) -> Result<()> {
        let unplanned = |name: &str| {
            let found = quote(&actual.get(name).unwrap_or_default());
            Err(Error::usage(format!("the cluster sets {name} to {found}, which boost did not plan for"))
                .because(JobFault::Unplanned))
        };
        let names_our_commands = |name: &&str| [MAPPER, REDUCER, MAPPER_CLASS, REDUCER_CLASS, COMBINER].contains(name);
        let planned = SETTINGS.iter().filter(|setting| setting.boost == InBoost::Plans).map(|setting| setting.name);
        for name in planned.filter(|name| !names_our_commands(name)) {
            let changed = changes.iter().find(|(own, _)| *own == name).map(|(_, value)| value.clone().into_bytes());
            let expected = changed.or_else(|| self.plain.get(name));
            let found = actual.get(name);
            // The client drops a `-combiner` where it can, and replaces it only if a file sets it.
            let is_dropped = name == COMBINER_CLASS && found.is_none();
            // A JVM in the C locale turns every character beyond ASCII into a question mark.
            let is_comparable = expected.as_ref().is_none_or(|expected| expected.is_ascii());
            if found != expected && is_comparable && !is_dropped {
                return unplanned(name);
            }
        }
        if self.adapter.writes_output && !adapter::knows_separator(actual) {
            return unplanned(PART_FILE_SEPARATOR);
        }
        Ok(())
    }
}

/// Hadoop's client derives these settings from the ones that boosting changes. This gives their values in the plain job.
fn derived_settings(plain: &Settings, adapter: Adapter) -> Result<Vec<(&'static str, String)>> {
    let streaming_class = |stream, kind| {
        let prefix = if plain.is_key_only(stream) { "KeyOnly" } else { "" };
        format!("org.apache.hadoop.streaming.io.{prefix}Text{kind}")
    };
    let text_class = || Writable::Text.class().to_owned();
    let value_class = |stream| if plain.is_key_only(stream) { Writable::Null.class().to_owned() } else { text_class() };
    let mut derived = vec![
        (MAP_INPUT_WRITER, streaming_class(MAP_INPUT, "InputWriter")),
        (MAP_OUTPUT_READER, streaming_class(MAP_OUTPUT, "OutputReader")),
        (REDUCE_INPUT_WRITER, streaming_class(REDUCE_INPUT, "InputWriter")),
        (REDUCE_OUTPUT_READER, streaming_class(REDUCE_OUTPUT, "OutputReader")),
        (MAP_KEY_CLASS, text_class()),
        (MAP_VALUE_CLASS, value_class(MAP_OUTPUT)),
    ];
    if adapter.reads_input {
        derived.push((INPUT_FORMAT, TEXT_INPUT_FORMAT.to_owned()));
    }
    if adapter.writes_output {
        derived.push((plain.output_format_setting(), TEXT_OUTPUT_FORMAT.to_owned()));
        derived.push((OUTPUT_KEY_CLASS, text_class()));
        derived
            .push((OUTPUT_VALUE_CLASS, value_class(if plain.reducers()? == 0 { MAP_OUTPUT } else { REDUCE_OUTPUT })));
    }
    Ok(derived)
}

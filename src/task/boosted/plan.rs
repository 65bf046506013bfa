//! What boosting changes in a job's settings. The client plans that, and each task checks that it came true.
//!
//! The settings of the plain job travel in one setting of ours. A task reads them in place of the changed
//! ones, and hands them to the user's commands.

use std::collections::BTreeMap;

use crate::error::cause::JobFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::format::binary::Writable;
use crate::io::parts::MAX_PARTS;
use crate::job::property::*;
use crate::job::settings::{Framing, Settings};
use crate::record::KeyRule;
use crate::task::class::Classes;
use crate::task::step::{Program, Step};
use crate::task::steps::{self, Reduction};
use crate::task::stream::Outlet;

/// It ends that form, to show that nothing was cut off.
const LAST_ENTRY: (&str, &str) = ("format", "1");
/// The name under which a task finds the split points of `TotalOrderPartitioner`, if not under Hadoop's own.
pub(crate) const SHIPPED_SPLIT_POINTS: &str = "partcomb-split-points";

const USUAL_SORT_BUFFER: u32 = 100;
/// In megabytes. Compressed blocks seldom fill it.
const SMALL_SORT_BUFFER: u32 = 32;
const KEY_VALUE_FORMAT: &str = "org.apache.hadoop.mapred.KeyValueTextInputFormat";

/// The settings that decide which bytes reach which reducer, and in what order.
const PLANNED: [&str; 30] = [
    MAPPER,
    COMBINER,
    REDUCER,
    MAPPER_CLASS,
    COMBINER_CLASS,
    REDUCER_CLASS,
    MAP_INPUT,
    MAP_OUTPUT,
    REDUCE_INPUT,
    REDUCE_OUTPUT,
    IGNORES_KEYS,
    KEY_VALUE_SEPARATOR,
    MAP_INPUT_SEPARATOR,
    MAP_OUTPUT_SEPARATOR,
    REDUCE_INPUT_SEPARATOR,
    REDUCE_OUTPUT_SEPARATOR,
    MAP_KEY_FIELDS,
    REDUCE_KEY_FIELDS,
    PARTITIONER,
    KEY_SPECS,
    KEY_SPEC_FIELDS,
    KEY_SPEC_SEPARATOR,
    LEFT_OFFSET,
    RIGHT_OFFSET,
    SPLIT_POINTS,
    NATURAL_ORDER,
    COMPARATOR,
    COMPARATOR_OPTIONS,
    MINDS_FAILURE,
    UNIQUE_LIMIT,
];

/// A job that can be boosted.
pub(crate) struct BoostPlan {
    /// The settings of the job as its user wrote it.
    pub plain: Settings,
    pub mapper: Step,
}

impl BoostPlan {
    /// The error says why the job must run as it is.
    pub fn new(plain: Settings) -> Result<Self> {
        let refuse = |reason: String| Err(Error::usage(reason));
        if let Some((name, value)) = steps::setting_for_java(&plain) {
            return refuse(format!("it sets {name} to {}", quote(value.as_bytes())));
        } else if let Some(stream) = STREAMS.iter().find(|stream| matches!(plain.framing(stream), Framing::Binary(_))) {
            return refuse(format!("its {stream} is binary"));
        }
        match plain.reducers()? {
            0 => return refuse("it is map-only, so it has no shuffle".to_owned()),
            1 => {}
            2..=MAX_PARTS => drop(plain.with_options(plain.partitioner_scheme()?, false)?),
            _ => return refuse(format!("it has more than {MAX_PARTS} reducers")),
        }
        let mut mapper = steps::mapper(&plain, Classes::TEXT, false)?;
        if let Program::Identity = mapper.program {
            // Hadoop hands the records to us as lines, which we must be able to cut where it joined them.
            let separator = plain.separator(KEY_VALUE_SEPARATOR)[0];
            if plain.word(INPUT_FORMAT).is_none_or(|class| class != KEY_VALUE_FORMAT) || !separator.is_ascii() {
                return refuse("only Java knows the classes of its keys; -mapper cat would make them text".to_owned());
            }
            mapper.outlet = Outlet { framing: Framing::Text, rule: KeyRule::new(&[separator], 1)? };
        }
        Ok(Self { plain, mapper })
    }

    /// The steps after the mapper. A reducer that is no command prints lines of which Hadoop makes its records again.
    pub fn reduction(&self, partitioner: steps::Placing) -> Result<Reduction> {
        let mut reduction = Reduction::new(&self.plain, &self.mapper, partitioner)?;
        let last_cut = &reduction.combiner.as_ref().unwrap_or(&self.mapper).outlet;
        let KeyRule { separator, fields, .. } = &last_cut.rule;
        match reduction.reducer.program {
            Program::Command(_) => {}
            Program::Identity if last_cut.framing == Framing::Text => reduction.reducer.outlet = last_cut.clone(),
            Program::Aggregate(_) if *fields == 1 && !separator.bytes().contains(&b':') => {}
            _ => return Err(Error::usage("the records of its Java reducer cannot be written as lines")),
        }
        Ok(reduction)
    }

    /// The settings that a boosted job has in place of the plain job's, besides its two commands.
    pub fn changes(&self) -> Result<Vec<(&'static str, String)>> {
        let Self { plain, mapper } = self;
        let reducer = self.reduction(steps::Placing::Unused)?.reducer;
        let text = |rule: &KeyRule| String::from_utf8_lossy(rule.separator.bytes()).into_owned();
        let mut changes = vec![(MAP_OUTPUT, "rawbytes".to_owned()), (REDUCE_INPUT, "rawbytes".to_owned())];
        // What the job does not set is left alone, so that a task can see if the cluster sets it.
        let harmless = [
            (PARTITIONER, HASH_CLASS),
            (COMPARATOR, BYTES_COMPARATOR),
            (COMBINER_CLASS, IDENTITY_REDUCER),
            (MINDS_FAILURE, "true"),
        ];
        changes.extend(
            harmless.iter().filter(|(name, _)| plain.get(name).is_some()).map(|&(name, value)| (name, value.into())),
        );
        let mut wanted = Vec::new();
        if mapper.call().is_none() {
            wanted.extend([
                (MAP_INPUT, "text".to_owned(), "text"),
                (IGNORES_KEYS, "false".to_owned(), "false"),
                (MAP_INPUT_SEPARATOR, text(&mapper.outlet.rule), "\t"),
            ]);
        }
        if reducer.call().is_none() {
            wanted.extend([
                (REDUCE_OUTPUT, "text".to_owned(), "text"),
                (REDUCE_OUTPUT_SEPARATOR, text(&reducer.outlet.rule), "\t"),
                (REDUCE_KEY_FIELDS, reducer.outlet.rule.fields.to_string(), "1"),
            ]);
        }
        let differs = |(name, value, default): &(&str, String, &str)| {
            plain.get(name).as_deref().unwrap_or(default.as_bytes()) != value.as_bytes()
        };
        changes.extend(wanted.into_iter().filter(differs).map(|(name, value, _)| (name, value)));
        let sort_buffer = plain.number(SORT_BUFFER)?.unwrap_or(USUAL_SORT_BUFFER);
        changes.push((SORT_BUFFER, sort_buffer.min(SMALL_SORT_BUFFER).to_string()));
        Ok(changes)
    }

    /// The value of [`PLAIN_JOB`].
    pub fn encode(&self) -> String {
        let mut form = form_urlencoded::Serializer::new(String::new());
        for name in PLANNED.into_iter().chain([SORT_BUFFER]) {
            if let Some(value) = self.plain.get(name) {
                form.append_pair(name, &String::from_utf8_lossy(&value));
            }
        }
        form.append_pair(LAST_ENTRY.0, LAST_ENTRY.1).finish()
    }

    /// The plan of the job whose task this process is. It fails on any setting that the client did not foresee.
    pub fn of_this_task() -> Result<Self> {
        let actual = Settings::Environment;
        let form = actual.get(PLAIN_JOB).unwrap_or_default();
        let mut given: BTreeMap<String, String> = form_urlencoded::parse(&form).into_owned().collect();
        if given.remove(LAST_ENTRY.0).is_none_or(|format| format != LAST_ENTRY.1) {
            return Err(Error::usage(format!("the job's {PLAIN_JOB} is missing, cut short or of another release"))
                .because(JobFault::NotBoosted));
        }
        given.entry(SORT_BUFFER.to_owned()).or_insert_with(|| USUAL_SORT_BUFFER.to_string());
        let planned = PLANNED.into_iter().chain([SORT_BUFFER]).map(|name| (name, given.remove(name)));
        let mut restored: BTreeMap<_, _> = planned.chain([(PLAIN_JOB, None)]).collect();
        restored.extend(derived(&Settings::Restored(restored.clone())));

        let unplanned = |error: Error| error.about("this job cannot be boosted").because(JobFault::Unplanned);
        let plan = Self::new(Settings::Restored(restored)).map_err(unplanned)?;
        let changes = plan.changes().map_err(unplanned)?;
        let is_a_command = |name: &&str| [MAPPER, REDUCER, MAPPER_CLASS, REDUCER_CLASS, COMBINER].contains(name);
        for name in PLANNED.into_iter().filter(|name| !is_a_command(name)) {
            let changed = changes.iter().find(|(own, _)| *own == name).map(|(_, value)| value.clone().into_bytes());
            let expected = changed.or_else(|| plan.plain.get(name));
            let found = actual.get(name);
            // A JVM in the C locale hands over other characters as question marks.
            let is_dropped = name == COMBINER_CLASS && found.is_none();
            if found != expected && !is_dropped && expected.as_ref().is_none_or(|expected| expected.is_ascii()) {
                let found = quote(&found.unwrap_or_default());
                return Err(Error::usage(format!("the cluster sets {name} to {found}, which boost did not plan for"))
                    .because(JobFault::Unplanned));
            }
        }
        Ok(plan)
    }
}

/// The settings that Hadoop's client derives from those that boosting changes, as the plain job has them.
fn derived(plain: &Settings) -> [(&'static str, Option<String>); 4] {
    let streaming_class = |stream, kind| {
        let prefix = if plain.is_key_only(stream) { "KeyOnly" } else { "" };
        Some(format!("org.apache.hadoop.streaming.io.{prefix}Text{kind}"))
    };
    let value_class = if plain.is_key_only(MAP_OUTPUT) { Writable::Null } else { Writable::Text };
    [
        ("stream.map.output.reader.class", streaming_class(MAP_OUTPUT, "OutputReader")),
        ("stream.reduce.input.writer.class", streaming_class(REDUCE_INPUT, "InputWriter")),
        ("mapreduce.map.output.key.class", Some(Writable::Text.class().to_owned())),
        ("mapreduce.map.output.value.class", Some(value_class.class().to_owned())),
    ]
}

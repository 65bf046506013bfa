//! A job's settings as the steps that a record takes. A step that needs Java is refused.

use std::fs::File;
use std::path::PathBuf;

use super::class::{Classes, value_of};
use super::field_selection::{self, FieldSelection};
use super::host::Role;
use super::refusal::{only_in_hadoop, unknown_class};
use super::step::{Program, Step};
use super::stream::{Inlet, Outlet};
use crate::combine::Form;
use crate::error::show::{path_name, quote};
use crate::error::{Error, Result};
use crate::format::Input;
use crate::format::binary::Writable;
use crate::io::parts::MAX_PARTS;
use crate::job::property::*;
use crate::job::settings::{Framing, Order, Settings};
use crate::partition::{Partitioner, Placer, Scheme, Selector};
use crate::record::{KeyRule, TypedValue};
use crate::sort::SortKeys;
use crate::stage::side_files;

/// Settings that only Java can follow in a task's steps. Each has the values with which it does nothing.
const FOR_JAVA_ONLY: &[(&str, &[&str])] = &[
    ("stream.io.identifier.resolver.class", &[]),
    ("stream.minRecWrittenToEnableSkip_", &[]),
    ("mapreduce.job.output.group.comparator.class", &KEY_FIELD_COMPARATORS),
    ("mapreduce.job.combiner.group.comparator.class", &KEY_FIELD_COMPARATORS),
    ("mapreduce.map.skip.maxrecords", &["0"]),
    ("mapreduce.reduce.skip.maxgroups", &["0"]),
    ("mapreduce.job.reduce.shuffle.consumer.plugin.class", &["org.apache.hadoop.mapreduce.task.reduce.Shuffle"]),
    ("mapred.mapper.new-api", &["false"]),
    ("mapred.reducer.new-api", &["false"]),
    ("mapreduce.job.inputformat.class", &[]),
    ("mapreduce.job.map.class", &[]),
    ("mapreduce.job.partitioner.class", &[]),
    ("mapreduce.job.reduce.class", &[]),
    ("mapreduce.job.outputformat.class", &[]),
];

/// The name and the value of a setting with which the steps cannot be run without Java.
pub(crate) fn setting_for_java(settings: &Settings) -> Option<(&'static str, String)> {
    settings.first_harmful(FOR_JAVA_ONLY)
}

/// Whether the job's partitioner is needed.
pub(crate) enum Placing<'a> {
    /// The function finds the split points, should the job cut ranges.
    With(&'a dyn Fn() -> Result<PathBuf>),
    /// The records are in their partition already.
    Unused,
}

/// All that comes after the mapper.
pub(crate) struct Reduction {
    partitioner: Partitioner,
    key_class: Writable,
    pub order: Option<SortKeys>,
    pub combiner: Option<Step>,
    pub reducer: Step,
}

pub(crate) fn program(settings: &Settings, role: Role) -> Result<Option<Program>> {
    let (command, class_setting) = match role {
        Role::Mapper => (MAPPER, MAPPER_CLASS),
        Role::Combiner => (COMBINER, COMBINER_CLASS),
        Role::Reducer => (REDUCER, REDUCER_CLASS),
    };
    let Some(class) = settings.word(class_setting) else { return Ok(None) };
    let is_mapper = role == Role::Mapper;
    Ok(Some(match class.as_str() {
        pipe if pipe == pipe_class(class_setting) => Program::Command(settings.command(command).unwrap_or_default()),
        "org.apache.hadoop.mapred.lib.IdentityMapper" if is_mapper => Program::Identity,
        IDENTITY_REDUCER if !is_mapper => Program::Identity,
        field_selection::CLASS => Program::Select(Box::new(FieldSelection::new(settings, role)?)),
        AGGREGATE_COMBINER if !is_mapper => Program::Aggregate(Form::Partial),
        AGGREGATE_REDUCER if !is_mapper => Program::Aggregate(Form::Final),
        _ => return Err(unknown_class(&role.to_string(), &class)),
    }))
}

fn outlet(settings: &Settings, stream: &str, separator: &str, key_fields: &str) -> Result<Outlet> {
    let rule = KeyRule::new(&settings.separator(separator), settings.key_fields(key_fields)?);
    Ok(Outlet { framing: settings.framing(stream), rule: rule.map_err(|error| error.about(separator))? })
}

/// The input format gives records of these classes, whose keys it may be usual to drop.
pub(crate) fn mapper(settings: &Settings, classes: Classes, drops_keys: bool) -> Result<Step> {
    let inlet = Inlet {
        framing: settings.framing(MAP_INPUT),
        classes,
        separator: settings.separator(MAP_INPUT_SEPARATOR),
        drops_keys: settings.flag(IGNORES_KEYS).unwrap_or(drops_keys),
    };
    let program = program(settings, Role::Mapper)?.unwrap_or(Program::Identity);
    let outlet = outlet(settings, MAP_OUTPUT, MAP_OUTPUT_SEPARATOR, MAP_KEY_FIELDS)?;
    Ok(Step { role: Role::Mapper, program, inlet, outlet })
}

/// A combiner has no settings of its own, and goes by the reducer's.
fn after_sort(settings: &Settings, role: Role, program: Program, mapper: &Step) -> Result<Step> {
    let mut framing = settings.framing(REDUCE_INPUT);
    let mut separator = settings.separator(REDUCE_INPUT_SEPARATOR);
    let mut outlet = outlet(settings, REDUCE_OUTPUT, REDUCE_OUTPUT_SEPARATOR, REDUCE_KEY_FIELDS)?;
    if let Program::Aggregate(_) | Program::Select(_) = program {
        check_classes(mapper, &[Writable::Text; 2].map(|class| class.class().to_owned()))?;
    }
    if let Program::Aggregate(_) = program {
        // Java's classes get whole records, so ours must find each key where the mapper left it.
        (framing, separator) = (Framing::Text, mapper.outlet.rule.separator.bytes().to_vec());
        outlet = Outlet { framing, rule: mapper.outlet.rule.clone() };
    }
    Ok(Step {
        role,
        program,
        inlet: Inlet { framing, classes: mapper.classes(), separator, drops_keys: false },
        outlet,
    })
}

impl Reduction {
    pub fn new(settings: &Settings, mapper: &Step, placing: Placing) -> Result<Self> {
        let step = |role, program| after_sort(settings, role, program, mapper);
        let combiner = program(settings, Role::Combiner)?.map(|program| step(Role::Combiner, program));
        let reducer = program(settings, Role::Reducer)?.unwrap_or(Program::Identity);
        let combiner = combiner.transpose()?;
        let reducer = step(Role::Reducer, reducer)?;
        let sorted = sorted_classes(settings, mapper);
        for step in [mapper].into_iter().chain(&combiner) {
            check_classes(step, &sorted)?;
        }

        let key_class = mapper.classes().key;
        let order = match settings.order()? {
            Order::Unknown(class) if class == BYTES_COMPARATOR && key_class == Writable::Bytes => None,
            Order::Unknown(class) => return Err(unknown_class("comparator", &class)),
            _ if key_class != Writable::Text && settings.get(COMPARATOR).is_some() => {
                return Err(only_in_hadoop(format!("the comparator would take {} for text", key_class.class())));
            }
            Order::Bytes => None,
            Order::Fields(keys) => Some(keys),
        };
        Ok(Self { partitioner: partitioner(settings, key_class, placing)?, key_class, order, combiner, reducer })
    }

    pub fn partitions(&self) -> u32 {
        self.partitioner.partitions()
    }

    /// As [`Reduction::partition`], for batches of text.
    pub fn placer(&self) -> Placer {
        Placer::new(Selector { is_untyped: true, ..Selector::default() }, self.partitioner.clone())
    }

    #[inline]
    pub fn partition(&self, key: &[u8]) -> Result<u32> {
        match value_of(self.key_class, key) {
            _ if self.key_class == Writable::Text => self.partitioner.partition(key),
            key if self.partitioner.reads_printed_keys() => {
                let mut text = Vec::new();
                self.key_class.write_text(key, &mut text);
                self.partitioner.partition(&text)
            }
            TypedValue::String(bytes) => self.partitioner.partition(bytes),
            number => self.partitioner.partition_native(number),
        }
    }
}

/// The names of a key's class and a value's: those of a stream, or else the job's in some scope.
fn declared(settings: &Settings, stream: Option<Classes>, scope: &str, defaults: [String; 2]) -> [String; 2] {
    if let Some(Classes { key, value }) = stream {
        return [key, value].map(|class| class.class().to_owned());
    }
    let [key, value] = defaults;
    [("key", key), ("value", value)]
        .map(|(part, default)| settings.word(&format!("mapreduce.{scope}.output.{part}.class")).unwrap_or(default))
}

/// Streaming declares the classes of a stream that a command writes, or that the job names.
fn stream_classes(settings: &Settings, stream: &str, is_command: bool) -> Option<Classes> {
    (is_command || settings.get(stream).is_some()).then(|| Classes::of(settings.framing(stream)))
}

/// What the job tells its output format to expect.
pub(crate) fn output_classes(settings: &Settings, mapper: &Step, is_map_only: bool) -> [String; 2] {
    let has_command = settings.word(REDUCER_CLASS).is_some_and(|class| class == pipe_class(REDUCER_CLASS));
    let mapped = stream_classes(settings, MAP_OUTPUT, matches!(mapper.program, Program::Command(_)));
    let stream = stream_classes(settings, REDUCE_OUTPUT, has_command).or(mapped.filter(|_| is_map_only));
    declared(settings, stream, "job", [Writable::Long, Writable::Text].map(|class| class.class().to_owned()))
}

/// What the job tells Hadoop's sort to expect.
fn sorted_classes(settings: &Settings, mapper: &Step) -> [String; 2] {
    let stream = stream_classes(settings, MAP_OUTPUT, matches!(mapper.program, Program::Command(_)));
    declared(settings, stream, "map", output_classes(settings, mapper, false))
}

pub(crate) fn check_classes(step: &Step, expected: &[String; 2]) -> Result<()> {
    let Classes { key, value } = step.classes();
    let Some((found, expected)) = [key, value].into_iter().zip(expected).find(|(found, own)| found.class() != *own)
    else {
        return Ok(());
    };
    let remedy = match step.program {
        Program::Identity | Program::Aggregate(_) | Program::Select(_) if step.role == Role::Reducer => {
            "name the classes in mapreduce.job.output.key.class and mapreduce.job.output.value.class"
        }
        Program::Select(_) => "add -D mapreduce.map.output.key.class=org.apache.hadoop.io.Text",
        Program::Identity => "without -mapper the keys are those of the input format, so add -mapper cat",
        _ => "set stream.map.output and stream.reduce.output alike",
    };
    Err(Error::usage(format!(
        "Hadoop would fail this job, since its {} gives {} where {} is expected; {remedy}",
        step.role,
        found.class(),
        quote(expected.as_bytes())
    )))
}

fn partitioner(settings: &Settings, key_class: Writable, placing: Placing) -> Result<Partitioner> {
    let Placing::With(split_points) = placing else { return Partitioner::new(Scheme::Text, 1) };
    let reducers = settings.reducers()?;
    if reducers > MAX_PARTS {
        return Err(only_in_hadoop(format!("the job has more than {MAX_PARTS} reducers")));
    }
    let stock =
        settings.partitioner_scheme().map_err(|_| unknown_class("partitioner", &settings.partitioner_class()))?;
    let mut scheme = match stock {
        // Hadoop does not even set it up.
        _ if reducers == 1 => Scheme::Text,
        Scheme::Binary { .. } | Scheme::Range(_)
            if !matches!(key_class, Writable::Text | Writable::Bytes | Writable::TypedBytes) =>
        {
            return Err(only_in_hadoop(format!("the partitioner would get keys of {}", key_class.class())));
        }
        scheme => settings.with_options(scheme, false)?,
    };
    if let Scheme::Range(points) = &mut scheme {
        let path = split_points()?;
        let file = File::open(&path).map_err(|error| Error::io(format_args!("read {}", path_name(&path)), error))?;
        *points = side_files::read_hadoop_split_points(Input::from_reader(&path_name(&path), file), points.clone())?;
    }
    Partitioner::new(scheme, reducers)
}

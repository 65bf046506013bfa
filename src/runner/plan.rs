//! A job's settings as the steps that a record takes. What cannot be followed here is refused.

use std::fs::File;
use std::path::PathBuf;

use super::folder::{self, Shipped};
use super::input::{InputFormat, Kind};
use super::output::OutputFormat;
use super::paths::{FileSystem, InputFile};
use crate::combine::Form;
use crate::error::show::{path_name, quote};
use crate::error::{Error, Result};
use crate::format::Input;
use crate::format::binary::Writable;
use crate::io::Codec;
use crate::io::parts::MAX_PARTS;
use crate::job::property::*;
use crate::job::settings::{Framing, Order, Settings};
use crate::partition::{Choice, Partitioner, Scheme};
use crate::record::{KeyRule, TypedValue};
use crate::sort::SortKeys;
use crate::stage::side_files;
use crate::task::class::{Classes, value_of};
use crate::task::refusal::{only_in_hadoop, unknown_class};
use crate::task::stream::{Inlet, Outlet};

/// Settings that change the data, and that only Java or a cluster can follow. Each has the values
/// with which it does nothing.
const FOR_HADOOP_ONLY: &[(&str, &[&str])] = &[
    (FILE_SYSTEM, &["local", "file:", "file:/", "file:///"]),
    ("tmparchives", &[]),
    ("mapreduce.job.cache.archives", &[]),
    ("mapreduce.job.working.dir", &[]),
    ("mapreduce.input.pathFilter.class", &[]),
    ("stream.recordreader.class", &[]),
    ("stream.io.identifier.resolver.class", &[]),
    ("stream.minRecWrittenToEnableSkip_", &[]),
    ("mapred.output.committer.class", &["org.apache.hadoop.mapred.FileOutputCommitter"]),
    ("mapreduce.job.output.group.comparator.class", &KEY_FIELD_COMPARATORS),
    ("mapreduce.job.combiner.group.comparator.class", &KEY_FIELD_COMPARATORS),
    ("mapreduce.map.failures.maxpercent", &["0"]),
    ("mapreduce.reduce.failures.maxpercent", &["0"]),
    ("mapreduce.map.skip.maxrecords", &["0"]),
    ("mapreduce.reduce.skip.maxgroups", &["0"]),
    ("map.sort.class", &["org.apache.hadoop.util.QuickSort", "org.apache.hadoop.util.HeapSort"]),
    ("mapreduce.job.map.output.collector.class", &["org.apache.hadoop.mapred.MapTask$MapOutputBuffer"]),
    ("mapreduce.job.reduce.shuffle.consumer.plugin.class", &["org.apache.hadoop.mapreduce.task.reduce.Shuffle"]),
    ("mapred.mapper.new-api", &["false"]),
    ("mapred.reducer.new-api", &["false"]),
    ("mapreduce.job.inputformat.class", &[]),
    ("mapreduce.job.map.class", &[]),
    ("mapreduce.job.partitioner.class", &[]),
    ("mapreduce.job.reduce.class", &[]),
    ("mapreduce.job.outputformat.class", &[]),
];

pub(super) enum Program {
    Identity,
    Aggregate(Form),
    Command(String),
}

/// The mapper, the combiner or the reducer.
pub(super) struct Step {
    pub name: &'static str,
    pub program: Program,
    pub inlet: Inlet,
    pub outlet: Outlet,
}

impl Step {
    /// Of the records that it emits.
    fn classes(&self) -> Classes {
        match self.program {
            Program::Identity => self.inlet.classes,
            Program::Aggregate(_) | Program::Command(_) => Classes::of(self.outlet.framing),
        }
    }
}

pub(super) struct Plan {
    pub shipped: Vec<Shipped>,
    pub input: InputFormat,
    pub mapper: Step,
    /// None in a map-only job.
    pub reduction: Option<Reduction>,
    pub output: OutputFormat,
}

/// All that comes after the mapper.
pub(super) struct Reduction {
    pub partitioner: Partitioner,
    key_class: Writable,
    pub order: Option<SortKeys>,
    pub combiner: Option<Step>,
    pub reducer: Step,
}

impl Plan {
    pub fn new(settings: &Settings, files: &[InputFile], file_system: &FileSystem) -> Result<Self> {
        for (name, harmless) in FOR_HADOOP_ONLY {
            if let Some(value) = settings.word(name).filter(|value| !harmless.contains(&value.as_str())) {
                let value = quote(value.as_bytes());
                return Err(only_in_hadoop(format!("the job sets {name} to {value}, which cannot be followed here")));
            }
        }
        // With another codec, Hadoop would decompress files that are read as text here.
        for class in settings.word("io.compression.codecs").iter().flat_map(|list| list.split(',')).map(str::trim) {
            if !class.is_empty() && Codec::of_class(class.as_bytes()).is_none() {
                return Err(unknown_class("codec", class));
            }
        }
        let shipped = folder::shipped_files(settings, file_system)?;
        let (input, mapper) = mapper(settings, files)?;
        let reduction =
            (settings.reducers()? > 0).then(|| Reduction::new(settings, &mapper, &shipped, file_system)).transpose()?;
        let last = reduction.as_ref().map_or(&mapper, |reduction| &reduction.reducer);
        let output = OutputFormat::new(settings, last.classes())?;
        if output.states_classes() {
            check_classes(last, &output_classes(settings, &mapper, reduction.is_none()))?;
        }
        Ok(Self { output, shipped, input, mapper, reduction })
    }

    /// A warning, if the job will not be sorted as it seems to ask.
    pub fn doubt(&self, settings: &Settings) -> Result<Option<Error>> {
        let Outlet { framing, rule } = &self.mapper.outlet;
        let counts_fields = *framing == Framing::Text && matches!(self.mapper.program, Program::Command(_));
        let fields = if counts_fields { rule.fields } else { usize::MAX };
        self.reduction.as_ref().map_or(Ok(None), |_| settings.doubt_about_order(rule.separator.bytes(), fields))
    }
}

fn program(settings: &Settings, name: &str, command: &str, class_setting: &str) -> Result<Option<Program>> {
    let Some(class) = settings.word(class_setting) else { return Ok(None) };
    let is_mapper = class_setting == MAPPER_CLASS;
    Ok(Some(match class.as_str() {
        pipe if pipe == pipe_class(class_setting) => Program::Command(settings.command(command).unwrap_or_default()),
        "org.apache.hadoop.mapred.lib.IdentityMapper" if is_mapper => Program::Identity,
        "org.apache.hadoop.mapred.lib.IdentityReducer" if !is_mapper => Program::Identity,
        AGGREGATE_COMBINER if !is_mapper => Program::Aggregate(Form::Partial),
        AGGREGATE_REDUCER if !is_mapper => Program::Aggregate(Form::Final),
        _ => return Err(unknown_class(name, &class)),
    }))
}

fn outlet(settings: &Settings, stream: &str, separator: &str, key_fields: &str) -> Result<Outlet> {
    let rule = KeyRule::new(&settings.separator(separator), settings.key_fields(key_fields)?);
    Ok(Outlet { framing: settings.framing(stream), rule: rule.map_err(|error| error.about(separator))? })
}

fn mapper(settings: &Settings, files: &[InputFile]) -> Result<(InputFormat, Step)> {
    let program = program(settings, "mapper", MAPPER, MAPPER_CLASS)?.unwrap_or(Program::Identity);
    let framing = settings.framing(MAP_INPUT);
    let command = matches!(program, Program::Command(_)).then_some(framing);
    let mut input = InputFormat::new(settings, command, files)?;
    let inlet = Inlet {
        framing,
        classes: input.classes(),
        separator: settings.separator("stream.map.input.field.separator"),
        drops_keys: settings.flag("stream.map.input.ignoreKey").unwrap_or(input.kind == Kind::Text),
    };
    input.may_join_lines = command == Some(Framing::Text) && inlet.drops_keys;
    let outlet = outlet(settings, MAP_OUTPUT, MAP_OUTPUT_SEPARATOR, MAP_KEY_FIELDS)?;
    Ok((input, Step { name: "mapper", program, inlet, outlet }))
}

/// A combiner has no settings of its own, and goes by the reducer's.
fn after_sort(settings: &Settings, name: &'static str, program: Program, mapper: &Step) -> Result<Step> {
    let (mut framing, mut separator) = (settings.framing(REDUCE_INPUT), settings.separator(REDUCE_INPUT_SEPARATOR));
    let mut outlet = outlet(settings, REDUCE_OUTPUT, REDUCE_OUTPUT_SEPARATOR, REDUCE_KEY_FIELDS)?;
    if let Program::Aggregate(_) = program {
        check_classes(mapper, &[Writable::Text; 2].map(|class| class.class().to_owned()))?;
        // Java's classes get whole records, so ours must find each key where the mapper left it.
        (framing, separator) = (Framing::Text, mapper.outlet.rule.separator.bytes().to_vec());
        outlet = Outlet { framing, rule: mapper.outlet.rule.clone() };
    }
    Ok(Step {
        name,
        program,
        inlet: Inlet { framing, classes: mapper.classes(), separator, drops_keys: false },
        outlet,
    })
}

impl Reduction {
    fn new(settings: &Settings, mapper: &Step, shipped: &[Shipped], file_system: &FileSystem) -> Result<Self> {
        let step = |name, program| after_sort(settings, name, program, mapper);
        let combiner =
            program(settings, "combiner", COMBINER, COMBINER_CLASS)?.map(|program| step("combiner", program));
        let reducer = program(settings, "reducer", REDUCER, REDUCER_CLASS)?.unwrap_or(Program::Identity);
        let (combiner, reducer) = (combiner.transpose()?, step("reducer", reducer)?);
        let sorted = sorted_classes(settings, mapper);
        for step in [mapper].into_iter().chain(&combiner) {
            check_classes(step, &sorted)?;
        }

        let key_class = mapper.classes().key;
        let order = match settings.order()? {
            Order::Unknown(class) => return Err(unknown_class("comparator", &class)),
            _ if key_class != Writable::Text && settings.get(COMPARATOR).is_some() => {
                return Err(only_in_hadoop(format!("the comparator would take {} for text", key_class.class())));
            }
            Order::Bytes => None,
            Order::Fields(keys) => Some(keys),
        };
        Ok(Self {
            partitioner: partitioner(settings, key_class, shipped, file_system)?,
            key_class,
            order,
            combiner,
            reducer,
        })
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

fn output_classes(settings: &Settings, mapper: &Step, is_map_only: bool) -> [String; 2] {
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

fn check_classes(step: &Step, expected: &[String; 2]) -> Result<()> {
    let Classes { key, value } = step.classes();
    let Some((found, expected)) = [key, value].into_iter().zip(expected).find(|(found, own)| found.class() != *own)
    else {
        return Ok(());
    };
    let remedy = match step.program {
        Program::Identity | Program::Aggregate(_) if step.name == "reducer" => {
            "name the classes in mapreduce.job.output.key.class and mapreduce.job.output.value.class"
        }
        Program::Identity => "without -mapper the keys are those of the input format, so add -mapper cat",
        _ => "set stream.map.output and stream.reduce.output alike",
    };
    Err(Error::usage(format!(
        "Hadoop would fail this job, since its {} gives {} where {} is expected; {remedy}",
        step.name,
        found.class(),
        quote(expected.as_bytes())
    )))
}

fn partitioner(
    settings: &Settings,
    key_class: Writable,
    shipped: &[Shipped],
    file_system: &FileSystem,
) -> Result<Partitioner> {
    let reducers = settings.reducers()?;
    if reducers > MAX_PARTS {
        return Err(only_in_hadoop(format!("the job has more than {MAX_PARTS} reducers")));
    }
    let name = settings.partitioner_name().map_err(|_| unknown_class("partitioner", &settings.partitioner_class()))?;
    let mut scheme = match name {
        // Hadoop does not even set it up.
        _ if reducers == 1 => Scheme::Text,
        "binary" | "range" if !matches!(key_class, Writable::Text | Writable::Bytes | Writable::TypedBytes) => {
            return Err(only_in_hadoop(format!("the partitioner would get keys of {}", key_class.class())));
        }
        name => settings.scheme(&Choice::named(name))?,
    };
    if let Scheme::Range(points) = &mut scheme {
        let path = split_points_path(settings, shipped, file_system)?;
        let file = File::open(&path).map_err(|error| Error::io(format_args!("read {}", path_name(&path)), error))?;
        *points = side_files::read_hadoop_split_points(Input::from_reader(&path_name(&path), file), points.clone())?;
    }
    Partitioner::new(scheme, reducers)
}

fn split_points_path(settings: &Settings, shipped: &[Shipped], file_system: &FileSystem) -> Result<PathBuf> {
    let uri = settings.word(SPLIT_POINTS).unwrap_or_else(|| DEFAULT_SPLIT_POINTS.to_owned());
    shipped.iter().find(|file| file.name == *uri).map_or_else(|| file_system.locate(&uri), |file| Ok(file.path.clone()))
}

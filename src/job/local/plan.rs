//! A job's settings as the steps that a record takes. What cannot be followed here is refused.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::fault::{only_in_hadoop, unknown_class};
use super::folder::{self, Shipped};
use super::input::{InputFormat, Kind};
use super::output::OutputFormat;
use super::paths;
use super::stream::{Class, Classes, Inlet, Outlet};
use crate::combine::Form;
use crate::error::show::{path_name, quote};
use crate::error::{Error, Result};
use crate::format::Input;
use crate::io::Codec;
use crate::io::parts::MAX_PARTS;
use crate::job::property::*;
use crate::job::settings::{Framing, Order, Settings};
use crate::job::submission::pipe_class;
use crate::partition::{Partitioner, Scheme};
use crate::record::{Delimiter, KeyRule};
use crate::sort::SortKeys;
use crate::stage::side_files;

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
    pub order: Option<SortKeys>,
    pub combiner: Option<Step>,
    pub reducer: Step,
}

impl Plan {
    pub fn new(settings: &Settings) -> Result<Self> {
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
        if let Some(stream) = STREAMS.iter().find(|stream| !matches!(settings.framing(stream), Framing::Text | Framing::KeyOnly)) {
            return Err(only_in_hadoop(format!("the job's {stream} is not text")));
        }
        let (shipped, input) = (folder::shipped_files(settings)?, InputFormat::new(settings)?);
        let mapper = mapper(settings, &input)?;
        let reduction = (settings.reducers()? > 0).then(|| Reduction::new(settings, &mapper, &shipped)).transpose()?;
        let last = reduction.as_ref().map_or(&mapper, |reduction| &reduction.reducer);
        Ok(Self { output: OutputFormat::new(settings, last.classes())?, shipped, input, mapper, reduction })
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

fn mapper(settings: &Settings, input: &InputFormat) -> Result<Step> {
    let inlet = Inlet {
        framing: settings.framing(MAP_INPUT),
        classes: input.classes(),
        separator: settings.separator("stream.map.input.field.separator"),
        drops_keys: settings.flag("stream.map.input.ignoreKey").unwrap_or(input.kind == Kind::Text),
    };
    let program = program(settings, "mapper", MAPPER, MAPPER_CLASS)?.unwrap_or(Program::Identity);
    Ok(Step { name: "mapper", program, inlet, outlet: outlet(settings, MAP_OUTPUT, MAP_OUTPUT_SEPARATOR, MAP_KEY_FIELDS)? })
}

/// A combiner has no settings of its own, and goes by the reducer's.
fn after_sort(settings: &Settings, name: &'static str, program: Program, mapper: &Step) -> Result<Step> {
    let (mut framing, mut separator) = (settings.framing(REDUCE_INPUT), settings.separator(REDUCE_INPUT_SEPARATOR));
    let mut outlet = outlet(settings, REDUCE_OUTPUT, REDUCE_OUTPUT_SEPARATOR, REDUCE_KEY_FIELDS)?;
    if let Program::Aggregate(_) = program {
        // Java's classes get whole records, so ours must find each key where the mapper left it.
        (framing, separator) = (Framing::Text, mapper.outlet.rule.separator.bytes().to_vec());
        outlet = Outlet { framing, rule: mapper.outlet.rule.clone() };
    }
    Ok(Step { name, program, inlet: Inlet { framing, classes: mapper.classes(), separator, drops_keys: false }, outlet })
}

impl Reduction {
    fn new(settings: &Settings, mapper: &Step, shipped: &[Shipped]) -> Result<Self> {
        let step = |name, program| after_sort(settings, name, program, mapper);
        let combiner = program(settings, "combiner", COMBINER, COMBINER_CLASS)?.map(|program| step("combiner", program));
        let reducer = program(settings, "reducer", REDUCER, REDUCER_CLASS)?.unwrap_or(Program::Identity);
        let (combiner, reducer) = (combiner.transpose()?, step("reducer", reducer)?);
        let sorted = sorted_classes(settings, mapper, &reducer);
        for step in [mapper].into_iter().chain(&combiner) {
            check_classes(step, &sorted)?;
        }

        let has_offsets = mapper.classes().key == Class::Long;
        let order = match settings.order()? {
            Order::Bytes if has_offsets => SortKeys::from_options("-n", Delimiter::tab())?,
            Order::Bytes => None,
            Order::Fields(_) if has_offsets => return Err(only_in_hadoop("the comparator would get byte offsets".into())),
            Order::Fields(keys) => Some(keys),
            Order::Unknown(class) => return Err(unknown_class("comparator", &class)),
        };
        Ok(Self { partitioner: partitioner(settings, has_offsets, shipped)?, order, combiner, reducer })
    }
}

/// The classes of key and value that the job tells Hadoop's sort to expect.
fn sorted_classes(settings: &Settings, mapper: &Step, reducer: &Step) -> [String; 2] {
    let framed = [(mapper, MAP_OUTPUT), (reducer, REDUCE_OUTPUT)].map(|(step, stream)| {
        let is_set = matches!(step.program, Program::Command(_)) || settings.get(stream).is_some();
        is_set.then(|| Classes::of(settings.framing(stream)))
    });
    let class = |part: &str, of: fn(Classes) -> Class, default: Class| {
        let declared = framed.iter().zip(["map", "job"]).find_map(|(framed, scope)| match framed {
            Some(classes) => Some(of(*classes).name().to_owned()),
            None => settings.word(&format!("mapreduce.{scope}.output.{part}.class")),
        });
        declared.unwrap_or_else(|| default.name().to_owned())
    };
    [class("key", |classes| classes.key, Class::Long), class("value", |classes| classes.value, Class::Text)]
}

fn check_classes(step: &Step, expected: &[String; 2]) -> Result<()> {
    let Classes { key, value } = step.classes();
    let Some((found, expected)) = [key, value].into_iter().zip(expected).find(|(found, own)| found.name() != *own) else {
        return Ok(());
    };
    let remedy = match step.program {
        Program::Identity => "without -mapper the keys are those of the input format, so add -mapper cat",
        _ => "set stream.map.output and stream.reduce.output alike",
    };
    Err(Error::usage(format!(
        "Hadoop would fail this job, since its {} gives {} where {} is expected; {remedy}",
        step.name,
        found.name(),
        quote(expected.as_bytes())
    )))
}

fn partitioner(settings: &Settings, has_offsets: bool, shipped: &[Shipped]) -> Result<Partitioner> {
    let reducers = settings.reducers()?;
    if reducers > MAX_PARTS {
        return Err(only_in_hadoop(format!("the job has more than {MAX_PARTS} reducers")));
    }
    let scheme = match settings.partitioner_class().as_str() {
        // Hadoop does not even set it up.
        HASH_CLASS | KEY_FIELD_CLASS | BINARY_CLASS | RANGE_CLASS if reducers == 1 => Scheme::Text,
        HASH_CLASS if has_offsets => Scheme::Long,
        HASH_CLASS => Scheme::Text,
        KEY_FIELD_CLASS => {
            Scheme::KeyField { options: settings.key_specs()?, separator: settings.separator(KEY_SPEC_SEPARATOR) }
        }
        BINARY_CLASS | RANGE_CLASS if has_offsets => {
            return Err(only_in_hadoop("the partitioner would get byte offsets".into()));
        }
        BINARY_CLASS => Scheme::Binary {
            left_offset: settings.number(LEFT_OFFSET)?.unwrap_or(0),
            right_offset: settings.number(RIGHT_OFFSET)?.unwrap_or(-1),
        },
        RANGE_CLASS => {
            let path = split_points_path(settings, shipped)?;
            let file = File::open(&path).map_err(|error| Error::io(format_args!("read {}", path_name(&path)), error))?;
            let mut points = side_files::read_hadoop_split_points(Input::from_reader(&path_name(&path), file), Default::default())?;
            points.binary_search = settings.is_false(NATURAL_ORDER);
            Scheme::Range(points)
        }
        class => return Err(unknown_class("partitioner", class)),
    };
    Partitioner::new(scheme, reducers)
}

fn split_points_path(settings: &Settings, shipped: &[Shipped]) -> Result<PathBuf> {
    let uri = settings.word(SPLIT_POINTS).unwrap_or_else(|| DEFAULT_SPLIT_POINTS.to_owned());
    let path = Path::new(paths::local(&uri)?);
    Ok(shipped.iter().find(|file| file.name == path).map_or(path, |file| &file.path).to_owned())
}

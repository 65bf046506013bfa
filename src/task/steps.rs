//! Reads a job's settings into its steps, its partitioner and its order. Whatever needs Java is refused.

use std::fs::File;
use std::path::PathBuf;

use super::class::{Classes, value_of};
use super::field_selection::{self, FieldSelection};
use super::refusal::{only_in_hadoop, unknown_class};
use super::role::Role;
use super::step::{Program, Step};
use super::stream::{InputWriter, OutputReader};
use crate::combine::Form;
use crate::error::cause::RunFault;
use crate::error::show::{path_name, quote};
use crate::error::{Error, Result};
use crate::format::Input;
use crate::format::binary::Writable;
use crate::io::parts::MAX_PARTS;
use crate::job::property::*;
use crate::job::settings::{Framing, Order, Settings};
use crate::partition::{Partitioner, Placer, Scheme, Selector};
use crate::record::{KeyRule, TypedValue, key_spec};
use crate::sort::SortKeys;
use crate::stage::side_files;

/// Whether the job's partitioner is needed.
pub(crate) enum PartitionerUse<'a> {
    /// For `TotalOrderPartitioner`, the function is called to find its split points.
    Needed(&'a dyn Fn() -> Result<PathBuf>),
    /// The records at hand all belong to one partition.
    NotNeeded,
}

/// Everything that comes after the mapper, in a job that has reducers.
pub(crate) struct Reduction {
    partitioner: Partitioner,
    key_class: Writable,
    /// The rule that finds the leading fields of a key, if the partitioner hashes only those.
    pub partition_fields: Option<KeyRule>,
    /// The job's comparator. None for the order of the keys' bytes.
    pub order: Option<SortKeys>,
    pub combiner: Option<Step>,
    pub reducer: Step,
}

/// None if the job does not name that step.
pub(crate) fn program(settings: &Settings, role: Role) -> Result<Option<Program>> {
    let Some(class) = settings.word(role.class_setting()) else { return Ok(None) };
    let command = settings.command(role.command_setting());
    let is_mapper = role == Role::Mapper;
    Ok(Some(match class.as_str() {
        pipe if pipe == pipe_class(role.class_setting()) => Program::Command(command.unwrap_or_default()),
        IDENTITY_MAPPER if is_mapper => Program::Identity,
        IDENTITY_REDUCER if !is_mapper => Program::Identity,
        field_selection::CLASS => Program::Select(Box::new(FieldSelection::new(settings, role)?)),
        AGGREGATE_COMBINER if !is_mapper => Program::Aggregate(Form::Partial),
        AGGREGATE_REDUCER if !is_mapper => Program::Aggregate(Form::Final),
        _ => return Err(unknown_class(role.name(), &class)),
    }))
}

fn output_reader(settings: &Settings, stream: &str, separator: &str, key_fields: &str) -> Result<OutputReader> {
    let rule = KeyRule::new(&settings.separator(separator), settings.key_fields(key_fields)?);
    Ok(OutputReader { framing: settings.framing(stream), rule: rule.map_err(|error| error.about(separator))? })
}

/// `classes` are those of the input format's records. `drops_keys` says whether a command gets only their values,
/// unless the job says otherwise.
pub(crate) fn mapper(settings: &Settings, classes: Classes, drops_keys: bool) -> Result<Step> {
    let writer = InputWriter {
        framing: settings.framing(MAP_INPUT),
        classes,
        separator: settings.separator(MAP_INPUT_SEPARATOR),
        drops_keys: settings.flag(IGNORES_KEYS).unwrap_or(drops_keys),
    };
    let program = program(settings, Role::Mapper)?.unwrap_or(Program::Identity);
    let reader = output_reader(settings, MAP_OUTPUT, MAP_OUTPUT_SEPARATOR, MAP_KEY_FIELDS)?;
    Ok(Step { role: Role::Mapper, program, writer, reader })
}

/// Makes the combiner or the reducer. A combiner has no settings of its own, and uses the reducer's.
fn after_sort(settings: &Settings, role: Role, program: Program, mapper: &Step) -> Result<Step> {
    let mut framing = settings.framing(REDUCE_INPUT);
    let mut separator = settings.separator(REDUCE_INPUT_SEPARATOR);
    let mut reader = output_reader(settings, REDUCE_OUTPUT, REDUCE_OUTPUT_SEPARATOR, REDUCE_KEY_FIELDS)?;
    if let Program::Aggregate(_) | Program::Select(_) = program {
        check_classes(mapper, &[Writable::Text; 2].map(|class| class.class().to_owned()))?;
    }
    if let Program::Aggregate(_) = program {
        // Java's classes get keys and values, but our operation gets lines. With the mapper's rule it finds the same keys.
        framing = Framing::Text;
        separator = mapper.reader.rule.separator.bytes().to_vec();
        reader = OutputReader { framing, rule: mapper.reader.rule.clone() };
    }
    Ok(Step {
        role,
        program,
        writer: InputWriter { framing, classes: mapper.classes(), separator, drops_keys: false },
        reader,
    })
}

impl Reduction {
    pub fn new(settings: &Settings, mapper: &Step, placing: PartitionerUse) -> Result<Self> {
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
        let partitioner = partitioner(settings, key_class, placing)?;
        Ok(Self { partitioner, key_class, partition_fields: partition_fields(settings), order, combiner, reducer })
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

/// The leading fields that `KeyFieldBasedPartitioner` hashes, if that is all that it hashes.
fn partition_fields(settings: &Settings) -> Option<KeyRule> {
    let options = settings.key_specs().ok().filter(|_| settings.partitioner_class() == KEY_FIELD_CLASS)?;
    let [spec] = &key_spec::parse_options(&options).ok()?[..] else { return None };
    let (0, Some(last)) = spec.whole_fields()? else { return None };
    KeyRule::new(&settings.separator(KEY_SPEC_SEPARATOR), last + 1).ok()
}

/// The names of the key's class and the value's: those of `stream`, or else the two settings, or else the defaults.
fn declared(settings: &Settings, stream: Option<Classes>, names: [&str; 2], defaults: [String; 2]) -> [String; 2] {
    if let Some(Classes { key, value }) = stream {
        return [key, value].map(|class| class.class().to_owned());
    }
    let [key, value] = defaults;
    [settings.word(names[0]).unwrap_or(key), settings.word(names[1]).unwrap_or(value)]
}

/// Streaming declares the classes of a stream that a command writes, or that the job names.
fn stream_classes(settings: &Settings, stream: &str, is_command: bool) -> Option<Classes> {
    (is_command || settings.get(stream).is_some()).then(|| Classes::of(settings.framing(stream)))
}

/// The classes that the job tells its output format to expect.
pub(crate) fn output_classes(settings: &Settings, mapper: &Step, is_map_only: bool) -> [String; 2] {
    let has_command = settings.word(REDUCER_CLASS).is_some_and(|class| class == pipe_class(REDUCER_CLASS));
    let mapped = stream_classes(settings, MAP_OUTPUT, matches!(mapper.program, Program::Command(_)));
    let stream = stream_classes(settings, REDUCE_OUTPUT, has_command).or(mapped.filter(|_| is_map_only));
    let defaults = [Writable::Long, Writable::Text].map(|class| class.class().to_owned());
    declared(settings, stream, [OUTPUT_KEY_CLASS, OUTPUT_VALUE_CLASS], defaults)
}

/// The classes that the job tells Hadoop's sort to expect.
fn sorted_classes(settings: &Settings, mapper: &Step) -> [String; 2] {
    let stream = stream_classes(settings, MAP_OUTPUT, matches!(mapper.program, Program::Command(_)));
    declared(settings, stream, [MAP_KEY_CLASS, MAP_VALUE_CLASS], output_classes(settings, mapper, false))
}

/// Refuses a step whose records would fail Hadoop's check of their classes.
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

fn unknown_partitioner(class: &str) -> Error {
    let error = unknown_class("partitioner", class);
    // No Java class has a space or a slash in its name, so the user has given a command.
    if class.contains([' ', '/']) { error.because(RunFault::CommandAsPartitioner) } else { error }
}

fn partitioner(settings: &Settings, key_class: Writable, placing: PartitionerUse) -> Result<Partitioner> {
    let PartitionerUse::Needed(split_points) = placing else { return Partitioner::new(Scheme::Text, 1) };
    let reducers = settings.reducers()?;
    if reducers > MAX_PARTS {
        return Err(only_in_hadoop(format!("the job has more than {MAX_PARTS} reducers")));
    }
    let stock = settings.partitioner_scheme().map_err(|_| unknown_partitioner(&settings.partitioner_class()))?;
    let mut scheme = match stock {
        // With one reducer, Hadoop never constructs the partitioner, so bad options raise no error.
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

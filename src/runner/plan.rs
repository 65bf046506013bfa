//! A job's settings as its input, its steps and its output. What cannot be followed here is refused.

use std::path::PathBuf;

use super::LocalJob;
use super::input::InputFormat;
use super::output::OutputFormat;
use super::paths::{FileSystem, JobFile};
use super::shipped::{Shipped, shipped_files};
use crate::error::show::{path_name, quote};
use crate::error::{Error, Result};
use crate::io::Codec;
use crate::job::property::*;
use crate::job::settings::{Framing, Settings};
use crate::task::host::Role;
use crate::task::record_job::RecordJob;
use crate::task::refusal::{only_in_hadoop, unknown_class};
use crate::task::step::{Program, Step};
use crate::task::steps::{self, Placing, Reduction, check_classes, output_classes};
use crate::task::stream::Outlet;

/// Settings around the steps that change the data, and that only Hadoop can follow. Each has the values
/// with which it does nothing.
const FOR_HADOOP_ONLY: &[(&str, &[&str])] = &[
    (FILE_SYSTEM, &["local", "file:", "file:/", "file:///"]),
    ("mapreduce.job.working.dir", &[]),
    ("mapreduce.input.pathFilter.class", &[]),
    ("stream.recordreader.class", &[]),
    ("mapred.output.committer.class", &["org.apache.hadoop.mapred.FileOutputCommitter"]),
    ("mapreduce.map.failures.maxpercent", &["0"]),
    ("mapreduce.reduce.failures.maxpercent", &["0"]),
    ("map.sort.class", &["org.apache.hadoop.util.QuickSort", "org.apache.hadoop.util.HeapSort"]),
    ("mapreduce.job.map.output.collector.class", &["org.apache.hadoop.mapred.MapTask$MapOutputBuffer"]),
];

pub(super) struct Plan {
    pub shipped: Vec<Shipped>,
    pub input: InputFormat,
    pub mapper: Step,
    /// None in a map-only job.
    pub reduction: Option<Reduction>,
    pub records: Option<RecordJob>,
    pub output: OutputFormat,
}

impl Plan {
    pub fn new(job: &LocalJob, files: &[JobFile], file_system: &FileSystem) -> Result<Self> {
        let settings = &job.settings;
        if let Some((name, value)) =
            steps::setting_for_java(settings).or_else(|| settings.first_harmful(FOR_HADOOP_ONLY))
        {
            let value = quote(value.as_bytes());
            return Err(only_in_hadoop(format!("the job sets {name} to {value}, which cannot be followed here")));
        }
        // With another codec, Hadoop would decompress files that are read as text here.
        for class in settings.word("io.compression.codecs").iter().flat_map(|list| list.split(',')).map(str::trim) {
            if !class.is_empty() && Codec::of_class(class.as_bytes()).is_none() {
                return Err(unknown_class("codec", class));
            }
        }
        let mut shipped = shipped_files(settings, file_system)?;
        for (path, name) in &job.shipped {
            path.metadata().map_err(|error| Error::io(format_args!("ship {}", path_name(path)), error))?;
            shipped.push(Shipped { path: path.clone(), name: name.into(), packing: None });
        }
        let (input, mapper) = mapper(settings, files)?;
        Ok(Self { records: job.records.clone(), ..Self::around(settings, shipped, input, mapper, file_system)? })
    }

    /// The same job, under settings that differ only in the number of reducers.
    pub fn with_reducers(&self, settings: &Settings, file_system: &FileSystem) -> Result<Self> {
        let mapper = steps::mapper(settings, self.input.classes(), self.input.drops_keys)?;
        let records = self.records.as_ref().map(|job| job.among(settings.reducers()?)).transpose()?;
        Ok(Self { records, ..Self::around(settings, self.shipped.clone(), self.input.clone(), mapper, file_system)? })
    }

    fn around(
        settings: &Settings,
        shipped: Vec<Shipped>,
        input: InputFormat,
        mapper: Step,
        file_system: &FileSystem,
    ) -> Result<Self> {
        let split_points = || split_points_path(settings, &shipped, file_system);
        let reduction = (settings.reducers()? > 0)
            .then(|| Reduction::new(settings, &mapper, Placing::With(&split_points)))
            .transpose()?;
        let last = reduction.as_ref().map_or(&mapper, |reduction| &reduction.reducer);
        let output = OutputFormat::new(settings, last.classes())?;
        if output.states_classes() {
            check_classes(last, &output_classes(settings, &mapper, reduction.is_none()))?;
        }
        Ok(Self { output, shipped, input, mapper, reduction, records: None })
    }

    /// A warning, if the job will not be sorted as it seems to ask.
    pub fn doubt(&self, settings: &Settings) -> Result<Option<Error>> {
        let Outlet { framing, rule } = &self.mapper.outlet;
        let counts_fields = *framing == Framing::Text && matches!(self.mapper.program, Program::Command(_));
        let fields = if counts_fields { rule.fields } else { usize::MAX };
        self.reduction.as_ref().map_or(Ok(None), |_| settings.doubt_about_order(rule.separator.bytes(), fields))
    }
}

fn mapper(settings: &Settings, files: &[JobFile]) -> Result<(InputFormat, Step)> {
    let is_command = matches!(steps::program(settings, Role::Mapper)?, Some(Program::Command(_)));
    let command = is_command.then(|| settings.framing(MAP_INPUT));
    let mut input = InputFormat::new(settings, command, files)?;
    let mapper = steps::mapper(settings, input.classes(), input.drops_keys)?;
    input.may_join_lines = command == Some(Framing::Text) && mapper.inlet.drops_keys;
    Ok((input, mapper))
}

fn split_points_path(settings: &Settings, shipped: &[Shipped], file_system: &FileSystem) -> Result<PathBuf> {
    let uri = settings.word(SPLIT_POINTS).unwrap_or_else(|| DEFAULT_SPLIT_POINTS.to_owned());
    shipped.iter().find(|file| file.name == *uri).map_or_else(|| file_system.locate(&uri), |file| Ok(file.path.clone()))
}

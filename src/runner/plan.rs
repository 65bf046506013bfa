//! Reads a job's settings into its input format, its steps and its output format.
//! Whatever cannot be followed on this machine is refused.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::counters::Quota;
use super::input::InputFormat;
use super::map_input::{Opener, Reading};
use super::output::OutputFormat;
use super::paths::{FileSystem, JobFile};
use super::shipped::{Shipped, shipped_files};
use crate::error::show::{path_name, quote};
use crate::error::{Error, Result};
use crate::io::Codec;
use crate::job::globs;
use crate::job::property::*;
use crate::job::settings::{Framing, Settings};
use crate::task::kind::{JobKind, ShuffleChoices, Steps};
use crate::task::refusal::{only_in_hadoop, unknown_class};
use crate::task::role::Role;
use crate::task::step::{Program, Step};
use crate::task::steps::{self, PartitionerUse, Reduction, check_classes, output_classes};
use crate::task::stream::OutputReader;
use crate::task::streaming_job::StreamingJob;

/// A job as it is submitted.
pub(crate) struct LocalJob<'a> {
    pub settings: Settings,
    pub kind: Arc<dyn JobKind>,
    /// More files to ship than the settings name: each path, and its name in a task.
    pub shipped: Vec<(PathBuf, String)>,
    /// None if the job's input format must read every file.
    pub opener: Option<&'a dyn Opener>,
}

impl From<Settings> for LocalJob<'_> {
    fn from(settings: Settings) -> Self {
        Self { settings, kind: Arc::new(StreamingJob), shipped: Vec::new(), opener: None }
    }
}

/// What every run of a job has in common. The splits are not part of it, since `--check` varies them.
pub(super) struct Plan<'a> {
    /// The settings as Hadoop's client completes them, which is how commands find them in their environment.
    pub settings: Settings,
    pub kind: Arc<dyn JobKind>,
    pub files: &'a [JobFile],
    pub reading: Reading<'a>,
    pub shipped: Vec<Shipped>,
    pub input: InputFormat,
    pub mapper: Step,
    /// None in a map-only job.
    pub reduction: Option<Reduction>,
    /// The number of reducers, if the job states it.
    pub given_reducers: Option<u32>,
    pub output: OutputFormat,
    pub output_folder: PathBuf,
    pub quota: Quota,
    /// How long a command may neither read nor print.
    pub timeout: Option<Duration>,
    pub map_attempts: u32,
    pub reduce_attempts: u32,
}

impl<'a> Plan<'a> {
    pub fn new(job: &LocalJob<'a>, files: &'a [JobFile], file_system: &FileSystem) -> Result<Self> {
        let settings = &job.settings;
        if let Some((name, value)) = settings.first_refused_locally() {
            let value = quote(value.as_bytes());
            return Err(only_in_hadoop(format!("the job sets {name} to {value}, which cannot be followed here")));
        }
        // With another codec, Hadoop would decompress files that are read as text here.
        for class in settings.word(INPUT_CODECS).iter().flat_map(|list| list.split(',')).map(str::trim) {
            if !class.is_empty() && Codec::of_class(class.as_bytes()).is_none() {
                return Err(unknown_class("codec", class));
            }
        }
        let mut shipped = shipped_files(settings, file_system)?;
        for (path, name) in &job.shipped {
            path.metadata().map_err(|error| Error::io(format_args!("ship {}", path_name(path)), error))?;
            shipped.push(Shipped { path: path.clone(), name: name.into(), packing: None });
        }
        Self::build(job, files, shipped, file_system)
    }

    /// The same job with another number of reducers. None if it needs its present number, as with split points.
    pub fn with_reducers(&self, job: &LocalJob<'a>, reducers: u32, file_system: &FileSystem) -> Option<Self> {
        let mut settings = job.settings.clone();
        settings.set(REDUCES, &reducers.to_string());
        let job =
            LocalJob { settings, kind: job.kind.with_reducers(reducers)?, shipped: Vec::new(), opener: job.opener };
        // This fails for split points, which fit only the job's own number.
        Self::build(&job, self.files, self.shipped.clone(), file_system).ok()
    }

    fn build(
        job: &LocalJob<'a>,
        files: &'a [JobFile],
        shipped: Vec<Shipped>,
        file_system: &FileSystem,
    ) -> Result<Self> {
        let settings = &job.settings;
        let is_command = matches!(steps::program(settings, Role::Mapper)?, Some(Program::Command(_)));
        let input = InputFormat::new(settings, is_command.then(|| settings.framing(MAP_INPUT)), files)?;
        let mapper = steps::mapper(settings, input.classes(), input.drops_keys)?;
        let split_points = || split_points_path(settings, &shipped, file_system);
        let reduction = (settings.reducers()? > 0)
            .then(|| Reduction::new(settings, &mapper, PartitionerUse::Needed(&split_points)))
            .transpose()?;
        let last_step = reduction.as_ref().map_or(&mapper, |reduction| &reduction.reducer);
        let output = OutputFormat::new(settings, last_step.classes())?;
        if output.states_classes() {
            check_classes(last_step, &output_classes(settings, &mapper, reduction.is_none()))?;
        }
        let output_folder = file_system.locate(&settings.word(OUTPUT).unwrap_or_default())?;
        let mut completed = completed(settings, &mapper, file_system)?;
        completed.set(OUTPUT, &file_system.uri(&output_folder));
        let timeout = u64::try_from(settings.number_or_default::<i64>(TIMEOUT)?).ok().filter(|&millis| millis > 0);
        // Unlike Hadoop, a local job makes one attempt by default, so that a bug fails it at once.
        let attempts = |name| settings.number::<i32>(name).map(|most| most.unwrap_or(1).max(1) as u32);
        Ok(Self {
            settings: completed,
            kind: job.kind.clone(),
            files,
            reading: Reading { splitting: job.kind.splitting(), opener: job.opener },
            shipped,
            input,
            mapper,
            reduction,
            given_reducers: settings.number(REDUCES)?,
            output,
            output_folder,
            quota: Quota::of(settings)?,
            timeout: timeout.map(Duration::from_millis),
            map_attempts: attempts(MAP_ATTEMPTS)?,
            reduce_attempts: attempts(REDUCE_ATTEMPTS)?,
        })
    }

    /// None in a map-only job.
    pub fn steps(&self, choices: ShuffleChoices) -> Option<Steps<'_>> {
        Some(Steps { mapper: &self.mapper, reduction: self.reduction.as_ref()?, choices })
    }

    /// A warning, if the job will not be sorted as it seems to ask.
    pub fn warning_about_order(&self) -> Result<Option<Error>> {
        let OutputReader { framing, rule } = &self.mapper.reader;
        let knows_fields = *framing == Framing::Text && self.mapper.call().is_some();
        let fields = if knows_fields { rule.fields } else { usize::MAX };
        match self.reduction {
            Some(_) => self.settings.doubt_about_order(rule.separator.bytes(), fields),
            None => Ok(None),
        }
    }
}

/// Adds the settings that Hadoop's client works out, and makes the input paths absolute.
fn completed(given: &Settings, mapper: &Step, file_system: &FileSystem) -> Result<Settings> {
    let inputs = given.word(INPUTS).unwrap_or_default();
    let inputs = globs::list(&inputs).map(|input| Ok(file_system.place(input)?.uri())).collect::<Result<Vec<_>>>()?;
    let [output_key, output_value] = output_classes(given, mapper, given.reducers()? == 0);
    let mut settings = given.clone();
    settings.set(INPUTS, &inputs.join(","));
    settings.set(REDUCES, &given.reducers()?.to_string());
    settings.set(JOB_NAME, &given.word_or_default(JOB_NAME));
    settings.set(FILE_SYSTEM, file_system.name());
    settings.set(MAP_KEY_CLASS, mapper.classes().key.class());
    settings.set(MAP_VALUE_CLASS, mapper.classes().value.class());
    settings.set(OUTPUT_KEY_CLASS, &output_key);
    settings.set(OUTPUT_VALUE_CLASS, &output_value);
    Ok(settings)
}

fn split_points_path(settings: &Settings, shipped: &[Shipped], file_system: &FileSystem) -> Result<PathBuf> {
    let uri = settings.word(SPLIT_POINTS).unwrap_or_else(|| DEFAULT_SPLIT_POINTS.to_owned());
    shipped.iter().find(|file| file.name == *uri).map_or_else(|| file_system.locate(&uri), |file| Ok(file.path.clone()))
}

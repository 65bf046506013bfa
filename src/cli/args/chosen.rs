//! What the partitioner's options mean, once the job is asked and their files are read.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::cli::context::Context;
use crate::cli::inputs::{InputFile, ReadAs};
use crate::error::show::path_name;
use crate::error::{Error, Result};
use crate::format::binary::sequence_file;
use crate::io::Monitor;
use crate::partition::{Choice, Partitioner, Placer, Scheme, Selector, SplitPoints};
use crate::record::KeyRule;
use crate::sort::LineOrder;
use crate::stage::side_files;
use crate::task::Task;

/// A partitioner with its files read, which lacks only the number of partitions.
pub(in crate::cli) struct Chosen {
    pub scheme: Scheme,
    /// Where its split points came from.
    file: Option<PathBuf>,
}

impl Chosen {
    /// What was not stated comes from `job`. A table must fit `partitions`, and split points `order`.
    pub fn read(
        context: &Context,
        mut choice: Choice,
        job: Option<Task>,
        partitions: u32,
        order: Option<LineOrder>,
    ) -> Result<Self> {
        if let (None, Some(job)) = (choice.name, job) {
            choice.name = Some(job.partitioner_name()?);
        }
        let name = choice.name();
        if let Some((owner, option, _)) = choice.options().into_iter().find(|(owner, ..)| *owner != name) {
            let order = if option == "-k" { "; to order records, use --sort-key" } else { "" };
            return Err(Error::usage(format!(
                "the partitioner {name} ignores {option}; use -p {owner}, or drop {option}{order}"
            )));
        }
        let mut scheme = job.map_or_else(|| choice.scheme(), |job| job.scheme(&choice))?;
        if let (Scheme::Range(_), None, Some(job)) = (&scheme, &choice.split_points, job) {
            choice.split_points = Some(job.split_points_in_task()?);
        }
        let needs = |option| Error::usage(format!("-p {name} needs {option} FILE; partcomb plan {name} writes one"));
        match &mut scheme {
            Scheme::Range(points) => {
                let path = choice.split_points.as_ref().ok_or_else(|| needs("--split-points"))?;
                let file = InputFile::check_side_file(path, context)?;
                let ordered = SplitPoints { order: order.map(Box::new), ..points.clone() };
                *points = side_files::read_split_points(file.input(context, ReadAs::Text), ordered)?;
            }
            Scheme::Table(table, _) => {
                let file = InputFile::check_side_file(choice.table.as_ref().ok_or_else(|| needs("--table"))?, context)?;
                *table = side_files::read_table(file.input(context, ReadAs::Text), partitions)?;
            }
            _ => {}
        }
        Ok(Self { scheme, file: choice.split_points })
    }
}

fn is_sequence_file(path: &Path) -> bool {
    let mut start = [0; sequence_file::MAGIC.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == sequence_file::MAGIC
}

impl Chosen {
    pub fn partitioner(&self, partitions: u32) -> Result<Partitioner> {
        Partitioner::new(self.scheme.clone(), partitions).map_err(|error| self.in_file(error))
    }

    /// It warns of traps.
    pub fn placer(&self, context: &Context, rule: &KeyRule, selector: Selector, partitions: u32) -> Result<Placer> {
        if self.has_order() && selector.prefix.is_some() {
            return Err(Error::usage("with --sort-key, -p range goes by the sort keys alone; drop --prefix"));
        }
        let placer = Placer::new(selector, self.partitioner(partitions)?);
        placer.selector.check(&placer.partitioner)?;
        self.scheme.traps(rule, &placer.selector).into_iter().for_each(|trap| context.console.warn(trap));
        Ok(placer)
    }

    /// Without `-n`, split points would be passed over in silence.
    pub fn check_count_is_implied(&self) -> Result<()> {
        let Scheme::Range(points) = &self.scheme else { return Ok(()) };
        points.check_count(1).map_err(|error| self.in_file(error))
    }

    /// Whether `TotalOrderPartitioner` can read the split points as they are.
    pub fn has_hadoops_own_file(&self) -> bool {
        !self.has_order() && self.file.as_deref().is_some_and(is_sequence_file)
    }

    /// Whether it is a range that goes by sort keys.
    pub fn has_order(&self) -> bool {
        matches!(&self.scheme, Scheme::Range(points) if points.order.is_some())
    }

    fn in_file(&self, error: Error) -> Error {
        match &self.file {
            Some(path) => error.about(path_name(path)),
            None => error,
        }
    }
}

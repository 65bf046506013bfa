//! `combine` and `reduce`: their options, and what both ways of grouping share.

use std::io::Write;
use std::path::PathBuf;

use super::output::Output;
use super::{Totals, adjacent, table};
use crate::combine::{Accumulator, Grouping, Groups, Op, Plan, Printer, Stage};
use crate::error::show::{quote, size};
use crate::error::{Error, Result};
use crate::partition::route::{self, Routing, Unrouter};
use crate::pipeline::Pipeline;
use crate::record::{Batch, KeyRule};
use crate::simd::Isa;
use crate::sort::budget::{DEFAULT_BUDGET, LARGEST_BUDGET};

/// Which records are collapsed.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Group {
    /// Neighbours with the same key, in constant memory.
    Adjacent,
    /// All records with the same key. The output is in Hadoop's key order.
    All,
}

/// The options of [`combine`](crate::combine()) and [`reduce`](crate::reduce).
#[derive(Clone, Debug)]
pub struct Combiner {
    pub(crate) plan: Plan,
    pub(crate) group: Option<Group>,
    pub(crate) memory: usize,
    pub(crate) temp_dir: Option<PathBuf>,
    pub(crate) routing: Option<Routing>,
    /// The order of the output, if it is not that of the keys' bytes. Equal places go by those.
    pub(crate) order: Option<crate::sort::SortKeys>,
    /// Whether the output must be in order from end to end, so that a full memory spills and does not cut it.
    pub(crate) never_cuts: bool,
    /// What follows a key in the output, if not the separator.
    pub(crate) after_key: Option<Vec<u8>>,
}

impl Combiner {
    /// One numeric operation applies to each value column, and any other to the whole value.
    /// Several read one value column, or one column each.
    pub fn new(ops: &[Op]) -> Self {
        Self {
            plan: Plan::new(ops),
            group: None,
            memory: DEFAULT_BUDGET,
            temp_dir: None,
            routing: None,
            order: None,
            never_cuts: false,
            after_key: None,
        }
    }

    /// By default, combining collapses neighbours and reducing collapses all.
    #[must_use]
    pub fn group(mut self, group: Group) -> Self {
        self.group = Some(group);
        self
    }

    /// The bytes that groups may take; 256 MiB by default.
    #[must_use]
    pub fn memory(mut self, bytes: usize) -> Self {
        self.memory = bytes.min(LARGEST_BUDGET);
        self
    }

    /// Where reducing spills; by default, [`std::env::temp_dir`].
    #[must_use]
    pub fn temp_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.temp_dir = Some(folder.into());
        self
    }

    /// What [`Op::Concat`] puts between values; a comma by default.
    #[must_use]
    pub fn join(mut self, join: &[u8]) -> Self {
        self.plan.options.join = join.to_vec();
        self
    }

    /// Whether a record whose value is not a number is dropped and counted, or is an error.
    #[must_use]
    pub fn skip_invalid(mut self, skip: bool) -> Self {
        self.plan.skip_invalid = skip;
        self
    }

    pub(crate) fn run(&self, stage: Stage, pipeline: &mut Pipeline, writer: &mut (dyn Write + Send)) -> Result<Totals> {
        let rule = pipeline.source.options.rule.clone();
        self.plan.check(&rule)?;
        let mut output = Output::new(writer, pipeline.monitor);
        output.guards_first_key = stage == Stage::Partial && !pipeline.source.options.raw_output;
        if let Some(header) = pipeline.source.header()? {
            let header = header
                .strip_prefix(route::HEADER_TAG)
                .filter(|_| self.routing == Some(Routing::Drop))
                .unwrap_or(header);
            output.write(&[&self.plan.header(&rule, header)[..], b"\n"].concat())?;
        }
        let job = Job { combiner: self, rule: &rule, stage, isa: pipeline.source.options.isa };
        let (written, tally) =
            match self.group.unwrap_or(if stage == Stage::Final { Group::All } else { Group::Adjacent }) {
                Group::Adjacent => adjacent::run(job, pipeline, &mut output)?,
                Group::All => table::run(job, pipeline, &mut output)?,
            };
        if tally.mixes_forms() {
            pipeline.monitor.warn(Error::data(
                "some rows have one value, which went to every operation, and others have one for each; \
                 unless those are partials, fill in the missing cells",
            ));
        }
        Ok(Totals { read: pipeline.position.records, written, skipped: tally.skipped })
    }
}

/// One run of a [`Combiner`].
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub combiner: &'a Combiner,
    rule: &'a KeyRule,
    pub stage: Stage,
    isa: Isa,
}

impl<'a> Job<'a> {
    pub fn printer(self) -> Printer<'a> {
        let after_key = self.combiner.after_key.as_deref().unwrap_or(self.rule.separator.bytes());
        Printer::new(&self.combiner.plan, self.rule, self.stage, after_key)
    }

    pub fn intake<G: Grouping>(self) -> Intake<'a, G> {
        let mut accumulator = Accumulator::new(self.isa, &self.combiner.plan, self.rule);
        accumulator.groups.group_budget = self.group_budget();
        Intake { accumulator, unrouter: self.combiner.routing.map(|routing| Unrouter::new(routing, self.rule.clone())) }
    }

    /// A group is copied on its way to the output, so it may have only a share of the memory.
    /// A partial must also make a line that the next stage accepts.
    fn group_budget(self) -> usize {
        let share = (self.combiner.memory / 4).clamp(4 << 20, 1 << 30);
        if self.stage == Stage::Partial { share.min(16 << 20) } else { share }
    }

    /// Whether a group has grown so large that its partial must be printed now.
    pub fn must_cut(self, groups: &Groups<impl Grouping>) -> Result<bool> {
        if !groups.has_giant() || self.stage == Stage::Partial {
            return Ok(groups.has_giant());
        }
        let spills = if self.combiner.plan.ops.contains(&Op::CountDistinct) {
            ", or use count-distinct alone with --group all, which spills"
        } else {
            ""
        };
        Err(Error::data(format!(
            "the values of the key {} need more than {} of memory, which is the share of one group; raise --memory{spills}",
            quote(groups.last_key()),
            size(self.group_budget())
        )))
    }
}

/// An accumulator, behind whatever must be done to records first.
pub(super) struct Intake<'a, G> {
    pub accumulator: Accumulator<'a, G>,
    unrouter: Option<Unrouter>,
}

impl<G: Grouping> Intake<'_, G> {
    pub fn read(&mut self, batch: Batch, after_step: impl FnMut(&mut Groups<G>) -> Result<()>) -> Result<()> {
        let (batch, fault) = self.unrouter.as_mut().map_or((batch, Ok(())), |unrouter| unrouter.strip(batch));
        if batch.len() > 0 {
            self.accumulator.read(batch, after_step)?;
        }
        fault
    }

    pub fn fork(&self) -> Option<Self> {
        Some(Self { accumulator: self.accumulator.fork()?, unrouter: self.unrouter.clone() })
    }
}

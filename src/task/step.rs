//! A mapper, a combiner or a reducer: records go in, and records come out.

use std::io::Write;

use super::class::Classes;
use super::field_selection::FieldSelection;
use super::host::{self, Call, Consumer, Host, Producer, Role};
use super::stream::{Emit, Inlet, Outlet, Taker};
use crate::combine::{Form, Op};
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::record::Batch;
use crate::simd::slices::{Slices, find_byte};
use crate::stage::{self, Combiner, Group};

pub(crate) enum Program {
    Identity,
    Aggregate(Form),
    Select(Box<FieldSelection>),
    Command(String),
}

pub(crate) struct Step {
    pub role: Role,
    pub program: Program,
    pub inlet: Inlet,
    pub outlet: Outlet,
}

/// Where a task's result goes.
pub(crate) enum Sink<'a> {
    Records(&'a mut Emit<'a>),
    /// To Hadoop, which cuts the lines into records itself.
    Printed(&'a mut (dyn Write + Send)),
}

impl Step {
    /// The classes of the records that it emits.
    pub fn classes(&self) -> Classes {
        match &self.program {
            Program::Identity => self.inlet.classes,
            Program::Select(selection) => selection.classes(),
            Program::Aggregate(_) | Program::Command(_) => Classes::of(self.outlet.framing),
        }
    }

    /// None unless the step is a command.
    pub fn call(&self) -> Option<Call<'_>> {
        let Program::Command(command) = &self.program else { return None };
        Some(Call { role: self.role, command, is_idle: false })
    }

    /// Passes the records of `source` through. Gives how many went in and how many came out.
    pub fn run(
        &self,
        host: &dyn Host,
        source: impl FnOnce(&mut Emit) -> Result<()> + Send,
        sink: &mut (impl Taker + ?Sized),
    ) -> Result<[u64; 2]> {
        let mut read = RecordCount::default();
        let mut sink = Counted::new(host, sink);
        let source = |emit: &mut Emit| source(&mut |key, value| read.add(host).and_then(|()| emit(key, value)));
        match (&self.program, self.call()) {
            (_, Some(call)) => host.pipe(
                call,
                Box::new(|stdin| self.inlet.write(source, stdin)),
                Box::new(|stdout| self.outlet.read(stdout, &mut sink)),
            )?,
            (Program::Aggregate(form), _) => self.aggregate(host, *form, source, &mut sink)?,
            (Program::Select(selection), _) => {
                selection.run(self.inlet.classes, source, &mut |key, value| sink.take(key, value))?
            }
            _ => source(&mut |key, value| sink.take(key, value))?,
        }
        Ok([read.0, sink.count()])
    }

    /// As [`Step::run`]. What a command prints for Hadoop is passed on unread, and is not counted.
    pub fn run_into(
        &self,
        host: &dyn Host,
        source: impl FnOnce(&mut Emit) -> Result<()> + Send,
        sink: Sink,
    ) -> Result<[u64; 2]> {
        match (sink, self.call()) {
            (Sink::Records(emit), _) => self.run(host, source, emit),
            (Sink::Printed(out), Some(call)) => {
                let mut read = RecordCount::default();
                let source = |emit: &mut Emit| source(&mut |key, value| read.add(host).and_then(|()| emit(key, value)));
                let stdin: Producer = Box::new(|stdin| self.inlet.write(source, stdin));
                host.pipe(call, stdin, Box::new(|stdout| host::copy(stdout, out)))?;
                Ok([read.0, 0])
            }
            (Sink::Printed(out), None) => {
                let mut read = 0;
                self.outlet.write(|emit| self.run(host, source, emit).map(|counts| read = counts[0]), out)?;
                Ok([read, 0])
            }
        }
    }

    /// Hadoop starts a combiner or a reducer even without records, but drops its output and counters.
    pub fn run_idle(&self, host: &dyn Host) -> Result<()> {
        let Some(call) = self.call() else { return Ok(()) };
        let drop_all: Consumer = Box::new(|stdout| host::copy(stdout, &mut std::io::sink()));
        host.pipe(Call { is_idle: true, ..call }, Box::new(|_| Ok(())), drop_all)
    }

    /// Hadoop's aggregate package is our own operation, behind the same pipes as a command.
    fn aggregate(
        &self,
        host: &dyn Host,
        form: Form,
        source: impl FnOnce(&mut Emit) -> Result<()> + Send,
        sink: &mut impl Taker,
    ) -> Result<()> {
        let mut combiner = Combiner::new(&[Op::Aggregate]).group(Group::Adjacent).memory(host.resources().memory);
        combiner.recipe.options.unique_limit = host.settings().unique_limit()?;
        // The operation passes over a blank line, on which Java throws.
        let typed = |emit: &mut Emit| {
            source(&mut |key, value| match find_byte(b':', key).is_some() {
                true => emit(key, value),
                false => Err(Error::data(format!("the key {} is not TYPE:ID, as aggregate needs", quote(key)))),
            })
        };
        let combine: Producer = Box::new(|output| {
            host::connect(
                Box::new(|input| self.inlet.write(typed, input)),
                Box::new(|input| stage::group(&combiner, form, self.outlet.source(input), output).map(drop)),
            )
        });
        host::connect(combine, Box::new(|output| self.outlet.read(output, sink)))
    }
}

/// Counts the records that it passes on.
pub(crate) struct Counted<'a, T: ?Sized> {
    host: &'a dyn Host,
    count: RecordCount,
    taker: &'a mut T,
}

impl<'a, T: ?Sized> Counted<'a, T> {
    pub fn new(host: &'a dyn Host, taker: &'a mut T) -> Self {
        Self { host, count: RecordCount::default(), taker }
    }

    pub fn count(&self) -> u64 {
        self.count.0
    }
}

impl<T: Taker + ?Sized> Taker for Counted<'_, T> {
    #[inline(always)]
    fn take(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.count.add(self.host).and_then(|()| self.taker.take(key, value))
    }

    fn take_lines(&mut self, batch: Batch, values: Slices) -> Result<()> {
        self.count.0 += batch.len() as u64;
        self.host.go_on().and_then(|()| self.taker.take_lines(batch, values))
    }
}

/// A count of records, alone in its cache line, since another thread keeps the one beside it.
#[derive(Default)]
#[repr(align(128))]
struct RecordCount(u64);

impl RecordCount {
    /// Now and then it tells the host that the task is alive, and gives up if the job has ended.
    #[inline(always)]
    fn add(&mut self, host: &dyn Host) -> Result<()> {
        self.0 += 1;
        if self.0.is_multiple_of(1 << 12) { host.go_on() } else { Ok(()) }
    }
}

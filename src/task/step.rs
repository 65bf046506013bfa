//! A mapper, a combiner or a reducer: records go in, and records come out.

use std::io::Read;

use super::class::Classes;
use super::field_selection::FieldSelection;
use super::host::{self, Call, Consumer, Host, Syntax};
use super::role::Role;
use super::stream::{Emit, InputWriter, OutputReader, RecordSink, RecordSource};
use crate::combine::{Form, Op};
use crate::error::Result;
use crate::pipeline::Source;
use crate::stage::{self, Combiner, Group, Totals};
use crate::sync::connect;

/// A step that is no command sends a heartbeat after this many records.
const RECORDS_PER_HEARTBEAT: u64 = 1 << 12;

/// What a step runs: one of Hadoop's stock classes, or a command.
pub(crate) enum Program {
    Identity,
    Aggregate(Form),
    Select(Box<FieldSelection>),
    Command(String),
}

pub(crate) struct Step {
    pub role: Role,
    pub program: Program,
    pub writer: InputWriter,
    pub reader: OutputReader,
}

/// How many records went into a step, and how many came out.
#[derive(Clone, Copy, Default)]
pub(crate) struct RecordCounts {
    pub read: u64,
    pub written: u64,
}

impl Step {
    /// The classes of the records that the step emits.
    pub fn classes(&self) -> Classes {
        match &self.program {
            Program::Identity => self.writer.classes,
            Program::Select(selection) => selection.classes(),
            Program::Aggregate(_) | Program::Command(_) => Classes::of(self.reader.framing),
        }
    }

    /// None unless the step is a command.
    pub fn call(&self) -> Option<Call<'_>> {
        let Program::Command(command) = &self.program else { return None };
        Some(Call { role: self.role, command, syntax: Syntax::Hadoop, is_idle: false })
    }

    /// Passes all records of `source` through the step.
    pub fn run(
        &self,
        host: &dyn Host,
        source: &mut dyn RecordSource,
        sink: &mut dyn RecordSink,
    ) -> Result<RecordCounts> {
        let mut written = 0;
        let read = match (&self.program, self.call()) {
            (_, Some(call)) => {
                let take: Consumer =
                    Box::new(|stdout| sink.take_stdout(&self.reader, stdout).map(|count| written = count));
                self.feed(host, call, source, take)?
            }
            (Program::Aggregate(form), _) => {
                let mut read = 0;
                connect(
                    |lines| source.write_all(&self.writer, lines).map(|count| read = count),
                    |lines| self.aggregate(host, *form, Group::Adjacent, lines, sink).map(|all| written = all.written),
                )?;
                read
            }
            (Program::Select(selection), _) => {
                let source = |emit: &mut Emit| source.emit_all(emit).map(|count| written = count);
                selection.run(self.writer.classes, source, &mut with_heartbeat(host, sink))?;
                written
            }
            _ => {
                written = source.emit_all(&mut with_heartbeat(host, sink))?;
                written
            }
        };
        Ok(RecordCounts { read, written })
    }

    /// Runs a command on the records of `source`, and returns their number.
    pub fn feed(&self, host: &dyn Host, call: Call, source: &mut dyn RecordSource, stdout: Consumer) -> Result<u64> {
        let mut read = 0;
        host.run_command(
            call,
            Box::new(|stdin| source.write_all(&self.writer, stdin).map(|count| read = count)),
            stdout,
        )?;
        Ok(read)
    }

    /// Does the work of Hadoop's aggregate package on lines, with our own operation.
    pub fn aggregate(
        &self,
        host: &dyn Host,
        form: Form,
        group: Group,
        lines: &mut (dyn Read + Send),
        sink: &mut dyn RecordSink,
    ) -> Result<Totals> {
        let resources = host.resources();
        // The exchange has the other half of the memory.
        let combiner = Combiner::new(&[Op::Aggregate]).group(group).memory(resources.memory / 2);
        let mut combiner = Combiner { never_cuts: true, ..combiner.temp_dir(resources.temp_dir) };
        combiner.recipe.options.unique_limit = host.settings().unique_limit()?;
        // Java throws on a blank line.
        combiner.recipe.refuses_blank_lines = true;
        let source = Source { monitor: host, ..self.reader.source(lines) };
        let mut totals = Totals::default();
        connect(
            |results| stage::group(&combiner, form, source, results).map(|all| totals = all),
            |results| sink.take_stdout(&self.reader, results).map(drop),
        )?;
        Ok(totals)
    }
}

/// Hadoop starts a combiner or a reducer even if it has no records for it, but drops its output and its counters.
pub(crate) fn run_idle(host: &dyn Host, call: Option<Call>) -> Result<()> {
    let Some(call) = call else { return Ok(()) };
    let drop_output: Consumer = Box::new(|stdout| host::copy(stdout, &mut std::io::sink()));
    host.run_command(Call { is_idle: true, ..call }, Box::new(|_| Ok(())), drop_output)
}

fn with_heartbeat(host: &dyn Host, sink: &mut dyn RecordSink) -> impl FnMut(&[u8], &[u8]) -> Result<()> + Send {
    let mut records = 0;
    move |key, value| {
        records += 1;
        if records % RECORDS_PER_HEARTBEAT == 0 {
            host.heartbeat()?;
        }
        sink.take(key, value)
    }
}

//! A reduce task of a record job.

use std::io::{BufRead, BufReader, Read, Write};

use super::{Message, Operations, RecordJob, StageContext, by_order_key, not_passed_on, stream, users_command};
use crate::combine::{Form, Recipe};
use crate::error::cause::{GroupFault, JobFault};
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::format::{Format, SourceOptions};
use crate::job::settings::Framing;
use crate::stage::{self, Combiner, Group, Sorting};
use crate::task::class::Classes;
use crate::task::exchange::Inbox;
use crate::task::host::{Producer, connect, copy};
use crate::task::step::Sink;
use crate::task::steps::Reduction;
use crate::task::stream::{Emit, Inlet, Outlet};

enum Stage {
    Group(Box<Combiner>, Form),
    Sort,
}

impl Stage {
    fn name(&self) -> &'static str {
        match self {
            Self::Group(_, Form::Final) => "reduce",
            Self::Group(_, Form::Partial) => "combine",
            Self::Sort => "sort",
        }
    }
}

impl RecordJob {
    /// Makes one part. The inbox's partitions before this one must have been read.
    pub fn reduce(
        &self,
        task: StageContext,
        steps: &Reduction,
        inbox: &mut Inbox,
        partition: u32,
        sink: Sink,
    ) -> Result<()> {
        let header = read_notes(inbox, partition)?;
        let reducer = users_command(&steps.reducer);
        if inbox.next_partition()? != Some(partition) {
            return reducer.map_or(Ok(()), |_| steps.reducer.run_idle(task.host));
        }
        let stages = self.stages(task);
        let has_header = header.is_some() && !stages.is_empty();
        let mut lines: Producer = Box::new(|out| {
            let top = header.filter(|_| has_header).map(|line| [&line[..], b"\n"].concat());
            out.write_all(&top.unwrap_or_default()).map_err(not_passed_on)?;
            let mut out = std::io::BufWriter::with_capacity(64 << 10, out);
            inbox.read(partition, &mut |_, stretch| out.write_all(stretch).map_err(not_passed_on))?;
            out.flush().map_err(not_passed_on)
        });
        for (index, stage) in stages.iter().enumerate() {
            let is_last = index + 1 == stages.len();
            let options = self.reading_back(&by_order_key(&self.crossing.selection), has_header);
            lines = then(lines, move |input, out| {
                self.run_stage(task, stage, input, SourceOptions { passes_header_on: !is_last, ..options }, out)
            });
        }
        let is_key_and_value = steps.reducer.inlet.framing == Framing::Text;
        if reducer.is_some() && is_key_and_value && self.operations.is_none() {
            lines = then(lines, |input, out| self.complete_bare_keys(input, out));
        }
        // Hadoop may run a combiner at any point before the reducer, so once here is as good as any.
        for call in steps.combiner.iter().filter_map(|combiner| combiner.call()).chain(reducer) {
            lines = Box::new(move |out| task.host.pipe(call, lines, Box::new(|printed| copy(printed, out))));
        }
        match sink {
            Sink::Printed(out) => lines(out),
            Sink::Records(emit) => {
                let mut records = 0;
                let mut emit = |key: &[u8], value: &[u8]| {
                    records += 1;
                    emit(key, value)
                };
                let keeps_returns = reducer.is_none() || matches!(self.reading.format, Format::Csv);
                let cut = |lines: &mut (dyn Read + Send)| match steps.reducer.outlet.framing {
                    Framing::KeyOnly if keeps_returns => cut_at_line_feeds(lines, &mut emit),
                    _ => steps.reducer.outlet.read(lines, &mut emit),
                };
                connect(lines, Box::new(cut))?;
                task.host.count("Reduce output records", records);
                Ok(())
            }
        }
    }

    fn stages(&self, task: StageContext) -> Vec<Stage> {
        let Some(Operations { recipe, in_map }) = &self.operations else {
            // One map has sorted everything already.
            return Vec::from_iter(task.has_many_maps.then_some(Stage::Sort));
        };
        // Partials follow the key, in the order of the operations.
        let recipe = Recipe { read: if in_map.is_some() { Vec::new() } else { recipe.read.clone() }, ..recipe.clone() };
        let finish = |group| Stage::Group(Box::new(task.combiner(recipe.clone(), group)), Form::Final);
        match (&self.crossing.order, &recipe.rekey) {
            (None, _) => vec![finish(Group::All)],
            (Some(_), None) => vec![finish(Group::All), Stage::Sort],
            // Keys that have been cut cannot be brought into their order, so the sort comes before.
            (Some(_), Some(_)) => {
                let whole_keys = task.combiner(Recipe { rekey: None, ..recipe.clone() }, Group::All);
                let whole_keys = Combiner { never_cuts: true, ..whole_keys };
                vec![Stage::Group(Box::new(whole_keys), Form::Partial), Stage::Sort, finish(Group::Adjacent)]
            }
        }
    }

    fn run_stage(
        &self,
        task: StageContext,
        stage: &Stage,
        input: &mut (dyn Read + Send),
        mut options: SourceOptions,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        let sorting = Sorting { is_a_share: true, ..Sorting::new(self.crossing.order.clone(), task.resources.clone()) };
        let source = |options| task.source(vec![stream("the shuffled records", input)], options);
        let totals = match stage {
            Stage::Group(combiner, form) => {
                stage::group(combiner, *form, source(self.for_operations(options, &combiner.recipe)), out)
            }
            Stage::Sort => {
                // A result of missing cells alone is no blank row.
                let has_results = self.operations.is_some() && matches!(options.format, Format::Csv);
                options.selection.nulls.extend(has_results.then(Vec::new));
                stage::sort(&sorting, source(options), out)
            }
        };
        totals.map(|totals| task.count(stage.name(), totals))
    }

    /// Hadoop gives a reducer each key with a separator, also one that has no value.
    fn complete_bare_keys(&self, input: &mut (dyn Read + Send), out: &mut (dyn Write + Send)) -> Result<()> {
        let framing = Framing::Text;
        let rule = self.reading.rule.clone();
        let separator = rule.separator.bytes().to_vec();
        let inlet = Inlet { framing, classes: Classes::TEXT, separator, drops_keys: false };
        inlet.write(|emit| Outlet { framing, rule }.read(input, emit), out)
    }
}

/// Reads what the maps have sent besides their lines, and gives the header of those.
fn read_notes(inbox: &mut Inbox, partition: u32) -> Result<Option<Vec<u8>>> {
    let mut has_dropped_all = false;
    let mut header = None::<Vec<u8>>;
    for (parcel, means_none_is_left) in [(Message::AllDropped, true), (Message::HadRecords, false)] {
        inbox.read_key(partition, &parcel.key(), |_| {
            has_dropped_all = means_none_is_left;
            Ok(())
        })?;
    }
    inbox.read_key(partition, &Message::Header.key(), |line| match header.get_or_insert_with(|| line.to_vec()) {
        first if first.eq_ignore_ascii_case(line) => Ok(()),
        first => Err(Error::data(format!("one input has the columns {}, and another {}", quote(first), quote(line)))
            .because(JobFault::HeadersDiffer)),
    })?;
    if has_dropped_all {
        let problem = "every record would be dropped, since its value is no number";
        return Err(Error::data(problem).because(GroupFault::NothingLeft));
    }
    Ok(header)
}

fn then<'a>(
    lines: Producer<'a>,
    stage: impl FnOnce(&mut (dyn Read + Send), &mut (dyn Write + Send)) -> Result<()> + Send + 'a,
) -> Producer<'a> {
    Box::new(|out| connect(lines, Box::new(|input| stage(input, out))))
}

/// Unlike Hadoop, this takes no carriage return for a line's end, since a quoted cell may hold one.
fn cut_at_line_feeds(lines: impl Read, emit: &mut Emit) -> Result<()> {
    let mut lines = BufReader::with_capacity(64 << 10, lines);
    let mut line = Vec::new();
    while lines.read_until(b'\n', &mut line).map_err(not_passed_on)? > 0 {
        emit(line.strip_suffix(b"\n").unwrap_or(&line), &[])?;
        line.clear();
    }
    Ok(())
}

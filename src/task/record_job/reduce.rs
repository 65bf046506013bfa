//! A reduce task of a record job.

use std::io::{BufRead, BufReader, Read, Write};

use super::{
    MapOutput, Message, Operations, RecordJob, by_order_key, combiner, count_stage, source, stage_resources, stream,
};
use crate::combine::{Form, Recipe};
use crate::error::cause::{GroupFault, JobFault};
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::format::{Format, SourceOptions};
use crate::job::settings::Framing;
use crate::stage::{self, Combiner, Group, Sorting};
use crate::sync::connect;
use crate::task::counter::{Counter, StageName};
use crate::task::host::{Host, Producer, WRITE_SIZE, copy, not_passed_on};
use crate::task::inbox::Inbox;
use crate::task::load::{Load, LoadTally};
use crate::task::role::Role;
use crate::task::step::{Step, run_idle};
use crate::task::steps::Reduction;
use crate::task::stream::{BufferedStream, OutputReader, RecordSink};

enum Stage {
    Group(Box<Combiner>, Form),
    Sort,
}

impl Stage {
    fn name(&self) -> StageName {
        match self {
            Self::Group(_, Form::Final) => StageName::Reduce,
            Self::Group(_, Form::Partial) => StageName::Combine,
            Self::Sort => StageName::Sort,
        }
    }
}

impl RecordJob {
    pub(super) fn run_reduce(
        &self,
        host: &dyn Host,
        steps: &Reduction,
        inbox: &mut Inbox,
        partition: u32,
        sink: &mut dyn RecordSink,
    ) -> Result<()> {
        let header = read_messages(inbox, partition)?;
        let reducer = self.call(Role::Reducer);
        if inbox.next_partition()? != Some(partition) {
            host.report_load(Load::default());
            return run_idle(host, reducer);
        }
        let stages = self.stages(host);
        let header = header.filter(|_| !stages.is_empty());
        let has_header = header.is_some();
        let mut shuffled_lines = 0;
        let mut key_load = None;
        let mut lines: Producer =
            Box::new(|out| write_lines(inbox, partition, header, out).map(|count| shuffled_lines = count));
        for (index, stage) in stages.iter().enumerate() {
            let options = self.reading_back(&by_order_key(&self.shuffled.selection), has_header);
            let options = SourceOptions { passes_header_on: index + 1 < stages.len(), ..options };
            lines = then(lines, move |input, out| self.run_stage(host, stage, input, options, out));
        }
        if reducer.is_some() && steps.reducer.writer.framing == Framing::Text && self.operations.is_none() {
            lines = then(lines, |input, out| self.complete_bare_keys(input, out).map(|load| key_load = load.keys));
        }
        // Hadoop may run a combiner at any point before the reducer, so running it once here is enough.
        for call in steps.combiner.iter().filter_map(Step::call).chain(reducer) {
            lines = Box::new(move |out| host.run_command(call, lines, Box::new(|printed| copy(printed, out))));
        }
        let reader = &steps.reducer.reader;
        let may_hold_returns = reducer.is_none() || matches!(self.reading.format, Format::Csv);
        let mut written = 0;
        connect(lines, |lines| {
            written = match reader.framing {
                Framing::KeyOnly if may_hold_returns => cut_at_line_feeds(lines, sink)?,
                _ => sink.take_stdout(reader, lines)?,
            };
            Ok(())
        })?;
        host.count(Counter::ReduceInputRecords, shuffled_lines);
        host.count(Counter::ReduceOutputRecords, written);
        host.report_load(Load { records: shuffled_lines, keys: key_load });
        Ok(())
    }

    fn stages(&self, host: &dyn Host) -> Vec<Stage> {
        let Some(Operations { recipe, map_output }) = &self.operations else {
            // Each map has sorted its own lines.
            return if host.has_one_map() { Vec::new() } else { vec![Stage::Sort] };
        };
        // In a partial, the values follow the key in the order of the operations, so no columns are chosen.
        let read = if *map_output == MapOutput::Lines { recipe.read.clone() } else { Vec::new() };
        let recipe = Recipe { read, ..recipe.clone() };
        let finish = |group| Stage::Group(Box::new(combiner(host, recipe.clone(), group)), Form::Final);
        match (&self.shuffled.order, &recipe.rekey) {
            (None, _) => vec![finish(Group::All)],
            (Some(_), None) => vec![finish(Group::All), Stage::Sort],
            // `--rekey` cuts off a part of each key that the sort may need, so the sort must come first.
            (Some(_), Some(_)) => {
                let whole_keys = combiner(host, Recipe { rekey: None, ..recipe.clone() }, Group::All);
                let whole_keys = Combiner { never_cuts: true, ..whole_keys };
                vec![Stage::Group(Box::new(whole_keys), Form::Partial), Stage::Sort, finish(Group::Adjacent)]
            }
        }
    }

    fn run_stage(
        &self,
        host: &dyn Host,
        stage: &Stage,
        input: &mut (dyn Read + Send),
        mut options: SourceOptions,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        let source = |options| source(host, vec![stream("the shuffled records", input)], options);
        let totals = match stage {
            Stage::Group(combiner, form) => {
                stage::group(combiner, *form, source(self.for_operations(options, &combiner.recipe)), out)?
            }
            Stage::Sort => {
                // A CSV result whose cells are all missing must be kept, and not be taken for a blank row.
                let has_results = self.operations.is_some() && matches!(options.format, Format::Csv);
                options.selection.nulls.extend(has_results.then(Vec::new));
                let sorting = Sorting::new(self.shuffled.order.clone(), stage_resources(host));
                stage::sort(&Sorting { is_a_share: true, ..sorting }, source(options), out)?
            }
        };
        count_stage(host, stage.name(), totals);
        Ok(())
    }

    /// Hadoop gives a reducer a separator after every key, even after one that has no value. This does the same.
    fn complete_bare_keys(&self, input: &mut (dyn Read + Send), out: &mut (dyn Write + Send)) -> Result<Load> {
        let rule = &self.reading.rule;
        let mut out = BufferedStream::new(out);
        let mut tally = LoadTally::new(None);
        let mut previous_key = Vec::new();
        let mut complete = |key: &[u8], value: &[u8]| {
            let is_new_key = tally.records() == 0 || key != previous_key;
            if is_new_key {
                key.clone_into(&mut previous_key);
            }
            tally.add(key, 1, is_new_key);
            [key, rule.separator.bytes(), value, b"\n"].iter().for_each(|part| out.buffer.extend_from_slice(part));
            out.flush_if_full()
        };
        OutputReader { framing: Framing::Text, rule: rule.clone() }.read(input, &mut complete)?;
        out.flush().map(|()| tally.finish())
    }
}

/// Reads what the maps have sent before their lines, and returns the header of those lines.
fn read_messages(inbox: &mut Inbox, partition: u32) -> Result<Option<Vec<u8>>> {
    let mut was_sent = |message: Message| {
        let mut count = 0;
        let read = inbox.read_key(partition, &message.key(), |_| {
            count += 1;
            Ok(())
        });
        read.map(|()| count > 0)
    };
    let has_dropped_records = was_sent(Message::AllDropped)?;
    let has_records = was_sent(Message::HadRecords)?;
    read_header(inbox, partition, Message::InputHeader)?;
    let header = read_header(inbox, partition, Message::Header)?;
    if has_dropped_records && !has_records {
        let problem = "every record would be dropped, since its value is no number";
        return Err(Error::data(problem).because(GroupFault::NothingLeft));
    }
    Ok(header)
}

/// Fails unless all maps have sent the same header.
fn read_header(inbox: &mut Inbox, partition: u32, message: Message) -> Result<Option<Vec<u8>>> {
    let mut header = None::<Vec<u8>>;
    inbox.read_key(partition, &message.key(), |line| match header.get_or_insert_with(|| line.to_vec()) {
        first if first.eq_ignore_ascii_case(line) => Ok(()),
        first => Err(Error::data(format!("one input has the columns {}, and another {}", quote(first), quote(line)))
            .because(JobFault::HeadersDiffer)),
    })?;
    Ok(header)
}

/// Writes a partition's lines under the header, and returns their number.
fn write_lines(
    inbox: &mut Inbox,
    partition: u32,
    header: Option<Vec<u8>>,
    out: &mut (dyn Write + Send),
) -> Result<u64> {
    let mut out = BufferedStream::new(out);
    out.buffer.extend(header.into_iter().flat_map(|line| line.into_iter().chain([b'\n'])));
    let mut count = 0;
    inbox.read_key(partition, &Message::Lines.key(), |lines| {
        count += memchr::memchr_iter(b'\n', lines).count() as u64;
        out.buffer.extend_from_slice(lines);
        out.flush_if_full()
    })?;
    out.flush().map(|()| count)
}

/// Adds a stage to the end of a pipeline.
fn then<'a>(
    lines: Producer<'a>,
    stage: impl FnOnce(&mut (dyn Read + Send), &mut (dyn Write + Send)) -> Result<()> + Send + 'a,
) -> Producer<'a> {
    Box::new(|out| connect(lines, |input| stage(input, out)))
}

/// Hands over each line as a key, and returns their number. Unlike Hadoop, it does not end a line at a carriage return,
/// since a quoted cell may hold one.
fn cut_at_line_feeds(lines: impl Read, sink: &mut dyn RecordSink) -> Result<u64> {
    let mut lines = BufReader::with_capacity(WRITE_SIZE, lines);
    let mut line = Vec::new();
    let mut count = 0;
    while lines.read_until(b'\n', &mut line).map_err(not_passed_on)? > 0 {
        sink.take(line.strip_suffix(b"\n").unwrap_or(&line), &[])?;
        line.clear();
        count += 1;
    }
    Ok(count)
}

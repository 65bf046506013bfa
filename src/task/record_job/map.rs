//! A map of a record job.

use std::io::{Cursor, Read};

use super::unchanged::GivenLines;
use super::{Message, Operations, RecordJob, StageContext, not_passed_on, stream, users_command};
use crate::combine::{Form, Recipe};
use crate::error::Result;
use crate::format::{Format, Input, Needs, SourceOptions};
use crate::io::Silent;
use crate::pipeline::Source;
use crate::record::{Column, Key, Selection};
use crate::stage::{self, RecordSorter, Sorting, Totals};
use crate::task::exchange::Outbox;
use crate::task::host::{Call, Producer, connect, copy};
use crate::task::step::Step;

/// Lines go into the exchange in stretches of this size, which keeps its pages small.
const STRETCH: usize = 4 << 10;
const MAPPERS_OUTPUT: &str = "the mapper's output";

pub(crate) enum MapInput<'a> {
    /// Files from their start, for our own reader.
    Files(Vec<Input<'a>>),
    /// The lines of a split, as one of Hadoop's input formats gives them.
    Lines(Producer<'a>),
}

impl RecordJob {
    /// Whether a map must be given each of its files whole. Our reader then reads them, also before a mapper.
    pub fn needs_whole_files(&self) -> bool {
        self.reading.header || self.reading.skip_lines > 0 || matches!(self.reading.format, Format::Csv)
    }

    /// Whether the user has a mapper.
    pub fn has_mapper(mapper: &Step) -> bool {
        users_command(mapper).is_some()
    }

    pub fn map<'a>(
        &self,
        task: StageContext<'a>,
        mapper: &Step,
        input: MapInput<'a>,
        outbox: &mut Outbox,
    ) -> Result<()> {
        match (input, users_command(mapper)) {
            (MapInput::Lines(lines), call) if call.is_none() || self.needs_whole_files() => {
                let map = |lines: &mut (dyn Read + Send)| {
                    self.map(task, mapper, MapInput::Files(vec![stream("its input", lines)]), outbox)
                };
                connect(lines, Box::new(map))
            }
            (MapInput::Files(files), None) => {
                let read = self.combine_and_send(task, self.after_first_header(files), self.reading.clone(), outbox)?;
                task.host.count("Map input records", read);
                Ok(())
            }
            (MapInput::Files(files), Some(call)) => self.map_files(task, call, files, outbox),
            (MapInput::Lines(lines), call) => {
                let read_output = |output: &mut (dyn Read + Send)| {
                    self.combine_and_send(task, vec![stream(MAPPERS_OUTPUT, output)], self.reading.clone(), outbox)
                        .map(drop)
                };
                call.map_or(Ok(()), |call| task.host.pipe(call, lines, Box::new(read_output)))
            }
        }
    }

    /// Puts an input of just the first header in front, to which the reader then fits the others.
    fn after_first_header<'a>(&self, files: Vec<Input<'a>>) -> Vec<Input<'a>> {
        let first = self.first_header.iter().map(|header| {
            let above = std::io::repeat(b'\n').take(self.reading.skip_lines);
            stream("the first input", above.chain(Cursor::new([header, &b"\n"[..]].concat())))
        });
        first.chain(files).collect()
    }

    /// The mapper gets the records of the files, without what stands above them.
    fn map_files<'a>(
        &self,
        task: StageContext<'a>,
        call: Call,
        files: Vec<Input<'a>>,
        outbox: &mut Outbox,
    ) -> Result<()> {
        let mut options = SourceOptions { selection: Selection::default(), ..self.reading.clone() };
        options.selection.set_key(Key::WholeLine);
        if !options.header {
            // What the lines mean is then the mapper's affair.
            (options.format, options.separator_is_open, options.refuses_open_quotes) = (Format::Lines, false, false);
        }
        let mut input = task.source(self.after_first_header(files), options).read(Needs::RECORDS);
        let header = input.header()?.map(|header| [&header.line[..], b"\n"].concat());
        // Only columns that go by name need a header on the mapper's output.
        let header = header.filter(|_| self.named_columns().next().is_some());
        let is_printed = header.as_ref().is_some_and(|header| self.prints_the_names(task, call, header));

        let given = (header.is_some() && !is_printed).then(GivenLines::new);

        let feed: Producer = Box::new(|stdin| {
            let mut lines = header.clone().filter(|_| is_printed).unwrap_or_default();
            input.serial(|batch, _, _| {
                batch.lines.iter().for_each(|line| lines.extend(line.bytes().iter().chain(b"\n")));
                given.iter().for_each(|given| given.add(&lines));
                stdin.write_all(&lines).map(|()| lines.clear()).map_err(not_passed_on)
            })?;
            task.host.count("Map input records", input.position.records);
            stdin.write_all(&lines).map_err(not_passed_on)
        });
        let mut read = |output: &mut (dyn Read + Send)| {
            let options = SourceOptions { skip_lines: 0, header: header.is_some(), ..self.reading.clone() };
            self.combine_and_send(task, vec![stream(MAPPERS_OUTPUT, output)], options, outbox).map(drop)
        };
        let read_output = |output: &mut (dyn Read + Send)| match (&given, &header) {
            (Some(given), Some(header)) => {
                let under_header: Producer = Box::new(|out| {
                    out.write_all(header).map_err(not_passed_on)?;
                    given.pass_on(output, out)
                });
                connect(under_header, Box::new(read))
            }
            _ => read(output),
        };
        task.host.pipe(call, feed, Box::new(read_output))
    }

    fn named_columns(&self) -> impl Iterator<Item = &[u8]> {
        let values = self.operations.iter().flat_map(|operations| operations.recipe.read.iter().flatten());
        let columns = self.reading.selection.key_columns().iter().map(|key| &key.column).chain(values);
        columns.filter_map(|column| if let Column::Name(name) = column { Some(&name[..]) } else { None })
    }

    /// Whether the mapper, given the header alone, prints a header with the names that the job uses, as `cut` does.
    /// Such a mapper is given the header, since it may move the columns.
    fn prints_the_names(&self, task: StageContext, call: Call, header: &[u8]) -> bool {
        let mut printed = Vec::new();
        let feed: Producer = Box::new(|stdin| stdin.write_all(header).map_err(not_passed_on));
        let ran = task.host.pipe(Call { is_idle: true, ..call }, feed, Box::new(|output| copy(output, &mut printed)));
        let options = self.reading_back(&Selection::default(), true);
        let output = Source::new(vec![stream(MAPPERS_OUTPUT, &printed[..])], options, &Silent).read(Needs::RECORDS);
        let names = output.header().ok().flatten().map_or(&[][..], |header| &header.names);
        let is_printed = |wanted: &[u8]| names.iter().any(|name| name.trim_ascii().eq_ignore_ascii_case(wanted));
        ran.is_ok() && self.named_columns().all(is_printed)
    }

    /// Combines records, if the job does, and sends them on. Gives how many it has read.
    fn combine_and_send<'a>(
        &self,
        task: StageContext<'a>,
        inputs: Vec<Input<'a>>,
        options: SourceOptions,
        outbox: &mut Outbox,
    ) -> Result<u64> {
        let Some(Operations { recipe, in_map: Some(group) }) = &self.operations else {
            let totals = self.send(task, inputs, options, outbox)?;
            task.host.count("Map output records", totals.read);
            return Ok(totals.read);
        };
        let options = self.for_operations(options, recipe);
        let mut combiner = task.combiner(Recipe { rekey: None, ..recipe.clone() }, *group);
        combiner.needs_a_valid_record = !task.has_many_maps;
        let has_header = options.header;
        let mut totals = Totals::default();
        let combine: Producer = Box::new(|out| {
            stage::group(&combiner, Form::Partial, task.source(inputs, options), out).map(|all| totals = all)
        });
        let send = |partials: &mut (dyn Read + Send)| {
            let options = self.reading_back(&self.crossing.selection, has_header);
            self.send(task, vec![stream("the combined records", partials)], options, outbox).map(drop)
        };
        connect(combine, Box::new(send))?;
        if totals.skipped > 0 && totals.written == 0 {
            // Only all maps together can tell whether nothing is left.
            outbox.send(0, &Message::AllDropped.key(), b"")?;
        }
        task.host.count("Map output records", totals.read);
        task.count("combine", totals);
        Ok(totals.read)
    }

    /// Places and sorts the lines that cross.
    fn send<'a>(
        &self,
        task: StageContext<'a>,
        inputs: Vec<Input<'a>>,
        options: SourceOptions,
        outbox: &mut Outbox,
    ) -> Result<Totals> {
        let sorting = Sorting::new(self.crossing.order.clone(), task.resources.clone());
        let sorting = Sorting { is_a_share: task.has_many_maps, ..sorting };
        let (sorter, mut pipeline) =
            RecordSorter::new(&sorting, Some(self.placer.clone()), task.source(inputs, options))?;
        let header = pipeline.header()?.map(|header| header.line.clone());
        let send_header = |outbox: &mut Outbox, partition| {
            header.iter().try_for_each(|line| outbox.send(partition, &Message::Header.key(), line))
        };
        send_header(outbox, 0)?;
        let mut last_partition = 0;
        let totals = sorter.run(&mut pipeline, |partition, lines| {
            let partition = partition as u32;
            if std::mem::replace(&mut last_partition, partition) != partition {
                send_header(outbox, partition)?;
            }
            lines.chunks(STRETCH).try_for_each(|stretch| outbox.send(partition, &Message::Lines.key(), stretch))?;
            task.host.go_on()
        })?;
        if totals.read > 0 {
            outbox.send(0, &Message::HadRecords.key(), b"")?;
        }
        Ok(totals)
    }
}

//! A map of a record job.

use std::io::{Cursor, Read};

use super::{MapOutput, Message, Operations, RecordJob, combiner, count_stage, source, stage_resources, stream};
use crate::combine::{Form, Recipe};
use crate::error::cause::JobFault;
use crate::error::{Error, Result};
use crate::format::{Format, Input, Needs, SourceOptions};
use crate::record::Batch;
use crate::stage::{self, Group, RecordSorter, Sorting, Totals};
use crate::sync::connect;
use crate::task::counter::{Counter, StageName};
use crate::task::exchange::Outbox;
use crate::task::host::{Call, Consumer, Host, Producer};
use crate::task::kind::{MapInput, Steps};
use crate::task::role::Role;
use crate::task::stream::BufferedStream;

/// Lines go into the exchange in values of this size, which keeps the shuffle's pages small.
const VALUE_SIZE: usize = 4 << 10;

impl RecordJob {
    pub(super) fn run_map(
        &self,
        host: &dyn Host,
        steps: Steps,
        input: &mut dyn MapInput,
        outbox: &mut Outbox,
    ) -> Result<()> {
        let partitions = self.placer.partitioner.partitions();
        if partitions != steps.reduction.partitions() {
            return Err(Error::usage(format!("the job must have {partitions} reducers")).because(JobFault::AlreadySet));
        }
        if let Some(files) = input.files()? {
            return self.map_files(host, files, outbox);
        }
        match self.call(Role::Mapper).filter(|_| !self.needs_whole_files()) {
            Some(call) => {
                let read = steps.mapper.feed(host, call, input, self.take_mapper_output(host, outbox))?;
                host.count(Counter::MapInputRecords, read);
                Ok(())
            }
            None => connect(
                |lines| input.write_all(&steps.mapper.writer, lines).map(drop),
                |lines| self.map_files(host, vec![stream("its input", lines)], outbox),
            ),
        }
    }

    /// Reads the files with our own reader. A mapper gets only their records, without a header or skipped lines.
    fn map_files<'a>(&self, host: &'a dyn Host, files: Vec<Input<'a>>, outbox: &mut Outbox) -> Result<()> {
        let files = self.after_first_header(files);
        let read = match self.call(Role::Mapper) {
            Some(call) => self.feed_mapper(host, call, files, outbox)?,
            None => self.combine_and_send(host, files, self.reading.clone(), outbox)?,
        };
        host.count(Counter::MapInputRecords, read);
        Ok(())
    }

    /// Puts an input that holds only the job's first header in front. The reader then fits the other files to it.
    fn after_first_header<'a>(&self, files: Vec<Input<'a>>) -> Vec<Input<'a>> {
        let first = self.first_header.iter().map(|header| {
            let skipped_lines = std::io::repeat(b'\n').take(self.reading.skip_lines);
            stream("the first input", skipped_lines.chain(Cursor::new([header, &b"\n"[..]].concat())))
        });
        first.chain(files).collect()
    }

    /// Returns the number of records that the mapper was given.
    fn feed_mapper<'a>(
        &self,
        host: &'a dyn Host,
        call: Call,
        files: Vec<Input<'a>>,
        outbox: &mut Outbox,
    ) -> Result<u64> {
        let mut input = source(host, files, self.reading_for_mapper()).read(Needs::RECORDS);
        if let Some(header) = input.header()? {
            outbox.send(0, &Message::InputHeader.key(), &header.line)?;
        }
        let may_cut_cells = matches!(self.reading.format, Format::Csv) && !self.reading.header;
        let mut is_in_quotes = false;
        let feed: Producer = Box::new(|stdin| {
            let mut stdin = BufferedStream::new(stdin);
            input.serial(|batch, _, _| {
                if may_cut_cells {
                    check_returns_end_records(batch, &mut is_in_quotes)?;
                }
                for line in batch.lines.iter() {
                    line.append_to(&mut stdin.buffer);
                    stdin.buffer.push(b'\n');
                }
                stdin.flush_if_full()
            })?;
            stdin.flush()
        });
        host.run_command(call, feed, self.take_mapper_output(host, outbox))?;
        Ok(input.position.records)
    }

    fn take_mapper_output<'a>(&'a self, host: &'a dyn Host, outbox: &'a mut Outbox) -> Consumer<'a> {
        Box::new(move |output| {
            let options = SourceOptions { skip_lines: 0, header: false, ..self.reading.clone() };
            self.combine_and_send(host, vec![stream("the mapper's output", output)], options, outbox).map(drop)
        })
    }

    /// Turns records into partials if the job has operations, and sends them on. Returns how many it has read.
    fn combine_and_send<'a>(
        &self,
        host: &'a dyn Host,
        inputs: Vec<Input<'a>>,
        options: SourceOptions,
        outbox: &mut Outbox,
    ) -> Result<u64> {
        let operations = self.operations.as_ref().filter(|operations| operations.map_output != MapOutput::Lines);
        let Some(Operations { recipe, map_output }) = operations else {
            let totals = self.send(host, inputs, options, outbox)?;
            host.count(Counter::MapOutputRecords, totals.read);
            return Ok(totals.read);
        };
        let options = self.for_operations(options, recipe);
        let is_per_record = *map_output == MapOutput::PartialPerRecord;
        let group = if is_per_record { Group::Adjacent } else { Group::All };
        let mut combiner = combiner(host, Recipe { rekey: None, ..recipe.clone() }, group);
        combiner.keeps_records_apart = is_per_record;
        combiner.needs_a_valid_record = host.has_one_map();
        let reading_partials = self.reading_back(&self.shuffled.selection, options.header);
        let mut totals = Totals::default();
        connect(
            |out| stage::group(&combiner, Form::Partial, source(host, inputs, options), out).map(|all| totals = all),
            |partials| {
                self.send(host, vec![stream("the combined records", partials)], reading_partials, outbox).map(drop)
            },
        )?;
        if totals.skipped > 0 && totals.written == 0 {
            // It is an error only if no other map has records, which partition 0 finds out.
            outbox.send(0, &Message::AllDropped.key(), b"")?;
        }
        host.count(Counter::MapOutputRecords, totals.read);
        count_stage(host, StageName::Combine, totals);
        Ok(totals.read)
    }

    /// Partitions and sorts lines, and puts them into the exchange.
    fn send<'a>(
        &self,
        host: &'a dyn Host,
        inputs: Vec<Input<'a>>,
        options: SourceOptions,
        outbox: &mut Outbox,
    ) -> Result<Totals> {
        let sorting = Sorting::new(self.shuffled.order.clone(), stage_resources(host));
        let sorting = Sorting { is_a_share: !host.has_one_map(), ..sorting };
        let (sorter, mut pipeline) =
            RecordSorter::new(&sorting, Some(self.placer.clone()), source(host, inputs, options))?;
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
            lines.chunks(VALUE_SIZE).try_for_each(|value| outbox.send(partition, &Message::Lines.key(), value))?;
            host.heartbeat()
        })?;
        if totals.read > 0 {
            outbox.send(0, &Message::HadRecords.key(), b"")?;
        }
        Ok(totals)
    }
}

/// A mapper gets each line with an LF at its end. That would change a quoted cell which holds a CR, so it is refused.
fn check_returns_end_records(batch: Batch, is_in_quotes: &mut bool) -> Result<()> {
    for (row, line) in batch.lines.iter().enumerate() {
        *is_in_quotes = ends_in_quotes(line.bytes(), *is_in_quotes);
        if *is_in_quotes && line.data[line.end] == b'\r' {
            let problem = "a quoted cell holds a carriage return, which would reach the mapper as a line feed";
            return Err(Error::data(problem).because(JobFault::ReturnInCell).at_record(row));
        }
    }
    Ok(())
}

/// Whether a CSV cell is still open at the end of a line. A quote opens a cell only at the cell's start.
fn ends_in_quotes(line: &[u8], mut is_in_quotes: bool) -> bool {
    let mut has_closed_at = None;
    for at in memchr::memchr_iter(b'"', line) {
        if is_in_quotes {
            is_in_quotes = false;
            has_closed_at = Some(at);
        } else {
            // A quote right after a closing one is an escaped quote.
            is_in_quotes = at == 0 || has_closed_at == Some(at - 1) || b",;\t|".contains(&line[at - 1]);
        }
    }
    is_in_quotes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_quote_at_the_start_of_a_cell_opens_one() {
        assert!(ends_in_quotes(br#"a,"b"#, false));
        assert!(ends_in_quotes(br#"a,"b""c"#, false));
        assert!(ends_in_quotes(b"more", true));
        assert!(!ends_in_quotes(br#"end",c"#, true));
        assert!(!ends_in_quotes(br#"a 5" disk"#, false));
    }
}

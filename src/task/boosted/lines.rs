//! The job's own lines on a boosted task's stdin and stdout, with the Java adapter or without it.

use std::io::{self, Read, Write};

use super::adapter::BlockKind;
use super::plan::BoostPlan;
use crate::error::{Error, Result};
use crate::format::Input;
use crate::format::binary::Framing as Binary;
use crate::job::property::{MAP_OUTPUT, PART_FILE_SEPARATOR, REDUCE_OUTPUT};
use crate::job::settings::{Framing, Settings};
use crate::record::{Batch, KeyRule};
use crate::simd::slices::Slices;
use crate::task::host::{WRITE_SIZE, copy, not_passed_on};
use crate::task::kind::MapInput;
use crate::task::step::Step;
use crate::task::stream::{BufferedStream, Emit, InputWriter, OutputReader, RecordSink, RecordSource};
use crate::task::text_format::{LineFormat, LineNormalizer};

const RAW_BYTES: Framing = Framing::Binary(Binary::RawBytes);

pub(super) fn raw_bytes_reader() -> OutputReader {
    OutputReader { framing: RAW_BYTES, rule: KeyRule::default() }
}

pub(super) fn write_raw_record(key: &[u8], value: &[u8], out: &mut (dyn Write + Send)) -> Result<()> {
    let len = |bytes: &[u8]| (bytes.len() as u32).to_be_bytes();
    let head = [&len(key), key, &len(value)].concat();
    out.write_all(&head).and_then(|()| out.write_all(value)).map_err(not_passed_on)
}

/// Ends the stdout of a failed task with half a record, on which Hadoop's reader throws. That fails the task even on
/// a cluster that ignores exit statuses.
pub(crate) fn fail_hadoops_reader(job: &Settings, is_reduce: bool, stdout: &mut dyn Write) {
    if job.framing(if is_reduce { REDUCE_OUTPUT } else { MAP_OUTPUT }) == RAW_BYTES {
        // This is an empty key, and the length of a value that does not follow.
        let _ = stdout.write_all(&[0, 0, 0, 0, 0, 0, 0, 1]);
    }
}

/// Says that our own reader is to read a map's stdin, as if it were a file.
pub(crate) struct ReadsAsFile {
    pub name: String,
    pub is_named_csv: bool,
}

/// The stdin of a map.
pub(crate) struct MapStdin<'a> {
    stdin: &'a mut (dyn Read + Send),
    plan: &'a BoostPlan,
    as_file: Option<ReadsAsFile>,
    blocks: u64,
}

impl<'a> MapStdin<'a> {
    pub fn new(stdin: &'a mut (dyn Read + Send), plan: &'a BoostPlan, as_file: Option<ReadsAsFile>) -> Self {
        Self { stdin, plan, as_file, blocks: 0 }
    }

    /// How many blocks were read. None if Hadoop sent lines.
    pub(super) fn blocks(&self) -> Option<u64> {
        self.plan.adapter.reads_input.then_some(self.blocks)
    }
}

impl RecordSource for MapStdin<'_> {
    /// Only an identity mapper asks for this. The plan has made Hadoop send its records as lines.
    fn emit_all(&mut self, mut emit: &mut Emit) -> Result<u64> {
        self.plan.mapper.reader.read(&mut *self.stdin, &mut emit)
    }

    /// Without the adapter, Hadoop has already written the mapper's stdin, and has counted its records itself.
    fn write_all(&mut self, _: &InputWriter, out: &mut (dyn Write + Send)) -> Result<u64> {
        if !self.plan.adapter.reads_input {
            return copy(self.stdin, out).map(|()| 0);
        }
        let mut normalizer = LineNormalizer::default();
        let mut single_lines = 0;
        let mut out = io::BufWriter::with_capacity(WRITE_SIZE / 2, out);
        self.blocks = raw_bytes_reader().read(&mut *self.stdin, &mut |key: &[u8], bytes: &[u8]| match key {
            _ if key == [BlockKind::StartOfFile as u8] => normalizer.write(bytes, true, &mut out),
            _ if key == [BlockKind::Bytes as u8] => normalizer.write(bytes, false, &mut out),
            _ if key == [BlockKind::Line as u8] => {
                single_lines += 1;
                out.write_all(bytes).and_then(|()| out.write_all(b"\n")).map_err(not_passed_on)
            }
            _ => Err(Error::data("the Java adapter has sent a block that this release of partcomb does not know")),
        })?;
        let lines = normalizer.finish(&mut out)?;
        out.flush().map(|()| lines + single_lines).map_err(not_passed_on)
    }
}

impl MapInput for MapStdin<'_> {
    fn files(&mut self) -> Result<Option<Vec<Input<'_>>>> {
        let Some(ReadsAsFile { name, is_named_csv }) = self.as_file.take() else { return Ok(None) };
        // Hadoop has already stripped the file's byte-order mark.
        Ok(Some(vec![Input { raw: true, is_named_csv, ..Input::from_reader(&name, &mut *self.stdin) }]))
    }
}

/// The stdout of a task that ends the job: a reduce task, or a map of a map-only job.
pub(super) struct TaskStdout<'a> {
    out: BufferedStream<'a>,
    form: OutputForm,
}

enum OutputForm {
    /// Blocks of finished lines for the adapter, with a count of the blocks so far.
    Blocks(LineFormat, u64),
    /// Lines that Hadoop cuts into records by this rule, and writes with the job's output format.
    Lines(KeyRule),
}

impl<'a> TaskStdout<'a> {
    pub fn new(plan: &BoostPlan, last_step: &Step, stdout: &'a mut (dyn Write + Send)) -> Self {
        let format = LineFormat { classes: last_step.classes(), separator: plan.plain.separator(PART_FILE_SEPARATOR) };
        let form = match plan.adapter.writes_output {
            true => OutputForm::Blocks(format, 0),
            false => OutputForm::Lines(last_step.reader.rule.clone()),
        };
        Self { out: BufferedStream::new(stdout), form }
    }

    /// Returns the number of blocks. None if Hadoop got lines.
    pub fn finish(mut self) -> Result<Option<u64>> {
        self.flush()?;
        Ok(if let OutputForm::Blocks(_, blocks) = self.form { Some(blocks) } else { None })
    }

    fn flush(&mut self) -> Result<()> {
        let OutputForm::Blocks(_, blocks) = &mut self.form else { return self.out.flush() };
        if let Some(lines) = self.out.buffer.strip_suffix(b"\n") {
            write_raw_record(b"", lines, self.out.out)?;
            *blocks += 1;
        }
        self.out.buffer.clear();
        Ok(())
    }

    #[inline]
    fn flush_if_full(&mut self) -> Result<()> {
        if self.out.buffer.len() >= WRITE_SIZE { self.flush() } else { Ok(()) }
    }
}

impl RecordSink for TaskStdout<'_> {
    fn take(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        let buffer = &mut self.out.buffer;
        match &self.form {
            OutputForm::Blocks(format, _) => format.append(key, value, buffer),
            OutputForm::Lines(rule) => {
                buffer.extend_from_slice(key);
                // If the key has too few fields, Hadoop would take a separator after it for a part of it.
                if !value.is_empty() {
                    buffer.extend_from_slice(rule.separator.bytes());
                    buffer.extend_from_slice(value);
                }
                buffer.push(b'\n');
            }
        }
        self.flush_if_full()
    }

    fn take_lines(&mut self, batch: Batch, values: Slices) -> Result<()> {
        let OutputForm::Blocks(format, _) = &self.form else { unreachable!("take_stdout copies such lines") };
        format.append_lines(batch, values, &mut self.out.buffer);
        self.flush_if_full()
    }

    /// Without the adapter, the stream goes to Hadoop unread, and Hadoop counts its records.
    fn take_stdout(&mut self, reader: &OutputReader, stdout: &mut (dyn Read + Send)) -> Result<u64> {
        match self.form {
            OutputForm::Blocks(..) => reader.read(stdout, self),
            OutputForm::Lines(_) => copy(stdout, self.out.out).map(|()| 0),
        }
    }
}

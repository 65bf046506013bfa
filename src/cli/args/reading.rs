//! The options for reading records.

use clap::Args;

use super::{ColumnArgs, KeyArgs, LineLimitArgs, ThreadArgs};
use crate::cli::context::Context;
use crate::cli::decoding;
use crate::cli::inputs::{InputFile, ReadAs};
use crate::error::{Error, Result};
use crate::format::binary::Framing;
use crate::format::{Format, SourceOptions};
use crate::io::Codec;
use crate::job::Task;
use crate::pipeline::Source;
use crate::record::{Key, KeyRule};

/// The value of `--io`, where None means text. It is an alias, so that clap's derive does not read `Option<Option<_>>`
/// as an option whose value may be left out.
type Io = Option<Framing>;

#[derive(Args, Default)]
#[command(next_help_heading = "Records")]
pub(in crate::cli) struct ReadingArgs {
    #[command(flatten)]
    pub key: KeyArgs,

    /// Each input has a header: its first row, below any title
    #[arg(long)]
    pub header: bool,

    /// Read bytes as they are: no byte-order marks, decompression, or checks of format and quotes
    #[arg(long, hide_short_help = true)]
    raw: bool,

    /// Decompress stdin, which has no extension to go by
    #[arg(long, value_name = "CODEC", value_parser = decoding::codec(), ignore_case = true, hide_short_help = true)]
    decompress: Option<Codec>,

    /// Read and write Streaming's binary records [default: text, or the job's in a task]
    #[arg(long, value_name = "FORMAT", value_parser = decoding::framing(), ignore_case = true, hide_short_help = true)]
    io: Option<Io>,

    #[command(flatten)]
    line_limit: LineLimitArgs,

    #[command(flatten)]
    threads: ThreadArgs,

    #[command(flatten)]
    pub columns: ColumnArgs,
}

impl ReadingArgs {
    /// Reading options made from the few that a job has. The others keep their defaults.
    pub fn of_text(key: KeyArgs, header: bool, columns: ColumnArgs, line_limit: LineLimitArgs) -> Self {
        Self { key, header, columns, line_limit, ..Self::default() }
    }

    pub fn rule(&self, context: &Context) -> Result<KeyRule> {
        self.key.rule_for(&self.columns, context)
    }

    /// A source for one pass over `files`, read as these options say.
    pub fn source<'a>(&self, context: &'a Context, files: &'a [InputFile], rule: KeyRule) -> Result<Source<'a>> {
        files.iter().try_for_each(|file| file.check_is_unread(context))?;
        let mut threads = self.threads.given();
        if let Some(task) = context.task {
            threads = Some(threads.map_or_else(|| task.vcores(), Ok)?);
            if files.iter().any(InputFile::is_stdin) && !task.reads_a_whole_file()? {
                self.check_task_input()?;
            }
        }
        // Hadoop has already decoded what it sends to a task's stdin, but not the files that a task names.
        let is_raw = |file: &InputFile| self.raw || context.task.is_some() && file.is_stdin();
        // Do not check for a wrong separator or open quotes in raw input, such as a task's stdin. That is keys and
        // values as the job defines them, and not a table.
        let is_checked = !self.raw && !self.columns.blanks && (self.header || !files.iter().any(is_raw));
        let is_table = self.header || matches!(self.key.separator.as_deref(), Some(b"," | b";"));
        let mut selection = self.columns.selection(&self.key)?;
        let is_left_open = selection.partition_key == Key::Leading && self.key.key_fields.is_none();
        if is_left_open && context.task.map_or(Ok(false), Task::places_whole_lines)? {
            selection.set_key(Key::WholeLine);
        }
        let options = SourceOptions {
            isa: context.isa,
            format: self.format(context, files)?,
            rule,
            selection,
            skip_lines: self.columns.skip_lines.unwrap_or(0),
            header: self.header,
            passes_header_on: context.task.is_none() || !files.iter().any(InputFile::is_stdin),
            raw_output: self.raw || context.task.is_some(),
            separator_is_open: is_checked
                && self.key.separator.is_none()
                && (self.columns.csv || context.task.is_none()),
            refuses_open_quotes: is_checked && is_table,
            needs_single_lines: context.task.is_some(),
            keeps_empty_rows: files.iter().any(InputFile::has_parquet_rows),
            max_line: self.line_limit.bytes()?,
            ..SourceOptions::default()
        };
        let has_stream = !files.iter().all(InputFile::can_be_read_again);
        let input = |file: &'a InputFile| {
            let codec = self.decompress.filter(|_| !has_stream || !file.can_be_read_again());
            file.compressed_input(context, if is_raw(file) { ReadAs::Raw } else { file.read_as }, codec)
        };
        context.console.expect_bytes(files.iter().map(|file| file.size).sum());
        Ok(Source { inputs: files.iter().map(input).collect(), options, monitor: &context.console, threads })
    }

    pub fn format(&self, context: &Context, files: &[InputFile]) -> Result<Format> {
        let task = context.task.filter(|_| files.iter().any(InputFile::is_stdin));
        let Some(framing) = self.io.map_or_else(|| task.map_or(Ok(None), decoding::task_framing), Ok)? else {
            return Ok(self.columns.format());
        };
        let key_fields = self.key.key_fields.map(|_| "--key-fields".to_owned());
        match self.columns.words().into_iter().chain(key_fields).chain(self.header.then(|| "--header".into())).next() {
            Some(option) => {
                let name = framing.name();
                Err(Error::usage(format!("{option} is for text, but a {name} record is just a key and a value")))
            }
            None => Ok(Format::Framed(framing.frames())),
        }
    }

    fn check_task_input(&self) -> Result<()> {
        let option = match (self.header, self.columns.skip_lines) {
            (true, _) => "--header",
            (_, Some(1..)) => "--skip-lines",
            _ => return Ok(()),
        };
        Err(Error::usage(format!(
            "a task reads only a part of the data, so {option} would drop a record; filter such lines out in the mapper, \
             or give {option} to partcomb job"
        )))
    }
}

//! The options for reading records.

use clap::Args;

use super::{Bytes, bytes, push_option, size};
use crate::cli::context::Context;
use crate::cli::inputs::InputFile;
use crate::error::{Error, Result};
use crate::io::SourceOptions;
use crate::pipeline::Pipeline;
use crate::record::KeyRule;

#[derive(Args)]
#[command(next_help_heading = "Records")]
pub(in crate::cli) struct KeyArgs {
    /// What separates fields; \t and \xNN are read [default: a tab]
    #[arg(short = 't', long, value_name = "SEP", value_parser = bytes(), allow_hyphen_values = true)]
    pub separator: Option<Bytes>,

    /// How many fields make the key [default: 1]
    #[arg(long, value_name = "N")]
    pub key_fields: Option<u16>,
}

impl KeyArgs {
    pub fn rule(&self, context: &Context) -> Result<KeyRule> {
        let (separator, fields) = (self.separator.as_deref(), self.key_fields.map(usize::from));
        match context.task {
            Some(task) => task.key_rule(separator, fields),
            None => KeyRule::new(separator.unwrap_or(b"\t"), fields.unwrap_or(1)),
        }
    }

    /// These options, to be typed again.
    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        self.separator.iter().for_each(|separator| push_option(&mut words, "-t", separator));
        self.key_fields.iter().for_each(|fields| push_option(&mut words, "--key-fields", fields.to_string()));
        words
    }
}

#[derive(Args)]
#[command(next_help_heading = "Records")]
pub(in crate::cli) struct ReadingArgs {
    #[command(flatten)]
    pub key: KeyArgs,

    /// Take each input's first line for column names
    #[arg(long)]
    header: bool,

    /// Read bytes as they are: no byte-order marks, decompression or format checks
    #[arg(long)]
    raw: bool,

    /// Refuse longer lines; at most 1G
    #[arg(long, value_name = "SIZE", value_parser = size, default_value = "64M")]
    max_line: usize,

    /// The most threads to use; it never changes a result [default: the cores, or a task's vcores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
}

impl ReadingArgs {
    /// For a command that reads its inputs once.
    pub fn pipeline<'a>(&self, context: &'a Context, files: &'a [InputFile], rule: KeyRule) -> Result<Pipeline<'a>> {
        self.pass(context, files, rule, false)
    }

    /// One pass over the inputs, which are kept for another if they are to be read `again`.
    pub fn pass<'a>(
        &self,
        context: &'a Context,
        files: &'a [InputFile],
        rule: KeyRule,
        again: bool,
    ) -> Result<Pipeline<'a>> {
        if self.max_line > SourceOptions::LARGEST_MAX_LINE {
            return Err(Error::usage("--max-line can be at most 1G"));
        }
        let is_used_up =
            |file: &&InputFile| !file.can_be_read_again() && context.side_file.get() == Some(&file.identity);
        if let Some(InputFile { name, .. }) = files.iter().find(is_used_up) {
            return Err(Error::usage(format!(
                "{name} cannot hold both the partitioner's file and the data; name a file for one"
            )));
        }
        let (mut threads, mut raw) = (self.threads.map(usize::from), self.raw);
        if let Some(task) = context.task {
            threads = Some(threads.map_or_else(|| task.vcores(), Ok)?);
            if files.iter().any(InputFile::is_stdin) {
                task.check_text_streams()?;
                if self.header {
                    return Err(Error::usage(
                        "a task reads only a part of the data, so --header would drop a record; filter the header out in the mapper",
                    ));
                }
                raw = true;
            }
        }
        let warn_of_csv = self.key.separator.is_none() && !raw;
        let options = SourceOptions {
            rule,
            header: self.header,
            raw,
            warn_of_csv,
            max_line: self.max_line,
            ..SourceOptions::default()
        };
        context.console.expect_bytes(files.iter().map(|file| file.size).sum());
        let inputs = files.iter().map(|file| file.input(context, raw, again)).collect();
        Ok(Pipeline { threads, isa: context.isa, ..Pipeline::new(inputs, options, &context.console) })
    }
}

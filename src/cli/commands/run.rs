//! `partcomb run`.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cli::args::{JobArgs, LocalArgs, MemoryArgs, SpillArgs};
use crate::cli::context::Context;
use crate::cli::decoding;
use crate::cli::inputs::{InputFile, ReadAs};
use crate::error::show::path_name;
use crate::error::{Error, Result};
use crate::format::{Input, SourceOptions};
use crate::launch::description::StreamingCommand;
use crate::launch::submission::Submission;
use crate::runner::paths::{self, FileSystem};
use crate::runner::{LocalJob, Opener};

const EXAMPLES: &str = "\
It writes the parts that the command of partcomb job writes on a cluster.

Examples:
  partcomb run -n 8 --op sum --input books --output counts \\
      --mapper ./words.py --file words.py
  partcomb run --check -n 3 --sort-key 1,1 --sort-key 2,2nr -i in -o out \\
      --reducer ./top.py --file top.py";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    job: JobArgs,

    #[command(flatten)]
    local: LocalArgs,

    #[command(flatten)]
    spill: SpillArgs,
}

pub(in crate::cli) fn run(args: Args, context: &Context) -> Result<()> {
    let context = &context.outside_task();
    let (mut description, _) = args.job.description(context)?;
    let StreamingCommand { arguments, files: shipped } = description.command()?;
    let inputs = paths::files_of(&description.inputs, FileSystem::MACHINE)?;
    let files = if inputs.is_empty() { Vec::new() } else { InputFile::check_all(&inputs)? };
    context.console.expect_bytes(files.iter().map(|file| file.size).sum());
    let opener = OpenedFiles {
        context,
        reading: description.records.reading.clone(),
        files: inputs.iter().zip(files).collect(),
    };
    let opener = (!description.additions.shapes_the_input()?).then_some(&opener as &dyn Opener);
    if description.records.mapper.is_some() {
        description.records.first_header = super::job::first_header(&description, context);
    }
    let settings = Submission::new(&arguments)?.settings();
    let job = LocalJob { settings, kind: Arc::new(description.records), shipped, opener };
    args.local.run(&job, &MemoryArgs { budget: args.job.budget, spill: args.spill }, context)
}

struct OpenedFiles<'a> {
    context: &'a Context,
    reading: SourceOptions,
    files: HashMap<&'a PathBuf, InputFile>,
}

impl Opener for OpenedFiles<'_> {
    fn is_plain_text(&self, path: &Path) -> bool {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(decoding::TELLING_BYTES).read_to_end(&mut start));
        read.is_ok() && decoding::is_plain_text(path, &start, &self.reading)
    }

    fn input(&self, path: &Path) -> Result<Input<'_>> {
        let appeared = || Error::usage(format!("{} has appeared while the job was starting", path_name(path)));
        Ok(self.files.get(&path.to_owned()).ok_or_else(appeared)?.input(self.context, ReadAs::Text))
    }
}

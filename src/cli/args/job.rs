//! The options that describe a job.

use std::path::PathBuf;

use clap::Args;

use super::{BudgetArgs, ExecutableArgs, RecordArgs};
use crate::cli::context::Context;
use crate::error::Result;
use crate::launch::description::{Additions, Description, convert_to_options};
use crate::task::record_job::RecordJob;

const MEMORY_HELP: &str = "The most memory for records, in each task [default: 64M], or in all of run [default: 256M]";

#[derive(Args)]
#[command(mut_arg("memory", |arg| arg.help(MEMORY_HELP)))]
pub(in crate::cli) struct JobArgs {
    /// The job's input; repeatable
    #[arg(short, long, value_name = "PATH", required = true)]
    input: Vec<String>,

    /// The folder that the job creates
    #[arg(short, long, value_name = "PATH")]
    output: String,

    /// A shell command that prints the records [default: the input's lines are the records]
    #[arg(short, long, value_name = "COMMAND")]
    mapper: Option<String>,

    /// A shell command that gets each partition in order, after --op if that is given
    #[arg(long, value_name = "COMMAND")]
    reducer: Option<String>,

    #[command(flatten)]
    pub budget: BudgetArgs,

    /// Another file to ship to each task, such as the mapper's script; repeatable
    #[arg(long = "file", visible_alias = "files", value_name = "PATH", value_delimiter = ',')]
    files: Vec<PathBuf>,

    #[command(flatten)]
    pub executable: ExecutableArgs,

    /// Another setting for the job; repeatable
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    properties: Vec<String>,

    /// More options for Hadoop Streaming, such as -lazyOutput
    #[arg(last = true, value_name = "STREAMING_OPTION")]
    extra: Vec<String>,

    #[command(flatten)]
    records: RecordArgs,
}

impl JobArgs {
    /// Also returns the job's record options, which now include those that `-D` settings stood for.
    pub fn description(&self, context: &Context) -> Result<(Description, RecordArgs)> {
        let mut additions = Additions::new(&self.properties, &self.extra)?;
        let converted = convert_to_options(&mut additions, &self.records.given_options(context)?)?;
        let options = self.records.as_a_task_reads_them(converted)?;
        let description = Description {
            inputs: self.input.clone(),
            output: self.output.clone(),
            executable: self.executable.path()?,
            files: self.files.clone(),
            records: RecordJob {
                mapper: self.mapper.clone(),
                reducer: self.reducer.clone(),
                ..options.record_job(context)?
            },
            choice: options.placing.partitioner.choice(None)?,
            additions,
        };
        description.check().map(|()| (description, options))
    }
}

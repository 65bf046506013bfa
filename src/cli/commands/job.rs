//! `partcomb job`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::cli::args::{Bytes, KeyArgs, OperationArgs, PlacingArgs, budget, bytes, push_option};
use crate::cli::context::Context;
use crate::combine::Op;
use crate::error::show::{self, path_name, quote};
use crate::error::{Error, Result};
use crate::job::command::{StreamingCommand, setting};
use crate::job::property;
use crate::job::words::partitioner_words;
use crate::job::words::{Program, task_command};
use crate::partition::Scheme;
use crate::partition::route;
use crate::record::KeyRule;

const EXAMPLES: &str = "\
Without --op, the job only partitions and sorts the records.

Examples:
  partcomb job -n 8 --op sum --input books --output counts \\
      --mapper ./words.py --file words.py
  partcomb job -n 2 -p table --table provinces.tsv --input in --output out | sh";

#[derive(Clone, Copy, Eq, PartialEq, ValueEnum)]
enum Combining {
    /// In the mapper, before Hadoop sorts: by far the fastest
    InMapper,
    /// As Hadoop's -combiner
    Hadoop,
    /// In both places
    Both,
    /// Only in the reducer
    None,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// The job's input; repeatable
    #[arg(short, long, value_name = "PATH", required = true)]
    input: Vec<String>,

    /// The folder that the job creates
    #[arg(short, long, value_name = "PATH")]
    output: String,

    /// A shell command that prints the records [default: the input's lines are the records]
    #[arg(short, long, value_name = "COMMAND")]
    mapper: Option<String>,

    /// A shell command that gets each partition in key order, after --op if that is given
    #[arg(long, value_name = "COMMAND")]
    reducer: Option<String>,

    /// Where to combine [default: in-mapper]
    #[arg(long, value_name = "WHERE", requires = "ops")]
    combiner: Option<Combining>,

    /// As for reduce: cut each key at DELIM, and move the rest to the front of the result
    #[arg(long, value_name = "DELIM", value_parser = bytes(), allow_hyphen_values = true, requires = "ops")]
    rekey: Option<Bytes>,

    /// The memory of each combine and reduce [default: 64M]
    #[arg(long, value_name = "SIZE", value_parser = budget, requires = "ops")]
    memory: Option<usize>,

    /// Another file to ship to each task, such as the mapper's script; repeatable
    #[arg(long = "file", visible_alias = "files", value_name = "PATH", value_delimiter = ',')]
    files: Vec<PathBuf>,

    /// The partcomb to ship [default: this one]
    #[arg(long, value_name = "PATH")]
    executable: Option<PathBuf>,

    /// Another setting for the job; repeatable
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    properties: Vec<String>,

    /// More options for Hadoop Streaming, such as -lazyOutput
    #[arg(last = true, value_name = "STREAMING_OPTION")]
    extra: Vec<String>,

    #[command(flatten)]
    placing: PlacingArgs,

    #[command(flatten)]
    columns: crate::cli::args::ColumnArgs,

    #[command(flatten)]
    operations: OperationArgs,

    #[command(flatten)]
    key: KeyArgs,
}

pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<()> {
    let rule = args.key.rule(context)?;
    check(args, &rule)?;
    let mut command = StreamingCommand::default();
    define_records(&rule, &mut command)?;
    let executable = args.executable.clone().map_or_else(std::env::current_exe, Ok);
    ship(&mut command, &executable.map_err(|error| Error::io("find this executable", error))?, Some("partcomb"))?;
    for file in &args.files {
        ship(&mut command, file, None)?;
    }
    for input in &args.input {
        command.option("-input", path_setting("-input", input)?);
    }
    command.option("-output", path_setting("-output", &args.output)?);
    let router = place(args, context, &rule, &mut command)?;
    add_stages(args, router, &mut command);

    for property in &args.properties {
        let (name, _) = setting("-D", property)?.split_once('=').ok_or_else(|| Error::usage("-D takes NAME=VALUE"))?;
        if name == property::REDUCES || command.properties.iter().any(|own| own.starts_with(&format!("{name}="))) {
            return Err(Error::usage(format!(
                "the job already sets {name}; change it with the options of partcomb job, not with -D"
            )));
        }
        command.properties.push(property.clone());
    }
    args.extra.iter().try_for_each(|word| setting("an option", word).map(drop))?;
    command.options.extend((!args.extra.is_empty()).then(|| args.extra.clone()));
    context.print(command.text())
}

/// Finds now what would otherwise fail in every task, or worse, would not.
fn check(args: &Args, rule: &KeyRule) -> Result<()> {
    args.operations.combiner(args.rekey.as_deref())?.recipe.check(rule)?;
    let has_ops = !args.operations.ops.is_empty();
    let PlacingArgs { partitions, partitioner, selector, .. } = &args.placing;
    let goes_by_whole_keys = selector.words().is_empty()
        && args.columns.field.is_none()
        && !matches!(partitioner.choice().name(), "key-field" | "binary" | "range" | "table");
    let problem = if [&args.mapper, &args.reducer].into_iter().flatten().any(|command| command.trim().is_empty()) {
        "--mapper and --reducer need a command"
    } else if args.operations.skip_invalid && !has_ops {
        "--skip-invalid needs --op"
    } else if args.rekey.is_some() && partitions.is_some_and(|count| count > 1) && goes_by_whole_keys {
        "--rekey would leave one new key in several part files; add --prefix with the same delimiter"
    } else if has_ops
        && args
            .columns
            .field
            .iter()
            .flatten()
            .any(|key| !matches!(key.column, crate::record::Column::Number(index) if index < rule.fields))
    {
        "--field lies outside the key, so one key's records would reach several reducers and --op would split its group; raise --key-fields"
    } else {
        return Ok(());
    };
    Err(Error::usage(problem))
}

fn define_records(rule: &KeyRule, command: &mut StreamingCommand) -> Result<()> {
    use property::*;
    if rule.separator.bytes() != b"\t" {
        for property in [MAP_OUTPUT_SEPARATOR, REDUCE_INPUT_SEPARATOR, REDUCE_OUTPUT_SEPARATOR, PART_FILE_SEPARATOR] {
            command.define(property, rule.separator.bytes())?;
        }
    }
    if rule.fields > 1 {
        for property in [MAP_KEY_FIELDS, REDUCE_KEY_FIELDS] {
            command.define(property, rule.fields.to_string().as_bytes())?;
        }
    }
    Ok(())
}

fn ship(command: &mut StreamingCommand, path: &Path, rename: Option<&str>) -> Result<String> {
    command.ship(&path_name(path), rename)
}

fn path_setting<'a>(option: &str, path: &'a str) -> Result<&'a str> {
    if path.starts_with('-') {
        return Err(Error::usage(format!(
            "Hadoop would take the path {} for an option; start it with ./",
            quote(path.as_bytes())
        )));
    }
    setting(option, path)
}

/// Sets up the job's partitioner. If no class of Hadoop's does the work, returns the stage that routes.
fn place(args: &Args, context: &Context, rule: &KeyRule, command: &mut StreamingCommand) -> Result<Option<Program>> {
    let partitions = args.placing.placer(context, None, rule, &args.columns)?.partitioner.partitions();
    command.option("-numReduceTasks", partitions.to_string());
    let (mut partitioner, selector) =
        (args.placing.partitioner.choice(), [args.columns.words(), args.placing.selector.words()].concat());
    let choice = args.placing.choose(context, None, rule, &args.columns)?;
    let class = match (&choice.scheme, selector.is_empty()) {
        _ if partitions == 1 => return Ok(None),
        (Scheme::Text, true) => return Ok(None),
        // With no options it falls back on the String hash.
        (Scheme::String, true) => property::KEY_FIELD_CLASS,
        (Scheme::KeyField { options, separator }, true)
            if separator.iter().all(|byte| matches!(byte, b'\t' | b' '..=b'~')) =>
        {
            if !options.is_empty() {
                command.define(property::KEY_SPECS, options.as_bytes())?;
            }
            if separator != b"\t" {
                command.define(property::KEY_SPEC_SEPARATOR, separator)?;
            }
            property::KEY_FIELD_CLASS
        }
        (Scheme::Binary { left_offset, right_offset }, true) => {
            command.define(property::LEFT_OFFSET, left_offset.to_string().as_bytes())?;
            command.define(property::RIGHT_OFFSET, right_offset.to_string().as_bytes())?;
            property::BINARY_CLASS
        }
        (Scheme::Range(_), true) if choice.has_hadoops_own_file() => {
            partitioner
                .split_points
                .iter()
                .try_for_each(|path| ship(command, path, Some(property::DEFAULT_SPLIT_POINTS)).map(drop))?;
            property::RANGE_CLASS
        }
        _ => {
            route::check_separator(rule)?;
            property::ROUTER.iter().try_for_each(|(property, value)| command.define(property, value.as_bytes()))?;
            command.option("-partitioner", property::KEY_FIELD_CLASS);
            for path in [&mut partitioner.table, &mut partitioner.split_points].into_iter().flatten() {
                *path = format!("./{}", ship(command, path, None)?).into();
            }
            let options =
                if matches!(choice.scheme, Scheme::Text) { Vec::new() } else { partitioner_words(&partitioner) };
            return Ok(Some(partcomb(&["partition", "--route"], [options, selector].concat())));
        }
    };
    command.option("-partitioner", class);
    Ok(None)
}

fn add_stages(args: &Args, router: Option<Program>, command: &mut StreamingCommand) {
    let (has_ops, is_routed) = (!args.operations.ops.is_empty(), router.is_some());
    let combining = if has_ops { args.combiner.unwrap_or(Combining::InMapper) } else { Combining::None };
    let mut options = args.operations.words();
    args.memory
        .iter()
        .for_each(|&memory| push_option(&mut options, "--memory", show::size(memory).replace(" bytes", "")));

    // Combining first leaves fewer records to route.
    let in_mapper = matches!(combining, Combining::InMapper | Combining::Both)
        .then(|| partcomb(&["combine", "--group", "all"], options.clone()));
    let mapper = [args.mapper.clone().map(Program::Shell), in_mapper, router];
    command.option("-mapper", task_command(&mapper.into_iter().flatten().collect::<Vec<_>>()));
    if matches!(combining, Combining::Hadoop | Combining::Both) {
        command.option("-combiner", task_command(&[partcomb(&["combine"], options.clone())]));
    }

    args.rekey.iter().for_each(|rekey| push_option(&mut options, "--rekey", rekey));
    if args.operations.ops == [Op::CountDistinct] {
        // Only then can one key's values spill.
        push_option(&mut options, "--group", "all");
    } else if args.reducer.is_some() {
        // In a pipeline, reduce cannot tell that it comes first.
        push_option(&mut options, "--group", "adjacent");
    }
    let reduce = match (has_ops, is_routed) {
        (true, true) => Some(partcomb(&["reduce", "--unroute"], options)),
        (true, false) => Some(partcomb(&["reduce"], options)),
        (false, true) => Some(Program::Words(["cut", "-d:", "-f2-"].map(str::to_owned).into())),
        (false, false) => None,
    };
    let reducer = [reduce, args.reducer.clone().map(Program::Shell)];
    command.option("-reducer", task_command(&reducer.into_iter().flatten().collect::<Vec<_>>()));
}

fn partcomb(command: &[&str], options: Vec<String>) -> Program {
    Program::Words(["./partcomb"].iter().chain(command).map(|&word| word.to_owned()).chain(options).collect())
}

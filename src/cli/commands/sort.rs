//! `partcomb sort`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction};

use crate::cli::args::{MemoryArgs, ReadingArgs, SortKeyArgs, UnusedOptions, Without, budget};
use crate::cli::context::Context;
use crate::cli::ending;
use crate::cli::inputs::InputFile;
use crate::cli::process::Stdout;
use crate::error::cause::OrderFault;
use crate::error::show::path_name;
use crate::error::{Error, Result};
use crate::format::{Format, SourceOptions};
use crate::io::{Codec, ReplacedFile};
use crate::pipeline::Source;
use crate::record::key_spec::{Collation, KeySpec};
use crate::record::{Column, ColumnType, Key};
use crate::sort::{Repeats, SortKeys};
use crate::stage::{self, Sorting, Totals};

const EXAMPLES: &str = "\
Keys are ordered by their bytes, as in Hadoop. Records that tie keep their order.

Examples:
  partcomb sort -k 2,2nr totals.tsv               the largest second field first
  partcomb sort --csv --header -k price:n -o orders.csv orders.csv
  du -h | partcomb sort -hr                       sizes such as 2K and 1.5G
  partcomb sort -k 1,1 -k 3,3n --unique --memory 2G events.tsv.gz";

#[derive(clap::Args)]
#[command(
    after_help = EXAMPLES,
    mut_args(allow_harmless_repeat),
    disable_help_flag = true,
    mut_arg("sort_key", |arg| {
        let help = "Order by fields, as in 2,2nr, or by a name, as in price:nr; the letters are n, g, h, f, V and r; \
                    repeatable";
        arg.short('k').alias("key").conflicts_with("key_choice").help(help).long_help(None)
    }),
    mut_arg("separator", |arg| arg.alias("field-separator")),
    mut_arg("threads", |arg| arg.visible_alias("parallel")),
    mut_arg("temp_dir", |arg| arg.short('T').alias("temporary-directory")),
)]
pub(in crate::cli) struct Args {
    /// The input files or folders; - means stdin [default: -]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Write to FILE, which may be an input; a failure leaves it as it was
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Print nothing, and exit with 1 if the input is not in order
    #[arg(short, long, conflicts_with = "output")]
    check: bool,

    /// Print help. So does -h, if there is no FILE and stdin is a terminal
    #[arg(long, action = ArgAction::Help)]
    help: (),

    #[command(flatten)]
    order: SortKeyArgs,

    #[command(flatten)]
    letters: LetterArgs,

    /// Keep only the first of the records that tie
    #[arg(short, long, help_heading = "Order")]
    unique: bool,

    /// Accepted for GNU sort's sake; the sort is always stable
    #[arg(short, long, help_heading = "Order")]
    stable: bool,

    #[command(flatten)]
    memory: MemoryArgs,

    /// As --memory, but a bare number counts KiB, and 50% is half of the machine's memory
    #[arg(short = 'S', long, value_name = "SIZE", value_parser = buffer_size, conflicts_with = "memory", help_heading = "Memory")]
    buffer_size: Option<usize>,

    #[command(flatten)]
    reading: Without<ReadingArgs, Args>,
}

impl Args {
    /// `-h` compares sizes, as in GNU sort. With no input to sort, the user must have meant the help.
    pub fn asks_for_short_help(&self) -> bool {
        self.letters.human_numeric_sort && self.files.is_empty() && io::stdin().is_terminal()
    }
}

impl UnusedOptions for Args {
    const NAMES: &[&str] = &["field", "no-key"];
}

// Each flag applies to the sort keys that have no letter of their own. Without sort keys, it applies to the record's key.
#[derive(clap::Args)]
#[command(next_help_heading = "Order")]
struct LetterArgs {
    /// Compare numbers, as the letter n does
    #[arg(short, long)]
    numeric_sort: bool,

    /// Put the highest first, as the letter r does
    #[arg(short, long)]
    reverse: bool,

    /// Compare the number at the start of each field, as the letter g does; text sorts first
    #[arg(short, long)]
    general_numeric_sort: bool,

    /// Compare sizes such as 2K, as the letter h does
    #[arg(short, long)]
    human_numeric_sort: bool,

    /// Ignore the case of ASCII letters, as the letter f does
    #[arg(short = 'f', long)]
    ignore_case: bool,

    /// Compare versions, so that 1.9 is before 1.10, as the letter V does
    #[arg(short = 'V', long)]
    version_sort: bool,
}

impl LetterArgs {
    fn letters(&self) -> String {
        let given = [
            ('n', self.numeric_sort),
            ('g', self.general_numeric_sort),
            ('h', self.human_numeric_sort),
            ('f', self.ignore_case),
            ('V', self.version_sort),
            ('r', self.reverse),
        ];
        given.into_iter().filter_map(|(letter, is_given)| is_given.then_some(letter)).collect()
    }
}

/// As in GNU sort, a flag or a resource may be given twice. A second `-o` or `-t` is refused, since one would be ignored.
fn allow_harmless_repeat(arg: Arg) -> Arg {
    let id = arg.get_id().clone();
    let is_resource = ["memory", "buffer_size", "threads", "temp_dir"].contains(&id.as_str());
    if is_resource || matches!(arg.get_action(), ArgAction::SetTrue) { arg.overrides_with(id) } else { arg }
}

/// Parses the value of `-S` as GNU sort does: a bare number is in KiB, and a percentage is of the machine's memory.
fn buffer_size(text: &str) -> Result<usize, &'static str> {
    let Some(percent) = text.strip_suffix('%') else {
        return budget(&if text.parse::<u64>().is_ok() { format!("{text}K") } else { text.to_owned() });
    };
    let machine = rustix::system::sysinfo();
    let total = u128::from(machine.totalram) * u128::from(machine.mem_unit);
    budget(&(total * u128::from(percent.parse::<u8>().unwrap_or(0)) / 100).to_string())
}

/// Returns false only if `--check` finds a record out of order.
pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<bool> {
    let rule = args.reading.rule(context)?;
    let files = InputFile::check_all(&args.files)?;
    let mut source = args.reading.source(context, &files, rule)?;
    let replaced = args.output.as_deref().and_then(|output| files.iter().find(|file| file.is_at(output)));
    source.options.replaced_input = replaced.map(|file| file.name.clone());
    let sorting = sorting(args, &source.options, context)?;

    // With sort keys, only lines that start with equal numbers can tie and yet be refused.
    let explain_ties = |error: Error| match error.is_due_to(OrderFault::TiesDiffer) && sorting.order.is_some() {
        true => error.because(OrderFault::NumbersTie),
        false => error,
    };
    if args.check {
        let disorder = stage::first_disorder(&sorting, source).map_err(explain_ties)?;
        return Ok(disorder.inspect(|disorder| context.console.say(&disorder.to_string())).is_none());
    }
    let totals = match &args.output {
        Some(path) => ending::with_cleanup(|| (), || sort_into(path, &sorting, source)),
        None => stage::sort(&sorting, source, &mut Stdout::default()),
    };
    context.console.count("sort", totals.map_err(explain_ties)?);
    Ok(true)
}

fn sorting(args: &Args, options: &SourceOptions, context: &Context) -> Result<Sorting> {
    let key = args.reading.columns.selection(&args.reading.key)?.partition_key;
    let letters = args.letters.letters();
    let typed_specs = args.order.specs()?;
    let key_fields = args.reading.key.key_fields.map(|_| options.rule.fields);
    let names_fields = !typed_specs.is_empty() || key_fields.is_some() || matches!(key, Key::Columns(_));
    let specs = if typed_specs.is_empty() {
        key_specs(&key, key_fields, &letters, options.format)?
    } else {
        typed_specs.into_iter().map(|spec| with_default_letters(spec, &letters)).collect::<Result<_>>()?
    };

    // -u may drop a line that differs from the one kept only if the user has said which part of it counts.
    let compares_whole_lines = match specs.first() {
        Some(spec) => !spec.collation.is_numeric(),
        None => key == Key::WholeLine,
    };
    let repeats = match args.unique {
        false => Repeats::Keep,
        true if names_fields || compares_whole_lines || options.format.frames().is_some() => Repeats::Drop,
        true => Repeats::DropIdentical,
    };

    let order = SortKeys::new(specs, options.rule.separator.clone());
    let mut resources = args.memory.resources(context);
    resources.memory = args.buffer_size.unwrap_or(resources.memory);
    let reverses_keys = args.letters.reverse && order.is_none();
    Ok(Sorting { order, reverses_keys, repeats, is_a_share: context.task.is_some(), resources })
}

fn with_default_letters(spec: KeySpec, letters: &str) -> Result<KeySpec> {
    if spec.has_letters() { Ok(spec) } else { spec.with_letters(letters) }
}

/// The sort keys that apply `letters` and the columns' types to the record's key. Empty if its bytes give the order.
fn key_specs(key: &Key, key_fields: Option<usize>, letters: &str, format: Format) -> Result<Vec<KeySpec>> {
    let whole_line = KeySpec::WHOLE.with_letters(letters)?;
    let of_column = |column: Column, kind: Option<ColumnType>| {
        let collation = kind.filter(|kind| !kind.is_text()).map_or(whole_line.collation, Collation::Typed);
        KeySpec { collation, reverse: whole_line.reverse, ..KeySpec::of_column(column) }
    };
    let is_numeric = whole_line.collation.is_numeric();
    let specs = match (key, key_fields) {
        (Key::Columns(columns), _) => columns.iter().map(|key| of_column(key.column.clone(), key.kind)).collect(),
        // A number ends with its field, so each field needs a sort key of its own.
        (Key::Leading, Some(fields)) if is_numeric => {
            (0..fields).map(|field| of_column(Column::Number(field), None)).collect()
        }
        (Key::Leading, Some(fields)) => vec![KeySpec { last_field: fields as i32, ..whole_line }],
        _ if matches!(format, Format::Csv | Format::Blanks)
            && !is_numeric
            && whole_line.collation != Collation::Bytes =>
        {
            return Err(Error::usage(format!(
                "in CSV or between blanks, -{letters} compares cells and not whole lines; name them, as in --by 1 or --by 1,2"
            )));
        }
        _ => vec![whole_line],
    };
    Ok(if specs.iter().all(|spec| spec.collation == Collation::Bytes) { Vec::new() } else { specs })
}

fn sort_into(path: &Path, sorting: &Sorting, source: Source) -> Result<Totals> {
    if let Some(codec) = Codec::of_path(path) {
        return Err(Error::usage(format!(
            "sort does not compress, so {} would not be {}; name another file, or pipe the output to a compressor",
            path_name(path),
            codec.title()
        )));
    }
    let mut file = ReplacedFile::create(path)?;
    let totals = stage::sort(sorting, source, &mut file)?;
    file.commit().map(|()| totals)
}

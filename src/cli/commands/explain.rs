//! `partcomb explain`.

use serde_json::{Value, json};

use crate::analysis::{Answer, Explainer};
use crate::cli::args::{
    Bytes, ColumnArgs, KeyArgs, PlacingArgs, UnusedOptions, Without, bytes, read_partitioners_file,
};
use crate::cli::context::Context;
use crate::cli::report::{self, clipped, json_bytes, row};
use crate::error::Error;
use crate::error::Result;
use crate::error::cause::{Cause, PlaceFault};
use crate::error::show::counted;
use crate::error::show::shell_words;
use crate::format::SourceOptions;
use crate::job::words::partitioner_words;
use crate::partition::{Choice, Partitioner};
use crate::record::{Column, KeyColumn};

const EXAMPLES: &str = "\
Without -p, it shows every partitioner that needs no options, and each type that the key may have.

Examples:
  partcomb explain -n 10 hello 東京
  partcomb explain -n 4 -p key-field -k 2,2 'user\\t2026'
  partcomb explain -n 4 -p spark-sql --by 1:bigint,2:date '42\\t2026-01-31'
  partcomb explain -n 12 -p kafka --json order-17";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// The keys, which may use the escapes \t and \xNN
    #[arg(value_name = "KEY", required = true, value_parser = bytes(), allow_negative_numbers = true)]
    keys: Vec<Bytes>,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    placing: PlacingArgs,

    #[command(flatten)]
    key: KeyArgs,

    #[command(flatten)]
    columns: Without<ColumnArgs, Args>,
}

impl UnusedOptions for Args {
    const NAMES: &[&str] = &["no-key", "skip-lines"];
}

/// An answer, labelled with the options that produce it.
type Row = (String, Answer);

pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<()> {
    let rule = args.key.rule_for(&args.columns, context)?;
    let columns = &args.columns;
    let partitions = PlacingArgs::count(args.placing.partitions, context)?;
    let selector = args.placing.selector.selector(columns)?;
    let order = args.placing.order.range_order(context, &rule, columns)?;
    let is_one = args.placing.partitioner.is_given();
    let choices = match is_one {
        true => vec![args.placing.partitioner.choice(context.task)?],
        false => Choice::plain().filter(|choice| !choice.is_redundant_for(selector.types.len())).collect(),
    };
    let mut partitioners = Vec::new();
    let mut refusal = None;
    for choice in choices {
        let chosen = read_partitioners_file(context, choice, partitions, order.clone())?;
        if args.placing.partitions.is_none() && context.task.is_none() {
            chosen.check_count_is_implied()?;
        }
        match chosen.partitioner(partitions).and_then(|made| selector.check(&made).map(|()| made)) {
            Ok(partitioner) if is_one => partitioners.push((partitioner.name().to_owned(), partitioner)),
            Ok(partitioner) => partitioners.push((shell_words(&partitioner_words(&chosen)[1..]), partitioner)),
            Err(error) => refusal = Some(error),
        }
    }
    match (partitioners.first(), refusal) {
        (Some((_, first)), _) => args.placing.order.check_is_for_ranges(context, first),
        (None, refusal) => return refusal.map_or(Ok(()), Err),
    }

    let format = columns.format();
    let selection = columns.selection(&args.key)?;
    let column = selection.key_columns().first().map_or(&Column::Number(0), |key| &key.column).clone();
    let explainer =
        Explainer::new(SourceOptions { isa: context.isa, format, rule, selection, ..Default::default() }, selector);
    let explain = |key| {
        rows(&explainer, key, &partitioners, &column)
            .and_then(|rows| if is_one { only_stated(context, key, rows) } else { Ok(rows) })
    };
    let explained = args.keys.iter().map(|key| Ok((key, explain(key)?))).collect::<Result<Vec<_>>>()?;
    if args.placing.partitions.is_none() && partitions == 1 {
        context.console.say("with one partition every key goes to 0; pass -n");
    }
    if args.json {
        let keys: Vec<_> = explained.iter().map(|(key, rows)| as_json(key, rows)).collect();
        return context.print(report::json(&json!({ "partitions": partitions, "keys": keys })));
    }
    context.print(explained.iter().map(|(key, rows)| as_text(key, rows, partitions)).collect::<Vec<_>>().join("\n"))
}

/// The rows for one key: first each partitioner's answer for the key as given, and then the answers for each type that
/// it could have.
fn rows(
    explainer: &Explainer,
    key: &[u8],
    partitioners: &[(String, Partitioner)],
    column: &Column,
) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for (label, partitioner) in partitioners {
        for answer in explainer.answers(key, partitioner)? {
            let by = answer.guess.map(|kind| vec![KeyColumn { column: column.clone(), kind: Some(kind) }]);
            let options = shell_words(&ColumnArgs { by, ..ColumnArgs::default() }.words());
            rows.push((format!("{label} {options}").trim_end().to_owned(), answer));
        }
    }
    rows.sort_by_key(|(_, answer)| answer.guess.is_some());
    Ok(rows)
}

/// For an explicit `-p`: keeps only the answer for the key as given, and fails if that is an error. The partitions
/// under other types are mentioned on stderr.
fn only_stated(context: &Context, key: &[u8], mut rows: Vec<Row>) -> Result<Vec<Row>> {
    let others = rows.split_off(1).into_iter().filter_map(|(_, answer)| answer.guess.zip(answer.partition.ok()));
    if let Some((_, Answer { partition: Err(error), .. })) = rows.pop_if(|(_, answer)| answer.partition.is_err()) {
        return Err(error);
    }
    let others: Vec<_> = others.map(|(kind, partition)| format!("as {kind} to {partition}")).collect();
    if !others.is_empty() {
        let key = clipped(key, 36);
        let others = others.join(", ");
        context.console.say(&format!("{key} is read as a string; it goes {others}: --by 1:TYPE names a type"));
    }
    Ok(rows)
}

fn as_text(key: &[u8], answers: &[Row], partitions: u32) -> String {
    // The two number columns and the gaps take at most 27 characters.
    let room = report::WIDTH.saturating_sub(27 + answers.iter().map(|(label, _)| label.len()).fold(16, usize::max));
    let mut rows = vec![row(["partitioner", "partition", "hash", "bytes hashed"])];
    rows.extend(answers.iter().map(|(label, answer)| match &answer.partition {
        Ok(partition) => {
            let hash = answer.hash.map_or_else(|| "-".to_owned(), |hash| hash.to_string());
            row([label, &partition.to_string(), &hash, &hashed(answer, room)])
        }
        Err(error) => {
            let exception = match error.cause() {
                Some(Cause::Place(PlaceFault::JavaThrows(thrown))) => thrown.exception(),
                Some(Cause::Place(PlaceFault::NotOfType { .. })) => "not of its type",
                Some(Cause::Place(PlaceFault::UnknownZone)) => "depends on the zone",
                _ => "no fixed partition",
            };
            row([label, "-", "-", exception])
        }
    }));
    let title = format!(
        "key {}, {}, {}",
        clipped(key, 36),
        counted(key.len() as u64, "byte"),
        counted(partitions.into(), "partition")
    );
    format!("{title}\n{}", report::table("<>><", &rows))
}

/// The "bytes hashed" cell: the text, followed by its bytes in hex if there is room. For a typed key it shows only the
/// value, since each engine encodes that differently.
fn hashed(Answer { hashed: bytes, is_typed, .. }: &Answer, room: usize) -> String {
    if *is_typed {
        return format!("the value {}", clipped(bytes, room.saturating_sub(10)));
    }
    let text = clipped(bytes, room);
    let both = bytes.iter().take(room).fold(text.clone(), |both, byte| format!("{both} {byte:02x}"));
    if both.len() <= room { both } else { text }
}

fn as_json(key: &[u8], answers: &[Row]) -> Value {
    let results = answers.iter().map(|(label, answer)| {
        json!({
            "partitioner": label,
            "hashed": json_bytes(&answer.hashed),
            "hash": answer.hash,
            "partition": answer.partition.as_ref().ok(),
            "error": answer.partition.as_ref().err().map(Error::with_remedy),
        })
    });
    json!({ "key": json_bytes(key), "results": results.collect::<Vec<_>>() })
}

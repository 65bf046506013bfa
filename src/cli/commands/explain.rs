//! `partcomb explain`.

use serde_json::{Value, json};

use crate::cli::args::{Bytes, Chosen, KeyArgs, PlacingArgs, bytes};
use crate::cli::context::Context;
use crate::cli::remedies::with_remedy;
use crate::cli::report::{self, clipped, json_bytes, row};
use crate::error::Result;
use crate::error::show::counted;
use crate::job::words::partitioner_words;
use crate::job::words::shell_words;
use crate::partition::{Choice, Partitioner, Reason};

const EXAMPLES: &str = "\
Without -p, it shows every partitioner that needs no options.

Examples:
  partcomb explain -n 10 hello 東京
  partcomb explain -n 4 -p key-field -k 2,2 'user\\t2026'
  partcomb explain -n 12 -p kafka --json order-17";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// Whole keys; \t and \xNN are read
    #[arg(value_name = "KEY", required = true, value_parser = bytes(), allow_negative_numbers = true)]
    keys: Vec<Bytes>,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    placing: PlacingArgs,

    #[command(flatten)]
    key: KeyArgs,
}

/// What one partitioner does with one key.
struct Answer<'a> {
    partitioner: &'a str,
    hashed: Vec<u8>,
    hash: Option<i64>,
    partition: Result<u32>,
}

pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<()> {
    let (rule, partitions) = (args.key.rule(context)?, PlacingArgs::count(args.placing.partitions, context)?);
    let selector = args.placing.selector.selector(&rule)?;
    let is_one = args.placing.partitioner.is_given();
    let choices = if is_one { vec![args.placing.partitioner.choice()] } else { Choice::plain().collect() };
    let mut partitioners = Vec::new();
    for choice in choices {
        let chosen = Chosen::read(context, choice.clone(), context.task.filter(|_| is_one), partitions, None)?;
        if args.placing.partitions.is_none() && context.task.is_none() {
            chosen.check_count_is_implied()?;
        }
        let has_specs = !is_one && chosen.scheme.name() == "key-field";
        let label =
            if has_specs { shell_words(&partitioner_words(&choice)[1..]) } else { chosen.scheme.name().to_owned() };
        match chosen.partitioner(partitions) {
            Err(error) if is_one => return Err(error),
            made => partitioners.extend(made.map(|partitioner| (label, partitioner))),
        }
    }

    let mut explained = Vec::new();
    for key in &args.keys {
        let selected = selector.select(key, key)?;
        let mut answers: Vec<_> =
            partitioners.iter().map(|(label, partitioner)| answer(label, partitioner, selected)).collect();
        if let Some(Answer { partition: Err(error), .. }) = answers.pop_if(|answer| is_one && answer.partition.is_err())
        {
            return Err(error);
        }
        explained.push((key, answers));
    }
    if args.placing.partitions.is_none() && partitions == 1 {
        context.console.say("with one partition every key goes to 0; pass -n");
    }
    if args.json {
        let keys: Vec<_> = explained.iter().map(|(key, answers)| as_json(key, answers)).collect();
        return context.print(report::json(&json!({ "partitions": partitions, "keys": keys })));
    }
    context
        .print(explained.iter().map(|(key, answers)| as_text(key, answers, partitions)).collect::<Vec<_>>().join("\n"))
}

fn answer<'a>(label: &'a str, partitioner: &Partitioner, key: &[u8]) -> Answer<'a> {
    let (hashed, hash) = (partitioner.hashed_bytes(key).into_owned(), partitioner.hash(key).ok().flatten());
    Answer { partitioner: label, hashed, hash, partition: partitioner.partition(key) }
}

fn as_text(key: &[u8], answers: &[Answer], partitions: u32) -> String {
    let mut rows = vec![row(["partitioner", "partition", "hash", "bytes hashed"])];
    rows.extend(answers.iter().map(|answer| match &answer.partition {
        Ok(partition) => {
            let hash = answer.hash.map_or_else(|| "-".to_owned(), |hash| hash.to_string());
            row([answer.partitioner, &partition.to_string(), &hash, &hashed(&answer.hashed)])
        }
        Err(error) => {
            let exception = match error.reason() {
                Some(Reason::JavaThrows(thrown)) => thrown.exception(),
                _ => "no fixed partition",
            };
            row([answer.partitioner, "-", "-", exception])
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

/// The text, and then the bytes in hex if there is room.
fn hashed(bytes: &[u8]) -> String {
    const ROOM: usize = 37;
    let text = clipped(bytes, ROOM);
    let both = bytes.iter().take(ROOM).fold(text.clone(), |both, byte| format!("{both} {byte:02x}"));
    if both.len() <= ROOM { both } else { text }
}

fn as_json(key: &[u8], answers: &[Answer]) -> Value {
    let results = answers.iter().map(|answer| {
        json!({
            "partitioner": answer.partitioner,
            "hashed": json_bytes(&answer.hashed),
            "hash": answer.hash,
            "partition": answer.partition.as_ref().ok(),
            "error": answer.partition.as_ref().err().map(with_remedy),
        })
    });
    json!({ "key": json_bytes(key), "results": results.collect::<Vec<_>>() })
}

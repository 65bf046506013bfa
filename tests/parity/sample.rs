//! The committed sample, with which plain `cargo test` checks parity, is what the oracles say today.

use std::fs;

use fastrand::Rng;

use crate::cases::{self, Size};
use crate::common::repository;
use crate::exchange::{Exchange, SAMPLE, assert_same_lines};
use crate::{aggregate_input, oracle, partitioners, typed};

const PREFACE: &str = "\
# Answers of Hadoop's, Kafka's, Spark's, Hive's, Iceberg's and Flink's own classes, and of librdkafka, to seeded cases.
# $ is a command, < its input, > its output, and ! its exit status with a word of its message.
# Do not edit. To write it again: PARTCOMB_UPDATE_SAMPLE=1 cargo test --test parity sample
";

fn exchanges() -> Vec<Exchange> {
    let questions = |name: &&'static str| {
        let set_ups = match *name {
            "key-field" => 32,
            "binary" | "range" => 12,
            _ => 4,
        };
        cases::questions(name, Size { set_ups, keys: 14, longest_key: 20, most_split_points: 12 })
    };
    let (native, java): (Vec<_>, Vec<_>) =
        partitioners::NAMES.iter().flat_map(questions).partition(|question| question.set_up.is_librdkafkas());
    let cases = [java, native].into_iter().flat_map(oracle::partition);
    let mut exchanges: Vec<_> = cases.flat_map(|case| partitioners::exchanges(&case)).collect();

    exchanges.extend(typed::sample());

    let input = aggregate_input::records(&mut Rng::with_seed(1), 120).concat();
    exchanges.extend(["combine", "reduce"].map(|stage| Exchange {
        command: format!("partcomb {stage} --op aggregate --group all"),
        input: input.clone(),
        output: oracle::aggregate(stage, &input).into(),
        failure: None,
    }));
    exchanges
}

#[test]
fn the_sample_is_current() {
    let sample = exchanges().iter().fold(PREFACE.to_owned(), |text, exchange| format!("{text}\n{exchange}"));
    if std::env::var_os("PARTCOMB_UPDATE_SAMPLE").is_some() {
        fs::write(repository(SAMPLE), &sample).unwrap();
    }
    let context = format!("{SAMPLE}, whose first lines say how to update it");
    assert_same_lines(&fs::read(repository(SAMPLE)).unwrap(), sample.as_bytes(), &context);
}

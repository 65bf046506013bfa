//! The law of combining: cut the input anywhere, combine each run any number of times, and the
//! result is what a simple model computes from the records.

mod model;

use fastrand::Rng;
use model::{Record, numbers};
use partcomb::{Combiner, Group, Lines, Op};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const OPS: &str = "sum min max mean count first last least greatest concat count-distinct distinct \
                   var stddev pvar pstddev median p0 p12.3456 p95 p100 top1 top3 bottom2 bottom900";

fn all_ops() -> Vec<Op> {
    OPS.split(' ').map(|name| name.parse().unwrap()).collect()
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn key(number: usize) -> Vec<u8> {
    const STARTS: [&[u8]; 8] = [
        b"",
        b"a",
        b"a\0",
        b"a\x01",
        b"\xff\xfe",
        b"\xef\xbb\xbf",
        "東京".as_bytes(),
        b"a key that is too long to be inline",
    ];
    let ending = if number < STARTS.len() { String::new() } else { number.to_string() };
    [STARTS[number % STARTS.len()], ending.as_bytes()].concat()
}

/// Half of the lists are sorted by key.
fn records(columns: usize) -> impl Strategy<Value = Vec<Record>> {
    let shapes = (select(&[1usize, 4, 30, 2000]), select(&[1, 7, 19, 39, 60]), any::<bool>());
    shapes.prop_flat_map(move |(keys, digits, sorts)| {
        let record = ((0..keys).prop_map(key), vec(numbers(digits), columns));
        vec(record.prop_map(|(key, values)| Record { key, values }), 0..400).prop_map(move |mut records| {
            if sorts {
                records.sort_by(|left, right| left.key.cmp(&right.key));
            }
            records
        })
    })
}

fn random_combiner(rng: &mut Rng, ops: &[Op]) -> Combiner {
    Combiner::new(ops).memory(pick(rng, &[1, 300, 5000, 1 << 28]))
}

/// Cuts whole lines into runs, and combines some of those, again and again.
fn combine_somehow(rng: &mut Rng, ops: &[Op], mut text: Vec<u8>) -> Vec<u8> {
    for _ in 0..rng.usize(..4) {
        let lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
        let (mut rest, mut combined) = (&lines[..], Vec::new());
        while !rest.is_empty() {
            let run = rest.split_off(..rng.usize(1..=rest.len())).unwrap().concat();
            if rng.u8(..4) == 0 {
                combined.extend(run);
            } else {
                let combiner = random_combiner(rng, ops).group(pick(rng, &[Group::Adjacent, Group::All]));
                partcomb::combine(Lines::new(&run[..]).raw(true), &combiner, &mut combined).unwrap();
            }
        }
        text = combined;
    }
    text
}

/// A failing case is shrunk to few records. The seed decides how they are cut and combined.
fn check_law(cases: u32, jobs: impl Strategy<Value = (Vec<Op>, Vec<Record>)>) {
    let config = Config { cases, rng_seed: RngSeed::Fixed(10), failure_persistence: None, ..Config::default() };
    let holds = |((ops, records), seed): ((Vec<Op>, Vec<Record>), u64)| {
        let rng = &mut Rng::with_seed(seed);
        let text = combine_somehow(rng, &ops, records.iter().flat_map(Record::line).collect());
        let mut combiner = random_combiner(rng, &ops);
        if records.is_sorted_by_key(|record| &record.key) && rng.bool() {
            combiner = combiner.group(Group::Adjacent);
        }
        let mut result = Vec::new();
        partcomb::reduce(Lines::new(&text[..]).raw(true), &combiner, &mut result)?;
        prop_assert_eq!(bstr::BString::new(result), bstr::BString::new(model::reduce(&ops, &records)));
        Ok(())
    };
    TestRunner::new(config).run(&(jobs, any::<u64>().no_shrink()), holds).unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn holds_for_each_operation_alone() {
    for op in all_ops() {
        check_law(24, (Just(vec![op]), (1..4usize).prop_flat_map(records)));
    }
}

/// Runs of one key and one scale are added a block at a time.
#[test]
fn holds_for_long_runs_with_a_rare_odd_value() {
    let rows = vec((prop::bool::weighted(0.02), prop::option::weighted(0.025, numbers(19))), 0..900);
    let records = (select(&[1, 7, 17]).prop_flat_map(numbers), rows).prop_map(|(usual, rows)| {
        let mut key = 1000;
        let record = |(is_new_key, odd): (bool, Option<_>)| {
            key += usize::from(is_new_key);
            Record { key: key.to_string().into_bytes(), values: vec![odd.unwrap_or_else(|| usual.clone())] }
        };
        rows.into_iter().map(record).collect()
    });
    check_law(150, (vec(select(&[Op::Sum, Op::Min, Op::Max, Op::Mean, Op::Count, Op::Var]), 1), records));
}

#[test]
fn holds_for_lists_of_operations() {
    let lists = (vec(select(all_ops()), 2..5), any::<bool>());
    check_law(
        150,
        lists.prop_flat_map(|(ops, shares)| (Just(ops.clone()), records(if shares { 1 } else { ops.len() }))),
    );
}

/// The parity tests hold the result itself to Hadoop's classes.
#[test]
fn holds_for_aggregate() {
    const TYPES: [&str; 8] = [
        "LongValueSum",
        "LongValueMax",
        "LongValueMin",
        "DoubleValueSum",
        "StringValueMax",
        "StringValueMin",
        "UniqValueCount",
        "ValueHistogram",
    ];
    let (mut rng, ops) = (Rng::with_seed(12), [Op::Aggregate]);
    for _ in 0..100 {
        // Doubles add exactly while they are small whole numbers.
        let line = |_| format!("{}:{}\t{}\n", pick(&mut rng, &TYPES), rng.u8(..6), rng.i8(-9..30));
        let text = (0..400).map(line).collect::<String>().into_bytes();
        let (mut direct, mut combined) = (Vec::new(), Vec::new());
        partcomb::reduce(Lines::new(&text[..]), &Combiner::new(&ops), &mut direct).unwrap();
        let partials = combine_somehow(&mut rng, &ops, text);
        partcomb::reduce(Lines::new(&partials[..]), &random_combiner(&mut rng, &ops), &mut combined).unwrap();
        assert_eq!(String::from_utf8(combined), String::from_utf8(direct));
    }
}

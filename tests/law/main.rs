//! The law of combining: cut the input anywhere, combine each run any number of times, and the
//! result is what a simple model computes from the records.

mod model;

use fastrand::Rng;
use model::{Number, Record};
use partcomb::{Combiner, Group, Lines, Op};

const OPS: [Op; 9] =
    [Op::Sum, Op::Min, Op::Max, Op::Mean, Op::Count, Op::First, Op::Last, Op::Concat, Op::CountDistinct];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn random_key(rng: &mut Rng, keys: usize) -> Vec<u8> {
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
    let number = rng.usize(..keys);
    let ending = if number < STARTS.len() { String::new() } else { number.to_string() };
    [STARTS[number % STARTS.len()], ending.as_bytes()].concat()
}

fn random_records(rng: &mut Rng, columns: usize) -> Vec<Record> {
    let (keys, digits) = (pick(rng, &[1, 4, 30, 2000]), pick(rng, &[1, 7, 19, 39, 60]));
    let mut records: Vec<_> = (0..rng.usize(..600))
        .map(|_| Record {
            key: random_key(rng, keys),
            values: (0..columns).map(|_| Number::random(rng, digits)).collect(),
        })
        .collect();
    if rng.bool() {
        records.sort_by(|left, right| left.key.cmp(&right.key));
    }
    records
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

fn check_law(rng: &mut Rng, ops: &[Op], records: &[Record]) {
    let text = combine_somehow(rng, ops, records.iter().flat_map(Record::line).collect());
    let mut combiner = random_combiner(rng, ops);
    if records.is_sorted_by_key(|record| &record.key) && rng.bool() {
        combiner = combiner.group(Group::Adjacent);
    }
    let mut result = Vec::new();
    partcomb::reduce(Lines::new(&text[..]).raw(true), &combiner, &mut result).unwrap();
    assert_eq!(bstr::BString::new(result), bstr::BString::new(model::reduce(ops, records)), "{ops:?}");
}

#[test]
fn holds_for_each_operation_alone() {
    let mut rng = Rng::with_seed(10);
    for op in OPS.into_iter().cycle().take(60 * OPS.len()) {
        let columns = rng.usize(1..4);
        let records = random_records(&mut rng, columns);
        check_law(&mut rng, &[op], &records);
    }
}

/// Runs of one key and one scale are added a block at a time.
#[test]
fn holds_for_long_runs_with_a_rare_odd_value() {
    let mut rng = Rng::with_seed(13);
    for op in [Op::Sum, Op::Min, Op::Max, Op::Mean, Op::Count].into_iter().cycle().take(200) {
        let digits = pick(&mut rng, &[1, 7, 17]);
        let (usual, mut key) = (Number::random(&mut rng, digits), 100);
        let record = |_| {
            key += usize::from(rng.u8(..60) == 0);
            let value = if rng.u8(..40) == 0 { Number::random(&mut rng, 19) } else { usual.clone() };
            Record { key: key.to_string().into_bytes(), values: vec![value] }
        };
        let records: Vec<_> = (0..700).map(record).collect();
        check_law(&mut rng, &[op], &records);
    }
}

#[test]
fn holds_for_lists_of_operations() {
    let mut rng = Rng::with_seed(11);
    for _ in 0..300 {
        let ops: Vec<_> = (0..rng.usize(2..5)).map(|_| pick(&mut rng, &OPS)).collect();
        let columns = pick(&mut rng, &[1, ops.len()]);
        let records = random_records(&mut rng, columns);
        check_law(&mut rng, &ops, &records);
    }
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

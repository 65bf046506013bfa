//! `--op aggregate` against `ValueAggregatorCombiner` and `ValueAggregatorReducer`.

use bstr::{BString, ByteSlice};
use fastrand::Rng;
use partcomb::{Combiner, ErrorKind, Lines, Op};

use crate::aggregate_input::{self, records};
use crate::common::pipe;
use crate::{keys, oracle};

const RECORDS: usize = 60_000;

fn ours(command: &str, input: &[u8]) -> BString {
    pipe(&format!("{command} --op aggregate --raw"), input).succeeds()
}

fn key(line: &[u8]) -> &[u8] {
    line.split_once_str("\t").unwrap().0
}

/// As the shuffle would leave them.
fn sorted(lines: &[u8]) -> Vec<u8> {
    let mut lines: Vec<_> = lines.lines_with_terminator().collect();
    lines.sort_by_key(|line| key(line));
    lines.concat()
}

/// Before JDK 19, Java does not always print a double's shortest form. Then ours must be the same double, no longer.
fn is_same_double(ours: &[u8], theirs: &[u8]) -> bool {
    let bits = |text: &[u8]| Some(text.to_str().ok().filter(|text| text.contains('.'))?.parse::<f64>().ok()?.to_bits());
    let has_exponent = |text: &[u8]| text.contains(&b'E');
    bits(ours).is_some_and(|ours| Some(ours) == bits(theirs))
        && has_exponent(ours) == has_exponent(theirs)
        && ours.len() <= theirs.len()
}

#[track_caller]
fn assert_agree(ours: &[u8], theirs: &[u8]) {
    for (ours, theirs) in ours.lines().zip(theirs.lines()).filter(|(ours, theirs)| ours != theirs) {
        let [our_fields, their_fields] = [ours, theirs].map(|line| line.split_str("\t").collect::<Vec<_>>());
        let mut values = our_fields.iter().zip(&their_fields).skip(1);
        let agree = key(ours) == key(theirs)
            && our_fields.len() == their_fields.len()
            && values.all(|(ours, theirs)| ours == theirs || is_same_double(ours, theirs));
        assert!(agree, "{:?} is not Java's {:?}", ours.as_bstr(), theirs.as_bstr());
    }
    assert_eq!(ours.lines().count(), theirs.lines().count());
}

#[test]
fn each_stage_prints_what_hadoops_does() {
    let input = records(&mut Rng::with_seed(1), RECORDS).concat();
    for stage in ["combine", "reduce"] {
        let theirs = oracle::aggregate(stage, &input);
        assert_agree(&ours(&format!("partcomb {stage} --group adjacent"), &sorted(&input)), &theirs);
        assert_agree(&ours(&format!("partcomb {stage} --group all"), &input), &theirs);
    }
}

/// A spill acts as a combiner, and any combiner changes how a sum of doubles is rounded.
#[test]
fn a_reducer_that_spills_prints_the_same_for_the_exact_types() {
    let records = records(&mut Rng::with_seed(2), RECORDS);
    let input = bstr::concat(records.iter().filter(|record| !record.to_ascii_lowercase().starts_with(b"double")));
    assert_agree(&ours("partcomb reduce --memory 1M", &input), &oracle::aggregate("reduce", &input));
}

#[test]
fn either_combiner_feeds_either_reducer() {
    let records = records(&mut Rng::with_seed(3), RECORDS);
    // Two maps combine, the merge combines again, and a third map's records come raw.
    let maps: Vec<_> = records.chunks(RECORDS / 3).map(<[_]>::concat).collect();
    let partials = |combine: &dyn Fn(&[u8]) -> BString| {
        let merged = combine(&bstr::concat([combine(&maps[0]), combine(&maps[1])]));
        [&merged[..], &maps[2]].concat()
    };
    let our_partials = partials(&|input| ours("partcomb combine", &sorted(input)));
    let their_partials = partials(&|input| oracle::aggregate("combine", input));

    let expected = oracle::aggregate("reduce", &their_partials);
    assert_eq!(oracle::aggregate("reduce", &our_partials), expected);
    assert_agree(&ours("partcomb reduce", &their_partials), &expected);
}

#[test]
fn the_jobs_limit_on_unique_values_is_off_by_one_as_in_hadoop() {
    let input = sorted(&records(&mut Rng::with_seed(4), RECORDS / 10).concat());
    for (stage, limit) in [("combine", 2), ("reduce", 2), ("reduce", 0)] {
        let command = format!("mapreduce_task_ismap=false aggregate_max_num_unique_values={limit} partcomb {stage}");
        assert_agree(&ours(&command, &input), &oracle::aggregate(&format!("{stage} {limit}"), &input));
    }
}

#[test]
fn a_record_is_refused_exactly_when_java_throws() {
    let mut rng = Rng::with_seed(5);
    let record = |id: usize| {
        let (kind, value) = match id % 100 {
            0 => (keys::pick(&mut rng, &["", ":", "Sum:", "LongValueSum", "LongValueSum :"]), b"1".into()),
            1..20 => ("LongValueSum:", keys::integer(&mut rng)),
            20..30 => ("ValueHistogram:", [b"item\t".into(), keys::integer(&mut rng)].concat()),
            _ => ("DoubleValueSum:", aggregate_input::doubtful_double(&mut rng)),
        };
        [format!("{kind}{id}\t").into(), value, b"\n".into()].concat()
    };
    let input = sorted(&bstr::concat((0..RECORDS / 3).map(record)));
    let theirs = oracle::aggregate("combine", &input);
    assert_eq!(theirs.lines().count(), input.lines().count());

    let (combiner, mut refused) = (Combiner::new(&[Op::Aggregate]), 0);
    for (record, theirs) in input.lines().zip(theirs.lines()) {
        let mut output = Vec::new();
        match partcomb::combine(Lines::new(record), &combiner, &mut output) {
            Ok(_) => assert_agree(&output, theirs),
            Err(error) => {
                assert!(theirs.ends_with(b"Exception"), "{error}, but Java prints {:?}", theirs.as_bstr());
                assert_eq!(error.kind(), ErrorKind::Data);
                refused += 1;
            }
        }
    }
    assert!(refused > 1000, "only {refused} records were bad");
}

#[test]
fn a_long_sum_that_wraps_in_java_is_an_error() {
    let input = format!("LongValueSum:a\t{}\nLongValueSum:a\t1\n", i64::MAX);
    assert_eq!(oracle::aggregate("reduce", input.as_bytes()), format!("a\t{}\n", i64::MIN));
    for stage in ["combine", "reduce"] {
        pipe(&format!("partcomb {stage} --op aggregate"), &input).says(3, &["9223372036854775808", "wrap"]);
    }
}

//! Merging equals adding, for every operation.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::Op;
use crate::combine::Recipe;
use crate::combine::columns::StateColumns;
use crate::combine::operation::{Form, Out};
use crate::simd::Isa;
use crate::simd::slices::SliceList;

/// The state of one group with these cells.
fn added(op: Op, key: &str, cells: &[String]) -> StateColumns {
    let keys = cells.iter().map(|_| key).collect::<SliceList>();
    let list = cells.iter().collect::<SliceList>();
    let mut columns = Recipe::new(&[op]).columns(1);
    assert_eq!(columns.usage().all(|usage| usage.largest.is_some()), op.collects(), "{op}");
    assert!(columns.all[0].stage(Isa::best(), keys.slices(), list.slices()), "{op}");
    columns.all[0].add(Isa::best(), list.slices(), 0, &vec![0; cells.len()], 1);
    columns
}

fn printed(mut columns: StateColumns, form: Form) -> String {
    let mut text = Vec::new();
    columns.all[0].finish(0, &mut Out { form, text: &mut text, hand_over: &mut |_| Ok(()) }).unwrap();
    String::from_utf8(text).unwrap()
}

fn check(op: Op, key: &str, cell: impl Strategy<Value = String>) {
    let config = Config { cases: 24, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..Config::default() };
    // The long runs are packed in several pieces.
    let runs = vec(prop_oneof![9 => vec(&cell, 1..20), 1 => vec(&cell, 600..700)], 1..5);
    let merging_equals_adding = |runs: Vec<Vec<String>>| {
        for form in [Form::Partial, Form::Final] {
            let mut merged = Recipe::new(&[op]).columns(1);
            for run in &runs {
                let mut state = added(op, key, run);
                let mut packed = Vec::new();
                while state.pack(0, key.len(), &mut packed) {}
                merged.merge(0, &packed);
            }
            prop_assert_eq!(printed(merged, form), printed(added(op, key, &runs.concat()), form), "{}", op);
        }
        Ok(())
    };
    TestRunner::new(config).run(&runs, merging_equals_adding).unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn merging_equals_adding() {
    let named = Op::NAMES.into_iter().map(|(_, op)| op).filter(|&op| op != Op::Aggregate);
    for op in named.chain([Op::Percentile(999_000), Op::Top(3), Op::Bottom(7), Op::Bottom(500)]) {
        let number =
            (prop_oneof![-9..9i128, any::<i64>().prop_map_into(), any::<i128>()], prop_oneof![Just(0), -45..45]);
        check(op, "key", number.prop_map(|(units, exponent)| format!("{units}e{exponent}")));
        // Whole blocks of these take the short cuts.
        check(op, "key", (-99_999..99_999).prop_map(|units: i32| format!("{units}e-2")));
        check(
            op,
            "key",
            (-1.0..1.0, -12..12).prop_map(|(size, exponent): (f64, i32)| format!("{:?}", size * 10f64.powi(exponent))),
        );
    }
}

#[test]
fn merging_equals_adding_for_aggregate() {
    let kinds = ["LongValueSum", "LongValueMax", "LongValueMin", "DoubleValueSum", "StringValueMax", "StringValueMin"];
    for kind in kinds.into_iter().chain(["UniqValueCount", "ValueHistogram"]) {
        // Doubles add exactly while they are small whole numbers.
        check(Op::Aggregate, &format!("{kind}:id"), (-9999..9999).prop_map(|number: i32| number.to_string()));
    }
}

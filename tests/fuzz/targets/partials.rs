//! Any text that can be combined and then reduced gives what reducing it alone does.
#![no_main]

use partcomb::{Combiner, Group, KeyRule, Lines, Op};

const OPS: [&[Op]; 19] = [
    &[Op::Sum],
    &[Op::Min],
    &[Op::Mean],
    &[Op::Count],
    &[Op::First],
    &[Op::Last],
    &[Op::Concat],
    &[Op::CountDistinct],
    &[Op::Aggregate],
    &[Op::Var],
    &[Op::Pstddev],
    &[Op::Median],
    &[Op::Top(2)],
    &[Op::Distinct],
    &[Op::Percentile(999_000), Op::Bottom(1), Op::Stddev],
    &[Op::Distinct, Op::Count],
    &[Op::Count, Op::Mean],
    &[Op::First, Op::Max, Op::Last],
    &[Op::Concat, Op::CountDistinct],
];
const SEPARATORS: [&[u8]; 6] = [b"\t", b"\t", b",", b" ", b"::", b"~"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [ops, layout, ref text @ ..] = *input else { return };
    let combiner = Combiner::new(OPS[usize::from(ops) % OPS.len()]).join(b"+");
    let rule = KeyRule::new(SEPARATORS[usize::from(layout) % SEPARATORS.len()], 1 + usize::from(layout >> 7)).unwrap();
    let lines = |text| Lines::new(text).raw(true).key_rule(rule.clone());

    let (mut direct, mut partials, mut combined) = (Vec::new(), Vec::new(), Vec::new());
    let group = if layout & 64 == 0 { Group::Adjacent } else { Group::All };
    if partcomb::reduce(lines(text), &combiner, &mut direct).is_ok()
        && partcomb::combine(lines(text), &combiner.clone().group(group), &mut partials).is_ok()
        && partcomb::reduce(lines(&partials), &combiner, &mut combined).is_ok()
        // Doubles add as in Java, where grouping changes the rounding.
        && !text.to_ascii_lowercase().windows(6).any(|word| word == b"double")
    {
        assert_eq!(combined.escape_ascii().to_string(), direct.escape_ascii().to_string());
    }
});

//! The real `KeyFieldBasedPartitioner` sends each routing token to its partition.

use bstr::ByteSlice;
use fastrand::Rng;

use crate::common::Shell;
use crate::oracle::{self, Question};
use crate::set_up::SetUp;

/// Up to this many partitions are all tried.
const MOST_TRIED: u32 = 2000;

#[test]
fn tokens_reach_their_partitions() {
    let (mut rng, shell) = (Rng::with_seed(1), Shell::new());
    // Tokens grow by a digit past each power of 31.
    let near_powers = (2..=6).flat_map(|power| 31u32.pow(power) - 1..=31u32.pow(power) + 1);
    let mut counts: Vec<_> = (1..=200).chain(near_powers).chain([1 << 16, 1 << 30, i32::MAX as u32]).collect();
    counts.extend((0..100).map(|_| rng.u32(1 << 30..1 << 31) >> rng.u8(..23)));

    let question = |&count: &u32| {
        let wanted: Vec<_> = match count {
            ..=MOST_TRIED => (0..count).collect(),
            _ => (0..MOST_TRIED).map(|_| rng.u32(..count)).chain([0, count - 1]).collect(),
        };
        // With `-p int`, each key names its own partition.
        let input: String = wanted.iter().map(|partition| format!("{partition}\n")).collect();
        let routed = shell.pipe(&format!("partcomb partition --route -p int -n {count}"), input).succeeds();
        let keys: Vec<_> = routed.lines().map(<[u8]>::to_vec).collect();
        assert_eq!(keys.len(), wanted.len());
        Question { set_up: SetUp::key_specs(&["1,1".to_owned()], ":", count), keys }
    };
    for case in oracle::partition(counts.iter().map(question).collect()) {
        assert_eq!(case.refusal, None);
        for (key, answer) in case.answers {
            let (token, wanted) = key.to_str().unwrap().split_once(':').unwrap();
            assert_eq!(answer, Ok(wanted.parse().unwrap()), "{token} of {} partitions", case.set_up.partitions);
        }
    }
}

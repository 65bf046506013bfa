//! Asks the real classes.

use std::cmp::Ordering;
use std::sync::Once;

use bstr::{BString, ByteSlice};

use crate::common::{Shell, repository};
use crate::set_up::SetUp;

/// A partition, or the name of the exception.
pub type Answer = Result<u32, String>;

/// A partitioner, and the keys to try on it.
pub struct Question {
    pub set_up: SetUp,
    pub keys: Vec<Vec<u8>>,
}

pub struct Case {
    pub set_up: SetUp,
    /// What Java throws as it sets the partitioner up. Then there are no answers.
    pub refusal: Option<String>,
    pub answers: Vec<(Vec<u8>, Answer)>,
}

/// A shell in which `run CLASS` starts an oracle.
pub fn java() -> Shell {
    static BUILD: Once = Once::new();
    let shell = Shell::new().with_programs(repository("tests/java")).with_programs(repository("tests/oracles"));
    BUILD.call_once(|| _ = shell.run("build").succeeds());
    shell
}

/// The questions must be all for librdkafka, or all for Java.
pub fn partition(questions: Vec<Question>) -> Vec<Case> {
    let mut input = Vec::new();
    for Question { set_up, keys } in &questions {
        input.extend(format!("={} {}", set_up.name, set_up.partitions).bytes());
        for (option, value) in &set_up.oracle_options {
            input.extend(format!(" {option}=").bytes().chain(hex(value)));
        }
        input.push(b'\n');
        input.extend(keys.iter().flat_map(|key| hex(key).chain([b'\n'])));
    }
    let oracle = if questions[0].set_up.is_librdkafkas() { "librdkafka.py" } else { "run PartitionOracle" };
    let output = java().pipe(oracle, input).succeeds();

    let mut lines = output.to_str().unwrap().lines();
    let mut next = || {
        let line = lines.next().expect("the oracle answers every line");
        line.strip_prefix('!').map_or(Ok(line), |exception| Err(exception.to_owned()))
    };
    let answer = |Question { set_up, keys }| {
        let refusal = next().err();
        let answers = keys.into_iter().map(|key| (key, next().map(|partition| partition.parse().unwrap())));
        let answers = answers.filter(|_| refusal.is_none()).collect();
        Case { set_up, refusal, answers }
    };
    questions.into_iter().map(answer).collect()
}

/// Pairs of keys for a `KeyFieldBasedComparator`.
pub struct Comparison {
    pub options: String,
    pub separator: &'static str,
    pub pairs: Vec<[Vec<u8>; 2]>,
}

pub fn compare(comparisons: impl IntoIterator<Item = Comparison>) -> Vec<Vec<Ordering>> {
    let (mut input, mut counts) = (Vec::new(), Vec::new());
    for Comparison { options, separator, pairs } in comparisons {
        input.push(b'=');
        for [left, right] in [[options.into(), separator.into()]].iter().chain(&pairs) {
            input.extend(hex(left).chain([b' ']).chain(hex(right)).chain([b'\n']));
        }
        counts.push(pairs.len());
    }
    let output = java().pipe("run ComparatorOracle", input).succeeds();
    assert_eq!(output.lines().count(), counts.iter().sum::<usize>());
    // `<`, `=` and `>` are in that order in ASCII too.
    let mut answers = output.lines().map(|answer| answer[0].cmp(&b'='));
    counts.into_iter().map(|count| answers.by_ref().take(count).collect()).collect()
}

/// `arguments` are the stage, and perhaps a limit on unique values.
pub fn aggregate(arguments: &str, input: &[u8]) -> BString {
    java().pipe(&format!("HADOOP_OPTS=-XX:TieredStopAtLevel=1 run AggregateOracle {arguments}"), input).succeeds()
}

fn hex(bytes: &[u8]) -> impl Iterator<Item = u8> {
    bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|digit| b"0123456789abcdef"[usize::from(digit)])
}

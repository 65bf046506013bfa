//! Every partitioner against the real thing: one key at a time, in batches, and through the executable.

use bstr::ByteSlice;
use partcomb::{Error, ErrorKind, KeyRule, Lines, Partitioner, Scheme};

use crate::cases::{self, Size};
use crate::common::Shell;
use crate::exchange::{Exchange, assert_same_lines};
use crate::keys::fits_on_a_line;
use crate::oracle::{self, Answer, Case, Question};
use crate::set_up::SetUp;

/// More than any key has, so that a line with tabs is all key.
const ALL_FIELDS: usize = 999;

/// A key that throws ends a run, so each needs one of its own.
const THROWING_RUNS: usize = 2;

macro_rules! parity_tests {
    ($($test:ident: $name:literal, $set_ups:literal x $keys:literal;)*) => {
        pub const NAMES: &[&str] = &[$($name),*];
        $(
            #[test]
            fn $test() {
                compare($name, Size { set_ups: $set_ups, keys: $keys, longest_key: 400, most_split_points: 300 });
            }
        )*
    };
}

parity_tests! {
    text: "text", 150 x 1000;
    string: "string", 150 x 1000;
    int: "int", 100 x 1000;
    long: "long", 100 x 1000;
    binary: "binary", 300 x 500;
    key_field: "key-field", 1000 x 250;
    range: "range", 300 x 500;
    length: "length", 100 x 1000;
    kafka: "kafka", 100 x 1000;
    librdkafka: "librdkafka", 100 x 1000;
    sarama: "sarama", 100 x 1000;
    spark_rdd: "spark-rdd", 100 x 1000;
    spark_sql: "spark-sql", 100 x 1000;
    hive_v1: "hive-v1", 100 x 1000;
    hive_v2: "hive-v2", 100 x 1000;
}

#[test]
fn text_is_also_the_hash_of_bytes_writable() {
    let mut questions =
        cases::questions("text", Size { set_ups: 20, keys: 500, longest_key: 400, most_split_points: 0 });
    questions.iter_mut().for_each(|question| question.set_up.name = "bytes");
    oracle::partition(questions).iter().for_each(check_library);
}

#[test]
fn the_digits_of_every_script_are_javas() {
    let keys = ('\0'..='\u{1ffff}').map(|character| character.to_string().into()).collect();
    let cases = oracle::partition(vec![Question { set_up: SetUp::new("int", Scheme::Int, 10), keys }]);
    check_library(&cases[0]);
}

fn compare(name: &'static str, size: Size) {
    let (cases, shell) = (oracle::partition(cases::questions(name, size)), Shell::new());
    for case in &cases {
        check_library(case);
        exchanges(case).iter().for_each(|exchange| exchange.check(&shell));
    }
    let answers = || cases.iter().flat_map(|case| &case.answers);
    let (keys, thrown) = (answers().count(), answers().filter(|(_, answer)| answer.is_err()).count());
    let refused = cases.iter().filter(|case| case.refusal.is_some()).count();
    println!("{name}: {keys} keys, of which {thrown} throw; {} set-ups, of which {refused} throw", cases.len());
    assert!(keys >= size.set_ups * size.keys && thrown < keys / 2, "too few keys were placed");
}

fn check_library(case: &Case) {
    let command = case.set_up.command();
    match (&case.set_up.library, &case.refusal) {
        (None, _) => {}
        (Some(Ok(partitioner)), None) => {
            for (key, answer) in &case.answers {
                let ours = partitioner.partition(key);
                let agrees = match (&ours, answer) {
                    (Ok(ours), Ok(theirs)) => ours == theirs,
                    (Err(error), Err(exception)) => error.kind() == ErrorKind::Data && names(error, exception),
                    _ => false,
                };
                assert!(agrees, "{command}: {:?} gets {ours:?}, not {answer:?}", key.as_bstr());
            }
            runs(case).iter().for_each(|run| run.check_batch(partitioner, &command));
        }
        (Some(Err(error)), Some(exception)) => assert!(names(error, exception), "{command}: {error}, not {exception}"),
        (Some(ours), theirs) => panic!("{command}: {ours:?}, but Java throws {theirs:?}"),
    }
}

fn names(error: &Error, exception: &str) -> bool {
    error.to_string().contains(word_for(exception))
}

/// librdkafka throws nothing, but has no answer either.
fn word_for(exception: &str) -> &str {
    if exception == "Random" { "random" } else { exception }
}

/// What the executable must do, given the oracle's answers.
pub fn exchanges(case: &Case) -> Vec<Exchange> {
    let command = case.set_up.command();
    let Some(exception) = &case.refusal else { return runs(case).iter().map(|run| run.exchange(&command)).collect() };
    // A key spec is an option, but split points are data.
    let status = if case.set_up.name == "key-field" { 2 } else { 3 };
    vec![Exchange { command, input: b"key\n".into(), output: Vec::new(), failure: Some((status, exception.clone())) }]
}

/// All the keys that have a partition; then some that throw, each amid others.
fn runs(case: &Case) -> Vec<Run<'_>> {
    let (placed, thrown): (Vec<_>, Vec<_>) =
        case.answers.iter().filter(|(key, _)| fits_on_a_line(key)).partition(|(_, answer)| answer.is_ok());
    let others = &placed[..placed.len().min(2)];
    let mut runs: Vec<_> =
        thrown.iter().take(THROWING_RUNS).map(|&key| Run([others, &[key], others].concat())).collect();
    runs.push(Run(placed));
    runs
}

/// The records of one input.
struct Run<'a>(Vec<&'a (Vec<u8>, Answer)>);

impl Run<'_> {
    /// The number of key fields, and what follows each key.
    fn layout(&self) -> (usize, &'static [u8]) {
        if self.0.iter().any(|(key, _)| key.contains(&b'\t')) { (ALL_FIELDS, b"\n") } else { (1, b"\tv\n") }
    }

    fn input(&self) -> Vec<u8> {
        let (_, ending) = self.layout();
        self.0.iter().flat_map(|(key, _)| [key, ending]).collect::<Vec<_>>().concat()
    }

    /// Up to the first key that throws.
    fn partitions(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map_while(|(_, answer)| answer.clone().ok())
    }

    fn exception(&self) -> Option<&str> {
        self.0.iter().find_map(|(_, answer)| answer.as_ref().err()).map(String::as_str)
    }

    fn check_batch(&self, partitioner: &Partitioner, command: &str) {
        let (input, mut output) = (self.input(), Vec::new());
        let lines = Lines::new(&input[..]).raw(true).key_rule(KeyRule::new(b"\t", self.layout().0).unwrap());
        let result = partcomb::partition(lines, partitioner, &mut output);
        let tagged = self.partitions().zip(input.lines_with_terminator());
        let expected =
            bstr::concat(tagged.map(|(partition, line)| [format!("{partition}\t").as_bytes(), line].concat()));
        assert_same_lines(&output, &expected, command);
        match (result, self.exception()) {
            (Ok(_), None) => {}
            (Err(error), Some(exception)) => {
                assert!(names(&error, exception), "{command}: {error}, not {exception}");
                assert_eq!(error.line(), Some(self.partitions().count() as u64 + 1), "{command}");
            }
            (ours, theirs) => panic!("{command}: {ours:?}, but Java throws {theirs:?}"),
        }
    }

    fn exchange(&self, command: &str) -> Exchange {
        Exchange {
            command: format!("{command} --key-fields {} | cut -f1", self.layout().0),
            input: self.input(),
            output: self.partitions().map(|partition| format!("{partition}\n")).collect::<String>().into(),
            failure: self.exception().map(|exception| (3, word_for(exception).to_owned())),
        }
    }
}

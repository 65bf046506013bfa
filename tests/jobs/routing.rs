//! Jobs with partitioners that Hadoop lacks, from `partcomb job` or routed by hand, put every record in the intended part.

use bstr::{BString, ByteSlice};
use partcomb::Scheme;

use crate::client::{Client, KEY_FIELD_CLASS};
use crate::data::{self, Record};
use crate::oracle::{Oracle, parts};

/// Plain number tags happen to work for 3, short alphanumeric tokens cannot cover 31, and 32 needs two digits.
const PARTITIONS: [usize; 4] = [3, 12, 31, 32];

fn keys() -> Vec<String> {
    data::words(400)
}

/// The flags of a job that routes by hand, with Hadoop's combiner. They come before `-input`.
pub fn routed(partitions: usize, placing: &str, operations: &str) -> String {
    format!(
        "-D mapreduce.map.output.key.field.separator=: -D mapreduce.partition.keypartitioner.options=-k1,1 \
         -partitioner {KEY_FIELD_CLASS} -numReduceTasks {partitions} -mapper './partcomb partition --route {placing}' \
         -combiner './partcomb combine --op {operations}' -reducer './partcomb reduce --unroute --op {operations}'"
    )
}

/// Sums through `partcomb job` and by hand, for each number of partitions. For such a number,
/// `plan` gives the text of side/file and each key's partition.
fn check<P: Fn(&str) -> usize>(keys: &[String], options: &str, plan: impl Fn(usize) -> (String, P)) {
    let records = data::records(keys, 5);
    let mut oracle = Oracle::start(Client::with_input(&data::lines(&records)));
    for partitions in PARTITIONS {
        let (side_file, place) = plan(partitions);
        oracle.client.shell.write("side/file", side_file);
        let expected = data::sums(&records, partitions, place);
        assert!(expected.iter().all(|part| !part.is_empty()), "the keys must reach every partition");
        assert_eq!(oracle.parts_of_job(&format!("-n {partitions} {options} --op sum")), expected, "{options}");
        let job =
            oracle.words(&format!("-files bin/partcomb {} -input in -output out", routed(partitions, options, "sum")));
        assert_eq!(parts(oracle.agrees(&job, None)), expected, "{options}");
        assert_eq!(oracle.last_counter("Combine input records"), records.len(), "{options}");
    }
}

#[test]
fn by_length() {
    check(&keys(), "-p length", |partitions| (String::new(), data::by_length(partitions)));
}

#[test]
fn by_table() {
    let keys = keys();
    check(&keys, "-p table --table side/file", |partitions| data::table(&keys, partitions));
}

#[test]
fn by_range() {
    check(&keys(), "-p range --split-points side/file", |partitions| {
        let points = data::split_points(&keys(), partitions);
        (points.join("\n"), move |key: &str| data::by_range(&points)(key))
    });
}

#[test]
fn by_prefix() {
    let keys: Vec<_> = keys().iter().flat_map(|word| [format!("{word}:a.txt"), format!("{word}:b:c")]).collect();
    check(&keys, "--prefix :", |partitions| {
        let hash = data::placed_by(Scheme::Text, partitions);
        (String::new(), move |key: &str| hash(key.split_once(':').unwrap().0))
    });
}

#[test]
fn number_tags_leave_ten_of_32_reducers_empty_and_tokens_none() {
    let records: Vec<Record> = (0..32).map(|number| (number.to_string(), 1)).collect();
    let tagged = Client::with_input(&data::lines(&records));
    tagged.streaming("-numReduceTasks 32 -mapper './partcomb partition -p int' -reducer cat").succeeds();
    assert_eq!(tagged.parts().iter().filter(|part| part.is_empty()).count(), 10);

    let routed = Client::with_input(&data::lines(&records));
    routed.job("-n 32 -p int").succeeds();
    assert_eq!(routed.parts(), data::sums(&records, 32, |key| key.parse().unwrap()));
}

#[test]
fn without_an_operation_records_arrive_whole_and_in_key_order() {
    let records = data::records(&keys().iter().map(|word| format!("{word}:x")).collect::<Vec<_>>(), 1);
    let client = Client::with_input(&data::lines(&records));
    client.job("-n 12 -p kafka").succeeds();
    assert_eq!(client.parts(), data::sums(&records, 12, data::placed_by(Scheme::Kafka, 12)));
}

#[test]
fn blank_lines_are_passed_over_by_every_combiner() {
    let client = Client::with_input("a\t1\n\n \t\nbb\t2\n\t\na\t3\n\n  \n");
    client.streaming(&routed(3, "-p length", "count,sum")).succeeds();
    assert_eq!(client.parts(), ["", "a\t2\t4\n", "bb\t1\t2\n"]);
}

#[test]
fn blank_lines_are_records_when_nothing_is_combined() {
    let client = Client::with_input("a\t1\n\nbb\t2\n\n");
    client.job("-n 3 -p length").succeeds();
    assert_eq!(client.parts(), ["\n\n", "a\t1\n", "bb\t2\n"]);
}

#[test]
fn aggregate_keys_keep_their_type_behind_a_token() {
    let client = Client::with_input("LongValueSum:a\t1\nLongValueSum:a\t2\nUniqValueCount:b\tx\nLongValueSum:a\t4\n");
    client.streaming(&routed(3, "-p length", "aggregate")).succeeds();
    assert_eq!(client.parts(), ["", "b\t1\n", "a\t7\n"]);
}

#[test]
fn a_planned_table_is_more_even_than_the_default_hash() {
    const PARTITIONS: usize = 12;
    // Zipf's law, flattened at the top so that no key alone outweighs a partition.
    let repeated = |(rank, word): (usize, &String)| format!("{word}\t1\n").repeat(20_000 / (rank + 4));
    let input: String = data::words(2000).iter().enumerate().map(repeated).collect();
    let fullest_over_mean = |options: &str| {
        let client = Client::with_input(&input);
        client.run(&format!("mkdir side; partcomb plan table -n {PARTITIONS} in/* >side/plan.tsv")).succeeds();
        client.job(&format!("-n {PARTITIONS} {options}")).succeeds();
        let loads: Vec<_> = client.parts().iter().map(|part: &BString| part.lines().count()).collect();
        assert_eq!(loads.iter().sum::<usize>(), input.lines().count());
        (loads.iter().max().unwrap() * PARTITIONS) as f64 / input.lines().count() as f64
    };
    let (hashed, planned) =
        (fullest_over_mean(""), fullest_over_mean("-p table --table side/plan.tsv --unlisted hash"));
    println!("{} records; fullest part over mean: {hashed:.3} hashed, {planned:.3} planned", input.lines().count());
    assert!(planned < 1.05 && hashed > 1.2, "{hashed} hashed, {planned} planned");
}

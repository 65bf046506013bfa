//! `split` and `verify` against the part files of a word count in which partcomb had no part.

use bstr::ByteSlice;
use serde_json::json;

use crate::client::{Client, KEY_FIELD_CLASS};
use crate::data;

/// Joining a key to "" keeps awk from comparing `0` and `00` as numbers.
const SUM: &str = r#"
NR > 1 && $1 "" != key { print key "\t" sum; sum = 0 }
{ key = $1 ""; sum += $2 }
END { if (NR) print key "\t" sum }"#;

#[test]
fn split_repeats_a_real_word_count_and_verify_checks_it() {
    let records = data::records(&data::words(1000), 8);
    let client = Client::with_input(&records.iter().map(|(word, _)| format!("{word}\t1\n")).collect::<String>());
    client.shell.write("sum.awk", SUM);
    client.streaming("-numReduceTasks 6 -mapper cat -reducer 'awk -f sum.awk'").succeeds();

    client.run("partcomb reduce in/* | partcomb split -n 6 -o ours && diff -r -x '.*.crc' out ours").prints("");

    let report = client.run("partcomb verify --sorted --json out").json(0);
    assert_eq!((&report["records"], &report["partitions"]), (&json!(1000), &json!(6)));
    let search = &client.run("partcomb verify --detect --json out").json(0)["search"];
    assert_eq!(search["passing"][0], json!(["-n", "6", "-p", "text"]));
    assert_eq!(search["conclusive"], true);

    let parts = client.parts();
    let (moved, rest) = parts[1].split_at(parts[1].find_byte(b'\n').unwrap() + 1);
    client.shell.write("out/part-00001", rest).write("out/part-00004", [moved, &parts[4]].concat());
    let report = client.run("partcomb verify --json out").json(1);
    let fault = &report["faults"][0];
    assert_eq!(report["misplaced"], 1);
    assert_eq!([&fault["line"], &fault["found"], &fault["expected"]], [1, 4, 1]);
}

#[test]
fn detect_names_a_partitioner_that_is_not_the_default() {
    let client = Client::with_input(&data::lines(&data::records(&data::words(1000), 1)));
    client.streaming(&format!("-numReduceTasks 5 -partitioner {KEY_FIELD_CLASS} -mapper cat -reducer cat")).succeeds();
    assert_eq!(client.run("partcomb verify --json out").json(1)["ok"], false);
    let search = &client.run("partcomb verify --detect --json out").json(0)["search"];
    assert_eq!(search["passing"][0], json!(["-n", "5", "-p", "string"]));
}

#[test]
fn sort_keys_check_and_repeat_a_real_secondary_sort() {
    // Hadoop leaves ties in no fixed order, so there is none.
    let line = |row: i32| format!("user{}\t{}.{}\tvalue\n", row % 37, row * 7919 % 3001 - 1500, row % 10);
    let client = Client::with_input(&(0..3000).map(line).collect::<String>());
    let job = format!(
        "-D stream.num.map.output.key.fields=2 -D mapreduce.partition.keypartitioner.options=-k1,1 \
         -D mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator \
         -D 'mapreduce.partition.keycomparator.options=-k1,1r -k2,2nr' \
         -numReduceTasks 4 -partitioner {KEY_FIELD_CLASS} -mapper cat -reducer cat"
    );
    client.streaming(&job).succeeds();

    let placing = "-n 4 --key-fields 2 -p key-field -k 1,1 --sort-key 1,1r";
    client.run(&format!("partcomb verify {placing} --sort-key 2,2nr out")).succeeds();
    let report = client.run(&format!("partcomb verify {placing} --sort-key 2,2n --json out")).json(1);
    assert_eq!([&report["misplaced"], &report["out_of_order"]], [0, 3000 - 37]);
    let split = format!("partcomb split {placing} --sort-key 2,2nr -o ours in/*");
    client.run(&format!("{split} && diff -r -x '.*.crc' out ours")).prints("");
}

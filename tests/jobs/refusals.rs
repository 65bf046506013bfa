//! Jobs that would go wrong in silence are failed by their tasks, which say why.

use crate::client::{Client, KEY_FIELD_CLASS, assert_task_failed};

const USAGE: i32 = 2;
const BAD_DATA: i32 = 3;

const INPUT: &str = "a\tx\t1\nb\ty\t2\n";

#[track_caller]
fn assert_refused(options: &str, words: &[&str]) {
    assert_task_failed(&Client::with_input(INPUT).streaming(options), USAGE, words);
}

#[test]
fn routing_without_its_flags() {
    let missing = ["mapreduce.map.output.key.field.separator=:", "keypartitioner.options=-k1,1", KEY_FIELD_CLASS];
    assert_refused("-numReduceTasks 3 -mapper './partcomb partition --route' -reducer cat", &missing);
}

#[test]
fn routing_to_another_number_of_reducers() {
    let client = Client::with_input(INPUT);
    let job = client.streaming(&crate::routing::routed(3, "-n 4 -p length", "count"));
    assert_task_failed(&job, USAGE, &["-numReduceTasks 4 (it has 3)"]);
}

#[test]
fn a_map_only_job_without_n() {
    assert_refused("-numReduceTasks 0 -mapper './partcomb partition'", &["map-only", "pass -n"]);
}

#[test]
fn a_partitioner_that_we_do_not_know() {
    // The only other one in Hadoop's jars. A single reducer never constructs it.
    let class = "org.apache.hadoop.mapred.pipes.PipesPartitioner";
    assert_refused(&format!("-partitioner {class} -mapper './partcomb partition' -reducer cat"), &[class, "with -p"]);
}

#[test]
fn separators_that_leave_the_role_ambiguous() {
    let options = "-D stream.map.output.field.separator=, -mapper cat -combiner './partcomb combine' -reducer cat";
    assert_refused(options, &["the mapper or the combiner", "--separator"]);
}

#[test]
fn a_combiner_whose_keys_hadoop_would_cut_short() {
    let options = "-D stream.num.map.output.key.fields=2 -mapper cat -combiner './partcomb combine' -reducer cat";
    assert_refused(options, &["add -D stream.num.reduce.output.key.fields=2"]);
}

#[test]
fn a_final_result_from_the_combiner() {
    assert_refused("-mapper cat -combiner './partcomb reduce --op count' -reducer cat", &["use partcomb combine"]);
}

#[test]
fn a_header_in_a_task() {
    assert_refused("-mapper './partcomb partition --header' -reducer cat", &["--header would drop a record"]);
}

#[test]
fn a_key_that_the_table_lacks() {
    let client = Client::with_input(INPUT);
    client.shell.write("side/table.tsv", "a\t1\n");
    assert_task_failed(&client.job("-n 2 -p table --table side/table.tsv"), BAD_DATA, &["\"b\"", "--unlisted"]);
}

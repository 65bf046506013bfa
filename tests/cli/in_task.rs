//! With the environment that Streaming gives its commands.

use crate::common::{Outcome, pipe};

const KEY_FIELD: &str = "mapred_partitioner_class=org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner";
const ROUTER: &str = "mapreduce_partition_keypartitioner_options=-k1,1 mapreduce_map_output_key_field_separator=:";
const REDUCER: &str = "mapreduce_task_ismap=false";

/// In a map task of a job with ten reducers, unless `settings` say otherwise.
fn task(settings: &str, arguments: &str, input: impl AsRef<[u8]>) -> Outcome {
    pipe(&format!("env mapreduce_task_ismap=true mapreduce_job_reduces=10 {settings} partcomb {arguments}"), input)
}

#[test]
fn the_jobs_settings_apply_unless_a_flag_beats_them() {
    assert_eq!(task("", "partition", "hello\t1\n").succeeds(), "3\thello\t1\n");
    assert_eq!(task(KEY_FIELD, "partition", "hello\t1\n").succeeds(), "2\thello\t1\n");
    assert_eq!(task(KEY_FIELD, "partition -p text -n 100", "hello\t1\n").succeeds(), "73\thello\t1\n");
    let two_fields =
        format!("{KEY_FIELD} stream_num_map_output_key_fields=2 mapreduce_partition_keypartitioner_options=-k2,2");
    assert_eq!(task(&two_fields, "partition", "x\thello\t1\n").succeeds(), "2\tx\thello\t1\n");
    let commas = format!("{REDUCER} stream_reduce_input_field_separator=, stream_reduce_output_field_separator=';'");
    assert_eq!(task(&commas, "reduce", "a,1\na,2\n").succeeds(), "a;3\n");
}

#[test]
fn where_hadoop_places_whole_lines_so_does_partition() {
    let tagged = task("stream_map_output=keyonlytext", "partition", "hello\t1\n").succeeds();
    pipe("partcomb partition -n 10 --key-fields 2", "hello\t1\n").prints(tagged);
    task("stream_map_output=keyonlytext", "combine", "a\t1\n").says(2, &["would not meet"]);
}

#[test]
fn a_reduce_task_trusts_hadoops_order() {
    let settings = format!("{REDUCER} stream_reduce_streamprocessor=.%2Fpartcomb+reduce");
    assert_eq!(task(&settings, "reduce", "b\t1\nb\t1\na\t1\n").succeeds(), "b\t2\na\t1\n");
}

#[test]
fn a_reduce_task_trusts_no_order_that_may_not_be_hadoops() {
    for reducer in ["cut+-f2-+%7C+partcomb+reduce", "partcomb+reduce+%3C+file", ".%2Fmy-reduce"] {
        let settings = format!("{REDUCER} stream_reduce_streamprocessor={reducer}");
        assert_eq!(task(&settings, "reduce", "b\t1\na\t1\nb\t1\n").succeeds(), "a\t1\nb\t2\n", "{reducer}");
    }
    let longer_keys = task(REDUCER, "reduce --key-fields 2", "a\tx\t1\na\ty\t1\na\tx\t1\n");
    assert_eq!(longer_keys.succeeds(), "a\tx\t2\na\ty\t1\n");
}

#[test]
fn stdin_is_passed_byte_for_byte() {
    assert_eq!(task("", "combine", b"\xef\xbb\xbfa\t1\na\t1\n").succeeds(), b"\xef\xbb\xbfa\t1\na\t1\n"[..]);
    assert_eq!(task("", "combine", b"\xff\xfea\t1\n").succeeds(), b"\xff\xfea\t1\n"[..]);
}

#[test]
fn what_would_go_silently_wrong_is_refused() {
    let cases = [
        ("mapreduce_job_reduces=0", "partition", "map-only"),
        ("mapred_partitioner_class=com.example.Mine", "partition", "com.example.Mine"),
        ("stream_map_output=typedbytes", "combine", "typedbytes"),
        ("stream_map_output_field_separator=,", "combine", "mapper or the combiner"),
        ("stream_num_map_output_key_fields=2", "combine", "-D stream.num.reduce.output.key.fields=2"),
        ("stream_combine_streamprocessor=partcomb+reduce+--op+count", "reduce --op count", "use partcomb combine"),
        ("", "combine --header", "would drop a record"),
        (
            "",
            "partition --route",
            "-D mapreduce.map.output.key.field.separator=: -D mapreduce.partition.keypartitioner.options=-k1,1 -partitioner",
        ),
        (&format!("{KEY_FIELD} {ROUTER}"), "partition --route -n 3", "-numReduceTasks 3"),
    ];
    for (settings, arguments, message) in cases {
        task(settings, arguments, "a\t1\n").says(2, &[message]);
    }
}

#[test]
fn the_router_is_not_taken_for_the_logical_partitioner() {
    let routed = task(&format!("{KEY_FIELD} {ROUTER}"), "partition --route", "hello\t1\n").succeeds();
    pipe("partcomb partition -n 10 --route", "hello\t1\n").prints(routed);
}

#[test]
fn counters_are_reported() {
    let counters = "reporter:counter:partcomb,combine records in,3\n\
                    reporter:counter:partcomb,combine records out,1\n\
                    reporter:counter:partcomb,combine records skipped,1\n";
    task("", "combine --skip-invalid", "a\t1\na\t1\na\tx\n").says(0, &[counters]);
    task("stream_stderr_reporter_prefix=rep:", "combine", "a\t1\n")
        .says(0, &["\nrep:counter:partcomb,combine records"]);
}

#[test]
fn long_work_reports_its_status() {
    let input: String = (0..300_000).map(|number| format!("{number}\t1\n")).collect();
    task("mapreduce_task_timeout=10", "reduce --memory 1M", input).says(0, &["\nreporter:status:partcomb is merging"]);
}

#[test]
fn no_text_of_the_users_can_forge_a_reporter_line() {
    let forged = "$'x\\nreporter:counter:a,b,1'";
    for arguments in [
        format!("reduce {forged}"),
        format!("reduce --op sum:{}", forged.replace(',', ".")),
        format!("reduce --{forged}"),
        format!("split -o /dev/null/{forged}"),
    ] {
        let outcome = task("", &arguments, "");
        assert!(outcome.stderr.contains("reporter:") && !outcome.stderr.contains("\nreporter:"), "{}", outcome.stderr);
    }
    task("", "reduce", b"\x1b[2J\xff\tx\n").says(3, &[r"\x1b[2J\xff"]);
}

#[test]
fn ranges_that_the_job_cuts_by_its_comparator_are_not_cut_by_bytes() {
    let job = "mapreduce_job_reduces=2 mapreduce_totalorderpartitioner_naturalorder=false \
               mapreduce_job_output_key_comparator_class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator \
               mapreduce_partition_keycomparator_options=-n";
    pipe(&format!("{job} partcomb partition -p range"), "10\n").says(2, &["by its comparator", "--sort-key"]);
}

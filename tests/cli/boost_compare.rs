//! `boost --compare`. tests/jobs runs it on real Hadoop.

use serde_json::Value;

use crate::common::Outcome;
use crate::fake_hadoop::{FakeHadoop, JOB};

/// A step that knows which of the two runs it is in: only the boosted one writes the scratch folder.
fn step(plain: &str, boosted: &str) -> String {
    format!(
        "case $mapreduce_output_fileoutputformat_outputdir in *_partcomb-compare-*) {boosted} ;; *) {plain} ;; esac"
    )
}

fn compare(hadoop: &FakeHadoop, reducer: &str, options: &str) -> (Outcome, Value) {
    hadoop.0.write("r.sh", reducer).write("report", "");
    let job = format!("{options} -input in -mapper cat -reducer 'sh r.sh' -file r.sh -output 'jobs/o[u]t'");
    let script = format!("rm -rf jobs; opt/bin/mapred streaming {job} && echo went on");
    let ran = hadoop.run_script("partcomb boost --compare --report report sh", &script);
    hadoop.run("find . $TMPDIR -name 'partcomb-compare*' -o -name '_partcomb*'").prints("");
    let report: Value = serde_json::from_slice(&hadoop.0.read("report")).unwrap();
    (ran, report["comparison"].clone())
}

#[test]
fn each_verdict_is_given_and_the_script_keeps_the_plain_output() {
    let hadoop = FakeHadoop::new();
    let side_file = "cat; mkdir -p ${mapreduce_task_output_dir#file:}/day; cd ${mapreduce_task_output_dir#file:}/day";
    let sequence_file = "-outputformat org.apache.hadoop.mapred.SequenceFileOutputFormat";
    for (reducer, options, status, verdict, words) in [
        (step("cat", "cat"), "-numReduceTasks 3", 0, "same_bytes", &["x)   same bytes\n"][..]),
        (step("cat", "tac"), "", 0, "same_records", &["same records, in another order"]),
        (step("cat", "tac"), "-D mapred.output.compress=true", 0, "same_records", &["in another order"]),
        (step("cat", "sed s/a/c/"), "", 1, "different", &["DIFFERENT: 1 of 3 records"]),
        (step("cat", "sed s/2/3/"), sequence_file, 1, "different", &["DIFFERENT: 1 of 3 records"]),
        (
            step("cat", "sed s/2/3/"),
            "-numReduceTasks 2",
            1,
            "different",
            &["DIFFERENT: 1 of 3 records", "plain   part-00001: b\\t2\n", "boosted part-00001: b\\t3\n"],
        ),
        (step("cat", &format!("{side_file}; : >x")), "", 1, "different", &["only the boosted run wrote day/x"]),
        (format!("{side_file}; {} >_sum", step("echo 1", "echo 2")), "", 1, "different", &["boosted day/_sum: 2"]),
        (step("cat", "echo oh dear >&2; exit 3"), "", 1, "fails_boosted", &["FAILS ONLY WHEN BOOSTED", "oh dear"]),
    ] {
        let (ran, comparison) = compare(&hadoop, &reducer, options);
        ran.says(status, words);
        assert_eq!(ran.stdout, "went on\n");
        assert_eq!(comparison["verdict"], verdict, "{reducer}");
        assert_eq!(ran.stderr.matches("Running job:").count(), 1, "a client would take the second log for the first");
        hadoop.run("partcomb cat jobs/o?u?t/part-* | sort").prints("a\t1\nb\t1\nb\t2\n");
    }
}

#[test]
fn a_record_in_another_part_is_a_difference() {
    let hadoop = FakeHadoop::new();
    let reducer = step("echo $mapreduce_task_partition", "echo $((1 - mapreduce_task_partition))");
    compare(&hadoop, &format!("cat >/dev/null; {reducer}"), "-numReduceTasks 2").0.says(1, &["DIFFERENT"]);
}

#[test]
fn lines_in_another_order_prove_nothing_if_a_record_has_several() {
    let separator = "-D 'mapreduce.output.textoutputformat.separator=\n'";
    compare(&FakeHadoop::new(), &step("cat", "tac"), separator).0.says(4, &["NOT COMPARED", "output separator"]);
}

#[test]
fn only_parts_without_equal_checksums_are_fetched() {
    let hadoop = FakeHadoop::new();
    hadoop.0.write("r.sh", step("cat", "sed s/2/3/")).run("partcomb local hadoop fs -put in in").succeeds();
    for (reducer, status, fetches) in [("cat", 0, 0), ("'sh r.sh'", 1, 2)] {
        let job = format!("-input in -output {status} -mapper cat -reducer {reducer} -file r.sh -numReduceTasks 2");
        hadoop.run(&format!("FILES= partcomb boost --compare opt/bin/hadoop jar $JAR {job}")).exits(status);
        let calls = hadoop.java_calls();
        let gets: Vec<_> = calls.iter().filter(|call| call.contains(" -get ")).collect();
        assert_eq!(gets.len(), fetches, "{calls:?}");
        assert!(gets.iter().all(|call| call.contains("part-00001") && !call.contains("part-00000")));
    }
    hadoop.run("partcomb local hadoop fs -ls -C").prints("0\n1\nin\n");
}

#[test]
fn a_job_that_is_not_compared_never_passes_for_equal() {
    let hadoop = FakeHadoop::new();
    compare(&hadoop, "exit 3", "").0.says(1, &["0 boosted", "NOT COMPARED: the plain job failed"]);
    assert_eq!(hadoop.boosted_jobs(), [false]);
    let (ran, comparison) = compare(&hadoop, "cat", "-D partcomb.boost=false");
    assert!(ran.status == Some(0) && comparison.is_null());
    let inside = format!("partcomb boost --compare opt/bin/mapred streaming {JOB} -output in/out");
    hadoop
        .run(&format!("{inside}; status=$?; rm -r in/out; exit $status"))
        .says(4, &["its output lies inside its input"]);

    hadoop.0.write("before-java", "case $* in *' -get '*) echo 'get: Quota exceeded' >&2; exit 1; esac");
    let (ran, comparison) = compare(&hadoop, "cat", "");
    ran.says(4, &["NOT COMPARED", "get: Quota exceeded"]);
    assert_eq!((ran.stdout.to_string(), &comparison["verdict"]), ("went on\n".to_owned(), &"not_compared".into()));
}

#[test]
fn a_signal_removes_the_scratch_folder() {
    // The signal comes while the boosted job runs, and then while its output is fetched.
    for moment in ["Streaming*_partcomb-compare-*", "*-get*"] {
        let hadoop = FakeHadoop::new();
        let make_scratch = "for word; do case $word in _partcomb-compare-*) mkdir -p \"${word%%/*}\"; esac; done";
        let wait = format!("case $* in {moment}) {make_scratch}; echo >started; exec sleep 60; esac");
        hadoop.0.write("before-java", wait).run("mkfifo started").succeeds();
        let start = format!("partcomb boost --compare opt/bin/mapred streaming {JOB} -output out &");
        let ran = hadoop.run(&format!("{start} read -r _ <started; ls -d _partcomb*; kill $!; wait $!"));
        ran.says(143, &["NOT COMPARED: it was interrupted"]);
        assert!(ran.stdout.starts_with(b"_partcomb-compare-"));
        hadoop
            .run("find . $TMPDIR -name 'partcomb-compare*' -o -name '_partcomb*'; ls out")
            .prints("_SUCCESS\npart-00000\n");
    }
}

#[test]
fn only_the_boosted_client_gets_the_quick_compiler() {
    let hadoop = FakeHadoop::new();
    let note = "case $1 in Streaming) echo \"$MAPRED_STREAMING_OPTS|${HADOOP_JAR_OPTS-}\" >>$TOP/options ;; esac";
    hadoop.0.write("before-java", note);
    let bzip2 =
        "-D mapred.output.compress=true -D mapred.output.compression.codec=org.apache.hadoop.io.compress.BZip2Codec";
    for (call, boosted) in [
        ("mapred streaming", "-XX:TieredStopAtLevel=1 -Xmx1g|"),
        ("hadoop jar $JAR", "-Xmx1g|-XX:TieredStopAtLevel=1"),
        (&format!("mapred streaming {bzip2}"), "-Xmx1g|"),
    ] {
        let job = format!("partcomb boost --compare opt/bin/{call} {JOB} -output out");
        hadoop.run(&format!("rm -rf out options; MAPRED_STREAMING_OPTS=-Xmx1g {job}")).succeeds();
        assert_eq!(hadoop.0.read("options"), format!("-Xmx1g|\n{boosted}\n"));
    }
}

//! `--check`, of `streaming` and `run`.

use crate::common::Shell;
use crate::local::{shell, streaming};

const SUM: &str = r#"-reducer "partcomb reduce""#;
const JOIN: &str = r#"$2 == 0 { user = $1; city = $3 } $2 == 1 && $1 == user { print city "\t" $3 }"#;

#[test]
fn a_check_passes_a_sound_job() {
    let shell = shell();
    shell.run(&streaming(&format!("-mapper cat -combiner 'partcomb combine' {SUM} --check"))).says(0, &["is the same"]);
    assert_eq!(shell.read("out/part-00000"), "a\t12\nb\t9\n");
    // The order of a key's lines is Hadoop's to choose.
    shell.run("partcomb run --check -i in -o sorted -n 2").says(0, &["is the same"]);
    shell.run("partcomb run --check -i in -o mean -n 2 --op mean --combiner none").says(0, &["is the same"]);
}

#[test]
fn a_check_names_the_cause_and_a_key() {
    let cases = [
        ("-mapper cat -combiner 'awk -f mean' -reducer 'awk -f mean'", r#"without its combiner: for the key "b""#),
        (
            "-mapper cat -reducer 'partcomb reduce --op first'",
            r#"another order: for the key "a", "a\t1" becomes "a\t3""#,
        ),
        ("-mapper 'tail -n+2' SUM", r#"with small splits: for the key "a""#),
        ("-mapper cat -combiner 'grep .' SUM", "fails with the combiner applied repeatedly"),
        ("-mapper cat -combiner 'tr a c' SUM", r#"the key "c", which it was not given"#),
        ("-mapper cat -combiner tac SUM", r#"the key "a" out of the job's order"#),
        ("-mapper 'awk -f mean' -reducer NONE", "with small splits"),
        ("-mapper 'sed -f script' SUM", "fails with only the shipped files"),
        ("-mapper cat -reducer 'sh -c \"echo $$\"'", "another result each time"),
    ];
    for (options, cause) in cases {
        let shell = shell();
        shell.write("script", "s/a/c/").write("in/c", "b\t1\nb\t2\n");
        shell.write("mean", r#"{ sum[$1] += $2; n[$1]++ } END { split("a b", keys); for (i = 1; i < 3; i++) if (n[k = keys[i]]) print k "\t" sum[k] / n[k] }"#);
        shell.run(&streaming(&format!("--check {}", options.replace("SUM", SUM)))).says(1, &[cause]);
        assert_eq!(shell.list("."), ["in", "mean", "script"]);
    }
}

#[test]
fn a_check_names_the_first_task_at_fault_however_slow_that_is() {
    let shell = shell();
    shell.write("slow", "case $map_input_file in *a) sleep 0.3; new=x;; *) new=y;; esac; sed s/a/$new/");
    let job = streaming(&format!("--check --threads 2 -mapper cat -combiner 'sh slow' {SUM}"));
    shell.run(&job).says(1, &[r#"the key "x", which it was not given"#]);
    shell.write("needs", "case $map_input_file in *a) sleep 0.3;; esac; cat slow -");
    shell.run(&streaming("--check --threads 2 -file needs -mapper 'sh -c \"sh needs >&2\"'")).says(1, &["map 0,"]);
}

fn with_join() -> Shell {
    let shell = Shell::new();
    shell.write("in", "u\t0\tOslo\nu\t1\tv\nw\t0\tLima\nw\t1\tv\n").write("join", JOIN);
    shell
}

fn checked(generic: &str, options: &str) -> String {
    format!("partcomb streaming --check {generic} -input in -output out {options} && cat out/part-* && rm -r out")
}

#[test]
fn a_check_varies_the_number_of_reducers() {
    let (shell, generic) = (with_join(), "-D stream.num.map.output.key.fields=2 -files join");
    let job = |more: &str, options: &str| {
        shell.run(&checked(&format!("{generic} {more}"), &format!("-mapper cat -reducer 'awk -f join' {options}")))
    };
    let (setting, class) = (
        "-D mapreduce.partition.keypartitioner.options=-k1,1",
        "-partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner",
    );
    job("", "").says(1, &["with 2 reducers in place of 1", r#""Lima\tv" is lost"#, setting, class]);
    job("", "-numReduceTasks 2").says(1, &["with 1 reducer in place of 2", "is added"]);
    assert_eq!(job(setting, class).succeeds(), "Oslo\tv\nLima\tv\n");
    job("", "-numReduceTasks 1").succeeds();
    let run = "partcomb run --check -n 2 --key-fields 2 -i in -o joined --file join --reducer 'awk -f join'";
    shell.run(run).says(1, &["add -p key-field -k 1,1"]);
    shell.run(&format!("{run} -p key-field -k 1,1")).succeeds();
    shell.run(&checked("", "-mapper cat -reducer 'wc -l'")).says(1, &["ask for exactly one reducer"]);
    let script = format!(
        "partcomb local --check --standalone mapred streaming {generic} -input in -output out -mapper cat -reducer 'awk -f join'"
    );
    shell.run(&script).says(1, &["with 2 reducers in place of 1"]);
}

#[test]
fn a_check_names_the_setting_that_cuts_a_combiners_lines_wrongly() {
    let (shell, options) = (with_join(), "-mapper cat -combiner cat -reducer cat");
    let (fields, remedy) = ("-D stream.num.map.output.key.fields=2", "-D stream.num.reduce.output.key.fields=2");
    let found = shell.run(&checked(fields, options));
    found.says(1, &[remedy]);
    assert!(!found.stderr.contains("was not given"), "{}", found.stderr);
    shell.run(&checked(&format!("{fields} {remedy}"), options)).succeeds();
    let (separator, remedy) =
        ("-D stream.reduce.input.field.separator=,", "-D 'stream.reduce.output.field.separator=,'");
    shell.run(&checked(separator, options)).says(1, &[remedy]);
    shell.run(&checked(&format!("{separator} {remedy}"), options)).succeeds();
}

#[test]
fn a_check_names_the_choice_of_ours_that_makes_a_reducer_fail() {
    let shell = Shell::new();
    shell.write("in", "u\t1\tv\nu\t0\tOslo\n").write("join", "$2 == 0 { city = $3 } $2 == 1 && !city { exit 1 }");
    let job = checked("-files join", "-mapper cat -reducer 'awk -f join'");
    shell.run(&job).says(1, &["fails, but not with a key's values in another order", "it fails on the key \"u\""]);
    shell
        .write("in", "u\t0\tOslo\nu\t1\tv\n")
        .run(&job)
        .says(1, &["the job fails with a key's values in another order"]);
}

#[test]
fn a_check_gives_every_finding() {
    let shell = shell();
    shell.write("in/c:d", "b\t9\n").write("script", "1d");
    let generic = "-D a.b=$'\\x01' -D mapreduce.task.io.sort.mb=4096";
    let options = "-cmdenv A=$'\\x02' -mapper 'sed -f script' -reducer 'partcomb reduce --op first'";
    let findings = [
        "7 findings",
        r#""\x01" in a.b"#,
        r#""\x02" in -cmdenv"#,
        "in/c:d, since its name has a colon",
        "mapreduce.task.io.sort.mb is 4096",
        "in another order",
        "with small splits",
        "only the shipped files",
    ];
    shell.run(&checked(generic, options)).says(1, &findings);
}

#[test]
fn a_check_reports_text_under_a_numeric_key() {
    let comparator = "-D mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator \
                      -D mapreduce.partition.keycomparator.options=-n";
    let shell = Shell::new();
    shell.write("in", "2\nNA\n10\n").run(&checked(comparator, "-mapper cat")).says(1, &["1 key has text"]);
    shell.run(&checked(comparator, "-mapper 'sed /NA/d'")).succeeds();
}

#[test]
fn a_tolerance_overlooks_rounding_and_nothing_else() {
    let shell = Shell::new();
    shell.write("in", "a\t0.1\na\t0.2\na\t0.3\n").write("sum", r#"{ sum += $2 } END { printf "a\t%.17g\n", sum }"#);
    let job = |generic: &str, mapper| {
        shell.run(&checked(generic, &format!("-file sum -mapper '{mapper}' -reducer 'awk -f sum'")))
    };
    job("", "cat").says(1, &["in another order", "only last digits differ, which --tolerance 1e-5 overlooks"]);
    job("--tolerance 1e-5", "cat").says(0, &["is the same"]);
    let found = job("--tolerance 1e-5", "tail -n2");
    found.says(1, &["partcomb: the job gives another result with small splits"]);
    assert!(!found.stderr.contains("--tolerance"), "{}", found.stderr);
    shell.run(&streaming("-mapper cat --tolerance 0.1")).says(2, &["add --check"]);
}

#[test]
fn trials_do_not_replace_what_a_task_put_into_the_root() {
    let shell = Shell::new();
    shell.write("upload", "hadoop fs -put - /side/$mapreduce_task_partition");
    shell
        .run("printf 'a\\t1\\nb\\t2\\n' | partcomb local sh -c 'hadoop fs -put - /in; hadoop fs -mkdir /side'")
        .succeeds();
    let job =
        "mapred streaming -files upload -input /in -output /out -mapper cat -reducer 'sh upload' -numReduceTasks 2";
    shell.run(&format!("partcomb local --check {job}")).says(0, &["0 with findings"]);
    shell.run("cd .hdfs/side; grep . *").prints("0:a\t1\n1:b\t2\n");
}

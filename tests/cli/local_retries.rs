//! A local job that sets `maxattempts` tries a failed task again, and keeps nothing of the failed attempt.

use crate::common::Shell;
use crate::local::{shell, streaming};

const RETRIES: &str = "-D mapreduce.map.maxattempts=3 -D mapred.reduce.max.attempts=3";

/// `flaky SEED COMMAND...` runs the command, and counts and writes side files. With a seed above 0, most first and
/// second attempts instead stop after a seeded number of the command's bytes, by an exit or by a signal.
const FLAKY: &str = r#"seed=$1; shift
task=${mapreduce_task_id#*_*_*_}
attempt=${mapreduce_task_attempt_id##*_}
RANDOM=$(echo "$seed $task $attempt $*" | cksum | cut -c1-8)
side=${mapreduce_task_output_dir#file:}
echo reporter:counter:test,starts,1 >&2
if ((seed == 0 || attempt == 2 || RANDOM % 4 == 0)); then echo whole >"$side/side-$task"; exec "$@"; fi
echo half >"$side/failed-$task"; echo half >scratch
"$@" | head -c $((RANDOM * RANDOM % 700000))
if ((RANDOM % 2)); then kill -KILL $$; else exit 3; fi
"#;

#[test]
fn seeded_crashes_change_no_record_counter_or_side_file() {
    let shell = Shell::new();
    shell.write("flaky", FLAKY).write("in", crate::zipf_records(250_000, 40_000));
    let steps = [
        "-mapper 'bash flaky SEED cat' -reducer 'bash flaky SEED cat' -numReduceTasks 5",
        "-mapper cat -combiner 'bash flaky SEED cat' -reducer 'bash flaky SEED uniq -c' -lazyOutput",
        "-mapper 'bash flaky SEED cat' -reducer NONE",
    ];
    let streaming =
        steps.map(|steps| format!("streaming {RETRIES} -D fs.local.block.size=800000 -input in {steps} -output"));
    let run = format!("run {RETRIES} -i in -n 3 --op sum -m 'bash flaky SEED cat' --reducer 'bash flaky SEED cat' -o");
    for (seed, job) in (1..).zip(streaming.iter().chain([&run])) {
        let counters = |seed: u32, output: &str| {
            let job = job.replace("SEED", &seed.to_string());
            shell
                .run(&format!("rm -rf {output} report; partcomb {job} {output} --memory 1M --report report"))
                .succeeds();
            let mut report = shell.run("cat report").json(0);
            report["counters"]["partcomb"].as_object_mut().unwrap().retain(|name, _| !name.contains("CPU"));
            (report["counters"].take(), report["failed_attempts"].as_u64().unwrap())
        };
        let (expected, _) = counters(0, "sound");
        let (found, failed_attempts) = counters(seed, "crashed");
        assert!(failed_attempts > 0, "{job}");
        assert_eq!(found, expected, "{job}");
        shell.run("diff -r sound crashed; ls -A $TMPDIR").prints("");
    }
}

#[test]
fn a_task_gets_one_attempt_unless_the_job_asks_for_more() {
    let shell = shell();
    let job = "-input in/b -output out -mapper \"sh -c 'echo try >>$PWD/tries; echo oops >&2; false'\"";
    shell.run(&format!("partcomb streaming {job}")).says(5, &["exited with status 1"]);
    assert_eq!(shell.read("tries"), "try\n");
    let ran = shell.run(&format!("rm tries; partcomb streaming {RETRIES} {job}"));
    ran.says(5, &["attempt 1 of 3 at map 0 has failed", "attempt 2 of 3", "to run it again"]);
    assert_eq!(shell.read("tries"), "try\n".repeat(3));
    assert_eq!(ran.stderr.matches("oops\n").count(), 3);
}

#[test]
fn local_gives_its_settings_to_every_job_and_a_check_overlooks_a_flaky_attempt() {
    let shell = shell();
    shell.write("once", "cat; test ${mapreduce_task_attempt_id##*_} != 0");
    let job = streaming("-file once -mapper 'sh once' -reducer 'sh once'").replace("partcomb", "mapred");
    shell.run(&format!("partcomb local --standalone --check {RETRIES} {job}")).says(0, &["0 with findings"]);
    assert_eq!(shell.read("out/part-00000"), "a\t1\na\t2\na\t6\na\t3\nb\t5\nb\t4\n");
}

#[test]
fn a_failed_attempts_write_into_a_shared_folder_fails_the_job() {
    let shell = Shell::new();
    shell.write("in", "a\n").run("mkdir large; cd large; touch $(seq 201)").succeeds();
    shell.write("map", "cat >>large/buffer; [ ${mapreduce_task_attempt_id##*_} != 0 ] && cat large/buffer");
    let job = format!("partcomb streaming {RETRIES} -input in -output out -mapper 'sh map'");
    shell.run(&job).says(5, &["large has changed"]);
    assert!(!shell.path("out").exists());
}

//! What `streaming` and `run` say and keep when a task's command fails.

use crate::common::{Outcome, Shell};
use crate::local::{shell, streaming};
use crate::local_tasks::is_gone;

/// Fails at a line whose value is `bad`, and otherwise passes its input on.
const PICKY: &str = r#"$2 == "bad" { print "\033[1mcannot take\\ " $1 >"/dev/stderr"; exit 7 } { print }"#;

/// The command that the message gives for running the task again.
fn rerun(failed: &Outcome) -> &str {
    failed
        .stderr
        .lines()
        .map(str::trim)
        .find(|line| line.starts_with("sh "))
        .unwrap_or_else(|| panic!("{}", failed.stderr))
}

fn with_bad_line(count: u32, bad: u32) -> Shell {
    let shell = Shell::new();
    let line = |number| format!("k{number:06}\t{}\n", if number == bad { "bad" } else { "yes" });
    shell.write("in", (1..=count).map(line).collect::<String>()).write("picky", PICKY);
    shell
}

#[test]
fn a_failing_command_is_named_and_ends_the_others() {
    let shell = shell();
    shell.write("map", "case $map_input_file in *a) sleep 600 & echo $! >$1; wait;; esac\nuntil [ -s $1 ]; do sleep 0.01; done; exit 7");
    shell
        .run(&streaming("-mapper \"sh map $PWD/pid\" --threads 2"))
        .says(5, &["map 1, on lines 1 to 2 of in/b", "status 7"]);
    shell.run(&is_gone("pid")).succeeds();
    shell.run(&streaming("-mapper cat -reducer nowhere")).says(5, &["reduce 0", "\"nowhere\" cannot be started"]);
    shell.run(&streaming("-mapper cat -combiner 'sh -c \"kill -9 $$\"'")).says(5, &["the combiner", "signal 9"]);
    assert_eq!(shell.list("."), ["in", "map", "pid"]);
}

#[test]
fn the_stderr_of_a_failure_is_shown_once_and_unaltered() {
    let shell = shell();
    shell.write("map", r"printf '\033[31mTraceback\\n\t\377\r50%%\n' >&2; exit 1");
    let log = shell.run(&format!("{} 2>&1", streaming("--threads 2 -mapper 'sh map'"))).exits(5);
    let stderr = b"\x1b[31mTraceback\\n\t\xff\r50%\n";
    assert!(
        log.starts_with(&[stderr, &b"partcomb: map "[..]].concat()) && log.to_string().matches("Trace").count() == 1,
        "{log}"
    );
    shell.run("cat $TMPDIR/*/stderr").prints(stderr);
}

#[test]
fn a_failed_mapper_can_be_run_again_and_mended() {
    let shell = with_bad_line(100, 60);
    shell.write("map", "#!/bin/sh\necho $map_input_start $MINE >note; cat note; awk -f picky");
    let job = "-D fs.local.block.size=480 -files map -input in -output out -mapper map -cmdenv MINE=\"it's\"";
    let failed = shell.run(&format!("partcomb streaming {job}"));
    failed.says(5, &["map 1, on lines 42 to 81 of in: the mapper \"map\" exited with status 7"]);
    shell.run("diff $TMPDIR/*/stdin <(sed -n 42,81p in); cat $TMPDIR/*/left/note").prints("480 it's\n");
    shell.run(rerun(&failed)).says(7, &["k000060"]);
    shell.write("picky", "END { print NR }").write("few", "a\nb\n");
    shell.run(rerun(&failed)).prints("480 it's\n40\n");
    shell.write("map", "wc -l").run(&format!("{} few", rerun(&failed))).prints("2\n");
}

#[test]
fn a_failed_reducer_or_combiner_keeps_all_of_its_stdin() {
    let shell = with_bad_line(150_000, 5);
    shell.run(&streaming("-mapper cat -numReduceTasks 5")).succeeds();
    let part = shell.run("mv out parts; grep -l bad parts/*").succeeds().to_string();
    let keys = shell.run(&format!("sed -n 's/\t.*//;1p;$p' {part}")).succeeds().to_string();
    let (first, last) = keys.trim().split_once('\n').unwrap();
    let task = format!("reduce {}, on the keys \"{first}\" to \"{last}\"", &part["parts/part-0000".len()..].trim());
    for (options, task) in
        [("-reducer", &*task), ("--memory 1M -reducer", &task), ("-combiner", "map 0, on lines 1 to 150,000")]
    {
        let failed =
            shell.run(&streaming(&format!("--threads 1 -mapper cat -numReduceTasks 5 {options} 'awk -f picky'")));
        failed.says(5, &[task]);
        shell.run(rerun(&failed)).says(7, &["k000005"]);
        shell.run(&format!("cmp $TMPDIR/*/stdin {} && rm -r $TMPDIR/*", part.trim())).prints("");
    }
}

#[test]
fn a_check_narrows_a_crash_down() {
    let shell = with_bad_line(1000, 700);
    shell.write("late", "NR == 30 { exit 1 }").run("gzip -k in; seq 5 >first").succeeds();
    let combined = "-input first in -inputformat org.apache.hadoop.mapred.lib.CombineTextInputFormat -mapper \"sh -c 'cut -f2- | awk -f picky'\"";
    let cases = [
        ("-D fs.local.block.size=3000 -input in -mapper 'awk -f picky'", r#"it fails on in:700, "k000700\tbad""#),
        ("-input in.gz -mapper 'awk -f picky'", "it fails on in.gz:700,"),
        (combined, "it fails on in:700,"),
        ("-input in -mapper 'awk -f late'", r#"once it reaches in:30, "k000030\tyes", but not on that alone"#),
        ("-input in -mapper false", "it fails with no input at all"),
        ("-input in -mapper cat -reducer 'awk -f picky' -numReduceTasks 3", r#"it fails on the key "k000700""#),
        ("-input in -mapper cat -combiner 'awk -f picky' -reducer 'awk -f picky'", r#"it fails on the key "k000700""#),
    ];
    for (options, culprit) in cases {
        let failed = shell.run(&format!("partcomb streaming --check {options} -output out"));
        failed.says(5, &[culprit]);
        assert!(failed.stderr.matches("cannot take").count() <= 1, "{}", failed.stderr);
    }
}

#[test]
fn a_crash_is_not_mistaken_for_the_bad_output_that_it_leaves() {
    let shell = shell();
    shell.write("map", r"cat >/dev/null; printf '\0\0\0\1a\0\0\0\7b'; exit $1");
    let job = |status| {
        shell.run(&streaming(&format!("-jobconf stream.map.output=rawbytes -mapper 'sh map {status}' -reducer NONE")))
    };
    job(7).says(5, &["exited with status 7"]);
    job(0).says(3, &["its output"]);
}

#[test]
fn run_narrows_a_crash_down_too() {
    let shell = with_bad_line(1000, 700);
    shell.run("{ echo title; printf 'k\\tv\\n'; cat in; } >table").succeeds();
    let cases = [
        ("-i table --skip-lines 1 --header -m 'awk -f picky'", r#"it fails on table:702, "k000700\tbad""#),
        ("-i in -n 3 --reducer 'awk -f picky'", r#"it fails on the key "k000700""#),
        ("-i in --by 2 --reducer 'awk -f picky'", r#"it fails on line 1 of its stdin, "k000700\tbad""#),
        (
            "-i in --skip-lines 1 --reducer sort -- -combiner 'awk -f picky'",
            r#"to "k001000": the combiner "awk -f picky" exited"#,
        ),
    ];
    for (options, culprit) in cases {
        let failed = shell.run(&format!("partcomb run --check -o out {options}"));
        failed.says(5, &[culprit]);
        shell.run(rerun(&failed)).says(7, &["k000700"]);
    }
}

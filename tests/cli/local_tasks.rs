//! The tasks of `streaming` and `run` are kept apart from each other and from the user's files, and they end.

use crate::common::Shell;
use crate::local::{shell, streaming};

/// A script that fails unless the process whose id is in a file is gone, or is only a zombie.
pub fn is_gone(file: &str) -> String {
    format!(
        "for _ in {{1..100}}; do grep -qs '^State:.[RS]' /proc/$(<{file})/status || exit 0; sleep 0.05; done; exit 1"
    )
}

#[test]
fn each_task_has_a_folder_of_its_own() {
    for scratch in ["t", "old", "$TMPDIR/t"] {
        let shell = Shell::new();
        shell.write("old", "mine\n").write("reduce", format!("cat >{scratch}; sleep .3; cat {scratch}"));
        shell.run("seq 6 >in; partcomb run --threads 2 -n 2 -i in -o out --reducer 'sh reduce'").succeeds();
        shell.run("cut -f1 out/part-* | sort | paste -s; cat old; ls -A $TMPDIR").prints("1\t2\t3\t4\t5\t6\nmine\n");
        assert_eq!(shell.list("."), ["in", "old", "out", "reduce"]);
    }
}

#[test]
fn what_a_task_leaves_is_kept_and_is_not_seen_by_the_next() {
    let shell = shell();
    shell.write("notes", "first\n").write("gone", "here\n");
    shell.write("map", "cat notes gone; ls $TMPDIR; echo $mapreduce_task_partition >>notes; mkdir d; wc -l >d/n; rm gone; : >$TMPDIR/x");
    shell.run(&streaming("--threads 1 -mapper 'sh map' -reducer NONE")).succeeds();
    shell.run("cut -f1 out/part-*; cat notes gone").prints("first\nhere\n".repeat(3));
    shell.run("cd out/_logs; grep -r . | sort | paste -s").prints(
        "map-00000/d/n:4\tmap-00000/notes:0\tmap-00000/notes:first\tmap-00001/d/n:2\tmap-00001/notes:1\tmap-00001/notes:first\n",
    );
}

#[test]
fn a_script_finds_the_folder_above_and_what_it_leaves_there_is_kept() {
    let shell = Shell::new();
    shell.write("job/in", "a\n").write("job/map", "cat ../words >../copy; cat").write("words", "one\n");
    shell.run("cd job; partcomb streaming -input in -output out -mapper 'sh map'").succeeds();
    shell.run("cat job/out/_logs/map-00000/above/*").prints("one\n");
}

#[test]
fn a_task_that_writes_to_a_shared_file_fails_the_job() {
    let shell = shell();
    shell.write("large", "x".repeat(1 << 20)).write("log", "x".repeat(1 << 20));
    let job = streaming("-mapper \"sh -c 'cat >large; cat large; echo >>$PWD/log'\"");
    shell.run(&job).says(5, &["large has changed", "remove it"]);
    shell.run(&format!("rm large; {job}")).succeeds();
}

#[test]
fn no_file_is_run_by_accident_or_changes_its_mode() {
    let shell = Shell::new();
    shell
        .write("dog", "a\t1\n")
        .write("cat", "echo cat")
        .write("bash", "#!/bin/sh\necho bash")
        .write("uniq", "echo uniq");
    shell
        .write("sum", "#!/bin/sh\necho own sum")
        .write("bin/plain", "tr a b")
        .write("bin/awk", "#!/usr/bin/awk -f\n{ print $2 }");
    shell.run("cp /usr/bin/rev bin/binary; chmod -x bin/binary").succeeds();
    let jobs = [
        ("run -i dog -o o", "a\t1\n"),
        ("run -i dog -o o -m 'cat | cat' --file cat", "a\t1\n"),
        ("streaming -input dog -output o -mapper cat -reducer uniq", "a\t1\n"),
        ("streaming -input dog -output o -mapper sum", "own sum\t\n"),
        ("streaming -input dog -output o -mapper bin/plain -combiner bin/binary -reducer ./bin/awk", "b\t\n"),
    ];
    for (job, output) in jobs {
        assert_eq!(shell.run(&format!("partcomb {job} && cat o/part-* && rm -r o")).succeeds(), output, "{job}");
    }
    shell.run("find . -type f -perm /111").prints("");
}

#[test]
fn a_fault_in_a_first_line_is_named() {
    let shell = shell();
    for first in ["#!/bin/sh", "#!/usr/bin/env sh"] {
        shell.write("map", format!("{first}\r\ncat\r\n"));
        shell
            .run(&format!("chmod +x map; {}", streaming("-mapper ./map")))
            .says(5, &["carriage return", r"sed -i 's/\r$//'"]);
        shell.run(&format!(r"sed -i 's/\r$//' map; {} && rm -r out", streaming("-mapper ./map"))).succeeds();
    }
    shell.write("map", "#! /usr/bin/python0 -u\n");
    shell.run(&streaming("-file map -mapper map")).says(5, &["\"/usr/bin/python0\", which this machine does not have"]);
}

#[test]
fn a_signal_leaves_no_child_and_no_folder() {
    for signal in ["TERM", "HUP", "KILL"] {
        let shell = shell();
        let job = streaming("--threads 1 -mapper \"sh -c 'sleep 600 & echo \\$! >$PWD/pid; wait'\"");
        // Tests that run under `nohup` would otherwise hand the job an ignored signal.
        let job = format!("env --default-signal=HUP {job}");
        let script = format!("{job} & until [ -s pid ]; do sleep 0.01; done; kill -{signal} $!; wait $!; kill -l $?");
        assert_eq!(shell.run(&script).succeeds(), format!("{signal}\n"));
        shell.run(&is_gone("pid")).succeeds();
        if signal == "KILL" {
            shell.run(&format!("{} && rm -r out", streaming("-mapper cat"))).succeeds();
        }
        shell.run("ls -A $TMPDIR; ls -A").prints("in\npid\n");
    }
}

#[test]
fn a_boosted_task_that_is_killed_leaves_no_child() {
    let shell = shell();
    shell.write("map", "cat; sleep 600 & echo $! >$1; kill -KILL $PPID; wait");
    let job = "mapred streaming -input in/b -output out -mapper \"sh map $PWD/pid\" -reducer cat";
    shell.run(&format!("partcomb local --standalone partcomb boost {job}")).says(1, &["signal 9"]);
    shell.run(&is_gone("pid")).succeeds();
}

#[test]
fn a_silent_task_times_out_and_a_slow_one_does_not() {
    let shell = shell();
    shell.write("slow", "for _ in 1 2 3 4 5 6 7 8; do sleep .2; echo reporter:status:alive >&2; done; cat");
    let job = |timeout: u32, mapper: &str| {
        let options = format!("-D mapreduce.task.timeout={timeout} -input in/b -output out{timeout} -mapper {mapper}");
        shell.run(&format!("partcomb streaming {options}"))
    };
    job(200, "'sleep 600'").says(5, &["neither read nor printed for 200 ms", "-D mapreduce.task.timeout=N"]);
    job(200, "'sh -c \"sleep 600 & cat\"'").says(5, &["has left a process that holds its stdout"]);
    job(1300, "'sh slow'").succeeds();
    job(0, "'sleep .3'").succeeds();
}

#[test]
fn a_detached_child_that_holds_only_stdin_does_not_hold_a_job_up() {
    let shell = shell();
    // It holds the mapper's stdin for as long as the file `go` is missing.
    shell.write("daemon", "echo >$1/up; for _ in $(seq 600); do [ -e $1/go ] && break; sleep .05; done; echo >$1/down");
    shell.write(
        "map",
        "exec 3<&0; setsid sh $1/daemon $1 <&3 >/dev/null 2>&1 & until [ -e $1/up ]; do sleep .01; done; cat",
    );
    shell.run("partcomb streaming -input in/b -output out -mapper \"sh map $PWD\"").succeeds();
    shell
        .run("[ ! -e down ] && touch go && until [ -e down ]; do sleep .02; done; cat out/part-*")
        .prints("a\t3\nb\t4\n");
}

#[test]
fn a_task_that_wants_the_terminal_fails() {
    let job = streaming("-mapper 'head -1 /dev/tty'");
    let shown = shell().run(&format!("script -qec \"{job}\" /dev/null")).exits(5).to_string();
    assert!(shown.contains("terminal"), "{shown}");
}

#[test]
fn tasks_share_no_scratch_file_in_a_subfolder_or_above() {
    for scratch in ["tmp/t", "tmp/old", "deep/er/t", "../t"] {
        let shell = Shell::new();
        shell
            .write("job/in/a", "a\n")
            .write("job/in/b", "b\n")
            .write("job/tmp/old", "mine\n")
            .write("job/deep/er/x", "");
        let mapper = format!("sh -c 'cat >{scratch}; sleep .3; cat {scratch}'");
        shell.run(&format!("cd job; {}", streaming(&format!("--threads 2 -mapper \"{mapper}\"")))).succeeds();
        shell
            .run("cd job; cut -f1 out/part-*; cat tmp/*; ls deep/er ..")
            .prints("a\nb\nmine\n..:\njob\n\ndeep/er:\nx\n");
    }
}

#[test]
fn tasks_that_write_into_a_folder_too_large_to_copy_fail_the_job() {
    let shell = shell();
    shell.run("mkdir -p tmp/sub; touch tmp/{1..300} tmp/sub/t").succeeds();
    let job = |scratch: &str| {
        streaming(&format!("--threads 2 -mapper \"sh -c 'ls tmp/1; cat >{scratch}; sleep .3; cat {scratch}'\""))
    };
    shell.run(&job("tmp/sub/t")).says(5, &["tmp has changed", "$TMPDIR"]);
    shell.run(&job("\\$TMPDIR/t")).succeeds();
}

#[test]
fn a_crowded_starting_folder_keeps_its_files() {
    let shell = shell();
    shell.write("notes.txt", "my own notes\n").run("touch {1..900}.txt").succeeds();
    shell.run(&streaming("-mapper 'tee notes.txt'")).succeeds();
    assert_eq!(shell.read("notes.txt"), "my own notes\n");
}

#[test]
fn every_task_gets_the_files_as_they_were_when_the_job_began() {
    let shell = shell();
    shell.write("unrelated", "x").write("side/small", "old\n").write("side/large", "old\n".repeat(100_000));
    shell.write(
        "map",
        "head -qn1 small large; rm -f $1/unrelated; echo new | tee $1/side/* >/dev/null; rm small unrelated",
    );
    let job = "--threads 1 -files side/small,side/large -input in -output out -reducer NONE";
    shell.run(&format!("partcomb streaming {job} -mapper \"sh map $PWD\"")).succeeds();
    shell.run("cut -f1 out/part-*").prints("old\n".repeat(4));
}

#[test]
fn under_local_what_a_task_leaves_stays_out_of_the_output() {
    let shell = shell();
    let job = "mapred streaming -input in/b -output out -mapper 'tee left'";
    shell.run(&format!("partcomb local --standalone {job}")).says(0, &["which are kept in"]);
    shell
        .run("partcomb local --standalone hadoop fs -cat 'out/*' $TMPDIR/partcomb-left-*/*/left")
        .prints("a\t3\nb\t4\n".repeat(2));
}

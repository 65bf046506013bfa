//! `streaming` and `run`, in all that needs no Hadoop to compare with.

use crate::common::Shell;

const SUM: &str = r#"-reducer "partcomb reduce""#;

fn shell() -> Shell {
    let shell = Shell::new();
    shell.write("in/a", "a\t1\nb\t5\na\t2\na\t6\n").write("in/b", "a\t3\nb\t4\n");
    shell
}

fn streaming(options: &str) -> String {
    format!("partcomb streaming -input in -output out {options}")
}

/// A script that fails unless the process whose id is in a file is gone, or is only a zombie.
fn is_gone(file: &str) -> String {
    format!(
        "for _ in {{1..100}}; do grep -qs '^State:.[RS]' /proc/$(<{file})/status || exit 0; sleep 0.05; done; exit 1"
    )
}

#[test]
fn run_does_the_job_and_shows_its_counters() {
    let shell = shell();
    let job = shell
        .run("partcomb run -n 2 --op sum -i in -o out -m 'echo reporter:counter:mine,maps,+1 >&2; echo note >&2; cat'");
    job.says(0, &["note\n", "\tmine\n\t\tmaps=2\n", "Map input records=6", "reduce records out=2"]);
    shell
        .run("ls -A . out; cat out/part-*")
        .prints(".:\nin\nout\n\nout:\n_SUCCESS\npart-00000\npart-00001\na\t12\nb\t9\n");
}

#[test]
fn a_header_never_becomes_a_record() {
    let shell = Shell::new();
    shell.write("in/a", "k,v\na,1\nb,2\n").write("in/b", "V,K\n5,a\n");
    let job = "partcomb run --csv --header --by k -D fs.local.block.size=4";
    shell.run(&format!("{job} --op count,sum:v -i in -o sums && {job} -i in/a -o lines")).succeeds();
    shell.run("cat sums/part-* lines/part-*").prints("a,2,6\nb,1,2\na,1\nb,2\n");
}

#[test]
fn a_mapper_gets_each_line_once_whatever_the_splits() {
    let shell = Shell::new();
    let line = |number: usize| format!("{number}{}", ["\n", "\n", "\r\n", "\n", "\r"][number / 7 % 5]);
    shell.write("in", (1..=30_000).map(line).collect::<String>());
    for size in [9_001, 70_000, 1 << 20] {
        let job = format!("-D fs.local.block.size={size} -input in -output {size} -mapper cat -reducer NONE");
        shell.run(&format!("partcomb streaming {job}")).says(0, &["Map input records=30000\n"]);
        shell.run(&format!("cut -f1 {size}/part-* | sort -n | diff - <(seq 30000)")).prints("");
    }
}

#[test]
fn a_command_finds_the_starting_folders_files_and_those_above() {
    let shell = shell();
    shell.write("here/own", "s/a/x/").write("above", "s/b/y/");
    shell.run("cd here && partcomb run --op sum -i ../in -o out -m 'sed -f own -f ../above'").succeeds();
    shell.run("ls -A here; cat here/out/part-00000").prints("out\nown\nx\t12\ny\t9\n");
}

#[test]
fn a_failing_command_is_named_and_leaves_nothing() {
    let shell = shell();
    shell.write("map", "case $map_input_file in *a) sleep 600 & echo $! >pid; wait;; esac\nuntil [ -s pid ]; do sleep 0.01; done; echo oops >&2; exit 7");
    shell
        .run(&streaming("-mapper 'sh map' --threads 2"))
        .says(5, &["map 1, on bytes 0 to 8 of in/b", "status 7", "\n  oops"]);
    shell.run(&is_gone("pid")).succeeds();
    shell.run(&streaming("-mapper cat -reducer nowhere")).says(5, &["reduce 0", "\"nowhere\" cannot be started"]);
    shell.run(&streaming("-mapper cat -combiner 'sh -c \"kill -9 $$\"'")).says(5, &["the combiner", "signal 9"]);
    assert_eq!(shell.list("."), ["in", "map", "pid"]);
}

#[test]
fn a_signal_leaves_no_folder_and_no_child() {
    for signal in ["TERM", "HUP"] {
        let shell = shell();
        let job = streaming("--threads 1 -mapper 'sh -c \"sleep 600 & echo $! >pid; wait\"'");
        let script = format!("{job} & until [ -s pid ]; do sleep 0.01; done; kill -{signal} $!; wait $!; kill -l $?");
        assert_eq!(shell.run(&script).succeeds(), format!("{signal}\n"));
        shell.run(&is_gone("pid")).succeeds();
        assert_eq!(shell.list("."), ["in", "pid"]);
    }
}

#[test]
fn no_full_pipe_blocks_a_job_and_no_budget_changes_it() {
    let shell = Shell::new();
    // All three pipes overflow before the command reads, and it leaves a process on its stderr.
    shell.write("map", "seq 40000; yes reporter:status:x | head -40000 >&2; sleep 600 >/dev/null & cat");
    shell.run("mkdir in; seq 100000 >in/a; seq 50000 >in/b").succeeds();
    let job = "partcomb streaming -input in -mapper 'sh map' -combiner cat -reducer 'uniq -c' -numReduceTasks 3";
    shell.run(&format!("{job} -output out --threads 1 && {job} -output small --memory=1M --threads 7")).succeeds();
    shell
        .run("diff -r out small && cat out/part-* | awk '{ sum += $1 } END { print NR, sum }'")
        .prints("100000 230000\n");
}

#[test]
fn what_only_hadoop_can_do_is_refused_by_name() {
    let cases = [
        ("", "-mapper com.example.Mapper", "com.example.Mapper"),
        ("", "-partitioner com.example.Parts", "com.example.Parts"),
        ("", "-inputformat com.example.In", "com.example.In"),
        ("", "-outputformat com.example.Out", "com.example.Out"),
        ("", "-inputreader StreamXmlRecordReader", "StreamXmlRecordReader"),
        ("", "-input hdfs:///data", "hdfs:///data"),
        ("-files s3a://bucket/x", "", "s3a://bucket/x"),
        ("-archives a.zip", "", "a.zip"),
        ("-D mapred.output.key.comparator.class=com.example.Order", "", "com.example.Order"),
        ("-D mapred.input.pathFilter.class=com.example.Filter", "", "com.example.Filter"),
        ("-D io.compression.codecs=com.example.LzoCodec", "", "com.example.LzoCodec"),
        ("-D mapred.max.map.failures.percent=5", "", "mapreduce.map.failures.maxpercent"),
    ];
    for (generic, options, name) in cases {
        let job = format!("partcomb streaming {generic} -input in -output out {options} -mapper cat");
        shell().run(&job).says(2, &[name, "mapred streaming"]);
    }
    shell().run(&streaming("-mapper cat -mappr x")).says(2, &["\"-mappr\" is not an option"]);
    shell().run(&streaming("-mapper cat --memory 0")).says(2, &["--memory"]);
    shell().run("partcomb streaming -input in -output in -mapper cat").says(2, &["already exists"]);
}

#[test]
fn a_check_passes_a_sound_job() {
    let shell = shell();
    shell.run(&streaming(&format!("-mapper cat -combiner 'partcomb combine' {SUM} --check"))).says(0, &["is the same"]);
    assert_eq!(shell.read("out/part-00000"), "a\t12\nb\t9\n");
    // The order of a key's lines is Hadoop's to choose.
    shell.run("partcomb run --check -i in -o sorted -n 2").says(0, &["is the same"]);
    shell.run("partcomb run --check -i in -o mean -n 2 --op mean --combiner both").says(0, &["is the same"]);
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

#[test]
fn a_terminal_shows_progress() {
    let job = "partcomb streaming -input in -output out --threads 1 -mapper 'sleep 1.2'";
    let shown = shell().run(&format!("TERM=xterm script -qec \"{job}\" /dev/null")).succeeds().to_string();
    assert!(shown.contains("mapping") && shown.contains("1/2 tasks"), "{shown}");
}

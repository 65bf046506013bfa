//! `partcomb local`. Where a test goes at the wall, what lies behind it is the test's own folder.

use std::os::unix::process::ExitStatusExt;

use crate::common::{Shell, repository};

fn local(shell: &Shell, script: &str) -> crate::common::Outcome {
    shell.write("run.sh", script);
    shell.run("mkdir -p tmp; HADOOP_USER_NAME=me TMPDIR=$PWD/tmp partcomb local sh -e run.sh")
}

#[test]
fn a_script_finds_each_launcher_and_the_jar_and_leaves_only_the_root() {
    let shell = Shell::new();
    shell.write("text", "b\na\nb\n").write("side", "S\n");
    let script = r#"
        hdfs dfs -mkdir in; hadoop fs -put text in; hadoop dfs -put side hdfs://name-node:8020/user/me/side
        mkdir elsewhere; cd elsewhere
        "$HADOOP_HOME"/bin/hadoop jar "$HADOOP_HOME"/share/hadoop/tools/lib/hadoop-streaming-*.jar \
            -input in -output first -mapper cat -reducer 'uniq -c'
        yarn jar /no/such/hadoop-streaming-2.7.3.jar -D fs.defaultFS=hdfs://name-node -files hdfs:///user/me/side#s \
            -input 'fir*/part-*' -output second -cacheFile side#t -mapper 'cat - s t'
        mapred streaming -input second -output third -numReduceTasks 0 \
            -mapper 'sh -c "cat; hadoop fs -cat side; echo $map_input_file"'
        hadoop fs -cat 'third/part-*'; hadoop version | sed -n 1p"#;
    let ran = local(&shell, script);
    let uri = "hdfs://localhost:9000/user/me/second/part-00000";
    assert_eq!(ran.succeeds(), format!("      1 a\t\n      2 b\t\nS\t\nS\t\nS\t\n{uri}\t\nHadoop 3.4.2\n"));
    ran.says(
        0,
        &[" INFO mapreduce.Job: Counters: 4\n\tMap-Reduce Framework\n", "StreamJob: Output directory: third\n"],
    );
    assert_eq!(shell.list(".hdfs/user/me"), ["first", "in", "second", "side", "third"]);
    assert!(shell.list("tmp").is_empty() && shell.list("elsewhere").is_empty());
}

#[test]
fn local_ends_as_its_command_does() {
    let shell = Shell::new();
    shell.write("tmp/.keep", "").write("plain", "exit $1");
    shell.run("chmod +x plain; TMPDIR=tmp partcomb local ./plain 42").says(42, &[]);
    shell.run("TMPDIR=tmp partcomb local ./missing").says(4, &["cannot run \"./missing\""]);
    let killed = shell.command("TMPDIR=tmp exec partcomb local sh -c 'kill -KILL $$'").status().unwrap();
    assert_eq!(killed.signal(), Some(9));
    // The parent is partcomb, which passes the signal back.
    let trapped = "trap 'exit 9' TERM; kill $PPID; for i in $(seq 200); do sleep .05; done";
    local(&shell, trapped).says(9, &[]);
    assert_eq!(shell.list("tmp"), [".keep"]);
}

#[test]
fn a_job_exits_as_under_hadoop_and_takes_the_options_of_streaming() {
    let shell = Shell::new();
    shell.write("it's/user/me/in", "a\t1\na\t2\n");
    let job = |options: &str, rest: &str| {
        shell.run(&format!(
            "HADOOP_USER_NAME=me partcomb local --root \"it's\" {options} mapred streaming -output out -input {rest}"
        ))
    };
    job("", "in -mapper false").says(1, &["exited with status 1", "Streaming Command Failed!"]);
    job("", "none -mapper cat").says(5, &["\"none\": there is no such file"]);
    job("", "in -wrong").says(1, &["\"-wrong\" is not an option"]);
    job("--check --", "in -mapper cat -reducer 'sed -n 1p'").says(1, &["values in another order"]);
    // Under a check, the script goes on with the usual output.
    shell.run("rm -r \"it's/user/me/out\"").succeeds();
    job("--threads 1", "in -mapper cat").succeeds();
    job("", "in -mapper cat").says(5, &["already exists"]);
}

#[test]
fn what_has_no_stand_in_is_refused_by_name() {
    let shell = Shell::new();
    shell.run("partcomb local hadoop jar wordcount.jar Main").says(2, &["hadoop jar wordcount.jar needs real Hadoop"]);
    shell.run("partcomb local yarn application -list").says(2, &["yarn application needs real Hadoop"]);
    assert!(shell.list(".").is_empty());
    shell.run("partcomb local hadoop fs -getfacl a").says(255, &["-getfacl: Unknown command", "hadoop fs -cat"]);
    shell.run("partcomb local hadoop fs -ls s3a://bucket/a").says(1, &["\"s3a://bucket/a\" is not a local path"]);
    shell.write("here", "x\n");
    shell.run("partcomb local hadoop fs -fs file:/// -cat here").says(2, &["--standalone"]);
    shell.run("partcomb local --standalone hadoop fs -fs file:/// -cat here").prints("x\n");
}

/// The working folder is as deep as the home, so each path ends in the test's folder even with no root at all.
#[test]
fn no_path_link_or_pattern_leads_out_of_the_root() {
    let shell = Shell::new();
    shell.write("outside/kept", "secret\n").write("a/b/c/one", "1\n").write("root/user/me/in/a", "a\n");
    let links = "o=$PWD/outside; cd root/user/me; ln -s $o abs; ln -s ../../../outside rel; ln -s $o/kept in/kept";
    shell.run(links).succeeds();
    let hadoop = |command: &str| {
        shell.run(&format!("top=$PWD; cd a/b/c; HADOOP_USER_NAME=me partcomb local --root $top/root hadoop {command}"))
    };
    let commands = "fs -rm -r D/kept|fs -rm -r 'D/k*'|fs -rm -r '{D,none}/kept'|fs -cat D/kept|fs -text D/kept|\
        fs -tail D/kept|fs -ls D/kept|fs -get D/kept got|fs -getmerge D got|fs -cp D/kept copy|fs -mv D/kept moved|\
        fs -mv in/a D/new|fs -put -f one D/kept|fs -put - D/new/er|fs -appendToFile one D/kept|fs -touchz D/new|\
        fs -mkdir -p D/new/er|streaming -mapper cat -input D/kept -output out|\
        streaming -mapper cat -input in/a -output D/new/er|\
        streaming -files hdfs:///user/me/D/kept -mapper cat -input in/a -output out|\
        streaming -mapper cat -input in/a -output out -cacheFile D/kept#k";
    for way in ["abs", "rel", "../../../outside", "in/../../../../outside"] {
        for command in commands.replace('D', way).split('|') {
            let ran = hadoop(command);
            assert!(matches!(ran.status, Some(1 | 5)) && ran.stdout.is_empty(), "{command}: {}", ran.stderr);
        }
    }
    for command in ["fs -put -f one in/kept", "fs -cat 'in/k*'", "fs -appendToFile one in/kept", "fs -touchz abs/x"] {
        hadoop(command).says(1, &["a link leads out of the root", "file: URI"]);
    }
    hadoop("streaming -mapper cat -input in -output out").says(5, &["a link leads out of the root"]);
    hadoop("streaming -mapper cat -input in/a -output out -cacheArchive abs/a.tar").says(5, &["a link leads out"]);
    hadoop("fs -rm -r $top/outside").says(1, &["No such file"]);
    hadoop("fs -rm -r abs rel in").prints("Deleted abs\nDeleted rel\nDeleted in\n");
    assert_eq!(shell.list("a/b/c"), ["one"]);
    assert!(shell.list("root/user/me").is_empty());
    assert_eq!(shell.list("outside"), ["kept"]);
    hadoop("fs -cat file://$top/outside/kept").prints("secret\n");
}

#[test]
fn a_copy_of_the_working_folder_leaves_the_root_out_and_a_device_stays_one() {
    let shell = Shell::new();
    shell.write("a", "1\n");
    shell.run("partcomb local hadoop fs -put . /all").prints("");
    assert_eq!(shell.list(".hdfs/all"), ["a"]);
    shell.run("ln -s /proc/self/fd/1 out; partcomb local hadoop fs -getmerge /all out; test -L out").prints("1\n");
    shell.run("partcomb local hadoop fs -put .hdfs/all /all/again").says(1, &["is a subdirectory of itself"]);
}

#[test]
fn a_copy_that_is_killed_leaves_nothing() {
    let shell = Shell::new();
    // The pipe holds less than this, so the copy is under way when the write ends.
    let script = "mkfifo pipe; partcomb local hadoop fs -put - new < pipe & exec 3> pipe
        head -c 3000000 /dev/zero >&3; kill -KILL $!; wait $! 2>/dev/null; partcomb local hadoop fs -ls";
    assert_eq!(shell.run(script).succeeds(), "");
}

#[test]
fn the_manual_shows_what_is_printed() {
    let page = std::fs::read_to_string(repository("docs/local.md")).unwrap().replace("\\\n", "");
    let shell = Shell::new();
    shell.command("cp -r \"$0\"/* .").arg(repository("docs/examples/hadoop")).status().unwrap();
    let examples: Vec<_> =
        page.split("\n$ partcomb local ").skip(1).map(|rest| rest.split("\n```").next().unwrap()).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
        assert_eq!(shell.run(&format!("partcomb local {command}")).succeeds().to_string().trim_end(), shown);
    }
}

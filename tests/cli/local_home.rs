//! `partcomb local`: an installed home, settings for every job, and the hints for a script that fails.

use crate::common::Shell;
use crate::fake_hadoop::site_file;

const JOB: &str = "-input in -mapper cat -reducer cat";

fn shell_with_input() -> Shell {
    let shell = Shell::new();
    shell.write("in/a", "b\t2\na\t1\n");
    shell
}

#[test]
fn an_installed_home_works_in_an_empty_environment_and_from_any_folder() {
    let shell = shell_with_input();
    shell.run("partcomb local --root 'my data' --install=\"it's home\"").says(0, &["my data as HDFS"]);
    let script = r#"set -e; home="$1/it's home"; cd /
        "$home/bin/hdfs" dfsadmin -safemode leave
        "$home/bin/hdfs" dfs -put "$1/in" /in
        "$home/bin/hadoop" jar "$home"/share/hadoop/tools/lib/hadoop-streaming-*.jar -input /in -output /out \
            -mapper 'sh -c "cat >/dev/null; hadoop fs -cat /in/a"' 2>/dev/null
        test "$("$home/bin/hadoop" classpath)" = "$home/etc/hadoop:$home/share/hadoop/tools/lib/*""#;
    shell.write("run.sh", script);
    shell.run("env -i XDG_CACHE_HOME=$XDG_CACHE_HOME /bin/sh run.sh $PWD").prints("Safe mode is OFF\n");
    assert_eq!(shell.read("my data/out/part-00000"), "a\t1\nb\t2\n");

    // Under `local`, all calls share its root.
    shell.run("partcomb local sh -c '\"$0/bin/hadoop\" fs -mkdir /new' \"it's home\"").prints("");
    assert_eq!(shell.list(".hdfs"), ["new", "user"]);
}

#[test]
fn installing_replaces_only_its_own_launchers() {
    let shell = Shell::new();
    let site = "home/etc/hadoop/mapred-site.xml";
    let jar = "home/share/hadoop/tools/lib/hadoop-streaming-3.4.2.jar";
    shell.write(site, "mine").write(jar, "real");
    shell.run("partcomb local --install home && partcomb local --install home --root other").succeeds();
    shell
        .run("home/bin/hadoop fs -mkdir /x; cat $(find home/etc home/share -type f); ls other")
        .prints("minerealuser\nx\n");

    shell
        .write("real/bin/yarn", "#!/bin/bash\n")
        .run("mkdir -p linked/bin; ln -s ../../home/bin/hdfs linked/bin")
        .succeeds();
    shell.run("partcomb local --install real").says(2, &["real/bin/yarn is not a stand-in"]);
    shell.run("partcomb local --install linked").says(2, &["linked/bin/hdfs is not a stand-in"]);
    shell.run("find real linked ! -type d").prints("real/bin/yarn\nlinked/bin/hdfs\n");
    shell.run("partcomb local --install home true").exits(2);
}

#[test]
fn a_job_takes_settings_from_the_home_the_named_folder_the_options_and_itself() {
    let shell = shell_with_input();
    let reducers = |count: u32| site_file(&[&format!("mapred.reduce.tasks={count}"), "fs.defaultFS=s3a://bucket"]);
    shell.run("partcomb local --standalone --install a; partcomb local --standalone -D mapreduce.job.reduces=4 --install b").succeeds();
    for (folder, count) in [("a/etc/hadoop", 2), ("b/etc/hadoop", 2), ("site", 3)] {
        shell.write(&format!("{folder}/mapred-site.xml"), reducers(count));
    }
    shell.write("job.xml", site_file(&["mapreduce.job.reduces=5"]));
    for (start, count) in [
        ("partcomb local --standalone mapred streaming", 1),
        ("partcomb local --standalone hadoop --config site jar hadoop-streaming.jar", 3),
        ("HADOOP_CONF_DIR=site partcomb local --standalone mapred streaming", 3),
        ("partcomb local --standalone -D mapred.reduce.tasks=4 mapred --config site streaming", 4),
        ("a/bin/mapred streaming", 2),
        ("a/bin/mapred --config site streaming", 3),
        ("b/bin/mapred streaming", 4),
        ("b/bin/mapred streaming -conf job.xml", 5),
        ("b/bin/mapred streaming -numReduceTasks 6", 6),
    ] {
        shell.run(&format!("rm -rf out; {start} {JOB} -output out")).succeeds();
        assert_eq!(shell.list("out").len(), count + 1, "{start}");
    }
    shell.run("partcomb local -D reducers touch started").says(2, &["write NAME=VALUE"]);
    assert!(!shell.path("started").exists());
}

#[test]
fn a_script_that_misses_a_launcher_or_a_jar_is_told_how_to_make_it() {
    for script in [
        "set -e\nTOP/h/bin/hadoop fs -ls\n",
        "export HADOOP_HOME=TOP/h\n$HADOOP_HOME/bin/hadoop fs -ls\n",
        "test -f TOP/h/share/hadoop/tools/lib/hadoop-streaming-2.7.3.jar || exit 1\nTOP/h/bin/hadoop fs -ls\n",
        "test -f TOP/lib/hadoop-streaming.jar || exit 1\nhadoop fs -ls\n",
    ] {
        let shell = Shell::new();
        shell.write("run.sh", script.replace("TOP/", &shell.path("").display().to_string()));
        let failed = shell.run("partcomb local sh run.sh");
        assert!(failed.status != Some(0) && failed.stderr.contains("partcomb local --install "), "{}", failed.stderr);
        shell.run(failed.stderr.split_once("make a stand-in").unwrap().1.split_once(":\n").unwrap().1).succeeds();
        shell.run("partcomb local sh run.sh").prints("");
    }
    let shell = Shell::new();
    shell.run("partcomb local sh -c '$PWD/h/bin/hadoop version'").says(127, &["partcomb local --install DIR"]);
    assert_eq!(shell.run("partcomb local sh -c 'exit 3'").stderr, "");
}

#[test]
fn a_script_that_mixes_up_the_two_file_systems_is_told_about_standalone() {
    let shell = shell_with_input();
    let job = format!("mapred streaming {JOB} -output out");
    for (script, hint) in [
        (job.clone(), "the input \"in\" is on this machine but not in the root"),
        (
            format!("hadoop fs -put in in && {job} && cat out/part-00000"),
            "with plain commands such as cat, add --standalone",
        ),
    ] {
        shell.write("run.sh", script.replace("hadoop fs -put in in", "{ hadoop fs -put in in || true; }"));
        let failed = shell.run("rm -rf out; partcomb local sh run.sh");
        assert!(failed.status != Some(0) && failed.stderr.contains(hint), "{}", failed.stderr);
        shell.run("partcomb local --standalone sh run.sh").succeeds();
    }
    let script = "sh -c 'hadoop fs -mkdir -p hdfs:///tmp/a 2>/dev/null'";
    shell.run(&format!("partcomb local --standalone {script}")).says(1, &["leave it out"]);
    shell.run(&format!("partcomb local {script}")).prints("");
}

#[test]
fn a_stand_in_prints_no_colour_to_a_client_that_gives_it_a_terminal() {
    let shell = Shell::new();
    let on_terminal =
        |command: &str| shell.run(&format!("env -u NO_COLOR TERM=xterm script -qec '{command}' /dev/null")).stdout;
    assert!(on_terminal("partcomb cat none").contains(&0x1b));
    let log = on_terminal("partcomb local mapred streaming -wrong");
    assert!(log.starts_with(b"partcomb: ") && !log.contains(&0x1b), "{log}");
}

#[test]
fn check_lets_a_script_go_on_and_lists_every_jobs_findings_at_the_end() {
    let shell = Shell::new();
    shell.write("in", "a\t1\na\t2\n").write("sub/.keep", "");
    let script = "set -e; cd sub
        mapred streaming -input ../in -output first -mapper cat -reducer 'sed -n 1p'
        mapred streaming -input first -output copy -mapper cat -reducer cat
        mapred streaming -input ../in -output last -mapper cat -reducer 'tail -1'
        cat copy/part-00000; exit $1";
    shell.write("run.sh", script);
    let ran = shell.run("partcomb local --standalone --check --report report sh run.sh 0");
    assert_eq!(ran.exits(1), "a\t1\n");
    let (log, summary) = ran.stderr.split_once("partcomb: --check saw 3 jobs, 2 with findings\n").unwrap();
    assert!(log.contains(" INFO partcomb.Check: Running the job with a key's values in another order"), "{log}");
    let jobs: Vec<_> = summary.lines().filter(|line| !line.starts_with("   ")).collect();
    let same = "  2  copy: the result is the same in every way that was tried";
    assert_eq!(jobs, ["  1  first: 1 finding", same, "  3  last: 1 finding"]);
    assert_eq!(summary.matches("values in another order").count(), 2, "{summary}");
    shell.run("grep -o '\"verdict\":\"[a-z]*' report | cut -c12-").prints("unreliable\nsucceeded\nunreliable\n");

    shell.run("rm -r sub/*; partcomb local --standalone --check sh run.sh 7").says(7, &["2 with findings"]);
    shell.run("partcomb local --standalone --check true").says(0, &["--check saw no Streaming job"]);
    shell.run("partcomb local --report none/report touch started").says(4, &["write the report"]);
    assert!(!shell.path("started").exists());
}

#[test]
fn an_installed_home_gives_every_job_its_retries_and_its_report() {
    let shell = shell_with_input();
    shell.write("flaky", "#!/bin/sh\ncat && test \"${mapreduce_task_attempt_id##*_}\" != 0\n");
    shell.run("chmod +x flaky; partcomb local --standalone --report report --install home").succeeds();
    let job = "cd in; ../home/bin/mapred streaming -files ../flaky -input a -output ../out -mapper flaky";
    shell.run(job).says(1, &["Streaming Command Failed!"]);
    shell.write("home/etc/hadoop/mapred-site.xml", site_file(&["mapreduce.map.maxattempts=2"]));
    shell.run(job).succeeds();
    assert_eq!(shell.read("out/part-00000"), "a\t1\nb\t2\n");
    assert_eq!(shell.run("tail -1 report").json(0)["failed_attempts"], 1);
}

//! Real mrjob and Luigi jobs, unchanged, under `partcomb local` and `partcomb boost`.

use crate::client::Client;
use crate::common::{Shell, repository};

const TEXT: &str = "bb a ab ab\nac ab ac ad\nba bb ac ac\n";

fn shell_with(job: &str) -> Shell {
    with_clients(Shell::new(), job)
}

fn with_clients(shell: Shell, job: &str) -> Shell {
    let python = Shell::new().with_programs(repository("tests/clients")).run("install").succeeds();
    let shell = shell.with_programs(python.to_string().trim_end());
    shell.write("text", TEXT).write(job, std::fs::read(repository("tests/clients").join(job)).unwrap());
    shell
}

#[test]
fn mrjob_runs_two_steps_and_reads_their_counters() {
    let shell = shell_with("top_words.py");
    let job = "python3 top_words.py --no-conf -D mapreduce.job.reduces=2 text";
    let ran = shell.run(&format!("partcomb local {job} -r hadoop | sort"));
    assert_eq!(ran.succeeds(), "\"a\"\t[\"ac\", \"ab\", \"a\"]\n\"b\"\t[\"bb\", \"ba\"]\n");
    // mrjob prints these in its own layout, once it has parsed them.
    ran.says(0, &["Running step 2 of 2", "\n\t\tCombine input records=12\n", "\n\twords\n\t\tinitials=2\n"]);
    shell.run("partcomb local hadoop fs -ls tmp/mrjob").prints("");

    let failed = shell.run(&format!("TERM=xterm partcomb local {job} -r hadoop --setup 'exit 7'"));
    failed.says(1, &["exited with status 7", "Step 1 of 2 failed"]);
    assert!(!failed.stderr.contains('\x1b'), "{}", failed.stderr);
    shell.run(&format!("partcomb local --standalone {job} -r hadoop")).says(1, &["leave it out"]);
}

#[test]
fn mrjob_reads_only_the_plain_runs_log_under_compare() {
    let mut client = Client::new().with_own_home();
    client.shell = with_clients(client.shell, "top_words.py");
    // In the local runner, a task finds a shipped file by a link in the working folder.
    let job = "python3 ../top_words.py --no-conf -r hadoop --hadoop-tmp-dir file://$PWD/tmp --cleanup NONE ../text";
    let start = "export HADOOP_HOME=$PWD/opt/home; mkdir work; cd work; partcomb boost --compare --report ../report";
    let ran = client.run(&format!("{start} {job} | sort"));
    assert_eq!(ran.succeeds(), "\"a\"\t[\"ac\", \"ab\", \"a\"]\n\"b\"\t[\"bb\", \"ba\"]\n");
    ran.says(0, &["\n\t\tCombine input records=12\n", "\n\twords\n\t\tinitials=2\n", "2 Streaming jobs, 2 boosted"]);
    assert_eq!(ran.stderr.matches("x)   same bytes\n").count(), 2, "{}", ran.stderr);
    assert!(!ran.stderr.contains("\n\tpartcomb\n"), "{}", ran.stderr);
    let report = client.run("tail -1 report").json(0);
    assert_eq!(report["boosted"]["counters"]["words"]["initials"], 2);
}

#[test]
fn luigi_runs_a_job_once_and_then_finds_it_done() {
    let shell = shell_with("luigi_words.py");
    shell.write("luigi.cfg", "[hadoop]\nstreaming-jar=/usr/lib/hadoop-mapreduce/hadoop-streaming.jar\n");
    let workflow = "PYTHONPATH=. partcomb local luigi --local-scheduler --module luigi_words CountWords";
    shell.run(workflow).says(0, &["2 ran successfully"]);
    let counts = shell.run("partcomb local hadoop fs -cat '/luigi/counts/part-*' | sort");
    counts.prints("a\t1\nab\t3\nac\t4\nad\t1\nba\t1\nbb\t2\n");
    shell.run(workflow).says(0, &["1 complete ones were encountered", "Did not run any tasks"]);
}

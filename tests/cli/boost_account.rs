//! What `boost` tells of its jobs: the account at its end, and `--report`.

use serde_json::Value;

use crate::fake_hadoop::{FakeHadoop, JOB, site_file};

/// The account, with each time replaced by `T`.
fn account(stderr: &str) -> String {
    let start = stderr.rfind("partcomb: ").unwrap();
    let is_time = |word: &str| word.contains('.') && word.parse::<f64>().is_ok();
    stderr[start..].split(' ').map(|word| if is_time(word) { "T" } else { word }).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_account_lists_each_job_and_says_why_one_was_not_boosted() {
    let hadoop = FakeHadoop::new();
    let script = format!(
        "mapred streaming {JOB} -output out/first/; hadoop fs -ls out >/dev/null
        mapred streaming -D partcomb.boost=false -D mapreduce.job.name=$'a\\e[1m' {JOB} -output second
        mapred streaming {JOB} -output second; exit 7"
    );
    let ran = hadoop.run_script("PATH=$PWD/opt/bin:$PATH partcomb boost bash", &script);
    ran.exits(7);
    let expected = r#"partcomb: 3 Streaming jobs, 2 boosted
  1  first      boosted T s
  2  a\x1b[1m   plain T s   not boosted: partcomb.boost is "false"
  3  second     boosted failed with status 5 after T s
"#;
    assert_eq!(account(&ran.stderr), expected);
    assert_eq!(hadoop.boosted_jobs(), [true, false, true]);

    hadoop.0.write("opt/home/etc/hadoop/core-site.xml", site_file(&["partcomb.boost=FALSE"]));
    hadoop
        .run(&format!("partcomb boost opt/bin/mapred streaming {JOB} -output third"))
        .says(0, &["1 Streaming job, 0"]);
}

#[test]
fn it_says_so_when_it_saw_no_job_or_one_that_has_not_ended() {
    let hadoop = FakeHadoop::new();
    for command in ["true", "opt/bin/hadoop fs -ls in"] {
        hadoop.run(&format!("partcomb boost {command}")).says(0, &["partcomb: saw no Streaming job"]);
    }
    hadoop.0.write("before-java", "echo >started; read -r _ <go").run("mkfifo started go").succeeds();
    hadoop.0.write("run.sh", format!("opt/bin/mapred streaming {JOB} -output out & read -r _ <started"));
    let ran = hadoop.run("partcomb boost sh run.sh; echo >go");
    ran.says(0, &["  1  out   had not ended\n", "  1  out   boosted "]);
}

#[test]
fn a_boosted_job_that_fails_gets_a_hint_about_the_order_of_values() {
    let hadoop = FakeHadoop::new();
    let job = "-input in -output out -mapper cat -reducer false";
    let ran = hadoop.run(&format!("partcomb boost opt/bin/mapred streaming {job}"));
    ran.says(1, &["failed with status 1", "the order of a key's values", "-D partcomb.boost=false"]);
}

#[test]
fn a_signal_reaches_the_launcher_and_the_call_ends_as_it_does() {
    let hadoop = FakeHadoop::new();
    hadoop.0.write("before-java", "echo >started; exec sleep 60").run("mkfifo started").succeeds();
    let script = format!("opt/bin/mapred streaming {JOB} -output out & read -r _ <started; kill $!; wait $!");
    hadoop.run_script("partcomb boost bash", &script).says(143, &["boosted failed with status 143"]);
}

#[test]
fn a_boost_inside_another_leaves_its_job_to_that_one() {
    let hadoop = FakeHadoop::new();
    let script = format!("partcomb boost --memory 9M opt/bin/mapred streaming {JOB} -output out");
    let ran = hadoop.run_script("partcomb boost --compare sh", &script);
    ran.says(0, &["runs inside another", "1 Streaming job, 1 boosted", "same bytes"]);
    assert_eq!(ran.stderr.matches("Streaming job").count(), 1);
    assert_eq!(hadoop.boosted_jobs(), [false, true]);

    // Without the outer hook, the inner one is needed.
    let script = format!("unset BASH_ENV; partcomb boost opt/bin/mapred streaming {JOB} -output other");
    hadoop.run_script("partcomb boost sh", &script).says(0, &["1 Streaming job, 1 boosted"]);
    assert_eq!(hadoop.boosted_jobs(), [true]);
}

#[test]
fn a_report_gets_a_line_for_each_job_wherever_the_script_goes() {
    let hadoop = FakeHadoop::new();
    hadoop.0.write("count.sh", "cat; echo 'reporter:counter:my \"group\",007,2' >&2").write("report", "{}\n");
    let script = "cd in; job='-input a -mapper cat -file ../count.sh'
        ../opt/bin/mapred streaming $job -reducer 'sh count.sh' -output '../1\"'
        ../opt/bin/mapred streaming -D partcomb.boost=false $job -reducer false -output ../2";
    hadoop.run_script("partcomb boost --report report sh", script).says(1, &["Counters: "]);
    let lines = hadoop.0.read("report").to_string();
    let jobs: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [_, first, second] = &jobs[..] else { panic!("{lines}") };
    assert_eq!((&first["output"], &first["verdict"]), (&"../1\"".into(), &"succeeded".into()));
    assert_eq!(first["boosted"]["counters"]["my \"group\""]["007"], 2);
    assert!(first["plain"].is_null() && first["boosted"]["seconds"].as_f64().unwrap() > 0.0);
    assert_eq!((&second["verdict"], &second["plain"]["status"]), (&"failed".into(), &1.into()));
    assert_eq!(second["not_boosted"], "partcomb.boost is \"false\"");

    hadoop.java_calls();
    for command in ["sh run.sh".to_owned(), format!("opt/bin/mapred streaming {JOB} -output 3")] {
        hadoop
            .run(&format!("partcomb boost --report none/report {command}"))
            .says(4, &["write the report none/report"]);
    }
    assert!(hadoop.java_calls().is_empty());
}

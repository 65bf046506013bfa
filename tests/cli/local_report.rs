//! What a local job tells about itself: `--report`, and advice.

use serde_json::json;

use crate::common::Shell;
use crate::local::{shell, streaming};

#[test]
fn each_job_appends_a_line_whatever_becomes_of_it() {
    let shell = shell();
    shell.write("in/c", b"\xff\"\t1\n".repeat(9));
    shell.run(&streaming("-mapper cat -reducer 'uniq -c' -numReduceTasks 1 --report report")).succeeds();
    shell.run("partcomb run --report report -i in -o failed -m false").exits(5);
    let unreliable = "mapred streaming -input ../in -output checked -mapper cat -reducer 'head -1'";
    shell
        .run(&format!("partcomb local --standalone --check --report report sh -c \"mkdir d; cd d; {unreliable}\""))
        .exits(1);
    let [first, second, third] = [1, 2, 3].map(|line| shell.run(&format!("sed -n {line}p report")).json(0));

    assert_eq!([&first["verdict"], &second["verdict"], &third["verdict"]], ["succeeded", "failed", "unreliable"]);
    assert_eq!(first["counters"]["Map-Reduce Framework"]["Reduce input groups"], 3);
    let mut reducer = first["reducers"][0].clone();
    assert!(reducer["seconds"].take().as_f64().unwrap() <= first["seconds"].as_f64().unwrap());
    let expected = json!({"partition": 0, "records": 15, "keys": 3, "seconds": null, "hottest_key": "\\xff\"", "hottest_key_records": 9});
    assert_eq!(reducer, expected);
    assert!(second["error"].as_str().unwrap().contains("exited with status 1"));
    assert!(third["findings"][0].as_str().unwrap().contains("another result"));

    let manual = std::fs::read_to_string(crate::common::repository("docs/reports.md")).unwrap();
    for field in [&first, &first["reducers"][0]].into_iter().flat_map(|object| object.as_object().unwrap().keys()) {
        assert!(manual.contains(&format!("`{field}`")), "{field}");
    }
}

#[test]
fn a_report_that_cannot_be_written_stops_everything_before_it_starts() {
    let shell = shell();
    for job in [streaming("-mapper cat --report no/report"), "partcomb local --report no/report touch out".to_owned()] {
        shell.run(&job).says(4, &["no/report"]);
        assert_eq!(shell.list("."), ["in"]);
    }
}

#[test]
fn an_overloaded_reducer_is_named_with_the_key_that_the_partitioner_sees() {
    let shell = Shell::new();
    shell.run(r#"seq 60000 | awk '{ print ($1 % 4 ? "bot" : "u" $1) "\t" $1 "\tx" }' >in"#).succeeds();
    let job = |settings: &str, options: &str| {
        shell.run(&format!(
            "rm -rf out; partcomb streaming {settings} -input in -output out -mapper cat -numReduceTasks 4 {options}"
        ))
    };
    let advice = "the key \"bot\" has 45,000 of them";
    job("", "").says(0, &["of the 60,000 records", advice]);
    let two_fields = "-D stream.num.map.output.key.fields=2 -D mapreduce.partition.keypartitioner.options=-k1,1";
    job(two_fields, "-partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner").says(0, &[advice]);
    let even = job(two_fields, "");
    even.succeeds();
    assert_eq!(even.stderr.matches("partcomb:").count(), 1, "{}", even.stderr);
}

#[test]
fn idle_cores_get_a_setting_that_uses_them() {
    let shell = Shell::new();
    // It spins until it has had a second of processor time, however busy the machine is.
    shell.write("busy", "while read -ra stat </proc/$$/stat && ((stat[13] + stat[14] < 105)); do :; done; cat");
    shell.run("seq 1000 >in").succeeds();
    let job = "--threads 2 -input in -output out -reducer cat -mapper";
    let ran = shell.run(&format!("partcomb streaming {job} 'bash busy'"));
    ran.says(0, &["1 map ran on 2 cores"]);
    let setting = ran.stderr.split_whitespace().find(|word| word.starts_with("fs.local.block.size=")).unwrap();
    shell.run(&format!("rm -r out; partcomb streaming -D {setting} --report report {job} cat")).succeeds();
    assert_eq!(shell.run("cat report").json(0)["maps"], 2);
}

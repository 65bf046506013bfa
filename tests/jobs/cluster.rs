//! Jobs on real YARN and HDFS, where a task has only what `-files` brings it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::client::{Client, counter};
use crate::data;

/// Listens on loopback only, and stops when its stdin closes.
struct Cluster(Child);

impl Cluster {
    fn start(client: &Client, settings: &[&str]) -> Self {
        let mut command =
            client.shell.command(&format!("exec run MiniCluster cluster {} 2>cluster.log", settings.join(" ")));
        let mut cluster = Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(cluster.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, "ready\n", "{}", client.shell.read("cluster.log"));
        cluster
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Waiting closes its stdin first.
        self.0.wait().ok();
    }
}

#[test]
fn boosted_jobs_run_on_yarn_and_survive_failed_attempts() {
    let keys = data::words(300);
    let (records, (table, place)) = (data::records(&keys, 10), data::table(&keys, 3));
    let client = Client::new();
    let conf = client.shell.path("cluster/conf");
    let client = client.on_cluster(conf);
    client.shell.write("records.tsv", data::lines(&records)).write("side/table.tsv", table);
    let _cluster = Cluster::start(&client, &[]);

    client.run("hadoop fs -put records.tsv in").succeeds();
    let job = client.job("-n 3 -p table --table side/table.tsv --op sum -D mapreduce.job.maps=1");
    assert!(!client.run("partcomb job -i in -o out").stderr.contains("not static"));
    job.says(0, &["Running job: job_", "HDFS: Number of bytes written"]);
    assert_eq!(counter(&job, "Launched reduce tasks"), 3);
    client.run("hadoop fs -get out out").succeeds();
    assert_eq!(client.parts(), data::sums(&records, 3, place));

    // The first attempt of each task fails after its work is done, so its blocks or lines must not count.
    client.shell.write("side/flaky", "#!/bin/sh\n\"$@\" && test \"${mapreduce_task_attempt_id##*_}\" != 0\n");
    client.run("rm -r out; run WriteSplitPoints points record m && hadoop fs -put points points").succeeds();
    let retries = "-D mapreduce.map.maxattempts=2 -D mapreduce.reduce.maxattempts=2 -D mapreduce.job.maps=1";
    let ranges = "-partitioner org.apache.hadoop.mapred.lib.TotalOrderPartitioner -numReduceTasks 2";
    let job = client.run(&format!(
        "partcomb boost mapred streaming {retries} -D mapreduce.totalorderpartitioner.path=points {ranges} -input in \
         -output boosted -file side/flaky -file bin/partcomb -mapper 'flaky cat' -reducer 'flaky ./partcomb reduce'"
    ));
    assert_eq!(counter(&job, "Failed map tasks"), 1);
    assert_eq!(counter(&job, "reduce records in"), records.len());
    client.run("hadoop fs -get boosted out").succeeds();
    assert_eq!(client.parts(), data::sums(&records, 2, data::by_range(&["m".to_owned()])));
}

#[test]
fn compare_runs_on_yarn_and_leaves_nothing_behind() {
    let client = Client::new();
    let conf = client.shell.path("cluster/conf");
    let client = client.on_cluster(conf);
    // `a` and `b` go to different parts. Only `b` has several values, of which Hadoop's sort puts the last first.
    client.shell.write("records.tsv", "a\t1\nb\t1\nb\t2\nb\t3\n");
    client.shell.write(
        "side/hang",
        "#!/bin/sh\ncase $mapreduce_output_fileoutputformat_outputdir in *compare*) sleep 300; esac; cat",
    );
    let _cluster = Cluster::start(&client, &[]);
    // The launcher reads this file, which notes each of its calls.
    client.shell.write("cluster/conf/hadoop-env.sh", "echo \"$*\" >>calls");
    client.run("hadoop fs -put records.tsv in").succeeds();
    let job = "partcomb boost --compare --report report mapred streaming -D mapreduce.job.maps=1 -input in";

    let ran = client.run(&format!("{job} -output out/first -mapper cat -reducer 'sort -s -u -k1,1' -numReduceTasks 2"));
    ran.says(1, &["DIFFERENT: 1 of 2 records", "boosted part-00001: b\\t1\n", "tasks' summed time: plain "]);
    let report = client.run("cat report").json(0);
    for run in ["plain", "boosted"] {
        assert!(report[run]["task_seconds"].as_f64().unwrap() > 0.0, "{report}");
    }
    let counters = &report["boosted"]["counters"]["partcomb"];
    assert!(counters["Own CPU ms"].as_u64().unwrap() > 0, "{counters}");
    let fetches = client.run("grep -e ' -get ' calls").succeeds().to_string();
    assert!(fetches.contains("part-00001") && !fetches.contains("part-00000"), "{fetches}");

    // The signal comes when the boosted job has made its folder. The job must be killed, or it would write there again.
    let ran = client.run(&format!(
        "{job} -output out/second -mapper hang -file side/hang &
        until hadoop fs -test -e 'out/_partcomb*/_temporary' 2>/dev/null; do kill -0 $! || exit; sleep 2; done
        kill $!; wait $!"
    ));
    ran.says(143, &["NOT COMPARED: it was interrupted"]);
    let id = client.run("tail -1 report").json(0)["boosted"]["job_id"].as_str().unwrap().to_owned();
    let listed = client.run("mapred org.apache.hadoop.mapred.JobClient -list all").succeeds().to_string();
    assert!(listed.lines().any(|line| line.contains(&id) && line.contains("KILLED")), "{listed}");
    assert_eq!(client.run("hadoop fs -ls -C out").succeeds(), "out/first\nout/second\n");

    // A whole cluster's site files do not keep a job from running on this machine.
    client.run("partcomb local --standalone mapred streaming -input records.tsv -output here -mapper cat").succeeds();
}

#[test]
fn a_boosted_task_fits_into_the_container_of_the_plain_one() {
    let client = Client::new();
    let conf = client.shell.path("cluster/conf");
    let client = client.on_cluster(conf);
    let checks = [
        "yarn.minicluster.control-resource-monitoring=true",
        "mapreduce.minicluster.control-resource-monitoring=true",
        // Otherwise the node manager leaves both checks to cgroups, which it does not use here.
        "yarn.nodemanager.resource.memory.enforced=false",
        "yarn.nodemanager.pmem-check-enabled=true",
        "yarn.nodemanager.vmem-check-enabled=true",
        "yarn.nodemanager.container-monitor.interval-ms=100",
        "yarn.minicluster.yarn.nodemanager.resource.memory-mb=4096",
        // With the usual ratio of 2.1, a JVM's own reservations need a container this large.
        "yarn.app.mapreduce.am.resource.mb=2048",
        "mapreduce.map.memory.mb=1024",
        "mapreduce.reduce.memory.mb=1024",
    ];
    let _cluster = Cluster::start(&client, &checks);
    client.run("echo 3000000 >count && hadoop fs -put count in").succeeds();
    // The mapper prints 200 MB, which is several times the budget of a task.
    client.shell.write("side/rows", "#!/bin/sh\nread -r count\nseq -f '%064.0f' \"$count\" | rev\n");
    let job = "mapred streaming -D mapreduce.job.maps=1 -input in -file side/rows";

    let ran = client.run(&format!("partcomb boost {job} -output out -mapper rows -reducer 'wc -l'"));
    ran.says(0, &["1 boosted"]);
    assert_eq!(client.run("hadoop fs -cat out/part-00000").succeeds(), "3000000\t\n");
    assert!(counter(&ran, "Mapper CPU ms") > 0);
    assert_eq!(counter(&ran, "Map output records"), 3_000_000);

    // The checks are on, since a mapper that reserves too much is killed.
    let hog = "python3 -c \"import mmap, time; held = mmap.mmap(-1, 4 << 30); time.sleep(20)\"";
    client.run(&format!("{job} -output killed -mapper '{hog}'")).says(1, &["Failed map tasks=1"]);
    client.run("cat cluster.log >&2").says(0, &["beyond the 'VIRTUAL' memory limit"]);
}

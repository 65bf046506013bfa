//! Boosted jobs against the plain ones, both in real Hadoop.

use bstr::ByteSlice;
use fastrand::Rng;

use crate::client::{Client, KEY_FIELD_CLASS, assert_task_failed, counter};
use crate::data;
use crate::oracle::{Folder, Oracle, parts};

const LIB: &str = "org.apache.hadoop.mapred.lib";
const COMPARATOR: &str = "-D mapred.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator";
/// Shows each byte that the reducer gets, in a form that no setting changes.
const SHOWS_BYTES: &str = "-reducer 'od -An -v -tx1'";

impl Oracle {
    /// The arguments with which `boost` would start a job.
    #[track_caller]
    pub fn boosted(&self, arguments: &str) -> Vec<String> {
        let printed = self.client.run(&format!("partcomb boost --print mapred streaming {arguments}"));
        assert!(!printed.stderr.contains("unboosted"), "{arguments}\n{}", printed.stderr);
        self.words(printed.succeeds().to_str().unwrap().strip_prefix("mapred streaming").unwrap())
    }

    /// Runs a job that reads `in` plain and boosted. Both must succeed with the same files and counts of records.
    #[track_caller]
    pub fn boosts(&mut self, options: &str) -> Folder {
        let arguments = format!("{options} -input in -output out");
        let [plain, boosted] = [self.words(&arguments), self.boosted(&arguments)].map(|words| {
            let folder = self.hadoop(&words).unwrap_or_else(|log| panic!("{arguments}\n{log}"));
            (folder, self.last_record_counts(), std::mem::take(&mut self.last_compressed))
        });
        assert!(boosted == plain, "{arguments}\n{:.2000}\n{:.2000}", format!("{boosted:?}"), format!("{plain:?}"));
        boosted.0
    }

    /// As [`Oracle::boosts`], for a job whose output must cross the JVM in blocks.
    #[track_caller]
    pub fn boosts_with_adapter(&mut self, options: &str) -> Folder {
        let words = self.boosted(&format!("{options} -input in -output out"));
        assert!(words.iter().any(|word| word == "partcomb.BlockOutputFormat"), "{words:?}");
        self.boosts(options)
    }
}

/// A job's options, and lines for it. A key always has the same value, since Hadoop keeps no order of values.
fn random_job(rng: &mut Rng) -> (String, String) {
    let (separator, fields) = (rng.choice(["\t", ",", "::", "é"]).unwrap(), rng.usize(1..=3));
    let mut generic = vec![format!("-D 'stream.map.output.field.separator={separator}'")];
    generic.push(format!("-D stream.num.map.output.key.fields={fields}"));
    generic.push(format!("-D 'map.output.key.field.separator={separator}'"));
    let mut own = vec![format!("-mapper cat -numReduceTasks {}", rng.choice([1, 2, 3, 5]).unwrap())];
    match rng.u8(..4) {
        0 => {}
        1 => own.push(format!("-partitioner {KEY_FIELD_CLASS}")),
        2 => own.push(format!("-partitioner {KEY_FIELD_CLASS} -jobconf num.key.fields.for.partition=1")),
        _ => {
            generic.push("-D mapred.binary.partitioner.right.offset=0".to_owned());
            own.push(format!("-partitioner {LIB}.BinaryPartitioner"));
        }
    }
    // The comparator is a true order only where each key has its fields.
    let compares = separator.len() == 1 && rng.bool();
    if compares {
        let first = rng.choice([format!("-k{fields},{fields}nr"), format!("-k{fields}n"), "-k1,1r".into()]).unwrap();
        generic.push(format!("{COMPARATOR} -D 'mapred.text.key.comparator.options={first} -k1'"));
    }
    if rng.u8(..3) == 0 {
        generic.push(format!("-D stream.num.reduce.output.key.fields={fields}"));
        generic.extend(["input", "output"].map(|end| format!("-D 'stream.reduce.{end}.field.separator={separator}'")));
        // A combiner that is given a bare key and its separator makes a longer key of them.
        own.extend(compares.then(|| "-combiner cat".to_owned()));
    } else if rng.bool() {
        generic.push("-D 'stream.reduce.input.field.separator=|'".to_owned());
    }
    let identity = format!("-reducer {LIB}.IdentityReducer");
    own.push(rng.choice([SHOWS_BYTES, "-reducer cat", "", &identity]).unwrap().to_owned());
    generic.extend(rng.bool().then(|| "-D 'mapreduce.output.textoutputformat.separator= = '".to_owned()));
    generic.extend((rng.u8(..4) == 0).then(|| "-D mapred.output.compress=true".to_owned()));
    own.extend(rng.bool().then(|| "-lazyOutput".to_owned()));

    let mut line = |_| {
        let count = if compares { fields } else { rng.usize(1..=fields) };
        let key: Vec<_> = (0..count).map(|_| rng.u8(1..12).to_string()).collect();
        let value = ["", "v", "x\ty", "東京"][key.concat().len() % 4];
        let bare = count < fields || value.is_empty();
        key.join(separator) + &if bare { "\n".to_owned() } else { format!("{separator}{value}\n") }
    };
    (format!("{} {}", generic.join(" "), own.join(" ")), (0..120).map(&mut line).collect())
}

#[test]
fn seeded_jobs_write_the_same_files() {
    compare_seeded_jobs("hadoop", 22, std::env::var("BOOST_ROUNDS").map_or(20, |rounds| rounds.parse().unwrap()));
}

#[test]
fn they_do_on_hadoop_2_as_well() {
    compare_seeded_jobs("hadoop2", 210, 5);
}

fn compare_seeded_jobs(module: &str, seed: u64, rounds: usize) {
    let (mut rng, mut oracle) = (Rng::with_seed(seed), Oracle::start_from(Client::new(), module));
    for _ in 0..rounds {
        let (options, lines) = random_job(&mut rng);
        let (first, second) = lines.split_at(lines[..lines.floor_char_boundary(200)].rfind('\n').unwrap() + 1);
        oracle.client.shell.write("in/a", first).write("in/b", second);
        assert!(parts(oracle.boosts(&options)).iter().any(|part| !part.is_empty()));
    }
}

#[test]
fn stock_steps_formats_and_ranges_are_kept() {
    let records = data::records(&data::words(200), 6);
    let mut oracle = Oracle::start(Client::with_input(&data::lines(&records)));
    let shell = &oracle.client.shell;
    shell.write("side/sum.awk", "BEGIN { FS = OFS = \"\\t\" }\nNR > 1 && $1 != key { print key, sum; sum = 0 }\n{ key = $1 \"\"; sum += $2 }\nEND { if (NR) print key, sum }\n");
    shell.write(
        "side/job.xml",
        "<configuration><property><name>mapred.reduce.tasks</name><value>3</value></property></configuration>",
    );
    oracle.client.run("run WriteSplitPoints side/points record b z").succeeds();
    let sum = "-mapper cat -reducer 'awk -f sum.awk' -file side/sum.awk";
    let ranges = format!("-partitioner {LIB}.TotalOrderPartitioner -numReduceTasks 3");

    oracle.boosts(&format!("-conf side/job.xml {sum} -combiner 'awk -f sum.awk'"));
    oracle.boosts(&format!("-files side/points#_partition.lst {sum} {ranges}"));
    oracle.boosts(&format!("-D mapreduce.totalorderpartitioner.path=side/points {sum} {ranges}"));
    oracle.boosts(&format!("{sum} -numReduceTasks 2 -outputformat org.apache.hadoop.mapred.SequenceFileOutputFormat"));
    oracle.boosts("-mapper 'sed s/^/LongValueSum:/' -reducer aggregate -numReduceTasks 3");
    oracle.boosts("-mapper 'sed s/^/ValueHistogram:/' -reducer aggregate");
    oracle.boosts("-inputformat KeyValueTextInputFormat -reducer 'cut -f1' -numReduceTasks 2");
    oracle.boosts("-D key.value.separator.in.input.line=9 -inputformat KeyValueTextInputFormat -reducer 'wc -c'");
    oracle.boosts(&format!("-D stream.map.output=keyonlytext -mapper cat {SHOWS_BYTES}"));
    oracle.boosts("-D stream.non.zero.exit.is.failure=false -mapper 'grep -c none' -reducer 'grep none'");
    oracle.boosts("-mapper 'head -0' -reducer 'wc -l' -numReduceTasks 2");

    // Each command sees the plain job's settings. These differ from one submission to the next, or name what is shipped.
    let script = "cat >/dev/null; env | grep -E '^(stream|mapred|partcomb|X)' | grep -Ev 'local|cache|classpath_files|_id=|dir=|_jar=|job_name' | sed \"s/^/$1 /\"";
    oracle
        .client
        .shell
        .write("side/env.sh", format!("if [ $1 != m ]; then tee /dev/fd/3 | {{ {script}; }}; else {script}; fi 3>&1"));
    let roles = "-mapper 'sh env.sh m' -combiner 'sh env.sh c' -reducer 'sh env.sh r' -file side/env.sh -cmdenv X=1";
    let arguments = format!("{COMPARATOR} {roles} -partitioner {KEY_FIELD_CLASS} -input in/first -output out");
    let [plain, boosted] =
        [oracle.words(&arguments), oracle.boosted(&format!("-D mapreduce.task.io.sort.mb=1 {arguments}"))].map(
            |words| {
                let mut lines: Vec<_> = parts(oracle.hadoop(&words).unwrap())[0]
                    .lines()
                    .map(|line| line.to_str_lossy().into_owned())
                    .collect();
                lines.sort();
                lines
            },
        );
    assert!(plain.iter().any(|line| line.starts_with("c mapreduce_map_skip_proc_count_auto_incr=false")));
    let only =
        |one: &[String], other: &[String]| one.iter().filter(|line| !other.contains(line)).cloned().collect::<Vec<_>>();
    assert_eq!((only(&plain, &boosted), only(&boosted, &plain)), (vec![], vec![]));
}

#[test]
fn a_script_is_boosted_and_its_counters_and_failures_get_through() {
    let client = Client::with_input("b\t1\na\t2\nb\t3\na\t4\nb\t5\n");
    client.shell.write("side/r.sh", "echo reporter:counter:mine,reducers,1 >&2; echo a remark >&2; cat; exit $1");
    let job = |status| {
        format!(
            "mapred streaming -input in -output out{status} -mapper cat -reducer 'sh r.sh {status}' -file side/r.sh"
        )
    };
    client.shell.write("side/nightly.sh", format!("{} && hadoop fs -cat 'out0/part-*'", job(0)));

    let ran = client.run("partcomb boost sh side/nightly.sh");
    assert!(ran.succeeds().ends_with(b"\na\t2\na\t4\nb\t1\nb\t3\nb\t5\n"));
    assert_eq!(counter(&ran, "reducers"), 1);
    assert_eq!([counter(&ran, "Map output records"), counter(&ran, "Reduce input groups")], [5, 2]);
    assert_task_failed(&client.run(&format!("partcomb boost {}", job(7))), 7, &["a remark"]);
}

#[test]
fn a_setting_of_the_cluster_is_followed_or_fails_the_task() {
    let mut oracle = Oracle::start(Client::with_input("a\tb\t1\na\tc\t2\na\ta\t3\nb\ta\t4\n"));
    let job = "-mapper cat -reducer cat -numReduceTasks 2 -input in -output out";
    for setting in ["stream.num.map.output.key.fields=2", &format!("mapred.partitioner.class={KEY_FIELD_CLASS}")] {
        // Hadoop has the setting, but boost has not seen it.
        let words = [vec!["-D".to_owned(), setting.to_owned()], oracle.boosted(job)].concat();
        let log = oracle.hadoop(&words).unwrap_err();
        assert!(
            log.contains("which boost did not plan for") && log.contains(setting.split('=').next().unwrap()),
            "{log}"
        );
    }

    let site = "<configuration><property><name>stream.num.map.output.key.fields</name><value>2</value></property></configuration>";
    oracle.client.shell.write("conf/mapred-site.xml", site).write("conf/core-site.xml", "<configuration/>");
    let quick = "-D mapreduce.client.completion.pollinterval=20 -D mapreduce.client.progressmonitor.pollinterval=20";
    oracle.client.run(&format!("HADOOP_CONF_DIR=conf partcomb boost mapred streaming {quick} {job}")).succeeds();
    let found = crate::oracle::take_folder(&oracle.client, "out");
    assert_eq!(found, oracle.hadoop(&oracle.words(&format!("-D stream.num.map.output.key.fields=2 {job}"))).unwrap());
}

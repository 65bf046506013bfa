//! `partcomb streaming` writes the folder that Hadoop's local runner writes.

use fastrand::Rng;

use crate::client::{Client, KEY_FIELD_CLASS};
use crate::data;
use crate::oracle::{Oracle, local};

const SEEDS: u64 = 64;
const LIB: &str = "org.apache.hadoop.mapred.lib";
/// Each value starts with it, whatever the separators are.
const VALUE_MARK: u8 = b'=';

/// Counts the lines of each key, for keys that end where a value starts.
const COUNT: &str = r#"#!/usr/bin/awk -f
{ mark = index($0, "="); key = substr($0, 1, mark) }
NR > 1 && key != last { print last total; total = 0 }
{ last = key; total += substr($0, mark + 1) }
END { if (NR) print last total }
"#;

/// In `1/` and `2/`, lines with so many key fields; in `rough/`, lines as they are seldom meant.
fn client() -> Client {
    let (client, mut rng, words) = (Client::new(), Rng::with_seed(3), data::words(25));
    for fields in [1, 2] {
        let mut lines = |count: usize, end: &str| -> String {
            let line = |_| {
                let second = if fields == 2 { format!("{}\t", rng.i32(-3..12)) } else { String::new() };
                format!("{}\t{second}={}{end}", rng.choice(&words).unwrap(), rng.u32(..100))
            };
            (0..count).map(line).collect()
        };
        let (lf, crlf, cr) = (lines(60, "\n"), lines(25, "\r\n"), lines(11, "\r"));
        client.shell.write(&format!("{fields}/a.tsv"), lf);
        client.shell.write(&format!("{fields}/b c%.tsv"), format!("\u{feff}{crlf}{}", cr.trim_end()));
        client.shell.write(&format!("{fields}/d"), lines(20, "\n")).write(&format!("{fields}/e"), lines(9, "\n"));
        client.shell.write(&format!("{fields}/_hidden"), "x\n").write(&format!("{fields}/.hidden"), "x\n");
        client.run(&format!("cd {fields} && gzip -n d && mv d.gz d.GZ && bzip2 e")).succeeds();
    }
    let rough =
        b"solo\n\n\t=1\nlast\t\na\x01\t=2\na\t=3\n\xff\xfe\t=4\na::b:::c\t=5\n\0\t=6\n\xef\xbb\xbfa\t=7\nj\r\r\n";
    client
        .shell
        .write("rough/a", rough)
        .write("rough/empty", "")
        .write("tree/a/b/c", "x\t=1\n")
        .write("tree/d", "y\t=22\n");
    client.shell.write("side/count", COUNT).write("side/plain", "tr a-e A-E\n").write("side/words.txt", "one\ntwo\n");
    client
        .shell
        .write("side/points", std::fs::read(crate::common::repository("tests/compat/inputs/points.seq")).unwrap());
    client
}

struct Draw {
    rng: Rng,
    generic: Vec<String>,
    options: Vec<String>,
}

impl Draw {
    fn one<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn sometimes(&mut self, one_in: u32) -> bool {
        self.rng.u32(..one_in) == 0
    }

    /// Under one of its names.
    fn define(&mut self, names: &[&str], value: impl ToString) {
        let name = self.one(names);
        self.generic.push(format!("-D '{name}={}'", value.to_string()));
    }
}

/// A job's arguments, and where the keys of its output end if the order of values shows.
fn draw(seed: u64) -> (String, Option<u8>) {
    let mut job = Draw { rng: Rng::with_seed(seed), generic: Vec::new(), options: Vec::new() };
    let (fields, reducers) = (job.one(&[1, 2]), job.one(&[0, 1, 2, 3, 3, 5]));
    let (separator, is_rough) = (job.one(&["\t", "\t", ",", "::"]), fields == 1 && job.sometimes(3));
    let inputs = ["F", "'F/*'", "'F/{a.tsv,[d-e]*}'", "F/a.tsv,F/d.GZ -input F/a.tsv", "'F/[^a]*' F/a.ts?"];
    let input = job.one(&inputs).replace('F', &fields.to_string());
    job.options.push(format!("-input {input} {} -output out", if is_rough { "rough" } else { "" }));
    // Splits of one length are numbered in the order of a listing, which only a map-only job shows.
    if job.sometimes(3) && reducers > 0 {
        let size = job.rng.u32(300..900);
        job.define(&["fs.local.block.size"], size);
    }
    if job.sometimes(4) {
        job.options.push("-inputformat KeyValueTextInputFormat".into());
    }
    job.options.push(format!("-mapper \"sed 's/\t/{separator}/g'\""));
    let combines = !is_rough && job.sometimes(3);
    let mut streams = vec!["map.output"];
    if combines || job.sometimes(2) {
        streams.extend(["reduce.input", "reduce.output"]);
    }
    for stream in streams.iter().filter(|_| separator != "\t") {
        job.define(&[&format!("stream.{stream}.field.separator")], separator);
    }
    for stream in streams.iter().filter(|stream| fields > 1 && stream.ends_with("output")) {
        job.define(&[&format!("stream.num.{stream}.key.fields")], fields);
    }
    if job.sometimes(4) {
        job.define(&["mapreduce.output.textoutputformat.separator", "mapred.textoutputformat.separator"], " | ");
    }
    match job.sometimes(2) {
        true => job.define(&["mapreduce.job.reduces", "mapred.reduce.tasks"], reducers),
        false => job.options.push(format!("-numReduceTasks {reducers}")),
    }
    job.define(&["mapreduce.map.output.key.field.separator", "map.output.key.field.separator"], separator);
    draw_partitioner(&mut job, reducers, is_rough);
    if !is_rough && separator.len() == 1 && job.sometimes(2) {
        let class = format!("{LIB}.KeyFieldBasedComparator");
        job.define(&["mapreduce.job.output.key.comparator.class", "mapred.output.key.comparator.class"], class);
        let options =
            job.one(if fields == 1 { &["-r", "-k1.1,1.1r -k1,1"] } else { &["-k2,2nr -k1,1", "-k1,1r -k2n"] });
        job.define(&["mapreduce.partition.keycomparator.options", "mapred.text.key.comparator.options"], options);
    }
    job.generic.push("-files side/count".into());
    job.options.extend(combines.then(|| "-combiner count".into()));
    let reducer = job.one(if combines { &["count"] } else { &["count", "cat", "", "IdentityReducer"] });
    match reducer {
        "" => {}
        "IdentityReducer" => job.options.push(format!("-reducer {LIB}.{reducer}")),
        _ => job.options.push(format!("-reducer {}", if is_rough { "cat" } else { reducer })),
    }
    if job.sometimes(4) {
        job.options.push("-lazyOutput".into());
    }
    if job.sometimes(4) {
        job.define(&["mapreduce.output.fileoutputformat.compress", "mapred.output.compress"], true);
        let codec = job.one(&["Default", "Gzip", "BZip2", "Snappy", "Lz4"]);
        let names = ["mapreduce.output.fileoutputformat.compress.codec", "mapred.output.compression.codec"];
        job.define(&names, format!("org.apache.hadoop.io.compress.{codec}Codec"));
    }
    let shows_values = reducers > 0 && (is_rough || reducer != "count");
    ([job.generic, job.options].concat().join(" "), shows_values.then_some(VALUE_MARK))
}

fn draw_partitioner(job: &mut Draw, reducers: u32, is_rough: bool) {
    let class = match job.rng.u32(..6) {
        0 => {
            let specs = job.one(&["-k1,1", "-k2,2", "-k1.1,1.2", "-k1,2"]);
            job.define(&["mapreduce.partition.keypartitioner.options", "mapred.text.key.partitioner.options"], specs);
            KEY_FIELD_CLASS.to_owned()
        }
        1 => {
            let fields = job.one(&[0, 1]);
            job.define(&["num.key.fields.for.partition"], fields);
            KEY_FIELD_CLASS.to_owned()
        }
        2 if !is_rough => {
            job.define(
                &["mapreduce.partition.binarypartitioner.right.offset", "mapred.binary.partitioner.right.offset"],
                2,
            );
            format!("{LIB}.BinaryPartitioner")
        }
        3 if reducers == 3 => {
            job.define(&["mapreduce.totalorderpartitioner.path"], "side/points");
            format!("{LIB}.TotalOrderPartitioner")
        }
        _ => return,
    };
    job.options.push(format!("-partitioner {class}"));
}

const PRINT_ENVIRONMENT: &str = r#"cat >/dev/null
for name in mapreduce_job_{reduces,maps,name} mapreduce_task_{ismap,partition} mapred_task_{is_map,partition} \
    {mapreduce_,}map_input_{file,start,length} mapreduce_input_fileinputformat_inputdir mapred_reduce_tasks \
    mapreduce_output_fileoutputformat_outputdir stream_{map,reduce}_streamprocessor my_{name,xml,final,empty} \
    mapred_partitioner_class A B C HADOOP_ROOT_LOGGER fs_defaultFS; do
    echo "$name=${!name-unset}"
done
echo "$mapreduce_task_id $mapreduce_task_attempt_id $mapred_task_id $mapred_tip_id" | sed 's/local[0-9]*_[0-9]*//g'
"#;

const SETTINGS: &str = "<configuration>
  <property><name>my.xml</name><value> a&amp;${my.name} </value></property>
  <property><name>my.final</name><value>first</value><final>true</final></property>
  <property><name> mapred.job.name </name><value>lost</value></property>
</configuration>";

/// Jobs whose output has a fixed order. `@` stands for `-output out`, which ends the generic options.
const EXACT: &[&str] = &[
    "-conf side/1.xml -conf side/2.xml -Dmapred.job.name=kept -D 'my.name=${mapreduce.job.name} x' -D my.empty= @ \
     -input 1/a.tsv '1/b*' -mapper 'bash side/env' -reducer NONE -numReduceTasks 4 -cmdenv 'A=x B=y=z w' -cmdenv C=",
    "@ -input 1/a.tsv -mapper cat -reducer 'bash side/env' -jobconf mapred.reduce.tasks=2 \
     -jobconf mapred.job.name=old -cmdenv mapreduce_job_maps=9",
    "-D fs.local.block.size=7 @ -input rough/a -mapper 'sh -c \"echo $map_input_start; cat\"' -numReduceTasks 0",
    "-D fs.local.block.size=100 -D mapred.min.split.size=433 @ -input '1/b*' -numReduceTasks 0",
    "-D mapred.line.input.format.linespermap=25 @ -input 1/a.tsv -mapper cat -numReduceTasks 0 \
     -inputformat org.apache.hadoop.mapred.lib.NLineInputFormat",
    "-D stream.map.input.ignoreKey=false -D stream.map.input.field.separator=- @ -input 1/d.GZ rough/a -mapper cat -reducer NONE",
    "-D stream.map.input.ignoreKey=true -D key.value.separator.in.input.line=:: @ -input rough/a -mapper cat -reducer NONE \
     -inputformat KeyValueTextInputFormat",
    "-D textinputformat.record.delimiter=$'\\t=' -D fs.local.block.size=333 @ -input 1/a.tsv -mapper 'wc -lc' -reducer NONE",
    "-D mapred.linerecordreader.maxlength=20 @ -input '1/b*' -mapper cat -reducer NONE",
    "-D stream.map.output=keyonlytext @ -input rough 1 -mapper cat -reducer cat -numReduceTasks 3",
    "-D stream.map.output=keyonlytext -D stream.reduce.input=keyonlytext -D stream.reduce.output=keyonlytext @ \
     -input rough -mapper cat -combiner uniq -reducer cat -numReduceTasks 2",
    "@ -input 1/a.tsv -numReduceTasks 3",
    "-D mapred.input.dir.recursive=true @ -input tree \"file://$PWD/tree/d\" -mapper cat -reducer 'uniq -c'",
    "@ -input 1 -mapper \"sed -n 'h;s/\\(.*\\)=/LongValueSum:\\1/p;g;s/.*=\\(.\\)/ValueHistogram:\\1\t/p'\" \
     -reducer Aggregate -combiner tac -numReduceTasks 3",
    "-files side/plain#up,side/words.txt,tree @ -input 1/a.tsv -mapper up -reducer 'sh -c \"cat words.txt tree/d; wc -l\"'",
    "@ -input 2/a.tsv -file side/count -mapper side/count -numReduceTasks 0",
    "@ -input 1/a.tsv -mapper \"printf [%s] --x='e f'g '' a\\\\ b\" --numReduceTasks 2 -reducer 'echo idle'",
    "-D stream.non.zero.exit.is.failure=false -D mapreduce.fileoutputcommitter.marksuccessfuljobs=false @ \
     -input 1/a.tsv -mapper 'grep nothing' -reducer 'grep x' -lazyOutput",
    "@ -input 1/a.tsv -mapper 'cut -f1' -combiner tac -reducer 'uniq -c' -numReduceTasks 2",
    "@ -input 1/a.tsv -mapper 'cut -f1' -combiner 'cut -c1' -reducer 'uniq -c' -numReduceTasks 3",
    "@ -input 1/a.tsv -outputformat org.apache.hadoop.mapred.lib.NullOutputFormat -mapper \
     \"bash -c 'to=\\${mapreduce_task_output_dir#file:}; mkdir -p \\$to; wc -l >\\$to/lines'\" -reducer NONE",
];

const FAILING: &[&str] = &[
    "-input 1 -reducer cat",
    "-input 1 -inputformat KeyValueTextInputFormat",
    "-input tree -mapper cat",
    "-input 1/_hidden -mapper cat",
    "-input 1 -mapper cat -D a=b",
    "-input 1/a.tsv -mapper cat -reducer 'grep x' -numReduceTasks 31",
    "-input rough -mapper cat -reducer aggregate",
    "-input rough -mapper cat -numReduceTasks 2 -partitioner org.apache.hadoop.mapred.lib.BinaryPartitioner",
    "-input big -mapper 'head -1'",
];

#[test]
fn seeded_combinations_agree_with_hadoop() {
    let mut oracle = Oracle::start(client());
    for seed in 0..SEEDS {
        let (arguments, key_end) = draw(seed);
        let folder = oracle.agrees(&oracle.words(&arguments), key_end);
        assert!(folder.values().map(|part| part.len()).sum::<usize>() > 100, "{arguments}");
    }
}

#[test]
fn rare_settings_and_failures_agree_with_hadoop() {
    let mut oracle = Oracle::start(client());
    let shell = &oracle.client.shell;
    shell.write("side/env", PRINT_ENVIRONMENT).write("side/1.xml", SETTINGS).write("big", "line\n".repeat(200_000));
    shell.write("side/2.xml", SETTINGS.replace("first", "second"));
    for arguments in EXACT {
        oracle.agrees(&oracle.words(&arguments.replace('@', "-output out")), None);
    }
    for arguments in FAILING {
        let words = oracle.words(&format!("-output out {arguments}"));
        assert!(oracle.hadoop(&words).is_err() && local(&oracle.client, &words, "out").is_err(), "{arguments}");
    }
}

#[test]
fn the_old_names_of_settings_are_hadoops() {
    let table = Client::new().run("run OldNames").succeeds();
    assert_eq!(table, std::fs::read_to_string(crate::common::repository("src/job/old_names.txt")).unwrap());
}

//! `partcomb streaming` writes the folder that Hadoop's local runner writes.

use fastrand::Rng;

use crate::client::{Client, KEY_FIELD_CLASS, counter};
use crate::data;
use crate::oracle::{Oracle, local, parts};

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
    mapred_partitioner_class A B C HADOOP_ROOT_LOGGER fs_defaultFS mapreduce_job_user_name user_name \
    mapreduce_task_timeout mapreduce_{map,job}_output_{key,value}_class mapreduce_{map,reduce}_{memory_mb,cpu_vcores} \
    mapreduce_{map,reduce}_{maxattempts,speculative} mapreduce_output_fileoutputformat_compress{,_codec,_type} \
    mapreduce_{framework_name,job_queuename,job_counters_max,map_output_compress} \
    mapreduce_input_{fileinputformat_split_minsize,lineinputformat_linespermap}; do
    echo "$name=${!name-unset}"
done
[[ $mapreduce_cluster_local_dir == /* && $mapreduce_cluster_local_dir == "$mapred_local_dir" ]]; echo "local folder: $?"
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
    "-input 1/a.tsv -mapper 'printf LongValueSum:a\\t1\\n\\n' -reducer aggregate",
    "-input rough -mapper cat -numReduceTasks 2 -partitioner org.apache.hadoop.mapred.lib.BinaryPartitioner",
    "-input big -mapper 'head -1'",
];

/// Prints its input, and makes so many counters, each in a group of its own if there is a second argument.
const MAKE_COUNTERS: &str = "cat; for i in $(seq $1); do echo reporter:counter:g${2:+$i},c$i,1; done >&2";
const ODD_COUNTERS: &str = r"cat; printf '50%%\rreporter:counter:g,c,1\nreporter:counter:g,c,20,\r\nreporter:counter:g,c,300\x01\r' >&2
printf 'reporter:counter:g,c,4000,x\n reporter:counter:g,c,5000\nreporter:counter:g,%070d,1\nreporter:counter:g,%069d1,1' 0 0 >&2";
const ODD_SETTINGS: &[u8] = b"<?xml version='1.0' encoding='ISO-8859-1'?>
<!DOCTYPE configuration [<!ENTITY who 'me'>]>
<configuration>
  <property><name>my.name</name><value>a<!-- c -->b<![CDATA[<c>]]>&who;</value></property>
  <property><name>my.xml</name><value>\xe9\x80</value></property>
</configuration>";

const PREPARE: &str = r#"set -e
mkdir bz few; : >bz/empty.bz2; { echo a | bzip2; echo; echo b | bzip2; printf '\0\r\n'; } >bz/padded.bz2
printf 'a\t1\nb\t22\nc\t3\n' >few/a; : >few/b; seq 9 >few/c; seq 3 | gzip >few/d.gz
packed='-mapper cat -reducer cat -outputformat org.apache.hadoop.mapred.SequenceFileOutputFormat'
partcomb streaming -input few/a -output seq $packed; partcomb streaming -input 1/a.tsv -output seq2 $packed
cd side; tar czf a.tgz plain count -C .. tree; cp a.tgz b.tar.gz; cp a.tgz a.other; tar cf a.tar plain
jar cfM a.ZIP plain -C .. tree; cp a.ZIP a.jar"#;

/// As [`EXACT`]. `%` stands for the package `mapred.lib`, and `~` for the start of a setting of `fieldsel`.
const RARER: &[&str] = &[
    "-conf side/odd.xml -D 'mapreduce.job.name=${env.HOME} ${env.NONE-a} ${env.NONE:-${my.name}} ${a b} ${user.dir}' \
     -D 'mapreduce.job.reduces=${env.NONE:-2}' -D mapreduce.task.timeout=7000 @ -input few/a -mapper cat \
     -reducer 'bash side/env' -cmdenv 'A=${env.HOME}' -cmdenv 'B=${user.name}${env.NONE}${env.HOME}'",
    "-D key.value.separator.in.input.line=þ @ -input side/thorn -inputformat KeyValueTextInputFormat -reducer NONE",
    "@ -input bz -mapper cat",
    "@ -input few/a -mapper 'sh side/counters 112'",
    "@ -input few/a -mapper 'sh side/counters 118' -reducer NONE",
    "@ -input few/a -mapper 'sh side/counters 47 apart'",
    "@ -input few/a -mapper 'sh side/counters 48 apart' -reducer NONE",
    "@ -input few/a -mapper \"sh -c '(sleep .3; echo late) & cat; sleep .1'\"",
    "-archives side/a.tgz,side/b.tar.gz#b,side/a.ZIP#z,side/a.jar,side/a.other @ -cacheArchive side/a.tar#t -input few/a \
     -mapper t/plain -reducer \"sh -c 'find -L a.tgz b z a.jar a.other -type f | sort; cat z/tree/d; b/plain'\"",
    "@ -input 'few/*' -inputformat %CombineTextInputFormat -reducer NONE -mapper \
     \"sh -c 'echo \\$map_input_file \\$map_input_start \\$map_input_length \\$mapreduce_job_maps; cat'\"",
    "-D mapred.max.split.size=5 @ -input 'few/*' -inputformat %CombineTextInputFormat -reducer NONE -mapper \
     \"sh -c 'echo \\$map_input_file \\$map_input_start \\$map_input_length; cat'\"",
    "-D mapred.max.split.size=700 -D stream.map.input.ignoreKey=true @ -input '1/*' -inputformat %CombineTextInputFormat \
     -mapper 'cut -f1' -reducer 'uniq -c'",
    "-D mapred.max.split.size=999 @ -input seq seq2 -inputformat %CombineSequenceFileInputFormat -mapper cat -reducer NONE",
    "@ -input seq few/[abd]* rough/a -inputformat AutoInputFormat -mapper 'sh -c \"cat; echo end\"' -reducer NONE",
    "-D stream.map.input=typedbytes @ -input seq rough/a -inputformat org.apache.hadoop.streaming.AutoInputFormat \
     -mapper 'od -c' -reducer NONE",
    "@ -input seq -inputformat AutoInputFormat -reducer NONE",
    "@ -input few/a -inputformat AutoInputFormat -reducer NONE",
    "-D ~data.field.separator=, -D ~map.output.key.value.fields.spec=1,0,4-:3,-1,2- @ -input side/cells rough/a \
     -mapper %FieldSelectionMapReduce -reducer NONE",
    "-D map.output.key.value.fields.spec=:1- @ -input rough/a -inputformat KeyValueTextInputFormat \
     -mapper %FieldSelectionMapReduce -reducer NONE",
    "-D 'mapred.data.field.separator=\\.' -D ~map.output.key.value.fields.spec=2,0:1 @ -input side/cells \
     -mapper %FieldSelectionMapReduce -reducer NONE",
    "-D mapreduce.map.output.key.class=org.apache.hadoop.io.Text -D ~data.field.separator=, \
     -D ~map.output.key.value.fields.spec=1,0:2- -D ~reduce.output.key.value.fields.spec=0-2:5- @ -input side/cells \
     -mapper %FieldSelectionMapReduce -reducer %FieldSelectionMapReduce -numReduceTasks 2",
    "-D ~reduce.output.key.value.fields.spec=:1- @ -input few/a -mapper cat -reducer %FieldSelectionMapReduce",
    "-D ~reduce.output.key.value.fields.spec=1,0 @ -input few/a -mapper cat -reducer %FieldSelectionMapReduce",
    "@ -input few/a -mapper cat -reducer %FieldSelectionMapReduce",
];

const FAILING_TOO: &[&str] = &[
    "@ -input few/a -mapper 'sh side/counters 113'",
    "@ -input few/a -mapper 'sh side/counters 119' -reducer NONE",
    "@ -input few/a -mapper 'sh side/counters 48 apart'",
    "@ -input few/a -mapper 'sh side/counters 49 apart' -reducer NONE",
    "@ -input few/a -mapper %FieldSelectionMapReduce",
    "-D ~map.output.key.value.fields.spec=a @ -input few/a -mapper %FieldSelectionMapReduce -reducer NONE",
    "-D fs.local.block.size=4000 @ -input shrinks -mapper \"sh -c 'cat; truncate -s 10 $PWD/shrinks'\"",
];

/// Jobs that run here, and that only `--check` fails as Hadoop does.
const CAUGHT: &[&str] = &[
    "-D my.name=$'\\x01' @ -input few/a -mapper cat",
    "@ -input few/a -mapper cat -cmdenv A=$'\\x01'",
    "@ -input colon -mapper cat",
    "-D mapreduce.task.io.sort.mb=4096 @ -input few/a -mapper cat",
    "-D mapreduce.task.io.sort.mb=0 @ -input few/a -mapper cat",
    "-D mapreduce.map.sort.spill.percent=80 @ -input few/a -mapper cat",
    "-D mapreduce.map.output.compress=true -D mapreduce.map.output.compress.codec=no.Codec @ -input few/a -mapper cat",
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
fn archives_rare_classes_and_limits_agree_with_hadoop() {
    let mut oracle = Oracle::start(client());
    let shell = &oracle.client.shell;
    shell.write("side/env", PRINT_ENVIRONMENT).write("side/odd.xml", ODD_SETTINGS).write("colon/a:b", "a\n");
    shell
        .write("side/counters", MAKE_COUNTERS)
        .write("side/odd", ODD_COUNTERS)
        .write("side/thorn", b"a\xc3\xbe1\nb\xfe2\n");
    shell.write("side/cells", "a,b,,d,,\n\n,x\n1.5,2.5,3,4,5,6,7\n,z,y,\n").write("join", "u\t0\tOslo\nu\t1\tv\n");
    oracle.client.run(PREPARE).succeeds();
    let words = |oracle: &Oracle, arguments: &str| {
        let arguments = arguments.replace('@', "-output out").replace('~', "mapreduce.fieldsel.");
        oracle.words(&arguments.replace('%', &format!("{LIB}.")))
    };
    let checked =
        |oracle: &Oracle, words: &[String]| local(&oracle.client, &[&["--check".into()], words].concat(), "out");
    for arguments in RARER {
        oracle.agrees(&words(&oracle, arguments), None);
    }
    for arguments in FAILING_TOO {
        let (words, restore) = (words(&oracle, arguments), "seq 3000 >shrinks");
        oracle.client.run(restore).succeeds();
        assert!(oracle.hadoop(&words).is_err(), "{arguments}");
        oracle.client.run(restore).succeeds();
        assert!(local(&oracle.client, &words, "out").is_err(), "{arguments}");
    }
    for arguments in CAUGHT {
        let words = words(&oracle, arguments);
        assert!(oracle.hadoop(&words).is_err() && local(&oracle.client, &words, "out").is_ok(), "{arguments}");
        assert!(checked(&oracle, &words).unwrap_err().contains("partcomb: Hadoop "), "{arguments}");
    }

    let counting = "-input few/a -output out -mapper 'bash side/odd'";
    oracle.agrees(&oracle.words(counting), None);
    let ours = oracle.client.run(&format!("partcomb streaming {counting} && rm -r out"));
    for name in ["c", &"0".repeat(63)] {
        assert_eq!(counter(&ours, name), oracle.last_counter(name), "{name}");
    }

    let join = "-D stream.num.map.output.key.fields=2 @ -input join -mapper cat \
                -reducer \"awk '\\$2 == 0 { city = \\$3 } \\$2 == 1 && city { print city }'\"";
    let joined =
        [1, 2].map(|reducers| oracle.agrees(&words(&oracle, &format!("{join} -numReduceTasks {reducers}")), None));
    assert_eq!(joined.map(|folder| parts(folder).concat()), [&b"Oslo\t\n"[..], b""]);
    assert!(checked(&oracle, &words(&oracle, join)).unwrap_err().contains("with 2 reducers"));
}

#[test]
fn the_old_names_of_settings_are_hadoops() {
    let table = Client::new().run("run OldNames").succeeds();
    assert_eq!(table, std::fs::read_to_string(crate::common::repository("src/job/old_names.txt")).unwrap());
}

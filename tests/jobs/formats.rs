//! Jobs whose records are rawbytes or typedbytes, and whose files are SequenceFiles.

use std::collections::BTreeMap;

use bstr::BString;

use crate::client::Client;
use crate::oracle::{Folder, Oracle, local, parts};

const PARTITIONS: usize = 3;
const SEQUENCE_INPUT: &str = "-inputformat org.apache.hadoop.mapred.SequenceFileInputFormat";
const SEQUENCE_OUTPUT: &str = "-outputformat org.apache.hadoop.mapred.SequenceFileOutputFormat";
const FOLDERS: &str = "-input in -output out";
/// Without a key's last byte.
const BY_PREFIX: [&str; 2] = [
    "-D mapreduce.partition.binarypartitioner.right.offset=-2",
    "-partitioner org.apache.hadoop.mapred.lib.BinaryPartitioner",
];

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

struct Framing {
    name: &'static str,
    class: &'static str,
    /// Each gives what the Writable holds.
    key: fn(&[u8]) -> Vec<u8>,
    value: fn(i32) -> Vec<u8>,
    total: fn(i64) -> Vec<u8>,
}

const RAW: Framing = Framing {
    name: "rawbytes",
    class: "org.apache.hadoop.io.BytesWritable",
    key: <[u8]>::to_vec,
    value: |number| number.to_string().into(),
    total: |number| number.to_string().into(),
};

const TYPED: Framing = Framing {
    name: "typedbytes",
    class: "org.apache.hadoop.typedbytes.TypedBytesWritable",
    key: |bytes| [vec![0], sized(bytes)].concat(),
    value: |number| [&[3][..], &number.to_be_bytes()].concat(),
    total: |number| [&[4][..], &number.to_be_bytes()].concat(),
};

/// Keys hold tabs, line ends and bytes that are no UTF-8. Totals pass an int.
fn records() -> Vec<(Vec<u8>, i32)> {
    let mut rng = fastrand::Rng::with_seed(15);
    let mut record = || ((0..rng.usize(2..5)).map(|_| b"\t\n\r\0\xffa"[rng.usize(..6)]).collect(), rng.i32(-9..));
    (0..3000).map(|_| record()).collect()
}

/// Two SequenceFiles, and so two maps.
fn client(framing: &Framing) -> Client {
    let (client, class) = (Client::new(), [&[framing.class.len() as u8], framing.class.as_bytes()].concat());
    for (index, records) in records().chunks(1500).enumerate() {
        let mut file = [&b"SEQ\x06"[..], &class, &class, &[0; 6], &[7; 16]].concat();
        for (key, value) in records {
            let (key, value) = (sized(&(framing.key)(key)), sized(&(framing.value)(*value)));
            file.extend([key.len() + value.len(), key.len()].iter().flat_map(|&len| (len as u32).to_be_bytes()));
            file.extend([key, value].concat());
        }
        client.shell.write(&format!("in/{index}"), file);
    }
    client
}

fn totals(framing: &Framing) -> BString {
    let mut totals = BTreeMap::new();
    records().iter().for_each(|(key, value)| *totals.entry((framing.key)(key)).or_insert(0) += i64::from(*value));
    let items = totals.into_iter().flat_map(|(key, total)| [key, (framing.total)(total)]);
    items.flat_map(|item| if framing.name == RAW.name { sized(&item) } else { item }).collect()
}

fn compressed(kind: &str, codec: &str) -> String {
    let compress = "-D mapreduce.output.fileoutputformat.compress";
    format!("{compress}=true {compress}.type={kind} {compress}.codec=org.apache.hadoop.io.compress.{codec}Codec")
}

#[track_caller]
fn agrees(oracle: &mut Oracle, arguments: &str) -> Folder {
    let folder = oracle.agrees(&oracle.words(arguments), None);
    assert!(folder.values().any(|part| !part.is_empty()), "{arguments}");
    folder
}

fn sum(framing: &Framing, settings: &str) {
    let (mut oracle, io, [offset, partitioner]) = (Oracle::start(client(framing)), framing.name, BY_PREFIX);
    let stages = "-mapper './partcomb combine --group all' -combiner './partcomb combine' -reducer './partcomb reduce'";
    let job = format!(
        "-files bin/partcomb {settings} {offset} {partitioner} -io {io} {SEQUENCE_INPUT} {SEQUENCE_OUTPUT} {stages} \
         -numReduceTasks {PARTITIONS} {FOLDERS}"
    );
    agrees(&mut oracle, &job);
    let client = &oracle.client;
    client.run(&format!("partcomb streaming --check {job}")).succeeds();
    client.run(&format!("partcomb sort --io {io} out/part-*")).prints(totals(framing));

    let binary = format!("-n {PARTITIONS} -p binary --right-offset -2");
    for part in 0..PARTITIONS {
        let chosen = format!("partcomb partition --io {io} {binary} --only {part} in/* | partcomb reduce --io {io}");
        client
            .run(&format!("{chosen} | cmp - <(partcomb partition --only 0 --io {io} out/part-0000{part})"))
            .prints("");
    }
    client.run(&format!("partcomb verify --sorted {binary} out")).succeeds();
    client.run("partcomb verify --sorted out; status=$?; rm -r out; exit $status").exits(1);

    // As text, and by a partitioner that hashes the text.
    let by_text = "-D mapreduce.partition.keypartitioner.options=-k1.1,1.4 \
                   -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner";
    let stages = "-mapper cat -reducer './partcomb reduce' -numReduceTasks 2";
    agrees(&mut oracle, &format!("-files bin/partcomb {by_text} -io {io} {SEQUENCE_INPUT} {stages} {FOLDERS}"));
}

#[test]
fn rawbytes_are_summed() {
    sum(&RAW, &compressed("BLOCK", "Snappy"));
}

#[test]
fn typedbytes_are_summed() {
    sum(&TYPED, &compressed("RECORD", "Default"));
}

#[test]
fn each_stream_has_its_own_framing() {
    let mut oracle = Oracle::start(Client::new());
    oracle.client.shell.write("in/lines", b"a\tb\r\n\n\xff\nlast");
    let dump = "'od -An -v -tx1'";
    for io in ["rawbytes", "typedbytes"] {
        agrees(&mut oracle, &format!("-io {io} {SEQUENCE_OUTPUT} -mapper cat -numReduceTasks 0 {FOLDERS}"));
        agrees(&mut oracle, &format!("-D stream.reduce.input={io} -mapper cat -reducer {dump} {FOLDERS}"));
        let mapper = format!("-D stream.map.input={io} -D stream.map.output={io} -mapper cat");
        agrees(&mut oracle, &format!("{mapper} -reducer {dump} {FOLDERS}"));
    }
    // Without a command to reduce, the job's output classes are Hadoop's defaults.
    let words = oracle.words(&format!("{SEQUENCE_OUTPUT} -mapper cat {FOLDERS}"));
    assert!(oracle.hadoop(&words).unwrap_err().contains("wrong key class"));
    assert!(local(&oracle.client, &words, "out").unwrap_err().contains("mapreduce.job.output.key.class"));
}

#[test]
fn every_class_is_read_sorted_and_written() {
    let mut oracle = Oracle::start(Client::new());
    oracle.client.run("run WriteFiles classes && mkdir in").succeeds();
    let classes = oracle.client.shell.list("sequence").into_iter().filter(|name| !name.ends_with(".txt"));
    oracle.client.run(r#"for d in sequence/*/; do cp ${d}part-r-00000 in/$(basename $d); done"#).prints("");
    for format in ["", "AsText", "AsBinary"] {
        let input = format!("-inputformat org.apache.hadoop.mapred.SequenceFile{format}InputFormat");
        for io in ["text", "rawbytes", "typedbytes"].iter().take(if format.is_empty() { 3 } else { 1 }) {
            agrees(&mut oracle, &format!("-D stream.map.input={io} {input} -mapper cksum -reducer cat {FOLDERS}"));
        }
    }
    for name in classes.collect::<Vec<_>>() {
        let file = oracle.client.shell.read(&format!("in/{name}"));
        let mut rest = &file[4..];
        let [key, value] = [(); 2].map(|()| {
            let len = usize::from(*rest.split_off_first().unwrap());
            str::from_utf8(rest.split_off(..len).unwrap()).unwrap()
        });
        let job = format!(
            "-D mapreduce.job.output.key.class={key} -D mapreduce.job.output.value.class={value} {SEQUENCE_INPUT} -output out"
        );
        agrees(&mut oracle, &format!("{job} -input in/{name} {SEQUENCE_OUTPUT} -numReduceTasks 0"));
        let sorted = oracle.words(&format!("{job} -input sequence/{name} -numReduceTasks 2"));
        // A null key prints nothing, and its values come in any order.
        if !key.ends_with("NullWritable") {
            oracle.agrees(&sorted, Some(b'\t'));
        }
    }
}

#[test]
fn hadoop_reads_our_sequence_files() {
    let lines: String = (0..40_000).map(|index| format!("key{index}\t{}\n", "value".repeat(index % 20))).collect();
    let mut oracle = Oracle::start(Client::new());
    oracle.client.shell.write("many", &lines).run("head -n 300 many > few").prints("");
    let codecs = ["Default", "Gzip", "BZip2", "Snappy", "Lz4"];
    let small = codecs.into_iter().flat_map(|codec| ["RECORD", "BLOCK"].map(|kind| ("few", kind, codec)));
    for (input, kind, codec) in small.chain([("many", "NONE", "Default"), ("many", "BLOCK", "Snappy")]) {
        let job = format!("{} {SEQUENCE_OUTPUT} -mapper cat -numReduceTasks 0", compressed(kind, codec));
        let keep = format!("mkdir -p in/{input} && mv new/part-00000 in/{input}/{kind}-{codec} && rm -r new");
        oracle.client.run(&format!("partcomb streaming {job} -input {input} -output new && {keep}")).succeeds();
    }
    let copy = format!("{SEQUENCE_INPUT} -mapper cat -numReduceTasks 0 -output out");
    let copies = parts(oracle.hadoop(&oracle.words(&format!("{copy} -input in/few"))).unwrap());
    assert_eq!(copies, vec![oracle.client.shell.read("few"); 10]);

    // Splits start at sync points.
    for file in ["NONE-Default", "BLOCK-Snappy"] {
        let splits = parts(agrees(&mut oracle, &format!("-D fs.local.block.size=150000 {copy} -input in/many/{file}")));
        assert!(splits.len() > 1 && splits.concat().len() == lines.len(), "{file}");
    }
}

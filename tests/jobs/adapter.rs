//! Lines that cross the JVM in blocks, against the plain job. Both run in real Hadoop.

use fastrand::Rng;

use crate::client::Client;
use crate::oracle::{Oracle, parts};

const BOM: &[u8] = b"\xef\xbb\xbf";
/// The size of the blocks in `BlockInputFormat.java`.
const BLOCK: usize = 256 << 10;
/// It shows each byte that the mapper gets, and where each map's input ends.
const SHOWS_BYTES: &str = "-mapper 'od -An -v -tx1'";
const CODECS: [&str; 5] = ["Default", "Gzip", "BZip2", "Snappy", "Lz4"];

fn compressing(codec: &str) -> String {
    format!(
        "-D mapred.output.compress=true -D mapred.output.compression.codec=org.apache.hadoop.io.compress.{codec}Codec"
    )
}

fn rough_text(rng: &mut Rng, pieces: usize) -> Vec<u8> {
    let kinds: [&[u8]; 12] = [b"a", b"bc", b"\t", b",", b"\n", b"\n", b"\r", b"\r\n", BOM, b"\xff", b"\xc3\xa9", b"\0"];
    (0..pieces).flat_map(|_| rng.choice(kinds).unwrap()).copied().collect()
}

fn random_job(rng: &mut Rng) -> String {
    let mut generic = vec![format!("-D fs.local.block.size={}", rng.usize(7..40))];
    let mut sometimes = |one_in: u8, setting: &str| generic.extend((rng.u8(..one_in) == 0).then(|| setting.to_owned()));
    sometimes(6, "-D textinputformat.record.delimiter=,");
    sometimes(8, "-D mapreduce.input.linerecordreader.line.maxlength=5");
    sometimes(3, "-D 'mapreduce.output.textoutputformat.separator=, '");
    sometimes(4, "-D stream.map.output.field.separator=, -D stream.reduce.output.field.separator=,");
    sometimes(4, "-D stream.num.map.output.key.fields=2 -D stream.num.reduce.output.key.fields=2");
    sometimes(6, "-D stream.map.output=keyonlytext -D stream.reduce.output=keyonlytext");
    generic.extend((rng.u8(..3) == 0).then(|| compressing(rng.choice(&CODECS[..3]).unwrap())));
    // These reducers hide the order of a key's values. The second prints carriage returns.
    let steps = [
        "-mapper cat -numReduceTasks 0",
        "-mapper 'tr a \\r' -reducer NONE",
        "-mapper cat -reducer sort -numReduceTasks 2",
        "-mapper cat -reducer \"sh -c 'sort | tr b \\\\\\\\r'\"",
    ];
    let lazy = rng.choice(["", "", "-lazyOutput"]).unwrap();
    format!("{} {} {lazy}", generic.join(" "), rng.choice(steps).unwrap())
}

fn compare_seeded_jobs(module: &str, seed: u64, rounds: usize) {
    let mut rng = Rng::with_seed(seed);
    let mut oracle = Oracle::start_from(Client::new(), module);
    for _ in 0..rounds {
        let start = if rng.bool() { BOM } else { b"" };
        let shell = &oracle.client.shell;
        shell.write("in/a", [start, &rough_text(&mut rng, 40)].concat());
        shell.write("in/b", rng.choice([&b""[..], BOM, b"\r", b"\n", b"x"]).unwrap());
        oracle.boosts_with_adapter(&random_job(&mut rng));
    }
}

#[test]
fn seeded_rough_inputs_give_the_same_bytes() {
    compare_seeded_jobs("hadoop", 31, std::env::var("BOOST_ROUNDS").map_or(16, |rounds| rounds.parse().unwrap()));
}

#[test]
fn they_do_on_hadoop_2_as_well() {
    compare_seeded_jobs("hadoop2", 32, 4);
}

#[test]
fn a_split_or_a_block_may_end_at_any_byte() {
    let mut oracle = Oracle::start(Client::new());
    oracle.client.shell.write("in", [BOM, b"a\r\nb\r\r\n\n\xc3\xa9\rc"].concat());
    let by_byte = oracle.boosts_with_adapter(&format!("-D fs.local.block.size=1 {SHOWS_BYTES} -reducer NONE"));
    assert_eq!(parts(by_byte).len(), 15);

    let up_to_edge = |blocks: usize, before: &[u8]| [&vec![b'x'; blocks * BLOCK - before.len()][..], before].concat();
    let crlf_at_edge = [up_to_edge(1, b"\r"), b"\n".to_vec()].concat();
    let mut edges = [crlf_at_edge, up_to_edge(1, b"\r..")[3..].to_vec(), up_to_edge(1, b"\n")].concat();
    edges.splice(2 * BLOCK - 1..2 * BLOCK + 3, [b"\r", BOM].concat());
    oracle.client.shell.write("in", edges);
    oracle.boosts_with_adapter("-mapper cksum -reducer NONE");

    oracle.client.run("{ printf 'k\\t'; head -c 50000000 /dev/zero | tr '\\0' x; printf '\\r\\na'; } >in").succeeds();
    oracle.boosts_with_adapter("-mapper cat -reducer cat");
}

#[test]
fn every_codec_is_read_and_written_as_in_the_plain_job() {
    let mut oracle = Oracle::start(Client::new());
    let mut rng = Rng::with_seed(5);
    oracle.client.shell.write("rough", [BOM, &rough_text(&mut rng, 300_000)].concat());
    oracle.client.run("mkdir in; gzip <rough >in/a.gz; head -c 9000 rough | bzip2 >in/b.bz2; : >in/c.bz2").succeeds();
    for codec in ["Default", "Snappy", "Lz4"] {
        let job =
            format!("partcomb streaming {} -input rough -output made -mapper cat -reducer NONE", compressing(codec));
        oracle.client.run(&format!("{job} && mv made/part-* in && rm -r made")).succeeds();
    }
    oracle.boosts_with_adapter("-mapper cksum -reducer NONE");

    oracle.client.run("rm -r in; seq 90000 | sed 's/..$/\\t&/' >in").succeeds();
    for codec in CODECS {
        oracle.boosts(&format!("{} -mapper cat -reducer sort", compressing(codec)));
    }
}

#[test]
fn the_adapter_is_shipped_beside_the_jobs_own_jars() {
    let mut oracle = Oracle::start(Client::with_input("b\t1\na\t2\n"));
    let upper = "import org.apache.hadoop.io.Text; import org.apache.hadoop.mapred.*;
        public class Upper extends MapReduceBase implements Reducer<Text, Text, Text, Text> {
            public void reduce(Text key, java.util.Iterator<Text> values, OutputCollector<Text, Text> out, Reporter reporter)
                throws java.io.IOException { out.collect(new Text(key.toString().toUpperCase()), values.next()); } }";
    let named = "public class Named<K, V> extends org.apache.hadoop.mapred.TextOutputFormat<K, V> {}";
    oracle.client.shell.write("side/Upper.java", upper).write("side/Named.java", named);
    let classpath = crate::common::repository("tests/java/hadoop/target/classpath");
    let build =
        format!("cd side && javac -proc:none -cp \"$(<'{}')\" *.java && jar cf x.jar *.class", classpath.display());
    oracle.client.run(&build).succeeds();
    oracle.boosts("-libjars side/x.jar -mapper cat -outputformat Named");

    let ran = oracle
        .client
        .run("partcomb boost mapred streaming -libjars side/x.jar -input in -output out -mapper cat -reducer Upper");
    ran.says(0, &["may be a Java class"]);
    assert_eq!(oracle.client.parts(), ["A\t2\nB\t1\n"]);
}

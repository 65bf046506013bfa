//! Jobs with an order of their own, each with two maps, in Hadoop and under `partcomb streaming`.

use bstr::{BString, ByteSlice};
use fastrand::Rng;

use crate::client::Client;
use crate::oracle::{Oracle, parts};

fn order(options: &str) -> String {
    format!(
        "-D mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator \
         -D 'mapreduce.partition.keycomparator.options={options}'"
    )
}

#[test]
fn a_job_with_a_comparator_is_right_or_refused() {
    let mut oracle = Oracle::start(Client::new());
    let numeric = order("-k1,1n");
    oracle.each_map_reads("2\t1\n10\t1\n");
    assert_eq!(oracle.parts_of_job(&format!("-n 2 -p int --op sum {numeric}")), ["2\t2\n10\t2\n", ""]);
    // A combiner that groups all must print in the job's order, whoever reduces, and also from a script.
    oracle.client.shell.write("side/combine", "./partcomb combine --group all");
    for combiner in ["'./partcomb reduce'", "'./partcomb combine --group all'", "'sh side/combine'"] {
        let job = oracle.by_hand(&numeric, &format!("-mapper cat -combiner {combiner} -reducer cat"));
        assert_eq!(parts(oracle.agrees(&job, None)), ["2\t1\n2\t1\n10\t1\n10\t1\n"], "{combiner}");
    }

    // Keys that tie interleave.
    oracle.each_map_reads("a\tx\t1\na\ty\t1\n1\tz\t1\n");
    let tying = format!("--key-fields 2 --op sum {}", order("-k1,1r"));
    for more in ["--combiner none", "--reducer cat"] {
        assert_eq!(oracle.parts_of_job(&format!("{tying} {more}")), ["a\tx\t2\na\ty\t2\n1\tz\t2\n"]);
    }
    oracle.each_map_reads("1\t1\n1.0\t1\n01\t1\n");
    assert_eq!(oracle.parts_of_job(&format!("--op sum {numeric}")), ["01\t2\n1\t2\n1.0\t2\n"]);

    oracle.each_map_reads("u1\t9\nu1\t100\nu1\t10\n");
    let routed = oracle.parts_of_job(&format!("-n 2 --key-fields 2 --field 1 {}", order("-k1,1 -k2,2nr")));
    assert_eq!(routed.concat().as_bstr(), "u1\t100\nu1\t100\nu1\t10\nu1\t10\nu1\t9\nu1\t9\n");

    // The reducer's keys are not Hadoop's, though the combiner has the same arguments.
    oracle.each_map_reads("xb\t1\nya\t1\nzb\t1\n");
    let stages = "-mapper cat -combiner './partcomb reduce' -reducer 'sh -c \"cut -c2- | ./partcomb reduce\"'";
    assert_eq!(parts(oracle.agrees(&oracle.by_hand("", stages), None)), ["a\t2\nb\t4\n"]);

    // Where Hadoop places the whole line, a tag must say where that goes.
    let naming = "-mapper cat -reducer 'sh -c \"sed s/^/$mapreduce_task_partition./\"'";
    let whole = "-D stream.map.output=keyonlytext -D mapreduce.job.reduces=5";
    let placed = parts(oracle.agrees(&oracle.by_hand(whole, naming), None)).concat();
    let tagged = oracle.by_hand(whole, "-mapper './partcomb partition' -reducer cat");
    let tagged = parts(oracle.agrees(&tagged, None)).concat();
    let sorted = |text: Vec<u8>| {
        let mut lines: Vec<BString> = text.lines().map(BString::from).collect();
        lines.sort();
        lines
    };
    assert_eq!(sorted(tagged), sorted(placed.replace(".", "\t")));

    // The old names give the same order.
    oracle.each_map_reads("2\t1\n10\t1\n");
    let old = "-D mapred.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator \
               -D mapred.text.key.comparator.options=-nr";
    for options in ["-n 2 -p int", "--combiner none", "--reducer cat"] {
        assert_eq!(oracle.parts_of_job(&format!("--op sum {options} {old}"))[0], "10\t2\n2\t2\n", "{options}");
    }
    assert_eq!(oracle.parts_of_job(&format!("--op median {numeric}")), ["2\t1\n10\t1\n"]);

    // A grouping comparator hides no key from a command.
    let grouping = "-D mapreduce.job.output.group.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator \
                    -D mapreduce.partition.keycomparator.options=-k1.1,1.1";
    oracle.each_map_reads("ax\t1\nay\t2\n");
    let stages = "-mapper cat -combiner './partcomb combine' -reducer './partcomb reduce'";
    let job = oracle.by_hand(&format!("{grouping} -D stream.stderr.reporter.prefix=rep:"), stages);
    assert_eq!(parts(oracle.agrees(&job, None)), ["ax\t2\nay\t4\n"]);
    assert_eq!(oracle.last_counter("reduce records out"), 2);

    // Hadoop ties these words, and the reducer still brings each one's records together.
    oracle.each_map_reads("abc\t1\nabd\t1\n");
    let job = oracle.by_hand(&numeric, "-mapper cat -reducer './partcomb reduce'");
    assert_eq!(parts(oracle.agrees(&job, None)), ["abc\t2\nabd\t2\n"]);

    // A number ends where its field does, though the key goes on.
    oracle.each_map_reads("3\tb\t1\n20\ta\t1\n");
    let two_fields = format!("-D stream.num.map.output.key.fields=2 {}", order("-nr"));
    for (reducer, expected) in
        [("cat", "20\ta\t1\n20\ta\t1\n3\tb\t1\n3\tb\t1\n"), ("'./partcomb reduce'", "20\ta\t2\n3\tb\t2\n")]
    {
        let job = oracle.by_hand(&two_fields, &format!("-mapper cat -reducer {reducer}"));
        assert_eq!(parts(oracle.agrees(&job, None)), [expected], "{reducer}");
    }
    oracle.each_map_reads("1::10::5\n2::9::3\n3::100::4\n");
    let misaligned = format!("-D mapreduce.map.output.key.field.separator=:: {}", order("-k2,2n"));
    let job = oracle.by_hand(&misaligned, "-mapper cat -reducer uniq");
    assert_eq!(parts(oracle.agrees(&job, None)), ["2::9::3\t\n1::10::5\t\n3::100::4\t\n"]);
}

#[test]
fn sort_keys_place_and_order_as_split_does() {
    let mut oracle = Oracle::start(Client::new());
    // No two lines tie, and some end early.
    let mut rng = Rng::with_seed(4);
    let mut lines: Vec<_> =
        (0..300).map(|at| format!("{}\t{}.{at}1\tx:{at}\n", rng.i32(-9..30), rng.i32(-20..200))).collect();
    lines.extend(["7\n", "8\t-0.5\n", "9\t1000\t\n"].map(str::to_owned));
    rng.shuffle(&mut lines);
    let (first, second) = lines.split_at(140);
    let shell = &oracle.client.shell;
    shell.write("in/a", first.concat()).write("in/b", second.concat()).write("side/points", "-2\n10\n");

    for placing in
        ["-n 3", "-n 1", "-n 33 -p kafka", "-n 3 -p key-field -k 1,1", "-n 3 -p binary", "-n 4 --field 1 -p int"]
    {
        oracle.equals_split(&format!("{placing} --sort-key 1,1 --sort-key 2,2nr"), "", "cat");
    }
    let range = "-n 3 -p range --split-points side/points --sort-key 1,1n";
    oracle.equals_split(&format!("{range} --sort-key 2,2n"), "", "cat");
    for combiner in ["none", "in-mapper"] {
        oracle.equals_split(range, &format!("--op count --combiner {combiner}"), "partcomb reduce --op count");
    }
    let long = r"-n 2 -t '||' --sort-key 1,1nr";
    let mapper = r"sed 's/\t/||/g'";
    oracle.equals_split(
        long,
        &format!("--op count -m \"{mapper}\""),
        &format!("f() {{ {mapper} \"$@\" | partcomb reduce -t '||' --op count; }}; f"),
    );

    oracle.each_map_reads("LongValueSum:a\t1\n\nLongValueSum:b\t2\n");
    assert_eq!(oracle.parts_of_job("--op aggregate --sort-key 1r"), ["b\t4\na\t2\n"]);
}

//! The operations that need all of a key's values are right however often Hadoop combines.

use crate::client::Client;
use crate::data;
use crate::oracle::{Oracle, parts};

const OPS: [&str; 9] = ["var", "stddev", "pvar", "pstddev", "median", "p99.9", "top3", "bottom3", "distinct"];

#[test]
fn each_is_right_as_hadoops_combiner() {
    let mut oracle = Oracle::start(Client::new());
    let big = "100000000000000000000";
    let shell = &oracle.client.shell;
    shell
        .write("in/a", "k\t100000000000000000003\nm\t1\nm\t2\n")
        .write("in/b", "m\t9\nk\t100000000000000000001\nk\t100000000000000000002\nm\t2\n");
    let [one, two, three] = [1, 2, 3].map(|last| format!("{}{last}", &big[..20]));
    let expected = format!("k\t1\t{two}\t{three},{two}\t{one}\nm\t3.6968455021364726\t2\t9,2\t1\n");
    assert_eq!(oracle.parts_of_job("--op stddev,median,top2,bottom1 -m cat"), [expected]);

    // Each map fills its sort buffer at least three times, and so combines its own partials again.
    let records = data::records(&data::words(100), 5000);
    let (first, second) = records.split_at(records.len() / 2);
    oracle.client.shell.write("in/a", data::lines(first)).write("in/b", data::lines(second));
    for op in OPS.into_iter().chain([&*OPS.join(",")]) {
        let expected = oracle.split(&format!("partcomb reduce --op {op} in/* | partcomb split -n 2"));
        let stages = format!("-combiner './partcomb combine --op {op}' -reducer './partcomb reduce --op {op}'");
        let job = oracle.by_hand("", &format!("-numReduceTasks 2 -mapper cat {stages}"));
        assert_eq!(parts(oracle.agrees(&job, None)), expected, "{op}");
        assert!(oracle.last_counter("Combine input records") >= records.len() + 2 * 3 * 100, "{op}");
    }
}

//! Jobs on tables, in Hadoop and under `partcomb streaming`, give the parts that our own commands make.

use bstr::ByteSlice;
use fastrand::Rng;

use crate::client::Client;
use crate::oracle::{Oracle, parts};

/// Rows of a user, a place, a number and a price that may be missing, in two files.
fn write_table(oracle: &Oracle, top: [&str; 2], places: &[&str], separator: &str) {
    let mut rng = Rng::with_seed(5);
    let mut row = |number: usize| {
        let price = if rng.u32(..9) == 0 { "NA".to_owned() } else { format!("{}.{number}1", rng.i32(-5..90)) };
        [&rng.i32(-3..15).to_string(), places[rng.usize(..places.len())], &number.to_string(), &price].join(separator)
            + "\n"
    };
    let [first, second] = [0..70, 70..200].map(|numbers| numbers.map(&mut row).collect::<String>());
    oracle.client.shell.write("in/a", [top[0], &first].concat()).write("in/b", [top[1], &second].concat());
}

/// `reading` is for `reduce`, and `placing` for `split` on what that prints.
#[track_caller]
fn equals_reduce(oracle: &mut Oracle, reading: &str, job_only: &str, placing: &str) {
    let drop_header = if reading.contains("--header") { "| tail -n+2" } else { "" };
    let expected =
        oracle.split(&format!("partcomb reduce {reading} in/* {drop_header} | partcomb split --sort -n 3 {placing}"));
    assert_eq!(oracle.parts_of_job(&format!("-n 3 {reading} {job_only}")), expected, "{reading} {job_only}");
}

#[test]
fn columns_are_chosen_in_the_mapper() {
    let mut oracle = Oracle::start(Client::new());
    plain(&mut oracle);
    quoted(&mut oracle);
    under_headers(&mut oracle);
}

fn plain(oracle: &mut Oracle) {
    write_table(oracle, ["", ""], &["Oslo", "Lima", "a:b", "", "NA", "東京"], "\t");
    equals_reduce(oracle, "--by 2,1 --op count,sum:3", "", "--key-fields 2");
    equals_reduce(oracle, "--op max:3,min:3", "--combiner none -p string", "-p string");
    equals_reduce(oracle, "--by 2 --null NA --op sum:4,median:4", "-p hive-v2", "--null NA -p hive-v2");
    equals_reduce(
        oracle,
        "--key-fields 2 --op sum:3",
        "--field 1:int -p spark-sql",
        "--key-fields 2 --field 1:int -p spark-sql",
    );
    equals_reduce(oracle, "--by 3 --op median:1", "--sort-key 3,3nr", "--sort-key 1,1nr");
    let typed = "--by 1,2:bigint --null NA -p spark-sql";
    equals_reduce(oracle, "--by 2,1:bigint --null NA --op count", "-p spark-sql", typed);
    for placing in ["--by 1:int -p iceberg", "--by 1:bigint,2 --null NA -p spark-sql", "--by 2", "--null NA -p hive-v1"]
    {
        oracle.equals_split(&format!("-n 3 {placing} --sort-key 3,3n"), "", "cat");
    }
    oracle.equals_split("-n 3 --by 3:bigint -p kafka", "", "cat");
    oracle.equals_split("-n 3 --null NA --sort-key 4,4nr --sort-key 3,3n", "", "cat");

    let total = oracle.client.run("partcomb reduce --no-key --op count,sum:3 in/*").succeeds();
    assert_eq!(total, "200\t19900\n");
    assert_eq!(oracle.parts_of_job("-n 3 --no-key --op count,sum:3").concat().as_bstr(), total);

    oracle.each_map_reads("a\tb\n\na\tb\na\nc\t1\n");
    for combiner in ["in-mapper", "none"] {
        let counts = oracle.parts_of_job(&format!("-n 2 --whole-line --op count --combiner {combiner}")).concat();
        let mut counts: Vec<_> = counts.to_str().unwrap().lines().collect();
        counts.sort();
        assert_eq!(counts, ["\t2", "a\t2", "a\tb\t4", "c\t1\t2"]);
    }
}

fn quoted(oracle: &mut Oracle) {
    let places = ["Oslo", "\"Oslo\"", "\"Portland, OR\"", "\"Portland, ME\"", "\"5\"\" disk\"", "\"NA\"", "NA", "a b"];
    write_table(oracle, ["", ""], &places, ",");
    equals_reduce(oracle, "--csv --by 2 --null NA --op count,mean:4,top2:3", "", "--csv --null NA");
    equals_reduce(
        oracle,
        "--csv --by 2,1 --op sum:3",
        "--combiner none --sort-key 1,1nr",
        "--csv --by 1,2 --sort-key 2,2nr",
    );
    oracle.equals_split("-n 3 --csv --by 2 --sort-key 2,2 --sort-key 3,3nr", "", "cat");

    // However it is quoted, a key's lines are neighbours.
    let job = oracle.job("-n 3 --csv --by 2 --reducer './partcomb reduce --csv --by 2 --op count --group adjacent'");
    let expected = oracle.split("partcomb reduce --csv --by 2 --op count in/* | partcomb split -n 3 --csv");
    assert_eq!(parts(oracle.agrees(&job, None)), expected);

    oracle.each_map_reads("\"two\nlines\",1\n");
    for options in ["--csv", "--csv --op sum"] {
        assert!(oracle.hadoop(&oracle.job(options)).unwrap_err().contains("line end"), "{options}");
    }
}

fn under_headers(oracle: &mut Oracle) {
    write_table(
        oracle,
        ["user,place,id,price\n", "\u{feff}Sales\r\nID,Place,user,price\r\n"],
        &["Oslo", "Lima", "Rome"],
        ",",
    );
    // Without whole files, these blocks would make many splits.
    let small_blocks = "-D fs.local.block.size=300";
    equals_reduce(oracle, "--csv --header --by place --op sum:id,count", small_blocks, "--csv");
    equals_reduce(oracle, "-t , --header --by place --op sum:id", "--combiner none", "-t ,");

    write_table(oracle, ["Sales\nuser\tplace\tid\tprice\n"; 2], &["Oslo", "Lima", "Rome"], "\t");
    let expected = oracle.split("tail -qn+3 in/* | partcomb split -n 3 --by 2 --sort-key 3,3n");
    for top in ["--header --by place", "--skip-lines 2 --by 2"] {
        assert_eq!(oracle.parts_of_job(&format!("-n 3 {top} --sort-key 3,3n {small_blocks}")), expected, "{top}");
    }
}

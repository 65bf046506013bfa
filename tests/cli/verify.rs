use serde_json::json;

use crate::assert_fits_a_terminal;
use crate::common::{Shell, pipe};

/// A folder `out` of 2,000 records with three fields.
fn with_parts(options: &str) -> Shell {
    let shell = Shell::new();
    let records: String =
        (0..2000).map(|number| format!("clé{}:{}\tb{}\tc{number}\n", number % 701, number % 3, number % 89)).collect();
    shell.pipe(&format!("partcomb split --sort -o out {options}"), records).prints("");
    shell
}

#[test]
fn right_parts_pass_and_the_count_is_inferred() {
    let shell = with_parts("-n 4");
    shell.write("out/.part-00000.crc", b"crc\0").write("out/_logs/history", "x");
    let report = "Read 2,000 records in 4 files.\n\
                  Inferred -n 4: the highest partition found is 3.\n\n\
                  OK: every record is where -n 4 -p text puts it, and in key order.\n";
    for paths in ["out", "out/*"] {
        shell.run(&format!("partcomb verify --sorted {paths}")).prints(report);
    }
}

#[test]
fn one_moved_line_fails_and_is_shown() {
    let shell = with_parts("-n 10");
    shell.write("out/part-00007", "hello\t1\n");
    let report = shell.run("partcomb verify out").exits(1);
    assert!(report.to_string().contains("FAILED: 1 record (0.1%) misplaced under -n 10 -p text.\n  out/part-00007:1: \"hello\" found in 7, expected in 3\n"), "{report}");
    assert_fits_a_terminal(&report);

    let report = shell.run("partcomb verify --detect --json out").json(1);
    assert_eq!((&report["options"], &report["misplaced"]), (&json!(["-n", "10", "-p", "text"]), &json!(1)));
    assert_eq!(report["search"]["passing"], json!([]));
}

#[test]
fn the_json_report_has_every_finding() {
    let report = pipe("partcomb verify --tagged -n 10 --sorted --json", "3\thello\n\n3\tapple\n").json(1);
    let faults = json!([
        { "problem": "misplaced", "file": "stdin", "line": 3, "key": "apple", "found": 3, "expected": 1, "after": null },
        { "problem": "out_of_order", "file": "stdin", "line": 3, "key": "apple", "found": 3, "expected": null, "after": "hello" },
    ]);
    let expected = json!({
        "ok": false, "records": 2, "files": 1, "partitions": 10, "partitions_inferred": false,
        "options": ["-n", "10", "-p", "text"], "misplaced": 1, "out_of_order": 1, "faults": faults,
        "partitions_without_file": null,
        "search": { "passing": [], "confirmed": false, "conclusive": false, "scattered": null },
        "lost_partitions": 0, "unpredictable": 0, "order": "keys",
    });
    assert_eq!(report, expected);
}

#[test]
fn detection_names_the_set_up_and_a_failed_check_suggests_it() {
    let set_ups = [
        "-n 7 -p kafka",
        "-n 12 -p spark-sql",
        "-n 6 -p sarama",
        "-n 5 --key-fields 2 -p text",
        "-n 6 --key-fields 2 -p key-field -k 2,2",
        "-n 9 -p hive-v2 --prefix :",
        "-n 8 -p librdkafka --field 3",
    ];
    for options in set_ups {
        let shell = with_parts(options);
        for (command, status) in [("partcomb verify --detect out", 0), ("partcomb verify out", 1)] {
            let report = shell.run(command).exits(status);
            assert!(report.to_string().contains(&format!("\n  {options}\n")), "{options}: {report}");
            assert_fits_a_terminal(&report);
        }
        shell.run(&format!("partcomb verify {options} out")).succeeds();
    }
}

#[test]
fn detection_finds_a_count_above_the_parts_that_are_there() {
    let shell = with_parts("-n 11 -p kafka");
    let report = shell.run("rm out/part-00010; partcomb verify --detect --json out").json(1);
    assert_eq!(report["lost_partitions"], 1);
    assert_eq!(
        report["search"],
        json!({ "passing": [["-n", "11", "-p", "kafka"]], "confirmed": true, "conclusive": true, "scattered": null })
    );
}

#[test]
fn detection_says_when_it_cannot_tell() {
    let report = pipe("partcomb verify --tagged --detect", "3\thello\n".repeat(500)).succeeds();
    assert!(report.to_string().contains("too few keys to tell"), "{report}");
    let shell = with_parts("-n 3 -p range --split-points <(printf 'clé3\\nclé6\\n')");
    assert!(shell.run("partcomb verify --detect out").exits(1).to_string().contains("--split-points"));
}

#[test]
fn tagged_lines_come_from_java_or_kafka() {
    pipe("partcomb verify --tagged -n 10 -p kafka", "Partition:7\tapple\t{}\n3\t東京\n1\t\n").succeeds();
    pipe("seq 1000 | partcomb partition -n 13 | partcomb verify --tagged", "").succeeds();
    pipe("partcomb verify --tagged -n 10", "3\thello\n\nhello\t3\n").says(3, &["stdin:3:", "not a partition"]);
    pipe("partcomb verify --tagged -n 10 -p int", "3\t3\n\n3\tx\n").says(3, &["stdin:3:", "NumberFormatException"]);
}

#[test]
fn other_engines_names_and_compressed_parts_are_read() {
    let shell = with_parts("-n 3");
    shell.run("cd out; mv part-00000 000000_0; gzip < part-00001 > part-r-00001.gz; rm part-00001; mkdir day=1; mv part-00002 day=1/part-00000-x_00002.c000.csv").prints("");
    assert_eq!(shell.run("partcomb verify --json out").json(0)["records"], 2000);
    shell.write("out/notes.txt", "x").run("partcomb verify out").says(2, &["notes.txt", "--tagged"]);
}

#[test]
fn checking_nothing_is_no_pass() {
    let shell = Shell::new();
    shell.run("partcomb split -n 3 -o out; partcomb verify out").says(3, &["no record"]);
    shell.run("rm out/part-*; partcomb verify out").says(3, &["no part file"]);
    shell.write("out/part-00000", "a\n").run("partcomb verify out | grep -q 'no record can be misplaced'").prints("");
    shell.write("out/part-00003", "").run("partcomb verify out | grep -q '2 partitions with no file'").prints("");
    assert_eq!(shell.run("partcomb verify --json out").json(0)["partitions_without_file"], 2);
}

#[test]
fn a_date_or_a_dot_in_a_name_hides_no_partition() {
    let shell = with_parts("-n 4");
    let names = ["example.com-r-00000", "bucket_00001", "part-00002_20240101", "20240101_part-00003"];
    for (part, name) in names.iter().enumerate() {
        shell.run(&format!("mv out/part-0000{part} out/{name}")).prints("");
    }
    assert_eq!(shell.run("partcomb verify --json out").json(0)["partitions"], 4);
}

#[test]
fn a_part_is_bytes_even_if_it_starts_like_a_byte_order_mark() {
    pipe("partcomb split -n 4 -o out 2>/dev/null && partcomb verify -n 4 out", "b\t1\n\u{feff}b\t1\n").succeeds();
}

#[test]
fn typed_keys_may_be_sorted_as_bytes_or_by_value_but_all_in_one_way() {
    let (shell, verify) = (Shell::new(), "partcomb verify -n 2 -p int --sorted iw");
    let says = |status, command: &str, words: &str| {
        let report = shell.run(command).exits(status).to_string().replace('\n', " ");
        assert!(report.contains(words), "{report}");
    };
    shell.write("iw/part-r-00000", "2\t1\n10\t1\n");
    says(0, verify, "in key order, as numbers.");
    shell.write("iw/part-r-00001", "11\t1\n3\t1\n");
    says(1, verify, "1 record (25%) out of key order");
    shell.write("iw/part-r-00000", "10\t1\n2\t1\n");
    says(0, verify, "in key order, as bytes.");
    shell.write("part-00000", "b,\nb,-5\nb,9\nb,10\nb!,1\n");
    says(0, "partcomb verify -n 1 -p spark-sql --csv --null '' --by 1,2:int --sorted part-00000", "as values.");
}

#[test]
fn sort_keys_are_checked_in_parts_tagged_lines_and_csv() {
    let (shell, order) = (Shell::new(), "--sort-key 1,1 --sort-key 2,2nr");
    let data: String = (0..3000).map(|row| format!("u{}\t{}\n", row % 11, row * 7 % 1000)).collect();
    shell.pipe(&format!("partcomb split -n 3 {order} -o out"), data).prints("");
    assert_eq!(shell.run(&format!("partcomb verify {order} --json out")).json(0)["order"], "sort_keys");
    shell.run("partcomb verify --sort-key 1,1 --sort-key 2,2r out").exits(1);

    let report =
        pipe("partcomb verify --tagged -n 1 --csv --sort-key 2,2n --json", "0,\"a,\n9\",\"2\"\n0,b,10\n0,c,9\n")
            .json(1);
    let fault = &report["faults"][0];
    assert_eq!(json!([report["out_of_order"], fault["line"], fault["after"]]), json!([1, 4, "b,10"]));
    pipe("partcomb verify --tagged -n 1 --sort-key 2,2n", "0\ta\t1\n0\tb\tten\n").says(3, &["stdin:2:", "ten"]);
}

#[test]
fn the_order_of_more_partitions_than_fit_the_memory_is_still_checked() {
    let shell = Shell::new();
    // Each key is its own partition, and the second round is below the first in every thousandth.
    let tags =
        r#"for round in 1 2; do seq 20000 | awk -v r=$round '{ print $1 "\t" $1 "\t" ($1 % 1000 ? r : -r) }'; done"#;
    shell.run(&format!("{tags} >tagged")).prints("");
    let verify = "partcomb verify --tagged -n 2147483647 -p int --sort-key 2,2n --json tagged";
    let report = shell.run(verify).json(1);
    assert_eq!(
        json!([report["misplaced"], report["out_of_order"], report["faults"][4]["line"]]),
        json!([0, 20, 25_000])
    );
    assert_eq!(shell.run(&format!("{verify} --memory 32K")).json(1), report);
    shell.run(&format!("TMPDIR=nowhere {verify} --memory 32K")).says(4, &["nowhere", "TMPDIR"]);
}

#[test]
fn the_report_does_not_depend_on_the_threads() {
    let shell = Shell::new();
    shell.run("seq -f 'a-key-of-some-length-%g' 60000 | partcomb split -n 16 -p kafka -o out").prints("");
    shell.run("mv out/part-00003 out/x; mv out/part-00009 out/part-00003; mv out/x out/part-00009").prints("");
    let report = |threads| shell.run(&format!("partcomb verify -p kafka --sorted --threads {threads} out")).exits(1);
    assert_eq!(report(1), report(9));
}

/// The report, on one line.
fn report(shell: &Shell, arguments: &str, status: i32) -> String {
    let report = shell.run(&format!("partcomb verify {arguments}")).exits(status);
    assert_fits_a_terminal(&report);
    report.to_string().replace('\n', " ")
}

#[test]
fn half_a_folder_fails() {
    for (partitioner, parts, lost) in [("text", 8, "[4-7]"), ("spark-sql", 9, "[3-8]"), ("kafka", 7, "[1-6]")] {
        let (shell, kept) = (Shell::new(), &lost[1..2]);
        shell.run(&format!("seq 1000 | partcomb split -n {parts} -p {partitioner} -o out")).prints("");
        shell.run(&format!("rm out/part-0000{lost}")).prints("");
        for paths in ["out", "out/*"] {
            let text = report(&shell, &format!("-p {partitioner} {paths}"), 1);
            assert!(text.contains(&format!("only the first {kept} of {parts} partitions")), "{text}");
        }
        report(&shell, &format!("-p {partitioner} -n {parts} out"), 1);
        report(&shell, &format!("-p {partitioner} -n {kept} out"), 0);
    }
    pipe("seq 1000 | partcomb partition -n 8 | grep '^[0-3]' | partcomb verify --tagged", "").exits(1);
}

#[test]
fn a_missing_part_fails_where_an_empty_one_is_too_unlikely() {
    let shell = Shell::new();
    shell.run("seq 1000 | partcomb split -n 8 -o out; rm out/part-00005").prints("");
    for options in ["-n 8", "", "--detect"] {
        assert!(report(&shell, &format!("{options} out"), 1).contains("no file for 1 partition, the first being 5"));
    }
    // These parts are picked on purpose.
    report(&shell, "-n 8 out/part-00003", 0);
    report(&shell, "-n 8 out/part-0000[01]", 0);
    shell.write("out/part-00005", "");
    report(&shell, "-n 8 out", 0);

    let buckets = "for n in 1 2 3; do mkdir -p data/id_bucket=$n; mv ice/part-0000$n data/id_bucket=$n/rows; done";
    shell.run(&format!("seq 1000 | partcomb split -n 4 -p iceberg -o ice; {buckets}")).prints("");
    report(&shell, "-n 4 data", 1);
    report(&shell, "-n 4 data/id_bucket=[12]", 0);
}

#[test]
fn a_table_with_no_files_for_its_empty_buckets_passes() {
    let cases = [
        ("seq 20", "-n 16 -p spark-sql"),
        ("seq 5 | awk '{ for (i = 0; i < 9000; i++) print }'", "-n 8 -p hive-v2"),
        ("seq 2 2 4000", "-n 8 -p hive-v1 --by 1:int"),
        ("seq 4000", "-n 31 -p hive-v1"),
    ];
    for (keys, options) in cases {
        let shell = Shell::new();
        shell.run(&format!("{keys} | partcomb split {options} -o out; find out -empty -delete")).prints("");
        assert!(report(&shell, &format!("{options} out"), 0).contains("with no file"), "{options}");
    }
    pipe("seq 10 10 5000 | partcomb split -o out; partcomb verify -p int out", "").succeeds();
}

#[test]
fn a_tuple_names_its_scala_and_verify_tries_both() {
    pipe("partcomb partition -n 1000 -p spark-rdd --by 1,2", "a\tb\n").says(2, &["--scala 2.12", "--scala 2.13"]);
    for scala in ["2.12", "2.13"] {
        let (shell, options) = (Shell::new(), format!("-n 5 -p spark-rdd --scala {scala} --by 1,2"));
        shell.run(&format!("seq 400 | paste - - | partcomb split {options} -o out")).prints("");
        for asked in ["-p spark-rdd --by 1,2", "--detect"] {
            assert!(report(&shell, &format!("{asked} out"), 0).contains(&format!("where {options} puts")), "{asked}");
        }
    }
}

#[test]
fn hives_varchar_is_named_though_hadoops_default_hashes_alike() {
    let shell = Shell::new();
    shell.run("(echo k; seq -f u%g 300) | partcomb split -n 4 -p hive-v1 --header --by k:varchar -o out").prints("");
    let text = report(&shell, "-p hive-v1 --header --by k out", 1);
    assert!(text.contains("-p hive-v1 --by k:varchar") && !text.contains("-p text"), "{text}");
}

#[test]
fn keys_in_two_partitions_are_traced_to_two_kafka_clients() {
    let shell = Shell::new();
    let produce = |second: &str| {
        let topic = format!("for p in kafka {second}; do seq -f user%g 300 | partcomb partition -n 6 -p $p; done");
        shell.run(&format!("{topic} >topic")).prints("");
        report(&shell, "--tagged -p kafka topic", 1)
    };
    for second in ["librdkafka", "sarama"] {
        assert!(produce(second).contains(&format!("each is where -p kafka or -p {second} puts it")), "{second}");
    }
    assert!(!produce("text").contains("Kafka clients"));
}

//! `verify --detect` on what the engines write.

use serde_json::json;

use crate::common::{Shell, pipe, repository};

/// Rows of a name, an integer, a date, a decimal and a double, in which the integer is sometimes `null`.
fn table(separator: &str, null: &str) -> String {
    let row = |row: i64| {
        let id = if row % 50 == 49 && null != "none" { null.to_owned() } else { (row * 7919 % 401 - 99).to_string() };
        let day = format!("2026-{:02}-{:02}", row % 12 + 1, row % 23 + 1);
        [format!("u{}", row % 97), id, day, format!("{}.{:02}", row % 83, row % 7), format!("{row}.5")].join(separator)
    };
    (0..400).map(|index| row(index) + "\n").collect()
}

/// The first set-up that is found, which must pass when it is typed again.
fn detected(shell: &Shell, paths: &str) -> String {
    let report = shell.run(&format!("partcomb verify --detect --json {paths}")).json(0);
    assert_eq!(report["search"]["conclusive"], true, "{report}");
    let words: Vec<_> = report["options"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect();
    let tagged = if report["partitions_without_file"].is_null() { "--tagged" } else { "" };
    shell
        .run(&format!("partcomb verify {tagged} '{}' {}", words.join("' '"), paths.rsplit(' ').next().unwrap()))
        .succeeds();
    words.join(" ")
}

#[test]
fn types_columns_pairs_and_dialects_are_found() {
    let headed = |text: String| "name,id,day,price,size\n".to_owned() + &text;
    let cases = [
        ("-n 8 -p spark-sql --by 2:bigint", table("\t", "none")),
        ("-n 7 -p hive-v2 --by 3:date", table("\t", "none")),
        ("-n 5 -p iceberg --by 4:decimal(18,2)", table("\t", "none")),
        ("-n 6 -p flink --by 5:double", table("\t", "none")),
        ("-n 9 -p spark-sql --by 3:date,1", table("\t", "none")),
        ("-n 9 -p text --by 3,1", table("\t", "none")),
        ("-n 8 -p spark-sql --csv --by 2:int --null=", table(",", "")),
        ("-n 8 -p spark-sql --csv --header --by id:bigint,name --null=", headed(table(",", ""))),
        (r"-n 16 -p hive-v2 -t \x01 --by 2:int --null \x5cN", table("\x01", r"\N")),
        ("-n 30 -p hive-v1 --by 1:varchar,3:date", table("\t", "none")),
        ("-n 5 -p spark-rdd -t , --by 1:double --brackets", (0..200).map(|n| format!("({n}.1,x)\n")).collect()),
        ("-n 5 -p int -t , --brackets", (0..200).map(|n| format!("({n},0.5)\n")).collect()),
        (
            "-n 5 -p spark-rdd --scala 2.12 -t , --by 1,2:int --brackets",
            (0..200).map(|n| format!("((u{n},{n}),1)\n")).collect(),
        ),
    ];
    for (options, data) in cases {
        let shell = Shell::new();
        shell.pipe(&format!("partcomb split -o out '{}'", options.replace(' ', "' '")), data).succeeds();
        assert_eq!(detected(&shell, "out"), options);
    }
}

#[test]
fn sparks_own_files_need_no_options() {
    let folder = repository("tests/data/spark/snappy-csv");
    assert_eq!(detected(&Shell::new(), folder.to_str().unwrap()), "-n 3 -p spark-sql --csv --by 1:int --null=");
}

#[test]
fn kafkas_console_output_is_taken_for_tagged() {
    let shell = Shell::new();
    let console = r#"seq 300 | partcomb partition -n 6 -p kafka --by 1:bigint |
        awk -v OFS='\t' '{ print "CreateTime:17" NR, "Partition:" $1, "Offset:" NR, NR % 40 ? $2 : "null", "{}" }' >log"#;
    shell.run(console).prints("");
    assert_eq!(detected(&shell, "log"), "-n 6 -p kafka --by 1:bigint --null null");
    assert_eq!(shell.run("cat log | partcomb verify --detect --json").json(0)["unpredictable"], 7);
    shell.write("notes", "a\tb\n").run("partcomb verify --detect notes").says(2, &["gives no partition"]);
}

#[test]
fn a_null_that_the_sample_missed_and_parts_that_are_missing_are_found() {
    let shell = Shell::new();
    let split = r"(seq 40000; echo '\N') | partcomb split -n 12 -p hive-v2 --by 1:int --null '\N' -o out";
    shell.run(&format!("{split} && rm out/part-0001[01]")).prints("");
    let report = shell.run("partcomb verify --detect --json out").json(1);
    assert_eq!(report["options"], json!(["-n", "12", "-p", "hive-v2", "--by", "1:int", "--null", r"\x5cN"]));
    assert_eq!(report["lost_partitions"], 2);
}

#[test]
fn named_columns_leave_only_the_types_and_the_partitioner_to_find() {
    let (shell, options) = (Shell::new(), "-n 8 -p hive-v2 --by 3:date,1,2:bigint");
    shell.pipe(&format!("partcomb split -o out {options}"), table("\t", "none")).prints("");
    assert_eq!(detected(&shell, "--by 3,1,2 out"), options);
}

#[test]
fn a_failed_check_names_typed_keys_as_the_cause() {
    let shell = Shell::new();
    shell.run("seq 500 | partcomb split -n 4 -p spark-sql --by 1:bigint -o out").prints("");
    let report = shell.run("partcomb verify -p spark-sql out").exits(1).to_string();
    assert!(report.contains("\n  -n 4 -p spark-sql --by 1:bigint\n"), "{report}");
    assert!(report.contains("typed, composite and null keys") && !report.contains("moved"), "{report}");
}

#[test]
fn shuffled_records_fit_nothing_however_wide_the_search() {
    let mut rng = fastrand::Rng::with_seed(15);
    for (parts, rows) in [(2, 40), (2, 400), (3, 30), (4, 20), (16, 100)] {
        let (shell, mut files) = (Shell::new(), vec![String::new(); parts]);
        table(",", "").split_inclusive('\n').take(rows).for_each(|row| files[rng.usize(..parts)] += row);
        files.iter().enumerate().for_each(|(part, rows)| _ = shell.write(&format!("out/part-{part:05}"), rows));
        let report = shell.run("partcomb verify --detect --json out").json(1);
        assert_eq!((&report["options"], &report["search"]["passing"]), (&json!(null), &json!([])));
    }
}

#[test]
fn when_nothing_fits_a_key_in_two_parts_marks_a_real_fault() {
    let tagged =
        |part: fn(usize) -> usize| (0..300).map(|row| format!("{}\tk{}\n", part(row), row % 100)).collect::<String>();
    let text = |input| pipe("partcomb verify --detect", input).exits(1).to_string().replace('\n', " ");
    let by_table = tagged(|row| (row % 100).pow(2) / 7 % 3);
    assert!(text(by_table.clone()).contains("none of the 100 keys is in more than one part"));
    assert!(
        text(by_table + "2\tk1\n").contains("1 of the 100 keys is in more than one part, such as \"k1\" in 0 and 2")
    );
    let scattered = json!({ "keys": 100, "of": 100, "kafka_clients": null, "complete": true, "example": { "key": "k0", "found": [0, 2] } });
    assert_eq!(
        pipe("partcomb verify --detect --json", tagged(|row| row % 3)).json(1)["search"]["scattered"],
        scattered
    );
}

#[test]
fn a_record_at_the_top_of_every_part_is_no_header() {
    let shell = Shell::new();
    shell
        .run(r"seq -f 'k%g' 200 | sed 's/$/\t1/' | partcomb split -n 2 -o out; sed -i '1i a\t1' out/part-*")
        .prints("");
    assert_eq!(shell.run("partcomb verify --detect --json out").json(1)["misplaced"], 1);
}

#[test]
fn one_partition_proves_nothing() {
    let shell = Shell::new();
    let report = shell.run("seq 0 10 9000 >part-00000; partcomb verify --detect --json part-00000").json(0);
    assert_eq!(json!([report["partitions"], report["search"]["conclusive"]]), json!([1, false]));
}

#[test]
fn binary_records_are_searched_by_their_keys() {
    let record = |key: u32| [4, key * 7919, 0].map(u32::to_be_bytes).concat();
    let (shell, records) = (Shell::new(), (0..200).flat_map(record).collect::<Vec<_>>());
    shell.pipe("partcomb split --io rawbytes -n 5 -p kafka -o out", records).prints("");
    assert_eq!(shell.run("partcomb verify --io rawbytes --detect --json out").json(0)["options"][3], "kafka");
}

#[cfg(feature = "parquet")]
#[test]
fn three_columns_are_found_where_the_file_gives_their_types() {
    let folder = repository("tests/data/spark/legacy");
    assert_eq!(detected(&Shell::new(), folder.to_str().unwrap()), "-n 3 -p spark-sql --by price,total,moment");
}

#[test]
fn the_offsets_of_binary_partitioner_are_found() {
    let shell = Shell::new();
    let mut rng = fastrand::Rng::with_seed(5);
    let key = |_| (0..rng.usize(8..12)).map(|_| rng.alphabetic()).chain(['\n']).collect::<String>();
    shell.write("keys", (0..500).map(key).collect::<String>());
    for (left, right) in [(0, 3), (2, -2), (-4, -1)] {
        let options = format!("-p binary --left-offset {left} --right-offset {right}");
        let script =
            format!("rm -rf out; partcomb split -n 5 {options} -o out keys; partcomb verify --detect --json out");
        let report = shell.run(&script).json(0);
        let found = Vec::from_iter(report["options"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()));
        assert!(found.contains(&"binary") && report["search"]["conclusive"] == true, "{report}");
        shell.run(&format!("partcomb verify {} out", found.join(" "))).succeeds();
    }
}

#[test]
fn where_nothing_fits_under_spark_sql_its_own_murmur3_is_named() {
    let shell = Shell::new();
    let script = "seq 900 | awk '{ print int($1 * $1 / 7) % 4 \"\\tkey\" $1 }' | partcomb verify --tagged -p spark-sql";
    let report = shell.run(script).exits(1).to_string().replace('\n', " ");
    assert!(report.contains("Spark's Murmur3 differs from the stock one"), "{report}");
}

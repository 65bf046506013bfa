//! Keys with types, several columns or nulls. The partitions are those that each engine gave.

use serde_json::json;

use crate::common::{Shell, pipe};

fn partitions(options: &str, input: &str) -> String {
    let tagged = pipe(&format!("partcomb partition {options} | grep -o '^[0-9]*' | xargs"), input).succeeds();
    tagged.to_string().trim_end().to_owned()
}

#[test]
fn each_engine_places_its_own_kind_of_key() {
    let cases = [
        ("-n 4 -p spark-sql --by 1:bigint", "1\n2\n3\n42\n", "1 0 3 0"),
        ("-n 4 -p spark-sql --by 1:int", "1\n+2\n 3\n042\n", "3 2 3 1"),
        ("-n 4 -p spark-sql --by 1,2", "u1\tc1\nu2\tc2\nu3\tc3\n", "3 1 0"),
        ("-n 4 -p spark-sql --csv --header --by user,item", "item,user\nc1,\"u1\"\nc2,u2\n", "3 1"),
        ("-n 8 -p spark-sql --csv --null ''", ",a\n\"\",b\n", "2 4"),
        ("-n 16 -p hive-v2 --by 1:int", "300000\n", "8"),
        (r"-n 30 -p hive-v1 --by 1:varchar --null '\N'", "test string\n\\N\n", "20 0"),
        ("-n 6 -p kafka --by 1:bigint", "1\n2\n3\n", "0 0 1"),
        ("-n 4 -p iceberg", "u1\nu2\nu3\n", "0 1 1"),
        ("-n 10 -p flink --by 2:bigint", "a\t-1\n", "7"),
        ("-n 4 -p spark-sql --by 1:bigint --prefix :", "1:a\n42:b\n", "1 0"),
        ("-n 5 -p spark-rdd -t , --brackets --by 1:int --null null", "(84,0.5)\n(-1,0.5)\n(null,1)\n", "4 4 0"),
    ];
    for (options, input, expected) in cases {
        assert_eq!(partitions(options, input), expected, "{options}");
    }
    let tuples = partitions("-n 97 -p spark-rdd --scala 2.13 -t , --brackets --by 1,2:int", "((a,1),0.5)\n((b,2),x)\n");
    assert_eq!(tuples, partitions("-n 97 -p spark-rdd --scala 2.13 --by 1,2:int", "a\t1\nb\t2\n"));
}

#[test]
fn to_hadoop_columns_are_one_key_and_no_text_is_missing() {
    assert_eq!(partitions("-n 97 --by 3,1", "a\tb\tc\n"), partitions("-n 97 --key-fields 2", "c\ta\n"));
    assert_eq!(partitions("-n 10 --null hello", "hello\napple\n"), "3 1");
}

#[test]
fn what_cannot_be_placed_is_refused_and_not_guessed() {
    let cases: [(&str, &str, i32, &[&str]); 9] = [
        ("-p spark-sql --by 1:int", "1\n2147483648\n", 3, &["stdin:2:", "\"2147483648\" is not an int"]),
        ("-p spark-sql --by 1:int,2:date", "1\t2024-01-01\n2\t2024-13-01\nx\t\n", 3, &["stdin:2:", "not a date"]),
        ("-p spark-sql --by 2:bigint", "a\t\n", 3, &["--null ''"]),
        ("-p kafka --null null", "a\nnull\n", 3, &["stdin:2:", "random partition"]),
        ("-p hive-v1 --by 1:timestamp", "2024-01-01 10:00:00\n", 3, &["time zone", "+01:00"]),
        ("-p iceberg --by 1:double", "", 2, &["no type double"]),
        ("-p iceberg --by 1,2", "", 2, &["no key of 2 columns"]),
        ("--by 1:bigint", "", 2, &["text has no type bigint", "-p"]),
        ("-p spark-sql --by 1,2 --prefix :", "", 2, &["no prefix"]),
    ];
    for (options, input, status, words) in cases {
        pipe(&format!("partcomb partition -n 4 {options}"), input).says(status, words);
    }
}

#[test]
fn split_verify_skew_and_explain_agree_with_partition() {
    let (shell, key) = (Shell::new(), r"-n 4 -p spark-sql --by 2:bigint --null '\N'");
    shell.write("data", "a\t1\nb\t01\nc\t42\nd\t3\ne\t\\N\n");
    shell.run(&format!("partcomb split {key} -o out data && partcomb verify {key} out")).succeeds();
    assert_eq!(shell.read("out/part-00001"), "a\t1\nb\t01\n");
    let report = shell.run(&format!("partcomb skew {key} --json data")).json(0);
    assert_eq!((&report["loads"][0]["records"], &report["distinct_keys"]), (&json!([1, 2, 1, 1]), &json!(4)));
    assert_eq!(report["hot_keys"][0], json!({ "key": "1", "records": 2, "margin": 0, "partitions": [1] }));
    let result = &shell.run(&format!(r"partcomb explain {key} --json 'a\t1'")).json(0)["keys"][0]["results"][0];
    assert_eq!((&result["hash"], &result["partition"]), (&json!(-1712319331), &json!(1)));
}

#[test]
fn explain_shows_each_type_that_a_key_may_have() {
    let rows = |key: &str| {
        let script = format!("partcomb explain -n 4 '{key}' | awk '/^spark-sql --by/ {{ print $3, $4 }}' | xargs");
        pipe(&script, "").succeeds().to_string()
    };
    assert_eq!(rows("42"), "1:int 1 1:bigint 0\n");
    assert_eq!(rows("2024-01-01"), "1:date 1\n");
    assert_eq!(rows("hello"), "\n");
    pipe("partcomb explain -n 4 -p spark-sql 42", "").says(0, &["as int to 1, as bigint to 0", "--by"]);
    let named = pipe(r"partcomb explain -n 4 -p spark-sql --by user,item --json 'u1\tc1'", "").json(0);
    assert_eq!(named["keys"][0]["results"][0]["partition"], 3);
    let report =
        pipe("partcomb explain -n 2147483647 -- -1234567890123.25 '2024-01-01 10:00:00.123456'", "").succeeds();
    assert!(report.to_string().contains("depends on the zone"), "{report}");
    crate::assert_fits_a_terminal(&report);
}

#[test]
fn a_null_kafka_key_may_be_anywhere() {
    let console = "CreateTime:1700000000000\tPartition:0\tOffset:7\t1\tv\n\
                   CreateTime:1700000000001\tPartition:5\tOffset:8\tnull\tv\n\
                   NO_TIMESTAMP\tPartition:1\tOffset:0\tNO_HEADERS\t3\tv\n";
    let verify = "partcomb verify --tagged -n 6 -p kafka --by 1:bigint --null null";
    let report = pipe(&format!("{verify} --json"), console).json(0);
    assert_eq!((&report["records"], &report["unpredictable"]), (&json!(3), &json!(1)));
    assert!(pipe(verify, console).succeeds().to_string().contains("Not checked: 1 record with a null key"));
    let report = pipe("partcomb skew -n 6 -p kafka --by 1:bigint --null null --json", "1\nnull\n3\n").json(0);
    assert_eq!((&report["loads"][0]["records"], &report["unplaced"]), (&json!([1, 1, 0, 0, 0, 0]), &json!(1)));
    // The release counted fields from the one after the partition.
    pipe("partcomb verify --tagged -n 10 -p kafka --field 2", "Partition:7\tOffset:1\tapple\n").succeeds();
}

#[test]
fn icebergs_folders_give_the_buckets() {
    let (shell, file) = (Shell::new(), "00007-1-6f1a2b3c-00001.csv");
    shell.write("t/metadata/v1.metadata.json", "{}");
    for (bucket, keys) in [("0", "u1\n"), ("1", "u2\nu3\n"), ("null", "\\N\n")] {
        shell.write(&format!("t/data/id_bucket={bucket}/{file}"), keys);
    }
    let verify = r"partcomb verify -n 4 --null '\N' --json t";
    assert_eq!(shell.run(verify).json(0)["options"][3], "iceberg");
    shell.write(&format!("t/data/id_bucket=null/{file}"), "u1\n").write(&format!("t/data/id_bucket=0/{file}"), "\\N\n");
    let faults = &shell.run(verify).json(1)["faults"];
    assert_eq!(
        [0, 1].map(|at| json!([faults[at]["found"], faults[at]["expected"]])),
        [json!([0, null]), json!([null, 0])]
    );
}

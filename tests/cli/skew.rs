use serde_json::json;

use crate::common::pipe;
use crate::{assert_fits_a_terminal, zipf_records};

#[test]
fn a_count_that_shares_a_factor_with_31_shows() {
    let report = pipe("seq -w 0 999 | partcomb skew -n 31,32,37 --json", "").json(0);
    assert_eq!([0, 1, 2].map(|run| report["loads"][run]["empty"].as_u64().unwrap()), [31 - 10, 32 - 28, 0]);
    assert!(pipe("seq -w 0 999 | partcomb skew -n 31", "").succeeds().to_string().contains("shares the factor 31"));
}

#[test]
fn one_hot_key_is_named_as_the_cause() {
    let report = pipe("partcomb skew -n 2", "a\na\na\nb\n").succeeds().to_string().replace('\n', " ");
    assert!(report.contains("\"a\" alone is 75% of the records") && report.contains("no N can fix"), "{report}");
    assert!(!pipe("partcomb skew -n 2", "a\na\nb\nb\n").succeeds().to_string().contains("alone"));
    assert!(!pipe("partcomb skew -n 9", "a\na\nb\nb\n").succeeds().to_string().contains("alone"));
    let report = pipe("(seq 900; yes a | head -100 || true) | partcomb skew -n 2,64", "").succeeds().to_string();
    assert!(report.replace('\n', " ").contains("from N = 64 on") && !report.contains("no N"), "{report}");
}

#[test]
fn the_json_report_has_every_finding() {
    let load = json!({
        "partitions": 2, "empty": 0, "fullest": 0, "fullest_over_mean": 1.5, "dominant_key": "a",
        "records": [3, 1], "bytes": [8, 2],
    });
    let hot_keys = json!([{ "key": "a", "records": 3, "margin": 0, "partitions": [0] }]);
    let expected = json!({ "partitioner": "text", "records": 4, "bytes": 10, "distinct_keys": 2, "loads": [load], "hot_keys": hot_keys, "unplaced": 0 });
    assert_eq!(pipe("partcomb skew -n 2 --top 1 --json", "a\t1\na\na\nb\n").json(0), expected);
    assert_eq!(pipe("partcomb skew -n 2 --json", "").json(0)["records"], 0);
}

#[test]
fn keys_count_as_one_if_their_hashed_bytes_are_the_same() {
    for options in ["-p key-field -k1,1", "-p binary --right-offset 1"] {
        let report =
            pipe(&format!("partcomb skew -n 7 --key-fields 2 {options} --json"), "u1\t09\nu1\t10\nu1\t11\n").json(0);
        let hot = &report["hot_keys"][0];
        assert_eq!(
            (&hot["key"], &hot["records"], &hot["partitions"][0]),
            (&json!("u1"), &json!(3), &report["loads"][0]["fullest"])
        );
    }
}

#[test]
fn counts_are_marked_where_they_are_approximate() {
    let input = (0..20_000).map(|number| format!("{number}\n")).collect::<String>() + &"late\n".repeat(5000);
    let report = pipe("partcomb skew -n 4 --memory 16K", &input).succeeds().to_string();
    assert!(report.contains("~5,000") && report.contains("Approximate"), "{report}");
    assert!(!pipe("partcomb skew -n 4", &input).succeeds().contains(&b'~'));
}

#[test]
fn the_chart_fits_a_terminal_at_any_count() {
    let input = zipf_records(20_000, 5000) + &format!("{}\x1b\n", "long".repeat(50)).repeat(900);
    for count in ["1", "40", "41", "2000", "1000000", "16,31,32"] {
        let report = pipe(&format!("partcomb skew -n {count}"), &input).succeeds();
        assert_fits_a_terminal(&report);
        assert!(report.to_string().lines().count() < 70);
    }
    pipe("partcomb skew -n 1000001", "").says(2, &["at most 1,000,000"]);
}

#[test]
fn only_a_key_of_the_fullest_partition_is_blamed_for_it() {
    let records =
        |keys: &[(&str, usize)]| keys.iter().map(|(key, count)| format!("{key}\n").repeat(*count)).collect::<String>();
    let dominant = |input: String| {
        let input = input + &(1000..1040).map(|key| format!("{key}\n")).collect::<String>();
        pipe("partcomb skew -n 8 -p int --json", input).json(0)["loads"][0]["dominant_key"].clone()
    };
    assert_eq!(dominant(records(&[("1", 100), ("2", 40), ("10", 40), ("18", 40)])), json!(null));
    assert_eq!(dominant(records(&[("1", 100), ("2", 90), ("10", 20)])), json!("2"));
}

#[test]
fn approximate_counts_do_not_depend_on_the_threads() {
    let input = zipf_records(120_000, 1_000_000);
    let report = |threads| {
        pipe(&format!("partcomb skew -n 5,1 --top 900 --memory 1M --json --threads {threads}"), &input).json(0)
    };
    let alone = report(1);
    assert_eq!(json!([alone["distinct_keys"], alone["records"]]), json!([null, 120_000]));
    assert_eq!(alone, report(9));
}

#[test]
fn it_says_when_each_whole_line_was_the_key() {
    let json = "{\"user\":\"a\",\"n\":1}\n{\"user\":\"a\",\"n\":2}\n";
    pipe("partcomb skew -n 2", json).says(0, &["each whole line was the key", "-t", "jq"]);
    for (options, lines) in [("--whole-line", json), ("-t ,", json), ("", "a\nb\n"), ("", "a b\nc\t1\n")] {
        let outcome = pipe(&format!("partcomb skew -n 2 {options}"), lines);
        assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), ""), "{options} {lines}");
    }
}

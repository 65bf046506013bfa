use crate::common::{Shell, pipe};
use crate::zipf_records;

const RECORDS: u64 = 200_000;

fn with_data(data: String) -> Shell {
    let shell = Shell::new();
    shell.write("data", data);
    shell
}

/// The records of the fullest partition, and of the hottest key.
fn fullest_and_hottest(shell: &Shell, options: &str) -> (u64, u64) {
    let report = shell.run(&format!("partcomb skew {options} --json data")).json(0);
    let loads = report["loads"][0]["records"].as_array().unwrap().iter().map(|records| records.as_u64().unwrap());
    (loads.max().unwrap(), report["hot_keys"][0]["records"].as_u64().unwrap())
}

#[test]
fn a_table_comes_within_five_percent_of_the_best_possible() {
    let shell = with_data(zipf_records(RECORDS as usize, 100_000));
    for (count, memory) in [(4, "64M"), (12, "64M"), (8, "256K"), (16, "64M"), (31, "64M"), (200, "64M")] {
        shell
            .run(&format!("partcomb plan table -n {count} --memory {memory} data > table"))
            .says(0, &["before: ", "after: "]);
        let (fullest, hottest) =
            fullest_and_hottest(&shell, &format!("-n {count} -p table --table table --unlisted hash"));
        let best = hottest.max(RECORDS / count);
        assert!(fullest * 100 <= best * 105, "-n {count}: {fullest} against {best}");
    }
}

#[test]
fn ranges_are_even_also_from_a_sample_of_sorted_keys() {
    let shell = with_data((0..RECORDS).map(|number| format!("{number:06}\n")).collect());
    for (memory, most) in [("64M", RECORDS / 8), ("1M", RECORDS / 8 * 105 / 100)] {
        shell
            .run(&format!("partcomb plan range -n 8 --memory {memory} data > points"))
            .says(0, &["before: ", "after: "]);
        assert!(fullest_and_hottest(&shell, "-n 8 -p range --split-points points").0 <= most);
    }
}

#[test]
fn a_plan_is_the_same_however_the_input_arrives() {
    let shell = with_data(zipf_records(RECORDS as usize, 100_000));
    for kind in ["table", "range"] {
        let plan = shell.run(&format!("partcomb plan {kind} -n 8 --memory 64K data")).succeeds();
        assert_eq!(
            shell.run(&format!("dd bs=1000 status=none < data | partcomb plan {kind} -n 8 --memory 64K")).succeeds(),
            plan
        );
        assert_eq!(shell.run(&format!("partcomb plan {kind} -n 8 --memory 64K --threads 9 data")).succeeds(), plan);
    }
}

#[test]
fn a_hot_key_gets_a_range_of_its_own() {
    let input = "a\nb\n".to_owned() + &"m\n".repeat(50) + "y\nz\n";
    assert_eq!(pipe("partcomb plan range -n 3", &input).succeeds(), "m\ny\n");
    pipe("partcomb plan range -n 6", &input).says(3, &["5 keys", "lower -n"]);
    pipe("partcomb plan table -n 2", "").says(3, &["no record"]);
}

#[test]
fn odd_keys_are_read_back_from_a_table() {
    let shell = Shell::new();
    shell.write("data", b"\n\xff\xfex\n\xff\xfex\n \n a \na\tb\n");
    shell.run("partcomb plan table -n 5 --key-fields 2 data > table").succeeds();
    shell.run("partcomb partition -n 5 --key-fields 2 -p table --table table data | wc -l").prints("6\n");
}

#[test]
fn the_advice_repeats_what_makes_the_key() {
    pipe("partcomb plan table -n 2 -t , --key-fields 2", "a,b,1\n").says(0, &["hash -t , --key-fields 2\n"]);
}

#[test]
fn ranges_under_sort_keys_make_one_order_across_the_parts() {
    let rows = |format: fn(i64) -> String| (0..2000).map(|row| format(row * 7919 % 2000 - 500)).collect::<String>();
    let tables = [("", rows(|n| format!("k\t{n}\tx\n"))), ("--csv", rows(|n| format!("\"k,{}\",\"{n}\",x\n", n & 7)))];
    for (dialect, data) in tables {
        let (shell, options) = (with_data(data), format!("-n 4 --sort-key 2,2nr {dialect}"));
        shell.run(&format!("partcomb plan range {options} data >points")).says(0, &["fullest 500", "--sort-key 2,2nr"]);
        let ranges = format!("-p range --split-points points {options}");
        shell.run(&format!("partcomb split {ranges} -o out data && partcomb verify {ranges} out")).succeeds();
        shell.run(&format!("partcomb sort -k 2,2nr {dialect} data | cmp - <(cat out/part-*)")).prints("");
        assert_eq!(fullest_and_hottest(&shell, &ranges).0, 500);
    }
    assert_eq!(pipe("partcomb plan range -n 2 --sort-key 2,2n", "a\t10\tx\nb\t9\ty\n").succeeds(), "a\t10\n");
    pipe("partcomb plan table -n 2 --sort-key 2,2n", "").says(2, &["plan range"]);
    pipe("partcomb partition -n 2 --sort-key 2,2n", "").says(0, &["only -p range"]);
}

#[test]
fn a_key_with_a_line_end_is_never_written_into_a_plan() {
    let shell = with_data("a\n\"m\nm\"\n\"m\nm\"\n\"m\nm\"\nz\n".into());
    assert_eq!(shell.run("partcomb plan range -n 2 --csv data").succeeds(), "z\n");
    shell.run("partcomb plan table -n 2 --csv data >table; partcomb skew -n 2 --csv -p table --table table --unlisted hash data").succeeds();
}

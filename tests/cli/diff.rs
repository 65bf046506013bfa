//! `diff`, `cat`, and folders as inputs.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::common::Shell;

fn counts(report: &Value) -> [u64; 3] {
    ["changed", "missing", "extra"].map(|kind| report[kind]["count"].as_u64().unwrap())
}

#[track_caller]
fn compare(options: &str, old: &str, new: &str) -> [u64; 3] {
    let shell = Shell::new();
    let ran = shell.write("old", old).write("new", new).run(&format!("partcomb diff --json {options} old new"));
    let counts = counts(&serde_json::from_slice(&ran.stdout).expect(&ran.stderr));
    ran.exits((counts != [0; 3]).into());
    counts
}

/// Each record is a key and what tells it from the key's other records.
fn model<V: Ord>(old: &[(String, V)], new: &[(String, V)]) -> [u64; 3] {
    let mut surplus = BTreeMap::<_, BTreeMap<_, i64>>::new();
    for (records, sign) in [(old, 1), (new, -1)] {
        records.iter().for_each(|(key, value)| *surplus.entry(key).or_default().entry(value).or_default() += sign);
    }
    surplus.values().fold([0; 3], |[changed, missing, extra], values| {
        let [lost, gained] = [1, -1].map(|sign| values.values().map(|count| (count * sign).max(0) as u64).sum::<u64>());
        let both = lost.min(gained);
        [changed + both, missing + lost - both, extra + gained - both]
    })
}

/// Records with many repeats, and the same in another order with `edits` of them dropped, doubled or changed.
fn sides(rng: &mut Rng, count: usize, edits: usize) -> [Vec<(String, [u32; 3])>; 2] {
    let keys = [1, 40, 100_000][rng.usize(..3)];
    let record = |rng: &mut Rng| (format!("k{}", rng.u32(..keys)), [3, 4, 50].map(|most| rng.u32(..most)));
    let old: Vec<_> = (0..count).map(|_| record(rng)).collect();
    let mut new = old.clone();
    for _ in 0..edits {
        let at = rng.usize(..new.len());
        match rng.u8(..4) {
            0 => _ = new.swap_remove(at),
            1 => new.push(new[at].clone()),
            2 => new.push(record(rng)),
            _ => new[at].1[2] += 1,
        }
    }
    rng.shuffle(&mut new);
    [old, new]
}

#[test]
fn the_counts_are_those_of_a_model_however_the_sides_are_stored() {
    for (seed, edits) in (0..).zip([0, 1, 3, 40, 5000, 0, 2, 900]) {
        let (shell, [old, new]) = (Shell::new(), sides(&mut Rng::with_seed(seed), 30_000, edits));
        for (name, records) in [("old", &old), ("new", &new)] {
            shell.write(name, records.iter().map(|(key, value)| format!("{key}\t{value:?}\n")).collect::<String>());
        }
        shell.run("partcomb split -n 5 --compress gz -o parts new").succeeds();
        let (expected, mut reports) = (model(&old, &new), Vec::new());
        for call in ["old new", "--threads 3 old parts", "--memory 300K - parts < old", "old <(cat new)"] {
            reports.push(shell.run(&format!("partcomb diff --json {call}")).json((expected != [0; 3]).into()));
        }
        assert_eq!(counts(&reports[0]), expected, "seed {seed}");
        assert_eq!([&reports[0]["old_records"], &reports[0]["new_records"]], [old.len(), new.len()]);
        assert!(reports.iter().all(|report| *report == reports[0]), "seed {seed}");
    }
}

#[test]
fn noise_within_the_tolerance_changes_no_count() {
    for (seed, edits) in (0..).zip([0, 0, 5, 30, 700, 700]) {
        let mut rng = Rng::with_seed(seed);
        let [old, new] = sides(&mut rng, 4000, edits);
        let [old_text, new_text] = [&old, &new].map(|records| {
            let line = |(key, values): &(String, [u32; 3])| {
                let noisy = values.map(|value| (f64::from(value) - 1.0) * (1.0 + f64::from(rng.i8(-2..3)) * 1e-12));
                format!("{key}\t{}\tand\t{:e}\t{}\n", noisy[0], noisy[1], noisy[2])
            };
            records.iter().map(line).collect::<String>()
        });
        assert_eq!(compare("--tolerance 1e-9", &old_text, &new_text), model(&old, &new), "seed {seed}");
    }
}

#[test]
fn a_tolerance_compares_numbers_by_value_and_nothing_else() {
    for (tolerance, old, new, is_equal) in [
        ("0", "1.0E7", "10000000.0", true),
        ("0", "-0.0\tNaN\t-Infinity", "0\tnan\t-inf", true),
        ("0", "9007199254740993", "9007199254740992", false),
        ("0.01", "-100\tx", "-99.1\tx", true),
        ("0.01", "100", "98.9", false),
        ("0.01", "100\tx", "100\ty", false),
        ("0.5", "0", "1e-300", false),
        ("0.5", "1e999", "5e999", false),
        ("0.5", "1\t", "1", false),
        ("0.5", "v1.0", "v1.00", false),
    ] {
        let found = compare(&format!("--tolerance {tolerance}"), &format!("k\t{old}"), &format!("k\t{new}"));
        assert_eq!(found, [(!is_equal).into(), 0, 0], "{old} {new}");
    }
    assert_eq!(compare("", "k\t1.0\n", "k\t1\n"), [1, 0, 0]);
    assert_eq!(compare("--tolerance 0.1", "100\t1\n", "101\t1\n"), [0, 1, 1]);
    assert_eq!(compare("--tolerance 0.1 --no-key", "100\t1\n", "101\t1\n"), [0; 3]);
    assert_eq!(compare("--tolerance 0.1 --csv", "k,\"a,1.0,b\",2\n", "k,\"a,1,b\",2\n"), [1, 0, 0]);
    Shell::new().run("partcomb diff --tolerance 5 a b").says(2, &["a fraction below 1"]);
}

#[test]
fn too_many_waiting_records_are_refused_until_there_is_room() {
    let shell = Shell::new();
    let diff = "partcomb diff --tolerance 1e-9 <(seq -f 'k	1	%g' 9000) <(seq -f 'k	1.0000000001	%g' 9000) --memory";
    shell.run(&format!("{diff} 1M")).says(2, &["raise --memory"]);
    shell.run(&format!("{diff} 16M")).succeeds();
}

/// All first numbers are within reach of each other, so a search that tried every waiting record would take minutes.
#[test]
fn many_records_of_one_key_with_close_first_numbers_are_paired() {
    let rows = |start: u32, step: u32| -> String {
        (1..=40_000)
            .map(|row| format!("k\t{}\t{:e}\n", start + row, 1.001f64.powi((row * step % 40_009) as i32)))
            .collect()
    };
    // Both sides have the powers from 1 to 40,008, but for eight, and in different orders.
    let [changed, missing, extra] = compare("--tolerance 1e-4", &rows(1_700_000_000, 1), &rows(1_700_050_000, 7));
    let unpaired = (1..=40_000).filter(|row| row * 7 % 40_009 > 40_000).count();
    assert_eq!([changed, missing, extra].map(|count| count as usize), [unpaired, 0, 0]);
}

/// Nearly every bucket of the first pass differs, so a second pass narrows them down.
#[test]
fn a_few_thousand_differences_among_many_records_are_all_found() {
    let rows = |changes: bool| -> String {
        let kept = (0..150_000).filter(|row| !changes || row % 100 != 7);
        kept.map(|row| format!("k{row}\t{}\n", u8::from(changes && row % 50 == 3))).collect()
    };
    for options in ["", "--memory 1M", "--threads 1"] {
        assert_eq!(compare(options, &rows(false), &rows(true)), [3000, 1500, 0], "{options}");
    }
}

#[test]
fn a_table_is_compared_by_its_cells() {
    let old = "id,city,n\n1,\"Oslo\",5\n2,\"a,\"\"b\"\"\",\n";
    assert_eq!(compare("--csv --header", old, "n,id,city\r\n,2,\"a,\"\"b\"\"\"\r\n\"5\",\"1\",Oslo"), [0; 3]);
    assert_eq!(compare("--csv --header", old, &old.replace(",\n", ",\"\"\n")), [1, 0, 0]);
    assert_eq!(compare("--csv --header --by city", old, &old.replace("1,", "3,")), [1, 0, 0]);
    assert_eq!(compare("--blanks --by 2 --tolerance 0", "      2 a\n", "2.0\ta\n"), [0; 3]);
    let shell = Shell::new();
    shell.write("old", old).write("new", old.replace(",n\n", ",n,more\n").replace('5', "5,x"));
    shell.run("partcomb diff --csv --header old new").says(3, &["\"more\""]);
}

#[test]
fn the_report_shows_each_kind_where_it_differs() {
    let (shell, long) = (Shell::new(), "é".repeat(90));
    shell
        .write("old", format!("a\t1\nb\t1\nb\t1\nl\t{long}1\n"))
        .write("new", format!("c\t\nb\t1\nl\t{long}2\na\t2\n"));
    let (report, shown) = (shell.run("partcomb diff old new").exits(1), "é".repeat(12));
    crate::assert_fits_a_terminal(&report);
    let expected = format!(
        "FAILED: 2 changed, 1 missing, 1 extra.\nThe old side has 4 records, and the new 4.\n\n\
         changed:\n  - \"a\\t1\"\n  + \"a\\t2\"\n  for the key \"l\"\n  - ...\"{shown}1\"\n  + ...\"{shown}2\"\n\n\
         missing:\n  - \"b\\t1\"\n\nextra:\n  + \"c\\t\"\n"
    );
    assert_eq!(report, expected);
    let record = json!({ "record": "c\\t", "folder": "", "partition": null });
    let extra = json!({ "count": 1, "examples": [{ "key": "c", "old": null, "new": record }] });
    assert_eq!(shell.run("partcomb diff --json old new").json(1)["extra"], extra);
    shell.run("partcomb diff old old").prints("OK: both have the same 4 records.\n");
    let zeros = shell.write("zeros", "\0\0a\0\t1\n").run("partcomb diff --raw --json zeros /dev/null").json(1);
    assert_eq!(zeros["missing"]["examples"][0]["key"], r"\x00\x00a\x00");
    shell.pipe("partcomb diff - -", "a\n").says(2, &["stdin cannot be both sides"]);
}

#[test]
fn a_part_counts_if_asked_and_a_subfolder_always() {
    let shell = Shell::new();
    shell.write("old/part-00000", "a\nb\n").write("old/part-00001", "c\n").write("old/_SUCCESS", "x\n");
    shell.write("same/part-r-00000", "b\na\n").write("same/part-r-00001", "c\n").write("same/part-r-00002", "");
    shell.write("moved/part-00000", "a\n").write("moved/part-00001", "c\nb\n").write("flat", "a\n");
    shell.run("partcomb diff old moved && partcomb diff --same-parts old same").succeeds();
    let report = shell.run("partcomb diff --same-parts old moved").exits(1).to_string();
    assert!(report.ends_with("changed:\n  - \"b\" in part 0\n  + \"b\" in part 1\n"), "{report}");
    shell.run("partcomb diff --same-parts old flat").says(2, &["the name of flat gives no partition"]);

    shell.write("monday/day=1/part-00000", "a\n").write("tuesday/day=2/part-00000", "a\n");
    let report = shell.run("partcomb diff monday tuesday").exits(1).to_string();
    assert!(report.ends_with("  - \"a\" in day=1\n  + \"a\" in day=2\n"), "{report}");
}

#[test]
fn a_sequence_file_equals_the_text_of_its_records() {
    let shell = Shell::new();
    let job = "partcomb streaming -D stream.num.reduce.output.key.fields=2 -input in -output out -mapper cat \
               -reducer cat -outputformat org.apache.hadoop.mapred.SequenceFileOutputFormat";
    shell.write("in", "a\tx\t1\nb\ty\t2\n").run(job).succeeds();
    shell.run("partcomb cat out").prints("a\tx\t1\nb\ty\t2\n");
    shell.run("partcomb diff in out && partcomb diff - out < in").succeeds();
}

#[test]
fn a_folder_is_an_input_wherever_a_file_is() {
    let shell = Shell::new();
    shell.write("in", "k\tn\nb\t1\na\t2\nb\t3\n").write("empty/_SUCCESS", "");
    shell.run("partcomb split --header -n 2 --compress zst -o parts in; echo x > parts/.hidden").succeeds();
    for command in ["cat", "partition -n 3", "sort", "combine", "reduce", "skew -n 2", "plan range -n 2"] {
        let expected = shell.run(&format!("partcomb {command} --header parts/part-*")).succeeds();
        assert_eq!(shell.run(&format!("partcomb {command} --header parts empty")).succeeds(), expected, "{command}");
    }
    shell.run("partcomb cat --header parts").prints("k\tn\na\t2\nb\t1\nb\t3\n");
    for command in ["cat", "sort", "reduce", "combine --group all", "partition", "split -o none"] {
        shell.pipe(&format!("partcomb {command} empty"), "not\t1\n").prints("");
    }
    shell.run("partcomb diff empty empty").prints("OK: both have the same 0 records.\n");
    assert_eq!(counts(&shell.run("partcomb diff --json in empty").json(1)), [0, 4, 0]);
}

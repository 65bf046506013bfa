//! `sort` and `split --sort`. The parity tests hold sort keys to Hadoop's comparator.

use bstr::ByteSlice;

use crate::common::{Shell, pipe, repository};

/// Every way to share the work and the memory.
const RESOURCES: [&str; 4] = ["--threads 1", "--threads 3 --memory 24M", "--threads 64 --memory 1G", "--memory 1M"];

/// A key, a number and the line's own number, which shows whether ties kept their order.
fn table(rows: usize, key: impl Fn(&mut fastrand::Rng, usize) -> String) -> String {
    let mut rng = fastrand::Rng::with_seed(21);
    (0..rows).map(|row| format!("{}\t{}.{}\t{row}\n", key(&mut rng, row), rng.i32(-90..90), rng.u8(..))).collect()
}

#[track_caller]
fn assert_agrees_with_gnu_sort(data: &str, ours: &str, theirs: &str) {
    let shell = Shell::new();
    let expected = shell.write("data", data).run(&format!("LC_ALL=C sort -s -t $'\\t' {theirs} data")).succeeds();
    for resources in RESOURCES {
        assert!(
            shell.run(&format!("partcomb sort {ours} {resources} data")).succeeds() == expected,
            "{ours} {resources}"
        );
    }
    assert!(shell.run(&format!("cat data | partcomb sort {ours}")).succeeds() == expected, "{ours} from a pipe");
}

#[test]
fn keys_are_ordered_by_their_bytes_and_ties_keep_their_order() {
    pipe("partcomb sort", b"b\t2\n\xff\t0\na\x01\t9\nb\t1\r\na\t5\nB\n\na")
        .prints(b"\nB\na\t5\na\na\x01\t9\nb\t2\nb\t1\n\xff\t0\n");
    pipe("partcomb sort -t , --key-fields 2", "a,b,2\na,a,9\na,b,1\n").prints("a,a,9\na,b,2\na,b,1\n");
    pipe("partcomb sort", "").prints("");
}

#[test]
fn no_shape_of_keys_depends_on_threads_or_memory() {
    let shapes: [fn(&mut fastrand::Rng, usize) -> String; 6] = [
        |rng, _| rng.u32(..).to_string(),
        |_, row| format!("{row:07}"),
        |_, row| format!("{:07}", 9_999_999 - row),
        |_, _| "same".into(),
        |rng, _| if rng.bool() { "5".into() } else { rng.u32(..).to_string() },
        |rng, _| format!("{}{}", "p".repeat(if rng.u8(..8) == 0 { 300 } else { 20 }), rng.u16(..)),
    ];
    shapes.into_iter().for_each(|key| assert_agrees_with_gnu_sort(&table(120_000, key), "", "-k1,1"));
}

#[test]
fn sort_keys_and_unique_go_together() {
    let data = table(120_000, |rng, _| format!("k{}", rng.u16(..3000)));
    for options in
        ["-k2,2nr", "-k2nr", "-k2,3n -k1", "-k1,1r -k2,2n", "-k1.2,1.3 -k3,3nr", "-u -k2,2n", "-u -k1,1 -k2,2n"]
    {
        assert_agrees_with_gnu_sort(&data, options, options);
    }
    assert_agrees_with_gnu_sort(&data, "--unique --by 1", "-u -k1,1");
}

#[test]
fn a_missing_field_sorts_first_and_equal_numbers_tie() {
    pipe("partcomb sort -k 2,2n", "a\t1.0\nb\t-5\nc\nd\t1\ne\t01\n").prints("c\nb\t-5\na\t1.0\nd\t1\ne\t01\n");
}

#[test]
fn numbers_are_read_as_reduce_reads_them() {
    pipe("partcomb sort -k 1,1n", "+7\n4.50E+00\nNaN\n 4.4 \n1e1\n-3\n").prints("NaN\n-3\n 4.4 \n4.50E+00\n+7\n1e1\n");
    for null in ["", "--null NA"] {
        pipe(&format!("partcomb sort -k 2,2n {null}"), "b\t1\tx\na\t\tx\nc\n").prints("a\t\tx\nc\nb\t1\tx\n");
    }
}

#[test]
fn a_number_ends_at_the_separator() {
    for (options, separator) in [("", "\t"), ("--null NA", "\t"), ("--csv", ","), ("-t '||'", "||"), ("-t ' '", " ")] {
        let lines = |text: &str| text.replace('|', separator);
        let shell = Shell::new();
        shell.write("data", lines("b|9|y\na|10|x\nc|9.5|1\n"));
        for command in [
            format!("partcomb sort {options} -k 2nr data"),
            format!("partcomb split {options} --sort-key 2nr -o split data && cat split/part-*"),
            format!("partcomb run {options} --sort-key 2nr -i data -o run >/dev/null 2>&1 && cat run/part-*"),
        ] {
            shell.run(&command).prints(lines("a|10|x\nc|9.5|1\nb|9|y\n"));
        }
        shell.run(&format!("partcomb verify -n 1 {options} --sort-key 2nr split")).succeeds();
    }
    pipe("partcomb sort -k 1n", "  10 a\n   9 b\n").prints("   9 b\n  10 a\n");
    pipe("partcomb sort -k 1,1n", "1 200\n").says(3, &["\"1 200\" is not a number"]);
}

#[test]
fn what_reduce_refuses_as_a_number_no_sort_key_takes_for_one() {
    let tables = [
        ("--csv", "item,price\na,\"1,204.25\"\nb,12.25\n"),
        ("--csv", "item,price\na,\",5\"\nb,12.25\n"),
        ("--csv", "item,price\na,1 204\nb,12.25\n"),
        ("--csv", "item;price\na;4,75\nb;4,5\n"),
        ("--csv -t ';'", "item;price\na;\"4;75\"\nb;4\n"),
        ("", "item\tprice\na\t1 204\nb\t12.25\n"),
    ];
    for (dialect, table) in tables {
        let shell = Shell::new();
        shell.write("data", table);
        for command in [
            "reduce --by item --op max:price data",
            "sort -k price:nr data",
            "sort -u -k 2n data",
            "sort -c -n --by 2 data",
            "split --sort-key 2,2nr -o out data",
            "plan range -n 2 --sort-key 2nr data",
            "run --sort-key 2nr -i data -o out",
        ] {
            shell.run(&format!("partcomb {command} --header {dialect}")).says(3, &["data:2:"]);
        }
    }
    pipe("partcomb sort --csv -k 2nr", "a,\"9\"\nb,\" 12.5 \",\"x,y\"\n").prints("b,\" 12.5 \",\"x,y\"\na,\"9\"\n");
}

#[test]
fn a_separator_of_several_bytes_cuts_every_field() {
    let (shell, sorted) = (Shell::new(), "a::x::1::p\nb::y::2::q\nc::z::3::r\n");
    shell.write("data", "c::z::3::r\na::x::1::p\nb::y::2::q\n");
    for key in ["3,3", "3.1,3.1", "3,4", "3,3n"] {
        shell.run(&format!("partcomb sort -t :: -k {key} -u data")).prints(sorted);
    }
    shell.run("partcomb split -t :: --sort-key 3,3 -o split data && cat split/part-*").prints(sorted);
    shell.run("tr : + <data >plus && partcomb run -t ++ --sort-key 3,3 -i plus -o run").succeeds();
    shell.run("cat run/part-* | tr + :").prints(sorted);
}

#[test]
fn text_under_a_numeric_key_is_bad_data_and_each_remedy_works() {
    let outcome = pipe("partcomb sort --header -k 2,2n", "name\tn\na\t1\nb\t-\n");
    outcome.says(3, &["stdin:3:", "\"-\"", "--null - ", "letter g"]);
    assert_eq!(outcome.stdout, "");
    for remedy in ["-k 2,2n --null -", "-k 2,2g"] {
        pipe(&format!("partcomb sort {remedy}"), "a\t1\nb\t-\n").prints("b\t-\na\t1\n");
    }
    pipe("partcomb sort -n", "1M\n2K\n").says(3, &["the letter h"]);
    pipe("partcomb sort -n", "1,200\n").says(3, &["no thousands separator"]);
    pipe("partcomb sort -k 1,1h", "1M\n2K\n").prints("2K\n1M\n");
}

#[test]
fn a_null_is_not_the_empty_text() {
    pipe("partcomb sort --null NA -k 1,1 -u", "\t2\nNA\t1\n").prints("NA\t1\n\t2\n");
}

#[test]
fn unique_needs_a_named_key_to_drop_lines_that_differ() {
    let visits = "u1\t/a\nu1\t/b\nu1\t/a\n";
    let outcome = pipe("partcomb sort -u", visits);
    outcome.says(3, &[r#""u1\t/a" and "u1\t/b""#, "--whole-line", "--by 1"]);
    assert_eq!(outcome.stdout, "");
    pipe("partcomb sort -u --whole-line", visits).prints("u1\t/a\nu1\t/b\n");
    pipe("partcomb sort -u --by 1", visits).prints("u1\t/a\n");

    // The two lines are in different runs.
    let shell = Shell::new();
    for resources in RESOURCES {
        let command = format!("partcomb sort -u {resources}");
        shell.run(&format!("(seq 200000; seq 200000) | {command} | wc -l")).prints("200000\n");
        shell.run(&format!("(seq 400000; printf '7\\tx\\n') | {command}")).says(3, &[r#""7" and "7\tx""#]);
    }
}

#[test]
fn a_column_is_ordered_by_its_name_and_its_type() {
    let table = "id,amount,qty\na,100,1\nb,9,3\nc,,2\n";
    for order in ["--by amount:int", "--by 2:double", "-k amount:n", "--by 'amount:decimal(5,1),id'"] {
        pipe(&format!("partcomb sort --csv --header {order}"), table).prints("id,amount,qty\nc,,2\nb,9,3\na,100,1\n");
    }
    pipe("partcomb sort --header -k qty:nr -k 1", table.replace(',', "\t"))
        .prints("id\tamount\tqty\nb\t9\t3\nc\t\t2\na\t100\t1\n");
    pipe("partcomb sort --by 1:timestamp", "2024-01-01 09:30:00Z\n2024-01-01 10:00:00+01:00\n")
        .prints("2024-01-01 10:00:00+01:00\n2024-01-01 09:30:00Z\n");
    pipe("partcomb sort --by 1:int", "1\nx\n").says(3, &["stdin:2:", "not an int"]);
    pipe("partcomb sort -k price:n", "price\n1\n").says(2, &["--header"]);
}

#[test]
fn a_key_that_sort_keys_would_override_is_refused() {
    for key in ["--by 2", "--whole-line"] {
        pipe(&format!("partcomb sort {key} -k 1,1 --unique"), "a\t1\na\t2\n").says(2, &["cannot be used with"]);
    }
}

#[test]
fn a_sort_key_whose_field_no_record_has_is_refused() {
    for command in ["sort -u -k 2,2", "sort -k 1,1 -k 2nr", "split -o out --sort-key 2,2"] {
        let shell = Shell::new();
        let outcome = shell.pipe(&format!("partcomb {command}"), "a 1\nb 2\n");
        outcome.says(3, &["no record has field 2", "--separator"]);
        assert_eq!((outcome.stdout.len(), shell.list(".").len()), (0, 0));
        shell.pipe(&format!("partcomb {command} --separator ' '"), "a 1\nb 2\n").succeeds();
    }
    pipe("partcomb sort -k 2,2", "b\t\na\n").prints("b\t\na\n");
    pipe("partcomb sort -k 2,2", "\n").prints("\n");
}

#[test]
fn a_malformed_sort_key_is_explained() {
    for (key, words) in [("0", "count from 1"), ("1.0", "count from 1"), ("2,", "FIELD"), ("2M", "no letter M")] {
        pipe(&format!("partcomb sort -k {key}"), "a\n").says(2, &[words]);
    }
    pipe("partcomb split -o out --sort-key 2,2g", "a\t1\n").says(2, &["only sort", "n, which also reads exponents"]);
}

#[test]
fn split_points_are_read_from_a_sequence_file_however_it_comes() {
    let shell = Shell::new();
    let file = std::fs::read(repository("tests/compat/inputs/points.seq")).unwrap();
    // Version 5 has no count of metadata, which is four zeros before the marker.
    let flags = file.windows(6).position(|bytes| bytes == [0; 6]).unwrap();
    shell.write("old.seq", [b"SEQ\x05", &file[4..flags + 2], &file[flags + 6..]].concat()).write("points.seq", file);
    let count = shell.run("partcomb partition --only 0 points.seq").succeeds().lines().count() + 1;
    let place = |points: &str| {
        let command = format!("partcomb partition -n {count} -p range --split-points {points}");
        shell.run(&format!("(partcomb partition --only 0 points.seq | cut -f1; echo) | {command}")).succeeds()
    };
    shell.run("gzip -k points.seq").succeeds();
    assert!(place("points.seq").starts_with(b"1\t"));
    for points in ["<(cat points.seq)", "points.seq.gz", "old.seq"] {
        assert_eq!(place(points), place("points.seq"), "{points}");
    }
}

#[test]
fn the_header_stays_on_top() {
    pipe("partcomb sort --header -k 2,2nr", "name\tage\na\t9\nb\t10\n").prints("name\tage\nb\t10\na\t9\n");
}

#[test]
fn split_sorts_each_part_as_sort_would() {
    let shell = Shell::new();
    shell.write("data", table(80_000, |rng, _| rng.u16(..).to_string()));
    for (order, resources) in [("", 0), ("", 1), ("--sort-key 2,2nr", 2), ("--sort-key 2,2nr", 3)] {
        let script = format!(
            "rm -rf plain sorted; partcomb split -n 300 -o plain data
             partcomb split -n 300 -o sorted --sort {order} {} data
             for part in part-00000 part-00255 part-00256 part-00299; do
                 partcomb sort {order} plain/$part | cmp - sorted/$part
             done
             cat sorted/part-* | wc -l",
            RESOURCES[resources]
        );
        shell.run(&script).prints("80000\n");
    }
}

#[test]
fn a_spill_that_fails_is_an_error_and_leaves_nothing() {
    let shell = Shell::new();
    shell.write("data", table(200_000, |rng, _| rng.u32(..).to_string()));
    for command in ["sort", "split --sort -o out", "reduce --op median"] {
        let outcome =
            shell.run(&format!("trap '' XFSZ; ulimit -f 500; partcomb {command} --memory 1M --temp-dir . data"));
        outcome.says(4, &["temporary file", "--temp-dir"]);
        assert_eq!((outcome.stdout.len(), shell.list(".")), (0, vec!["data".into()]));
    }
}

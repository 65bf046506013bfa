//! `sort` and `split --sort`. The parity tests hold sort keys to Hadoop's comparator.

use crate::common::{Shell, pipe};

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
    for options in ["-k2,2nr", "-k1,1r -k2,2n", "-k1.2,1.3 -k3,3nr", "-u -k2,2n", "-u -k1,1 -k2,2n"] {
        assert_agrees_with_gnu_sort(&data, options, options);
    }
    assert_agrees_with_gnu_sort(&data, "--unique", "-u -k1,1");
}

#[test]
fn a_missing_field_sorts_first_and_equal_numbers_tie() {
    pipe("partcomb sort -k 2,2n", "a\t1.0\nb\t-5\nc\nd\t1\ne\t01\n").prints("c\nb\t-5\na\t1.0\nd\t1\ne\t01\n");
}

#[test]
fn text_under_a_numeric_key_is_bad_data_and_nothing_is_printed() {
    let outcome = pipe("partcomb sort -k 2,2n", "a\t1\nb\t1e3\n");
    outcome.says(3, &["stdin:2:", "\"1e3\""]);
    assert_eq!(outcome.stdout, "");
}

#[test]
fn a_key_that_sort_keys_would_override_is_refused() {
    for key in ["--by 2", "--whole-line"] {
        pipe(&format!("partcomb sort {key} -k 1,1 --unique"), "a\t1\na\t2\n").says(2, &["cannot be used with"]);
    }
}

#[test]
fn an_order_that_would_not_be_what_was_meant_is_pointed_out() {
    pipe("partcomb sort -k 3,3nr", "a b 1\nc d 2\n").says(0, &["no record has a field", "3,3nr", "--separator"]);
    pipe("partcomb sort --by 2:int", "a\t10\nb\t9\n").says(2, &["-k 3,3n"]);
    pipe("partcomb sort --header -k price", "price\n1\n").says(2, &["a field's number"]);
    pipe("partcomb sort -k 2,2n", "a\t1\nb\tNA\n").says(3, &["--null"]);
    pipe("partcomb sort -k 2,2n --null NA", "a\t1\nb\tNA\n").prints("b\tNA\na\t1\n");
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

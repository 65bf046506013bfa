//! What is made of an input's first bytes and lines, and of inputs that are slow.

use crate::common::{Shell, pipe};

#[test]
fn in_a_task_only_stdin_is_raw() {
    let shell = Shell::new();
    shell.write("side.tsv", "\u{feff}a\t1\n").run("gzip -k side.tsv").prints("");
    let outcome =
        shell.pipe("mapreduce_task_ismap=true partcomb reduce --op count side.tsv.gz - side.tsv", "\u{feff}a\t1\n");
    assert_eq!(outcome.succeeds(), "a\t2\n\u{feff}a\t1\n");
}

#[test]
fn a_task_drops_no_lines_from_its_share() {
    pipe("mapreduce_task_ismap=true partcomb reduce --skip-lines 1", "a\t1\n").says(2, &["--skip-lines would drop"]);
}

#[test]
fn a_cell_with_a_line_end_cannot_cross_streaming() {
    let outcome = pipe("mapreduce_task_ismap=true partcomb partition -n 2 --csv", "\"a,b\",1\nc,\"2\n3\"\n");
    outcome.says(3, &["stdin:2:", "line end", "Streaming"]);
}

#[test]
fn compressed_files_keep_their_order_on_any_number_of_threads() {
    let (shell, text) = (Shell::new(), crate::zipf_records(200_000, 1000));
    shell.write("all", &text).run("split -n l/5 all part- && gzip -1 part-*").prints("");
    let expected = shell.run("partcomb partition -n 9 all all").succeeds();
    for threads in [1, 2, 40] {
        let command = format!("partcomb partition -n 9 --threads {threads}");
        shell.run(&format!("{command} part-* part-*")).prints(&expected);
        let outcome = shell.run(&format!("head -c 100 part-aa.gz > cut.gz; {command} part-* cut.gz all"));
        outcome.says(3, &["cut.gz", "cut off"]);
        assert!(expected.starts_with(&outcome.stdout) && 2 * outcome.stdout.len() >= expected.len());
    }
}

#[test]
fn a_part_that_starts_like_a_byte_order_mark_is_read_as_bytes() {
    for (mark, sort) in [(&b"\xef\xbb\xbf"[..], ""), (b"\xff\xfe", ""), (b"\xef\xbb\xbf", "--sort")] {
        let shell = Shell::new();
        let outcome =
            shell.pipe(&format!("partcomb split -n 1000 {sort} -o out"), [b"b\t1\n", mark, b"b\t1\n"].concat());
        outcome.says(0, &["warning", "part-00", "byte-order mark"]);
        assert_eq!(shell.run("partcomb verify --json out").json(0)["records"], 2);
    }
}

#[test]
fn a_mark_that_arrives_a_byte_at_a_time_is_still_dropped() {
    let producer = r"for byte in '\xef' '\xbb' '\xbf' 'a\t1\n'; do printf $byte; sleep 0.02; done";
    pipe(&format!("{producer} | partcomb reduce"), "").prints("a\t1\n");
}

/// The second input never ends, or never opens, while the command runs.
#[test]
fn an_error_does_not_wait_for_a_slow_input() {
    let shell = Shell::new();
    shell.run("seq 400000 > ints; echo x >> ints; mkfifo closed silent short silent.gz").prints("");
    let held_open = "exec 3<> silent 4<> short 5<> silent.gz; printf '\\xef' >&4";
    for slow in ["closed", "silent", "short", "silent.gz"] {
        for command in ["partition -n 3 -p int", "split -n 3 -p int -o out"] {
            let script = format!("{held_open}; timeout 60 partcomb {command} --threads 4 ints {slow} > /dev/null");
            shell.run(&script).says(3, &["ints:400001:"]);
        }
    }
}

#[test]
fn a_named_pipe_is_read_whenever_its_writer_comes() {
    pipe("mkfifo late; (sleep 0.3; printf 'a\\t1\\n' > late) & partcomb reduce late <(:)", "").prints("a\t1\n");
}

#[test]
fn the_first_bad_line_is_reported_though_several_files_are_read_at_once() {
    let shell = Shell::new();
    let good = crate::zipf_records(200_000, 1000);
    shell
        .write("a", format!("{good}first\tx\n"))
        .write("b", format!("second\tx\n{good}"))
        .run("gzip -1 a b")
        .prints("");
    for threads in [1, 2, 40] {
        shell.run(&format!("partcomb reduce --threads {threads} a.gz b.gz b.gz")).says(3, &["a.gz:200001:"]);
    }
}

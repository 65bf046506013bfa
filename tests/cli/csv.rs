//! `--csv`.

use crate::common::{Shell, pipe};

const CITIES: &str = "\"Portland, OR\",1\nSalem,\"2\"\r\n\"two\r\nlines\",3\n\"Salem\",4\n\"a \"\"b\"\"\",5\n5\" nail,6\n\"Portland, OR\",7";

#[test]
fn a_key_is_its_content_and_is_quoted_again_where_it_must_be() {
    let expected = "\"5\"\" nail\",6\n\"Portland, OR\",8\nSalem,6\n\"a \"\"b\"\"\",5\n\"two\r\nlines\",3\n";
    pipe("partcomb reduce --csv", CITIES).prints(expected);
    pipe("partcomb combine --csv | partcomb reduce --csv", CITIES).prints(expected);
    pipe("partcomb reduce --csv -t ';'", "\"a;b\";1\na,b;2\n").prints("a,b;2\n\"a;b\";1\n");
    pipe(r"partcomb reduce --csv -t '\t' --op count", "\"a\"\t\"x\"\n\t\na\ty\n").prints("a\t2\n");
}

#[test]
fn records_are_placed_by_their_content_and_printed_as_they_came() {
    let plain = pipe("partcomb partition -n 1000 | cut -f1", "Portland, OR\t1\nsay \"x\"\t1\na,b,c\t1\n")
        .succeeds()
        .to_string();
    let [first, second, joined] = plain.lines().collect::<Vec<_>>()[..] else { panic!("{plain}") };
    let records = ["\"Portland, OR\",\"1\n2\"", "\"say \"\"x\"\"\",1"];
    pipe("partcomb partition --csv -n 1000", records.join("\r\n"))
        .prints(format!("{first},{}\n{second},{}\n", records[0], records[1]));
    pipe("partcomb partition --csv -n 1000 --by 2,1", "c,\"a,b\"\n").prints(format!("{joined},c,\"a,b\"\n"));
}

#[test]
fn cells_that_join_to_the_same_text_are_different_keys() {
    let text = "a,\"b,c\",1\n\"a,b\",c,2\na,b,4\n\"a\",\"b,c\",8\na,c,1\n";
    for key in ["--key-fields 2", "--by 1,2"] {
        pipe(&format!("partcomb reduce --csv {key}"), text).prints("a,b,4\na,\"b,c\",9\n\"a,b\",c,2\na,c,1\n");
        pipe(&format!("partcomb sort --csv --unique {key} | wc -l"), text).prints("4\n");
    }
    pipe("partcomb reduce --csv --whole-line --op count", "\"a\",b\n\"a,b\"\na,\"b\"\n").prints("\"a,b\",1\na,b,2\n");
}

#[test]
fn results_are_quoted_and_their_partials_read_back() {
    let text = "k,\"x,y\",1\nj,,5\nk,\"say \"\"z\"\"\n\",2\nk,\"x,y\",3\n";
    for (ops, bare, expected) in [
        ("first", "first", "j,,5\nk,\"x,y\",1\n"),
        ("count-distinct", "count-distinct", "j,1\nk,3\n"),
        ("last:2", "last", "j,\nk,\"x,y\"\n"),
        ("concat:3", "concat", "j,5\nk,\"1,2,3\"\n"),
        ("count-distinct:2", "count-distinct", "j,0\nk,2\n"),
        ("distinct:2,top2:3", "distinct,top2", "j,,5\nk,\"say \"\"z\"\"\n,x,y\",\"3,2\"\n"),
    ] {
        pipe(&format!("partcomb reduce --csv --op {ops}"), text).prints(expected);
        pipe(&format!("partcomb combine --csv --op {ops} | partcomb reduce --csv --op {bare}"), text).prints(expected);
    }
}

#[test]
fn a_partial_and_a_raw_record_agree_on_a_quoted_value() {
    let script = "(printf 'k,\"x,y\"\\n' | partcomb combine --csv --op count-distinct:2; cat) | partcomb reduce --csv --op count-distinct";
    pipe(script, "k,\"x,y\"\n").prints("k,1\n");
}

#[test]
fn a_giant_result_is_quoted_as_it_is_printed() {
    let values: Vec<_> = (0..300_000).map(|number| format!("\"\"{number:06}")).collect();
    let text: String = values.iter().map(|value| format!("k,\"{value}\"\n")).collect();
    for memory in ["1M", "1G"] {
        pipe(&format!("partcomb reduce --csv --op distinct --memory {memory}"), &text)
            .prints(format!("k,\"{}\"\n", values.join(",")));
    }
}

#[test]
fn a_quoted_cell_is_never_missing() {
    pipe("partcomb reduce --csv --null '' --null NA --op count:2,last:2", "a,\"\"\na,\nb,NA\nc,\"NA\"\n")
        .prints("a,1,\"\"\nb,0,\nc,1,\"NA\"\n");
}

#[test]
fn sort_keys_count_cells_and_compare_their_contents() {
    let text = "\"a,z\",\"10\",x\nb,9,\"y\"\n\"c\",\"-1\",\"x,\"\n";
    pipe("partcomb sort --csv -k 2,2n | cut -c1-2", text).prints("\"c\nb,\n\"a\n");
    pipe("partcomb sort --csv -k 3,3r | cut -c1-2", text).prints("b,\n\"c\n\"a\n");
    pipe("partcomb sort --csv | cut -c1-2", text).prints("\"a\nb,\n\"c\n");
    pipe("partcomb split --csv -n 1 --sort-key 2,2n -o out && partcomb verify --csv -n 1 --sort-key 2,2n out", text)
        .exits(0);
}

#[test]
fn broken_quotes_are_reported_at_the_line_where_they_opened() {
    let good = "\"x\ny\",1\n".repeat(40_000);
    for command in ["reduce --op count", "partition --threads 3 > /dev/null", "sort"] {
        let command = format!("partcomb {command} --csv");
        pipe(&command, format!("{good}\"a\nb\",\"open\n1\n")).says(3, &["stdin:80002:", "open", "never closed"]);
        pipe(&command, format!("{good}\"open,1\nb,2\n\"c\",3\n")).says(3, &["stdin:80001:", "closing quote"]);
        pipe(&format!("(echo a,1; echo '\"b'; yes) | {command} --max-line 1M; exit ${{PIPESTATUS[1]}}"), "")
            .says(3, &["stdin:2:", "within 1M"]);
    }
    pipe("partcomb reduce --csv", format!("{good}z,x\n")).says(3, &["stdin:80001:", "not a number"]);
}

#[test]
fn parts_are_checked_by_the_same_options() {
    let shell = Shell::new();
    shell.write("in", format!("city,n\n{CITIES}"));
    let options = "--csv --header --by city -n 3";
    shell.run(&format!("partcomb split {options} --sort -o out in && partcomb verify {options} --sorted out")).exits(0);
    shell
        .run("partcomb reduce --csv --header out/part-*")
        .prints(shell.run("partcomb reduce --csv --header in").succeeds());
}

#[test]
fn blank_rows_are_no_records_but_still_count_as_lines() {
    let (clean, saved) = ("b,1\na,2\n", "\n,\nb,1\n  \r\n , \na,2\n\n\n");
    for command in ["partition -n 5", "sort -u", "split -n 1 -o out && cat out/part*", "skew -n 2"] {
        let command = format!("partcomb {}", command.replacen(' ', " --csv ", 1));
        pipe(&command, saved).prints(pipe(&command, clean).succeeds());
    }
    pipe("partcomb partition --csv -n 2 -p int --by 2", format!("{saved}c,x\n")).says(3, &["stdin:9:"]);
    pipe("partcomb sort --csv --null ''", "a,1\n\n,\n").prints(",\na,1\n");
    pipe("partcomb sort --header --by k", "k\tv\nb\t1\n\t\na\t2\n\n").prints("k\tv\na\t2\nb\t1\n");
}

#[test]
fn spaces_after_a_separator_are_text() {
    pipe("partcomb reduce --csv --by 2 --op count", "1, Salem, 2\n").prints(" Salem,1\n");
    let quoted = "\"say, \"\"x\"\", \",1\n";
    pipe("partcomb reduce --csv", quoted).prints(quoted);
}

#[test]
fn what_csv_cannot_do_is_refused() {
    for options in ["-t ::", "-t '\"'", "--rekey :", "--unroute", "--op aggregate"] {
        pipe(&format!("partcomb reduce --csv {options}"), "").says(2, &["--csv"]);
    }
}

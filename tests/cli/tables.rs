//! Choosing columns, by number and by name.

use crate::common::{Shell, pipe};

const ORDERS: &str = "id\tcity\titem\tprice\n1\tRome\ttea\t2\n2\tOslo\tmug\t10\n3\tRome\tmug\t4.5\n";

fn rows() -> &'static str {
    ORDERS.split_once('\n').unwrap().1
}

#[test]
fn columns_are_chosen_by_number() {
    for (arguments, expected) in [
        ("--by 2 --op sum:4", "Oslo\t10\nRome\t6.5\n"),
        ("--by 2 --op count,max:4,concat:3", "Oslo\t1\t10\tmug\nRome\t2\t4.5\ttea,mug\n"),
        ("--by 3,2 --op count", "mug\tOslo\t1\nmug\tRome\t1\ntea\tRome\t1\n"),
        ("--by 2:string,3 --op min:1", "Oslo\tmug\t2\nRome\tmug\t3\nRome\ttea\t1\n"),
        ("--key-fields 2 --op last:3", "1\tRome\ttea\n2\tOslo\tmug\n3\tRome\tmug\n"),
        ("--no-key --op count,median:4,count-distinct:2", "3\t4.5\t2\n"),
        ("--by 2 --op sum:4 --group adjacent", "Rome\t2\nOslo\t10\nRome\t4.5\n"),
    ] {
        pipe(&format!("partcomb reduce {arguments}"), rows()).prints(expected);
    }
}

#[test]
fn without_columns_of_their_own_operations_read_those_that_are_not_in_the_key() {
    for op in ["sum", "mean", "first", "concat", "count-distinct", "count", "min,max"] {
        let expected = pipe(&format!("partcomb reduce --op {op}"), "a\t1\t2\t\nb\t3\t4\n\na\t5\t6\n").succeeds();
        pipe(&format!("partcomb reduce --by 2 --op {op}"), "1\ta\t2\t\n3\tb\t4\n\n5\ta\t6\n").prints(expected);
    }
    pipe("partcomb reduce --no-key --op count,sum", "1\n2\n").prints("2\t3\n");
    pipe("partcomb reduce --by 2", rows()).says(3, &["stdin:1:", "\"tea\"", "OP:COLUMN"]);
}

#[test]
fn the_whole_line_is_counted_as_by_sort_and_uniq() {
    let text = "b\t1\n\na\n \nb\t1\n\t\n\nb\t2\n";
    let expected = pipe(r"LC_ALL=C sort | uniq -c | sed -E 's/^ *([0-9]+) (.*)/\2\t\1/'", text).succeeds();
    pipe("partcomb reduce --whole-line --op count", text).prints(&expected);
    pipe("partcomb combine --whole-line --op count | partcomb reduce --whole-line --op count", text).prints(&expected);
    pipe("partcomb reduce --whole-line", text).says(2, &["--op count"]);
}

#[test]
fn partials_are_read_back_without_the_columns() {
    let ops = ["count", "sum:4", "mean:4", "count:3", "distinct:3", "stddev:4", "top2:4", "first:1", "median:4"];
    let input = format!("{}4\tRome\tNA\tNA\n5\tLima\tNA\tNA\n6\tLima\tNA\tNA\n{}", rows(), rows());
    for ops in ops.iter().map(|op| op.to_string()).chain([ops.join(",")]) {
        let bare: Vec<_> = ops.split(',').map(|op| op.split(':').next().unwrap()).collect();
        for (key, read_back) in [("--by 2", ""), ("--by 3,2", "--key-fields 2"), ("--no-key", "--no-key")] {
            let (first, next) =
                (format!("--null NA {key} --op {ops}"), format!("--null NA {read_back} --op {}", bare.join(",")));
            let script =
                format!("partcomb combine {first} | partcomb combine --group all {next} | partcomb reduce {next}");
            pipe(&script, &input).prints(pipe(&format!("partcomb reduce {first}"), &input).succeeds());
        }
    }
}

#[test]
fn partials_are_never_counted_as_single_records() {
    let combine = "partcomb combine --group all --by 3,2 --op count";
    pipe(&format!("{combine} | partcomb reduce --op count"), rows()).says(3, &["stdin:1:", "--key-fields"]);
    pipe(&format!("(seq 9000; {combine}) | partcomb reduce --op count"), rows()).says(3, &["stdin:9001:"]);
    pipe("partcomb combine --no-key --op count | partcomb reduce --op count", rows()).says(3, &["--no-key"]);
    let options = "--header --by city --op count";
    pipe(&format!("partcomb combine --group all {options} | partcomb reduce {options}"), ORDERS)
        .prints("city\tcount\nOslo\t1\nRome\t2\n");
}

#[test]
fn a_missing_cell_is_passed_over_and_the_rest_of_its_row_kept() {
    let text = "a\t1\tNA\na\t\\N\t5\nb\tNA\t\na\t3\t7\n";
    let reduce = |ops: &str| pipe(&format!(r"partcomb reduce --null NA --null '\N' --null '' --op {ops}"), text);
    reduce("mean").prints("a\t2\t6\nb\tNA\tNA\n");
    reduce("count,count:2,count-distinct:3,first:3,min:2").prints("a\t3\t2\t2\t5\t1\nb\t1\t0\t0\tNA\tNA\n");
    pipe("partcomb reduce --null '' --op count,sum", "a\t\na\t2\nb\n").prints("a\t2\t2\nb\t1\t\n");
    pipe("partcomb reduce", text).says(3, &["--null"]);
}

#[test]
fn a_partial_that_equals_a_null_text_is_not_lost() {
    pipe("partcomb combine --null -1 | partcomb reduce --null -1", "a\t1\na\t-2\nb\t1\na\t5\n").prints("a\t4\nb\t1\n");
    pipe("partcomb combine --null NA --op concat --join ''", "a\tN\na\tA\n").says(3, &["--null"]);
}

#[test]
fn a_whole_line_that_starts_like_a_byte_order_mark_survives_as_a_partial() {
    let script = "partcomb combine --group all --whole-line --op count | partcomb reduce --whole-line --op count";
    pipe(script, "\u{ff00}\n\u{feff}\n").prints("\u{feff}\t1\n\u{ff00}\t1\n");
}

#[test]
fn missing_cells_survive_spills_and_threads() {
    let row = |row: usize| format!("{}\tk{}\n", if row % 7 < 4 { "NA".into() } else { row.to_string() }, row % 30_000);
    let text: String = (0..60_000).map(row).collect();
    let tally = r#"awk '{ n[$2] += $1 != "NA"; s[$2] += $1 } END { for (k in n) print k "\t" n[k] "\t" (n[k] ? s[k] : "NA") }'"#;
    let expected = pipe(&format!("{tally} | LC_ALL=C sort"), &text).succeeds();
    for options in ["--threads 1", "--threads 40", "--threads 3 --memory 200K"] {
        pipe(&format!("partcomb reduce --null NA --by 2 --op count:1,sum:1 {options}"), &text).prints(&expected);
    }
}

#[test]
fn a_jobs_combiner_cannot_choose_columns_and_its_reducer_does_not_trust_neighbours() {
    for options in ["--by 2", "--op sum:2"] {
        let command = format!("partcomb combine {options}");
        let task = format!("mapreduce_task_ismap=true stream_combine_streamprocessor='{}'", command.replace(' ', "+"));
        pipe(&format!("{task} {command}"), "a\t1\n").says(2, &["-combiner", "mapper"]);
    }
    let script = "mapreduce_task_ismap=false partcomb reduce --by 2 --op count";
    assert_eq!(pipe(script, "a\tx\nb\ty\nc\tx\n").succeeds(), "x\t2\ny\t1\n");
}

#[test]
fn the_header_names_the_results() {
    for (arguments, expected) in [
        ("--by city --op sum:price", "city\tprice"),
        ("--by ' ITEM',2 --op count,mean:Price,last:1", "item\tcity\tcount\tprice_mean\tid_last"),
        ("--by city,item --op sum", "city\titem\tid\tprice"),
        ("--no-key --op count", "count"),
        ("--whole-line --op count", "id\tcity\titem\tprice\tcount"),
    ] {
        pipe(&format!("partcomb reduce --header {arguments} | sed -n 1p"), ORDERS).prints(format!("{expected}\n"));
    }
}

#[test]
fn the_header_says_whether_a_row_has_a_value_for_each_operation() {
    let reduce = "partcomb reduce --csv --header --op sum,max";
    pipe(reduce, "n,a,b\nk,1,\nk,3,\n").prints("n,a,b\nk,4,\n");
    pipe(reduce, "n,a,b\nk,1\n").says(3, &["stdin:2:", "one value, but the header"]);
    pipe(reduce, "n,a\nk,1,5\n").says(3, &["stdin:2:", "the header has 2"]);
    pipe("partcomb reduce --csv --header", "n,a,b\nk,1\n").says(3, &["stdin:2:", "the header names 2"]);
    pipe(reduce, "n,a,\nk,1,\nk,3,\n").prints("n,a_sum,a_max\nk,4,3\n");
}

#[test]
fn the_header_is_as_wide_as_the_results_also_after_combining() {
    for (options, expected) in [
        ("--op count-distinct", "n,count-distinct\nk,1\n"),
        ("--op concat", "n,concat\nk,\"1,2\"\n"),
        ("--op first", "n,a,count\nk,1,2\n"),
        ("--whole-line --op count", "n,a,count,count\nk,1,2,1\n"),
    ] {
        let [combine, reduce] = ["combine", "reduce"].map(|name| format!("partcomb {name} --csv --header {options}"));
        for script in [format!("{combine} | {combine} | {reduce}"), reduce] {
            pipe(&script, "n,a,count\nk,1,2\n").prints(expected);
        }
    }
}

#[test]
fn cells_that_run_into_a_long_separator_are_not_taken_for_one_key() {
    pipe("partcomb reduce -t :: --by 2,1 --op count", "b::a\nb::a:\n:b::a\n").says(3, &["stdin:2:", "a:::b"]);
}

#[test]
fn what_cannot_be_selected_is_named() {
    for (arguments, input, status, words) in [
        (
            "reduce --header --by town",
            ORDERS,
            2,
            &["stdin:1:", "\"town\"", "\"id\", \"city\", \"item\", \"price\""][..],
        ),
        ("partition --header --by town", "Title\n\nid\tcity\n1\ta\n", 2, &["stdin:3:", "\"id\", \"city\""]),
        ("partition --by city", ORDERS, 2, &["--header"]),
        ("partition --header --by b", "a;b\n1;2\n", 3, &["--separator ';'"]),
        ("partition --header --by b", "\"a\"\t\"b\"\n", 2, &["--csv"]),
        ("partition --header --by a", "A\tb\t A\n", 2, &["columns 1 and 3", "number"]),
        ("reduce --by 1 --op sum:3", "a\tb\t1\n\na\t2\n", 3, &["stdin:3:", "2 fields", "column 3"]),
        ("reduce --header --by a --op sum:b", "a\tb\nx\t1\t\ny\t1\t000\n", 3, &["stdin:3:", "the header has 2"]),
        ("reduce --by 0", "", 2, &["from 1"]),
        ("reduce --by 1:long", "", 2, &["bigint"]),
        ("reduce --op sum,max:2", "", 2, &["sum:COLUMN"]),
        ("reduce --by 2 --key-fields 2", "", 2, &["--key-fields"]),
        ("reduce --by 2 --no-key", "", 2, &["--no-key"]),
    ] {
        pipe(&format!("partcomb {arguments}"), input).says(status, words);
    }
    pipe("partcomb reduce --header --by a --op sum:A", "A\ta\n1\tx\n").prints("a\tA\nx\t1\n");
}

#[test]
fn several_columns_are_placed_as_one_key() {
    for partitioner in ["text", "string", "key-field -k 2,2"] {
        let partition = format!("partcomb partition -n 1000 -p {partitioner}");
        let joined =
            pipe(&format!("awk '{{ print $3 \"\\t\" $2 }}' | {partition} --key-fields 2 | cut -f1"), rows()).succeeds();
        pipe(&format!("{partition} --by 3,2 | cut -f1"), rows()).prints(joined);
    }
}

const BY_NAME: [&str; 6] = [
    "reduce --by city --op count,sum:price",
    "reduce --by city,item",
    "sort --by city",
    "partition -n 7 --by item,city",
    "split -n 3 --by city --sort -o out \"$@\" && tail out/part* && rm -r out #",
    "skew -n 3 --by city \"$@\" | sed -n '/hot key/,$p' | grep -A1 Rome #",
];

#[test]
fn each_file_is_read_by_its_own_header() {
    let shell = Shell::new();
    shell.write("clean", ORDERS);
    shell.write("titled", format!("Orders\t\t\t\r\nexported on Monday\r\n\t\t\t\r\n{}", ORDERS.replace('\n', "\r\n")));
    shell.write("other", "Price \tITEM\tid\t City\n2\ttea\t1\tRome\n10\tmug\t2\tOslo\n4.5\tmug\t3\tRome");
    shell.write("empty", "\n");
    for command in BY_NAME {
        let (name, rest) = command.split_once(' ').unwrap();
        let run = |files: &str| shell.run(&format!("set -- {files}; partcomb {name} --header {rest} \"$@\""));
        run("empty titled other").prints(run("clean clean").succeeds());
    }
}

#[test]
fn a_column_that_only_some_files_have_is_never_lost() {
    let shell = Shell::new();
    shell.write("narrow", "b\ta\n1\tx\n").write("wide", "a\tc\tb\ny\t?\t2\n");
    shell.run("partcomb reduce --header --by a --op sum:b narrow wide").prints("a\tb\nx\t1\ny\t2\n");
    shell.run("partcomb sort --header --by a narrow wide").says(3, &["wide:1:", "\"c\"", "name first the input"]);
    shell.run("partcomb sort --header --by a --null NA wide narrow").prints("a\tc\tb\nx\tNA\t1\ny\t?\t2\n");
}

#[test]
fn field_places_records_and_by_also_orders_them() {
    let split = |key| pipe(&format!("partcomb split -n 1 {key} --sort -o out && cut -f1 out/part-00000"), rows());
    split("--field 2").prints("1\n2\n3\n");
    split("--by 2").prints("2\n1\n3\n");
}

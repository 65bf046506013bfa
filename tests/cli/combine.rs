use crate::common::{Shell, pipe};

#[test]
fn partials_are_not_counted_as_records() {
    for op in ["count", "mean"] {
        let script = format!("(partcomb combine --op {op}; printf 'a\\t10\\n') | partcomb reduce --op {op}");
        pipe(&script, "a\t1\na\t2\na\t3\n").prints("a\t4\n");
    }
}

/// Users store partials, so these bytes must stay readable.
#[test]
fn marked_partials_have_their_stored_form() {
    let (ops, partial) = (
        "--op count,mean,count-distinct",
        "a\t~partcomb1~count~3\t~partcomb1~mean~4.5~3\t~partcomb1~count-distinct~1%2E25~2\n",
    );
    pipe(&format!("partcomb combine {ops}"), "a\t2\na\t1.25\na\t1.25\n").prints(partial);
    pipe(&format!("partcomb reduce {ops}"), partial).prints("a\t3\t1.5\t2\n");
}

#[test]
fn another_operations_partial_is_refused() {
    for op in ["sum", "mean", "count-distinct", "sum --skip-invalid"] {
        pipe(&format!("partcomb combine --op count | partcomb reduce --op {op}"), "a\t1\n")
            .says(3, &["partial result"]);
    }
}

#[test]
fn reduce_takes_any_order_and_combine_only_neighbours() {
    pipe("partcomb reduce", "a\t1\nA\t1\na\t2\n").prints("A\t1\na\t3\n");
    let unsorted = "a\t1\nb\t1\na\t1\n";
    pipe("partcomb reduce", unsorted).prints("a\t2\nb\t1\n");
    pipe("partcomb combine", unsorted).prints(unsorted);
    pipe("partcomb combine --group all", unsorted).prints("a\t2\nb\t1\n");
    pipe("partcomb reduce --group adjacent", unsorted).prints(unsorted);
    pipe("partcomb reduce", b"\xff\t1\n\xff\t1\n").prints(b"\xff\t2\n");
    pipe("partcomb reduce", "").prints("");
}

#[test]
fn sums_are_exact() {
    let sums = [
        ("0.1 0.2", "0.3"),
        ("1234567890123.45 0.01", "1234567890123.46"),
        ("9007199254740992 1", "9007199254740993"),
        ("1e20 1 -1e20", "1"),
        ("9223372036854775807 1", "9223372036854775808"),
        ("170141183460469231731687303715884105727 1", "170141183460469231731687303715884105728"),
        ("010 08", "18"),
        ("1.50 -1.5", "0"),
        ("+1E-3", "0.001"),
    ];
    for (values, sum) in sums {
        let input: String = values.split(' ').map(|value| format!("a\t{value}\n")).collect();
        for command in ["partcomb combine", "partcomb reduce"] {
            pipe(command, &input).prints(format!("a\t{sum}\n"));
        }
    }
    pipe("partcomb reduce", "a\t1e999999999\n").says(3, &["10,000 digits"]);
}

#[test]
fn operations_read_one_column_or_one_each() {
    pipe("partcomb reduce --op max", "a\t1\t9\na\t2\t3\n").prints("a\t2\t9\n");
    pipe("partcomb reduce --op count,sum,max", "a\t1\na\t2\n").prints("a\t2\t3\t2\n");
    pipe("partcomb reduce --op first,sum", "a\tx\t1\na\ty\t2\n").prints("a\tx\t3\n");
    pipe("partcomb reduce --op last", "a\tx\t1\na\ty\t2\n").prints("a\ty\t2\n");
    pipe("partcomb reduce --op count", "b\na\nb\n").prints("a\t1\nb\t2\n");
    pipe("partcomb reduce --op min,max", "a\t1\na\t1\t2\t3\n")
        .says(3, &["stdin:2:", "3 value columns", "2 operations"]);
    pipe("partcomb reduce", "a\t1\t2\nb\t1\n").says(3, &["stdin:2:", "the first row has 2"]);
}

#[test]
fn rows_of_both_forms_are_refused_unless_some_show_that_they_are_partials() {
    for op in ["sum,sum", "sum,max", "count,sum", "first,last"] {
        let reduce = format!("partcomb reduce --op {op}");
        pipe(&reduce, "a\t1\t100\na\t500\n").says(3, &["stdin:2:", "missing cells"]);
        pipe(&reduce, "a\t1\n".repeat(9000) + &"a\t1\t2\n".repeat(9000)).says(3, &["stdin:9001:"]);
    }
    pipe("partcomb combine --op sum,max", "a\t1\na\t2\n").prints("a\t3 \t2\n");
    pipe("partcomb combine --op sum,max", "a\t1\t5\n").prints("a\t1\t5\n");
    pipe("partcomb combine --op first,last", "a\tx\na\ty\n").prints("a\tx\ty\t\n");
    let joined = "(printf 'a\\t3\\t2\\n'; partcomb combine --op sum,max) | partcomb reduce --op sum,max";
    pipe(joined, "a\t5\n").prints("a\t8\t5\n");
    pipe("partcomb reduce --op sum,count", "a\t1\t~partcomb1~count~2\na\t5\n").prints("a\t6\t3\n");
}

#[test]
fn an_empty_last_cell_trails_only_in_a_file_of_single_values() {
    pipe("partcomb reduce --op sum,max", "a\t1\t\na\t2\t\n").prints("a\t3\t2\n");
    pipe("partcomb reduce --op sum,max", "a\t1\t7\na\t2\t\n").says(3, &["stdin:2:", "empty cell"]);
}

#[test]
fn a_row_is_skipped_whatever_stands_before_it() {
    let (options, text) = ("--op sum,max --skip-invalid", "a\t2\t5\na\t1\t\n");
    let apart = format!("while IFS= read -r line; do partcomb combine {options} <<< \"$line\"; done | ");
    for before in ["", &apart] {
        assert_eq!(pipe(&format!("{before}partcomb reduce {options}"), text).succeeds(), "a\t2\t5\n");
    }
}

#[test]
fn skipping_every_record_is_refused() {
    let outcome = pipe("partcomb reduce --header --skip-invalid", "k\tx\tn\na\tb\t1\n");
    outcome.says(3, &["every record", "value column 1", "sum:3"]);
    assert_eq!(outcome.stdout, "");
    pipe("partcomb reduce --skip-invalid --op sum:3", "a\tb\t1\n").prints("a\t1\n");
}

#[test]
fn a_row_may_have_only_so_many_columns() {
    let row = |columns: usize| format!("a{}\n", "\t1".repeat(columns));
    pipe("partcomb reduce", row(10_000)).prints(row(10_000));
    pipe("partcomb reduce", row(10_001)).says(3, &["stdin:1:", "10,000 value columns"]);
}

#[test]
fn a_budget_without_its_unit_is_pointed_out() {
    pipe("partcomb reduce --memory 64", "a\t1\n").says(0, &["64M"]);
}

#[test]
fn headers_name_the_results() {
    pipe("partcomb reduce -t , --header --op min,max", "city,heat\nOslo,3\nOslo,9\n")
        .prints("city,heat_min,heat_max\nOslo,3,9\n");
    pipe("partcomb combine --header --op count | partcomb reduce --header --op count", "city\nOslo\n")
        .prints("city\tcount\nOslo\t1\n");
}

#[test]
fn a_bad_value_stops_the_run_or_is_counted() {
    let shell = Shell::new();
    shell.write("data", "a\t1\na\tten\nb\t?\n");
    let outcome = shell.run("partcomb reduce data");
    outcome.says(3, &["data:2:", "\"ten\"", "--skip-invalid"]);
    assert_eq!(outcome.stdout, "");
    let outcome = shell.run("partcomb reduce --skip-invalid data");
    outcome.says(0, &["skipped 2 records"]);
    assert_eq!(outcome.stdout, "a\t1\n");
}

#[test]
fn the_inverted_index() {
    let input = "cat:a.txt\t1\ncat:a.txt\t1\ncat:b.txt\t1\ndog:a.txt\t1\n";
    let script = "partcomb combine | partcomb reduce --rekey : | partcomb reduce --op concat --join ';'";
    pipe(script, input).prints("cat\ta.txt:2;b.txt:1\ndog\ta.txt:1\n");
    pipe("partcomb reduce --rekey :", "cat\t1\n").says(3, &["stdin:1:", "--rekey"]);
}

#[test]
fn aggregate_refuses_a_sum_that_would_wrap() {
    let input = "LongValueSum:a\t9223372036854775807\nLongValueSum:a\t1\n";
    pipe("partcomb reduce --op aggregate", input).says(3, &["LongValueSum:a", "wrap"]);
    pipe("partcomb reduce --op aggregate", "Sum:a\t1\n").says(3, &["stdin:1:", "LongValueSum"]);
}

#[test]
fn thousands_of_spilled_runs_merge_with_few_descriptors() {
    let shell = Shell::new();
    shell.write("data", crate::zipf_records(150_000, 100_000));
    let expected = shell.run("cut -f1 data | LC_ALL=C sort | uniq -c | awk '{ print $2 \"\\t\" $1 }'").succeeds();
    shell.run("mkdir spills; ulimit -n 16; partcomb reduce --memory 2K --temp-dir spills data").prints(&expected);
    assert_eq!(shell.list("spills"), [""; 0]);
    shell.run("partcomb combine --group all --memory 8K data | partcomb reduce").prints(&expected);
    shell.run("partcomb reduce --memory 2K --temp-dir missing data").says(4, &["missing", "--temp-dir"]);
}

#[test]
fn a_giant_group_spills_or_is_refused() {
    let run = |command: &str| pipe(&format!("seq 1000000 | sed 's/^/k\\t/' | partcomb {command} --memory 4M"), "");
    run("reduce --op count-distinct").prints("k\t1000000\n");
    run("reduce --op concat").says(3, &["\"k\"", "raise --memory"]);
    run("combine --op count-distinct --memory 4M | partcomb reduce --op count-distinct").prints("k\t1000000\n");
}

#[test]
fn a_first_key_like_a_byte_order_mark_survives_a_pipe() {
    pipe("partcomb combine | partcomb reduce", b"\n\xff\xfea\t1\n").prints(b"\xff\xfea\t1\n");
}

#[test]
fn a_partial_that_would_read_back_as_another_row_is_refused() {
    pipe("partcomb combine -t :: --op concat,count", "a:::\n").says(3, &["choose another --separator"]);
    pipe("partcomb combine -t . --op sum", "a.1e-1\n").says(3, &["choose another --separator"]);
}

#[test]
fn contradictory_options_are_usage_errors() {
    for options in ["--join x", "--op aggregate,sum", r"--op sum,concat --join '\t'", "--memory 0", "--op mode"] {
        pipe(&format!("partcomb reduce {options}"), "a\t1\n").exits(2);
    }
}

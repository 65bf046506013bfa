//! A table is read strictly, and key/value lines are never guessed at. Each refusal's remedy is run too.

use crate::common::{Shell, pipe};

const PLACING: [&str; 5] =
    ["sort", "partition -n 3", "split -n 1 -o out && cat out/part*", "skew -n 2", "reduce --op count"];

/// Each command that reads a table, with these options.
fn commands(options: &str) -> impl Iterator<Item = String> {
    PLACING.iter().map(move |command| {
        let (name, rest) = command.split_once(' ').unwrap_or((command, ""));
        format!("partcomb {name} {options} {rest}")
    })
}

#[track_caller]
fn all_read_alike(options: &str, input: &str, clean: &str) {
    commands(options).for_each(|command| pipe(&command, input).prints(pipe(&command, clean).succeeds()));
}

#[track_caller]
fn all_refuse(options: &str, input: &str, words: &[&str]) {
    commands(options).for_each(|command| pipe(&command, input).says(3, words));
}

#[test]
fn a_row_is_no_wider_than_its_header() {
    let text = "name,amount\nLee,500\nLee,1,200.50\n";
    let outcome = pipe("partcomb reduce --csv --header --op sum:2", text);
    outcome.says(3, &["stdin:3:", "Lee,1,200.50", "the header has 2", "quotes", "--skip-lines"]);
    assert_eq!(outcome.stdout, "");
    all_refuse("--csv --header", text, &["stdin:3:"]);
    all_refuse("--header", &text.replace(',', "\t"), &["stdin:3:"]);
    pipe("partcomb reduce --csv --skip-lines 1 --op count", text).prints("Lee,2\n");
    pipe("partcomb reduce --csv --header", "name,amount\nLee,5,,\n").prints("name,amount\nLee,5\n");
}

#[test]
fn partials_of_whole_values_and_whole_lines_may_outgrow_their_header() {
    for options in ["--op concat", "--whole-line --op count"] {
        let [combine, reduce] = ["combine", "reduce"].map(|name| format!("partcomb {name} --header {options}"));
        let text = "k\ta\tb\nx\t1\t2\nx\t3\t4\t\t\n";
        pipe(&format!("{combine} | {reduce}"), text).prints(pipe(&reduce, text).succeeds());
    }
}

#[test]
fn columns_go_by_name_across_files() {
    let shell = Shell::new();
    shell.write("a", "city\tqty\tprice\nOslo\t1\t100\n").write("b", "city\tprice\tqty\nOslo\t200\t2\n");
    shell.run("partcomb reduce --header a b").prints("city\tqty\tprice\nOslo\t3\t300\n");
    shell.run("partcomb reduce --header --op sum:2 a b").prints("city\tqty\nOslo\t3\n");
    shell.run("partcomb sort --header a b").prints("city\tqty\tprice\nOslo\t1\t100\nOslo\t2\t200\n");
    shell.write("c", "qty\tcity\tprice\n5\tOslo\t1\n");
    shell.run("partcomb skew --header -n 2 a c | grep -c ', 1 key,'").prints("1\n");
    shell.write("renamed", "town\tqty\tprice\nOslo\t4\t400\n").write("keyless", "qty\tprice\n4\t400\n");
    shell.run("partcomb reduce --header a renamed").says(3, &["renamed:1:", "\"town\"", "--skip-lines 1"]);
    shell.run("partcomb reduce --skip-lines 1 a renamed").prints("Oslo\t5\t500\n");
    shell.run("partcomb reduce --header a keyless").says(3, &["keyless:1:", "lacks column 1"]);
}

#[test]
fn a_repeated_header_is_no_record() {
    let table = "city\tn\nOslo\t1\n";
    all_read_alike("--header", &format!("{table}{table}\u{feff}{table}"), "city\tn\nOslo\t1\nOslo\t1\nOslo\t1\n");
    let split = "partcomb split --header -n 4 -o out && cat out/part-* | partcomb reduce --header --op count";
    pipe(split, table).prints("city\tcount\nOslo\t1\n");
    pipe("partcomb reduce --csv --header", "\"a\nb\",n\n\"a\nb\",n\nk,x\n").says(3, &["stdin:5:"]);

    let shell = Shell::new();
    shell.write("a", table).write("b", "n\tcity\n2\tOslo\nn\tcity\n");
    shell.run("partcomb reduce --header a b").prints("city\tn\nOslo\t3\n");
}

#[test]
fn a_title_is_passed_over_if_a_blank_line_sets_it_apart() {
    let table = "city,n\nOslo,1\nOslo,2\n";
    for title in ["Report 2026\n\n", "\nReport 2026,\nall figures in euros,\n,\n", "# Exported on Monday\n", "sep=,\n"]
    {
        all_read_alike("--csv --header", &format!("{title}{table}"), table);
    }
    let text = format!("Report 2026\n{table}");
    all_refuse("--csv --header", &text, &["stdin:1:", "Report 2026", "--skip-lines 1"]);
    pipe("partcomb reduce --csv --header --skip-lines 1", text).prints("city,n\nOslo,3\n");
    all_refuse("--csv --header", "city\nOslo\n\nPortland, OR\nRome\n", &["stdin:1:", "line 4"]);
}

#[test]
fn a_name_that_is_only_a_cell_is_no_column() {
    let reduce = "partcomb reduce --header --by oslo --op count";
    for text in ["city\nRome\nOslo\nRome\nOslo\n", "\tcity\n0\tOslo\n", "city\n\nOslo\n\nRome\n"] {
        pipe(reduce, text).says(2, &["stdin:1:", "no column", "\"oslo\""]);
    }
    pipe(&format!("{reduce} --skip-lines 1"), "Cities\noslo\nx\n").prints("oslo\tcount\nx\t1\n");
}

#[test]
fn quotes_around_a_separator_or_a_line_end_need_csv() {
    let text = "name,qty,amount\n\"Smith, J\",2,400\nLee,1,500\n";
    let reduce = "partcomb reduce -t , --header --no-key --op sum:3";
    pipe(reduce, text).says(3, &["stdin:2:", "Smith", "--csv"]);
    pipe(&format!("{reduce} --csv"), text).prints("amount\n900\n");
    all_refuse("-t ';'", &("Salem;1\n".repeat(50_000) + "Salem;\"1;5\"\n"), &["stdin:50001:", "--csv", "--raw"]);
    pipe("partcomb reduce -t , --raw", "\"Hello,1\n").prints("\"Hello,1\n");

    let text = "k\tnote\na\t\"two\nlines\"\n";
    all_refuse("--header", text, &["stdin:2:", "--csv"]);
    pipe(r"partcomb reduce --header --csv -t '\t' --op count", text).prints("k\tcount\na\t1\n");
    all_refuse("--csv", "1,Salem,2\n2, \"Portland, OR\",3\n", &["stdin:2:", "remove the spaces"]);
}

#[test]
fn keys_and_values_are_bytes_whatever_they_look_like() {
    pipe("partcomb reduce", "\"Hello\t1\nworld\"\t1\n\"Hello\t2\n").prints("\"Hello\t3\nworld\"\t1\n");
    pipe("partcomb reduce --op count", "a,1\nb,2\na,1\n").prints("a,1\t2\nb,2\t1\n");
    pipe("partcomb reduce -t ' ' --by 1 --op sum:5", "::1 \"GET / HTTP/1.1\" 20\n").prints("::1 20\n");
    let task = "mapreduce_task_ismap=false stream_map_output_field_separator=, stream_reduce_input_field_separator=,";
    assert_eq!(pipe(&format!("{task} partcomb reduce -t ,"), "\"Hello,1\n\"Hello,2\n").succeeds(), "\"Hello,3\n");
}

#[test]
fn csv_may_have_semicolons_or_tabs() {
    let (commas, semicolons) = ("\"Portland, OR\",1\nOslo,2\n\"a;b\",3\n", "Portland, OR;1\nOslo;2\n\"a;b\";3\n");
    all_read_alike("--csv", semicolons, commas);
    all_read_alike("--csv", &format!("sep=;\n{semicolons}"), commas);
    all_read_alike("--csv --header", "k\tv\na;b\t1\n", "k,v\na;b,1\n");
    all_read_alike("--csv", "Oslo\t2\n", "Oslo,2\n");
    for options in ["--csv --header", "--csv --header --by city"] {
        all_read_alike(options, &format!("Report, 2026;\n;\ncity;n\n{semicolons}"), &format!("city,n\n{commas}"));
    }
    pipe("partcomb reduce --csv --header", "city;n\nOslo;1,5\n").says(3, &["stdin:2:", "decimal comma"]);
    pipe("partcomb reduce --csv --op last", "a,x;y\nb,z;\n").prints("a,x;y\nb,z;\n");
    pipe("partcomb reduce --csv --header --by agent --op count", "agent\na;b\n").prints("agent,count\na;b,1\n");

    let text = "Oslo;1,5\nOslo;2,5\n";
    all_refuse("--csv", text, &["stdin:1:", "decimal commas", "--separator ';'"]);
    pipe("partcomb reduce --csv -t ';' --op count", text).prints("Oslo;2\n");
    pipe("partcomb reduce --csv -t , --op count", text).prints("Oslo;1,1\nOslo;2,1\n");
}

#[test]
fn a_header_with_commas_and_no_tab_needs_an_option() {
    let text = "city,n\nOslo,1\n";
    all_refuse("--header", text, &["stdin:1:", "--csv"]);
    pipe(r"partcomb reduce --header -t '\t' --op count", text).prints("city,n\tcount\nOslo,1\t1\n");
}

#[test]
fn a_file_named_csv_needs_an_option_unless_it_has_tabs() {
    let shell = Shell::new();
    shell.write("c.csv", "a,1\na,2\nb,3\n").write("tabs.csv", "a\t1\n").run("gzip -k c.csv").prints("");
    for command in commands("c.csv").chain(commands("tabs.csv c.csv.gz")) {
        shell.run(&command).says(3, &["c.csv", ":1:", "--csv"]);
    }
    shell.run("partcomb reduce --csv c.csv").prints("a,3\nb,3\n");
    shell.run(r"partcomb reduce -t '\t' --op count c.csv | wc -l").prints("3\n");
    shell.run("partcomb reduce --whole-line --op count c.csv | wc -l").prints("3\n");
}

#[test]
fn in_a_table_an_empty_cell_is_missing_unless_it_is_quoted() {
    let reduce = "partcomb reduce --csv --header --by city --op count:n,sum:n";
    pipe(reduce, "city,n\nOslo,\nOslo,2\nRome,\n").prints("city,n_count,n_sum\nOslo,1,2\nRome,0,\n");
    pipe("partcomb reduce --header --op mean --null NA", "k\tn\na\t\n").prints("k\tn\na\tNA\n");
    pipe("partcomb reduce --csv --header --no-key --op first:v", "k,v\n1,\"\"\n").prints("v\n\"\"\n");

    let text = "\"\",\"\"\n\"a\",\"\"\n";
    pipe("partcomb sort --csv", text).prints(text);
    pipe("partcomb split --csv -n 1 -o out && cat out/part*", text).prints(text);
    pipe("partcomb partition --csv | wc -l", text).prints("2\n");
    pipe("partcomb reduce --csv --op count", text).prints(",1\na,1\n");
}

#[test]
fn a_typed_key_is_grouped_by_its_value() {
    pipe("partcomb reduce --header --by k:int", "k\tn\n01\t1\n1\t2\n").prints("k\tn\n1\t3\n");
    for command in ["reduce", "combine"] {
        let by_day = format!("partcomb {command} --csv --by 1:date,2:int");
        pipe(&by_day, "2024-02-09,1,5\n\n2024-02-09,1.0,5\n2024-2-9,1,5\n").says(3, &["stdin:3:", "not an int"]);
        pipe(&by_day, "2024-02-09,1,5\n2024-2-9,1,5\n").says(3, &["stdin:2:", "not a date", "--null"]);
    }
    pipe("partcomb reduce --by 1:int --null NA", "NA\t1\n01\t2\nNA\t3\n").prints("1\t2\nNA\t4\n");
    pipe("partcomb reduce --by 1:bigint,2", "+1\tx\t1\n1\tx\t2\n").prints("1\tx\t3\n");
    pipe("partcomb combine --by '1:decimal(4,2)' | partcomb reduce", "1.5\t1\n2\t1\n1.50\t2\n")
        .prints("1.50\t3\n2.00\t1\n");
}

#[test]
fn sparks_escaped_quotes_are_read() {
    let (spark, rfc) = (
        [r#"k1,"say \"hi\" 1""#, r#""a\"",2"#, r#""b\",c\\",3"#, r#""C:\",4"#, r#""5\" nail",5"#].join("\n"),
        [r#"k1,"say ""hi"" 1""#, r#""a""",2"#, r#""b"",c\",3"#, r#""C:\",4"#, r#""5"" nail",5"#].join("\n"),
    );
    all_read_alike("--csv", &spark, &rfc);
    for (spark, rfc) in spark.lines().zip(rfc.lines()) {
        let before = "a,\"1\"\n".repeat(30_000);
        pipe("partcomb partition --csv | tail -1", format!("{before}{spark}\n")).prints(format!("0,{rfc}\n"));
    }
    let standard = "\"echo \\\"\"\nmore\",1\nx,5\" nail\n";
    pipe("partcomb sort --csv", standard).prints(standard);
    let shell = Shell::new();
    shell.write("out/part-00000.csv", spark).run("partcomb verify -n 1 -p spark-sql --csv --by 1 out").exits(0);
}

#[test]
fn a_wide_header_has_a_limit_and_takes_linear_time() {
    pipe("partcomb reduce --header", format!("k\tv{}\n", "\t".repeat(70_000))).says(3, &["stdin:1:", "65,536 columns"]);
    let names: Vec<_> = (0..60_000).map(|column| format!("c{column}")).collect();
    let table = |names: Vec<String>| format!("{}\n{}\n", names.join("\t"), names.join("x\t") + "x");
    let shell = Shell::new();
    shell.write("a", table(names.clone())).write("b", table(names.into_iter().rev().collect()));
    shell.run("timeout 60 partcomb sort --header --by c7 a b | uniq").prints(shell.read("a"));
}

#[test]
fn a_csv_key_with_a_zero_byte_sorts_after_its_prefix() {
    let text = "a,\"k,\0\",1\na,\"k,\",2\n";
    pipe("partcomb sort --csv --key-fields 2", text).prints("a,\"k,\",2\na,\"k,\0\",1\n");
    pipe("partcomb reduce --csv --key-fields 2", text).prints("a,\"k,\",2\na,\"k,\0\",1\n");
}

#[test]
fn advice_fits_the_input() {
    pipe("partcomb reduce", "a\t-\na\t1\n").says(3, &["stdin:1:", "--null -"]);
    pipe("partcomb reduce --null -", "a\t-\na\t1\n").prints("a\t1\n");
    for command in ["reduce", "reduce --by 2", "sort --header"] {
        let outcome = pipe(&format!("partcomb {command}"), "{\"a\":1,\"b\":2}\n{\"a\":1,\"b\":3}\n");
        outcome.says(3, &["stdin:1:", "jq"]);
        assert!(!outcome.stderr.contains("--csv"), "{}", outcome.stderr);
    }
}

/// The file is cut once the command has read the pipe before it.
#[test]
fn an_input_that_shrinks_is_a_failure() {
    for command in ["sort", "reduce", "partition -n 2"] {
        let cut = "{ exec 3> first; echo 'a\t1' > data; } &";
        let script =
            format!("seq 9 | sed 's/$/\t1/' > data; mkfifo first; {cut} partcomb {command} --threads 1 first data");
        pipe(&script, "").says(4, &["data", "shrunk"]);
    }
}

use crate::common::{Shell, pipe};

fn partitions(options: &str, input: &str) -> String {
    let script = format!("partcomb partition {options} | cut -f1 | paste -sd ' '");
    pipe(&script, input).succeeds().to_string().trim_end().to_owned()
}

#[test]
fn well_known_keys_go_where_java_puts_them() {
    let keys = "apple\ncafé\n東京\n🦀\nzucchini\npolygenelubricants\n";
    let answers = [
        ("text", "1 1 5 0 0 7 1"),
        ("string", "0 1 1 2 5 0 0"),
        ("key-field -k1,1", "0 0 2 7 5 0 0"),
        ("hive-v1", "0 0 2 7 5 0 0"),
        ("hive-v2", "6 0 7 6 0 9 8"),
        ("spark-sql", "1 2 2 8 6 2 2"),
        ("kafka", "7 4 3 5 6 6 1"),
    ];
    for (partitioner, expected) in answers {
        assert_eq!(partitions(&format!("-n 10 -p {partitioner}"), &format!("{keys}\n")), expected, "{partitioner}");
    }
    assert_eq!(partitions("-n 10 -p librdkafka", keys), "8 7 9 5 0 1");
    assert_eq!(partitions("-n 10 -p spark-rdd", "polygenelubricants"), "2");
    assert_eq!(partitions("-n 10 -p int", "-1"), "7");
    assert_eq!(partitions("-n 10 -p long", "4294967296"), "0");
}

#[test]
fn lines_keep_their_order_and_bytes() {
    pipe("partcomb partition -n 10", b"hello\t1\r\n\xff\t\0\n\n").prints(b"3\thello\t1\n0\t\xff\t\0\n1\t\n");
    pipe("partcomb partition", "x\ry\t1").prints("0\tx\n0\ty\t1\n");
    pipe("partcomb partition -n 10 -t ::", "hello::1\n").prints("3::hello::1\n");
    pipe("partcomb partition -n 10 --only 3", "hello\t1\napple\t2\nhello\n").prints("hello\t1\nhello\n");
}

#[test]
fn each_input_has_its_own_header_and_last_line() {
    let shell = Shell::new();
    shell.write("a", "word\tn\nhello\t1").write("b", "word\tn\napple\t2\n");
    let output = shell.pipe("partcomb partition -n 10 --header a - b", "word\tn\n");
    output.prints("partition\tword\tn\n3\thello\t1\n1\tapple\t2\n");
}

#[test]
fn secondary_sort_keeps_a_user_together_only_with_the_right_spec() {
    let input = "u1\t09\nu1\t10\nu1\t11\n";
    for (options, expected) in [("-p key-field -k1,1", "0 0 0"), ("-p key-field -k1", "2 0 1"), ("", "1 3 0")] {
        assert_eq!(partitions(&format!("-n 4 --key-fields 2 {options}"), input), expected);
    }
}

#[test]
fn a_key_spec_that_misses_its_field_is_refused_unless_hadoops_way_is_asked_for() {
    let (command, lines) = ("partcomb partition -n 4 -p key-field -k2,2", "a\tb\nc\te\n");
    pipe(command, lines).says(2, &["sees only the key", "--key-fields 2"]);
    pipe(&format!("{command} --key-fields 2"), lines).prints("2\ta\tb\n1\tc\te\n");
    assert_eq!(pipe(&format!(r"{command} --key-field-separator '\t'"), lines).succeeds(), "0\ta\tb\n0\tc\te\n");

    let command = format!("{command} -t : --key-fields 2");
    pipe(&command, "a:b\n").says(2, &["by tabs", "--key-field-separator ':'"]);
    pipe(&format!("{command} --key-field-separator :"), "a:b\n").prints("2:a:b\n");
}

#[test]
fn a_key_spec_that_orders_says_that_it_only_hashes() {
    let split = "partcomb split -n 4 --key-fields 2 -p key-field -k 1,1 -k 2,2nr --sort -o out";
    pipe(split, "a\t1\n").says(2, &["orders nothing", "--sort-key 2,2nr"]);
    pipe(&split.replace("-k 2,2nr", "--sort-key 2,2nr"), "a\t1\n").prints("");
}

#[test]
fn selectors_choose_the_bytes() {
    assert_eq!(partitions("-n 10 --prefix :", "hello:a\t1\nhello\ta:b\napple::\n"), "3 3 1");
    assert_eq!(partitions("-n 10 --field 2", "a\thello\tb\nb\tapple\n"), "3 1");
    assert_eq!(partitions("-n 10 --field 2 --prefix -", "a\thello-x\n"), "3");
    pipe("partcomb partition -n 2 --field 3", "a\tb\tc\na\tb\n").says(3, &["stdin:2:", "2 fields", "column 3"]);
}

#[test]
fn the_length_job() {
    let input = "河南省\t1\n河南\t2\n中国\t3\n中国人\t4\n大\t1\n小\t3\n中\t11\n中华人民\t5\n";
    assert_eq!(partitions("-p length --max-length 3 -n 3", input), "0 2 2 0 1 1 1 0");
}

#[test]
fn a_table_places_unlisted_keys_as_told() {
    let shell = Shell::new();
    shell.write("table", "河南\t0\n河北\t1\n");
    let run = |unlisted: &str| {
        shell.pipe(&format!("partcomb partition -n 10 -p table --table table {unlisted}"), "河北\nhello\n")
    };
    run("--unlisted hash").prints("1\t河北\n3\thello\n");
    run("--unlisted 9").prints("1\t河北\n9\thello\n");
    run("--unlisted 10").says(2, &["--unlisted", "does not exist"]);
    run("").says(3, &["stdin:2:", "\"hello\"", "--unlisted"]);
}

#[test]
fn a_key_equal_to_a_split_point_goes_up() {
    assert_eq!(partitions("-n 3 -p range --split-points <(printf 'g\\np\\n')", "f\ng\nga\np\n"), "0 1 1 2");
}

#[test]
fn bad_side_files_are_refused_with_their_line() {
    let cases = [
        ("table --table", "a\t0\nb\tx\n", "side:2: \"x\" is not a partition"),
        ("table --table", "a\t0\nb\t3\n", "side:2: partition 3 does not exist"),
        ("table --table", "a\t0\n\na\t1\n", "side:3: the key \"a\" is given partition 1"),
        ("table --table", "a,0\n", "side:1: \"a,0\" is not a key, a tab and a partition; save the table with tabs"),
        ("range --split-points", "p\ng\n", "side:2: the split point \"g\" is not above \"p\""),
        ("range --split-points", "g\n", "side: 1 split point would make 2 partitions, not 3"),
    ];
    for (option, contents, message) in cases {
        Shell::new()
            .write("side", contents)
            .pipe(&format!("partcomb partition -n 3 -p {option} side"), "a\n")
            .says(3, &[message]);
    }
}

#[test]
fn where_java_throws_the_line_key_and_exception_are_named() {
    let outcome = pipe("partcomb partition -n 2 -p int", "4\nx\n5\n");
    outcome.says(3, &["stdin:2:", "\"x\"", "NumberFormatException"]);
    assert_eq!(outcome.stdout, "0\t4\n");
    pipe("partcomb partition -n 2 -p binary", "a\n\n").says(3, &["stdin:2:", "ArithmeticException"]);
    pipe("partcomb partition -n 2 -p binary --left-offset -6", "hello\n").says(3, &["ArrayIndexOutOfBoundsException"]);
    pipe("partcomb partition -n 2 -p librdkafka", "\n").says(3, &["random"]);
    pipe("partcomb partition -n 1 -p int", "x\n").prints("0\tx\n");
}

#[test]
fn wrong_options_are_usage_errors() {
    let cases = [
        ("-n 0", "not in 1..=2147483647"),
        ("-n 2147483648", "not in 1..=2147483647"),
        ("-n 2 -k 1,1", "ignores -k"),
        ("-n 2 -p kafka --max-length 3", "-p length"),
        ("-n 2 -p table", "needs --table"),
        ("-n 2 -p key-field -k 1,", "NoSuchElementException"),
        ("-n 2 --only 2", "no partition 2"),
        ("-t ''", "at least one byte"),
        (r"-t '\n'", "backslash"),
        ("--route -t :", "routing tokens"),
    ];
    for (options, message) in cases {
        pipe(&format!("partcomb partition {options}"), "a\n").says(2, &[message]);
    }
}

#[test]
fn routed_lines_combine_and_lose_their_tokens() {
    let input = "hello\t1\na:b\t2\n\nhello\t3\n";
    pipe("partcomb partition -n 3 --route -p length", input).prints("A:hello\t1\nB:a:b\t2\nB:\nA:hello\t3\n");
    pipe("partcomb partition -n 3 --route -p length | partcomb reduce --unroute", input).prints("a:b\t2\nhello\t4\n");
    pipe("partcomb reduce --unroute", input).says(3, &["stdin:1:", "no routing token"]);
}

#[test]
fn threads_change_neither_the_output_nor_the_first_error() {
    let shell = Shell::new();
    shell.run("(seq 500000; echo x; seq 200000; echo y) > data").prints("");
    let [one, several] =
        [1, 4].map(|threads| shell.run(&format!("partcomb partition -n 7 -p int --threads {threads} data")));
    several.says(3, &["data:500001:"]);
    assert!(one.stdout == several.stdout && one.stderr == several.stderr);
}

#[test]
fn one_stream_cannot_be_both_the_table_and_the_data() {
    for table in ["-", "/dev/stdin"] {
        pipe(&format!("partcomb partition -n 2 -p table --table {table}"), "a\t1\n").says(2, &["both"]);
    }
}

#[test]
fn a_partitioner_without_a_count_is_pointed_out() {
    pipe("partcomb partition -p kafka", "a\n").says(2, &["pass -n"]);
}

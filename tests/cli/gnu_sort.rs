//! The flags and letters that `sort` takes from GNU sort, with GNU sort as the oracle.

use fastrand::Rng;

use crate::common::{Shell, pipe};

/// Up to `most` of these words, end to end.
fn pieces(rng: &mut Rng, words: &str, most: usize) -> String {
    let words: Vec<_> = words.split('|').collect();
    (0..rng.usize(..=most)).map(|_| words[rng.usize(..words.len())]).collect()
}

/// A cell for each letter, and then the line's number, which shows whether ties kept their order.
fn line(rng: &mut Rng, row: usize) -> String {
    let sign = pieces(rng, " |-|-", 1);
    let number = format!("{sign}{}{}{}", rng.u8(..12), pieces(rng, "0|7", 3), pieces(rng, ".|.0|.5|.25", 1));
    let general = pieces(rng, "-|+| |0|1|2|25|.|e|E|e-|inf|x|0x|a|p", 4);
    let size = pieces(rng, "-| |0|1|2|1023|.|.5|K|k|M|G|m|e|+", 4);
    let word = pieces(rng, "a|A|b|B|z|_|é|\x01| ", 3);
    let version = pieces(rng, "0|1|9|10|007|.|.|-|~|a|rc|Z|.tar|.gz|_", 6);
    format!("{number}\t{general}\t{size}\t{word}\t{version}\t{row}\n")
}

fn seeded() -> Shell {
    let (shell, mut rng) = (Shell::new(), Rng::with_seed(24));
    shell.write("data", (0..4000).map(|row| line(&mut rng, row)).collect::<String>());
    shell
}

#[track_caller]
fn assert_agrees(shell: &Shell, ours: &str, theirs: &str) {
    shell.run(&format!("diff <(partcomb sort {ours}) <(LC_ALL=C sort -s -t $'\\t' {theirs}) | head")).prints("");
}

#[test]
fn flags_and_letters_mean_what_they_mean_to_gnu_sort() {
    let shell = seeded();
    let cases = "-n; -rn; -nu -k1; -g; -k1n; -k1,1n -r; -r -k4,4 -k1,1n; -n -k1 -k4,4r; -k2,2g; -k2gr; -u -k2,2g; -k3,3h; \
        -u -k3,3hr; --human-numeric-sort -k3; -k4,4f; -fu -k4,4; -k4f,5r; -k4.2,4.3f; -k4.3,5.2; -k5.9,4; -k5,5V; \
        -Vru -k5,5; -k5V; -f; -V; -s -S 1M --parallel 2 -T . -k4,4; --key=1,1n --reverse --stable --unique; \
        --numeric-sort --buffer-size=10% --temporary-directory=. --parallel=1; -r -r -S 2048 -k4";
    for options in cases.split("; ") {
        assert_agrees(&shell, &format!("{options} data"), &format!("{options} data"));
    }
    shell.run("tr '\\t' , <data >commas").prints("");
    shell.run("diff <(partcomb sort --field-separator=, -k5,5V commas) <(LC_ALL=C sort -st, -k5,5V commas)").prints("");
}

#[test]
fn without_sort_keys_the_letters_reach_the_key() {
    let shell = seeded();
    let cases = [
        ("-r", "-k1,1r"),
        ("-r --key-fields 2", "-k1,2r"),
        ("-r --whole-line", "-r"),
        ("-r --by 4", "-k4,4r"),
        ("-f --by 4,5", "-k4,4f -k5,5f"),
        ("-nr --by 1", "-k1,1nr"),
        ("-r --by 6:int", "-k6,6nr"),
    ];
    for (ours, theirs) in cases {
        assert_agrees(&shell, &format!("{ours} data"), &format!("{theirs} data"));
    }
    pipe("uniq -c | partcomb sort -rn | tr -d ' '", "a\nb\nb\n").prints("2b\n1a\n");
    pipe("partcomb sort -g", "1\nnan\nx\n-inf\n1e9999\n").prints("x\nnan\n-inf\n1\n1e9999\n");
}

#[test]
fn check_finds_the_line_that_gnu_sort_finds() {
    let shell = seeded();
    for options in ["-k1,1n", "-k5,5Vr", "-u -k4,4f"] {
        shell.run(&format!("partcomb sort {options} -o sorted data && partcomb sort -c {options} sorted")).prints("");
        shell.run("sed -n 'p; 40{h;}; 90{g;p;}' sorted >moved").prints("");
        let theirs = shell.run(&format!("LC_ALL=C sort -s -t $'\\t' -c {options} moved"));
        let outcome = shell.run(&format!("partcomb sort --check {options} moved"));
        outcome.says(1, &[&format!("moved:{}:", theirs.stderr.split(':').nth(2).unwrap())]);
        assert_eq!(outcome.stdout, "");
    }
    pipe("partcomb sort -c", "a\t2\na\t1\n").prints("");
    pipe("partcomb sort -cu", "a\na\n").says(1, &["stdin:2:"]);
    pipe("partcomb sort -cr", "b\na\nc\n").says(1, &["stdin:3:", "\"c\""]);
}

#[test]
fn the_output_may_be_an_input_and_keeps_its_mode_and_its_links() {
    let shell = Shell::new();
    shell.write("data", "b\na\n").run("chmod 640 data; ln -s data link; partcomb sort -o link data").prints("");
    shell.run("cat data; stat -c %a data; readlink link").prints("a\nb\n640\ndata\n");
    shell.run("partcomb sort -r -o new data; cat new; partcomb sort -o /dev/stdout new").prints("b\na\na\nb\n");
    assert_eq!(shell.list("."), ["data", "link", "new"]);
    shell.run("partcomb sort -o nowhere/new data").says(4, &["nowhere/new"]);
    shell.run("partcomb sort -o data.gz data").says(2, &["does not compress"]);
    assert_eq!(shell.list("."), ["data", "link", "new"]);
}

#[test]
fn sorting_in_place_changes_nothing_but_the_order() {
    let shell = Shell::new();
    let packed = "partcomb streaming -input plain -output packed -mapper cat -reducer cat \
        -outputformat org.apache.hadoop.mapred.SequenceFileOutputFormat";
    shell.write("plain", "b\t1\na\t2\n").run(packed).succeeds();
    let cases: [(&[u8], _, _); 8] = [
        (b"Orders\n\nk,n\nb,1\na,2\n", "--csv --header", "delete the lines above its header"),
        (b"Orders\nb\na\n", "--skip-lines 1", "delete the lines that are skipped"),
        (b"sep=,\nb,1\na,2\n", "--csv", "delete its sep= line"),
        (b"k;n\nb;1\na;2\n", "--csv --header", "into a comma, unless -t names it"),
        (b"\xff\xfeb\0\n\0a\0\n\0", "", "UTF-16"),
        (&shell.read("packed/part-00000"), "", "SequenceFile"),
        (&shell.read("packed/part-00000"), "--io rawbytes", "SequenceFile"),
        (&shell.run("gzip <plain").succeeds(), "--raw --decompress gz", "decompress it"),
    ];
    for (contents, options, loss) in cases {
        shell.write("f", contents).run("ln -sf f link").succeeds();
        for files in ["-o f f", "-o link f", "-o f ./link"] {
            shell.run(&format!("partcomb sort {options} {files}")).says(2, &[loss, "write to another file"]);
            assert_eq!(shell.read("f"), contents, "{options}");
        }
        shell.run(&format!("partcomb sort {options} -o other f")).prints("");
    }
    shell
        .write("f", "k;n\nb;1\na;2\n")
        .run("partcomb sort --csv --header -t ';' -o f f; cat f")
        .prints("k;n\na;2\nb;1\n");
}

#[test]
fn a_second_output_or_separator_is_refused() {
    let shell = Shell::new();
    for options in ["-o x -o y", "-t , -t :", "--by 1 --by 2"] {
        shell.pipe(&format!("partcomb sort {options}"), "a\n").says(2, &["multiple times"]);
    }
    assert!(shell.list(".").is_empty());
    shell.pipe("partcomb sort -uu -S 1M -S 2M -T . -T . --parallel 1 --parallel 2", "a\na\n").prints("a\n");
}

#[test]
fn lines_that_gnu_sort_would_cut_at_blanks_are_refused_where_the_result_would_differ() {
    let shell = Shell::new();
    shell.write("data", "b 2\na 9\na 10\nb 1\n");
    for options in ["-k1,1 -u", "-cu -k1,1 <(partcomb sort data) #"] {
        shell.run(&format!("partcomb sort {options} data")).says(3, &["spaces but no tab", "-W", r"-t '\t'"]);
    }
    shell.run("diff <(partcomb sort -W -k1,1 -u data) <(LC_ALL=C sort -k1,1 -u data)").prints("");
    shell.run(r"partcomb sort -t '\t' -k1,1 -u data").prints("a 10\na 9\nb 1\nb 2\n");
    pipe("partcomb sort -k1,1 -u", "b\na\nb\n").prints("a\nb\n");
    pipe("partcomb sort -k1,1 -u", "b c\na\t1\n").prints("a\t1\nb c\n");

    pipe("uniq -c | partcomb sort -k1,1nr", "a\nb\nb\n").says(3, &["\"1 a\" is not a number", "-W", "-t"]);
    pipe("uniq -c | partcomb sort -W -k1,1nr | tr -d ' '", "a\nb\nb\n").prints("2b\n1a\n");
}

#[test]
fn unique_numbers_drop_no_line_that_differs_elsewhere() {
    let lines = "2\t10\n2\t9\n2\t9\n";
    pipe("partcomb sort --key-fields 2 -nu", lines).prints("2\t9\n2\t10\n");
    for options in ["-nu", "-gu", "-hu", "-nu --whole-line", "-cnu"] {
        pipe(&format!("partcomb sort {options}"), lines).says(3, &["same key but differ", "-k 1", "--whole-line"]);
    }
    pipe("partcomb sort -nu -k 1", lines).prints("2\t10\n");
    pipe("partcomb sort -u --whole-line | partcomb sort -n", lines).prints("2\t10\n2\t9\n");
    pipe("partcomb sort -nu", "10\n9\n10\n").prints("9\n10\n");
}

#[test]
fn in_csv_a_flag_for_text_needs_its_cells_named() {
    pipe("partcomb sort --csv -fu", "a,1\nA,1\n").says(2, &["-f compares cells", "--by 1,2"]);
    pipe("partcomb sort --csv -fu --by 1,2", "a,1\nA,1\n").prints("a,1\n");
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let (shell, data) = (Shell::new(), "9\n1\n".repeat(50_000) + "x\n");
    shell.write("data", &data).run("partcomb sort -n -o data data").says(3, &["data:100001:"]);
    shell.run("ulimit -f 20; partcomb sort -o data data").says(4, &["cannot write"]);
    let killed = "mkfifo silent; partcomb sort -o data data silent &
        until [ -e .partcomb* ]; do sleep .01; done; kill $!; wait $!";
    shell.run(killed).exits(143);
    assert!(shell.read("data") == data && shell.list(".") == ["data", "silent"]);
}

#[test]
fn a_flag_or_command_of_another_tool_gets_our_way_to_say_it() {
    let cases = [
        ("sort -b", "--blanks"),
        ("sort -k 2b", "--blanks"),
        ("sort -M", "not supported"),
        ("sort --merge", "drop it"),
        ("reduce -g 1 sum 2", "--by 1,2 --op sum:3"),
        ("reduce --header-in", "use --header"),
        ("uniq -c", "partcomb reduce --whole-line --op count"),
        ("transpose", "not supported"),
        ("partition -x", "unexpected argument"),
    ];
    for (command, advice) in cases {
        let outcome = pipe(&format!("partcomb {command}"), "");
        outcome.says(2, &[advice]);
        assert!(!outcome.stderr.contains("'-- "), "{}", outcome.stderr);
    }
}

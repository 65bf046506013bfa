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
    let cases = "-n; -rn; -nu; -g; -k1n; -k1,1n -r; -r -k4,4 -k1,1n; -n -k1 -k4,4r; -k2,2g; -k2gr; -u -k2,2g; -k3,3h; \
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

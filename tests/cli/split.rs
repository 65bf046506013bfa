use crate::common::Shell;

#[test]
fn one_file_for_each_province() {
    let shell = Shell::new();
    shell.write("table", "河南\t0\n河北\t1\n");
    shell.pipe("partcomb split -n 3 -p table --table table -o new/out", "河南\t2\n河北\t1\n河南\t1").prints("");
    assert_eq!(shell.list("new"), ["out"]);
    assert_eq!(shell.list("new/out"), ["_SUCCESS", "part-00000", "part-00001", "part-00002"]);
    assert_eq!(
        [0, 1, 2].map(|part| shell.read(&format!("new/out/part-0000{part}"))),
        ["河南\t2\n河南\t1\n", "河北\t1\n", ""]
    );
}

#[test]
fn parts_equal_what_partition_prints() {
    let shell = Shell::new();
    shell
        .write("data", crate::zipf_records(300_000, 50_000))
        .run("partcomb split -n 5 --threads 3 -o out data")
        .prints("");
    for part in 0..5 {
        shell.run(&format!("partcomb partition -n 5 --only {part} data | cmp - out/part-0000{part}")).prints("");
    }
}

#[test]
fn sorting_is_by_key_bytes_and_stable_also_when_it_spills() {
    let shell = Shell::new();
    shell.pipe("partcomb split --sort -o small", "a\x01\t1\na\t2\nB\t3\na\t1\n").prints("");
    assert_eq!(shell.read("small/part-00000"), "B\t3\na\t2\na\t1\na\x01\t1\n");

    shell.run("seq 50000 | awk '{ print $1 * 7919 % 1000 \"\\t\" $1 }' > data").prints("");
    shell.run("partcomb split -n 2 --sort --memory 16K -o out data").prints("");
    shell
        .run("partcomb partition -n 2 --only 1 data | LC_ALL=C sort -s -t $'\\t' -k1,1 | cmp - out/part-00001")
        .prints("");
}

#[test]
fn each_part_gets_the_header() {
    let shell = Shell::new();
    shell.pipe("partcomb split -n 2 --header -o out", "word\tn\nhello\t1\n").prints("");
    assert_eq!([shell.read("out/part-00000"), shell.read("out/part-00001")], ["word\tn\n", "word\tn\nhello\t1\n"]);
}

#[test]
fn ten_thousand_parts_need_few_descriptors() {
    let shell = Shell::new();
    shell.run("ulimit -n 64; seq 1000000 | partcomb split -n 10000 -p int -o out").prints("");
    assert_eq!(shell.list("out").len(), 10_001);
    shell.run("seq 9999 10000 1000000 | cmp - out/part-09999; cat out/* | wc -l").prints("1000000\n");
    shell.run("partcomb split -n 100001 -o more").says(2, &["at most 100,000"]);
}

#[test]
fn an_existing_folder_is_never_touched() {
    let shell = Shell::new();
    shell.write("out/mine", "precious").pipe("partcomb split -o out", "a\n").says(2, &["already exists"]);
    assert_eq!(shell.list("out"), ["mine"]);
}

#[test]
fn bad_data_leaves_nothing() {
    let shell = Shell::new();
    shell.pipe("partcomb split -n 2 -p int -o out", "1\nx\n").says(3, &["stdin:2:"]);
    assert_eq!(shell.list("."), [""; 0]);
}

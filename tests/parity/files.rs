//! Files that Hadoop's own classes wrote, and ours as Hadoop reads them.

use std::sync::LazyLock;

use bstr::ByteSlice;

use crate::common::{Shell, repository};
use crate::oracle::java;

const EXTENSIONS: [&str; 6] = ["deflate", "gz", "bz2", "snappy", "lz4", "zst"];
/// Prints the records of some files.
const PRINT: &str = "partcomb partition --only 0";

/// Lets a Java command load Hadoop's native library, without which it has no Zstandard.
fn with_native_library(command: &str) -> String {
    let processor = std::env::consts::ARCH.replace("x86_64", "amd64");
    let folder = repository(&format!("tests/java/hadoop/target/nativelib/Linux-{processor}"));
    format!("LD_LIBRARY_PATH='{}' {command}", folder.display())
}

/// A shell with what `WriteFiles` writes.
fn hadoop_files() -> Shell {
    static ARCHIVE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        java().run(&with_native_library("run WriteFiles && tar -c sequence streams")).succeeds().into()
    });
    let shell = java().with_programs(repository("tests/java/bin"));
    shell.pipe("tar -x", &*ARCHIVE).prints("");
    shell
}

fn sequence_folders(shell: &Shell) -> Vec<String> {
    let names: Vec<_> = shell.list("sequence").into_iter().filter(|name| !name.ends_with(".txt")).collect();
    assert_eq!(names.len(), 27);
    names
}

#[test]
fn hadoops_streams_are_read() {
    let shell = hadoop_files();
    for extension in EXTENSIONS {
        shell.run(&format!("{PRINT} streams/empty.{extension}")).prints("");
        shell.run(&format!("{PRINT} streams/full.{extension} | cmp - streams/plain.txt")).prints("");
        let joined = format!("cat streams/empty.{extension} streams/full.{extension}");
        shell.run(&format!("{joined} | {PRINT} --decompress {extension} | cmp - streams/plain.txt")).prints("");
    }
}

#[test]
fn hadoop_reads_our_streams() {
    let shell = hadoop_files();
    // The first part is empty, and the second has many pieces.
    let split = "partcomb split -n 2 -p table --table <(cut -f1 streams/plain.txt | sort -u | sed 's/$/\t1/')";
    for extension in EXTENSIONS {
        shell.run(&format!("LC_ALL=C; {split} --compress {extension} -o out/{extension} streams/plain.txt")).succeeds();
    }
    let printed = shell.run(&with_native_library("hadoop fs -text out/*/part-*")).succeeds();
    assert!(printed == shell.read("streams/plain.txt").repeat(EXTENSIONS.len()));
}

#[test]
fn a_sequence_files_records_are_the_lines_that_java_prints() {
    let shell = hadoop_files();
    for name in sequence_folders(&shell).into_iter().filter(|name| name != "own") {
        for threads in [1, 4] {
            let printed = format!("{PRINT} --threads {threads} sequence/{name}/part-*");
            shell.run(&format!("{printed} | cmp - sequence/{name}.txt")).prints("");
        }
    }
}

#[test]
fn keys_are_hashed_and_ordered_by_their_class() {
    let shell = hadoop_files();
    for name in sequence_folders(&shell) {
        let report = shell.run(&format!("partcomb verify --sorted --json sequence/{name}")).json(0);
        assert_eq!(report["records"], shell.read(&format!("sequence/{name}.txt")).lines().count(), "{name}");

        let swap = "mv part-r-00000 kept; mv part-r-00001 part-r-00000; mv kept part-r-00001";
        let report = shell.run(&format!("cd sequence/{name}; {swap}; partcomb verify --json .")).json(1);
        assert!(report["misplaced"].as_u64() > Some(0), "{name}");
    }
}

#[test]
fn a_class_of_the_users_own_stops_only_what_reads_values() {
    let shell = hadoop_files();
    shell.run("partcomb skew -n 3 sequence/own/part-*").succeeds();
    shell.run("partcomb reduce sequence/own/part-*").says(3, &["WriteFiles$Own", "hadoop fs -text"]);
}

#[test]
fn values_are_reduced_as_their_text_is() {
    let shell = hadoop_files();
    for (name, options) in [("synced", ""), ("record-gzip", "--op max"), ("IntWritable", "--by 2 --op count")] {
        let expected = shell.run(&format!("partcomb reduce {options} sequence/{name}.txt")).succeeds();
        shell.run(&format!("partcomb reduce {options} sequence/{name}/part-*")).prints(&expected);
        shell.run(&format!("cat sequence/{name}/part-r-00000 | partcomb reduce {options}")).succeeds();
    }
}

#[test]
fn a_cut_off_sequence_file_is_an_error() {
    let shell = hadoop_files();
    for name in ["Text", "synced", "record-snappy", "block-default", "block-lz4", "block-zstandard"] {
        let whole = shell.read(&format!("sequence/{name}/part-r-00000"));
        for len in [20, whole.len() - 1] {
            let outcome = shell.write("part-00000", &whole[..len]).run("partcomb verify -n 3 part-00000");
            outcome.says(3, &["part-00000", "cut off or damaged", "at byte"]);
        }
    }
}

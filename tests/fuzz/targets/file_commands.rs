//! The options and globs of `hadoop fs` under `partcomb local`. The input is a command's number, and a word on each line.
#![no_main]

#[allow(dead_code)]
mod command;

use std::fs;
use std::path::Path;

use command::{pick, run_words, write};

/// Those that take no path of this machine, which the fuzzer must not get to write to.
const COMMANDS: [&str; 17] = [
    "-cat",
    "-checksum",
    "-count",
    "-cp",
    "-du",
    "-head",
    "-help",
    "-ls",
    "-mkdir",
    "-mv",
    "-rm",
    "-rmdir",
    "-stat",
    "-tail",
    "-test",
    "-text",
    "-touchz",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [command, ref words @ ..] = *input else { return };
    // Without a colon there is no `file:` URI.
    let Some(words) = str::from_utf8(words).ok().filter(|words| !words.contains(':')) else { return };
    let outside = write("outside", b"secret");
    let root = Path::new(&outside).with_file_name("root");
    let _ = fs::remove_dir_all(&root);
    fs::create_dir_all(root.join("a/b")).unwrap();
    fs::write(root.join("a/part-0"), "k\t1\n").unwrap();
    std::os::unix::fs::symlink("../..", root.join("a/up")).unwrap();

    let start = ["local", "--root", root.to_str().unwrap(), "hadoop", "fs", pick(&COMMANDS, command)];
    let (Ok(printed) | Err(printed)) = run_words(&start.into_iter().chain(words.split('\n')).collect::<Vec<_>>());
    assert!(words.contains("secret") || !printed.starts_with(b"secret"));
    assert_eq!(fs::read(&outside).unwrap(), b"secret");
    assert_eq!(root.parent().unwrap().read_dir().unwrap().count(), 2);
});

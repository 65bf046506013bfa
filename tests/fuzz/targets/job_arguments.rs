//! The arguments of a Streaming job, as `boost` rewrites them. The input is a word on each line, a NUL, and a `-conf` file.
#![no_main]

#[allow(dead_code)]
mod command;

use command::{run_words, write};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(text) = str::from_utf8(input) else { return };
    let (words, properties) = text.split_once('\0').unwrap_or((text, ""));
    let file = write("job.xml", format!("<configuration>{properties}</configuration>").as_bytes());
    let start = ["boost", "--print", "mapred", "streaming", "-conf", &file];
    let job = ["-input", "in", "-output", "out", "-mapper", "cat"];
    // A job that cannot be boosted is printed as it is.
    let printed = run_words(&start.into_iter().chain(words.split('\n')).chain(job).collect::<Vec<_>>()).unwrap();
    assert!(printed.starts_with(b"mapred streaming "));
});

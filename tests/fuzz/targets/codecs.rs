//! Hadoop's framing of Snappy and LZ4, joined zlib streams, and the guess at what a file holds.
#![no_main]

mod command;

use command::{pick, run};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [codec, ref file @ ..] = *input else { return };
    let _ = run(&["partition"], file);

    let count =
        ["reduce", "--op=count", "--no-key", "--raw", "--decompress", pick(&["snappy", "lz4", "deflate"], codec)];
    // A whole file can be joined to itself.
    if run(&count, file).is_ok() {
        run(&count, &file.repeat(2)).unwrap();
    }
});

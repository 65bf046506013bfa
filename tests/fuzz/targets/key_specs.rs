//! `KeyFieldBasedPartitioner`'s options. The input is a line of them, a line with the separator, and keys.
#![no_main]

mod batch;

use partcomb::{Partitioner, Scheme};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [options, separator, keys] = input.splitn(3, |&byte| byte == b'\n').collect::<Vec<_>>()[..] else { return };
    let scheme = Scheme::KeyField { options: String::from_utf8_lossy(options).into(), separator: separator.into() };
    if let Ok(partitioner) = Partitioner::new(scheme, 1_000_003) {
        batch::compare(keys, 0, b"\t", 3, &partitioner);
    }
});

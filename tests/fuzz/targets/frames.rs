//! Streaming's rawbytes and typedbytes.
#![no_main]

mod command;

use command::{pick, run};

const OPS: [&str; 9] = ["sum", "count", "mean", "min", "first", "concat", "count-distinct", "median", "top2"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [io, op, ref records @ ..] = *input else { return };
    let (io, op) = (pick(&["--io=rawbytes", "--io=typedbytes"], io), pick(&OPS, op));
    match run(&["partition", io, "--raw", "--only=0"], records) {
        Ok(all) => assert_eq!(all, records),
        Err(whole) => return assert!(records.starts_with(&whole)),
    }
    assert_eq!(run(&["sort", io, "--raw"], records).unwrap().len(), records.len());

    let reduce = ["reduce", io, "--raw", "--op", op];
    if let Ok(direct) = run(&reduce, records) {
        let partials = run(&["combine", io, "--raw", "--op", op], records).unwrap();
        assert_eq!(run(&reduce, &partials), Ok(direct));
    }
});

//! Line ends, separators and the vector kernels.
#![no_main]

mod batch;

use partcomb::{Partitioner, Scheme};

libfuzzer_sys::fuzz_target!(|input: ([u8; 5], u32, u16, &[u8])| {
    let ([choice, left, right, separator @ ..], partitions, cut, text) = input;
    let scheme = match choice % 4 {
        0 => Scheme::Text,
        1 => Scheme::String,
        2 => Scheme::SparkRdd,
        _ => Scheme::Binary { left_offset: (left as i8).into(), right_offset: (right as i8).into() },
    };
    let (separator, fields) = (&separator[..1 + usize::from(choice >> 7)], usize::from(choice >> 2 & 3));
    if let Ok(partitioner) = Partitioner::new(scheme, partitions) {
        batch::compare(text, cut.into(), separator, fields, &partitioner);
    }
});

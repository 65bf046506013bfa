//! Tables, and split points as text and as a SequenceFile.
#![no_main]

// The SequenceFile reader is not public.
#[allow(dead_code)]
#[path = "../../../src/error/mod.rs"]
mod error;
#[path = "../../../src/io/sequence_file.rs"]
mod sequence_file;

use partcomb::{Partitioner, Scheme, SplitPoints, Table, Unlisted};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Ok(keys) = sequence_file::text_keys(file) {
        assert!(keys.concat().len() < file.len());
    }
    let lines: Vec<_> = file.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty()).collect();
    let count = lines.len() as u32 + 1;
    let schemes = [
        SplitPoints::read(file).map(Scheme::Range),
        Table::read(file).map(|table| Scheme::Table(table, Unlisted::Hash)),
    ];
    for partitioner in schemes.into_iter().flat_map(|scheme| Partitioner::new(scheme?, count)) {
        assert!(lines.iter().all(|key| partitioner.partition(key).unwrap() < count));
    }
});

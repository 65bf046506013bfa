//! Tables and split points.
#![no_main]

use partcomb::{Partitioner, Scheme, SplitPoints, Table, Unlisted};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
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

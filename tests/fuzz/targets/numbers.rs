//! Decimals: what is read as a number is what Rust reads as a double, to a double's precision.
#![no_main]

use partcomb::{Combiner, Lines, Op};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if text.contains(['\t', '\r', '\n', '~']) {
        return;
    }
    // The first row is read by the general path, and the second, in a later chunk, by the fast one.
    let (row, mut out) = (format!("k\t{text}\n"), Vec::new());
    let lines = Lines::new(std::io::Read::chain(row.as_bytes(), row.as_bytes()));
    match (
        partcomb::reduce(lines, &Combiner::new(&[Op::Min, Op::Max]), &mut out),
        text.trim_matches(' ').parse::<f64>(),
    ) {
        (Ok(_), Ok(double)) => {
            let cells: Vec<_> = str::from_utf8(&out).unwrap().split_whitespace().collect();
            assert_eq!((cells[1].parse(), cells[1]), (Ok(double), cells[2]));
        }
        (Ok(_), Err(_)) => panic!("it is not a number"),
        (Err(error), Ok(double)) => assert!(!double.is_finite() || error.to_string().contains("digits"), "{error}"),
        (Err(_), Err(_)) => {}
    }
});

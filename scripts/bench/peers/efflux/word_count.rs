//! docs/examples/word_count.rs, on the efflux crate. Its reducer can also be a combiner.

use efflux::prelude::Context;

fn map(_: usize, line: &[u8], context: &mut Context) {
    for word in line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
        context.write(word, b"1");
    }
}

fn reduce(word: &[u8], counts: &[&[u8]], context: &mut Context) {
    let total: u64 = counts.iter().map(|count| str::from_utf8(count).unwrap().parse::<u64>().unwrap()).sum();
    context.write(word, total.to_string().as_bytes());
}

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("map") => efflux::run_mapper(map),
        _ => efflux::run_reducer(reduce),
    }
}

//! Parity without Java: replays a sample of the real classes' answers, which the parity tests keep current.

#[path = "../parity/exchange.rs"]
mod exchange;

use exchange::{Exchange, SAMPLE};

use crate::common::{Shell, repository};

#[test]
fn the_executable_answers_as_the_real_classes_did() {
    let sample = std::fs::read_to_string(repository(SAMPLE)).unwrap();
    let exchanges: Vec<_> = sample.split("\n\n").skip(1).map(Exchange::parse).collect();
    assert!(exchanges.len() > 100, "the sample is cut short");
    // Under an emulator this is by far the longest test.
    std::thread::scope(|scope| {
        for exchanges in exchanges.chunks(exchanges.len().div_ceil(4)) {
            let shell = Shell::new();
            scope.spawn(move || exchanges.iter().for_each(|exchange| exchange.check(&shell)));
        }
    });
}

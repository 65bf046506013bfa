//! Parity without Java: replays a sample of the real classes' answers, which the parity tests keep current.

#[path = "../parity/exchange.rs"]
mod exchange;

use exchange::{Exchange, SAMPLE};

use crate::common::{Shell, repository};

#[test]
fn the_executable_answers_as_the_real_classes_did() {
    let (sample, shell) = (std::fs::read_to_string(repository(SAMPLE)).unwrap(), Shell::new());
    let exchanges: Vec<_> = sample.split("\n\n").skip(1).map(Exchange::parse).collect();
    assert!(exchanges.len() > 100, "the sample is cut short");
    exchanges.iter().for_each(|exchange| exchange.check(&shell));
}

//! Differential tests: seeded cases go to the real classes and to partcomb, and must get the same answers.
//!
//! They need Java, Maven, Python and librdkafka, and fail without them: `cargo test --test parity`.

#[path = "../common/mod.rs"]
mod common;

mod aggregate_input;
mod cases;
mod cells;
mod documented;
mod exchange;
mod keys;
mod oracle;
mod set_up;

mod aggregate;
mod comparator;
mod files;
mod partitioners;
mod routing;
mod sample;
mod split_points;
mod typed;
mod vectors;

//! Real Hadoop Streaming jobs that ship the static executable.
//!
//! They need Java and Maven, and fail without them: `cargo test --test jobs`. `PARTCOMB_EXECUTABLE`
//! names the executable to ship; without it, scripts/build-static builds one.

#[path = "../common/mod.rs"]
mod common;

mod client;
mod data;
mod oracle;

mod adapter;
mod boost;
mod clients;
mod cluster;
mod columns;
mod combining;
mod file_commands;
mod formats;
mod guide;
mod inspecting;
mod local;
mod order;
mod quoting;
mod records;
mod refusals;
mod routing;
mod scripts;
mod statistics;
mod stock_classes;
mod tasks;

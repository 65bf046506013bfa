//! The executable: parse, run, and turn the outcome into an exit status.

use std::process::ExitCode;

fn main() -> ExitCode {
    partcomb::cli::run()
}

/// Rust's start-up code puts /dev/null in place of a closed stdout, and the output would vanish
/// with status 0. So this runs before it.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
#[unsafe(link_section = ".init_array")]
#[used]
static BEFORE_START_UP: extern "C" fn() = partcomb::cli::keep_closed_streams_failing;

//! The executable: parse, run, and turn the outcome into an exit status.

use std::alloc::{GlobalAlloc, Layout, System};
use std::process::ExitCode;

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if std::env::args_os().nth(1).is_some_and(|command| command == "task") {
        share_one_arena();
    }
    partcomb::cli::run()
}

/// glibc reserves 64 MB of address space for each thread's arena, and YARN may limit a container's virtual memory.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn share_one_arena() {
    use std::ffi::c_int;
    const M_ARENA_MAX: c_int = -8;
    unsafe extern "C" {
        safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    }
    mallopt(M_ARENA_MAX, 1);
}

/// Rust's start-up code puts /dev/null in place of a closed stdout, and the output would vanish
/// with status 0. So this runs before it.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
#[unsafe(link_section = ".init_array")]
#[used]
static BEFORE_START_UP: extern "C" fn() = partcomb::cli::keep_closed_streams_failing;

/// The system's allocator. Where Rust would abort for lack of memory, this cleans up and exits with an error.
/// It does the same where a length in a damaged file asks for more than the limit.
struct Checked;

#[global_allocator]
static ALLOCATOR: Checked = Checked;

#[inline(always)]
fn checked(size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    partcomb::cli::check_allocation(size);
    let memory = allocate();
    if memory.is_null() { partcomb::cli::end_for_lack_of_memory(size) } else { memory }
}

#[allow(unsafe_code)]
// SAFETY: Every call goes to `System` unchanged, and its answer comes back unchanged or not at all.
unsafe impl GlobalAlloc for Checked {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller keeps the same contract.
        checked(layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller keeps the same contract.
        checked(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: The caller keeps the same contract.
        checked(size, || unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: The caller keeps the same contract.
        unsafe { System.dealloc(memory, layout) }
    }
}

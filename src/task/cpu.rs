//! The processor time that a process has used, as Linux reports it.

use rustix::process::Pid;
use rustix::time::{ClockId, clock_gettime};

/// Milliseconds used by this process, without its children, rounded up.
pub(crate) fn own_millis() -> u64 {
    let used = clock_gettime(ClockId::ProcessCPUTime);
    used.tv_sec as u64 * 1000 + (used.tv_nsec as u64).div_ceil(1_000_000)
}

/// Milliseconds used by a child and by the processes that it waited for, in whole ticks of the kernel's clock. It is 0
/// where `/proc` is missing. The child must not have been reaped.
pub(super) fn child_millis(child: Pid) -> u64 {
    let stat = std::fs::read(format!("/proc/{}/stat", child.as_raw_nonzero())).unwrap_or_default();
    let ticks = ticks_in(&String::from_utf8_lossy(&stat)).unwrap_or(0);
    ticks * 1000 / rustix::param::clock_ticks_per_second().max(1)
}

/// Fields 14 to 17 are the user and system time of the process, and then those of its children.
/// Field 2 is the program's name in brackets, which may hold spaces and brackets itself.
fn ticks_in(stat: &str) -> Option<u64> {
    let (_, from_field_3) = stat.rsplit_once(')')?;
    let mut times = from_field_3.split_ascii_whitespace().skip(11);
    (0..4).map(|_| times.next()?.parse::<u64>().ok()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_with_spaces_and_brackets_does_not_shift_the_fields() {
        let stat = "77 (a) b (c) Z 1 77 77 0 -1 4194304 90 0 0 0 12 3 40 5 20 0 1 0 100";
        assert_eq!(ticks_in(stat), Some(60));
        assert_eq!(ticks_in("77 (cut) Z 1"), None);
    }
}

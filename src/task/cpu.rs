//! The processor time that a process has used, as Linux reports it.

use rustix::process::Pid;

/// Milliseconds used by this process, without its children. It is 0 where `/proc` is missing.
pub(crate) fn own_millis() -> u64 {
    ticks_of("self").map_or(0, |ticks| millis(ticks.own))
}

/// Milliseconds used by a child and by the processes that it waited for. The child must not have been reaped.
pub(super) fn child_millis(child: Pid) -> u64 {
    ticks_of(&child.as_raw_nonzero().to_string()).map_or(0, |ticks| millis(ticks.own + ticks.children))
}

#[derive(Debug, PartialEq)]
struct Ticks {
    own: u64,
    children: u64,
}

fn millis(ticks: u64) -> u64 {
    ticks * 1000 / rustix::param::clock_ticks_per_second().max(1)
}

fn ticks_of(process: &str) -> Option<Ticks> {
    let stat = std::fs::read(format!("/proc/{process}/stat")).ok()?;
    parse_stat(&String::from_utf8_lossy(&stat))
}

/// Fields 14 to 17 are the user and system time of the process, and then those of its children.
/// Field 2 is the program's name in brackets, which may hold spaces and brackets itself.
fn parse_stat(stat: &str) -> Option<Ticks> {
    let (_, from_field_3) = stat.rsplit_once(')')?;
    let mut times = from_field_3.split_ascii_whitespace().skip(11).map(|field| field.parse::<u64>().ok());
    let own = times.next()?? + times.next()??;
    let children = times.next()?? + times.next()??;
    Some(Ticks { own, children })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_with_spaces_and_brackets_does_not_shift_the_fields() {
        let stat = "77 (a) b (c) Z 1 77 77 0 -1 4194304 90 0 0 0 12 3 40 5 20 0 1 0 100";
        assert_eq!(parse_stat(stat), Some(Ticks { own: 15, children: 45 }));
        assert_eq!(parse_stat("77 (cut) Z 1"), None);
    }
}

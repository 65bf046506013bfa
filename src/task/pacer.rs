//! Spares a command the cost of waking us for each of its small reads and writes.
//!
//! Python reads and writes 8 KB at a time. If we waited on the pipe, each of those would cause a switch of threads.
//! So once we have caught up with the command, we sleep until it has worked through a good part of the pipe.

use std::thread;
use std::time::Duration;

/// A pause that would be shorter is not made.
const SHORTEST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);
/// A command that moves little data never meets a pause.
const ROUNDS_WITHOUT_PAUSE: usize = 16;

pub(super) struct Pacer {
    /// How many bytes the pipe holds.
    capacity: usize,
    pause: Duration,
    /// The bytes of this round. A round ends when we have emptied or filled the pipe.
    moved: usize,
    rounds: usize,
    has_caught_up: bool,
}

impl Pacer {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, pause: Duration::ZERO, moved: 0, rounds: 0, has_caught_up: false }
    }

    /// Call this before each read or write.
    pub fn pause(&self) {
        if self.has_caught_up && self.pause >= SHORTEST_PAUSE {
            thread::sleep(self.pause);
        }
    }

    /// Notes that a read or a write has moved `count` of the `wanted` bytes.
    pub fn record(&mut self, count: usize, wanted: usize) {
        self.moved += count;
        self.has_caught_up = count < wanted;
        if !self.has_caught_up {
            return;
        }
        self.rounds += 1;
        let moved = std::mem::take(&mut self.moved);
        // Past half of the pipe, the command may soon have to wait for us.
        if moved >= self.capacity / 2 {
            self.pause /= 2;
        } else if moved < self.capacity / 4 && self.rounds > ROUNDS_WITHOUT_PAUSE {
            self.pause = (2 * self.pause).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_command_gets_long_pauses_and_a_fast_one_none() {
        let mut pacer = Pacer::new(256 << 10);
        (0..ROUNDS_WITHOUT_PAUSE).for_each(|_| pacer.record(8 << 10, 64 << 10));
        assert_eq!(pacer.pause, Duration::ZERO);
        (0..10).for_each(|_| pacer.record(8 << 10, 64 << 10));
        assert_eq!(pacer.pause, LONGEST_PAUSE);
        for _ in 0..10 {
            pacer.record(128 << 10, 128 << 10);
            pacer.record(1, 128 << 10);
        }
        assert!(pacer.pause < SHORTEST_PAUSE);
    }
}

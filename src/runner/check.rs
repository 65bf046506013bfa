//! Runs a job in the other ways that Hadoop is free to choose, and compares the results.
//!
//! Results are compared as sets of lines, with repeats: where a line lies is Hadoop's choice too.

use std::hash::BuildHasher;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::quality::FixedState;

use super::counters::Counters;
use super::run::{Run, Way};
use crate::error::cause::RunFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::sort::Resources;
use crate::sync;
use crate::task::exchange::{Exchange, Ordering};
use crate::task::sides::Manner;

struct Trial {
    way: Way,
    /// Completes "the job fails …".
    when: &'static str,
    remedy: &'static str,
}

const UNCOMBINED: Way = Way { manner: Manner { combiner_runs: 0, ..Manner::USUAL }, ..Way::USUAL };
const WATCHED: Manner = Manner { watches_combiner: true, ..Manner::USUAL };

/// Each differs in one choice from a way before it, so the first to differ names the cause.
const TRIALS: [Trial; 5] = [
    Trial {
        way: UNCOMBINED,
        when: "without its combiner",
        remedy: "Hadoop may skip the combiner, so the reducer must make the same of the mapper's records as of the combiner's",
    },
    Trial {
        way: Way { manner: Manner { reverses_values: true, ..UNCOMBINED.manner }, ..UNCOMBINED },
        when: "with a key's values in another order",
        remedy: "Hadoop keeps no order of values, so sort by what decides it, as job --sort-key does; \
                 if only last digits differ, print fewer, since rounding hides any other fault",
    },
    Trial {
        way: Way { has_small_splits: true, ..UNCOMBINED },
        when: "with small splits",
        remedy: "a mapper gets any part of a file, so it cannot rely on a header or on earlier lines",
    },
    Trial {
        way: Way { has_small_splits: true, manner: Manner { combiner_runs: 3, ..WATCHED }, ..Way::USUAL },
        when: "with the combiner applied repeatedly to small splits",
        remedy: "a combiner must take its own output, any share of a key's values, and no input at all",
    },
    Trial {
        way: Way { has_only_shipped_files: true, ..Way::USUAL },
        when: "with only the shipped files in its folder",
        remedy: "on a cluster a task has nothing else, so ship each file that a command reads",
    },
];

/// Does the `real` run, and then the trials.
pub(super) fn run(real: Run) -> Result<Counters> {
    let (expected, counters) = fingerprint(&real, Way { manner: WATCHED, ..Way::USUAL })?;
    let trial_run = Run { output: None, ..real };
    let reduction = real.plan.reduction.as_ref();
    let has_combiner = reduction.is_some_and(|reduction| reduction.combiner.is_some());
    let is_another_way = |Trial { way, .. }: &&Trial| match way.manner.combiner_runs {
        _ if way.manner.reverses_values => reduction.is_some(),
        0 if way.has_small_splits => true,
        1 => true,
        _ => has_combiner,
    };
    for Trial { way, when, remedy } in TRIALS.iter().filter(is_another_way) {
        let problem = match fingerprint(&trial_run, *way) {
            Ok((found, _)) if found == expected => continue,
            Ok(_) if fingerprint(&trial_run, Way::USUAL)?.0 != expected => {
                let example = difference(&trial_run, Way::USUAL)?;
                format!("the job gives another result each time{example}; Hadoop may run a task twice and keep either")
            }
            Ok(_) => format!("the job gives another result {when}{}; {remedy}", difference(&trial_run, *way)?),
            Err(error) if error.kind() == crate::ErrorKind::Data && !error.is_due_to(RunFault::Unreliable) => {
                format!("the job fails {when}; {remedy}. In {error}")
            }
            Err(error) => return Err(error),
        };
        return Err(Error::data(problem).because(RunFault::Unreliable));
    }
    Ok(counters)
}

/// A sum of the lines' hashes, which no order changes.
fn fingerprint(run: &Run, way: Way) -> Result<(u64, Counters)> {
    let sum = AtomicU64::new(0);
    let tap = |_, line: &[u8]| {
        sum.fetch_add(FixedState::with_seed(1).hash_one(line), Relaxed);
        Ok(())
    };
    let counters = Run { way, tap: Some(&tap), ..*run }.run()?;
    Ok((sum.into_inner(), counters))
}

/// Runs the job again, as usual and in another way, to show the first key whose lines differ.
fn difference(run: &Run, way: Way) -> Result<String> {
    let resources = Resources { memory: run.machine.resources.memory / 4, threads: 1, ..run.machine.resources.clone() };
    let exchange = Exchange::new(&resources, 1, 1, Ordering::default())?;
    for (side, way) in [Way::USUAL, way].into_iter().enumerate() {
        exchange.fill(side, |outbox| {
            let outbox = Mutex::new(outbox);
            let tap = |key_len: usize, line: &[u8]| {
                let note = (2 * key_len + side).to_le_bytes();
                sync::lock(&outbox).send(0, line, &note)
            };
            Run { way, tap: Some(&tap), ..*run }.run().map(drop)
        })?;
    }
    let mut surplus = Surplus::default();
    for lane in exchange.lanes() {
        lane.open(&mut || {})?.read(0, &mut |line, note| {
            let note = usize::from_le_bytes(note.try_into().unwrap_or_default());
            surplus.add(line, note / 2, note % 2);
            Ok(())
        })?;
    }
    Ok(surplus.example())
}

/// From the lines of two runs in order, the first that one has more often than the other, and the
/// first such of the other run under the same key.
#[derive(Default)]
struct Surplus {
    line: Vec<u8>,
    key_len: usize,
    counts: [u64; 2],
    key: Option<Vec<u8>>,
    found: [Option<Vec<u8>>; 2],
}

impl Surplus {
    fn add(&mut self, line: &[u8], key_len: usize, side: usize) {
        if line != self.line {
            self.settle();
            line.clone_into(&mut self.line);
        }
        self.key_len = key_len;
        self.counts[side] += 1;
    }

    fn settle(&mut self) {
        let ([usual, other], key) = (std::mem::take(&mut self.counts), &self.line[..self.key_len]);
        if usual != other && self.key.get_or_insert_with(|| key.to_vec()) == key {
            self.found[usize::from(other > usual)].get_or_insert_with(|| self.line.clone());
        }
    }

    fn example(mut self) -> String {
        self.settle();
        let change = match self.found.map(|line| line.map(|line| quote(&line))) {
            [Some(usual), Some(other)] => format!("{usual} becomes {other}"),
            [Some(usual), None] => format!("{usual} is lost"),
            [None, Some(other)] => format!("{other} is added"),
            [None, None] => return String::new(),
        };
        format!(": for the key {}, {change}", quote(&self.key.unwrap_or_default()))
    }
}

//! Tells how a local job that has just run could be faster. It says nothing unless the gain would be large.

use std::time::Duration;

use super::map_input;
use super::outcome::{JobOutcome, ReducerLoad};
use super::plan::Plan;
use crate::error::show::{counted, grouped, quote};
use crate::job::property::{LOCAL_BLOCK_SIZE, REDUCES};
use crate::task::counter::Counter;
use crate::task::role::Role;

/// Work that takes less than this is not worth advice.
const SLOW: Duration = Duration::from_secs(1);
/// Nor is a quick reducer with fewer records than this.
const MANY_RECORDS: u64 = 10_000;
/// A reducer is overloaded if it has this many times the mean of the others.
const OVERLOAD: f64 = 3.0;

pub(super) fn for_job(plan: &Plan, outcome: &JobOutcome, threads: usize) -> Vec<String> {
    let advice =
        [on_skew(&outcome.reducers), on_few_maps(plan, outcome, threads), on_few_reducers(plan, outcome, threads)];
    advice.into_iter().flatten().collect()
}

fn on_skew(reducers: &[ReducerLoad]) -> Option<String> {
    let busiest = reducers.iter().max_by_key(|reducer| reducer.load.records).filter(|_| reducers.len() > 1)?;
    let records = busiest.load.records;
    let total: u64 = reducers.iter().map(|reducer| reducer.load.records).sum();
    let mean_of_others = (total - records) as f64 / (reducers.len() - 1) as f64;
    if records as f64 <= OVERLOAD * mean_of_others || records < MANY_RECORDS && busiest.time < SLOW {
        return None;
    }
    let cause = match &busiest.load.keys {
        Some(keys) if keys.hottest_records * 3 >= records => format!(
            "the key {} has {} of them, so combine or split that key",
            quote(&keys.hottest),
            grouped(keys.hottest_records)
        ),
        Some(_) => "no single key causes that, so try another partitioner or number of reducers".to_owned(),
        None => "partcomb skew shows which keys cause that".to_owned(),
    };
    Some(format!(
        "reducer {} got {} of the {} and took {:.1} s; {cause}",
        busiest.partition,
        grouped(records),
        counted(total, "record"),
        busiest.time.as_secs_f64()
    ))
}

fn on_few_maps(plan: &Plan, outcome: &JobOutcome, threads: usize) -> Option<String> {
    if outcome.maps >= threads || !is_slow_command(outcome, Role::Mapper, outcome.map_time) {
        return None;
    }
    let bytes: u64 = plan.files.iter().map(|file| file.len).sum();
    let block_size = bytes.div_ceil(threads as u64);
    let input = plan.input.with_block_size(block_size);
    let maps = map_input::splits_per_map(&input, plan.files, plan.reading, None).ok()?.len();
    (maps > outcome.maps).then(|| {
        format!(
            "{} ran on {threads} cores; -D {LOCAL_BLOCK_SIZE}={block_size} would make {maps}, if the mapper treats each \
             line alone",
            counted(outcome.maps as u64, "map")
        )
    })
}

fn on_few_reducers(plan: &Plan, outcome: &JobOutcome, threads: usize) -> Option<String> {
    let reducers = outcome.reducers.len();
    if reducers >= threads || !is_slow_command(outcome, Role::Reducer, outcome.reduce_time) {
        return None;
    }
    // An option that sets the number would override a `-D`.
    let change = match plan.given_reducers {
        Some(_) => format!("{threads} reducers"),
        None => format!("-D {REDUCES}={threads}"),
    };
    Some(format!(
        "{} ran on {threads} cores; {change} would use them all, if no reducer needs to see every key",
        counted(reducers as u64, "reducer")
    ))
}

/// Whether a phase was slow, and the user's command kept a core busy for much of it.
fn is_slow_command(outcome: &JobOutcome, role: Role, phase_time: Duration) -> bool {
    let cpu = Duration::from_millis(outcome.counters.get(Counter::CommandCpu(role)).unwrap_or(0));
    phase_time >= SLOW && cpu >= phase_time / 3
}

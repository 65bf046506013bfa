//! The analyses behind `verify`, `diff`, `explain`, `skew` and `plan`. All of them work in bounded memory.

pub(crate) mod diff;
mod explain;
mod spread;
mod verify;

mod plausible;
mod sample;

pub(crate) use explain::{Answer, Explainer};
pub(crate) use spread::{Balance, BalancePlan, Load, PartitionLoads, Skew, plan_ranges, plan_table};
pub(crate) use verify::{
    Checks, Coverage, Fault, Faults, Gap, Inputs, OrderName, Outcome, PartFile, PartitionSource, Parts, Problem,
    ScatteredKeys, Search, SetUp, Unstated, Verdict, Verifier, names_a_bucket, names_a_part,
};

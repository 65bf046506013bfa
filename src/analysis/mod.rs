//! What `verify`, `diff`, `explain`, `skew` and `plan` find out about records, in bounded memory.

#[allow(dead_code, unused_imports)]
pub(crate) mod diff;
mod explain;
mod spread;
mod verify;

mod plausible;
mod sample;

pub(crate) use explain::{Answer, Explainer};
pub(crate) use spread::{Balance, Load, Plan, Skew, Spread, plan_ranges, plan_table};
pub(crate) use verify::{
    Checks, Coverage, Fault, Faults, Findings, Gap, Inputs, Layout, Open, OrderName, PartFile, Parts, Problem, Scatter,
    Search, SetUp, Verdict, Verifier, are_a_selection, find_parts,
};

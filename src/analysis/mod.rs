//! What `verify`, `skew` and `plan` find out about records, in bounded memory.

mod check;
mod found;
mod hot_keys;
mod load;
mod range_plan;
mod sample;
mod table_plan;

pub(crate) use check::{Checker, Fault, Problem};
pub(crate) use found::{Found, Layout};
pub(crate) use hot_keys::{HotKey, HotKeys};
pub(crate) use load::Load;
pub(crate) use range_plan::plan_ranges;
pub(crate) use sample::Sample;
pub(crate) use table_plan::plan_table;

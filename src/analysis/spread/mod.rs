//! How records spread over partitions, and plans that spread them better.

mod range_plan;
mod skew;
mod table_plan;

mod census;
mod hot_keys;
mod load;

pub(crate) use load::Load;
pub(crate) use range_plan::plan_ranges;
pub(crate) use skew::{PartitionLoads, Skew};
pub(crate) use table_plan::plan_table;

use crate::error::cause::CheckFault;
use crate::error::{Error, Result};

/// The result of `plan`: the contents of a table or split-point file, and how well it balances the load.
pub(crate) struct BalancePlan {
    pub file: Vec<u8>,
    /// The balance under the default hash. `after` is the balance under the plan.
    pub before: Balance,
    pub after: Balance,
    /// Whether `after` was counted exactly, and not estimated.
    pub is_exact: bool,
    pub table: Option<table_plan::TableSummary>,
}

/// A summary of a load: the fullest partition's amount, its ratio to the mean, and the number of empty partitions.
pub(crate) struct Balance {
    pub most: u64,
    pub over_mean: f64,
    pub empty: u64,
}

impl Balance {
    fn of(load: &Load) -> Result<Self> {
        if load.total() == 0 {
            return Err(Error::data("there is no record to plan for").because(CheckFault::NoRecord));
        }
        Ok(Self { most: load.most(), over_mean: load.over_mean(load.most()), empty: load.empty() })
    }
}

/// Whether a key has no line end, so that it can be written as a line of a plan's file.
fn fits_a_line(key: &[u8]) -> bool {
    memchr::memchr2(b'\n', b'\r', key).is_none()
}

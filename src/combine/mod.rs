//! Folds the values of equal keys.
//!
//! The work goes a column at a time. A `Reader` cuts a batch into rows, a `Grouping` gives each
//! row the number of its group, and each column then adds its cells to that group's state.

mod adjacent;
mod columns;
mod diagnosis;
mod groups;
mod key_table;
mod op;
mod plan;
mod printer;
mod reader;
mod rows;
mod tally;

pub(crate) use adjacent::Runs;
pub(crate) use groups::{Accumulator, Entry, Grouping, Groups};
pub(crate) use key_table::KeyTable;
pub use op::Op;
pub(crate) use op::Stage;
pub(crate) use plan::Plan;
pub(crate) use printer::Printer;
pub(crate) use rows::Partials;
pub(crate) use tally::Tally;

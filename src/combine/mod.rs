//! Folds the values of equal keys.
//!
//! The work goes a column at a time. A `RowCutter` cuts a batch into rows, a `Grouping` gives each
//! row the number of its group, and each `StateColumn` then adds its cells to that group's state. A
//! group leaves either packed, to be merged with others of its key, or through the `Printer`.
//!
//! An `Operation` has a small state for each group, such as a sum. A `Collector` needs all of a group's values, and
//! keeps them in `Lists`. The values of a key that outgrow the memory go on to `giant`.

mod accumulator;
mod collector;
mod column;
mod columns;
mod giant;
mod grouping;
mod groups;
mod list_column;
mod lists;
mod members;
mod nullable;
mod op;
mod operation;
mod printer;
mod recipe;
mod repeats;
mod rows;
mod shape;
mod staged;
mod storage;

pub(crate) use accumulator::Accumulator;
pub(crate) use columns::GroupEntry;
pub(crate) use grouping::{Grouping, KeyTable, Neighbours};
pub(crate) use groups::Groups;
pub(crate) use op::MARK;
pub use op::Op;
pub(crate) use operation::Form;
pub(crate) use printer::{Drain, Printer};
pub(crate) use recipe::Recipe;
pub(crate) use rows::SkippedRows;
pub(crate) use shape::RowShape;
pub(crate) use storage::Mapping;

//! Compares two collections of records, with their repeats and in any order.

mod comparison;
mod tolerance;

pub(crate) use self::comparison::{Comparison, Difference, Example, Findings, Intake, Origin, PlacedText, Side};
pub(crate) use self::tolerance::Tolerance;

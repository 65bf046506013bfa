//! Remedies for combining and sorting.

use crate::error::Error;

pub(super) fn remedy(_error: &Error) -> Option<String> {
    None
}

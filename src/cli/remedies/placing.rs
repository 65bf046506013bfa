//! Remedies for partitioners and checks.

use crate::error::Error;

pub(super) fn remedy(_error: &Error) -> Option<String> {
    None
}

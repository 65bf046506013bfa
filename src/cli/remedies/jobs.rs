//! Remedies for a job's settings.

use crate::error::Error;

pub(super) fn remedy(_error: &Error) -> Option<String> {
    None
}

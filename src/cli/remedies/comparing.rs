//! Remedies for comparing two outputs.

use crate::error::cause::DiffFault;

pub(super) fn remedy(fault: DiffFault) -> &'static str {
    match fault {
        DiffFault::Crowded => "raise --memory, or put more columns into the key",
    }
}

//! Remedies for codecs, binary formats and output folders.

use crate::error::Error;

pub(super) fn remedy(_error: &Error) -> Option<String> {
    None
}

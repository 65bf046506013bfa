//! What to do about an error. The library gives only the cause, since it knows no options.

mod combining;
mod files;
mod jobs;
mod placing;
mod reading;

use crate::error::Error;

/// The error as one line, with its remedy if it has one.
pub(super) fn with_remedy(error: &Error) -> String {
    let remedies = [reading::remedy, files::remedy, placing::remedy, combining::remedy, jobs::remedy];
    match remedies.iter().find_map(|remedy| remedy(error)) {
        Some(remedy) => format!("{error}; {remedy}"),
        None => error.to_string(),
    }
}

//! The exit statuses.

use std::process::ExitCode;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Status {
    Success = 0,
    Mismatch = 1,
    Usage = 2,
    BadData = 3,
    Io = 4,
    TaskFailed = 5,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

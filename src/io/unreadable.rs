//! Carries our errors through `std::io::Read`, which can only return an `io::Error`.

use std::io;

use crate::error::Error;
use crate::error::cause::FileFault;

impl FileFault {
    pub fn error(self, message: impl Into<String>) -> Error {
        Error::data(message).because(self)
    }

    pub fn io_error(self, message: impl Into<String>) -> io::Error {
        carried(self.error(message))
    }
}

/// Wraps an error in an `io::Error`. [`read_error`](super::read_error) unwraps it.
pub(crate) fn carried(error: Error) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, error)
}

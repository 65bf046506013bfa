//! Errors about a file's bytes, in the form in which a reader can return them.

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

/// An error in the form in which a reader can return it. [`read_error`](super::read_error) unwraps it.
pub(crate) fn carried(error: Error) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, error)
}

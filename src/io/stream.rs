//! The type of an input's byte stream, its errors, and a way to cancel a read.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::Error;

pub(crate) type Reader<'a> = Box<dyn Read + Send + 'a>;

/// The error for a failed read of the input `name`. `InvalidData`, with which decoders report damage, becomes bad data.
pub(crate) fn read_error(name: &str, error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::InvalidData => {
            error.downcast().unwrap_or_else(|other| Error::data(other.to_string())).about(name)
        }
        _ => Error::io(format_args!("read {name}"), error),
    }
}

/// Lets a run that has failed on one thread end while another waits for a slow input.
#[derive(Clone, Default)]
pub(crate) struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Wraps a reader so that an interrupted read is retried only until the run is cancelled. Put any decoder on top
    /// of the result, since a decoder would retry for ever.
    pub fn watch<'a>(&self, reader: impl Read + Send + 'a) -> Reader<'a> {
        Box::new(Cancellable(reader, self.clone()))
    }
}

struct Cancellable<R>(R, Cancellation);

impl<R: Read> Read for Cancellable<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.1.0.load(Ordering::Relaxed) {
            match self.0.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
        }
        Err(io::Error::other("the run has been cancelled"))
    }
}

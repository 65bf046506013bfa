//! Lets one thread write what a stage on another thread reads.
//!
//! The stages ask for their input, and a mapper hands its output over. With this between them,
//! a mapper's records take the very way that `mapper | partcomb combine` takes.

use std::io::{self, Cursor, Read, Write};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use crate::error::{Error, Result};

/// Enough to keep both threads busy.
const PIECES_UNDER_WAY: usize = 2;

/// Runs both, and gives the error that came first in the data. If `write` fails, `read` gets an error and not an end.
pub(super) fn relay<E: From<Error>>(
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), E>,
    read: impl FnOnce(RelayReader) -> Result<()> + Send,
) -> Result<(), E> {
    let (sender, receiver) = sync_channel(PIECES_UNDER_WAY);
    std::thread::scope(|scope| {
        let outlet = RelayReader { receiver, piece: Cursor::default(), has_ended: false };
        let reader = std::thread::Builder::new().spawn_scoped(scope, || read(outlet));
        let reader = reader.map_err(|error| Error::io("start a thread", error))?;
        let mut inlet = RelayWriter(sender);
        let written = write(&mut inlet);
        if written.is_ok() {
            // A reader that has gone tells why below.
            inlet.0.send(None).ok();
        }
        drop(inlet);
        match reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
            Err(error) if !is_abandoned(&error) => Err(error.into()),
            _ => written,
        }
    })
}

/// None marks the end.
struct RelayWriter(SyncSender<Option<Vec<u8>>>);

impl Write for RelayWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(Some(bytes.to_vec())).map_err(|_| io::Error::other("a later stage has failed"))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) struct RelayReader {
    receiver: Receiver<Option<Vec<u8>>>,
    piece: Cursor<Vec<u8>>,
    has_ended: bool,
}

impl Read for RelayReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.has_ended && self.piece.position() == self.piece.get_ref().len() as u64 {
            match self.receiver.recv().map_err(io::Error::other)? {
                Some(piece) => self.piece = Cursor::new(piece),
                None => self.has_ended = true,
            }
        }
        self.piece.read(buffer)
    }
}

fn is_abandoned(error: &Error) -> bool {
    error.io_error().and_then(io::Error::get_ref).is_some_and(|cause| cause.is::<std::sync::mpsc::RecvError>())
}

//! An in-memory pipe between two stages that run side by side.

use std::io::{self, Cursor, Read, Write};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use crate::error::{Error, Result};

/// How many writes may wait in the pipe. Two are enough to keep both threads busy.
const QUEUED_WRITES: usize = 2;
/// A longer write is cut, which bounds the memory that the pipe holds.
const LONGEST_WRITE: usize = 256 << 10;

/// Runs `producer` on this thread and `consumer` on another, which reads what the producer writes.
///
/// If the producer fails, the consumer gets a read error and not the end of the stream, so it cannot take half
/// of the data for all of it. The producer's error is returned, unless the consumer failed first and so made a
/// write fail.
pub(crate) fn connect<E: From<Error>>(
    producer: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), E>,
    consumer: impl FnOnce(&mut (dyn Read + Send)) -> Result<()> + Send,
) -> Result<(), E> {
    let (sender, receiver) = sync_channel(QUEUED_WRITES);
    let consume = || consumer(&mut PipeReader { receiver, bytes: Cursor::default(), has_ended: false });
    thread::scope(|scope| {
        let consuming = thread::Builder::new().spawn_scoped(scope, consume);
        let consuming = consuming.map_err(|error| Error::io("start a thread", error))?;
        let mut writer = PipeWriter { sender, is_broken: false };
        let produced = producer(&mut writer);
        let PipeWriter { sender, is_broken } = writer;
        if produced.is_ok() {
            // This fails only if the consumer has already returned, and its result is read below.
            sender.send(None).ok();
        }
        drop(sender);
        match consuming.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
            Err(error) if is_broken || produced.is_ok() => Err(error.into()),
            _ => produced,
        }
    })
}

struct PipeWriter {
    /// None marks the end of the stream.
    sender: SyncSender<Option<Vec<u8>>>,
    is_broken: bool,
}

impl Write for PipeWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let bytes = &bytes[..bytes.len().min(LONGEST_WRITE)];
        self.is_broken = self.sender.send(Some(bytes.to_vec())).is_err();
        if self.is_broken { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct PipeReader {
    receiver: Receiver<Option<Vec<u8>>>,
    bytes: Cursor<Vec<u8>>,
    has_ended: bool,
}

impl Read for PipeReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.has_ended && self.bytes.position() == self.bytes.get_ref().len() as u64 {
            match self.receiver.recv().map_err(|_| io::Error::other("an earlier stage has failed"))? {
                Some(bytes) => self.bytes = Cursor::new(bytes),
                None => self.has_ended = true,
            }
        }
        self.bytes.read(buffer)
    }
}

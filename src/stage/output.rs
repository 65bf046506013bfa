//! Writes a stage's output.

use std::io::Write;

use crate::error::{Error, Result};
use crate::io::{Monitor, Phase, byte_order_mark};
use crate::simd::slices::{PADDING, Piece};

pub(super) struct StageOutput<'a> {
    writer: &'a mut (dyn Write + Send),
    pub monitor: &'a dyn Monitor,
    /// A harmless line to write first if the output would start with the bytes of a byte-order mark. The next stage
    /// would otherwise strip those from the first key.
    pub guard: Option<Vec<u8>>,
    /// The header line. It is held back until the first record or [`StageOutput::finish`], so that a run which fails
    /// early prints nothing.
    pub header: Option<Vec<u8>>,
}

impl<'a> StageOutput<'a> {
    pub fn new(writer: &'a mut (dyn Write + Send), monitor: &'a dyn Monitor) -> Self {
        Self { writer, monitor, guard: None, header: None }
    }

    /// Writes whole lines and flushes, so that the records of a slow producer reach the next command at once.
    pub fn write(&mut self, lines: &[u8]) -> Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        self.finish()?;
        if let Some(guard) = self.guard.take().filter(|_| byte_order_mark::starts(lines)) {
            self.writer.write_all(&guard).map_err(Error::output)?;
        }
        self.monitor.progress(Phase::Writing);
        self.writer.write_all(lines).and_then(|()| self.writer.flush()).map_err(Error::output)
    }

    /// Writes the header, if it has not been written yet.
    pub fn finish(&mut self) -> Result<()> {
        self.header.take().map_or(Ok(()), |header| self.write(&header))
    }

    /// Writes the lines and empties the buffer.
    pub fn drain(&mut self, lines: &mut Vec<u8>) -> Result<()> {
        let result = self.write(lines);
        lines.clear();
        result
    }

    /// Like [`StageOutput::drain`], and also reports progress. It is for long merges, which may write nothing for a
    /// while.
    pub fn drain_while_merging(&mut self, text: &mut Vec<u8>) -> Result<()> {
        self.monitor.progress(Phase::Merging);
        self.drain(text)
    }

    /// [`StageOutput::drain`], once there is enough to be worth a system call.
    pub fn drain_if_full(&mut self, lines: &mut Vec<u8>) -> Result<()> {
        if lines.len() >= 128 << 10 { self.drain(lines) } else { Ok(()) }
    }
}

/// Copies a line and a line feed to `out[at..]`, and returns the position after them. `out` must have `PADDING` spare
/// bytes, which may be overwritten.
///
/// It copies a fixed size, which takes a few instructions. An exact length would need a call and a mispredicted branch.
#[inline(always)]
pub(super) fn copy_line(line: Piece, out: &mut [u8], at: usize) -> usize {
    let end = at + line.len();
    if line.len() <= 32 {
        out[at..at + 32].copy_from_slice(line.head::<32>());
    } else {
        copy_blocks(line, &mut out[at..]);
    }
    out[end] = b'\n';
    end + 1
}

#[inline(always)]
fn copy_blocks(mut line: Piece, out: &mut [u8]) {
    for block in out.as_chunks_mut::<PADDING>().0 {
        *block = *line.head();
        if line.len() <= PADDING {
            break;
        }
        line = line.skip(PADDING);
    }
}

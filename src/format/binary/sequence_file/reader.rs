//! Cuts a SequenceFile into runs of whole records or blocks.

use std::io::{self, BufRead};
use std::ops::Range;
use std::sync::Arc;

use super::{BLOCK_SIZE, CompressionType, SYNC_ESCAPE, SYNC_LEN, SequenceHeader, SequenceUnpacker, damaged, too_long};
use crate::format::binary::vint;
use crate::io::{Lookahead, carried};

const LONGEST_VINT: usize = 9;

pub(crate) struct SequenceReader<'a> {
    pub header: Arc<SequenceHeader>,
    input: Lookahead<'a>,
    /// The offset in the file at which `input` starts.
    base: u64,
    /// The reader stops at the first sync point at or after this offset.
    end: u64,
    limit: usize,
}

impl<'a> SequenceReader<'a> {
    /// Reads the header. A record longer than `limit` will be an error. A block may be longer by twice Hadoop's block
    /// size.
    pub fn open(mut input: Lookahead<'a>, limit: usize) -> io::Result<Self> {
        let header = Arc::new(SequenceHeader::read(&mut input)?);
        let limit = if header.layout == CompressionType::Block { limit + 2 * BLOCK_SIZE } else { limit };
        Ok(Self { header, input, base: 0, end: u64::MAX, limit })
    }

    /// Restricts a newly opened reader to the records that Hadoop gives to an input split. Those run from the first
    /// sync point at or after the split's start, to the first at or after its end. `open_at` reopens the file at an
    /// offset.
    pub fn narrow(
        &mut self,
        split: Range<u64>,
        open_at: impl FnOnce(u64) -> io::Result<Lookahead<'a>>,
    ) -> io::Result<()> {
        if split.start > self.offset() {
            (self.input, self.base) = (open_at(split.start)?, split.start);
            loop {
                let bytes = self.input.peek(SYNC_LEN)?;
                let found = memchr::memmem::find(bytes, &self.header.sync);
                let len = bytes.len();
                let is_done = found.is_some() || bytes.len() < SYNC_LEN;
                self.input.consume(found.unwrap_or(if is_done { len } else { len + 1 - SYNC_LEN }));
                if is_done {
                    break;
                }
            }
        }
        self.end = split.end;
        if self.offset() >= split.end {
            self.input = Lookahead::from(Vec::new());
        }
        Ok(())
    }

    /// An unpacker for this file's data. If `wants_values` is false, it gives empty values and does not decompress the
    /// real ones.
    pub fn unpacker(&self, wants_values: bool) -> SequenceUnpacker {
        SequenceUnpacker::new(self.header.clone(), wants_values, self.limit)
    }

    pub(super) fn offset(&self) -> u64 {
        self.base + self.input.offset()
    }

    /// Appends about `size` bytes of whole records to `out`, or one block, as they are stored. Returns their offset in
    /// the file, or None at the end.
    pub fn read(&mut self, size: usize, out: &mut Vec<u8>) -> io::Result<Option<u64>> {
        let offset = self.offset();
        let mut len = loop {
            let held = self.input.buffered().len();
            match self.unit_len(0).map_err(carried)? {
                Some(len) if len <= held => break len,
                Some(len) if self.input.peek(len)?.len() > held => {}
                Some(_) if held > 0 => return Err(carried(damaged("half a record", offset))),
                _ => return Ok(None),
            }
        };
        // Ignore an error here. The next call meets it again, after the records before it have been returned.
        while len < size
            && self.header.layout != CompressionType::Block
            && let Ok(Some(next)) = self.unit_len(len)
            && len + next <= self.input.buffered().len()
        {
            len += next;
        }
        out.extend_from_slice(&self.input.buffered()[..len]);
        self.input.consume(len);
        Ok(Some(offset))
    }

    /// The length of the record, sync point or block at `start` in the buffer. If the buffer ends too soon to tell, it
    /// is a lower bound. None at the end of the split.
    #[inline(always)]
    fn unit_len(&self, start: usize) -> crate::Result<Option<usize>> {
        let bytes = &self.input.buffered()[start..];
        let offset = self.offset() + start as u64;
        let len = match bytes.first_chunk() {
            None => SYNC_ESCAPE.len(),
            Some(&SYNC_ESCAPE) if offset >= self.end => return Ok(None),
            Some(&SYNC_ESCAPE) if bytes.len() < SYNC_LEN => SYNC_LEN,
            Some(&SYNC_ESCAPE) if bytes[..SYNC_LEN] != self.header.sync => {
                return Err(damaged("a bad sync point", offset));
            }
            Some(&SYNC_ESCAPE) if self.header.layout == CompressionType::Block => {
                block_len(bytes).ok_or_else(|| damaged("a bad block", offset))?
            }
            Some(&SYNC_ESCAPE) => SYNC_LEN,
            Some(_) if self.header.layout == CompressionType::Block => return Err(damaged("no sync point", offset)),
            Some(&len) => 8 + u32::from_be_bytes(len) as usize,
        };
        if len > self.limit.max(SYNC_LEN) { Err(too_long(offset, self.limit)) } else { Ok(Some(len)) }
    }
}

/// The length of the block at the start of `block`, or a lower bound if too little of it is there. None if a length in
/// it is negative.
fn block_len(block: &[u8]) -> Option<usize> {
    let mut len = SYNC_LEN;
    for is_stream in [false, true, true, true, true] {
        let mut rest = block.get(len..).unwrap_or_default();
        let held = rest.len();
        let Some(number) = vint::take(&mut rest) else { return Some(len + (held + 1).min(LONGEST_VINT)) };
        len += held - rest.len() + usize::from(is_stream) * usize::try_from(i32::try_from(number).ok()?).ok()?;
    }
    Some(len)
}

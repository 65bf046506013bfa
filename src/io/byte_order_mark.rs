//! Byte-order marks, in and out.

use std::io::{self, BufRead, BufReader};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Reader;

/// Drops a mark, and turns UTF-16 that has one into UTF-8. All other bytes pass unchanged.
pub(crate) fn decode(reader: Reader<'_>) -> io::Result<Reader<'_>> {
    // The decoder waits for three bytes, which would hold up a slow producer's first line if that is shorter.
    let mut reader = BufReader::with_capacity(3, reader);
    if matches!(reader.fill_buf()?, [] | [b'\n'] | [_, b'\n']) {
        return Ok(Box::new(reader));
    }
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)))
}

/// Whether [`decode`] would take the start of this text for a mark.
pub(crate) fn starts(text: &[u8]) -> bool {
    Encoding::for_bom(text).is_some()
}

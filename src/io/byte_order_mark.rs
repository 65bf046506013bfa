//! Byte-order marks, in and out.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use super::Reader;
use crate::error::show::grouped;

/// Drops a mark, and turns UTF-16 that has one into UTF-8. All other bytes pass unchanged.
pub(crate) fn decode(mut reader: Reader<'_>) -> io::Result<Reader<'_>> {
    // Every mark is made of high bytes. Waiting for more after any other would hold up a slow producer's first line.
    let mut start: Vec<u8> = Vec::new();
    while start.len() < 3 && start.iter().all(|byte| !byte.is_ascii()) {
        if reader.by_ref().take(1).read_to_end(&mut start)? == 0 {
            // Do not read again after the end: a terminal would wait for a second Ctrl-D.
            reader = Box::new(io::empty());
            break;
        }
    }
    let (encoding, mark_len) = Encoding::for_bom(&start).unwrap_or((UTF_8, 0));
    let rest = Cursor::new(start.split_off(mark_len)).chain(reader);
    if encoding == UTF_8 {
        return Ok(Box::new(rest));
    }
    let bytes = BufReader::new(rest);
    let decoder = encoding.new_decoder_without_bom_handling();
    Ok(Box::new(Utf16 { bytes, decoder: Some(decoder), offset: mark_len, text: Cursor::default() }))
}

/// Whether [`decode`] would take the start of this text for a mark.
pub(crate) fn starts(text: &[u8]) -> bool {
    Encoding::for_bom(text).is_some()
}

/// Refuses what is malformed, since replacing it could make different keys equal.
struct Utf16<R> {
    bytes: R,
    /// None once the bytes have ended.
    decoder: Option<Decoder>,
    offset: usize,
    text: Cursor<String>,
}

impl<R: BufRead> Read for Utf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.text.fill_buf()?.is_empty()
            && let Some(decoder) = &mut self.decoder
        {
            let bytes = self.bytes.fill_buf()?;
            let mut text = String::with_capacity(2 * bytes.len() + 16);
            let is_last = bytes.is_empty();
            let (result, taken) = decoder.decode_to_string_without_replacement(bytes, &mut text, is_last);
            self.bytes.consume(taken);
            self.offset += taken;
            self.decoder.take_if(|_| is_last);
            if let DecoderResult::Malformed(..) = result {
                let offset = grouped(self.offset as u64);
                let message = format!("the UTF-16 is damaged or cut off before byte {offset}; save the file again");
                return Err(io::Error::new(io::ErrorKind::InvalidData, message));
            }
            self.text = Cursor::new(text);
        }
        self.text.read(buffer)
    }
}

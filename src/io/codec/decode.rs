//! Decompression.

use std::io::{self, BufRead, Read};

use bzip2::bufread::BzDecoder;
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
use zstd::zstd_safe::get_error_name;
use zstd::zstd_safe::zstd_sys::ZSTD_ErrorCode;

use super::Codec;
use super::blocks::BlockReader;
use crate::error::cause::FileFault;
use crate::io::{Lookahead, Reader};

impl Codec {
    /// The plain bytes of one stream, or of several in a row. No length in the data makes it take
    /// more memory than `limit`.
    pub fn reader<'a>(self, input: Lookahead<'a>, limit: usize) -> io::Result<Reader<'a>> {
        let reader: Reader = match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(input)),
            Self::Bzip2 => Box::new(MultiBzDecoder(Some(BzDecoder::new(input)))),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(input)?),
            Self::Deflate => Box::new(MultiZlibDecoder(Some(ZlibDecoder::new(input)))),
            Self::Snappy | Self::Lz4 => Box::new(BlockReader::new(self, input, limit)),
        };
        Ok(Box::new(Decoder { codec: self, reader }))
    }
}

/// Turns the errors of any decoder into ours.
struct Decoder<'a> {
    codec: Codec,
    reader: Reader<'a>,
}

impl Read for Decoder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).map_err(|error| {
            let is_explained = error.get_ref().is_some_and(|cause| cause.is::<crate::Error>());
            if error.raw_os_error().is_some() || is_explained {
                return error;
            }
            // The zstd crate passes on only the text of an error.
            let is = |code: ZSTD_ErrorCode| error.to_string() == get_error_name((code as usize).wrapping_neg());
            if is(ZSTD_ErrorCode::ZSTD_error_frameParameter_windowTooLarge) {
                FileFault::NeedsCommand("zstd -dc --long=31")
                    .io_error("the zstd data was written with --long, and needs a window of more than 128M")
            } else if is(ZSTD_ErrorCode::ZSTD_error_dictionary_wrong) {
                FileFault::NeedsCommand("zstd -dc -D DICTIONARY").io_error("the zstd data needs a dictionary")
            } else if is(ZSTD_ErrorCode::ZSTD_error_memory_allocation) {
                io::ErrorKind::OutOfMemory.into()
            } else {
                let extension = self.codec.extension();
                FileFault::Damaged.io_error(format!("the .{extension} data is cut off or damaged ({error})"))
            }
        })
    }
}

/// Like Hadoop, it passes over line ends and zeros after a stream.
struct MultiBzDecoder<R>(Option<BzDecoder<R>>);

impl<R: BufRead> Read for MultiBzDecoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let rest = member.get_mut();
            while rest.fill_buf()?.first().is_some_and(|&byte| byte == 0 || byte.is_ascii_whitespace()) {
                rest.consume(1);
            }
            let is_last = rest.fill_buf()?.is_empty();
            self.0 = self.0.take().filter(|_| !is_last).map(|member| BzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

struct MultiZlibDecoder<R>(Option<ZlibDecoder<R>>);

impl<R: BufRead> Read for MultiZlibDecoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let is_last = member.get_mut().fill_buf()?.is_empty();
            self.0 = self.0.take().filter(|_| !is_last).map(|member| ZlibDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

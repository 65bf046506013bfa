//! File formats: decompresses by extension, as Hadoop does, and refuses what is not text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

use flate2::bufread::{MultiGzDecoder, ZlibDecoder};

use super::{Reader, sequence_file};

const BUFFER: usize = 64 << 10;

type Decoder = for<'a> fn(BufReader<Reader<'a>>) -> io::Result<Reader<'a>>;

/// Each may hold several members, one after another.
const CODECS: [(&str, Decoder); 4] = [
    ("gz", |reader| Ok(Box::new(MultiGzDecoder::new(reader)))),
    ("bz2", |reader| Ok(Box::new(bzip2::bufread::MultiBzDecoder::new(reader)))),
    ("zst", |reader| Ok(Box::new(zstd::Decoder::with_buffer(reader)?))),
    ("deflate", |reader| Ok(Box::new(MultiZlibDecoder(Some(ZlibDecoder::new(reader)))))),
];

const REFUSED_EXTENSIONS: [(&str, &str); 7] = [
    ("snappy", "a Snappy file"),
    ("parquet", "a Parquet file"),
    ("orc", "an ORC file"),
    ("avro", "an Avro file"),
    ("lz4", "an LZ4 file"),
    ("lzo", "an LZO file"),
    ("lzo_deflate", "an LZO file"),
];

/// Each has a control byte, so that no line of text starts with it.
const REFUSED_STARTS: [(&[u8], &str); 11] = [
    (sequence_file::MAGIC, "a SequenceFile"),
    (b"PAR1\x15", "a Parquet file"),
    (b"Obj\x01\x04\x16avro", "an Avro file"),
    (b"\xff\x06\0\0sNaPpY", "a Snappy file"),
    (b"\x82SNAPPY\0", "a Snappy file"),
    (b"\x1f\x8b\x08", "gzip data without the extension .gz"),
    (b"\x28\xb5\x2f\xfd", "zstd data without the extension .zst"),
    (b"\xfd7zXZ\0", "an xz file"),
    (b"PK\x03\x04", "a ZIP archive or a workbook"),
    (b"\xff\xfe\0\0", "UTF-32"),
    (b"\0\0\xfe\xff", "UTF-32"),
];

fn codec(path: &Path) -> Option<(&'static str, Decoder)> {
    CODECS.into_iter().find(|(extension, _)| path.extension().is_some_and(|own| own == *extension))
}

/// The text in `reader`, which reads `path`.
pub(crate) fn decompress<'a>(path: &Path, reader: Reader<'a>) -> io::Result<Reader<'a>> {
    let Some((extension, decoder)) = codec(path) else { return Ok(reader) };
    Ok(Box::new(Decompressed { extension, reader: decoder(BufReader::with_capacity(BUFFER, reader))? }))
}

/// Refuses a file for its name, or for the way in which it ends.
pub(crate) fn check_file(path: &Path, file: &File, len: u64) -> io::Result<()> {
    if let Some((_, format)) =
        REFUSED_EXTENSIONS.iter().find(|(extension, _)| path.extension().is_some_and(|own| own == *extension))
    {
        return Err(refusal(format));
    }
    // Text may well start with "ORC" or "PAR1", but then it does not also end as those formats do.
    let (mut start, mut end) = ([0; 4], [0; 4]);
    if len >= 8 && file.read_exact_at(&mut start, 0).is_ok() && file.read_exact_at(&mut end, len - 4).is_ok() {
        match (&start, &end) {
            (b"PAR1", b"PAR1") => return Err(refusal("a Parquet file")),
            ([b'O', b'R', b'C', _], [b'O', b'R', b'C', last]) if !b"\r\n".contains(last) => {
                return Err(refusal("an ORC file"));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Refuses a stream for the way in which it starts.
pub(crate) struct TextOnly<'a> {
    reader: Reader<'a>,
    start: Vec<u8>,
}

impl<'a> TextOnly<'a> {
    const LONGEST_MAGIC: usize = 10;

    pub fn new(reader: Reader<'a>) -> Self {
        Self { reader, start: Vec::new() }
    }
}

impl Read for TextOnly<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        if self.start.len() < Self::LONGEST_MAGIC {
            self.start.extend(buffer[..count].iter().take(Self::LONGEST_MAGIC));
            check_start(&self.start)?;
        }
        Ok(count)
    }
}

fn check_start(start: &[u8]) -> io::Result<()> {
    if start.starts_with(b"BZh") && start.get(4..10) == Some(b"1AY&SY") {
        return Err(refusal("bzip2 data without the extension .bz2"));
    }
    REFUSED_STARTS.iter().find(|(magic, _)| start.starts_with(magic)).map_or(Ok(()), |(_, format)| Err(refusal(format)))
}

fn refusal(format: &str) -> io::Error {
    let message = format!(
        "this is {format}, not lines of text; convert it, as with hadoop fs -text or iconv, or use --raw to read it as it is"
    );
    io::Error::new(io::ErrorKind::InvalidData, message)
}

/// Gives every decoder's complaints one form.
struct Decompressed<'a> {
    extension: &'static str,
    reader: Reader<'a>,
}

impl Read for Decompressed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).map_err(|error| {
            if error.raw_os_error().is_some() {
                return error;
            }
            let message = format!("the .{} data is cut off or damaged ({error}); copy the file again", self.extension);
            io::Error::new(io::ErrorKind::InvalidData, message)
        })
    }
}

/// Hadoop's DefaultCodec, which is zlib.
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

//! Streaming's binary records as the input and output of the commands.

use bstr::ByteSlice;

use super::Framing;
use super::decoded::{Decoded, push_with};
use super::typed_bytes::{self, Flaw, Object};
use crate::error::cause::FileFault;
use crate::error::show::{quote, size};
use crate::error::{Error, Result};
use crate::format::{Chunks, Frames, ReadPlan, Results, Scanner};
use crate::io::{Chunk, ChunkReader, Filled, Reader, read_error};
use crate::record::{Batch, CellSpans, Selected};
use crate::simd::Isa;

/// An unfinished record longer than this is parsed again only once the buffer has doubled. That keeps reading it
/// linear.
const LONG_RECORD: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
struct Framed {
    framing: Framing,
    results: Results,
}

impl Framing {
    pub fn frames(self) -> &'static dyn Frames {
        Framed { framing: self, results: Results::Chosen }.holding(Results::Chosen)
    }
}

impl Frames for Framed {
    fn framing(&self) -> Framing {
        self.framing
    }

    fn holding(&self, results: Results) -> &'static dyn Frames {
        const TYPED: Framing = Framing::TypedBytes;
        match (self.framing, results) {
            (Framing::RawBytes, _) => &Self { framing: Framing::RawBytes, results: Results::Chosen },
            (TYPED, Results::Chosen) => &Self { framing: TYPED, results: Results::Chosen },
            (TYPED, Results::Text) => &Self { framing: TYPED, results: Results::Text },
            (TYPED, Results::Partial) => &Self { framing: TYPED, results: Results::Partial },
            (TYPED, Results::Exact) => &Self { framing: TYPED, results: Results::Exact },
            (TYPED, Results::Rounded) => &Self { framing: TYPED, results: Results::Rounded },
        }
    }

    fn open<'a>(&self, name: &str, reader: Reader<'a>) -> Box<dyn Chunks + 'a> {
        Box::new(FrameChunks { format: *self, name: name.into(), reader: ChunkReader::new(reader), offset: 0 })
    }

    fn write_pair(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let start = out.len();
        self.framing.write(key, out);
        match self.results {
            Results::Chosen => self.framing.write(value, out),
            Results::Text => typed_bytes::write_sized(typed_bytes::STRING, value, out),
            numbers => write_number(numbers, value, out).ok_or_else(|| {
                out.truncate(start);
                let mut shown = Vec::new();
                Object::of(key).write_text(&mut shown);
                let key = quote(&shown);
                let value = quote(value);
                Error::data(format!("the result {value} of the key {key} overflows a typedbytes long or double"))
            })?,
        }
        Ok(())
    }

    fn write_tagged(&self, partition: u32, separator: &[u8], record: &[u8], out: &mut Vec<u8>) {
        match self.framing {
            Framing::RawBytes => {
                let mut digits = itoa::Buffer::new();
                let tag = [digits.format(partition).as_bytes(), separator];
                let (key_len, rest) = record.split_first_chunk().unwrap_or((&[0; 4], &[]));
                out.extend((u32::from_be_bytes(*key_len) + (tag[0].len() + tag[1].len()) as u32).to_be_bytes());
                [tag[0], tag[1], rest].iter().for_each(|bytes| out.extend_from_slice(bytes));
            }
            Framing::TypedBytes => {
                let vector_of_two = [typed_bytes::VECTOR, 0, 0, 0, 2, typed_bytes::INT];
                [&vector_of_two[..], &partition.to_be_bytes(), record]
                    .iter()
                    .for_each(|bytes| out.extend_from_slice(bytes));
            }
        }
    }
}

/// Appends a numeric result as a typedbytes number. None if it does not fit one. A result that is no number, such as a
/// marked partial result, is written as a string.
fn write_number(results: Results, text: &[u8], out: &mut Vec<u8>) -> Option<()> {
    if text == b"NaN" {
        out.extend([typed_bytes::DOUBLE].into_iter().chain(f64::NAN.to_be_bytes()));
        return Some(());
    }
    let is_number = text.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'.')) && !text.is_empty();
    let digits = text.to_str().ok().filter(|_| is_number).unwrap_or_default();
    let is_whole = is_number && !text.contains(&b'.') && results != Results::Rounded;
    if is_whole && let Ok(long) = digits.parse::<i64>() {
        out.extend([typed_bytes::LONG].into_iter().chain(long.to_be_bytes()));
        return Some(());
    }
    // A partial result must never be rounded or refused, because the final result may not depend on how often a
    // combiner ran.
    let reads_back = |double: &f64| results != Results::Partial || double.to_string() == digits;
    match digits.parse::<f64>().ok().filter(|double| !is_whole && double.is_finite()).filter(reads_back) {
        Some(double) => out.extend([typed_bytes::DOUBLE].into_iter().chain(double.to_be_bytes())),
        None if is_number && results != Results::Partial => return None,
        None => typed_bytes::write_sized(typed_bytes::STRING, text, out),
    }
    Some(())
}

struct FrameChunks<'a> {
    format: Framed,
    name: String,
    reader: ChunkReader<Reader<'a>>,
    offset: u64,
}

impl Chunks for FrameChunks<'_> {
    /// Hadoop treats a negative length or the type code 255 as the end of the stream, and silently drops the rest. Here
    /// that is an error.
    fn fill(&mut self, chunk: &mut Chunk, plan: &ReadPlan) -> Result<bool> {
        let framing = self.format.framing;
        let limit = plan.options().max_line;
        let mut measured = 0;
        let cut = |bytes: &[u8], _| {
            if measured > LONG_RECORD && bytes.len() < 2 * measured {
                return 0;
            }
            measured = bytes.len();
            match framing.whole_records(bytes) {
                (0, Flaw::Needs(len)) if len <= limit => 0,
                (0, _) => bytes.len(),
                (whole, _) => whole,
            }
        };
        let filled = self.reader.fill(chunk, plan.limits(), cut).map_err(|error| read_error(&self.name, error))?;
        let bytes = &chunk.data[chunk.records.clone()];
        let (cause, flaw) = match framing.whole_records(bytes) {
            _ if filled == Filled::Ended => return Ok(false),
            (whole @ 1.., _) => {
                self.reader.unread(&bytes[whole..]);
                self.offset += whole as u64;
                chunk.records.end = chunk.records.start + whole;
                return Ok(true);
            }
            (_, Flaw::Needs(len)) if len > limit => (FileFault::LongRecord, format!("is longer than {}", size(limit))),
            (_, Flaw::Needs(_)) => (FileFault::NotFramed, "is cut off".into()),
            (_, Flaw::Code(code)) => (FileFault::NotFramed, format!("has the unknown type code {code}")),
            (_, Flaw::NegativeLength) => (FileFault::NotFramed, "has a negative length".into()),
            (_, Flaw::TooDeep) => (FileFault::NotFramed, "is nested too deeply".into()),
        };
        Err(cause.error(format!("the {} record at byte {} {flaw}", framing.name(), self.offset)).at_record(0))
    }

    fn scanner(&self, isa: Isa) -> Box<dyn Scanner> {
        let mut decoded = Decoded::default();
        decoded.selected.value_columns = vec![CellSpans::default()];
        Box::new(FrameCutter { isa, format: self.format, decoded, text: Vec::new() })
    }
}

struct FrameCutter {
    isa: Isa,
    format: Framed,
    decoded: Decoded,
    /// The values, if operations read them as text.
    text: Vec<u8>,
}

impl FrameCutter {
    fn cut(&mut self, Chunk { data, records }: &mut Chunk) -> Result<()> {
        let Decoded { lines, selected: Selected { keys, partition_keys, value_columns, .. }, .. } = &mut self.decoded;
        let Framed { framing, results } = self.format;
        let values = &mut value_columns[0].spans;
        data.truncate(records.end);
        self.text.clear();
        let mut start = records.start;
        let mut ending = Ok(());
        while let Ok([key, value]) = framing.cut(data, start) {
            if results == Results::Chosen {
                values.push(value.start, value.end);
            } else {
                push_with(values, &mut self.text, |text| match Object::of(&data[value.clone()]) {
                    Object::String(bytes) => text.extend_from_slice(bytes),
                    object => object.write_text(text),
                });
                if data.len() + self.text.len() > i32::MAX as usize {
                    ending = Err(Error::data("the value is longer than 2G as text"));
                    break;
                }
            }
            lines.push(start, value.end);
            keys.push(key.start, key.end);
            start = value.end;
        }
        partition_keys.clone_from(keys);
        if results != Results::Chosen {
            values.starts.iter_mut().chain(&mut values.ends).for_each(|at| *at = at.wrapping_add(data.len() as u32));
            data.extend_from_slice(&self.text);
        }
        ending
    }
}

impl Scanner for FrameCutter {
    fn next<'a>(&'a mut self, chunk: &'a mut Chunk) -> Option<(Batch<'a>, Result<()>)> {
        if self.decoded.starts(chunk) {
            let ending = self.cut(chunk);
            self.decoded.finish(chunk, ending);
        }
        self.decoded.next(self.isa, chunk)
    }
}

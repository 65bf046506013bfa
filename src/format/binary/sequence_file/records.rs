//! Turns a SequenceFile into records for the commands.

use std::io::{self, Read};
use std::ops::Range;

use super::{SequenceReader, SequenceUnpacker, damaged};
use crate::error::cause::FileFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::format::binary::decoded::{Decoded, push_with};
use crate::format::binary::{Framing, Writable};
use crate::format::{Chunks, Content, Format, KeyForm, ReadPlan, Scanner};
use crate::io::{Chunk, Lookahead, carried, read_error};
use crate::record::{Batch, CellSpans, Column, Key, Selected, TypedValue, ValueCells};
use crate::simd::Isa;

/// Opens a SequenceFile. Each record becomes the line that `hadoop fs -text` prints. Its key keeps the type that the
/// file gives it, unless the options cut the line in another way. With `--io`, each record becomes a binary key and
/// value instead.
pub(crate) fn open<'a>(name: &str, input: Lookahead<'a>, plan: &ReadPlan) -> io::Result<Content<'a>> {
    let options = plan.options();
    let reader = SequenceReader::open(input, options.max_line)?;
    let keeps_key = keeps_key(plan);
    let value = if plan.reads_values() || !keeps_key { Some(reader.header.value().map_err(carried)?) } else { None };
    let printer = RecordPrinter {
        key: reader.header.key().map_err(carried)?,
        value,
        separator: options.rule.separator.bytes().to_vec(),
    };
    if keeps_key {
        return Ok(Content::Chunks(Box::new(SequenceChunks {
            name: name.into(),
            reader,
            printer,
            form: plan.needs().key_form,
        })));
    }
    let framing = options.format.frames().map(|frames| frames.framing());
    let unpacker = reader.unpacker(true);
    let (stored, printed, unread, fault) = Default::default();
    Ok(Content::Stream(Box::new(Printed { reader, unpacker, printer, framing, stored, printed, unread, fault })))
}

fn keeps_key(plan: &ReadPlan) -> bool {
    let options = plan.options();
    let is_key = match &options.selection.partition_key {
        Key::Leading => true,
        Key::Columns(columns) => match &columns[..] {
            [only] if only.kind.is_none() => [Column::Number(0), Column::Name(b"key".into())].contains(&only.column),
            _ => false,
        },
        Key::WholeLine | Key::None => false,
    };
    let is_plain = plan.needs().values == ValueCells::Uncut && options.selection.nulls.is_empty();
    let has_heading = options.header || options.skip_lines > 0;
    is_key && is_plain && !has_heading && options.rule.fields == 1 && matches!(options.format, Format::Lines)
}

#[derive(Clone)]
struct RecordPrinter {
    key: Writable,
    /// None if only keys are read.
    value: Option<Writable>,
    separator: Vec<u8>,
}

impl RecordPrinter {
    /// Appends a record as a line, without the line end. Returns the decoded key, and the position in `out` where its
    /// text ends.
    #[inline(always)]
    fn line<'k>(&self, key: &'k [u8], value: &[u8], offset: u64, out: &mut Vec<u8>) -> Result<(TypedValue<'k>, usize)> {
        let key = decode(self.key, key, offset)?;
        let start = out.len();
        self.key.write_text(key, out);
        let key_end = out.len();
        if let Some(class) = self.value {
            out.extend_from_slice(&self.separator);
            class.write_text(decode(class, value, offset)?, out);
            if out[start..].iter().fold(false, |found, byte| found | matches!(byte, b'\n' | b'\r')) {
                let line = quote(&out.split_off(start));
                return Err(FileFault::HoldsLineEnd.error(format!("the record {line} holds a line end")));
            }
        }
        Ok((key, key_end))
    }

    fn framed(&self, framing: Framing, pair: [&[u8]; 2], offset: u64, out: &mut Vec<u8>) -> Result<()> {
        let classes = [self.key, self.value.unwrap_or(Writable::Null)];
        let values = [decode(classes[0], pair[0], offset)?, decode(classes[1], pair[1], offset)?];
        for (class, value) in classes.into_iter().zip(values) {
            match (framing, value) {
                (Framing::TypedBytes, _) => class.write_typed(value, out),
                (Framing::RawBytes, TypedValue::String(bytes)) => framing.write(bytes, out),
                (Framing::RawBytes, TypedValue::Null) => framing.write(b"", out),
                (Framing::RawBytes, _) => {
                    let mut text = Vec::new();
                    class.write_text(value, &mut text);
                    framing.write(&text, out);
                }
            }
        }
        Ok(())
    }
}

/// Deserializes a key or a value. `offset` is where its record is in the file, for the error.
#[inline(always)]
pub(crate) fn decode(class: Writable, stored: &[u8], offset: u64) -> Result<TypedValue<'_>> {
    class.decode(stored).ok_or_else(|| damaged(&format!("a bad {} from the record", class.class()), offset))
}

/// Chunks of a SequenceFile. Each holds its offset in the file as eight bytes, and then the records as they are stored.
struct SequenceChunks<'a> {
    name: String,
    reader: SequenceReader<'a>,
    printer: RecordPrinter,
    form: KeyForm,
}

impl Chunks for SequenceChunks<'_> {
    fn fill(&mut self, chunk: &mut Chunk, plan: &ReadPlan) -> Result<bool> {
        chunk.data.clear();
        chunk.data.extend(self.reader.offset().to_le_bytes());
        let read = self
            .reader
            .read(plan.options().chunk_size, &mut chunk.data)
            .map_err(|error| read_error(&self.name, error))?;
        chunk.records = 0..chunk.data.len();
        Ok(read.is_some())
    }

    fn scanner(&self, isa: Isa) -> Box<dyn Scanner> {
        let mut decoded = Decoded::default();
        decoded.selected.key_columns =
            vec![CellSpans { native: Some(self.printer.key.column_type()), ..Default::default() }];
        let printer = self.printer.clone();
        let unpacker = self.reader.unpacker(self.printer.value.is_some());
        Box::new(SequenceScanner { isa, unpacker, printer, form: self.form, stored: Vec::new(), decoded })
    }
}

struct SequenceScanner {
    isa: Isa,
    unpacker: SequenceUnpacker,
    printer: RecordPrinter,
    form: KeyForm,
    stored: Vec<u8>,
    decoded: Decoded,
}

impl SequenceScanner {
    fn decode(&mut self, data: &mut Vec<u8>) -> Result<()> {
        std::mem::swap(data, &mut self.stored);
        data.clear();
        let Some((offset, stored)) = self.stored.split_first_chunk() else { return Ok(()) };
        let offset = u64::from_le_bytes(*offset);
        let printer = &self.printer;
        let Decoded { lines, selected: Selected { keys, partition_keys, key_columns, .. }, .. } = &mut self.decoded;
        let CellSpans { spans: cells, nulls, .. } = &mut key_columns[0];
        let most = self.unpacker.limit;
        self.unpacker.for_each(stored, offset, |key, value| {
            let start = data.len();
            let (key, key_end) = printer.line(key, value, offset, data)?;
            // Printed records can be many times longer than stored ones, and positions in a batch must fit 32 bits.
            if data.len() > most.saturating_mul(8).min(u32::MAX as usize / 2) {
                return Err(super::too_long(offset, most));
            }
            lines.push(start, data.len());
            partition_keys.push(start, key_end);
            if printer.key == Writable::Text {
                keys.push(start, key_end);
                cells.push(start, key_end);
                return Ok(());
            }
            nulls.extend((printer.key == Writable::Null).then_some(true));
            push_with(cells, data, |out| write_native(key, out));
            match self.form {
                KeyForm::Ordered => push_with(keys, data, |out| key.write_ordered(out)),
                KeyForm::Text | KeyForm::ByValue | KeyForm::Unused => keys.push(start, key_end),
            }
            Ok(())
        })
    }
}

/// Appends a value in the binary form that [`ColumnType::decode`](crate::record::ColumnType::decode) reads.
#[inline(always)]
fn write_native(value: TypedValue, out: &mut Vec<u8>) {
    let long = match value {
        TypedValue::String(bytes) => return out.extend_from_slice(bytes),
        TypedValue::Float(number) => return out.extend(number.to_le_bytes()),
        TypedValue::Double(number) => number.to_bits() as i64,
        TypedValue::Boolean(truth) => truth.into(),
        TypedValue::TinyInt(number) => number.into(),
        TypedValue::SmallInt(number) => number.into(),
        TypedValue::Int(number) => number.into(),
        TypedValue::BigInt(number) => number,
        _ => 0,
    };
    out.extend(long.to_le_bytes());
}

impl Scanner for SequenceScanner {
    fn next<'a>(&'a mut self, chunk: &'a mut Chunk) -> Option<(Batch<'a>, Result<()>)> {
        if self.decoded.starts(chunk) {
            let ending = self.decode(&mut chunk.data);
            self.decoded.finish(chunk, ending);
        }
        self.decoded.next(self.isa, chunk)
    }
}

/// A byte stream of the file's records, printed as lines or as Streaming's binary records.
struct Printed<'a> {
    reader: SequenceReader<'a>,
    unpacker: SequenceUnpacker,
    printer: RecordPrinter,
    framing: Option<Framing>,
    stored: Vec<u8>,
    printed: Vec<u8>,
    unread: Range<usize>,
    /// An error to report once the records before it have been read.
    fault: Option<Error>,
}

impl Read for Printed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            if let Some(fault) = self.fault.take() {
                return Err(carried(fault));
            }
            self.stored.clear();
            let Some(offset) = self.reader.read(64 << 10, &mut self.stored)? else { return Ok(0) };
            let printer = &self.printer;
            let out = &mut self.printed;
            let mut whole = 0;
            out.clear();
            let printed = self.unpacker.for_each(&self.stored, offset, |key, value| {
                match self.framing {
                    Some(framing) => printer.framed(framing, [key, value], offset, out)?,
                    None => printer.line(key, value, offset, out).map(|_| out.push(b'\n'))?,
                }
                whole = out.len();
                Ok(())
            });
            (self.unread, self.fault) = (0..whole, printed.err());
        }
        (&self.printed[self.unread.clone()]).read(buffer).inspect(|count| self.unread.start += count)
    }
}

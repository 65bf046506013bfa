//! Lines of text, and CSV.

mod cutter;
mod dialect;
mod doubts;
mod grid;
mod heading;
mod layout;
mod lines;
mod reader;
mod rearrange;
mod scratch;
mod table;

pub(crate) use dialect::Dialect;
pub(crate) use doubts::Doubts;
pub(crate) use reader::line_too_long;
pub(crate) use table::Recutter;

use self::layout::Layout;
use self::lines::LineScanner;
use self::reader::TextReader;
use self::rearrange::Rearranger;
use self::table::TableScanner;
use super::{Chunks, Reading, Scanner, SourceOptions};
use crate::error::{Error, Result};
use crate::io::{Chunk, Monitor, Reader};
use crate::record::Header;
use crate::simd::Isa;

struct Text<'a> {
    reader: TextReader<'a>,
    header: Option<Header>,
    lines_skipped: u64,
    /// None if the input ended before its header.
    layout: Option<Layout>,
    rearranger: Option<Rearranger>,
    doubts: Doubts,
    monitor: &'a dyn Monitor,
}

/// Reads up to the first record.
pub(super) fn open<'a>(name: String, reader: Reader<'a>, reading: Reading<'_, 'a>) -> Result<Box<dyn Chunks + 'a>> {
    let (options, mut reader) = (reading.options, TextReader::new(name, reader));
    let (header, lines_skipped) = heading::read(&mut reader, reading)?;
    let at_header = |error: Error| error.at_line(&reader.name, lines_skipped.max(1));
    let (mut layout, mut rearranger) = (None, None);
    if header.is_some() || !options.header {
        layout = Some(Layout::new(options, header.as_ref()).map_err(at_header)?);
    }
    if let (Some(own), Some(first)) = (&header, reading.first_header) {
        rearranger = Rearranger::new(own, first, &reader.name, reading).map_err(at_header)?;
        if rearranger.is_some() {
            layout = Some(Layout::new(options, Some(first))?);
        }
    }
    let doubts = reading.doubts.clone();
    Ok(Box::new(Text { reader, header, lines_skipped, layout, rearranger, doubts, monitor: reading.monitor }))
}

impl Chunks for Text<'_> {
    fn fill(&mut self, chunk: &mut Chunk, options: &SourceOptions) -> Result<bool> {
        if self.layout.is_none() || !self.reader.fill(chunk, options.format, options)? {
            return Ok(false);
        }
        self.doubts.check(&self.reader.name, &chunk.data[chunk.records.clone()], options, self.monitor);
        if let Some(rearranger) = &mut self.rearranger {
            rearranger.rearrange(chunk, &mut self.reader)?;
        }
        Ok(true)
    }

    fn scanner(&self, isa: Isa) -> Box<dyn Scanner> {
        let layout = self.layout.as_ref().expect("an input that gave a chunk has got past its header");
        match layout.plain_rule() {
            Some(rule) => Box::new(LineScanner::new(isa, rule)),
            None => Box::new(TableScanner::new(isa, layout.clone())),
        }
    }

    fn header(&self) -> Option<&Header> {
        self.header.as_ref()
    }

    fn lines_skipped(&self) -> u64 {
        self.lines_skipped
    }
}

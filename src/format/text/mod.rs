//! Reads text input: plain lines, CSV, and fields between blanks.

mod cutter;
mod dialect;
mod grid;
mod heading;
mod layout;
mod lines;
mod quotes;
mod reader;
mod rearrange;
mod scratch;
mod table;

pub(crate) use dialect::Dialect;
pub(crate) use reader::line_too_long;
pub(crate) use table::Recutter;

use self::heading::Heading;
use self::layout::TableLayout;
use self::lines::LineScanner;
use self::reader::TextReader;
use self::rearrange::Rearranger;
use self::table::TableScanner;
use super::{Chunks, ReadPlan, Scanner};
use crate::error::Result;
use crate::io::{Chunk, Reader};
use crate::record::Header;
use crate::simd::Isa;

struct TextInput<'a> {
    reader: TextReader<'a>,
    heading: Heading,
    /// None if the input ended before its header.
    layout: Option<TableLayout>,
    rearranger: Option<Rearranger>,
}

/// Opens a text input, and consumes everything before its first record. `first_header` is the header of an earlier
/// input, whose column order this one is made to follow.
pub(super) fn open<'a>(
    name: String,
    reader: Reader<'a>,
    is_named_csv: bool,
    plan: &ReadPlan,
    first_header: Option<&Header>,
) -> Result<Box<dyn Chunks + 'a>> {
    let mut reader = TextReader::new(name, reader);
    let heading = heading::read(&mut reader, plan, is_named_csv)?;
    reader.rewrites_escapes = true;
    let mut text = TextInput { reader, heading, layout: None, rearranger: None };
    if text.heading.header.is_some() || !plan.options().header {
        text.find_columns(plan, first_header)
            .map_err(|error| error.at_line(&text.reader.name, text.heading.lines.max(1)))?;
    }
    Ok(Box::new(text))
}

impl TextInput<'_> {
    fn find_columns(&mut self, plan: &ReadPlan, first_header: Option<&Header>) -> Result<()> {
        let options = plan.options();
        let Heading { header, dialect, .. } = &mut self.heading;
        let own_header = header.clone();
        let has_other_separator = dialect.separator != options.rule.separator;
        if let Some(header) = header.as_mut().filter(|_| has_other_separator) {
            header.line = options.dialect().join_names(&header.names);
        }
        let headers = header.as_ref().zip(first_header).filter(|_| plan.goes_by_position());
        let sources = headers.map(|(own, first)| rearrange::find_sources(own, first)).transpose()?.flatten();
        let layout = TableLayout::new(plan, if sources.is_some() { first_header } else { header.as_ref() })?;
        if sources.is_some() || has_other_separator {
            let own = layout.before_rearranging(dialect, own_header.as_ref(), sources.as_deref())?;
            self.rearranger = Some(Rearranger::new(options.isa, own, layout.clone(), sources));
        }
        self.layout = Some(layout);
        Ok(())
    }
}

impl Chunks for TextInput<'_> {
    fn fill(&mut self, chunk: &mut Chunk, plan: &ReadPlan) -> Result<bool> {
        if self.layout.is_none()
            || !self.reader.fill(chunk, Some(&self.heading.dialect), plan.options().isa, plan.limits())?
        {
            return Ok(false);
        }
        if let Some(rearranger) = &mut self.rearranger {
            rearranger.rearrange(chunk, &mut self.reader)?;
        }
        Ok(true)
    }

    fn scanner(&self, isa: Isa) -> Box<dyn Scanner> {
        let layout = self.layout.as_ref().expect("an input that gave a chunk has got past its header");
        match layout.plain_rule() {
            Some(rule) => Box::new(LineScanner::new(isa, rule, layout.refuses_open_quotes)),
            None => Box::new(TableScanner::new(isa, layout.clone())),
        }
    }

    fn header(&self) -> Option<&Header> {
        self.heading.header.as_ref()
    }

    fn lines_skipped(&self) -> u64 {
        self.heading.lines
    }
}

//! `partition --route`, where each token also carries its record's place in an order.
//!
//! Hadoop then sorts plain bytes. Its own comparator would see the token, knows no quotes, and is
//! no order at all where a field is missing.

use std::io::Write;

use super::Totals;
use super::output::Output;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::format::Needs;
use crate::partition::Placer;
use crate::partition::route::{HEADER_TAG, Tokens};
use crate::pipeline::{Kernel, Source};
use crate::record::{Batch, KeyRule};
use crate::sort::{RecordOrder, SortKeys};

/// Without sort keys, the order is that of the keys.
pub(crate) fn route_in_order(
    source: Source,
    placer: Placer,
    order: Option<SortKeys>,
    writer: &mut (dyn Write + Send),
) -> Result<Totals> {
    let order = order.map(|keys| RecordOrder::new(keys, &source.options)).transpose()?;
    let values = order.as_ref().map(RecordOrder::values).unwrap_or_default();
    let mut pipeline = source.read(Needs { both_keys: true, values, ..Needs::RECORDS });
    let mut output = Output::new(writer, pipeline.monitor);
    if let Some(header) = pipeline.output_header()? {
        output.write(&[HEADER_TAG, &header.line, b"\n"].concat())?;
    }
    let (rule, tokens) = (pipeline.plan().options().rule.clone(), Tokens::new(placer.partitioner.partitions()));
    let router = Router { placer, tokens, order, rule: &rule, place: Vec::new(), out: Vec::new() };
    pipeline.parallel(router, |router| output.drain(&mut router.out))?;
    Ok(Totals { read: pipeline.position.records, written: pipeline.position.records, skipped: 0 })
}

#[derive(Clone)]
struct Router<'a> {
    placer: Placer,
    tokens: Tokens,
    order: Option<RecordOrder>,
    rule: &'a KeyRule,
    place: Vec<u8>,
    out: Vec<u8>,
}

impl Kernel for Router<'_> {
    fn process(&mut self, batch: Batch) -> Result<()> {
        let (placed, order) = (self.placer.place(batch), self.order.as_mut().map(|order| order.of(batch)));
        for (row, &partition) in placed.partitions.iter().enumerate() {
            let line = batch.lines.get(row).bytes();
            if memchr::memchr2(b'\n', b'\r', line).is_some() {
                let problem = format!("{} has a cell with a line end, which Streaming would cut in two", quote(line));
                return Err(Error::data(problem).at_record(row));
            }
            self.place.clear();
            match order.as_ref().map(|order| order.encode(row, &mut self.place)) {
                None => self.place.extend_from_slice(batch.keys().get(row).bytes()),
                // It has no number to go by, and the reducer may well pass over it.
                Some(Err(_)) if self.rule.is_blank(line) => self.place.clear(),
                Some(encoded) => _ = encoded.map_err(|error| error.at_record(row))?,
            }
            self.tokens.write_ordered(partition, &self.place, &mut self.out);
            self.out.extend_from_slice(line);
            self.out.push(b'\n');
        }
        placed.fault
    }

    fn fork(&self) -> Option<Self> {
        Some(self.clone())
    }
}

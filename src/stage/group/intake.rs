//! Removes routing tokens from records and checks them, before they are added to groups.

use bstr::ByteSlice;

use super::setup::Setup;
use crate::combine::{Accumulator, Grouping, Groups, MARK};
use crate::error::Result;
use crate::format::line_too_long;
use crate::partition::route::Unrouter;
use crate::record::Batch;
use crate::sort::Feed;

/// An accumulator, with the steps that records go through before they reach it.
pub(super) struct GroupIntake<'a, G> {
    pub accumulator: Accumulator<'a, G>,
    setup: Setup<'a>,
    unrouter: Option<Unrouter>,
}

impl<'a, G: Grouping> GroupIntake<'a, G> {
    pub fn new(setup: Setup<'a>) -> Self {
        let Setup { combiner, shape, isa, .. } = setup;
        let unrouter = combiner.routing.map(|routing| Unrouter::new(routing, shape.rule.clone()));
        Self { accumulator: Accumulator::new(isa, &combiner.recipe, shape), setup, unrouter }
    }

    pub fn fork(&self) -> Option<Self> {
        Some(Self { accumulator: self.accumulator.fork()?, setup: self.setup, unrouter: self.unrouter.clone() })
    }

    /// Checks a batch and adds it to the groups. See [`Accumulator::read`].
    pub fn read(&mut self, batch: Batch, after_step: impl FnMut(&mut Groups<G>) -> Result<()>) -> Result<()> {
        self.admit(batch, |accumulator, batch| accumulator.read(batch, after_step))
    }

    /// Checks a batch and sends it straight to the shuffle. See [`Accumulator::pass_on`].
    pub fn pass_on(&mut self, batch: Batch, feed: &mut Feed) -> Result<()> {
        self.admit(batch, |accumulator, batch| accumulator.pass_on(batch, feed))
    }

    /// Passes the batch to `take`, without its routing tokens. If a record is bad, only those before it are passed, and
    /// its error is returned.
    fn admit(&mut self, batch: Batch, take: impl FnOnce(&mut Accumulator<'a, G>, Batch) -> Result<()>) -> Result<()> {
        let (batch, unrouted) = self.unrouter.as_mut().map_or((batch, Ok(())), |unrouter| unrouter.strip(batch));
        let checked = check(self.setup, batch);
        let batch = batch.take(checked.as_ref().err().and_then(|error| error.record()).unwrap_or(batch.len()));
        if batch.len() > 0 {
            take(&mut self.accumulator, batch)?;
        }
        checked.and(unrouted)
    }
}

/// Refuses a line that is too long, or a key that the output's order cannot encode. Both would fail later anyway, but
/// by then the line number is lost.
fn check(Setup { combiner, max_line, .. }: Setup, batch: Batch) -> Result<()> {
    if combiner.order.is_none() && batch.lines.extent().len() <= max_line {
        return Ok(());
    }
    let mut place = Vec::new();
    batch.lines.iter().zip(batch.keys().iter()).enumerate().try_for_each(|(row, (line, key))| {
        if line.len() > max_line && combiner.recipe.collects() && !line.bytes().contains_str(MARK) {
            return Err(line_too_long(line.bytes(), max_line).at_record(row));
        }
        place.clear();
        let encoded = combiner.order.iter().try_for_each(|order| order.encode(key.bytes(), &mut place).map(drop));
        encoded.map_err(|error| error.at_record(row))
    })
}

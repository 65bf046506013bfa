//! Merges and prints groups that arrive in key order, whether as records or as packed states.

use super::setup::Setup;
use crate::combine::{Drain, Form, Groups, Neighbours, Printer};
use crate::error::cause::GroupFault;
use crate::error::show::{quote, size};
use crate::error::{Error, Result};
use crate::pipeline::threads_or_cores;

pub(super) struct Collapser<'a> {
    setup: Setup<'a>,
    pub printer: Printer<'a>,
}

impl<'a> Collapser<'a> {
    pub fn new(setup: Setup<'a>) -> Self {
        Self { setup, printer: setup.printer() }
    }

    /// Prints every group but the last, which may still grow. If that one is over its memory budget, it is printed
    /// early as a partial result, or else spilled.
    pub fn settle(&mut self, groups: &mut Groups<Neighbours>, drain: &mut Drain) -> Result<()> {
        groups.drain_closed(|group| self.printer.print_through(group, drain))?;
        if groups.need_room() { self.shrink_giant(groups, drain) } else { Ok(()) }
    }

    #[cold]
    fn shrink_giant(&mut self, groups: &mut Groups<Neighbours>, drain: &mut Drain) -> Result<()> {
        if self.setup.form == Form::Partial {
            return self.close(groups, drain);
        }
        let Setup { combiner, isa, threads, .. } = self.setup;
        groups.columns.spill(&combiner.resources(combiner.memory / 4, threads_or_cores(threads), isa))?;
        if !groups.has_giant() {
            return Ok(());
        }
        let values = match groups.last_key() {
            [] => "the values".to_owned(),
            key => format!("the values of the key {}", quote(key)),
        };
        let budget = size(groups.group_budget);
        let message = format!("{values} need more than {budget} of memory, which is the share of one group");
        Err(Error::data(message).because(GroupFault::Giant))
    }

    pub fn merge(
        &mut self,
        groups: &mut Groups<Neighbours>,
        key: &[u8],
        packed: &[u8],
        drain: &mut Drain,
    ) -> Result<()> {
        groups.merge(key, packed);
        self.settle(groups, drain)
    }

    /// Prints all groups, including the last.
    pub fn close(&mut self, groups: &mut Groups<Neighbours>, drain: &mut Drain) -> Result<()> {
        groups.drain(|group| self.printer.print_through(group, drain))
    }
}

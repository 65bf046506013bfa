//! `combine` and `reduce`: chooses one of three ways to group, each of which goes from input to output.

mod collapser;
mod combiner;
mod fold;
mod in_memory;
mod intake;
mod neighbours;
mod setup;
mod shuffled;

use std::io::Write;

pub use combiner::{Combiner, Group};

use self::setup::Setup;
use super::Totals;
use super::output::Output;
use crate::combine::{Form, Recipe, Shape};
use crate::error::cause::{GroupFault, RecipeFault};
use crate::error::{Error, Result};
use crate::partition::route::{self, Routing};
use crate::pipeline::Pipeline;

pub(crate) fn group(
    combiner: &Combiner,
    form: Form,
    pipeline: &mut Pipeline,
    writer: &mut (dyn Write + Send),
) -> Result<Totals> {
    let mut shape = Shape::new(&combiner.recipe, form, &mut pipeline.source.options)?;
    let combiner = &fitted(combiner, &shape)?;
    let mut output = Output::new(writer, pipeline.monitor);
    output.guard = shape.idle_line().filter(|_| form == Form::Partial && !pipeline.source.options.raw_output);

    let way = match combiner.group.unwrap_or(if form == Form::Final { Group::All } else { Group::Adjacent }) {
        Group::Adjacent => neighbours::run,
        Group::All if form == Form::Partial && !combiner.never_cuts && combiner.order.is_none() => in_memory::run,
        Group::All => shuffled::run,
    };
    if let Some(mut header) = pipeline.source.header_of_cells()?.cloned() {
        if let Some(first) = header.names.first_mut().filter(|_| combiner.routing == Some(Routing::Drop)) {
            *first = first.strip_prefix(route::HEADER_TAG).unwrap_or(first).to_vec();
        }
        output.header = Some([&shape.header(&combiner.recipe, form, &header)?[..], b"\n"].concat());
    }
    let setup = Setup::new(combiner, form, &shape, &mut pipeline.source.options);
    let (written, tally) = way(setup, pipeline, &mut output)?;
    if let Some(column) = tally.worst_column().filter(|_| written == 0 && combiner.needs_a_valid_record) {
        return Err(nothing_left(&combiner.recipe, column));
    }
    output.finish()?;
    Ok(Totals { read: pipeline.position.records, written, skipped: tally.skipped() })
}

/// The options, with what follows from the shape of the records.
fn fitted(combiner: &Combiner, shape: &Shape) -> Result<Combiner> {
    let mut combiner = combiner.clone();
    combiner.recipe.has_nulls = shape.has_nulls();
    if !shape.keys_start_lines() && combiner.routing.take() == Some(Routing::Drop) {
        let message = "a routing token can be dropped only from a plain key that starts its line";
        return Err(Error::usage(message).because(RecipeFault::NeedsPlainLines));
    }
    Ok(combiner)
}

fn nothing_left(recipe: &Recipe, column: usize) -> Error {
    let column = match recipe.read.get(column) {
        Some(Some(named)) => named.to_string(),
        _ => format!("value column {}", column + 1),
    };
    Error::data(format!("every record would be dropped, since {column} holds no numbers"))
        .because(GroupFault::NothingLeft)
}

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
use crate::combine::{Form, Recipe, Shape, Tally};
use crate::error::cause::{GroupFault, RecipeFault};
use crate::error::show::counted;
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
        output.write(&[&shape.header(&combiner.recipe, form, &header)?[..], b"\n"].concat())?;
    }
    let setup = Setup::new(combiner, form, &shape, &mut pipeline.source.options);
    let (written, tally) = way(setup, pipeline, &mut output)?;
    warnings(&combiner.recipe, &shape, &tally, written).for_each(|warning| pipeline.monitor.warn(warning));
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

fn warnings(recipe: &Recipe, shape: &Shape, tally: &Tally, written: u64) -> impl Iterator<Item = Error> {
    let mixed = tally.mixes_forms().then(|| {
        Error::data(
            "some rows have one value, which went to every operation, and others have one for each; \
             unless those are partials, fill in the missing cells",
        )
    });
    let emptied = tally.worst_column().filter(|_| written == 0).map(|column| {
        let column = match recipe.read.get(column) {
            Some(Some(named)) => named.to_string(),
            _ => format!("value column {}", column + 1),
        };
        Error::data(format!("nothing is left, since every record was dropped: {column} is at fault"))
            .because(GroupFault::NothingLeft)
    });
    let stray = tally.has_stray_partial.then(|| {
        Error::data("the first record holds a partial result, but not where an operation reads it")
            .because(GroupFault::StrayPartial)
    });
    let misnamed = shape.named_values.filter(|&named| tally.contradicts(named)).map(|named| {
        let named = counted(named as u64, "value column");
        Error::data(format!(
            "the header names {named}, but no row has as many, so the results are under the wrong names"
        ))
        .because(GroupFault::Misnamed)
    });
    mixed.into_iter().chain(misnamed).chain(emptied).chain(stray)
}

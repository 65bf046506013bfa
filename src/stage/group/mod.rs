//! `combine` and `reduce`. There are three strategies, each of which runs from input to output: `neighbours` for
//! adjacent records, `in_memory` for partial results in any order, and `shuffled` for all else.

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
use self::shuffled::Shuffled;
use super::Totals;
use super::output::StageOutput;
use crate::combine::{Form, Recipe, RowShape};
use crate::error::cause::{GroupFault, RecipeFault};
use crate::error::{Error, Result};
use crate::format::{Needs, SourceOptions};
use crate::partition::route::{self, Routing};
use crate::pipeline::Source;

/// Groups the records of `source` by key, and writes each key with its results. `form` says whether those are partial
/// results, for `combine`, or final ones, for `reduce`.
pub(crate) fn group(
    combiner: &Combiner,
    form: Form,
    source: Source,
    writer: &mut (dyn Write + Send),
) -> Result<Totals> {
    let group = combiner.group.unwrap_or(if form == Form::Final { Group::All } else { Group::Adjacent });
    let may_cut = form == Form::Partial && !combiner.never_cuts && combiner.order.is_none();
    let shuffled = (group == Group::All && !may_cut).then(|| Shuffled::new(combiner, form, &source));
    let full_chunks = shuffled.as_ref().and_then(Shuffled::full_chunks);
    let needs = Needs { full_chunks, ..RowShape::needs(&combiner.recipe, form, &source.options) };
    let SourceOptions { isa, max_line, raw_output, .. } = source.options;
    let threads = source.threads;
    let mut pipeline = source.read(needs);

    let mut shape = RowShape::new(&combiner.recipe, pipeline.plan())?;
    let combiner = &fitted(combiner, &shape)?;
    let mut output = StageOutput::new(writer, pipeline.monitor);
    output.guard = shape.idle_line().filter(|_| form == Form::Partial && !raw_output);
    if let Some(mut header) = pipeline.output_header()?.cloned() {
        if let Some(first) = header.names.first_mut().filter(|_| combiner.routing == Some(Routing::Drop)) {
            *first = first.strip_prefix(route::HEADER_TAG).unwrap_or(first).to_vec();
        }
        output.header = Some([&shape.header(&combiner.recipe, form, &header)?[..], b"\n"].concat());
    }
    let setup = Setup { combiner, form, shape: &shape, isa, threads, max_line };
    let (written, skipped) = match (shuffled, group) {
        (Some(shuffled), _) => shuffled::run(shuffled, setup, &mut pipeline, &mut output)?,
        (None, Group::All) => in_memory::run(setup, &mut pipeline, &mut output)?,
        (None, Group::Adjacent) => neighbours::run(setup, &mut pipeline, &mut output)?,
    };
    if let Some(column) = skipped.worst_column().filter(|_| written == 0 && combiner.needs_a_valid_record) {
        return Err(nothing_left(&combiner.recipe, column));
    }
    output.finish()?;
    Ok(Totals { read: pipeline.position.records, written, skipped: skipped.skipped() })
}

/// A copy of the options, adjusted to the shape of the records.
fn fitted(combiner: &Combiner, shape: &RowShape) -> Result<Combiner> {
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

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
pub(crate) use setup::GroupFault;

use self::setup::Setup;
use super::Totals;
use super::output::Output;
use crate::combine::{Form, Tally};
use crate::error::{Error, Result};
use crate::partition::route::{self, Routing};
use crate::pipeline::Pipeline;

pub(crate) fn group(
    combiner: &Combiner,
    form: Form,
    pipeline: &mut Pipeline,
    writer: &mut (dyn Write + Send),
) -> Result<Totals> {
    let rule = pipeline.source.options.rule.clone();
    combiner.recipe.check(&rule)?;
    let setup = Setup::new(combiner, form, &rule, &mut pipeline.source.options);
    let mut output = Output::new(writer, pipeline.monitor);
    output.guards_first_key = form == Form::Partial && !pipeline.source.options.raw_output;

    let way = match combiner.group.unwrap_or(if form == Form::Final { Group::All } else { Group::Adjacent }) {
        Group::Adjacent => neighbours::run,
        Group::All if form == Form::Partial && !combiner.never_cuts && combiner.order.is_none() => in_memory::run,
        Group::All => shuffled::run,
    };
    if let Some(header) = pipeline.source.header()? {
        let unrouted = header.strip_prefix(route::HEADER_TAG).filter(|_| combiner.routing == Some(Routing::Drop));
        output.write(&[&combiner.recipe.header(&rule, unrouted.unwrap_or(header))[..], b"\n"].concat())?;
    }
    let (written, tally) = way(setup, pipeline, &mut output)?;
    warnings(&tally, written).for_each(|warning| pipeline.monitor.warn(warning));
    Ok(Totals { read: pipeline.position.records, written, skipped: tally.skipped() })
}

fn warnings(tally: &Tally, written: u64) -> impl Iterator<Item = Error> {
    let mixed = tally.mixes_forms().then(|| {
        Error::data(
            "some rows have one value, which went to every operation, and others have one for each; \
             unless those are partials, fill in the missing cells",
        )
    });
    let emptied = tally.worst_column().filter(|_| written == 0).map(|column| {
        Error::data(format!("nothing is left, since every record was dropped: value column {} is at fault", column + 1))
            .because(GroupFault::NothingLeft)
    });
    mixed.into_iter().chain(emptied)
}

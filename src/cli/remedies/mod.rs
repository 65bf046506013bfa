//! What to do about an error. The library gives only the cause, since it knows no options.

mod checking;
mod combining;
mod comparing;
mod files;
mod jobs;
mod order;
mod placing;
mod reading;
mod running;

use crate::error::Error;
use crate::error::cause::Cause;

/// The error as one line, with its remedy if it has one.
pub(super) fn with_remedy(error: &Error) -> String {
    match error.cause().and_then(remedy) {
        Some(remedy) => format!("{error}; {remedy}"),
        None => error.to_string(),
    }
}

fn remedy(cause: &Cause) -> Option<String> {
    Some(match cause {
        Cause::Read(fault) => reading::remedy(*fault),
        Cause::File(fault) => files::remedy(*fault),
        Cause::Order(fault) => order::remedy(fault),
        Cause::Place(fault) => placing::remedy(fault),
        Cause::Recipe(fault) => combining::of_recipe(fault),
        Cause::Row(fault) => combining::of_row(fault),
        Cause::Op(fault) => combining::of_op(*fault)?.to_owned(),
        Cause::Partial(fault) => combining::of_partial(*fault).to_owned(),
        Cause::Group(fault) => combining::of_group(*fault).to_owned(),
        Cause::Check(fault) => checking::remedy(*fault),
        Cause::Diff(fault) => comparing::remedy(*fault).to_owned(),
        Cause::Job(fault) => jobs::remedy(fault),
        Cause::Run(fault) => running::remedy(fault)?,
    })
}

//! Remedies for checks and plans.

use crate::error::cause::CheckFault;

pub(super) fn remedy(fault: CheckFault) -> String {
    let remedy = match fault {
        CheckFault::NoPartFile => "name a job's output folder",
        CheckFault::NoRecord => "name files that hold some",
        CheckFault::UnnamedPart => "leave the file out, or use --tagged if each line starts with its partition",
        CheckFault::NotTagged => "check --separator, or use --header if it names the columns",
        CheckFault::NoRoom => "TMPDIR names another folder, and more --memory needs less of it",
        CheckFault::TooManyPartitions | CheckFault::TooFewKeys { is_sampled: false } => "lower -n",
        CheckFault::TooFewKeys { is_sampled: true } => "lower -n, or raise --memory",
    };
    remedy.to_owned()
}

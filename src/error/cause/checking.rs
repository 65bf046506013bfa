//! Why there is no report or plan, and what the user can do about it.

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum CheckFault {
    NoPartFile,
    NoRecord,
    UnnamedPart,
    NotTagged,
    /// A temporary file cannot be written.
    NoRoom,
    TooManyPartitions,
    TooFewKeys {
        is_sampled: bool,
    },
}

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

//! Why records cannot be combined, and what the user can do about it.

use crate::error::show::escape;

/// Options that cannot go together.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum RecipeFault {
    AggregateAmongOthers,
    BadJoin,
    /// This operation has no column, while others in the same list do.
    NoColumn(String),
    WholeLine,
    NeedsPlainLines,
    OneValue,
}

/// What is wrong with a row.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum RowFault {
    /// A cell is not a number, and the message already says why.
    NotANumber,
    /// A cell holds text where a number is needed, and there is no clue as to why.
    Text {
        may_be_header: bool,
    },
    /// The row seems to use this byte as its separator, and not ours.
    OtherSeparator(u8),
    NoValue,
    Empty,
    /// The cell holds this word, such as NA, which probably means a missing value.
    Missing(Vec<u8>),
    Quoted,
    ForeignPartial,
    /// A marked partial result is in a cell that no operation reads.
    StrayPartial,
    /// Some rows have one value for all the operations, and other rows have one value for each.
    MixedValueLayouts,
    TooWide,
    CannotRekey,
    BlurredKey,
}

/// What is wrong with an operation or its result.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum OpFault {
    UnknownName,
    MeanTooLarge,
    /// A sum of `aggregate` does not fit a Java long.
    Wraps,
}

/// Why a partial result cannot be printed: the next stage would misread it.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum PartialFault {
    HoldsSeparator,
    HasBlanks,
    IsNull,
    TooLong,
}

/// What is wrong with a group, or with all of them.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum GroupFault {
    /// One key's values do not fit in memory, and their operation cannot spill to disk.
    Giant,
    NothingLeft,
}

const HEADER: &str = "if it is a header or a title, pass over it with --header or --skip-lines";
const SKIP: &str = "--skip-invalid drops such rows";

pub(super) fn of_row(fault: &RowFault) -> String {
    match fault {
        RowFault::NotANumber => SKIP.to_owned(),
        RowFault::Text { may_be_header: false } => format!("--op OP:COLUMN chooses a column; {SKIP}"),
        RowFault::Text { may_be_header: true } => format!("{HEADER}; --op OP:COLUMN chooses a column; {SKIP}"),
        RowFault::Empty => format!("--null '' passes over such cells, and {SKIP}"),
        RowFault::Missing(word) => {
            format!(
                "--null {} passes over such cells, and {SKIP}",
                if word == b"-" { "-".to_owned() } else { format!("'{}'", escape(word)) }
            )
        }
        RowFault::OtherSeparator(found) => format!("use --separator '{}' (or, {HEADER}); {SKIP}", escape(&[*found])),
        RowFault::NoValue => format!("check --separator, use --op count to count keys, or, {HEADER}; {SKIP}"),
        RowFault::Quoted => format!("use --csv, or, {HEADER}; {SKIP}"),
        RowFault::ForeignPartial => "use the --op and the --null that combine was given".to_owned(),
        RowFault::StrayPartial => {
            "partials are read without --by or columns, and with --key-fields or --no-key to match".to_owned()
        }
        RowFault::MixedValueLayouts => {
            "fill in the missing cells, or, to join records to stored partials, first pass the \
                                   records through combine"
                .to_owned()
        }
        RowFault::TooWide => "check --separator and the line ends".to_owned(),
        RowFault::BlurredKey => "give the file a separator of one byte".to_owned(),
        RowFault::CannotRekey => "check --rekey".to_owned(),
    }
}

pub(super) fn of_recipe(fault: &RecipeFault) -> String {
    let remedy = match fault {
        RecipeFault::AggregateAmongOthers => "use it without other operations or --rekey",
        RecipeFault::BadJoin => "choose another --join",
        RecipeFault::NoColumn(op) => return format!("write {op}:COLUMN"),
        RecipeFault::WholeLine => "use --op count, or choose the key with --by",
        RecipeFault::NeedsPlainLines => {
            "drop --csv, --blanks, --io, or the options that choose columns or name missing cells"
        }
        RecipeFault::OneValue => "give one --op, without a column",
    };
    remedy.to_owned()
}

pub(super) fn of_op(fault: OpFault) -> Option<&'static str> {
    match fault {
        OpFault::UnknownName => None,
        OpFault::MeanTooLarge => Some("use --op sum,count"),
        OpFault::Wraps => Some("--op sum has no such limit"),
    }
}

pub(super) fn of_partial(fault: PartialFault) -> &'static str {
    match fault {
        PartialFault::HoldsSeparator => "choose another --separator",
        PartialFault::HasBlanks => "choose another --join or --null, or give each operation its column",
        PartialFault::IsNull => "choose another --null or --join",
        PartialFault::TooLong => "raise --max-line, here and where it is read",
    }
}

pub(super) fn of_group(fault: GroupFault) -> &'static str {
    match fault {
        GroupFault::Giant => "raise --memory, of which a group gets a quarter",
        GroupFault::NothingLeft => "check --separator, or choose a column, as in --op sum:3",
    }
}

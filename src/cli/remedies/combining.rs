//! Remedies for combining and sorting.

use crate::combine::{Contradiction, OpFault, RowFault, Unreadable};
use crate::error::Error;
use crate::error::show::escape;
use crate::sort::{NotPlainDecimal, SpillFailed};
use crate::stage::{FieldNeverFound, GroupFault};

const HEADER: &str = "if it is a header or a title, pass over it with --header or --skip-lines";
const SKIP: &str = "--skip-invalid drops such rows";

pub(super) fn remedy(error: &Error) -> Option<String> {
    (error.reason().map(of_row))
        .or_else(|| error.reason().map(of_options))
        .or_else(|| of_others(error).map(str::to_owned))
}

fn of_row(fault: &RowFault) -> String {
    match fault {
        RowFault::NotANumber => SKIP.to_owned(),
        RowFault::Text => format!("{HEADER}; --op OP:COLUMN chooses a column; {SKIP}"),
        RowFault::Empty => format!("--null '' passes over such cells, and {SKIP}"),
        RowFault::Missing => format!("name it with --null to pass over such cells; {SKIP}"),
        RowFault::OtherSeparator(found) => format!("use --separator '{}' (or, {HEADER}); {SKIP}", escape(&[*found])),
        RowFault::NoValue => format!("check --separator, use --op count to count keys, or, {HEADER}; {SKIP}"),
        RowFault::Quoted => format!("use --csv, or, {HEADER}; {SKIP}"),
        RowFault::ForeignPartial => "use the --op and the --null that combine was given".to_owned(),
        RowFault::TooWide => "check --separator and the line ends".to_owned(),
        RowFault::BlurredKey => "give the file a separator of one byte".to_owned(),
        RowFault::CannotRekey => "check --rekey".to_owned(),
    }
}

fn of_options(contradiction: &Contradiction) -> String {
    let remedy = match contradiction {
        Contradiction::AggregateAmongOthers => "use it without other operations or --rekey",
        Contradiction::BadJoin => "choose another --join",
        Contradiction::NoColumn(op) => return format!("write {op}:COLUMN"),
        Contradiction::WholeLine => "use --op count, or choose the key with --by",
        Contradiction::NeedsPlainLines => "drop --csv, --io, or the options that choose columns or name missing cells",
        Contradiction::OneValue => "give one --op, without a column",
    };
    remedy.to_owned()
}

fn of_others(error: &Error) -> Option<&'static str> {
    let of_result = |fault: &OpFault| match fault {
        OpFault::UnknownName => None,
        OpFault::MeanTooLarge => Some("use --op sum,count"),
        OpFault::Wraps => Some("--op sum has no such limit"),
    };
    let of_partial = |fault: &Unreadable| match fault {
        Unreadable::HoldsSeparator => "choose another --separator",
        Unreadable::IsNull => "choose another --null or --join",
        Unreadable::TooLong => "raise --max-line, here and where it is read",
    };
    let of_group = |fault: &GroupFault| match fault {
        GroupFault::Giant => "raise --memory",
        GroupFault::StrayPartial => {
            "partials are read without --by or columns, and with --key-fields or --no-key to match"
        }
        GroupFault::Misnamed => "give each operation its column, as in --op sum:2,max:3",
        GroupFault::NothingLeft => "check --separator, or choose a column, as in --op sum:3",
    };
    (error.reason().and_then(of_result))
        .or_else(|| error.reason().map(of_partial))
        .or_else(|| error.reason().map(of_group))
        .or_else(|| error.reason().map(|FieldNeverFound| "fields are cut at tabs, unless --separator says otherwise"))
        .or_else(|| error.reason().map(|SpillFailed| "--temp-dir names another folder"))
        .or_else(|| {
            error
                .reason()
                .map(|NotPlainDecimal| "drop the n to order it as text, name a missing cell with --null, or use --header if it names the columns")
        })
}

//! Remedies for sorting.

use crate::error::cause::OrderFault;

pub(super) fn remedy(fault: &OrderFault) -> String {
    let remedy = match fault {
        OrderFault::NotPlainDecimal => {
            "drop the n to order it as text, name a missing cell with --null, or use --header if it names the columns"
        }
        OrderFault::FieldNeverFound => "fields are cut at tabs, unless --separator says otherwise",
    };
    remedy.to_owned()
}

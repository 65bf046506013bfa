//! The causes of errors, as values. The library knows no options, so its caller finds the remedy from these.
#![cfg_attr(not(feature = "parquet"), allow(dead_code))]

mod checking;
mod combining;
mod comparing;
mod files;
mod jobs;
mod order;
mod placing;
mod reading;
mod running;

pub(crate) use self::checking::CheckFault;
pub(crate) use self::combining::{GroupFault, OpFault, PartialFault, RecipeFault, RowFault};
pub(crate) use self::comparing::DiffFault;
pub(crate) use self::files::FileFault;
pub(crate) use self::jobs::JobFault;
pub(crate) use self::order::OrderFault;
pub(crate) use self::placing::{PlaceFault, Thrown};
pub(crate) use self::reading::{ReadFault, is_json_object};
pub(crate) use self::running::RunFault;

macro_rules! causes {
    ($($variant:ident($fault:ty),)*) => {
        /// The cause of an error, by the layer that found it.
        #[derive(Clone, Debug, Eq, PartialEq)]
        pub(crate) enum Cause {
            $($variant($fault),)*
        }

        $(impl From<$fault> for Cause {
            fn from(fault: $fault) -> Self {
                Self::$variant(fault)
            }
        })*
    };
}

causes! {
    Read(ReadFault),
    File(FileFault),
    Order(OrderFault),
    Place(PlaceFault),
    Recipe(RecipeFault),
    Row(RowFault),
    Op(OpFault),
    Partial(PartialFault),
    Group(GroupFault),
    Check(CheckFault),
    Diff(DiffFault),
    Job(JobFault),
    Run(RunFault),
}

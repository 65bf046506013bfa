//! The causes of errors, as values. Each file holds one group of causes, and the remedy for each.
//!
//! A remedy names the executable's options, so only the executable prints it. An error's `Display` leaves it out.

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
        /// The cause of an error, grouped by the part of the program that found it.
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

impl Cause {
    /// What a user of the executable can do about it, if there is anything.
    pub fn remedy(&self) -> Option<String> {
        Some(match self {
            Self::Read(fault) => reading::remedy(*fault),
            Self::File(fault) => files::remedy(*fault),
            Self::Order(fault) => order::remedy(fault),
            Self::Place(fault) => placing::remedy(fault),
            Self::Recipe(fault) => combining::of_recipe(fault),
            Self::Row(fault) => combining::of_row(fault),
            Self::Op(fault) => combining::of_op(*fault)?.to_owned(),
            Self::Partial(fault) => combining::of_partial(*fault).to_owned(),
            Self::Group(fault) => combining::of_group(*fault).to_owned(),
            Self::Check(fault) => checking::remedy(*fault),
            Self::Diff(fault) => comparing::remedy(*fault).to_owned(),
            Self::Job(fault) => jobs::remedy(fault),
            Self::Run(fault) => running::remedy(fault)?,
        })
    }
}

//! The three steps of a job that may be a user's command.

use std::fmt;

use crate::job::property::{COMBINER, COMBINER_CLASS, MAPPER, MAPPER_CLASS, REDUCER, REDUCER_CLASS};

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Role {
    Mapper,
    Combiner,
    Reducer,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Mapper, Self::Combiner, Self::Reducer];

    /// The step's name, which is also that of Streaming's option for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mapper => "mapper",
            Self::Combiner => "combiner",
            Self::Reducer => "reducer",
        }
    }

    /// The setting that holds the step's command.
    pub fn command_setting(self) -> &'static str {
        match self {
            Self::Mapper => MAPPER,
            Self::Combiner => COMBINER,
            Self::Reducer => REDUCER,
        }
    }

    /// The setting that names the step's Java class.
    pub fn class_setting(self) -> &'static str {
        match self {
            Self::Mapper => MAPPER_CLASS,
            Self::Combiner => COMBINER_CLASS,
            Self::Reducer => REDUCER_CLASS,
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

//! The error for a key on which Java throws.

use crate::error::Error;
use crate::error::cause::{PlaceFault, Thrown};
use crate::error::show::quote;

impl Thrown {
    pub fn exception(self) -> &'static str {
        match self {
            Self::NotAnInt | Self::NotALong => "NumberFormatException",
            Self::EmptyKey => "ArithmeticException",
            Self::KeyTooShort | Self::PositionOverflows => "ArrayIndexOutOfBoundsException",
            Self::NullKey => "NullPointerException",
        }
    }
}

#[cold]
pub(super) fn java_throws(key: &[u8], thrown: Thrown) -> Error {
    let key = if matches!(thrown, Thrown::NullKey) { "null".to_owned() } else { quote(key) };
    Error::data(format!("Java throws {} on the key {key}", thrown.exception())).because(PlaceFault::JavaThrows(thrown))
}

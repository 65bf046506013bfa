//! Formats: from bytes to records, and back.

#[cfg(feature = "cli")]
pub(crate) mod binary;

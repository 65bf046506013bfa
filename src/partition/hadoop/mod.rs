//! Hadoop's own partitioners.

pub(super) mod binary;
pub(super) mod key_field;
pub(super) mod range;

pub(super) mod hash;
mod range_trie;

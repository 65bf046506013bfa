//! `IntWritable` and `LongWritable` keys.

use super::{Family, java_throws};
use crate::error::Result;
use crate::number::java;

pub(super) struct Int;

impl Family for Int {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        let remedy = "-p int needs a 32-bit integer: try -p long, or --header if this line names the columns";
        Ok(java::parse_int(key).ok_or_else(|| java_throws(key, "NumberFormatException", remedy))? as u32)
    }
}

pub(super) struct Long;

impl Family for Long {
    /// The low 32 bits. `Long.hashCode` would mix the high ones in.
    fn hash(&self, key: &[u8]) -> Result<u32> {
        let remedy = "-p long needs a 64-bit integer: use --header if this line names the columns";
        Ok(java::parse_long(key).ok_or_else(|| java_throws(key, "NumberFormatException", remedy))? as u32)
    }
}

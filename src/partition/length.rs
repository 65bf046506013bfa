//! The key's length, as `String.length` counts it.

use super::family::Family;
use crate::error::Result;
use crate::java::unicode;

pub(super) struct Length {
    pub max_length: Option<u32>,
}

impl Family for Length {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        let length = unicode::utf16_len(key) as u32;
        Ok(if self.max_length.is_some_and(|max| length > max) { 0 } else { length })
    }
}

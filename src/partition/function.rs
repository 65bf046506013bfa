//! A partitioner made from a function that a user of the library supplies.

use super::family::{Family, Fold};
use crate::error::show::quote;
use crate::error::{Error, Result};

pub(super) struct Function<F> {
    pub function: F,
    pub partitions: u32,
}

impl<F: Fn(&[u8]) -> u32 + Send + Sync> Family for Function<F> {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        let partition = (self.function)(key);
        let last = self.partitions - 1;
        if partition > last {
            return Err(Error::data(format!(
                "the key {} got partition {partition}, but the last is {last}",
                quote(key)
            )));
        }
        Ok(partition)
    }

    fn fold(&self) -> Fold {
        Fold::Direct
    }
}

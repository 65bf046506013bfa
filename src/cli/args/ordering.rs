//! `--sort-key`.

use clap::Args;

use super::push_option;
use crate::error::Result;
use crate::record::KeyRule;
use crate::record::key_spec::KeySpec;
use crate::sort::SortKeys;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Order")]
pub(in crate::cli) struct SortKeyArgs {
    /// Order by these fields of the line, as in 2,2nr: n is numeric, r reversed; repeatable
    #[arg(long = "sort-key", value_name = "SPEC")]
    sort_key: Vec<String>,
}

impl SortKeyArgs {
    /// None for plain key order.
    pub fn sort_keys(&self, rule: &KeyRule) -> Result<Option<SortKeys>> {
        let specs = self.sort_key.iter().map(|spec| KeySpec::parse(spec)).collect::<Result<_>>()?;
        SortKeys::new(specs, rule.separator.clone())
    }

    /// These options, to be typed again.
    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        self.sort_key.iter().for_each(|spec| push_option(&mut words, "--sort-key", spec));
        words
    }
}

//! The settings of one run of `combine` or `reduce`, which all its threads share.

use super::combiner::Combiner;
use crate::combine::{Form, Groups, Neighbours, Printer, RowShape};
use crate::format::SourceOptions;
use crate::simd::Isa;

#[derive(Clone, Copy)]
pub(super) struct Setup<'a> {
    pub combiner: &'a Combiner,
    pub form: Form,
    pub shape: &'a RowShape,
    pub isa: Isa,
    /// The most threads to use, if not one for each core.
    pub threads: Option<usize>,
    /// The longest line allowed. A line with a marked partial result may be longer.
    pub max_line: usize,
}

impl<'a> Setup<'a> {
    pub fn printer(self) -> Printer<'a> {
        let after_key = self.combiner.after_key.as_deref().unwrap_or(self.shape.rule.separator.bytes());
        let max_line = self.max_line.max(SourceOptions::DEFAULT_MAX_LINE);
        Printer::new(&self.combiner.recipe, self.shape, self.form, after_key, max_line)
    }

    /// An empty set of groups, for merging packed states of `width` columns.
    pub fn neighbours(self, width: usize) -> Groups<Neighbours> {
        let mut groups = Groups::new(self.combiner.recipe.columns(width));
        groups.group_budget = self.group_budget();
        groups
    }

    /// The most memory for one group. It is only a share of the budget, since a group is copied on its way to the
    /// output. A partial result is limited further, so that its line is short enough for the next stage.
    pub fn group_budget(self) -> usize {
        let share = (self.combiner.memory / 4).clamp(4 << 20, 1 << 30);
        if self.form == Form::Partial { share.min(16 << 20) } else { share }
    }
}

//! What follows from the options for one run.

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
    /// The limit on a line that holds no marked partial.
    pub max_line: usize,
}

impl<'a> Setup<'a> {
    pub fn printer(self) -> Printer<'a> {
        let after_key = self.combiner.after_key.as_deref().unwrap_or(self.shape.rule.separator.bytes());
        let max_line = self.max_line.max(SourceOptions::DEFAULT_MAX_LINE);
        Printer::new(&self.combiner.recipe, self.shape, self.form, after_key, max_line)
    }

    /// Room to merge the packed states of so many columns.
    pub fn neighbours(self, width: usize) -> Groups<Neighbours> {
        let mut groups = Groups::new(self.combiner.recipe.columns(width));
        groups.group_budget = self.group_budget();
        groups
    }

    /// A group is copied on its way to the output, so it may have only a share of the memory.
    /// A partial must also make a line that the next stage accepts.
    pub fn group_budget(self) -> usize {
        let share = (self.combiner.memory / 4).clamp(4 << 20, 1 << 30);
        if self.form == Form::Partial { share.min(16 << 20) } else { share }
    }
}

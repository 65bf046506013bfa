//! Folds records into groups.

use super::columns::{self, StateColumns};
use super::grouping::Grouping;
use super::groups::Groups;
use super::recipe::Recipe;
use super::rows::{RowCutter, SkippedRows};
use super::shape::RowShape;
use crate::error::Result;
use crate::record::Batch;
use crate::simd::Isa;
use crate::simd::slices::SliceList;
use crate::sort::Feed;

pub(crate) struct Accumulator<'r, G> {
    isa: Isa,
    cutter: RowCutter<'r>,
    pub groups: Groups<G>,
    /// The place in the input of the rows being added, for `first` and `last`.
    position: u64,
    /// The packed states of a batch that bypasses the table.
    packed: SliceList,
}

impl<'r, G: Grouping> Accumulator<'r, G> {
    pub fn new(isa: Isa, recipe: &'r Recipe, shape: &'r RowShape) -> Self {
        Self::of(isa, RowCutter::new(recipe, shape), Groups::new(StateColumns::default()))
    }

    fn of(isa: Isa, cutter: RowCutter<'r>, groups: Groups<G>) -> Self {
        Self { isa, cutter, groups, position: 0, packed: SliceList::default() }
    }

    /// An empty accumulator for another thread, once a row has fixed the number of columns.
    pub fn fork(&self) -> Option<Self> {
        let mut groups = Groups::new(self.cutter.recipe.columns(self.groups.columns.width()));
        groups.budget = self.groups.budget;
        groups.group_budget = self.groups.group_budget;
        (groups.columns.width() > 0).then(|| Self::of(self.isa, self.cutter.fork(), groups))
    }

    pub fn skipped(&self) -> &SkippedRows {
        &self.cutter.skipped
    }

    /// Sets the place in the input of the next records. Only needed when several threads read the input.
    pub fn set_position(&mut self, position: u64) {
        self.position = position;
    }

    fn cut(&mut self, batch: Batch) -> Result<()> {
        let fault = self.cutter.cut(batch, &mut self.groups.columns);
        self.groups.columns.set_position(self.position);
        fault
    }

    /// Adds the records up to the first bad one, and then returns its error.
    pub fn read(&mut self, batch: Batch, after_step: impl FnMut(&mut Groups<G>) -> Result<()>) -> Result<()> {
        let fault = self.cut(batch);
        self.groups.add(self.isa, &self.cutter.rows, batch.lines.data, after_step).and(fault)
    }

    /// Sends each record to the shuffle as a group of its own, bypassing the table. The table must be empty.
    pub fn pass_on(&mut self, batch: Batch, feed: &mut Feed) -> Result<()> {
        self.cut(batch)?;
        let rows = &self.cutter.rows;
        let columns = &mut self.groups.columns;
        let data = batch.lines.data;
        let numbers: Vec<u32> = (0..rows.len() as u32).collect();
        for (column, cells) in columns.all.iter_mut().zip(rows.columns(data)) {
            column.add(self.isa, cells, 0, &numbers, rows.len());
        }
        let keys = rows.keys.of(data);
        // A long cell of a collecting operation must be packed in pieces, which only the loop below does.
        let needs_pieces = columns.largest_group() > columns::PIECE;
        if let ([only], false) = (&mut columns.all[..], needs_pieces) {
            only.pack_all(rows.len(), &mut self.packed);
            columns.remove(rows.len());
            return feed.push_all([keys, self.packed.slices()], |row| keys.get(row).len(), None);
        }
        for (row, key) in keys.iter().enumerate() {
            let mut has_more = true;
            while has_more {
                feed.push_with(|body| {
                    key.append_to(body);
                    let key_end = body.len();
                    has_more = columns.pack(row, key.len(), body);
                    Ok(key_end)
                })?;
            }
        }
        columns.remove(rows.len());
        Ok(())
    }
}

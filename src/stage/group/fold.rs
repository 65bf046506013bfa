//! Merges and prints the packed states that come out of the shuffle.

use super::collapser::Collapser;
use super::setup::Setup;
use crate::combine::{Form, Groups, Neighbours};
use crate::error::Result;
use crate::simd::slices::Piece;
use crate::sort::{Block, EntryGroup, Merge, SortKeys};
use crate::stage::output::StageOutput;

/// Merging, printing and removing states each cost one call for each column. So they are done for about this many
/// states at once.
const STATES_HELD: usize = 128;
/// Packed states of so many bytes fit the smallest budget of a group, whatever they collect.
const SMALL_STATES: usize = 64 << 10;

/// Appends the key under which a group goes through the shuffle. Without an `order`, that is the group's key. With one,
/// it is the encoded sort keys, then the key, then the key's length.
#[inline(always)]
pub(super) fn write_key(key: &[u8], order: Option<&SortKeys>, out: &mut Vec<u8>) -> Result<()> {
    order.map(|order| order.encode(key, out)).transpose()?;
    out.extend_from_slice(key);
    if order.is_some() {
        out.extend((key.len() as u32).to_be_bytes());
    }
    Ok(())
}

/// Extracts the group's own key from what [`write_key`] wrote.
#[inline(always)]
fn own_key<'a>(key: Piece<'a>, setup: Setup) -> Piece<'a> {
    match key.bytes().split_last_chunk().filter(|_| setup.combiner.order.is_some()) {
        Some((rest, &len)) => {
            Piece { end: key.start + rest.len(), ..key }.skip(rest.len() - u32::from_be_bytes(len) as usize)
        }
        None => key,
    }
}

/// Merges and prints all groups of the shuffle, and returns the number of lines written.
///
/// The thread that sorted a block prints its inner groups. The first and the last group may continue in the
/// neighbouring blocks, so they are merged in the commit step, which sees the blocks in order.
pub(super) fn print(setup: Setup, width: usize, merge: Merge, output: &mut StageOutput) -> Result<u64> {
    let most_text = 2 * merge.block_size();
    let new_merger =
        || GroupMerger { setup, collapser: Collapser::new(setup), groups: setup.neighbours(width), left: 0 };
    let mut joiner = new_merger();
    let mut written = 0;
    let merged = merge.run(
        new_merger,
        |merger, block| merger.print_inner(block, most_text),
        |merger, block, printed| {
            let mut groups = block.groups();
            let first = groups.next();
            let last = groups.next_back();
            output.monitor.merged(block.progress);
            first.map(|first| joiner.merge(first, output)).transpose()?;
            let Some(last) = last else { return Ok(()) };
            joiner.close(output)?;
            output.drain(&mut merger.collapser.printer.text).and(printed)?;
            written += std::mem::take(&mut merger.collapser.printer.lines);
            let mut left: Vec<_> = groups.rev().take(merger.left).collect();
            while let Some(group) = left.pop() {
                joiner.merge(group, output)?;
                output.drain_if_full(&mut joiner.collapser.printer.text)?;
            }
            joiner.merge(last, output)
        },
    );
    let closed = merged.and_then(|()| joiner.close(output));
    output.drain(&mut joiner.collapser.printer.text).and(closed)?;
    Ok(written + joiner.collapser.printer.lines)
}

/// Merges the packed states of each group from the shuffle, and prints the result.
struct GroupMerger<'a> {
    setup: Setup<'a>,
    collapser: Collapser<'a>,
    groups: Groups<Neighbours>,
    /// How many inner groups, at the end of the block, were left unprinted for the commit step.
    left: usize,
}

impl GroupMerger<'_> {
    fn merge(&mut self, group: EntryGroup, output: &mut StageOutput) -> Result<()> {
        let key = own_key(group.key(), self.setup).bytes();
        let drain = &mut |text: &mut Vec<u8>| output.drain_while_merging(text);
        group.payloads().try_for_each(|packed| self.collapser.merge(&mut self.groups, key, packed.bytes(), drain))
    }

    fn close(&mut self, output: &mut StageOutput) -> Result<()> {
        self.collapser.close(&mut self.groups, &mut |text| output.drain_while_merging(text))?;
        output.drain(&mut self.collapser.printer.text)
    }

    /// Prints a block's groups, except the first and the last, into a buffer. A result can be far longer than its
    /// state, and this thread may not write yet. So it stops at `most_text` bytes, and leaves the rest to the commit
    /// step.
    fn print_inner(&mut self, block: &Block, most_text: usize) -> Result<()> {
        let mut groups = block.groups();
        let _ends = (groups.next(), groups.next_back());
        let mut keys = Vec::new();
        let mut packed = Vec::new();
        let mut unprinted = 0;
        while self.collapser.printer.text.len() < most_text
            && groups.next_many(STATES_HELD.div_ceil(self.groups.columns.width()), &mut keys, &mut packed)
        {
            if self.setup.combiner.order.is_some() {
                keys.iter_mut().for_each(|key| *key = own_key(*key, self.setup));
            }
            let size = || packed.iter().map(|(_, states)| states.len()).sum::<usize>();
            let may_be_giant =
                self.setup.combiner.recipe.collects() && (self.setup.form == Form::Partial || size() > SMALL_STATES);
            let print = if may_be_giant { Self::print_one_by_one } else { Self::print_at_once };
            unprinted = keys.len() - print(self, &keys, &packed, most_text)?;
        }
        self.left = unprinted + groups.count();
        Ok(())
    }

    /// Keeps each group within its budget. Returns how many it has printed.
    fn print_one_by_one(&mut self, keys: &[Piece], packed: &[(usize, &[u8])], most_text: usize) -> Result<usize> {
        let drain = &mut |_: &mut Vec<u8>| Ok(());
        for (group, states) in packed.chunk_by(|left, right| left.0 == right.0).enumerate() {
            if self.collapser.printer.text.len() >= most_text {
                return Ok(group);
            }
            for (_, states) in states {
                self.collapser.merge(&mut self.groups, keys[group].bytes(), states, drain)?;
            }
            self.collapser.close(&mut self.groups, drain)?;
        }
        Ok(keys.len())
    }

    /// For states that cannot outgrow a budget. Their keys need no copy. Returns how many it has printed.
    fn print_at_once(&mut self, keys: &[Piece], packed: &[(usize, &[u8])], most_text: usize) -> Result<usize> {
        let columns = &mut self.groups.columns;
        columns.merge_all(packed);
        let printed = self.collapser.printer.print_all(keys, columns, most_text);
        columns.remove(keys.len());
        printed
    }
}

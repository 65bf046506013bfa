//! Members that go through a shuffle of their own, for the results that list them in order.

use super::TASK_SIZE;
use crate::combine::members::Members;
use crate::combine::operation::Out;
use crate::error::Result;
use crate::number::varint;
use crate::simd::slices::Piece;
use crate::sort::{EntryLayout, Feed, Resources, Shuffle};
use crate::sync::share_out;

pub(in crate::combine) struct SortedMembers {
    shuffle: Shuffle,
    /// One for each thread.
    feeds: Vec<Feed>,
    /// The members' counts, added up.
    pub total: u128,
}

impl SortedMembers {
    pub fn new(resources: &Resources) -> Self {
        let shuffle = Shuffle::new(resources, EntryLayout::default());
        Self { feeds: (0..shuffle.threads()).map(|_| shuffle.feed()).collect(), shuffle, total: 0 }
    }

    pub fn add(&mut self, members: Members) -> Result<()> {
        let totals = share_out(&mut self.feeds, members.chunks(TASK_SIZE), |feed, chunk| {
            chunk.iter().try_fold(0, |total, (_, member, count)| {
                feed.push_with(|body| {
                    body.extend_from_slice(member);
                    let key_end = body.len();
                    varint::write(count, body);
                    Ok(key_end)
                })?;
                Ok(total + count)
            })
        })?;
        self.total += totals.into_iter().sum::<u128>();
        Ok(())
    }

    /// Hands over each different member, from the lowest on, with its count. There is at least one.
    pub fn each(self, out: &mut Out, mut each: impl FnMut(&mut Vec<u8>, &[u8], u128) + Send) -> Result<()> {
        self.feeds.into_iter().try_for_each(|mut feed| feed.flush())?;
        let merge = self.shuffle.merge(&mut || _ = (out.hand_over)(&mut Vec::new()))?;
        // A member may go on in the next block.
        let mut last = Vec::new();
        let mut count = 0;
        merge.run(
            || (),
            |(), _| Ok(()),
            |(), block, _| {
                for group in block.groups() {
                    if count > 0 && group.key().bytes() != last {
                        each(out.text, &last, std::mem::take(&mut count));
                    }
                    last.clear();
                    group.key().append_to(&mut last);
                    for mut counts in group.payloads().map(Piece::bytes) {
                        while !counts.is_empty() {
                            count += varint::read(&mut counts);
                        }
                    }
                }
                (out.hand_over)(out.text)
            },
        )?;
        each(out.text, &last, count);
        Ok(())
    }
}

//! A stable sort of entries by key, within a memory budget.

use std::path::Path;

use super::Spill;
use crate::error::Result;
use crate::io::Monitor;
use crate::sort::budget::release;
use crate::sort::order;

pub(crate) struct Sorter<'a> {
    memory: usize,
    folder: &'a Path,
    monitor: &'a dyn Monitor,
    held: Held,
    spill: Option<Spill<'a>>,
}

#[derive(Default)]
struct Held {
    bytes: Vec<u8>,
    /// Where each entry starts, and the lengths of its key and its payload.
    entries: Vec<(usize, u32, u32)>,
}

impl Held {
    const PER_ENTRY: usize = size_of::<(usize, u32, u32)>() + order::BYTES_PER_KEY;

    fn entry(&self, number: u32) -> (&[u8], &[u8]) {
        let (start, key_len, payload_len) = self.entries[number as usize];
        self.bytes[start..][..key_len as usize + payload_len as usize].split_at(key_len as usize)
    }

    fn drain(&mut self, mut each: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        for number in order::sorted(self.entries.len(), |number| self.entry(number).0) {
            let (key, payload) = self.entry(number);
            each(key, payload)?;
        }
        release(&mut self.bytes);
        release(&mut self.entries);
        Ok(())
    }
}

impl<'a> Sorter<'a> {
    pub fn new(memory: usize, folder: &'a Path, monitor: &'a dyn Monitor) -> Self {
        Self { memory, folder, monitor, held: Held::default(), spill: None }
    }

    /// The entry's key is `rank` and then the first `key_len` of `bytes`; the rest is its payload.
    pub fn push(&mut self, rank: u32, bytes: &[u8], key_len: usize) -> Result<()> {
        let (held, rank) = (&mut self.held, rank.to_be_bytes());
        held.entries.push((held.bytes.len(), (rank.len() + key_len) as u32, (bytes.len() - key_len) as u32));
        held.bytes.extend_from_slice(&rank);
        held.bytes.extend_from_slice(bytes);
        if held.bytes.len() + held.entries.len() * Held::PER_ENTRY > self.memory {
            self.spill()?;
        }
        Ok(())
    }

    fn spill(&mut self) -> Result<()> {
        let spill = Spill::get_or_create(&mut self.spill, self.folder, self.monitor)?;
        self.held.drain(|key, payload| spill.push(key, payload))?;
        spill.end_run();
        Ok(())
    }

    /// Hands over each rank, key and payload, in order.
    pub fn finish(mut self, mut each: impl FnMut(u32, &[u8], &[u8]) -> Result<()>) -> Result<()> {
        let each = |key: &[u8], payload: &[u8]| {
            let (rank, key) = key.split_first_chunk().expect("every key starts with its rank");
            each(u32::from_be_bytes(*rank), key, payload)
        };
        if self.spill.is_some() {
            self.spill()?;
        }
        match self.spill {
            Some(spill) => spill.merge(self.memory / 2, each),
            None => self.held.drain(each),
        }
    }
}

//! The last key of each partition within one input, in bounded memory.
//!
//! Tagged lines may be of any number of partitions. Those for which there is no room wait in
//! temporary files, each partition in one and in order, and are checked when the input has ended.

use std::collections::hash_map::Entry;
use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use foldhash::HashMap;
use foldhash::quality::RandomState;

use crate::error::cause::CheckFault;
use crate::error::show::path_name;
use crate::error::{Error, Result};

const FILES: usize = 16;
/// A slot of a table that is growing, and what the allocator adds to a key.
const PER_PARTITION: usize = 160;

/// The ends of a run of records of one partition, within which the order has been checked.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'a> {
    pub partition: u32,
    pub first_line: u64,
    pub first: OrderedKey<'a>,
    pub last: OrderedKey<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct OrderedKey<'a> {
    /// Bytes that compare plainly.
    pub ordered: &'a [u8],
    pub shown: &'a [u8],
}

pub(super) struct LastKeys<'a> {
    temp_dir: &'a Path,
    /// The ordered bytes and then those shown, with the length of the first.
    keys: HashMap<u32, (Vec<u8>, usize)>,
    held: usize,
    budget: usize,
    /// Empty until there is no more room.
    waiting: Vec<BufWriter<File>>,
    /// Each round deals the partitions out anew.
    dealer: RandomState,
}

impl<'a> LastKeys<'a> {
    pub fn new(budget: usize, temp_dir: &'a Path) -> Self {
        let (keys, waiting, dealer) = Default::default();
        Self { temp_dir, keys, held: 0, budget, waiting, dealer }
    }

    /// Tells `falls` of a run that starts below the last key before it, now or in [`LastKeys::finish`].
    pub fn add(&mut self, run: Stretch, falls: &mut impl FnMut(Stretch, OrderedKey)) -> Result<()> {
        let is_alone = self.keys.len() <= 1;
        let (bytes, ordered_len) = match self.keys.entry(run.partition) {
            Entry::Occupied(entry) => {
                let (ordered, shown) = entry.get().0.split_at(entry.get().1);
                if run.first.ordered < ordered {
                    falls(run, OrderedKey { ordered, shown });
                }
                entry.into_mut()
            }
            Entry::Vacant(entry) if self.waiting.is_empty() => {
                self.held += PER_PARTITION;
                entry.insert(Default::default())
            }
            Entry::Vacant(_) => return self.put_off(run).map_err(|error| self.failure(error)),
        };
        self.held -= bytes.capacity();
        bytes.clear();
        bytes.extend_from_slice(run.last.ordered);
        bytes.extend_from_slice(run.last.shown);
        (self.held, *ordered_len) = (self.held + bytes.capacity(), run.last.ordered.len());
        if self.held > self.budget && !is_alone {
            self.held -= self.keys.remove(&run.partition).map_or(0, |(bytes, _)| PER_PARTITION + bytes.capacity());
            // It is the first of its partition to wait, so it is not checked again.
            self.put_off(run).map_err(|error| self.failure(error))?;
        }
        Ok(())
    }

    fn put_off(&mut self, run: Stretch) -> io::Result<()> {
        while self.waiting.len() < FILES {
            self.waiting.push(BufWriter::new(tempfile::tempfile_in(self.temp_dir)?));
        }
        let file = &mut self.waiting[self.dealer.hash_one(run.partition) as usize % FILES];
        file.write_all(&run.partition.to_le_bytes())?;
        file.write_all(&run.first_line.to_le_bytes())?;
        [run.first.ordered, run.first.shown, run.last.ordered, run.last.shown].into_iter().try_for_each(|bytes| {
            file.write_all(&(bytes.len() as u32).to_le_bytes())?;
            file.write_all(bytes)
        })
    }

    pub fn finish(mut self, falls: &mut impl FnMut(Stretch, OrderedKey)) -> Result<()> {
        self.keys = HashMap::default();
        let mut parts: [Vec<u8>; 4] = Default::default();
        for file in std::mem::take(&mut self.waiting) {
            let mut file = read_back(file).map_err(|error| self.failure(error))?;
            let mut round = Self::new(self.budget, self.temp_dir);
            while let Some(run) = read_run(&mut file, &mut parts).map_err(|error| self.failure(error))? {
                round.add(run, falls)?;
            }
            round.finish(falls)?;
        }
        Ok(())
    }

    fn failure(&self, error: io::Error) -> Error {
        Error::io(format!("keep keys in {}", path_name(self.temp_dir)), error).because(CheckFault::NoRoom)
    }
}

fn read_back(file: BufWriter<File>) -> io::Result<BufReader<File>> {
    let mut file = file.into_inner()?;
    file.rewind().map(|()| BufReader::new(file))
}

fn read_run<'a>(file: &mut BufReader<File>, parts: &'a mut [Vec<u8>; 4]) -> io::Result<Option<Stretch<'a>>> {
    fn number<const N: usize>(file: &mut impl Read) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        file.read_exact(&mut bytes).map(|()| bytes)
    }
    if file.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let partition = u32::from_le_bytes(number(file)?);
    let first_line = u64::from_le_bytes(number(file)?);
    for part in &mut *parts {
        part.resize(u32::from_le_bytes(number(file)?) as usize, 0);
        file.read_exact(part)?;
    }
    let key = |at: usize| OrderedKey { ordered: &parts[at], shown: &parts[at + 1] };
    Ok(Some(Stretch { partition, first_line, first: key(0), last: key(2) }))
}

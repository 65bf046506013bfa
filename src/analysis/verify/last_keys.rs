//! Remembers the last key of each partition within one input, in bounded memory, to check the order.
//!
//! Tagged lines may belong to any number of partitions. If memory is full, the keys of further partitions are written
//! to temporary files, and are checked after the input ends. All keys of one partition go to the same file, in order.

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
/// The memory counted for each partition besides its key: a slot in a growing hash table, and the allocator's overhead.
const PER_PARTITION: usize = 160;

/// The first and last key of some consecutive records of one partition. The order among those records has already been
/// checked.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'a> {
    pub partition: u32,
    pub first_line: u64,
    pub first: OrderedKey<'a>,
    pub last: OrderedKey<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct OrderedKey<'a> {
    /// The key encoded so that its bytes compare in the expected order. `shown` is the key for messages.
    pub ordered: &'a [u8],
    pub shown: &'a [u8],
}

pub(super) struct LastKeys<'a> {
    temp_dir: &'a Path,
    /// For each partition: the last key's `ordered` bytes followed by its `shown` bytes, and the length of the former.
    keys: HashMap<u32, (Vec<u8>, usize)>,
    held: usize,
    budget: usize,
    /// The temporary files. There are none until memory is full.
    waiting: Vec<BufWriter<File>>,
    /// Picks a partition's temporary file. Each round has a new seed, so that partitions which shared a file are
    /// separated next time.
    file_hasher: RandomState,
}

impl<'a> LastKeys<'a> {
    pub fn new(budget: usize, temp_dir: &'a Path) -> Self {
        let (keys, waiting, file_hasher) = Default::default();
        Self { temp_dir, keys, held: 0, budget, waiting, file_hasher }
    }

    /// Adds a stretch of records. If it starts below its partition's previous key, `on_disorder` is called with it and
    /// that key, either now or during [`LastKeys::finish`].
    pub fn add(&mut self, run: Stretch, on_disorder: &mut impl FnMut(Stretch, OrderedKey)) -> Result<()> {
        let is_alone = self.keys.len() <= 1;
        let (bytes, ordered_len) = match self.keys.entry(run.partition) {
            Entry::Occupied(entry) => {
                let (ordered, shown) = entry.get().0.split_at(entry.get().1);
                if run.first.ordered < ordered {
                    on_disorder(run, OrderedKey { ordered, shown });
                }
                entry.into_mut()
            }
            Entry::Vacant(entry) if self.waiting.is_empty() => {
                self.held += PER_PARTITION;
                entry.insert(Default::default())
            }
            Entry::Vacant(_) => return self.spill(run).map_err(|error| self.failure(error)),
        };
        self.held -= bytes.capacity();
        bytes.clear();
        bytes.extend_from_slice(run.last.ordered);
        bytes.extend_from_slice(run.last.shown);
        (self.held, *ordered_len) = (self.held + bytes.capacity(), run.last.ordered.len());
        if self.held > self.budget && !is_alone {
            self.held -= self.keys.remove(&run.partition).map_or(0, |(bytes, _)| PER_PARTITION + bytes.capacity());
            // This stretch has been checked already. It is the first of its partition in the file, so it is not
            // compared again.
            self.spill(run).map_err(|error| self.failure(error))?;
        }
        Ok(())
    }

    fn spill(&mut self, run: Stretch) -> io::Result<()> {
        while self.waiting.len() < FILES {
            self.waiting.push(BufWriter::new(tempfile::tempfile_in(self.temp_dir)?));
        }
        let file = &mut self.waiting[self.file_hasher.hash_one(run.partition) as usize % FILES];
        file.write_all(&run.partition.to_le_bytes())?;
        file.write_all(&run.first_line.to_le_bytes())?;
        [run.first.ordered, run.first.shown, run.last.ordered, run.last.shown].into_iter().try_for_each(|bytes| {
            file.write_all(&(bytes.len() as u32).to_le_bytes())?;
            file.write_all(bytes)
        })
    }

    pub fn finish(mut self, on_disorder: &mut impl FnMut(Stretch, OrderedKey)) -> Result<()> {
        self.keys = HashMap::default();
        let mut parts: [Vec<u8>; 4] = Default::default();
        for file in std::mem::take(&mut self.waiting) {
            let mut file = read_back(file).map_err(|error| self.failure(error))?;
            let mut round = Self::new(self.budget, self.temp_dir);
            while let Some(run) = read_run(&mut file, &mut parts).map_err(|error| self.failure(error))? {
                round.add(run, on_disorder)?;
            }
            round.finish(on_disorder)?;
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

//! Sorted runs on disk, and their merge.
//!
//! All runs share one file that has no name. So there is no limit on their number, and nothing is
//! left behind, however the process ends.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::error::show::path_name;
use crate::error::{Error, Result};
use crate::io::Monitor;
use crate::sort::order;

const BUFFER: usize = 64 << 10;

/// Entries of a key and a payload. Each run is in key order.
pub(crate) struct Spill<'a> {
    folder: &'a Path,
    monitor: &'a dyn Monitor,
    file: BufWriter<File>,
    runs: Vec<Run>,
    open_run: Run,
    entries: u64,
}

#[derive(Clone, Default)]
struct Run {
    bytes: Range<u64>,
    longest_key: usize,
}

impl<'a> Spill<'a> {
    /// Most jobs never spill, and so never need the folder.
    pub fn get_or_create<'s>(
        spill: &'s mut Option<Self>,
        folder: &'a Path,
        monitor: &'a dyn Monitor,
    ) -> Result<&'s mut Self> {
        match spill {
            Some(spill) => Ok(spill),
            None => Ok(spill.insert(Self::new(folder, monitor)?)),
        }
    }

    fn new(folder: &'a Path, monitor: &'a dyn Monitor) -> Result<Self> {
        let file =
            BufWriter::with_capacity(BUFFER, tempfile::tempfile_in(folder).map_err(|error| failure(folder, error))?);
        Ok(Self { folder, monitor, file, runs: Vec::new(), open_run: Run::default(), entries: 0 })
    }

    pub fn push(&mut self, key: &[u8], payload: &[u8]) -> Result<()> {
        let payload_len = u32::try_from(payload.len())
            .map_err(|_| Error::data("one key's values take more than 4G; lower --memory"))?;
        let lengths = (key.len() as u64 | u64::from(payload_len) << 32).to_le_bytes();
        let written = [&lengths, key, payload].iter().try_for_each(|part| self.file.write_all(part));
        self.open_run.bytes.end += (lengths.len() + key.len() + payload.len()) as u64;
        self.open_run.longest_key = self.open_run.longest_key.max(key.len());
        self.entries += 1;
        if self.entries.is_multiple_of(4096) {
            self.monitor.progress("spilling");
        }
        written.map_err(|error| failure(self.folder, error))
    }

    pub fn end_run(&mut self) {
        let end = self.open_run.bytes.end;
        self.runs.push(std::mem::replace(&mut self.open_run, Run { bytes: end..end, longest_key: 0 }));
    }

    /// Hands over every entry in key order. Equal keys keep the order in which they were pushed.
    pub fn merge(mut self, memory: usize, each: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        loop {
            self.file.flush().map_err(|error| failure(self.folder, error))?;
            let longest_key = self.runs.iter().map(|run| run.longest_key).max().unwrap_or(0);
            let fan_in = (memory.max(16 * BUFFER) / (BUFFER + longest_key)).max(2);
            if self.runs.len() <= fan_in {
                return self.merge_runs(&self.runs, each);
            }
            let mut fewer = Self::new(self.folder, self.monitor)?;
            for runs in self.runs.chunks(fan_in) {
                self.merge_runs(runs, |key, payload| fewer.push(key, payload))?;
                fewer.end_run();
            }
            self = fewer;
        }
    }

    fn merge_runs(&self, runs: &[Run], mut each: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        let fail = |error| failure(self.folder, error);
        let section = |run: &Run| Section { file: self.file.get_ref(), bytes: run.bytes.clone() };
        let mut readers: Vec<_> = runs.iter().map(|run| BufReader::with_capacity(BUFFER, section(run))).collect();
        let mut heads = BinaryHeap::new();
        for (run, reader) in readers.iter_mut().enumerate() {
            let mut head = Head { run, ..Head::default() };
            if head.advance(reader).map_err(fail)? {
                heads.push(Reverse(head));
            }
        }
        // Only one payload is held at a time, since each may be large.
        let (mut payload, mut merged) = (Vec::new(), 0u64);
        while let Some(mut first) = heads.peek_mut() {
            let head = &mut first.0;
            let reader = &mut readers[head.run];
            payload.resize(head.payload_len, 0);
            reader.read_exact(&mut payload).map_err(fail)?;
            each(&head.key, &payload)?;
            if !head.advance(reader).map_err(fail)? {
                PeekMut::pop(first);
            }
            merged += 1;
            if merged.is_multiple_of(4096) {
                self.monitor.progress("merging");
            }
        }
        Ok(())
    }
}

fn failure(folder: &Path, error: io::Error) -> Error {
    Error::io(format_args!("use a temporary file in {} (--temp-dir names another folder)", path_name(folder)), error)
}

/// A run's next entry. The fields are in the order in which they break ties.
#[derive(Default, Eq, Ord, PartialEq, PartialOrd)]
struct Head {
    digit: u128,
    key: Vec<u8>,
    run: usize,
    payload_len: usize,
}

impl Head {
    fn advance(&mut self, reader: &mut BufReader<Section>) -> io::Result<bool> {
        if reader.buffer().is_empty() && reader.get_ref().bytes.is_empty() {
            return Ok(false);
        }
        let mut lengths = [0; 8];
        reader.read_exact(&mut lengths)?;
        let lengths = u64::from_le_bytes(lengths);
        self.key.resize(lengths as u32 as usize, 0);
        reader.read_exact(&mut self.key)?;
        (self.digit, self.payload_len) = (order::digit(&self.key), (lengths >> 32) as usize);
        Ok(true)
    }
}

struct Section<'a> {
    file: &'a File,
    bytes: Range<u64>,
}

impl Read for Section<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = (self.bytes.end - self.bytes.start).min(buffer.len() as u64) as usize;
        let count = self.file.read_at(&mut buffer[..wanted], self.bytes.start)?;
        self.bytes.start += count as u64;
        Ok(count)
    }
}

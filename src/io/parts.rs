//! Writes a folder of part files, which appears whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use rustix::process::{Resource, getrlimit};

use super::{Codec, Encoder, Monitor, StagedFolder, byte_order_mark};
use crate::error::cause::{FileFault, ReadFault};
use crate::error::show::grouped;
use crate::error::{Error, Result};

/// As many as five digits can name.
pub(crate) const MAX_PARTS: u32 = 100_000;
/// For all the parts' buffers together.
const BUFFERS: usize = 8 << 20;
const LARGEST_BUFFER: usize = 128 << 10;

pub(crate) struct PartFiles {
    folder: StagedFolder,
    codec: Option<Codec>,
    parts: Vec<Part>,
    buffer_size: usize,
    /// The parts below this stay open; the others are opened for each write.
    open_limit: usize,
    compressed: Vec<u8>,
    /// The first part whose first key starts like a byte-order mark.
    first_marked: Option<usize>,
}

struct Part {
    buffer: Vec<u8>,
    file: Option<File>,
    encoder: Option<Encoder>,
    is_started: bool,
}

impl PartFiles {
    pub fn create(target: &Path, parts: u32, codec: Option<Codec>) -> Result<Self> {
        if parts > MAX_PARTS {
            let message = format!("a folder takes at most {} part files", grouped(MAX_PARTS.into()));
            return Err(Error::usage(message).because(FileFault::TooManyParts));
        }
        let descriptors = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
        let part = |_| Part { buffer: Vec::new(), file: None, encoder: codec.map(Encoder::new), is_started: false };
        Ok(Self {
            folder: StagedFolder::create(target)?,
            codec,
            parts: (0..parts).map(part).collect(),
            buffer_size: (BUFFERS / parts as usize).clamp(256, LARGEST_BUFFER),
            open_limit: (descriptors / 2).saturating_sub(8).min(1024) as usize,
            compressed: Vec::new(),
            first_marked: None,
        })
    }

    pub fn len(&self) -> usize {
        self.parts.len()
    }

    pub fn write(&mut self, part: usize, bytes: &[u8]) -> Result<()> {
        let Part { buffer, is_started, .. } = &mut self.parts[part];
        if !std::mem::replace(is_started, true) && byte_order_mark::starts(bytes) {
            self.first_marked = self.first_marked.into_iter().chain([part]).min();
        }
        if buffer.len() + bytes.len() > self.buffer_size {
            return self.flush(part, bytes, false);
        }
        buffer.reserve_exact(self.buffer_size - buffer.len());
        buffer.extend_from_slice(bytes);
        Ok(())
    }

    /// Writes out the buffer, and then takes `next`. The file exists afterwards.
    fn flush(&mut self, index: usize, next: &[u8], is_last: bool) -> Result<()> {
        let (now, later) = if next.len() > self.buffer_size { (next, &[][..]) } else { (&[][..], next) };
        self.append(index, now, is_last).map_err(|error| self.folder.write_error(&self.name(index), error))?;
        let buffer = &mut self.parts[index].buffer;
        buffer.clear();
        buffer.extend_from_slice(later);
        Ok(())
    }

    fn append(&mut self, index: usize, more: &[u8], is_last: bool) -> io::Result<()> {
        let mut file = match self.parts[index].file.take() {
            Some(file) => file,
            None => File::options().append(true).create(true).open(self.folder.path().join(self.name(index)))?,
        };
        let part = &mut self.parts[index];
        if let Some(encoder) = &mut part.encoder {
            self.compressed.clear();
            encoder.push(&part.buffer, &mut self.compressed)?;
            encoder.push(more, &mut self.compressed)?;
            if is_last {
                encoder.finish(&mut self.compressed)?;
            }
            file.write_all(&self.compressed)?;
        } else {
            file.write_all(&part.buffer)?;
            file.write_all(more)?;
        }
        part.file = (index < self.open_limit && !is_last).then_some(file);
        Ok(())
    }

    fn name(&self, index: usize) -> String {
        match self.codec {
            Some(codec) => format!("part-{index:05}.{}", codec.extension()),
            None => format!("part-{index:05}"),
        }
    }

    pub fn publish(mut self, monitor: &dyn Monitor) -> Result<()> {
        if let Some(name) = self.first_marked.map(|part| self.name(part)) {
            let message = format!("the first key of {name} starts like a byte-order mark, which most readers drop");
            monitor.warn(Error::data(message).because(ReadFault::MarkedKey));
        }
        (0..self.len()).try_for_each(|part| self.flush(part, &[], true))?;
        self.folder.publish()
    }
}

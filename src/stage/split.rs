//! `split`: writes each line to its part file.

use super::Totals;
use super::output::copy_line;
use super::sort::{RecordSorter, Sorting};
use crate::error::Result;
use crate::format::Needs;
use crate::io::parts::PartFiles;
use crate::partition::Placer;
use crate::pipeline::{Kernel, Pipeline, Source};
use crate::record::Batch;
use crate::simd::slices::{PADDING, Spans};

/// Writes each record to its partition's file, in input order, and then publishes the folder.
pub(crate) fn split(source: Source, placer: Placer, mut parts: PartFiles) -> Result<Totals> {
    placer.check_format(source.options.format)?;
    let mut pipeline = source.read(Needs::RECORDS);
    write_headers(&pipeline, &mut parts)?;
    pipeline.read_ahead = Pipeline::READ_AHEAD;
    let terminator_len = pipeline.plan().options().format.terminator().len();
    pipeline.parallel(Scatter::new(placer, terminator_len), |scatter| {
        for (part, start) in scatter.used.drain(..) {
            let end = std::mem::take(&mut scatter.cursors[part]);
            parts.write(part, &scatter.out[start..end])?;
        }
        Ok(())
    })?;
    publish(&pipeline, parts)
}

/// Like [`split`], but sorts each part. The sort is stable.
pub(crate) fn split_sorted(sorting: &Sorting, source: Source, placer: Placer, mut parts: PartFiles) -> Result<Totals> {
    placer.check_format(source.options.format)?;
    let (sorter, mut pipeline) = RecordSorter::new(sorting, Some(placer), source)?;
    write_headers(&pipeline, &mut parts)?;
    sorter.run(&mut pipeline, |part, records| parts.write(part, records))?;
    publish(&pipeline, parts)
}

fn write_headers(pipeline: &Pipeline, parts: &mut PartFiles) -> Result<()> {
    let Some(header) = pipeline.output_header()? else { return Ok(()) };
    let line = [&header.line[..], b"\n"].concat();
    (0..parts.len()).try_for_each(|part| parts.write(part, &line))
}

fn publish(pipeline: &Pipeline, parts: PartFiles) -> Result<Totals> {
    parts.publish(pipeline.monitor)?;
    Ok(Totals { read: pipeline.position.records, written: pipeline.position.records, skipped: 0 })
}

/// Groups the lines of one chunk by partition, so that the commit step makes only one write to each part.
struct Scatter {
    placer: Placer,
    /// The length of the line feed after each record: 1, or 0 for binary records.
    terminator_len: usize,
    lines: Spans,
    partitions: Vec<u32>,
    /// For each partition: the total size of its lines while the chunk is read, and afterwards where they end in `out`.
    cursors: Vec<usize>,
    /// Each partition that has lines in this chunk, and where they start in `out`.
    used: Vec<(usize, usize)>,
    out: Vec<u8>,
}

impl Scatter {
    fn new(placer: Placer, terminator_len: usize) -> Self {
        let cursors = vec![0; placer.partitioner.partitions() as usize];
        Self {
            placer,
            terminator_len,
            lines: Spans::default(),
            partitions: Vec::new(),
            cursors,
            used: Vec::new(),
            out: Vec::new(),
        }
    }
}

impl Kernel for Scatter {
    fn process(&mut self, batch: Batch) -> Result<()> {
        let placed = self.placer.place(batch);
        for (line, &partition) in placed.lines.iter().zip(placed.partitions) {
            let size = &mut self.cursors[partition as usize];
            if *size == 0 {
                self.used.push((partition as usize, 0));
            }
            *size += line.len() + self.terminator_len;
        }
        self.lines.extend(placed.lines);
        self.partitions.extend_from_slice(placed.partitions);
        placed.fault
    }

    fn end_chunk(&mut self, data: &[u8]) -> Result<()> {
        let mut end = 0;
        for (partition, start) in &mut self.used {
            *start = end;
            end += std::mem::replace(&mut self.cursors[*partition], end) + PADDING;
        }
        if self.out.len() < end {
            self.out.resize(end, 0);
        }
        let out = &mut self.out[..];
        let cursors = &mut self.cursors[..];
        for (line, &partition) in self.lines.of(data).iter().zip(&self.partitions) {
            let cursor = &mut cursors[partition as usize];
            *cursor = copy_line(line, out, *cursor) - 1 + self.terminator_len;
        }
        self.lines.clear();
        self.partitions.clear();
        Ok(())
    }

    fn fork(&self) -> Option<Self> {
        Some(Self::new(self.placer.clone(), self.terminator_len))
    }
}

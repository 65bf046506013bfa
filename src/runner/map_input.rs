//! Deals a job's input out to its maps, and reads each map's share: with Hadoop's input format, or with our own reader.

use std::io::Write;
use std::path::Path;

use super::input::InputFormat;
use super::paths::JobFile;
use super::split::Split;
use crate::error::Result;
use crate::format::Input;
use crate::task::kind::{MapInput, Splitting};
use crate::task::stream::{Emit, InputWriter, RecordSource};

/// Opens files as the shell's commands do, in any codec, encoding or format that they know.
pub(crate) trait Opener: Sync {
    /// Whether `TextInputFormat` would give the same lines, so that the file may be cut into splits.
    fn is_plain_text(&self, path: &Path) -> bool;

    fn input(&self, path: &Path) -> Result<Input<'_>>;
}

/// Decides who reads each of a job's files.
#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub splitting: Splitting,
    pub opener: Option<&'a dyn Opener>,
}

impl<'a> Reading<'a> {
    pub fn has_one_map(self) -> bool {
        self.opener.is_some() && self.splitting == Splitting::NeverAndOneMap
    }

    /// None if the job's input format reads the file.
    pub fn opener_for(self, path: &Path) -> Option<&'a dyn Opener> {
        self.opener.filter(|opener| match self.splitting {
            Splitting::Always => false,
            Splitting::OnlyPlainText => !opener.is_plain_text(path),
            Splitting::Never | Splitting::NeverAndOneMap => true,
        })
    }
}

/// What each map reads, in the order of the input. See [`InputFormat::splits`] for `split_size`.
pub(super) fn splits_per_map<'a>(
    format: &InputFormat,
    files: &'a [JobFile],
    reading: Reading,
    split_size: Option<&dyn Fn(u64) -> u64>,
) -> Result<Vec<Vec<Split<'a>>>> {
    if reading.opener.is_none() || files.is_empty() {
        return format.splits(files, split_size);
    } else if reading.has_one_map() {
        return Ok(vec![files.iter().map(Split::whole).collect()]);
    }
    let mut splits = Vec::new();
    for file in files {
        match reading.opener_for(&file.path) {
            Some(_) => splits.push(vec![Split::whole(file)]),
            None => splits.extend(format.splits(std::slice::from_ref(file), split_size)?),
        }
    }
    Ok(splits)
}

/// The input of one map.
pub(super) struct SplitInput<'a> {
    pub format: &'a InputFormat,
    pub reading: Reading<'a>,
    pub splits: &'a [Split<'a>],
}

impl RecordSource for SplitInput<'_> {
    fn emit_all(&mut self, emit: &mut Emit) -> Result<u64> {
        let mut records = 0;
        for &split in self.splits {
            self.format.read(split, &mut |key, value| {
                records += 1;
                emit(key, value)
            })?;
        }
        Ok(records)
    }

    fn write_all(&mut self, writer: &InputWriter, stdin: &mut (dyn Write + Send)) -> Result<u64> {
        if !self.format.gives_just_lines(writer) {
            return writer.write(self, stdin);
        }
        self.splits.iter().map(|&split| split.write_lines(stdin)).sum()
    }
}

impl MapInput for SplitInput<'_> {
    fn files(&mut self) -> Result<Option<Vec<Input<'_>>>> {
        let Some(opener) = self.splits.first().and_then(|first| self.reading.opener_for(first.path)) else {
            return Ok(None);
        };
        self.splits.iter().map(|split| opener.input(split.path)).collect::<Result<_>>().map(Some)
    }
}

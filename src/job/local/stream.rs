//! Records as they cross a command's stdin and stdout.

use std::io::{self, Read, Write};

use super::lines::LONGEST_LINE;
use crate::error::{Error, Result};
use crate::format::{Input, SourceOptions};
use crate::io::Silent;
use crate::job::settings::Framing;
use crate::pipeline::Pipeline;
use crate::record::KeyRule;

/// Takes a key and a value.
pub(super) type Emit<'a> = dyn FnMut(&[u8], &[u8]) -> Result<()> + Send + 'a;

/// As much as a pipe holds.
const PIECE: usize = 64 << 10;
/// Hadoop buffers this much for a command, and so never notices if less is left unread.
const UNNOTICED: u64 = 128 << 10;

/// What a key or a value is to Java.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Class {
    Text,
    /// Held in decimal.
    Long,
    Null,
}

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "org.apache.hadoop.io.Text",
            Self::Long => "org.apache.hadoop.io.LongWritable",
            Self::Null => "org.apache.hadoop.io.NullWritable",
        }
    }
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) struct Classes {
    pub key: Class,
    pub value: Class,
}

impl Classes {
    pub const TEXT: Self = Self { key: Class::Text, value: Class::Text };

    /// Of what a command prints.
    pub fn of(framing: Framing) -> Self {
        match framing {
            Framing::KeyOnly => Self { key: Class::Text, value: Class::Null },
            _ => Self::TEXT,
        }
    }
}

/// How records are written to a command.
pub(super) struct Inlet {
    pub framing: Framing,
    pub classes: Classes,
    pub separator: Vec<u8>,
    pub drops_keys: bool,
}

impl Inlet {
    /// Writes all that `source` emits. False if the command left more unread than Hadoop overlooks.
    pub fn write(&self, source: impl FnOnce(&mut Emit) -> Result<()>, mut stdin: impl Write + Send) -> Result<bool> {
        let (mut piece, mut total, mut is_closed) = (Vec::new(), 0, false);
        let mut send = |piece: &mut Vec<u8>| {
            total += piece.len() as u64;
            let written = stdin.write_all(piece);
            piece.clear();
            is_closed = written.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
            if is_closed && total <= UNNOTICED {
                is_closed = false;
                return Ok(());
            }
            written.map_err(|error| Error::io("write to a command", error))
        };
        let written = source(&mut |key, value| {
            self.append(key, value, &mut piece);
            if piece.len() >= PIECE { send(&mut piece) } else { Ok(()) }
        });
        let written = written.and_then(|()| send(&mut piece));
        if is_closed { Ok(false) } else { written.map(|()| true) }
    }

    #[inline]
    fn append(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) {
        let value = if self.classes.value == Class::Null { b"(null)" } else { value };
        match self.framing {
            Framing::KeyOnly => out.extend_from_slice(key),
            _ if self.drops_keys => out.extend_from_slice(value),
            _ => [key, &self.separator, value].iter().for_each(|part| out.extend_from_slice(part)),
        }
        out.push(b'\n');
    }
}

/// How a command's output is cut into records.
pub(super) struct Outlet {
    pub framing: Framing,
    pub rule: KeyRule,
}

impl Outlet {
    pub fn read(&self, stdout: impl Read + Send, emit: &mut Emit) -> Result<()> {
        let separator = self.rule.separator.len();
        self.pipeline(stdout).serial(|batch, _, _| {
            let records = batch.lines.iter().zip(batch.keys().iter());
            records.map(|(line, key)| (line.bytes(), key.bytes())).try_for_each(|(line, key)| match self.framing {
                Framing::KeyOnly => emit(line, &[]),
                _ => emit(key, line.get(key.len() + separator..).unwrap_or_default()),
            })
        })
    }

    pub fn pipeline<'a>(&self, stdout: impl Read + Send + 'a) -> Pipeline<'a> {
        let options = SourceOptions { rule: self.rule.clone(), raw_output: true, max_line: LONGEST_LINE, ..Default::default() };
        Pipeline::new(vec![Input { raw: true, ..Input::from_reader("its output", stdout) }], options, &Silent)
    }
}

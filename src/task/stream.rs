//! Records as they cross a command's stdin and stdout.

use std::io::{self, Read, Write};

use super::class::{Classes, value_of, write_for_command};
use crate::error::{Error, Result};
use crate::format::binary::Framing as Binary;
use crate::format::{Format, Input, SourceOptions};
use crate::io::Silent;
use crate::job::settings::Framing;
use crate::pipeline::Pipeline;
use crate::record::KeyRule;

/// Takes a key and a value, as they are [held](super::class).
pub(crate) type Emit<'a> = dyn FnMut(&[u8], &[u8]) -> Result<()> + Send + 'a;

/// Java holds a line in one array.
pub(crate) const LONGEST_LINE: usize = 1 << 30;
/// As much as a pipe holds.
const PIECE: usize = 64 << 10;
/// Hadoop buffers this much for a command, and so never notices if less is left unread.
const UNNOTICED: u64 = 128 << 10;

/// How records are written to a command.
pub(crate) struct Inlet {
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
        let (key, value) = ((self.classes.key, key), (self.classes.value, value));
        let write =
            |(class, held), out: &mut Vec<u8>| write_for_command(self.framing, class, value_of(class, held), out);
        match self.framing {
            Framing::Binary(Binary::TypedBytes) => [key, value].into_iter().for_each(|item| write(item, out)),
            Framing::Binary(Binary::RawBytes) => {
                for item in [key, value] {
                    out.extend([0; 4]);
                    let start = out.len();
                    write(item, out);
                    let len = (out.len() - start) as u32;
                    out[start - 4..start].copy_from_slice(&len.to_be_bytes());
                }
            }
            Framing::KeyOnly => {
                write(key, out);
                out.push(b'\n');
            }
            Framing::Text => {
                if !self.drops_keys {
                    write(key, out);
                    out.extend_from_slice(&self.separator);
                }
                write(value, out);
                out.push(b'\n');
            }
        }
    }
}

/// How a command's output is cut into records.
pub(crate) struct Outlet {
    pub framing: Framing,
    pub rule: KeyRule,
}

impl Outlet {
    pub fn read(&self, stdout: impl Read + Send, emit: &mut Emit) -> Result<()> {
        let separator = self.rule.separator.len();
        self.pipeline(stdout).serial(|batch, _, _| {
            if let Some(values) = batch.value_columns().next() {
                let mut records = batch.keys().iter().zip(values.slices.iter());
                return records.try_for_each(|(key, value)| emit(key.bytes(), value.bytes()));
            }
            let records = batch.lines.iter().zip(batch.keys().iter());
            records.map(|(line, key)| (line.bytes(), key.bytes())).try_for_each(|(line, key)| match self.framing {
                Framing::KeyOnly => emit(line, &[]),
                _ => emit(key, line.get(key.len() + separator..).unwrap_or_default()),
            })
        })
    }

    pub fn pipeline<'a>(&self, stdout: impl Read + Send + 'a) -> Pipeline<'a> {
        let format =
            if let Framing::Binary(binary) = self.framing { Format::Framed(binary.frames()) } else { Format::Lines };
        let options = SourceOptions {
            format,
            rule: self.rule.clone(),
            raw_output: true,
            max_line: LONGEST_LINE,
            ..Default::default()
        };
        Pipeline::new(vec![Input { raw: true, ..Input::from_reader("its output", stdout) }], options, &Silent)
    }
}

//! The Java adapter, with which the lines of a job's input and output cross the JVM in blocks.
//!
//! Its source is in `java/`, and `scripts/build-adapter` makes the jar that this file embeds. Both of its classes
//! exchange `rawbytes` records with a task:
//!
//! ```text
//! input    the key is one byte, a BlockKind; the value is the bytes
//! output   the key is empty; the value is finished lines, without the last line feed
//! ```

use crate::io::Codec;
use crate::job::property::*;
use crate::job::settings::{Framing, Settings};

pub(crate) const JAR: &[u8] = include_bytes!("adapter.jar");

/// What the value of an input record holds. `BlockInputFormat.java` has the same numbers.
#[derive(Clone, Copy)]
pub(crate) enum BlockKind {
    /// The first bytes of a file, as they are stored.
    StartOfFile = 0,
    /// Bytes from further on. They may start or end within a line.
    Bytes = 1,
    /// One line as the stock reader has read it, without its end.
    Line = 2,
}

/// Which of the adapter's classes a job has in place of its own formats.
#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub(crate) struct Adapter {
    pub reads_input: bool,
    pub writes_output: bool,
}

impl Adapter {
    /// The classes that can stand in for those of a plain job.
    pub fn for_job(plain: &Settings) -> Self {
        Self { reads_input: can_read_input(plain), writes_output: can_write_output(plain) }
    }

    /// The classes that a boosted job has.
    pub fn of_boosted(job: &Settings) -> Self {
        Self {
            reads_input: job.word(INPUT_FORMAT).is_some_and(|class| class == BLOCK_INPUT_FORMAT),
            writes_output: job.word(job.output_format_setting()).is_some_and(|class| class == BLOCK_OUTPUT_FORMAT),
        }
    }
}

/// The mapper must be a command that gets the lines of `TextInputFormat` and nothing else.
fn can_read_input(plain: &Settings) -> bool {
    plain.word(INPUT_FORMAT).is_some_and(|class| class == TEXT_INPUT_FORMAT)
        && plain.word(MAPPER_CLASS).is_some_and(|class| class == pipe_class(MAPPER_CLASS))
        && plain.framing(MAP_INPUT) == Framing::Text
        && plain.word(IGNORES_KEYS).is_none_or(|_| plain.flag(IGNORES_KEYS) == Some(true))
        && [RECORD_READER, RECORD_DELIMITER, MAX_LINE_LENGTH].iter().all(|name| plain.get(name).is_none())
}

fn can_write_output(plain: &Settings) -> bool {
    // Other codecs start a block wherever a large write does, so the compressed bytes would differ.
    let ignores_write_sizes =
        |class: String| matches!(Codec::of_class(class.as_bytes()), Some(Codec::Deflate | Codec::Gzip | Codec::Bzip2));
    plain.word(plain.output_format_setting()).is_some_and(|class| class == TEXT_OUTPUT_FORMAT)
        && (plain.flag(COMPRESSES_OUTPUT) != Some(true) || plain.word(OUTPUT_CODEC).is_none_or(ignores_write_sizes))
        && knows_separator(plain)
}

/// Whether a task can trust its environment for the separator of the part files.
/// A JVM in the C locale turns every character beyond ASCII into a question mark.
pub(super) fn knows_separator(job: &Settings) -> bool {
    job.separator(PART_FILE_SEPARATOR).iter().all(|&byte| byte.is_ascii() && byte != b'?')
}
